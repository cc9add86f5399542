#include "config/hashes.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <array>
#include <joulie/files.hpp>

namespace joulie::core {
namespace {

namespace fs = std::filesystem;

std::string hex(XXH128_hash_t hash) { return fmt::format("{:016x}{:016x}", hash.high64, hash.low64); }

}  // namespace

std::string hash_of_text(const std::string& text) { return hex(XXH3_128bits(text.data(), text.size())); }

std::string hash_of_path(const std::string& path) { return PathHash(path).finish(); }

std::vector<std::string> files_at(const std::string& path) {
    std::vector<std::string> files = fs::is_directory(path) ? sorted_entries(path) : std::vector{path};
    std::erase_if(files, [](const std::string& file) { return !fs::is_regular_file(file); });
    return files;
}

PathHash::PathHash(std::string path)
    : path_(std::move(path)), is_folder_(fs::is_directory(path_)), state_(XXH3_createState(), XXH3_freeState) {
    XXH3_128bits_reset(state_.get());
}

void PathHash::show(uint64_t offset, std::string_view bytes) {
    if (is_folder_ || offset != shown_) return;
    XXH3_128bits_update(state_.get(), bytes.data(), bytes.size());
    shown_ += bytes.size();
}

std::string PathHash::finish() {
    std::array<char, size_t{1} << 16U> block;
    for (const std::string& name : files_at(path_)) {
        std::ifstream file(name, std::ios::binary);
        file.seekg(static_cast<std::streamoff>(shown_));
        while (file.read(block.data(), static_cast<std::streamsize>(block.size())) || file.gcount() > 0) {
            XXH3_128bits_update(state_.get(), block.data(), static_cast<size_t>(file.gcount()));
        }
    }
    return hex(XXH3_128bits_digest(state_.get()));
}

}  // namespace joulie::core
