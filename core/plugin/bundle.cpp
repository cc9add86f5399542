#include "plugin/bundle.hpp"

#include <fmt/core.h>
#include <joulie/c/plugin.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <joulie/files.hpp>

#include "config/formats.hpp"
#include "config/hashes.hpp"

namespace joulie::core {
namespace {

namespace fs = std::filesystem;

constexpr const char* kManifest = "joulie-bundle.yaml";
constexpr uintmax_t kMaxTarballMib = 256;

bool has_manifest(const fs::path& folder) {
    std::error_code unreadable;
    return fs::exists(folder / kManifest, unreadable);
}

std::string cache_folder(const std::string& tarball) {
    const std::string cache(or_empty(std::getenv("XDG_CACHE_HOME")));
    const std::string home(or_empty(std::getenv("HOME")));
    if (cache.empty() && home.empty()) {
        throw InputError(tarball + ": there is no cache to unpack it into; set XDG_CACHE_HOME, or unpack it yourself");
    }
    return fs::absolute(cache.empty() ? home + "/.cache" : cache) / "joulie/bundles";
}

/// By the system's tar: an archive library would slow the start of every command.
void untar(const std::string& tarball, const std::string& folder) {
    const std::string file = fs::absolute(tarball);
    const std::array<const char*, 7> words{"tar", "--no-same-owner", "-xf",  file.c_str(),
                                           "-C",  folder.c_str(),    nullptr};
    pid_t child = 0;
    int status = 0;
    if (posix_spawnp(&child, "tar", nullptr, nullptr, const_cast<char* const*>(words.data()), environ) != 0 ||
        waitpid(child, &status, 0) != child || status != 0) {
        throw InputError(tarball + ": tar cannot unpack it; get a whole copy, or move it off the plugin path");
    }
}

/// The manifest is at the top, or in a folder there.
std::string root_of(const std::string& unpacked, const std::string& tarball) {
    if (has_manifest(unpacked)) return unpacked;
    std::vector<std::string> roots = sorted_entries(unpacked);
    std::erase_if(roots, [](const std::string& entry) { return !has_manifest(entry); });
    if (roots.size() == 1) return roots.front();
    throw InputError(
        fmt::format("{}: not a bundle: it holds {} files named {}, and needs one; mend it, or move it off "
                    "the plugin path",
                    tarball, roots.size(), kManifest));
}

std::string unpack(const std::string& tarball) {
    if (fs::file_size(tarball) > kMaxTarballMib << 20U) {
        throw InputError(
            fmt::format("{}: larger than the limit of {} MiB for a packed bundle; unpack it, or move it "
                        "off the plugin path",
                        tarball, kMaxTarballMib));
    }
    const std::string cache = cache_folder(tarball);
    std::string folder = fmt::format("{}/{}-{}", cache, fs::path(tarball).filename().string(), hash_of_path(tarball));
    if (!fs::exists(folder)) {
        const ScratchFolder scratch(cache);
        untar(tarball, scratch.path());
        std::error_code another_process_was_first;
        fs::rename(root_of(scratch.path(), tarball), folder, another_process_was_first);
    }
    return folder;
}

/// Keys that this host does not know are let through, since a later SDK may add some.
void check_manifest(const fs::path& folder) {
    const Document document(read_document(folder / kManifest));
    const Value manifest(document.root());
    const std::string who =
        fmt::format("bundle {} {}", quote(manifest.get<std::string>("name")), manifest.get<std::string>("version"));
    if (const int needed = manifest.get("interface", 1); needed > JOULIE_INTERFACE_VERSION) {
        manifest["interface"].fail(fmt::format("{} needs interface version {}, and this host has {}; use a newer host",
                                               who, needed, JOULIE_INTERFACE_VERSION));
    }
    for (const Value file : manifest.require("files").items()) {
        if (!fs::exists(folder / file.as<std::string>()))
            file.fail(fmt::format("{} lacks its file {}; get a whole copy", who, file.shown()));
    }
}

}  // namespace

bool is_bundle(const std::string& path) {
    const std::string name = lower_case(fs::path(path).filename().string());
    const auto ends = [&](const char* end) { return name.ends_with(end) && fs::is_regular_file(path); };
    return std::ranges::any_of(std::array{".tar.gz", ".tgz", ".tar.xz", ".tar"}, ends) || has_manifest(path);
}

std::string open_bundle(const std::string& path) {
    std::string folder = fs::is_directory(path) ? path : unpack(path);
    check_manifest(folder);
    return folder;
}

}  // namespace joulie::core
