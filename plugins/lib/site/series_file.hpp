// Reads a series from a table that has a column of timestamps.
#pragma once

#include <functional>
#include <string>

#include "quantity.hpp"
#include "series.hpp"

namespace joulie::site {

/// Declares the parameters that say which rows of `file` to take, and for when.
void declare_rows(Parameters& parameters, const std::string& file);
void declare_value_column(Parameters& parameters, const Quantity& quantity);

struct SeriesFile {
    Series series;
    std::string column;
    /// Of a price, if the file states it.
    std::string currency;

    uint64_t bytes() const { return series.bytes(); }
};

SeriesFile read_series(const Settings& settings, const Quantity& quantity);

/// Gives this run's copy of what `read` gives, which a study calls once for all runs whose settings for the file agree.
SeriesFile read_once(const Settings& settings, const Quantity& quantity, const std::function<SeriesFile()>& read);
/// As `read_series`, but for no run yet.
SeriesFile read_table_of(const Settings& settings, const Quantity& quantity);

/// From the parameters `any_year` and `fill_gaps`.
SeriesOptions series_options(const Settings& settings);

}  // namespace joulie::site
