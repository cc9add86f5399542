// A buffered CSV file (RFC 4180, with LF line ends) that is safe to open in a spreadsheet.
#pragma once

#include <joulie/c/records.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <joulie/time.hpp>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cells.hpp"

namespace joulie::csv {

/// Of the cells that `CsvFile::sample` writes.
inline constexpr std::array kSampleTitles{
    "elapsed_sec",     "it_power_w",       "cpu_power_w",        "gpu_power_w",      "pue",
    "cooling_power_w", "facility_power_w", "ambient_temp_c",     "cluster_cpu_util", "cluster_gpu_util",
    "nodes_active",    "pods_running",     "energy_cumulative_j"};

/// Takes cells from left to right. It holds rows back, and writes only whole ones. Every failure to write throws.
class CsvFile {
public:
    /// The file must not exist yet.
    explicit CsvFile(const std::string& path);
    /// Takes over an open stream, which messages call `name`. A null one is reported as a failure to open.
    explicit CsvFile(std::FILE* file, std::string name = "the CSV text");

    // As the functions that write them.
    CsvFile& text(std::string_view text) { return end_cell(put_text(begin_cell(room_for(text)), text)); }
    CsvFile& number(double value) { return end_cell(put_number(begin_cell(kLongestNumber), value)); }
    CsvFile& millionths(double value) { return end_cell(put_millionths(begin_cell(kLongestNumber), value)); }
    CsvFile& count(uint64_t value) { return end_cell(put_count(begin_cell(kLongestNumber), value)); }
    CsvFile& seconds(Time time) { return end_cell(put_seconds(begin_cell(kLongestNumber), time)); }
    /// Takes text that `cell_of` has made.
    CsvFile& cell(std::string_view cell) { return end_cell(std::ranges::copy(cell, begin_cell(cell.size())).out); }
    CsvFile& sample(const joulie_sample& sample);

    void end_row() {
        buffer_[used_ - 1] = '\n';
        whole_ = used_;
    }
    /// Writes the rows that have ended.
    void flush();
    void close();

private:
    /// Where to write a cell of up to `bytes`.
    char* begin_cell(size_t bytes) {
        if (used_ + bytes >= buffer_.size()) make_room(bytes);
        return buffer_.data() + used_;
    }
    CsvFile& end_cell(char* end) {
        *end = ',';
        used_ = static_cast<size_t>(end - buffer_.data()) + 1;
        return *this;
    }
    void make_room(size_t bytes);
    [[noreturn]] void fail() const;

    std::string path_;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
    std::vector<char> buffer_;
    size_t used_ = 0;
    size_t whole_ = 0;  ///< Where the last row in the buffer ends.
};

}  // namespace joulie::csv
