// Whether the files of a shard are still as it wrote them. Each check throws an `InputError` that names the file.
#pragma once

#include <joulie/host.hpp>

namespace joulie::merge {

inline constexpr const char* kChecksumsFile = "checksums.json";

/// Refuses results from which a file has since gone.
void verify_presence(const std::string& shard);

/// Checks each file that the shard's `kChecksumsFile` lists, and gives their paths within the shard.
std::vector<std::string> verify_checksums(const Host& host, const std::string& shard);

/// For a shard that has no checksums: checks a run's CSV files against its summary, and gives the paths of its files.
std::vector<std::string> verify_against_summary(const std::string& shard, Value run);

}  // namespace joulie::merge
