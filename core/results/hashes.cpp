#include "results/hashes.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <vector>

// This makes the calls below use AVX2 where the processor has it.
#ifdef JOULIE_XXH_DISPATCH
#include <xxh_x86dispatch.h>
#endif

namespace joulie::core {
namespace {

namespace fs = std::filesystem;

std::string hex(XXH128_hash_t hash) { return fmt::format("{:016x}{:016x}", hash.high64, hash.low64); }

/// The path itself or what it holds, in order of name, without what is not a regular file.
std::vector<fs::path> files_of(const std::string& path) {
    std::vector<fs::path> files{path};
    if (fs::is_directory(path)) files.assign(fs::directory_iterator(path), {});
    std::erase_if(files, [](const fs::path& file) { return !fs::is_regular_file(file); });
    std::ranges::sort(files);
    return files;
}

}  // namespace

class PathHash {
public:
    explicit PathHash(std::string path) : path_(std::move(path)), is_file_(fs::is_regular_file(path_)) {
        XXH3_128bits_reset(state_.get());
    }

    void show(uint64_t offset, std::string_view bytes) {
        if (!is_file_ || offset != shown_) return;
        XXH3_128bits_update(state_.get(), bytes.data(), bytes.size());
        shown_ += bytes.size();
    }

    std::string finish() {
        // Some processors copy five times as slowly to just past the start of a page, where `malloc` puts large blocks.
        alignas(64) std::array<char, size_t{1} << 16U> block;
        for (const fs::path& name : files_of(path_)) {
            std::ifstream file(name, std::ios::binary);
            file.seekg(static_cast<std::streamoff>(shown_));
            while (file.read(block.data(), static_cast<std::streamsize>(block.size())) || file.gcount() > 0) {
                XXH3_128bits_update(state_.get(), block.data(), static_cast<size_t>(file.gcount()));
            }
        }
        return hex(XXH3_128bits_digest(state_.get()));
    }

    bool changed() const { return stamp_of_path(path_) != stamp_; }

private:
    std::string path_;
    std::string stamp_ = stamp_of_path(path_);
    bool is_file_;
    uint64_t shown_ = 0;
    std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state_{XXH3_createState(), XXH3_freeState};
};

std::string hash_of_text(const std::string& text) { return hex(XXH3_128bits(text.data(), text.size())); }

std::string hash_of_path(const std::string& path) { return PathHash(path).finish(); }

std::string stamp_of_path(const std::string& path) {
    std::string text;
    for (const fs::path& file : files_of(path))
        text += fmt::format("{} {}", file.string(), fs::last_write_time(file).time_since_epoch().count());
    return text;
}

InputHashes::InputHashes(const std::set<std::string>& paths) {
    for (const std::string& path : paths) unfinished_[path] = std::make_unique<PathHash>(path);
}

InputHashes::~InputHashes() = default;

void InputHashes::show(std::string_view path, uint64_t offset, std::string_view bytes) {
    const std::lock_guard lock(mutex_);
    if (const auto found = unfinished_.find(path); found != unfinished_.end()) found->second->show(offset, bytes);
}

const std::map<std::string, std::string>& InputHashes::all() {
    const std::lock_guard lock(mutex_);
    for (auto input = unfinished_.begin(); input != unfinished_.end(); input = unfinished_.erase(input)) {
        hashes_[input->first] = input->second->finish();
        if (input->second->changed()) changed_.insert(input->first);
    }
    return hashes_;
}

}  // namespace joulie::core
