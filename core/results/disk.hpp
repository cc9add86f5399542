// Getting files onto the disk.
#pragma once

#include <string>

namespace joulie::core {

/// Returns once the disk has a file's bytes, or a folder's names.
void sync_path(const std::string& path);

/// The same for a folder and all under it.
void sync_tree(const std::string& folder);

}  // namespace joulie::core
