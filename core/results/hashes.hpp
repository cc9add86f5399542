// XXH3-128 hashes, as `xxh128sum` prints them.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

namespace joulie::core {

class PathHash;

std::string hash_of_text(const std::string& text);

/// Of a folder, the hash runs over its files in order of name.
std::string hash_of_path(const std::string& path);

/// The names and times of last change of a file, or of a folder's files.
std::string stamp_of_path(const std::string& path);

/// The hashes of a scenario's inputs. What a plugin has shown of a file is not read a second time. Any thread may call.
class InputHashes {
public:
    explicit InputHashes(const std::set<std::string>& paths);
    ~InputHashes();

    /// Takes only the bytes that come next in one of the files, so many readers may show the same.
    void show(std::string_view path, uint64_t offset, std::string_view bytes);

    /// As `hash_of_path`, for each path. The first call reads what was not shown, and later ones give the same.
    const std::map<std::string, std::string>& all();
    /// Those that were written to before `all` had their hashes, which may thus not be of what plugins read.
    const std::set<std::string>& changed() const { return changed_; }

private:
    std::mutex mutex_;
    std::map<std::string, std::unique_ptr<PathHash>, std::less<>> unfinished_;
    std::map<std::string, std::string> hashes_;
    std::set<std::string> changed_;
};

}  // namespace joulie::core
