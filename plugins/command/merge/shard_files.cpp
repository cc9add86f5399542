#include "shard_files.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <joulie/files.hpp>
#include <joulie/units.hpp>
#include <memory>

namespace joulie::merge {
namespace {

namespace fs = std::filesystem;

/// The CSV files give times in microseconds.
constexpr double kTimeRoundingS = 1e-5;

[[noreturn]] void refuse_file(const fs::path& file, const std::string& why) {
    throw InputError(fmt::format("{}: {}; copy the shard again, or run it again", file.string(), why));
}

std::string xxh128_of(const fs::path& path) {
    const std::shared_ptr<XXH3_state_t> state(XXH3_createState(), XXH3_freeState);
    XXH3_128bits_reset(state.get());
    std::array<char, size_t{1} << 16U> block;
    std::ifstream file(path, std::ios::binary);
    while (file.read(block.data(), static_cast<std::streamsize>(block.size())) || file.gcount() > 0)
        XXH3_128bits_update(state.get(), block.data(), static_cast<size_t>(file.gcount()));
    const XXH128_hash_t hash = XXH3_128bits_digest(state.get());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

void verify_csv(const fs::path& file, Value run) {
    const WholeRows rows(file);
    if (rows.count == 0 || rows.bytes != fs::file_size(file)) refuse_file(file, "its last row is cut short");
    const auto require_rows = [&](uint64_t expected, const char* what) {
        if (rows.count - 1 == expected) return;
        refuse_file(file, fmt::format("it has {} rows, and the summary {} {}", rows.count - 1, expected, what));
    };
    if (file.filename() == "jobs.csv") require_rows(run["jobs"].get<uint64_t>("submitted"), "jobs");
    if (file.filename() == "nodes.csv") require_rows(run.get<uint64_t>("nodes"), "nodes");
    if (file.filename() == "timeseries.csv" || file.filename() == "power.csv") {
        const auto end_s = run.get<double>("simulated_s");
        const double last_s = parse_number(rows.last.substr(0, rows.last.find(','))).value_or(-1);
        if (std::abs(last_s - end_s) > kTimeRoundingS)
            refuse_file(file, fmt::format("it does not reach the run's end, at {} s", end_s));
    }
}

}  // namespace

void verify_presence(const std::string& shard) {
    std::ifstream manifest(shard + "/.joulie-results");
    for (std::string file; std::getline(manifest, file);) {
        if (!fs::exists(fs::path(shard) / file))
            throw InputError(fmt::format("{}: {} is missing from it", shard, file));
    }
}

std::vector<std::string> verify_checksums(const Host& host, const std::string& shard) {
    const fs::path listing = fs::path(shard) / kChecksumsFile;
    const std::vector<Value> entries = host.read_document(listing)["files"].items();
    if (entries.empty()) refuse_file(listing, "it lists no file");
    const std::set<std::string> present = files_under(shard);
    std::vector<std::string> names;
    for (const Value entry : entries) {
        const fs::path file = fs::path(shard) / names.emplace_back(entry.get<std::string>("path"));
        if (!present.contains(names.back())) refuse_file(file, "it is missing");
        if (const auto written = entry.get<uint64_t>("bytes"); fs::file_size(file) != written)
            refuse_file(file, fmt::format("it has {} bytes, and the shard wrote {}", fs::file_size(file), written));
        if (xxh128_of(file) != entry.get<std::string>("xxh128"))
            refuse_file(file, "it differs from what the shard wrote");
    }
    return names;
}

std::vector<std::string> verify_against_summary(const std::string& shard, Value run) {
    const fs::path directory = run.get<std::string>("directory");
    std::vector<std::string> names;
    if (!fs::exists(shard / directory)) return names;
    for (const std::string& name : files_under(shard / directory)) {
        if (name.ends_with(".csv")) verify_csv(shard / directory / name, run);
        names.push_back(directory / name);
    }
    return names;
}

}  // namespace joulie::merge
