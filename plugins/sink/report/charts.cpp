// The charts. Each is a <figure> with a <data> element for each series, which report.js draws.

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <span>

#include "envelope.hpp"
#include "lib/csv-file/csv_file.hpp"
#include "lib/table/table.hpp"
#include "views.hpp"

namespace joulie::report {
namespace {

/// `numbers` is JSON, and `attributes` are the program's own.
Html series(const std::string& name, const std::string& numbers, const std::string& attributes = "") {
    return tag(fmt::format("data value=\"[{}]\" {}", numbers, attributes), name);
}

std::string json(double number) { return std::isfinite(number) ? fmt::format("{:.7g}", number) : "null"; }

void append(std::string& list, const std::string& item) { list += (list.empty() ? "" : ",") + item; }

/// The `x_axis` of a chart of lines is the date of time zero, if there is one.
Html chart(const std::string& kind, const std::string& x_axis, const std::string& y_axis, const Html& content) {
    if (content.empty()) return {};
    return tag("figure data-chart=" + kind,
               tag("canvas role=img", "") + tag("span class=x", x_axis) + tag("span class=y", y_axis) + content);
}

std::string colour_of(const Variant& variant) { return fmt::format("data-colour={}", variant.index); }

double seed_of(Value run) { return run.get<double>("seed"); }

/// The first seed that every variant ran, or else the first variant's first.
double shown_seed(const Point& point) {
    for (const Value run : point.variants.front().runs) {
        const auto has_it = [&](const Variant& each) {
            return std::ranges::find(each.runs, seed_of(run), seed_of) != each.runs.end();
        };
        if (std::ranges::all_of(point.variants, has_it)) return seed_of(run);
    }
    return seed_of(point.variants.front().runs.front());
}

std::optional<std::string> samples_file(const Study& study, const Variant& variant, double seed,
                                        std::initializer_list<const char*> names = {"timeseries.csv", "power.csv"}) {
    const auto run = std::ranges::find(variant.runs, seed, seed_of);
    if (run == variant.runs.end()) return {};
    for (const char* name : names) {
        const std::string path = fmt::format("{}/{}/{}", study.directory, run->get<std::string>("directory"), name);
        if (std::filesystem::is_regular_file(path)) return path;
    }
    return {};
}

/// As "[seconds,kW],...". Empty if the file has no such column.
std::string thinned_column(const std::string& path, const std::string& name, size_t most_pairs, double unit = 1000) {
    joulie::table::Table samples(path, {.needs = {"elapsed_sec"}});
    const size_t time = samples.column("elapsed_sec");
    const auto column = samples.find(name);
    Envelope envelope(most_pairs);
    std::vector<Reading> gaps;  // The line breaks at each, as a target's does between two events.
    for (bool had_value = false; column && samples.next(); had_value = !samples.missing(*column)) {
        if (!samples.missing(*column)) {
            envelope.add({samples.number(time), samples.number(*column)});
        } else if (had_value && gaps.size() < most_pairs) {
            gaps.push_back({samples.number(time), NAN});
        }
    }
    std::vector<Reading> readings;
    std::ranges::merge(envelope.readings(), gaps, std::back_inserter(readings), {}, &Reading::time_s, &Reading::time_s);
    std::string numbers;
    for (const auto [time_s, value] : readings)
        append(numbers, fmt::format("[{:.10g},{}]", time_s, json(value / unit)));
    return numbers;
}

/// The names of the published columns, which follow the fixed ones in the file.
std::vector<std::string> published_columns(const std::string& path) {
    const joulie::table::Table samples(path, {.needs = {"elapsed_sec"}});
    std::vector<std::string> names = samples.names();
    std::erase_if(names, [](const std::string& name) { return std::ranges::count(csv::kSampleTitles, name) > 0; });
    return names;
}

/// A variant on the plane of energy against one class's slowdown.
struct Mark {
    const Variant* variant;
    Change slowdown, energy;
    bool is_unlike;  ///< It did less work than the baseline, or broke a limit more.
};

/// With one variant, the points of a sweep are set against the first, by their means.
Mark against_first_point(const Variant& variant, const Variant& first, const std::string& slowdown) {
    const auto pct = [&](const std::string& path) { return 100 * (variant.mean(path) / first.mean(path) - 1); };
    return {&variant,
            {pct(slowdown)},
            {pct("energy_j.it")},
            (variant.broke_a_limit() && !first.broke_a_limit()) || pct("work.cpu_units") < -kWorkTolerancePct ||
                pct("work.gpu_units") < -kWorkTolerancePct};
}

std::vector<Mark> marks_of(const Study& study, const std::string& name) {
    std::vector<Mark> marks;
    bool has_baseline = false;
    for (const Point& point : study.points) {
        if (!point.any("classes." + name + ".jobs")) continue;
        for (const Variant& variant : point.variants) {
            if (!study.compares_variants()) {
                marks.push_back(
                    against_first_point(variant, study.points[0].variants[0], "classes." + name + ".mean_slowdown"));
            } else if (variant.index > 0) {
                marks.push_back({&variant, variant.change(name + "_slowdown_pct"), variant.change("it_energy_pct"),
                                 variant.did_less() || variant.breaks_more});
            } else if (!std::exchange(has_baseline, true)) {
                marks.push_back({&variant, {0}, {0}, false});
            }
        }
    }
    std::erase_if(marks, [](const Mark& mark) { return !std::isfinite(mark.slowdown.pct + mark.energy.pct); });
    std::ranges::stable_sort(marks, {}, [](const Mark& mark) { return std::pair(mark.slowdown.pct, mark.energy.pct); });
    return marks;
}

std::string label_of(const Study& study, const Variant& variant) {
    if (!study.compares_variants()) return fmt::format("#{}", variant.point);
    return study.is_sweep() && variant.index > 0 ? fmt::format("{} #{}", variant.name, variant.point) : variant.name;
}

Html trade_off_of(const Study& study, const std::string& name) {
    constexpr size_t kMostOffTheFront = 1000;
    const std::vector<Mark> marks = marks_of(study, name);
    if (marks.size() < 2) return {};
    Html content;
    std::string front;
    const Mark* best = nullptr;
    const size_t stride = marks.size() / kMostOffTheFront + 1;
    for (size_t i = 0; i < marks.size(); ++i) {
        const auto& [variant, x, y, is_unlike] = marks[i];
        const bool ties = best != nullptr && x.pct == best->slowdown.pct && y.pct == best->energy.pct;
        const bool on_front = !is_unlike && (best == nullptr || y.pct < best->energy.pct || ties);
        if (!on_front && i % stride != 0) continue;
        const std::string label = label_of(study, *variant);
        if (on_front) {
            best = &marks[i];
            front += (front.empty() ? "" : ", ") + label;
        }
        std::string numbers;
        for (const double number : {x.pct, y.pct, x.low, x.high, y.low, y.high}) append(numbers, json(number));
        content += series(label, numbers,
                          colour_of(*variant) + (on_front    ? " data-front"
                                                 : is_unlike ? " data-hollow"
                                                             : ""));
    }
    const std::string thinned = stride > 1 ? fmt::format(" One in {} of the others is drawn.", stride) : "";
    return tag("div", chart("trade", "Mean slowdown of " + name + " jobs (% change)", "IT energy (% change)", content) +
                          tag("p class='aside front'", "On the front: " + front + "." + thinned));
}

Html variant_labels(const Point& point) {
    Html labels;
    for (const Variant& variant : point.variants) labels += tag("span class=label", variant.name);
    return labels;
}

}  // namespace

Html stacked_bars(const Point& point, const std::string& axis, const std::vector<Layer>& layers) {
    Html content;
    for (const Layer& layer : layers) {
        if (layer.is_empty()) continue;
        std::string numbers;
        for (const double value : layer.values) append(numbers, json(value));
        content += series(layer.name, numbers, fmt::format("data-layer={}", &layer - layers.data()));
    }
    return content.empty() ? Html() : chart("stack", axis, "", variant_labels(point) + content);
}

Html power_chart(const Study& study, const Point& point, const std::string& axis, const std::vector<Curve>& curves) {
    // A pair of stretches costs up to 70 bytes, so this keeps a chart under about 150 kB, and a sweep's under 50.
    const size_t budget = study.is_sweep() ? 700 : 2100;
    const size_t most_pairs = std::clamp<size_t>(budget / (point.variants.size() * curves.size()), 8, 200);
    const double seed = shown_seed(point);
    Html content;
    for (const Variant& variant : point.variants) {
        const auto path = samples_file(study, variant, seed);
        if (!path) continue;
        for (const Curve& curve : curves) {
            const std::string numbers = thinned_column(*path, curve.column, most_pairs, curve.unit);
            if (numbers.empty()) continue;
            content += series(variant.name + curve.suffix, numbers,
                              colour_of(variant) + (curve.is_limit ? " data-dashed" : ""));
        }
    }
    return chart("lines", point.common_text("start"), axis, content);
}

Html power_over_time(const Study& study, const Point& point) {
    const Html it = power_chart(study, point, "IT power (kW)", {{"it_power_w", ""}});
    if (it.empty()) return aside("These runs kept no samples. Add the csv or the report sink to the scenario.");
    return aside(fmt::format("This is the run with seed {:.0f}. For a long run, the chart keeps the highest and lowest "
                             "of nearby samples. The table's peak may be higher, since it also covers the time between "
                             "samples. Click a name to hide its line.{}",
                             shown_seed(point), point.end_together() ? "" : " A dot marks where each run ended.")) +
           it +
           tag("details", tag("summary", "With cooling: facility power") +
                              power_chart(study, point, "Facility power (kW)", {{"facility_power_w", ""}}));
}

Html plugin_columns(const Study& study, const Point& point) {
    constexpr size_t kMostCharts = 12;
    constexpr std::array kDrawnElsewhere{"platform_power_w",  "grid_power_w", "grid_target_w",
                                         "battery_stored_wh", "power_draw_w", "power_limit_w"};
    std::vector<std::string> names;
    for (const Variant& variant : point.variants) {
        const auto path = samples_file(study, variant, shown_seed(point));
        for (const std::string& name : path ? published_columns(*path) : std::vector<std::string>()) {
            if (std::ranges::count(names, name) + std::ranges::count(kDrawnElsewhere, name) == 0) names.push_back(name);
        }
    }
    Html charts;
    for (const std::string& name : std::span(names).first(std::min(kMostCharts, names.size()))) {
        try {
            charts += power_chart(study, point, name, {{name, "", false, 1}});
        } catch (const InputError&) {
            continue;  // A column of text has no chart.
        }
    }
    if (charts.empty()) return {};
    return aside(fmt::format("Seed {:.0f}.{}", shown_seed(point),
                             names.size() > kMostCharts ? " The time series has further columns." : "")) +
           tag("div class=pair", charts);
}

Html against_the_meter(const Study& study, const Point& point) {
    const size_t most_pairs = std::clamp<size_t>((study.is_sweep() ? 700 : 2100) / (point.variants.size() + 1), 8, 200);
    Html lines;
    for (const Variant& variant : point.variants) {
        const auto path = samples_file(study, variant, shown_seed(point), {"meter.csv"});
        const std::string metered = path ? thinned_column(*path, "metered_power_w", most_pairs) : "";
        if (!path || metered.empty()) continue;
        if (lines.empty())
            lines += series("Meter", metered, fmt::format("data-colour={}", study.summary["variants"].size()));
        lines += series(variant.name, thinned_column(*path, "simulated_power_w", most_pairs), colour_of(variant));
    }
    if (lines.empty()) return {};
    FigureTable figures(point);
    figures.add("Mean absolute error in power (%)", "plugins.meter.power_mape_pct");
    figures.add("Error in energy (%)", "plugins.meter.energy_error_pct");
    figures.add("Error in the peak (%)", "plugins.meter.peak_error_pct");
    figures.add("Readings compared", "plugins.meter.readings");
    return aside(
               "An error above 0 means that the run is too high. These errors cover all readings, even any that a "
               "calibration was fitted on.") +
           chart("lines", point.common_text("start"), "Power (kW)", lines) + figures.html();
}

Html trade_off(const Study& study) {
    const Html charts = trade_off_of(study, "performance") + trade_off_of(study, "standard");
    if (charts.empty()) return {};
    const std::string origin = !study.compares_variants() ? fmt::format("point {}", study.points[0].number)
                               : study.is_sweep()         ? study.baseline + " at the same point (#)"
                                                          : study.baseline;
    return aside(fmt::format(
               "Each mark is the mean change from {}, and down and left is better. The dashed line is the Pareto "
               "front: it joins the marks that no other beats in both energy and slowdown. With several seeds, "
               "whiskers give 95% intervals. A hollow mark is no fair comparison: its variant did over 1% less work, "
               "ran other jobs, or broke a limit worse than the baseline did.",
               origin)) +
           (study.points[0].any("services.pods") ? aside("The latency of services is on neither axis; see Co-location.")
                                                 : Html()) +
           tag("div class=pair", charts);
}

Html slowdown_by_class(const Point& point) {
    FigureTable figures(point);
    Html labels;
    std::vector<std::string> paths;
    for (const auto& [title, name] :
         {std::pair<std::string, std::string>{"Performance", "performance"}, {"Standard", "standard"}}) {
        const std::string path = "classes." + name;
        if (!point.any(path + ".jobs")) continue;
        figures.add(title + " jobs", path + ".jobs");
        figures.add("\u2003mean wait (s)", path + ".mean_wait_s");
        figures.add("\u2003mean slowdown", path + ".mean_slowdown", 1, name + "_slowdown_pct");
        figures.add("\u200395th percentile slowdown", path + ".p95_slowdown");
        labels += tag("span class=label", title + ", mean") + tag("span class=label", title + ", 95th percentile");
        paths.insert(paths.end(), {path + ".mean_slowdown", path + ".p95_slowdown"});
    }
    if (paths.empty()) return {};
    for (const Variant& variant : point.variants) {
        std::string numbers;
        for (const std::string& path : paths) append(numbers, json(variant.mean(path)));
        labels += series(variant.name, numbers, colour_of(variant));
    }
    return aside(
               "The bars rise from 1, which means no delay. Unfinished jobs count too. Each job is counted in its true "
               "class, whatever the classifier took it for.") +
           chart("slowdown", "", "Slowdown", labels) + figures.html();
}

Html where_energy_went(const Point& point) {
    std::vector<Layer> layers{{point.any("energy_j.platform") ? "Idle, and platform" : "Idle", {}},
                              {"CPU, above idle", {}},
                              {"GPU, above idle", {}},
                              {"Cooling and overheads", {}}};
    for (const Variant& variant : point.variants) {
        const auto kwh = [&](const std::string& key) { return variant.mean("energy_j." + key) / kJoulesPerKwh; };
        const double cpu = kwh("cpu") - kwh("cpu_idle");
        const double gpu = kwh("gpu") - kwh("gpu_idle");
        auto layer = layers.begin();
        for (const double part : {kwh("it") - cpu - gpu, cpu, gpu, kwh("facility") - kwh("it")})
            (layer++)->values.push_back(part);
    }
    std::vector<Row> rows{{"kWh"}};
    for (const Variant& variant : point.variants) rows.emplace_back(1, variant.name);
    for (const Layer& layer : layers) {
        if (layer.is_empty()) continue;
        rows[0].emplace_back(layer.name);
        for (size_t i = 0; i < layer.values.size(); ++i) {
            const double share_pct =
                100 * layer.values[i] * kJoulesPerKwh / point.variants[i].mean("energy_j.facility");
            rows[i + 1].push_back(Html(figure(layer.values[i]) + " ") +
                                  tag("span class=share", std::isnan(share_pct) ? "" : percent(share_pct)));
        }
    }
    return aside(
               "Idle is what CPUs and GPUs draw with nothing to do, or asleep. The platform is the rest of each "
               "server, such as memory and fans. A cap acts mainly on the energy above idle, while sleep or fewer "
               "nodes cut the rest. Shares are of the facility's energy.") +
           stacked_bars(point, "Energy (kWh)", layers) + table(rows);
}

}  // namespace joulie::report
