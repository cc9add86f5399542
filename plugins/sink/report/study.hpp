// A results folder as the report reads it: points, their variants, and each variant's runs.
#pragma once

#include <cmath>
#include <joulie/host.hpp>
#include <string>
#include <tuple>
#include <vector>

#include "lib/summary/summary.hpp"

namespace joulie::report {

inline constexpr double kJoulesPerKwh = 3.6e6;
using summary::kWorkTolerancePct;

/// A change from the baseline, in percent. The interval is NaN with one seed.
struct Change {
    double pct = NAN;
    double low = NAN;
    double high = NAN;

    bool within_noise() const { return low <= 0 && high >= 0; }
    bool is_unknown() const { return within_noise() && high - pct > summary::kMaxTellingMarginPct; }
};

/// A kind of work, such as "GPU work in services", and how much more of it was done than in the baseline.
struct Work {
    std::string name;
    Change change;
};

/// Orders entries of the summary's limits from the mildest to the worst.
std::tuple<double, double, double> severity_of(Value limit);

/// A variant at one point of the sweep.
struct Variant {
    std::string name;
    size_t index = 0;  ///< In the study's list, which gives it its colour. The baseline is 0.
    size_t point = 0;  ///< 0 without a sweep.
    std::vector<Value> runs;
    Value comparison;           ///< Its row of the summary's comparison, if it has one.
    std::vector<Value> limits;  ///< Its entries of the summary's limits.
    bool other_workloads = false;
    bool breaks_more = false;  ///< It broke a limit that the baseline kept or lacks, or broke one worse.

    /// Over its runs, of a dotted path. A run that lacks it counts as 0, and if all do the mean is NaN.
    double mean(std::string_view path) const;
    /// The largest of any run.
    double worst(std::string_view path) const;
    /// Of its first run. Empty if that has no such key.
    std::string text(std::string_view key) const { return runs.front().get<std::string>(key, ""); }
    /// `key` is one of the comparison's, such as "it_energy_pct".
    Change change(std::string_view key) const;
    /// Services and batch jobs apart, since in a total one could hide what the other lost.
    std::vector<Work> work() const;
    /// Null if it has no limit of this name.
    Value limit(std::string_view limit_name) const;
    bool broke_a_limit() const;
    /// Whether a saving could come from doing less, or something else, than the baseline.
    bool did_less() const;
};

struct Point {
    size_t number = 0;
    std::string settings;           ///< "path = value, ..."
    std::vector<Variant> variants;  ///< Those with a run that did not fail.

    bool any(std::string_view path) const;
    bool end_together() const;
    /// The text that all of its variants have under this key; else empty.
    std::string common_text(std::string_view key) const;
};

struct Study {
    Study(const Host& host, std::string folder);

    bool is_sweep() const { return points.front().number > 0; }
    bool compares_variants() const { return summary["variants"].size() > 1; }
    /// Of every point.
    std::vector<const Variant*> all_variants() const;
    const Point& point_of(const Variant& variant) const;
    /// "B", or "B at point 3 (path = value)".
    std::string title_of(const Variant& variant) const;

    std::string directory;
    Value summary;
    std::string baseline;
    std::vector<Point> points;  ///< Never empty.
};

/// With about four digits, or a dash for NaN.
std::string figure(double value);
/// Without a sign, as in "3.1%".
std::string percent(double pct);
std::string capitalized(std::string text);
/// "2025-05-01T06:00:00Z" as "2025-05-01 06:00 UTC".
std::string readable_date(const std::string& date);
/// Any value on one line, cut short if it is long.
std::string brief(Value value);

}  // namespace joulie::report
