// A results folder as the report reads it: points, their variants, and each variant's runs.
#pragma once

#include <cmath>
#include <joulie/host.hpp>
#include <string>
#include <vector>

namespace joulie::report {

inline constexpr double kJoulesPerKwh = 3.6e6;
/// Beyond this, two energies are not like for like. The printed comparison warns at the same figure.
inline constexpr double kWorkTolerancePct = 1;

/// A change from the baseline, in percent. The interval is NaN with one seed.
struct Change {
    double pct = NAN;
    double low = NAN;
    double high = NAN;

    bool within_noise() const { return low <= 0 && high >= 0; }
};

/// A variant at one point of the sweep.
struct Variant {
    std::string name;
    size_t index = 0;  ///< In the study's list, which gives it its colour. The baseline is 0.
    size_t point = 0;  ///< 0 without a sweep.
    std::vector<Value> runs;
    Value comparison;  ///< Its row of the summary's comparison, if it has one.
    bool other_workloads = false;

    /// Over its runs, of a dotted path. A run that lacks it counts as 0, and if all do the mean is NaN.
    double mean(std::string_view path) const;
    /// `key` is one of the comparison's, such as "it_energy_pct".
    Change change(std::string_view key) const;
    /// Whether a saving could come from doing less, or something else, than the baseline.
    bool did_less() const;
};

struct Point {
    size_t number = 0;
    std::string settings;           ///< "path = value, ..."
    std::vector<Variant> variants;  ///< Those with a run that did not fail.

    bool any(std::string_view path) const;
};

struct Study {
    Study(const Host& host, std::string folder);

    bool is_sweep() const { return points.front().number > 0; }
    bool compares_variants() const { return summary["variants"].size() > 1; }

    std::string directory;
    Value summary;
    std::string baseline;
    std::vector<Point> points;  ///< Never empty.
};

/// With about four digits, or a dash for NaN.
std::string figure(double value);
/// Without a sign, as in "3.1%".
std::string percent(double pct);
/// Any value on one line, cut short if it is long.
std::string brief(Value value);

}  // namespace joulie::report
