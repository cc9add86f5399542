// runs.csv: a row for each run, and a column for each number of its summary.
#pragma once

#include "config/tree.hpp"

namespace joulie::core {

inline constexpr const char* kRunsFile = "runs.csv";

/// A map from each dotted path of the run's summary to its number. An item of a list goes by its index.
/// A list of over `max_items` is left out.
Tree numbers_of(const Tree& run, size_t max_items = SIZE_MAX);

std::string runs_csv(const Tree& runs);

}  // namespace joulie::core
