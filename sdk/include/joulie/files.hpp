// Files and folders, for writing nothing by halves. text.hpp reads a file.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>
#include <vector>

#include "text.hpp"

namespace joulie {

inline void write_file(const std::string& path, std::string_view text) {
    std::ofstream file(path, std::ios::binary);
    file << text;
    file.close();
    if (!file) throw std::runtime_error("cannot write " + path + ": " + std::strerror(errno));
}

/// The file appears whole or not at all. It is an `InputError` if no file can be made there.
inline void replace_file(const std::string& path, std::string_view text) {
    const std::string staged = path + "." + std::to_string(getpid()) + ".partial";
    std::ofstream file(staged, std::ios::binary);
    if (!file) throw InputError(path + ": cannot write it: " + std::strerror(errno));
    file << text;
    file.close();
    if (file && std::rename(staged.c_str(), path.c_str()) == 0) return;
    const std::string cause = std::strerror(errno);
    std::remove(staged.c_str());
    throw std::runtime_error(path + ": cannot write it: " + cause);
}

/// The paths of what a folder holds, in order of name; none if there is no such folder.
inline std::vector<std::string> sorted_entries(const std::string& folder) {
    std::vector<std::string> paths;
    if (!std::filesystem::is_directory(folder)) return paths;
    std::error_code fault;
    for (const auto& entry : std::filesystem::directory_iterator(folder, fault)) paths.push_back(entry.path());
    if (fault) throw InputError(folder + ": cannot read it: " + fault.message());
    std::sort(paths.begin(), paths.end());
    return paths;
}

/// Paths from `folder` to all that is not a folder, at any depth. Whatever has the name `skipped` is left out whole.
inline std::set<std::string> files_under(const std::string& folder, const std::string& skipped = "") {
    std::set<std::string> files;
    for (auto entry = std::filesystem::recursive_directory_iterator(folder); entry != end(entry); ++entry) {
        if (entry->path().filename() == skipped) {
            entry.disable_recursion_pending();
        } else if (entry->is_symlink() || !entry->is_directory()) {
            files.insert(entry->path().lexically_relative(folder));
        }
    }
    return files;
}

/// How much of a CSV file is whole. A row is whole if it has its line end. A line end within quotes is part of a cell.
struct WholeRows {
    uint64_t count = 0;  ///< The header is one of them.
    uint64_t bytes = 0;
    std::string last;

    explicit WholeRows(const std::string& path) {
        std::ifstream file(path, std::ios::binary);
        std::string row;
        bool in_quotes = false;
        for (std::string line; std::getline(file, line) && !file.eof();) {
            row.append(line).push_back('\n');
            in_quotes ^= std::count(line.begin(), line.end(), '"') % 2 == 1;
            if (in_quotes) continue;
            ++count;
            bytes += row.size();
            last.swap(row);
            row.clear();
        }
        if (!file.eof()) throw InputError(path + ": cannot read it: " + std::strerror(errno));
    }
};

/// A new folder, which goes with this object. So does its parent, if that is new too and stays empty.
class ScratchFolder {
public:
    explicit ScratchFolder(const std::string& parent) : path_(parent + "/.joulie-XXXXXX") {
        std::error_code fault;
        if (std::filesystem::create_directories(parent, fault)) new_parent_ = parent;
        if (fault || mkdtemp(path_.data()) == nullptr)
            throw InputError(parent + ": cannot write there: " + (fault ? fault.message() : std::strerror(errno)));
    }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
        if (!new_parent_.empty()) rmdir(new_parent_.c_str());
    }

    const std::string& path() const { return path_; }

private:
    std::string path_;
    std::string new_parent_;
};

}  // namespace joulie
