#include "plugin/library.hpp"

#include <fmt/core.h>

#include <boost/dll/runtime_symbol_info.hpp>
#include <boost/dll/shared_library.hpp>
#include <filesystem>
#include <joulie/error.hpp>

#include "plugin/damage.hpp"

namespace joulie::core {

Library::Library(const std::string& file, size_t rank)
    : file_(file), folder_(std::filesystem::path(file).parent_path()), rank_(rank) {
    if (const std::string why = missing_from(file); !why.empty()) throw Unloadable(file, why);
    const auto library = std::make_shared<boost::dll::shared_library>();
    handle_ = library;
    std::error_code fault;
    library->load(file, boost::dll::load_mode::rtld_now | boost::dll::load_mode::rtld_local, fault);
    if (fault) {
        const char* cause = dlerror();
        std::string why = cause != nullptr ? cause : fault.message();
        if (why.starts_with(file + ": ")) why.erase(0, file.size() + 2);
        throw Unloadable(file, why);
    }
    if (!library->has("joulie_plugin")) {
        throw InputError(file +
                         ": not a plugin: it exports no joulie_plugin; add JOULIE_PLUGIN to its source, or "
                         "move it off the plugin path");
    }
    descriptor_ = library->get<const joulie_descriptor*()>("joulie_plugin")();
    check();
}

void Library::check() const {
    if (descriptor_ == nullptr || !JOULIE_HAS(joulie_descriptor, descriptor_, table) || descriptor_->name == nullptr ||
        descriptor_->version == nullptr || descriptor_->table == nullptr) {
        throw InputError(file_ + ": not a plugin: its descriptor is incomplete");
    }
    const std::string who = fmt::format("{}: plugin \"{}\"", file_, name());
    if (descriptor_->interface_version > JOULIE_INTERFACE_VERSION) {
        throw InputError(fmt::format("{} needs interface version {}, and this host has {}; use a newer host", who,
                                     descriptor_->interface_version, JOULIE_INTERFACE_VERSION));
    }
    for (const Kind* kind : kinds()) {
        const joulie_factory* factory = kind->is_complete(*table(*kind)) ? table(*kind)->factory : nullptr;
        if (factory == nullptr || !JOULIE_HAS(joulie_factory, factory, metrics) || factory->create == nullptr ||
            factory->destroy == nullptr) {
            throw InputError(fmt::format("{}: its {} table lacks a size or a required function", who, kind->name));
        }
    }
}

std::vector<const Kind*> Library::kinds() const {
    std::vector<const Kind*> offered;
    for (const Kind* kind : all_kinds()) {
        if (table(*kind) != nullptr) offered.push_back(kind);
    }
    return offered;
}

std::string install_prefix() {
    // As a library, the host lies in PREFIX/lib, and the program that has loaded it may lie anywhere.
    const std::filesystem::path own = boost::dll::this_line_location();
    return (own.extension() == ".so" ? own : boost::dll::program_location()).parent_path().parent_path();
}

}  // namespace joulie::core
