// XXH3-128 hashes, as `xxh128sum` prints them.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

namespace joulie::core {

std::string hash_of_text(const std::string& text);

/// Of a folder, the hash runs over its files in order of name.
std::string hash_of_path(const std::string& path);

class PathHash;

/// The hashes of a scenario's inputs. What a plugin has shown of a file is not read a second time. Any thread may call.
class InputHashes {
public:
    explicit InputHashes(const std::set<std::string>& paths);
    ~InputHashes();

    /// Takes only the bytes that come next in one of the files, so many readers may show the same.
    void show(std::string_view path, uint64_t offset, std::string_view bytes);

    /// As `hash_of_path`, for each path. The first call reads what was not shown, and later ones give the same.
    const std::map<std::string, std::string>& all();

private:
    std::mutex mutex_;
    std::map<std::string, std::unique_ptr<PathHash>, std::less<>> unfinished_;
    std::map<std::string, std::string> hashes_;
};

}  // namespace joulie::core
