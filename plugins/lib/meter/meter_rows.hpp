// The rows of a meter's export: which columns hold its times and its values, and in which units.
#pragma once

#include <joulie/plugin.hpp>
#include <string>
#include <vector>

namespace joulie::meter {

struct MeterRows {
    struct Row {
        double time_s;   ///< It counts from the run's time zero.
        double until_s;  ///< This is the end of the row's interval, or NaN if the file does not state it.
        double value;    ///< It is in watts or joules, or as written if the file states no unit. It is NaN if missing.
        uint64_t line;
    };

    std::vector<Row> rows;  ///< They are in order of time, and no time comes twice.
    std::string column;
    bool states_unit = true;
    bool is_energy = false;
    bool times_are_ends = false;

    uint64_t bytes() const { return rows.capacity() * sizeof(Row); }
};

/// `start_unix_s` is the date of time zero, or NaN if the run has none.
MeterRows read_rows(const Settings& settings, const std::string& path, double start_unix_s);

}  // namespace joulie::meter
