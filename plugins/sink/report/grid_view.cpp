// Grid power over time, and the verdict on each of the utility's events.

#include <fmt/core.h>

#include <algorithm>
#include <joulie/format.hpp>

#include "views.hpp"

namespace joulie::report {
namespace {

constexpr size_t kMostEventRows = 100;

std::vector<Value> events_of(Value run) { return run["plugins"]["demand-response"]["events"].items(); }

/// Gives an event as it went in the variant's worst seed, with the number of seeds that missed it.
std::pair<Value, size_t> at_its_worst(const Variant& variant, size_t index) {
    const auto over_s = [](Value event) { return event.get<double>("time_over_s", -1); };
    Value worst;
    size_t missed = 0;
    for (const Value run : variant.runs) {
        const std::vector<Value> events = events_of(run);
        if (index >= events.size()) continue;
        if (!worst || over_s(events[index]) > over_s(worst)) worst = events[index];
        if (!events[index].get("met", false)) ++missed;
    }
    return {worst, missed};
}

Html verdict_cell(Value event, size_t missed, size_t seeds) {
    if (event.get<double>("metered_s", 1) == 0) return "not reached";
    if (missed == 0) return "met";
    const std::string in_seeds = seeds > 1 ? fmt::format(", in {} of {} seeds", missed, seeds) : "";
    if (event.get<double>("time_over_s", 0) == 0) return "not met, as the run ended first" + in_seeds;
    return tag("span class=over", "missed") + " " +
           tag("span class=how", "for " + format_span(event.get<double>("time_over_s")) + in_seeds);
}

Html events_table(const Point& point) {
    std::vector<Row> rows{{"Variant", "Event", "Lasts", "Verdict", "Before (kW)", "Target (kW)", "Mean (kW)",
                           "Highest (kW)", "Allowance used (%)"}};
    size_t count = 0;
    for (const Variant& variant : point.variants) {
        const size_t own = events_of(variant.runs.front()).size();
        count += own;
        for (size_t index = 0; index < own && rows.size() <= kMostEventRows; ++index) {
            const auto [event, missed] = at_its_worst(variant, index);
            Row& row = rows.emplace_back(Row{variant.name, event.get<std::string>("name"),
                                             format_span(event.get<double>("duration_s")),
                                             verdict_cell(event, missed, variant.runs.size())});
            for (const char* key : {"baseline_w", "target_w", "mean_w", "peak_w"})
                row.emplace_back(figure(event.get<double>(key, NAN) / 1000));
            row.emplace_back(figure(event.get<double>("used_pct", NAN)));
        }
    }
    if (count == 0) return {};
    return table(rows) + left_out(count + 1 - rows.size()) +
           aside(
               "An event is met if no reading of the meter is above its target. “Before” is the mean of the hour "
               "before the notice. With several seeds, a row shows the worst.");
}

Html supply_figures(const Point& point) {
    FigureTable figures(point);
    figures.add_if_any("Energy exported (kWh)", "energy_j.exported", kJoulesPerKwh);
    for (const char* plugin : kGridPlugins) figures.add_rows_of_plugin(plugin);
    for (const Value ramp : point.variants.back().runs.front()["grid_ramps"].items()) {
        const std::string path = fmt::format("grid_ramps.{}.", ramp.key());
        const std::string window = format_span(ramp.get<double>("window_s"));
        figures.add("Largest rise of grid power in " + window + " (kW)", path + "rise_w", 1000);
        figures.add("Largest fall of grid power in " + window + " (kW)", path + "fall_w", 1000);
    }
    return figures.html();
}

}  // namespace

bool has_supply(const Point& point) {
    return std::ranges::any_of(point.variants,
                               [](const Variant& variant) { return !std::isnan(variant.mean("energy_j.exported")); });
}

Html grid(const Study& study, const Point& point) {
    const Html events = events_table(point);
    if (events.empty() && !has_supply(point)) return {};
    return events +
           power_chart(study, point, "Grid power (kW)", {{"grid_power_w", ""}, {"grid_target_w", ", target", true}}) +
           power_chart(study, point, "Energy in the battery (kWh)", {{"battery_stored_wh", ""}}) +
           supply_figures(point);
}

}  // namespace joulie::report
