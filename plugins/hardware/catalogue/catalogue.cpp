#include <filesystem>

#include "lib/hardware-model/catalogue_hardware.hpp"

namespace {

/// Sorted, since the order of a listing differs between file systems.
std::vector<std::string> parts_files(const std::string& folder) {
    std::vector<std::string> paths;
    std::error_code absent;
    for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
        if (entry.path().string().ends_with(".parts.yaml")) paths.push_back(entry.path().string());
    }
    std::sort(paths.begin(), paths.end());
    return paths;
}

class CatalogueFiles : public joulie::hardware::CatalogueHardware {
public:
    static void declare(joulie::Parameters& parameters) {
        parameters.about("Your own CPUs, GPUs and servers, from a catalogue file in our format or in Joulie's.");
        parameters.optional<joulie::Path>("path", "The file. Without it: every *.parts.yaml on the plugin path");
    }
    static void declare_cpu_profile(joulie::Parameters& keys) { joulie::hardware::declare_cpu_overrides(keys); }
    static void declare_gpu_profile(joulie::Parameters& keys) { joulie::hardware::declare_gpu_overrides(keys); }

    explicit CatalogueFiles(const joulie::Settings& settings) : CatalogueHardware(settings) {
        if (settings["path"]) {
            load({settings.get<std::string>("path")});
            return;
        }
        std::vector<std::string> paths;
        for (const std::string& folder : settings.host().plugin_path()) {
            for (const std::string& path : parts_files(folder)) paths.push_back(path);
        }
        load(paths);
    }
};

}  // namespace

JOULIE_PLUGIN("catalogue", "1.0.0", CatalogueFiles)
