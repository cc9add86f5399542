#include "results/disk.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <system_error>
#include <vector>

namespace joulie::core {
namespace {

namespace fs = std::filesystem;

/// `fsync` waits for the disk once for each file. `syncfs` waits only once, but for other programs' files too.
constexpr size_t kMaxSyncedSingly = 100;

void sync_with(int (*sync)(int), const std::string& path) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    const int cause = descriptor >= 0 && sync(descriptor) == 0 ? 0 : errno;
    if (descriptor >= 0) close(descriptor);
    // Some network file systems cannot sync a folder, and a live run's sink may delete a file of its own at any time.
    if (cause != 0 && cause != EINVAL && cause != ENOENT)
        throw std::system_error(cause, std::generic_category(), "cannot write " + path);
}

}  // namespace

void sync_path(const std::string& path) { sync_with(fsync, path); }

void sync_tree(const std::string& folder) {
    std::vector<std::string> paths;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
        if (paths.size() == kMaxSyncedSingly) return sync_with(syncfs, folder);
        paths.push_back(entry.path());
    }
    for (const std::string& path : paths) sync_path(path);
    sync_path(folder);
}

}  // namespace joulie::core
