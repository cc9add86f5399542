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

}  // namespace

std::string hash_of_text(const std::string& text) { return hex(XXH3_128bits(text.data(), text.size())); }

std::string hash_of_path(const std::string& path) {
    std::vector<fs::path> files{path};
    if (fs::is_directory(path)) files.assign(fs::directory_iterator(path), {});
    std::ranges::sort(files);
    const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
    XXH3_128bits_reset(state.get());
    // Some processors copy five times as slowly to just past the start of a page, where `malloc` puts large blocks.
    alignas(64) std::array<char, size_t{1} << 16U> block;
    for (const fs::path& name : files) {
        if (!fs::is_regular_file(name)) continue;
        std::ifstream file(name, std::ios::binary);
        while (file.read(block.data(), static_cast<std::streamsize>(block.size())) || file.gcount() > 0) {
            XXH3_128bits_update(state.get(), block.data(), static_cast<size_t>(file.gcount()));
        }
    }
    return hex(XXH3_128bits_digest(state.get()));
}

}  // namespace joulie::core
