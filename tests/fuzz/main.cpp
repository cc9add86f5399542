// libFuzzer's entry points. It leaves options with two dashes alone, so --target=NAME chooses the target.
#include <dlfcn.h>
#include <joulie/c/plugin.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <span>

#include "lib/slurm/host_list.hpp"
#include "targets.hpp"

namespace joulie::fuzz {
namespace {

/// libFuzzer passes its entry points no context.
struct Chosen {
    Target target{};
    const joulie_descriptor* plugin = nullptr;
};

struct Folder {
    Folder() { require(mkdtemp(path.data()) != nullptr, "a temporary folder can be made", path); }
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder() {
        std::error_code ignored;
        std::filesystem::remove_all(path, ignored);
    }

    std::string path = std::filesystem::temp_directory_path() / "joulie-fuzz-XXXXXX";
};

Chosen& chosen() {
    static Chosen instance;
    return instance;
}

const joulie_descriptor* load(const std::string& plugin) {
    void* library = dlopen((PLUGIN_DIR "/" + plugin + ".so").c_str(), RTLD_NOW);
    require(library != nullptr, "the plugin loads", plugin);
    return reinterpret_cast<decltype(&joulie_plugin)>(dlsym(library, "joulie_plugin"))();
}

void choose(std::string_view name) {
    for (const auto& targets : {word_targets(), document_targets(), plugin_targets(), reader_targets(),
                                message_targets(), setting_targets()}) {
        for (const Target& target : targets) {
            if (target.name == name) chosen() = {target, target.plugin != nullptr ? load(target.plugin) : nullptr};
        }
    }
}

}  // namespace

void require(bool holds, std::string_view property, std::string_view shown) {
    if (holds) return;
    std::fprintf(stderr, "It does not hold that %s: %s\n", std::string(property).c_str(), std::string(shown).c_str());
    std::abort();
}

std::string file_with(std::string_view text) {
    static const int file = memfd_create("input", 0);
    require(ftruncate(file, 0) == 0 && pwrite(file, text.data(), text.size(), 0) == std::ssize(text),
            "the input is written");
    return "/proc/self/fd/" + std::to_string(file);
}

std::string file_named(const std::string& name, std::string_view text) {
    static const Folder folder;
    std::string path = folder.path + "/" + name;
    // Some file systems wait for the disk when a file is overwritten.
    unlink(path.c_str());
    require((std::ofstream(path, std::ios::binary) << text << std::flush).good(), "the input is written");
    return path;
}

bool names_many_hosts(std::string_view text) {
    size_t count = 0;
    for (const std::string_view word : slurm::split_words(text, ", \t\r\n=:\"#"))
        accepts([&] { count += slurm::NamePattern(word).size(); });
    return count > 1000;
}

}  // namespace joulie::fuzz

extern "C" const joulie_descriptor* joulie_plugin() { return joulie::fuzz::chosen().plugin; }

extern "C" [[gnu::visibility("default")]] int LLVMFuzzerInitialize(const int* count, char*** arguments) {
    constexpr std::string_view kOption = "--target=";
    for (const std::string_view argument : std::span(*arguments, static_cast<size_t>(*count))) {
        if (argument.starts_with(kOption)) joulie::fuzz::choose(argument.substr(kOption.size()));
    }
    joulie::fuzz::require(joulie::fuzz::chosen().target.read != nullptr, "--target names a target", "see seeds/");
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
    joulie::fuzz::accepts([&] { joulie::fuzz::chosen().target.read({data, size}); });
    return 0;
}
