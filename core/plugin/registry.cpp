#include "plugin/registry.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <joulie/files.hpp>
#include <sstream>
#include <utility>

#include "config/formats.hpp"
#include "plugin/bundle.hpp"
#include "plugin/damage.hpp"

namespace joulie::core {

namespace fs = std::filesystem;

std::vector<std::string> shared_objects_in(const std::string& folder) {
    std::vector<std::string> files = sorted_entries(folder);
    // A hidden file is an editor's, or the "._" twin that macOS gives each file of an archive.
    std::erase_if(files, [](const fs::path& file) {
        return file.extension() != ".so" || file.filename().string().starts_with('.');
    });
    return files;
}

Registry::Registry(const std::vector<std::string>& folders, Loading loading) : given_(folders) {
    for (const std::string& folder : folders) {
        if (!fs::is_directory(folder) && !is_bundle(folder))
            throw InputError("--plugin-path: " + quote(folder) + " is not a folder or a bundle");
    }
    std::istringstream variable(std::string(or_empty(std::getenv("JOULIE_PLUGIN_PATH"))));
    for (std::string folder; std::getline(variable, folder, ':');) {
        if (!folder.empty()) given_.push_back(folder);
    }
    given_.push_back(install_prefix() + "/lib/joulie/plugins");
    for (std::string& folder : given_) folder = fs::weakly_canonical(fs::absolute(folder));

    Problems problems;
    if (loading != kLoadNothing) load_path(problems);
    problems.raise();
}

Registry::Registry(const std::string& file, const Registry& other) : given_(other.given_) {
    const std::string folder = libraries_.emplace_back(file, 0).folder();
    if (folder != own_folder()) path_.push_back(folder);
    Problems of_other_plugins;
    load_path(of_other_plugins);
}

void Registry::load_path(Problems& problems) {
    size_t rank = 0;
    for (const std::string& given : given_) {
        const bool whole = is_bundle(given);
        ++rank;
        for (const std::string& entry : whole ? std::vector{given} : sorted_entries(given)) {
            if (is_bundle(entry)) problems.attempt([&] { load_folder(open_bundle(entry), rank, problems); });
        }
        if (!whole) load_folder(given, ++rank, problems);
    }
    for (const std::string& folder : path_) c_path_.push_back(folder.c_str());
    c_path_.push_back(nullptr);
}

void Registry::load_folder(const std::string& folder, size_t rank, Problems& problems) {
    if (std::ranges::find(path_, folder) != path_.end()) return;
    path_.push_back(folder);
    const std::string defaults = folder + "/defaults.yaml";
    for (const Tree& item : fs::exists(defaults) ? read_document(defaults).items : std::vector<Tree>()) {
        if (defaults_.find(item.key) == nullptr) defaults_.set(item.key, item);
    }
    for (const std::string& file : shared_objects_in(folder)) {
        problems.attempt([&] {
            // Trying each of the host's own plugins first would double the time that every command takes to start.
            if (folder != own_folder()) try_loading(file);
            try {
                add(Library(file, rank));
            } catch (const Unloadable& fault) {
                // One of ours that is damaged, or lacks a library on this machine, troubles only those who ask for it.
                if (folder != own_folder()) throw;
                unusable_.append("\n").append(fault.what());
            }
        });
    }
}

void Registry::add(Library library) {
    bool hidden = !library.kinds().empty();
    for (const Kind* kind : library.kinds()) {
        const Library* earlier = find(library.name(), *kind);
        hidden = hidden && earlier != nullptr;
        if (earlier == nullptr || earlier->rank() != library.rank()) continue;
        throw InputError(fmt::format("{}: the {} plugin {} is also in {}; remove one of the two", library.file(),
                                     kind->name, quote(library.name()), earlier->file()));
    }
    if (!hidden) libraries_.push_back(std::move(library));
}

const Library* Registry::find(std::string_view name, const Kind& kind) const {
    const auto found = std::ranges::find_if(
        libraries_, [&](const Library& library) { return library.name() == name && library.table(kind) != nullptr; });
    return found != libraries_.end() ? &*found : nullptr;
}

std::vector<const Library*> Registry::of_kind(const Kind& kind) const {
    std::vector<const Library*> found;
    for (const Library& library : libraries_) {
        if (find(library.name(), kind) == &library) found.push_back(&library);
    }
    std::ranges::stable_sort(found, {}, [](const Library* one) { return std::pair(one->rank(), one->file()); });
    return found;
}

const Library& Registry::require(const Tree& name, const Kind& kind) const {
    if (!name.is_scalar()) name.fail("expected a plugin's name, not " + name.shown());
    if (const Library* library = find(name.text, kind)) return *library;
    std::vector<std::string> known;
    for (const Library* other : of_kind(kind)) known.push_back(other->name());
    const std::string hint = suggest(name.text, known);
    name.fail(fmt::format("no {} plugin is named {}{}{}", kind.name, quote(name.text), hint, where_it_looked()));
}

std::string Registry::where_it_looked() const {
    std::string list;
    for (const std::string& folder : path_) list += (list.empty() ? "" : ", ") + folder;
    return " (looked in " + list + ")" + unusable_;
}

const Tree& Registry::defaults() const {
    if (!defaults_) throw InputError("defaults.yaml is missing; it is installed with the plugins" + where_it_looked());
    return defaults_;
}

}  // namespace joulie::core
