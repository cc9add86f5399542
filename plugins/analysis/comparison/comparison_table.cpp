#include "comparison_table.hpp"

#include <fmt/core.h>

#include <cmath>
#include <functional>
#include <joulie/format.hpp>
#include <set>

#include "lib/value-json/value_json.hpp"
#include "limits.hpp"

namespace joulie::comparison {
namespace {

/// With about four digits.
std::string figure(double value) {
    const int decimals =
        value == 0 ? 0 : std::clamp(3 - static_cast<int>(std::floor(std::log10(std::abs(value)))), 0, 5);
    return fmt::format("{:.{}f}", value, decimals);
}

std::string percent(const PairedChange& change) {
    if (std::isnan(change.mean_pct)) return "";
    const int decimals = std::abs(change.mean_pct) < 1 ? 2 : 1;
    const double rounded = std::abs(change.mean_pct) < 0.005 ? 0 : change.mean_pct;  // No "-0.00".
    if (std::isnan(change.margin_pct)) return fmt::format("{:+.{}f}%", rounded, decimals);
    if (change.is_unknown()) {
        return fmt::format("unknown: {:+.0f}% to {:+.0f}%", change.mean_pct - change.margin_pct,
                           change.mean_pct + change.margin_pct);
    }
    return fmt::format("{}{:+.{}f}% +-{:.{}f}", change.within_noise() ? "~" : "", rounded, decimals, change.margin_pct,
                       decimals);
}

class ComparisonTable {
public:
    ComparisonTable(const Runs& runs, std::vector<std::string> variants) : runs_(runs), variants_(std::move(variants)) {
        auto& header = rows_.emplace_back(1);
        for (const std::string& variant : variants_) {
            header.push_back(variant);
            if (header.size() > 2) header.emplace_back();
        }
    }

    enum Style { kWithChange, kPlain, kCount, kLargest };

    /// Whether any variant has a value other than 0 there.
    bool any(const std::string& path) const {
        return std::ranges::any_of(variants_,
                                   [&](const auto& name) { return std::abs(mean_of(runs_, name, path)) > 0; });
    }

    /// `cell` gives a variant's text. With a `compared` path, the change from the baseline stands beside it.
    template <class Cell>
    void add_cells(const std::string& label, Cell cell, const std::string& compared = "") {
        auto& row = rows_.emplace_back(1, label);
        for (const std::string& variant : variants_) {
            row.push_back(cell(variant));
            if (row.size() == 2) continue;
            row.push_back(compared.empty() ? "" : percent(paired_change(runs_, variant, variants_[0], compared)));
        }
    }

    void add(const std::string& label, const std::string& path, Style style, double unit = 1) {
        const auto cell = [&](const std::string& variant) {
            const double value = (style == kLargest ? largest_of : mean_of)(runs_, variant, path);
            return std::isnan(value) ? "-" : style == kCount ? fmt::format("{:.0f}", value) : figure(value / unit);
        };
        add_cells(label, cell, style == kWithChange ? path : "");
    }

    void add_if_any(const std::string& label, const std::string& path, Style style, double unit = 1) {
        if (any(path)) add(label, path, style, unit);
    }

    /// A figure whose unit may differ between variants has a row for each label that `label_of` gives a run.
    template <class Label>
    void add_by_label(const std::string& path, Label label_of) {
        const auto own_label = [&](const std::string& variant) -> std::string {
            return std::isnan(mean_of(runs_, variant, path)) ? "" : label_of(runs_.of(variant).front());
        };
        std::set<std::string> shown{""};
        for (const std::string& first : variants_) {
            const std::string label = own_label(first);
            if (!shown.insert(label).second) continue;
            const auto cell = [&](const std::string& variant) {
                return own_label(variant) == label ? figure(mean_of(runs_, variant, path)) : "-";
            };
            add_cells(label, cell, own_label(variants_[0]) == label ? path : "");
        }
    }

    const std::vector<std::string>& variants() const { return variants_; }
    std::string text() const { return format_table(rows_, "<>"); }

private:
    const Runs& runs_;
    std::vector<std::string> variants_;
    TextRows rows_;
};

using enum ComparisonTable::Style;

void add_limit(ComparisonTable& table, const std::string& name, const std::map<std::string, Verdict>& by_variant) {
    const auto add = [&](const std::string& label, auto cell_of) {
        table.add_cells(label, [&](const std::string& variant) -> std::string {
            const auto found = by_variant.find(variant);
            return found == by_variant.end() ? "-" : cell_of(found->second);
        });
    };
    const auto any = [&](auto holds) {
        return std::ranges::any_of(by_variant, [&](const auto& each) { return holds(each.second); });
    };
    std::string title = name;
    title[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(title[0])));
    add(title, [](const Verdict& verdict) { return verdict.kept() ? "kept" : "BROKEN"; });
    if (by_variant.begin()->second.seeds > 1 && any(std::not_fn(&Verdict::kept)))
        add("  in how many seeds", [](const Verdict& verdict) { return std::to_string(verdict.broken_seeds); });
    const auto add_figure = [&](const char* label, const char* key, const char* unit) {
        if (!any([&](const Verdict& verdict) { return verdict.figure(key) > 0.0; })) return;
        add(label, [&](const Verdict& verdict) {
            const std::optional<double> amount = verdict.figure(key);
            return amount ? format_amount(*amount, unit != nullptr ? unit : text_of(verdict.worst["unit"])) : "-";
        });
    };
    add_figure("  how often", "breaches", "");
    add_figure("  for how long", "time_over_s", "s");
    add_figure("  the longest stretch", "longest_s", "s");
    add_figure("  the largest excess", "largest_excess", nullptr);
}

void add_limits(ComparisonTable& table, const Runs& runs) {
    std::map<std::string, std::map<std::string, Verdict>> by_name;
    for (const std::string& variant : table.variants()) {
        for (const Verdict& verdict : verdicts_of(runs, variant)) by_name[verdict.name].emplace(variant, verdict);
    }
    for (const auto& [name, by_variant] : by_name) add_limit(table, name, by_variant);
}

/// The distinct texts under a key, of the first run of each variant.
std::set<std::string> texts_of(const Runs& runs, const std::vector<std::string>& variants, const char* key) {
    std::set<std::string> texts;
    for (const std::string& variant : variants) {
        const auto own = runs.of(variant);
        if (!own.empty() && own.front()[key]) texts.insert(text_of(own.front()[key]));
    }
    return texts;
}

double first_span_s(const Runs& runs) { return mean_of(runs, text_of(runs.front()["variant"]), "simulated_s"); }

bool end_together(const Runs& runs, const std::vector<std::string>& variants) {
    return std::ranges::none_of(variants, [&, first_s = first_span_s(runs)](const std::string& variant) {
        return std::abs(mean_of(runs, variant, "simulated_s") - first_s) > 0;
    });
}

void add_work(ComparisonTable& table) {
    table.add_if_any("CPU work done (core-h)", "work.cpu_units", kWithChange, 3600);
    table.add_if_any("  by services", "services.cpu_units", kWithChange, 3600);
    table.add_if_any("  by batch jobs", "work.batch_cpu_units", kWithChange, 3600);
    table.add_if_any("GPU work done (GPU-h)", "work.gpu_units", kWithChange, 3600);
    table.add_if_any("  by services", "services.gpu_units", kWithChange, 3600);
    table.add_if_any("  by batch jobs", "work.batch_gpu_units", kWithChange, 3600);
}

void add_jobs(ComparisonTable& table) {
    // A run of services alone, or of jobs that outlast it, has nothing to complete.
    const bool shows_completed = table.any("jobs.completed") || !table.any("jobs.running");
    if (shows_completed) table.add("Jobs completed", "jobs.completed", kCount);
    table.add_if_any(shows_completed ? "  still running" : "Jobs still running", "jobs.running", kCount);
    table.add_if_any("  still pending", "jobs.pending", kCount);
    table.add_if_any("  unschedulable", "jobs.unschedulable", kCount);
    table.add_if_any("  refused", "jobs.refused", kCount);
    table.add_if_any("  skipped by the reader", "jobs.skipped", kCount);
}

/// Every run has ramps, but the table shows only those that the scenario asks for.
void add_ramps(ComparisonTable& table, const Runs& runs) {
    for (const Value ramp : runs.front()["ramps"].items()) {
        if (!ramp["stated"]) continue;
        const std::string window = format_span(number_of(ramp["window_s"]));
        const std::string path = fmt::format("ramps.{}.", ramp.key());
        table.add(fmt::format("  largest rise in {} (kW)", window), path + "rise_w", kWithChange, 1000);
        table.add(fmt::format("  largest fall in {} (kW)", window), path + "fall_w", kWithChange, 1000);
    }
}

/// Without a supply, these rows would repeat the facility's.
void add_grid(ComparisonTable& table, const Runs& runs) {
    const auto has_supply = [&](const std::string& name) {
        return !std::isnan(mean_of(runs, name, "energy_j.exported"));
    };
    if (std::ranges::none_of(table.variants(), has_supply)) return;
    table.add("Grid energy (kWh)", "energy_j.grid", kWithChange, 3.6e6);
    table.add_if_any("  net of exports (kWh)", "energy_j.exported", kPlain, 3.6e6);
    table.add("Peak grid power (kW)", "peak_grid_power_w", kWithChange, 1000);
}

void add_goodput(ComparisonTable& table) {
    table.add_if_any("  GPU work lost (GPU-h)", "evictions.gpu_units_lost", kPlain, 3600);
    if (!table.any("goodput.checkpoints.count") && !table.any("goodput.lost.gpu_units")) return;
    table.add("Energy above idle: useful work (kWh)", "goodput.useful.energy_j", kPlain, 3.6e6);
    table.add("  lost work (kWh)", "goodput.lost.energy_j", kPlain, 3.6e6);
    table.add_if_any("  checkpoints (kWh)", "goodput.checkpoints.energy_j", kPlain, 3.6e6);
    table.add_if_any("  restarts (kWh)", "goodput.restarts.energy_j", kPlain, 3.6e6);
}

/// A plugin's "table_rows" gives a label to each figure of its section that the table should show. A figure that is 0
/// in every variant is left out, unless it is a share: 0% is a finding.
void add_plugin_rows(ComparisonTable& table, const Runs& runs) {
    std::set<std::string> shown;
    for (const std::string& variant : table.variants()) {
        if (runs.of(variant).empty()) continue;
        for (const Value section : runs.of(variant).front()["plugins"].items()) {
            for (const Value row : members_of(section["table_rows"])) {
                const std::string path = fmt::format("plugins.{}.{}", section.key(), row.key());
                const bool shows = table.any(path) || (row.key().ends_with("_pct") && section[row.key()]);
                if (!shows || !shown.insert(path).second) continue;
                table.add_by_label(path, [&](Value run) { return table_label(run, section.key(), row.key()); });
            }
        }
    }
}

std::string table_of(const Runs& runs, Value summary) {
    ComparisonTable table(runs, variants_of(summary));
    add_limits(table, runs);
    table.add("IT energy (kWh)", "energy_j.it", kWithChange, 3.6e6);
    table.add("Facility energy (kWh)", "energy_j.facility", kWithChange, 3.6e6);
    add_grid(table, runs);
    table.add_if_any("Carbon (kg CO2)", "carbon_kg", kWithChange);
    const auto cost_label = [](Value run) {
        return fmt::format("Cost ({})", run.get<std::string>("currency", "the price's currency"));
    };
    if (table.any("cost")) table.add_by_label("cost", cost_label);
    table.add("Peak IT power (kW)", "peak_it_power_w", kWithChange, 1000);
    if (summary["seeds"].size() > 1) table.add("  in the worst seed", "peak_it_power_w", kLargest, 1000);
    add_ramps(table, runs);
    add_work(table);
    add_plugin_rows(table, runs);
    add_jobs(table);
    if (!end_together(runs, table.variants())) {
        const auto span = [&](const std::string& variant) {
            return runs.of(variant).empty() ? "-" : format_amount(mean_of(runs, variant, "simulated_s"), "s");
        };
        table.add_cells("Run ended after", span, "simulated_s");
    }
    for (const auto& [label, name] : {std::pair{"Performance", "performance"}, {"Standard", "standard"}}) {
        const std::string path = fmt::format("classes.{}.", name);
        if (!table.any(path + "jobs")) continue;
        table.add(fmt::format("{} jobs: mean wait (s)", label), path + "mean_wait_s", kPlain);
        table.add_if_any("  of those in the log (s)", path + "mean_wait_of_logged_s", kPlain);
        if (table.any(path + "logged_jobs")) table.add("  as the log has it (s)", path + "logged_mean_wait_s", kPlain);
        table.add("  mean slowdown", path + "mean_slowdown", kWithChange);
        table.add("  95th percentile slowdown", path + "p95_slowdown", kWithChange);
    }
    if (table.any("services.pods")) {
        table.add("Nodes", "nodes", kCount);
        table.add("Mean CPU utilisation (%)", "mean_utilization.cpu", kPlain, 0.01);
        table.add("Services: time over latency target (%)", "services.over_target_pct", kPlain);
        table.add("  mean latency (ms)", "services.mean_latency_ms", kWithChange);
    }
    table.add_if_any("Evictions", "evictions.count", kCount);
    table.add_if_any("  CPU work lost (core-h)", "evictions.cpu_units_lost", kPlain, 3600);
    add_goodput(table);
    return table.text();
}

std::string heading_of(const Runs& runs, Value summary) {
    const Value first = runs.front();
    const size_t seeds = summary["seeds"].size();
    const std::vector<std::string> variants = variants_of(summary);
    const std::set<std::string> starts = texts_of(runs, variants, "start");
    const std::string span =
        end_together(runs, variants) ? format_span(first_span_s(runs)) + " simulated" : "each run to its own end";
    std::string text = fmt::format(
        "{}: {}, {}, {}{}, {}\n", text_of(summary["scenario"]), format_count(number_of(first["nodes"]), "node"),
        format_count(number_of(first["gpus"]), "GPU"), span, starts.size() == 1 ? " from " + *starts.begin() : "",
        seeds > 1 ? fmt::format("means of {} seeds", seeds) : "seed " + text_of(first["seed"]));
    for (const Value value : first["sweep"].items())
        text += fmt::format("point {}: {} = {}\n", text_of(first["point"]), value.key(), to_json_text(value));
    return text;
}

}  // namespace

std::string format_comparison(Value summary) {
    if (const Value shard = summary["shard"]) {
        return fmt::format("{}: shard {} of {}, with {} runs. Merge the shards to compare.\n",
                           text_of(summary["scenario"]), text_of(shard["index"]), text_of(shard["count"]),
                           summary["runs"].size());
    }
    std::string text;
    for (const Runs& runs : points_of(summary))
        text += (text.empty() ? "" : "\n") + heading_of(runs, summary) + "\n" + table_of(runs, summary);
    if (summary["seeds"].size() > 1 && summary["comparison"].size() > 0) {
        text += "\nChanges are paired by seed. +- gives the 95% interval, and ~ marks a change that is within noise.\n";
        const auto has_unknown = [](Value row) { return row["unknown"].size() > 0; };
        if (std::ranges::any_of(summary["comparison"].items(), has_unknown))
            text += "An unknown change has too wide an interval to tell; run more seeds.\n";
    }
    if (summary["seeds"].size() > 1 && summary["limits"]) text += "A limit's figures are the worst of any seed.\n";
    if (summary["notes"].size() > 0) text += "\n";
    for (const Value note : summary["notes"].items()) text += text_of(note) + "\n";
    return text;
}

}  // namespace joulie::comparison
