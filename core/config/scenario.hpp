// A scenario file, read and checked.
#pragma once

#include <memory>
#include <set>

#include "config/paths.hpp"
#include "config/plugin_catalogue.hpp"
#include "config/problems.hpp"

namespace joulie::core {

struct Variant {
    std::string name;
    Tree config;       ///< Every top-level key but "variants", as it holds for this variant.
    size_t point = 0;  ///< Of the sweep, from 1; 0 if there is none.
    Tree sweep = {};   ///< The swept paths, with their values at that point.
    /// The "cluster" and "hardware" of the first variant at the first point. Null if they are the same as its own.
    std::shared_ptr<const Tree> baseline = nullptr;
};

struct Scenario {
    std::string name;
    Tree resolved;                  ///< Enough to run it again, from anywhere.
    std::vector<Variant> variants;  ///< Point by point.
    std::set<std::string> inputs;   ///< The files and folders that it names.

    /// At the first point. Fails with the near names if there is no such variant.
    const Variant& variant(const std::string& wanted) const;
    /// The names of the `chosen` variants, or else of all, in the scenario's order.
    std::vector<std::string> variant_names(const std::vector<std::string>& chosen) const;
    /// A scenario of just the variant `wanted`, or of the first if that is null, with `overrides` applied to it.
    Scenario alone(const char* wanted, const std::vector<std::string>& overrides, const PluginCatalogue& plugins) const;
};

/// The file with its includes, the default plugins and `sets` applied, unchecked. With no file, a cluster with no
/// nodes.
Tree read_scenario(const std::string& file, const std::vector<std::string>& sets, const PluginCatalogue& plugins);

/// Refuses a study of too many runs, from the scenario as it was read. With `variants` 0, all of them run.
void check_run_count(Tree tree, size_t variants, size_t seeds);

/// Checks a scenario and fills in its defaults. Throws an `InputError` with a line for each problem.
Scenario resolve_scenario(Tree tree, const PluginCatalogue& plugins);

/// The same, but it keeps the problems and leaves the faulty parts out, so that the rest can be checked further.
Scenario salvage_scenario(Tree tree, const PluginCatalogue& plugins, Problems& problems);

/// 2025-01-01T00:00:00Z, for a scenario that has neither a "start" nor a dated log.
inline constexpr double kDefaultStartUnixS = 1'735'689'600;

/// Seconds since 1970, from an ISO 8601 date with an optional time and zone.
double parse_date(const Tree& date);

}  // namespace joulie::core
