// Figures and their changes, as tables.

#include <fmt/core.h>

#include <joulie/format.hpp>
#include <set>
#include <utility>

#include "views.hpp"

namespace joulie::report {
namespace {

constexpr size_t kMostSweepRows = 1000;

Html breakable_path(std::string_view path) {
    Html html;
    for (const char c : path) html += c == '.' ? Html::trusted(".<wbr>") : Html(std::string(1, c));
    return tag("code", html);
}

Html end_cell(const Variant& variant) {
    return Html(format_span(std::round(variant.mean("simulated_s"))) + " ") +
           change_cell(variant.change("simulated_time_pct"));
}

/// `kind` is "cpu" or "gpu".
void add_shares_of_work(FigureTable& figures, const std::string& kind) {
    figures.add_if_any("\u2003by services", "services." + kind + "_units", 3600, "service_" + kind + "_work_pct");
    figures.add_if_any("\u2003by batch jobs", "work.batch_" + kind + "_units", 3600, "batch_" + kind + "_work_pct");
}

/// The grid's plugins are left out, since they have a section of their own.
void add_plugin_rows(const Point& point, FigureTable& figures) {
    std::set<std::string_view> seen;
    for (const Variant& variant : point.variants) {
        for (const Value plugin : variant.runs.front()["plugins"].items()) {
            if (!is_grid_plugin(plugin.key()) && seen.insert(plugin.key()).second)
                figures.add_rows_of_plugin(plugin.key());
        }
    }
}

/// A figure of a sweep's table.
struct SweepColumn {
    const char* title;
    const char* path;
    double unit;
    const char* compared;
};

constexpr std::array<SweepColumn, 6> kSweepColumns{{
    {"IT energy (kWh)", "energy_j.it", kJoulesPerKwh, "it_energy_pct"},
    {"CPU work (core-h)", "work.cpu_units", 3600, "cpu_work_pct"},
    {"GPU work (GPU-h)", "work.gpu_units", 3600, "gpu_work_pct"},
    {"Slowdown, performance", "classes.performance.mean_slowdown", 1, "performance_slowdown_pct"},
    {"Slowdown, standard", "classes.standard.mean_slowdown", 1, "standard_slowdown_pct"},
    {"Mean latency (ms)", "services.mean_latency_ms", 1, "latency_pct"},
}};

Html broken_limits(const Variant& variant) {
    std::string names;
    for (const Value limit : variant.limits) {
        if (!limit.get<bool>("kept")) names += (names.empty() ? "" : ", ") + limit.get<std::string>("name");
    }
    if (names.empty()) return variant.limits.empty() ? "–" : "kept";
    return tag("span class=over", "broken") + " " + tag("span class=how", names);
}

}  // namespace

std::string signed_percent(double pct) {
    return (std::abs(pct) < kShownAsZeroPct ? "" : pct < 0 ? "−" : "+") + percent(pct);
}

Html change_cell(const Change& change) {
    if (std::isnan(change.pct)) return {};
    if (change.is_unknown()) {
        return tag("span class=change", Html("unknown: ") + tag("span", signed_percent(change.low)) + " to " +
                                            tag("span", signed_percent(change.high)));
    }
    std::string margin = std::isnan(change.low) ? "" : " ±" + percent(change.high - change.pct);
    if (!margin.empty()) margin.pop_back();
    const std::string pct = signed_percent(change.pct);
    if (change.within_noise()) return tag("span class=change", "~ " + pct + margin);
    return tag("span class=change", (std::abs(change.pct) < kShownAsZeroPct ? Html(pct) : tag("b", pct)) + margin);
}

Change plugin_change(const Variant& variant, const std::string& plugin, const std::string& key) {
    const Value entry = variant.comparison["plugins"][plugin + "." + key];
    const auto ends = entry["interval_95"].items();
    if (ends.size() != 2) return {entry.get<double>("pct", NAN)};
    return {entry.get<double>("pct"), ends[0].as<double>(), ends[1].as<double>()};
}

std::string amount(double value) {
    if (value != std::floor(value) || std::abs(value) >= 1000) return figure(value);
    return fmt::format("{:.0f}", value);
}

FigureTable::FigureTable(const Point& point) : point_(point), rows_{{""}} {
    for (const Variant& variant : point.variants)
        rows_[0].push_back(tag(fmt::format("span class=variant data-colour={}", variant.index), variant.name));
}

void FigureTable::add_cells(const std::string& label, const std::function<Html(const Variant&)>& cell_of) {
    Row& row = rows_.emplace_back(1, label);
    for (const Variant& variant : point_.variants) row.push_back(cell_of(variant));
}

void FigureTable::add(const std::string& label, const std::string& path, double unit, const std::string& compared) {
    const bool is_count = unit == 1 && compared.empty() && !path.ends_with("slowdown");
    add_cells(label, [&](const Variant& variant) {
        const double value = variant.mean(path) / unit;
        return Html(is_count ? amount(value) : figure(value)) + " " + change_cell(variant.change(compared));
    });
}

void FigureTable::add_worst(const std::string& label, const std::string& path, double unit) {
    if (point_.any(path)) add_cells(label, [&](const Variant& variant) { return amount(variant.worst(path) / unit); });
}

void FigureTable::add_rows_of_plugin(std::string_view plugin) {
    const auto labels_of = [&](const Variant& variant) {
        return variant.runs.front()["plugins"][plugin]["table_rows"];
    };
    std::set<std::string> shown;
    for (const Variant& variant : point_.variants) {
        for (const Value row : labels_of(variant).items()) {
            const std::string key(row.key());
            const std::string path = fmt::format("plugins.{}.{}", plugin, key);
            const auto label = row.as<std::string>();
            const bool is_share = key.ends_with("_pct") && !std::isnan(variant.mean(path));  // Even 0% is a finding.
            if (!(point_.any(path) || is_share) || !shown.insert(path + label).second) continue;
            // A label states the unit, so bills in two currencies get a row each.
            add_cells(label.starts_with("  ") ? "\u2003" + label.substr(2) : label, [&](const Variant& each) -> Html {
                if (labels_of(each).get<std::string>(key, "") != label) return amount(NAN);
                return Html(amount(each.mean(path)) + " ") + change_cell(plugin_change(each, std::string(plugin), key));
            });
        }
    }
}

Html FigureTable::html(const Variant* lead) const {
    size_t lead_column = 0;
    for (size_t i = 0; i < point_.variants.size(); ++i) {
        if (&point_.variants[i] == lead) lead_column = i + 1;
    }
    return table(rows_, "figures", lead_column);
}

void FigureTable::add_if_any(const std::string& label, const std::string& path, double unit,
                             const std::string& compared) {
    if (point_.any(path)) add(label, path, unit, compared);
}

/// Each currency has its own row.
static void add_costs(const Point& point, FigureTable& figures) {
    if (!point.any("cost")) return;
    const auto currency_of = [](const Variant& variant) {
        return variant.runs.front().get<std::string>("currency", "the price's currency");
    };
    std::vector<std::string> shown;
    for (const Variant& first : point.variants) {
        if (std::isnan(first.mean("cost")) || std::ranges::count(shown, currency_of(first)) > 0) continue;
        shown.push_back(currency_of(first));
        figures.add_cells("Cost (" + shown.back() + ")", [&](const Variant& variant) -> Html {
            if (currency_of(variant) != shown.back()) return figure(NAN);
            return Html(figure(variant.mean("cost"))) + " " + change_cell(variant.change("cost_pct"));
        });
    }
}

Html comparison_table(const Point& point, const Variant* lead) {
    FigureTable figures(point);
    std::vector<const Variant*> variants;
    variants.reserve(point.variants.size());
    for (const Variant& variant : point.variants) variants.push_back(&variant);
    for (const std::string& name : limit_names(variants))
        figures.add_cells(capitalized(name), [&](const Variant& variant) { return limit_cell(variant.limit(name)); });
    figures.add("IT energy (kWh)", "energy_j.it", kJoulesPerKwh, "it_energy_pct");
    figures.add("Facility energy (kWh)", "energy_j.facility", kJoulesPerKwh, "facility_energy_pct");
    if (has_supply(point)) {
        figures.add("Grid energy (kWh)", "energy_j.grid", kJoulesPerKwh, "grid_energy_pct");
        figures.add("Peak grid power (kW)", "peak_grid_power_w", 1000, "peak_grid_power_pct");
    }
    figures.add_if_any("Carbon (kg CO₂)", "carbon_kg", 1, "carbon_pct");
    add_costs(point, figures);
    figures.add("Peak IT power (kW)", "peak_it_power_w", 1000, "peak_it_power_pct");
    if (point.variants.front().runs.size() > 1) figures.add_worst("\u2003in the worst seed", "peak_it_power_w", 1000);
    figures.add_if_any("CPU work done (core-h)", "work.cpu_units", 3600, "cpu_work_pct");
    add_shares_of_work(figures, "cpu");
    figures.add_if_any("GPU work done (GPU-h)", "work.gpu_units", 3600, "gpu_work_pct");
    add_shares_of_work(figures, "gpu");
    add_plugin_rows(point, figures);
    if (!point.end_together()) figures.add_cells("Run ended after", end_cell);
    for (const std::string name : {"performance", "standard"}) {
        if (!point.any("classes." + name + ".jobs")) continue;
        if (const std::string path = "classes." + name; point.any(path + ".logged_jobs")) {
            figures.add("Mean wait, " + name + " jobs (s)", path + ".mean_wait_s");
            figures.add_if_any("\u2003of those in the log (s)", path + ".mean_wait_of_logged_s");
            figures.add("\u2003as the log has it (s)", path + ".logged_mean_wait_s");
        }
        figures.add("Mean slowdown, " + name + " jobs", "classes." + name + ".mean_slowdown", 1,
                    name + "_slowdown_pct");
    }
    figures.add_if_any("Services' mean latency (ms)", "services.mean_latency_ms", 1, "latency_pct");
    figures.add_if_any("Service time over target (%)", "services.over_target_pct");
    // A run of services alone, or of jobs that outlast it, has nothing to complete.
    if (point.any("jobs.completed") || !point.any("jobs.running")) figures.add("Jobs completed", "jobs.completed");
    figures.add_if_any("Jobs still running", "jobs.running");
    figures.add_if_any("Jobs still pending", "jobs.pending");
    figures.add_if_any("Jobs that fit no node", "jobs.unschedulable");
    figures.add_if_any("Rows that a reader skipped", "jobs.skipped");
    return figures.html(lead);
}

Html table_legend(const Study& study, const Variant* lead) {
    std::string text = "IT energy is that of the servers, and facility energy adds cooling and losses.";
    if (lead != nullptr) text += fmt::format(" Each percentage is the change from {}, the baseline.", study.baseline);
    const auto has_jobs = [](const Point& point) {
        return point.any("classes.performance.jobs") || point.any("classes.standard.jobs");
    };
    if (std::ranges::any_of(study.points, has_jobs)) {
        text +=
            " Slowdown is a job's time from submission to its end, divided by its time at full speed, so 1 means no "
            "delay. Performance jobs are those that should not be slowed, and all others are standard.";
    }
    return aside(text);
}

Html sweep_table(const Study& study, const Variant* lead) {
    const auto settings = [](const Point& point) { return point.variants[0].runs[0]["sweep"].items(); };
    const bool has_limits = static_cast<bool>(study.summary["limits"]);
    const bool has_ends = !std::ranges::all_of(study.points, &Point::end_together);
    std::vector<SweepColumn> columns;
    std::ranges::copy_if(kSweepColumns, std::back_inserter(columns), [&](const SweepColumn& column) {
        return std::ranges::any_of(study.points, [&](const Point& point) { return point.any(column.path); });
    });
    std::vector<Row> rows{{"Point"}};
    for (const Value setting : settings(study.points[0])) rows[0].push_back(breakable_path(setting.key()));
    rows[0].emplace_back("Variant");
    if (has_limits) rows[0].emplace_back("Limits");
    const size_t energy_column = rows[0].size();
    for (const SweepColumn& column : columns) rows[0].emplace_back(column.title);
    if (has_ends) rows[0].emplace_back("Run ended after");
    size_t shown = 0;
    for (; shown < study.points.size() && rows.size() <= kMostSweepRows; ++shown) {
        const Point& point = study.points[shown];
        Row place{std::to_string(point.number)};
        for (const Value setting : settings(point)) place.emplace_back(brief(setting));
        for (const Variant& variant : point.variants) {
            Row& row = rows.emplace_back(std::exchange(place, Row(place.size())));
            row.push_back(&variant == lead ? tag("mark", variant.name) : variant.name);
            if (has_limits) row.push_back(broken_limits(variant));
            for (const SweepColumn& column : columns) {
                row.push_back(Html(figure(variant.mean(column.path) / column.unit) + " ") +
                              change_cell(variant.change(column.compared)));
            }
            if (has_ends) row.push_back(end_cell(variant));
        }
    }
    return table(rows, "sweep", energy_column) + left_out(study.points.size() - shown);
}

}  // namespace joulie::report
