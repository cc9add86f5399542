// Statistics over the runs of one sweep point.
#pragma once

#include <map>
#include <span>

#include "lib/summary/summary.hpp"

namespace joulie::comparison {

using summary::member;

/// A scalar as it was written, and otherwise "".
inline std::string text_of(Value value) { return value.raw()->text; }
/// 0 for what is no number.
inline double number_of(Value value) { return value.raw()->number; }
/// None for what is no map.
inline std::vector<Value> members_of(Value value) { return value.is_map() ? value.items() : std::vector<Value>(); }

/// The summaries of a point's runs.
class Runs {
public:
    /// In order of seed.
    void add(Value run);

    Value front() const { return front_; }
    std::span<const Value> of(const std::string& variant) const;

private:
    Value front_;
    std::map<std::string, std::vector<Value>> by_variant_;
};

/// The baseline is the first.
std::vector<std::string> variants_of(Value summary);

/// A summary's runs, cut where the sweep point changes.
std::vector<Runs> points_of(Value summary);

/// The mean over a variant's runs of the number at a dotted path; NaN if it has no run, or any lacks the number.
double mean_of(const Runs& runs, const std::string& variant, std::string_view path);

/// The same for the largest of the numbers.
double largest_of(const Runs& runs, const std::string& variant, std::string_view path);

/// The label that a plugin gives a figure of its section in the table, or "".
std::string table_label(Value run, std::string_view plugin, std::string_view figure);

/// The change from the baseline's mean to a variant's, in percent, over the seeds that both ran.
struct PairedChange {
    size_t seeds = 0;
    double mean_pct;    ///< NaN if there is no pair, or no percentage.
    double margin_pct;  ///< Half the width of Student's 95% interval; NaN with one pair.

    bool within_noise() const { return mean_pct - margin_pct <= 0 && mean_pct + margin_pct >= 0; }
    bool is_unknown() const { return within_noise() && margin_pct > summary::kMaxTellingMarginPct; }
};

PairedChange paired_change(const Runs& runs, const std::string& variant, const std::string& baseline,
                           std::string_view path);

}  // namespace joulie::comparison
