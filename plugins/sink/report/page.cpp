// The order of the page, and the provenance with which it ends.

#include <fmt/core.h>

#include <algorithm>
#include <joulie/format.hpp>
#include <map>
#include <set>

#include "assets.hpp"
#include "views.hpp"

namespace joulie::report {
namespace {

/// So that the size of a sweep's report has a bound.
constexpr size_t kMostDetailedPoints = 12;

/// Of the point's first variant, which is named if another has a different cluster.
std::string extent_of(const Point& point) {
    const Variant& first = point.variants.front();
    const bool alike = std::ranges::all_of(point.variants, [&](const Variant& other) {
        return other.mean("nodes") == first.mean("nodes") && other.mean("gpus") == first.mean("gpus");
    });
    const double gpus = first.mean("gpus");
    std::string span =
        point.end_together() ? format_span(first.mean("simulated_s")) + " simulated" : "each run to its own end";
    if (const std::string start = point.common_text("start"); !start.empty()) span += " from " + readable_date(start);
    if (const std::string end = point.common_text("end"); !end.empty()) span += " to " + readable_date(end);
    return fmt::format("{}{}{}, {}", format_count(first.mean("nodes"), "node"),
                       gpus > 0 ? " and " + format_count(gpus, "GPU") : "",
                       alike ? "" : " in variant " + first.name + " (the clusters differ)", span);
}

Html heading(const Study& study) {
    const Value seeds = study.summary.require("seeds");
    const std::string extent = study.is_sweep()
                                   ? "A sweep of " + format_count(static_cast<double>(study.points.size()), "point")
                                   : extent_of(study.points[0]);
    return tag("h1", study.summary.get<std::string>("scenario")) +
           aside(extent + (seeds.size() == 1 ? ", seed " + brief(seeds.items()[0])
                                             : fmt::format(", means of {} seeds", seeds.size())));
}

Html power_section(const Study& study, const Point& point) {
    return section("grid", "The grid", grid(study, point)) +
           section("power", "Power over time", power_over_time(study, point)) +
           section("meter", "Against the meter", against_the_meter(study, point));
}

Html trade_section(const Study& study) { return section("trade", "Energy against slowdown", trade_off(study)); }

Html closer_look(const Study& study, const Point& point) {
    return section("slowdown", "Slowdown by class", slowdown_by_class(point)) +
           section("energy", "Where the energy went", where_energy_went(point)) +
           section("ramps", "How fast power changed", ramps(point)) +
           section("lost-work", "Useful and lost work", lost_work(point)) +
           section("classifier", "The classifier", confusion_matrices(point)) +
           section("power-tree", "The power tree", power_tree(study, point)) +
           section("co-location", "Co-location", co_location(point)) +
           section("columns", "Plugins' columns over time", plugin_columns(study, point)) +
           section("plugins", "What other plugins report", other_plugins(point));
}

/// The point that the answer is about, and others at even steps.
Html point_by_point(const Study& study) {
    const Variant* lead = leading_variant(study);
    const size_t open = lead != nullptr ? lead->point : study.points[0].number;
    const size_t stride = (study.points.size() - 1) / kMostDetailedPoints + 1;
    Html html;
    if (stride > 1)
        html = aside(fmt::format("One point in {} is shown here. The results folder has them all.", stride));
    for (size_t i = 0; i < study.points.size(); ++i) {
        const Point& point = study.points[i];
        if (i % stride != 0 && point.number != open) continue;
        html +=
            tag(point.number == open ? "details class=point open" : "details class=point",
                tag("summary", fmt::format("Point {}: {}", point.number, point.settings)) + aside(extent_of(point)) +
                    comparison_table(point, lead) + power_section(study, point) + closer_look(study, point));
    }
    return html;
}

/// Each distinct row once, in order of appearance.
class DistinctRows {
public:
    explicit DistinctRows(Row header) : rows_{std::move(header)} {}

    void add(Row row) {
        std::string key;
        for (const Html& cell : row) key += cell.markup() + '<';
        if (seen_.insert(key).second && seen_.size() <= kMostShown) rows_.push_back(std::move(row));
    }

    Html html() const { return table(rows_, "words") + left_out(seen_.size() + 1 - rows_.size()); }

private:
    static constexpr size_t kMostShown = 500;
    std::vector<Row> rows_;
    std::set<std::string> seen_;
};

Html provenance(const Study& study) {
    DistinctRows parts({"Part", "Basis", "Source", "Idle (W)", "Most (W)", "Speed", "Plugin"});
    std::map<std::string, std::string> versions;
    for (const Value run : study.summary["runs"].items()) {
        for (const Value part : run["parts"].items()) {
            const auto text = [&](const char* key) { return part.get<std::string>(key, ""); };
            const auto number = [&](const char* key) { return amount(part.get<double>(key, NAN)); };
            parts.add({text("name"), text("provenance") + (part["proxy_from"] ? ", from " + text("proxy_from") : ""),
                       text("source"), number("idle_w"), number("max_w"), number("speed"), text("plugin")});
        }
        for (const Value version : run["plugin_versions"].items()) versions.emplace(version.key(), brief(version));
    }
    DistinctRows inputs({"Input", "XXH128"});
    for (const Value input : study.summary["inputs"].items())
        inputs.add({input.get<std::string>("path"), tag("code", input.get<std::string>("xxh128"))});
    std::string software = "Made by joulie-host " + study.summary.get<std::string>("host_version", "");
    for (const auto& [name, version] : versions) software += fmt::format(", {} {}", name, version);
    return aside("These figures are simulated, and are only as good as the models of the parts.") + parts.html() +
           inputs.html() +
           aside(fmt::format("{}. Seeds: {}. The scenario.yaml of the results runs the study again.", software,
                             brief(study.summary["seeds"])));
}

Html body(const Study& study) {
    const Point& only = study.points[0];
    const Variant* lead = leading_variant(study);
    const Html figures = study.is_sweep() ? sweep_table(study, lead) : comparison_table(only, lead);
    const Html rest = study.is_sweep()
                          ? trade_section(study) + section("points", "Point by point", point_by_point(study))
                          : power_section(study, only) + trade_section(study) + closer_look(study, only);
    return tag("header", heading(study) + answer(study) + caveats(study) + figures + table_legend(study, lead)) +
           tag("noscript", aside("The charts need JavaScript. The tables do not.")) + rest +
           section("provenance", "Provenance", provenance(study)) +
           tag("footer", tag("details", tag("summary", "Charts are drawn by Chart.js, under the MIT licence") +
                                            tag("pre", kChartLicence)));
}

}  // namespace

std::string page(const Study& study) {
    return fmt::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}: joulie-host report</title>
<style>{}</style>
</head>
<body>
{}
<script>{}</script>
<script>{}</script>
</body>
</html>
)",
                       Html(study.summary.get<std::string>("scenario")).markup(), kStyle, body(study).markup(),
                       kChartLibrary, kScript);
}

}  // namespace joulie::report
