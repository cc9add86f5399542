#include "limits.hpp"

#include <fmt/core.h>

#include <joulie/format.hpp>
#include <set>

namespace joulie::comparison {

Verdict::Verdict(std::string limit_name, std::span<const Value> runs)
    : name(std::move(limit_name)), first_run(runs.front()), seeds(runs.size()) {
    for (const Value run : runs) {
        bool is_broken = false;
        for (const Value limit : run["limits"].items()) {
            if (text_of(limit["name"]) != name || number_of(limit["breaches"]) <= 0) continue;
            is_broken = true;
            note_breach(limit);
        }
        if (is_broken) ++broken_seeds;
    }
}

void Verdict::note_breach(Value limit) {
    const auto severity = [](Value entry) {
        return std::tuple(number_of(entry["time_over_s"]), number_of(entry["largest_excess"]),
                          number_of(entry["breaches"]));
    };
    if (!worst || severity(limit) > severity(worst)) worst = limit;
    for (const char* key : {"breaches", "time_over_s", "longest_s", "largest_excess"}) {
        if (limit[key] && !figure(key)) figures.emplace_back(key, 0);
    }
    for (auto& [key, largest] : figures) largest = std::max(largest, number_of(limit[key]));
}

std::optional<double> Verdict::figure(std::string_view key) const {
    for (const auto& [its_key, largest] : figures) {
        if (its_key == key) return largest;
    }
    return std::nullopt;
}

std::string Verdict::how_broken() const {
    const double time_s = figure("time_over_s").value_or(0);
    const double longest_s = figure("longest_s").value_or(0);
    const double excess = figure("largest_excess").value_or(0);
    std::string text;
    if (time_s > 0) text = "for " + format_amount(time_s, "s");
    if (longest_s > 0 && longest_s < time_s) text += fmt::format(" ({} at a stretch)", format_amount(longest_s, "s"));
    if (excess > 0)
        text += (text.empty() ? "by up to " : " and by up to ") + format_amount(excess, text_of(worst["unit"]));
    if (text.empty()) text = format_count(figure("breaches").value_or(0), "time");
    if (worst["detail"]) text += fmt::format(" ({})", text_of(worst["detail"]));
    return seeds == 1 ? text : fmt::format("in {} of {} seeds, at worst {}", broken_seeds, seeds, text);
}

void Verdict::write(Writer& out) const {
    for (const char* key : {"variant", "point"}) {
        if (first_run[key]) out.set(key, first_run[key]);
    }
    out.set("name", name);
    for (const auto& [key, largest] : figures) out.set(key, largest);
    out.set("kept", kept());
    out.set("seeds", seeds);
    out.set("broken_seeds", broken_seeds);
    if (kept()) return;
    for (const char* key : {"unit", "detail"}) {
        if (worst[key]) out.set(key, worst[key]);
    }
    out.set("how", how_broken());
}

std::vector<Verdict> verdicts_of(const Runs& runs, const std::string& variant) {
    std::vector<Verdict> verdicts;
    std::set<std::string> seen;
    for (const Value run : runs.of(variant)) {
        for (const Value limit : run["limits"].items()) {
            const std::string name = text_of(limit["name"]);
            if (seen.insert(name).second) verdicts.emplace_back(name, runs.of(variant));
        }
    }
    return verdicts;
}

std::string format_amount(double value, std::string_view unit) {
    if (unit == "s" && value >= 3600) return format_span(value);
    if (unit == "W" && value >= 1e6) return format_amount(value / 1e6, "MW");
    if (unit == "W" && value >= 1e3) return format_amount(value / 1e3, "kW");
    const std::string digits = value < 1e4 ? fmt::format("{:.4g}", value) : fmt::format("{:.0f}", value);
    return unit.empty() ? digits : fmt::format("{} {}", digits, unit);
}

}  // namespace joulie::comparison
