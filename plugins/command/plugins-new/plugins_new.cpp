// `plugins new`: a project for a plugin, from the SDK's templates.

#include <fmt/core.h>

#include <joulie/command.hpp>
#include <joulie/files.hpp>
#include <map>
#include <sstream>

namespace joulie {
namespace {

namespace fs = std::filesystem;

/// The name becomes a file, a CMake target and a word of YAML, C++ and the shell, all with no quoting.
void check_name(const std::string& name) {
    const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
    const auto allowed = [&](char c) { return is_letter(c) || (c >= '0' && c <= '9') || c == '-' || c == '_'; };
    if (name.empty() || name.size() > 64 || !is_letter(name[0]) || !std::ranges::all_of(name, allowed) ||
        lower_case(name) == "null") {
        throw InputError(quote(name) +
                         " cannot name a plugin; use up to 64 letters, digits, - and _, starting with a "
                         "letter, as in site-budget");
    }
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
    for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
        text.replace(at, from.size(), to);
    return text;
}

/// By name: the files of templates/project, each followed by the kind's file of the same name. A project in C
/// is templates/c alone.
std::map<std::string, std::string> render(std::string prefix, const std::string& kind, const std::string& name,
                                          bool in_c) {
    const std::string templates = prefix + "/share/joulie/templates/";
    if (!fs::is_directory(templates + kind))
        throw std::runtime_error(templates + kind + " is missing; it is installed with the host");
    for (const std::string special : {"\\", "\"", "$"}) prefix = replace_all(prefix, special, "\\" + special);

    std::map<std::string, std::string> files;
    for (const char* layer : in_c ? std::vector{"c"} : std::vector{"project", kind.c_str()}) {
        for (const std::string& file : sorted_entries(templates + layer)) {
            const std::string text = replace_all(replace_all(read_file(file), "@NAME@", name), "@KIND@", kind);
            files[fs::path(file).filename()] += replace_all(text, "@PREFIX@", prefix);
        }
    }
    return files;
}

std::string kind_named(const std::string& typed, Value kinds) {
    std::vector<std::string> known;
    for (const Value kind : kinds.items()) {
        if (known.emplace_back(kind.key()) == lower_case(typed)) return known.back();
    }
    throw InputError("no kind of plugin is named " + quote(typed) + suggest(typed, known));
}

/// Overwrites nothing.
void write_project(const std::map<std::string, std::string>& files, const std::string& folder) {
    for (const auto& [file, text] : files) {
        std::error_code absent;
        if (fs::exists(fs::symlink_status(fs::path(folder) / file, absent)))
            throw InputError(fmt::format("{}: it already holds {}; choose another folder with --dir", folder, file));
    }
    const ScratchFolder staging(folder);
    for (const auto& [file, text] : files) write_file(fs::path(staging.path()) / file, text);
    for (const auto& [file, text] : files) fs::rename(fs::path(staging.path()) / file, fs::path(folder) / file);
}

class PluginsNew : public Command {
public:
    static constexpr const char* kUsage = "KIND NAME";

    static void declare(Parameters& options) {
        options.about("Writes a project for a new plugin.");
        options.optional<std::string>("dir", "The project's folder; by default NAME");
        options.optional<std::string>("language", "c++", "That of the template").choices("c++|c");
    }

    explicit PluginsNew(const Settings& settings) : settings_(settings) {}

    void run(const CommandHost& host, const std::vector<std::string>& words) override {
        if (words.size() != 2) throw InputError("usage: joulie-host plugins new KIND NAME [--dir DIR] [--language c]");
        const std::string kind = kind_named(words[0], host.describe("kinds"));
        const std::string& name = words[1];
        check_name(name);
        const bool in_c = settings_.get<std::string>("language") == "c";
        if (in_c && kind != "policy")
            throw InputError("--language: the template in C is a policy; start from that, and change its table");
        const std::string folder = settings_.get("dir", name);
        if (folder.empty()) throw InputError("--dir: give a folder");
        const auto files = render(host.describe("prefix").as<std::string>(), kind, name, in_c);
        write_project(files, folder);

        // The README's indented lines are its commands.
        fmt::print("Wrote the {} plugin {} to {}. In that folder:\n\n", kind, quote(name), folder);
        std::istringstream readme(files.at("README.md"));
        for (std::string line; std::getline(readme, line);) {
            if (line.starts_with("    ")) fmt::print("{}\n", line);
        }
        for (const Value other : host.describe("plugins").items()) {
            if (other.get<std::string>("kind") == kind && other.get<std::string>("name") == name)
                settings_.host().warn("on the plugin path, it will take the place of " +
                                      other.get<std::string>("file"));
        }
    }

private:
    Settings settings_;
};

}  // namespace
}  // namespace joulie

JOULIE_PLUGIN("plugins-new", "1.0.0", joulie::PluginsNew)
