// Whether each limit was kept: a power limit, a latency target, deadlines. docs/reference/results.md gives the keys.
#pragma once

#include <optional>

#include "paired.hpp"

namespace joulie::comparison {

/// How the runs of one variant fared against one limit.
struct Verdict {
    Verdict(std::string limit_name, std::span<const Value> runs);

    std::string name;
    Value first_run;
    size_t seeds;
    size_t broken_seeds = 0;
    Value worst;  ///< The limit's entry in the run that broke it worst.
    /// The largest of any seed, under the keys that the entries have.
    std::vector<std::pair<std::string, double>> figures;

    bool kept() const { return broken_seeds == 0; }
    std::optional<double> figure(std::string_view key) const;
    /// The figures in words.
    std::string how_broken() const;
    void write(Writer& out) const;

private:
    void note_breach(Value limit);
};

std::vector<Verdict> verdicts_of(const Runs& runs, const std::string& variant);

/// With four digits and a unit that suits its size, as "1.17 kW" or "3 h".
std::string format_amount(double value, std::string_view unit);

}  // namespace joulie::comparison
