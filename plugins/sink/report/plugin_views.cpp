// What the classifier and the other plugins add to a summary.

#include <fmt/core.h>

#include <algorithm>
#include <joulie/format.hpp>
#include <map>

#include "views.hpp"

namespace joulie::report {
namespace {

constexpr const char* kPowerTree = "power-compliance";
constexpr const char* kAllocator = "koordinator";

/// The keys that any run of the point has in a plugin's map, in order of appearance.
std::vector<std::string> keys_in(const Point& point, const char* plugin, const char* map) {
    std::vector<std::string> keys;
    for (const Variant& variant : point.variants) {
        for (const Value run : variant.runs) {
            for (const Value item : run["plugins"][plugin][map].items()) {
                if (std::ranges::find(keys, item.key()) == keys.end()) keys.emplace_back(item.key());
            }
        }
    }
    return keys;
}

bool has_section(const Point& point, const char* plugin) {
    return std::ranges::any_of(point.variants,
                               [&](const Variant& variant) { return bool(variant.runs[0]["plugins"][plugin]); });
}

Html confusion_matrix(const Variant& variant) {
    std::vector<Row> rows{{"", "Taken for performance", "Taken for standard"}};
    double right = 0;
    double all = 0;
    for (const std::string truth : {"performance", "standard"}) {
        const auto jobs = [&](const std::string& as) { return variant.mean("confusion_matrix." + truth + "." + as); };
        const double of_class = jobs("performance") + jobs("standard");
        Row& row = rows.emplace_back(1, "Truly " + truth);
        for (const std::string as : {"performance", "standard"}) {
            row.push_back(tag(as == truth ? "span class=right" : "span class=wrong",
                              Html(amount(jobs(as)) + " ") +
                                  tag("span class=share", of_class > 0 ? percent(100 * jobs(as) / of_class) : "")));
        }
        right += jobs(truth);
        all += of_class;
    }
    if (!(all > 0)) return {};
    return table(rows, "'figures matrix'") +
           aside(percent(100 * right / all) + " of jobs were given their true class.");
}

/// An entity of the power tree, at its worst over a variant's runs.
struct Strain {
    std::string name;
    double limit_w = NAN;
    double peak_w = 0;
    double headroom_w = INFINITY;
    double time_over_s = 0;
};

Html tightest_entities(const Variant& variant) {
    constexpr size_t kMostShown = 8;
    std::map<std::string_view, Strain> by_name;
    for (const Value run : variant.runs) {
        for (const Value entity : run["plugins"][kPowerTree]["entities"].items()) {
            if (!entity["limit_w"]) continue;
            Strain& worst = by_name[entity.key()];
            worst = {std::string(entity.key()), entity.get<double>("limit_w"),
                     std::max(worst.peak_w, entity.get<double>("peak_w")),
                     std::min(worst.headroom_w, entity.get<double>("headroom_w", INFINITY)),
                     std::max(worst.time_over_s, entity.get<double>("time_over_s"))};
        }
    }
    std::vector<Strain> all;
    all.reserve(by_name.size());
    for (const auto& [name, strain] : by_name) all.push_back(strain);
    if (all.empty()) return {};
    std::ranges::stable_sort(all, {}, [](const Strain& each) { return each.headroom_w / std::max(1.0, each.limit_w); });
    all.resize(std::min(all.size(), kMostShown));

    std::vector<Row> rows{
        {"Entity", "Limit at the end (kW)", "Peak (kW)", "Least headroom (kW)", "Time over its limit (s)"}};
    for (const Strain& each : all) {
        rows.push_back({each.name, figure(each.limit_w / 1000), figure(each.peak_w / 1000),
                        tag(each.headroom_w < 0 ? "span class=over" : "span", figure(each.headroom_w / 1000)),
                        amount(each.time_over_s)});
    }
    const std::string title = fmt::format("{}: the tightest {} of {} limits, at their worst over the seeds",
                                          variant.name, all.size(), by_name.size());
    return tag(all[0].headroom_w < 0 ? "details open" : "details", tag("summary", title) + table(rows));
}

/// A plugin's section with nested maps flattened: for each key, each variant's values over its runs.
class Leaves {
public:
    explicit Leaves(const Point& point) : point_(point) {}

    void add(size_t column, const std::string& path, Value value) {
        if (path == "table_rows") return;
        if (value.is_map()) {
            for (const Value item : value.items())
                add(column, (path.empty() ? "" : path + ".") + std::string(item.key()), item);
            return;
        }
        const auto [found, is_new] = values_.try_emplace(path, point_.variants.size());
        if (is_new) order_.push_back(path);
        if (value) found->second[column].push_back(value);
    }

    Html html(const std::string& plugin) const {
        constexpr size_t kMostShown = 40;
        std::vector<Row> rows{{""}};
        for (const Variant& variant : point_.variants) rows[0].emplace_back(variant.name);
        for (size_t i = 0; i < std::min(order_.size(), kMostShown); ++i) {
            Row& row = rows.emplace_back(1, order_[i]);
            for (size_t column = 0; column < point_.variants.size(); ++column) {
                const Html shown(over_seeds(order_[i], values_.at(order_[i])[column]));
                const Change change = plugin_change(point_.variants[column], plugin, order_[i]);
                row.push_back(std::isnan(change.pct) || is_extreme(order_[i]) ? shown
                                                                              : shown + " " + change_cell(change));
            }
        }
        return table(rows) + left_out(order_.size() + 1 - rows.size());
    }

private:
    static bool is_extreme(const std::string& path) {
        const std::string key = path.substr(path.rfind('.') + 1);
        return std::ranges::any_of(std::array{"longest", "largest", "peak", "max_"},
                                   [&](const char* word) { return key.starts_with(word); });
    }

    /// The mean, but for a key whose name says that it is an extreme.
    static std::string over_seeds(const std::string& path, const std::vector<Value>& values) {
        if (values.empty()) return "–";
        if (std::ranges::all_of(values, &Value::is_number)) {
            if (is_extreme(path)) return amount(std::ranges::max(values, {}, &Value::as<double>).as<double>());
            double sum = 0;
            for (const Value value : values) sum += value.as<double>();
            return amount(sum / static_cast<double>(values.size()));
        }
        const std::string first = brief(values[0]);
        const bool same = std::ranges::all_of(values, [&](Value value) { return brief(value) == first; });
        return same ? first : first + " (differs by seed)";
    }

    const Point& point_;
    std::vector<std::string> order_;
    std::map<std::string, std::vector<std::vector<Value>>> values_;
};

}  // namespace

Html confusion_matrices(const Point& point) {
    // Variants usually share a classifier, and then one matrix serves them all.
    std::vector<std::pair<Html, std::string>> distinct;
    for (const Variant& variant : point.variants) {
        const Html matrix = confusion_matrix(variant);
        if (matrix.empty()) continue;
        const auto same =
            std::ranges::find_if(distinct, [&](const auto& seen) { return seen.first.markup() == matrix.markup(); });
        if (same == distinct.end()) {
            distinct.emplace_back(matrix, variant.name);
        } else {
            same->second += ", " + variant.name;
        }
    }
    if (distinct.empty()) return {};
    Html matrices;
    for (const auto& [matrix, names] : distinct) matrices += tag("div", tag("h3", names) + matrix);
    return aside(
               "A policy does not know a job's true class, so a classifier guesses it from the job's load. This "
               "matters only to "
               "a policy or scorer that treats the classes differently: it may cap a performance job that was taken "
               "for standard.") +
           tag("div class=pair", matrices);
}

Html power_tree(const Study& study, const Point& point) {
    if (!has_section(point, kPowerTree)) return {};
    const std::string path = fmt::format("plugins.{}.", kPowerTree);
    FigureTable figures(point);
    figures.add("Times over a limit", path + "excursions.count");
    figures.add_worst("\u2003the longest of any seed (s)", path + "excursions.longest_s");
    figures.add_worst("\u2003the largest excess of any seed (kW)", path + "excursions.largest_excess_w", 1000);
    figures.add("Pods that got the power policy they asked for", path + "granted");
    figures.add("Pods that started with a lower one", path + "fallbacks");
    figures.add("Pods that waited for power", path + "refusals");
    figures.add_if_any("\u2003mean wait (s)", path + "waiting.mean_s");
    figures.add_worst("\u2003the longest wait of any seed (s)", path + "waiting.longest_s");
    figures.add_if_any("\u2003never started", path + "waiting.never_started");
    figures.add_if_any("Steps down of running groups", path + "steps_down");
    figures.add_if_any("Steps back up", path + "steps_up");
    Html html = power_chart(study, point, "Power at the top of the tree (kW)",
                            {{"power_draw_w", ""}, {"power_limit_w", ", limit", true}}) +
                figures.html();
    for (const Variant& variant : point.variants) html += tightest_entities(variant);
    return html;
}

Html co_location(const Point& point) {
    if (!has_section(point, kAllocator) && !point.any("services.pods")) return {};
    const std::string path = fmt::format("plugins.{}.", kAllocator);
    FigureTable figures(point);
    figures.add("Nodes", "nodes");
    figures.add("Mean CPU utilisation (%)", "mean_utilization.cpu", 0.01);
    figures.add_if_any("Batch work done (core-hours)", "work.batch_cpu_units", 3600);
    if (point.any("services.pods")) {
        figures.add("Service time over its latency target (%)", "services.over_target_pct");
        figures.add_if_any("Mean service latency (ms)", "services.mean_latency_ms", 1, "latency_pct");
    }
    figures.add_if_any("Evictions", "evictions.count");
    for (const std::string& cause : keys_in(point, kAllocator, "evictions"))
        figures.add_if_any("\u2003for " + cause, path + "evictions." + cause);
    figures.add_if_any("Work lost to evictions (core-hours)", "evictions.cpu_units_lost", 3600);
    figures.add_if_any("Pods that the allocator refused", "jobs.refused");

    Point with_classes = point;
    std::erase_if(with_classes.variants,
                  [](const Variant& variant) { return !variant.runs[0]["plugins"][kAllocator]; });
    std::vector<Layer> layers;
    for (const std::string& qos : keys_in(point, kAllocator, "classes")) {
        Layer& layer = layers.emplace_back(Layer{qos, {}});
        for (const Variant& variant : with_classes.variants)
            layer.values.push_back(variant.mean(path + "classes." + qos + ".cpu_core_s") / 3600);
    }
    return figures.html() + stacked_bars(with_classes, "CPU time by QoS class (core-hours)", layers);
}

Html ramps(const Point& point) {
    std::map<double, std::string> windows;
    for (const Variant& variant : point.variants) {
        for (const Value ramp : variant.runs[0]["ramps"].items()) windows[ramp.get<double>("window_s")] = ramp.key();
    }
    if (windows.empty()) return {};
    FigureTable figures(point);
    for (const auto& [seconds, key] : windows) {
        figures.add("Largest rise in " + format_span(seconds) + " (kW)", "ramps." + key + ".rise_w", 1000);
        figures.add("Largest fall in " + format_span(seconds) + " (kW)", "ramps." + key + ".fall_w", 1000);
    }
    return aside("These are changes of IT power. They count every change, and not only the samples of the charts.") +
           figures.html();
}

Html lost_work(const Point& point) {
    if (!point.any("goodput.lost.energy_j") && !point.any("goodput.checkpoints.count")) return {};
    FigureTable figures(point);
    figures.add_if_any("Useful GPU work (GPU-hours)", "goodput.useful.gpu_units", 3600);
    figures.add_if_any("Lost GPU work (GPU-hours)", "goodput.lost.gpu_units", 3600);
    figures.add_if_any("Useful CPU work (core-hours)", "goodput.useful.cpu_units", 3600);
    figures.add_if_any("Lost CPU work (core-hours)", "goodput.lost.cpu_units", 3600);
    figures.add_if_any("Jobs' time in checkpoints (hours)", "goodput.checkpoints.time_s", 3600);
    figures.add_if_any("Jobs' time in restarts (hours)", "goodput.restarts.time_s", 3600);
    std::vector<Layer> layers;
    for (const std::string use : {"useful", "lost", "checkpoints", "restarts"}) {
        Layer& layer = layers.emplace_back(Layer{use, {}});
        for (const Variant& variant : point.variants)
            layer.values.push_back(variant.mean("goodput." + use + ".energy_j") / 3.6e6);
    }
    return figures.html() + stacked_bars(point, "The jobs' energy above idle (kWh)", layers);
}

Html other_plugins(const Point& point) {
    std::map<std::string, Leaves> plugins;
    for (size_t column = 0; column < point.variants.size(); ++column) {
        for (const Value run : point.variants[column].runs) {
            for (const Value plugin : run["plugins"].items()) {
                if (plugin.key() == kPowerTree || plugin.key() == kAllocator || plugin.key() == "meter") continue;
                if (is_grid_plugin(plugin.key())) continue;
                plugins.try_emplace(std::string(plugin.key()), point).first->second.add(column, "", plugin);
            }
        }
    }
    Html html;
    for (const auto& [name, leaves] : plugins) html += tag("h3", name) + leaves.html(name);
    return html;
}

}  // namespace joulie::report
