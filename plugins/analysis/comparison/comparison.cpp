// Compares each variant with the baseline, judges the limits, and says what a reader must know.

#include <array>
#include <cmath>
#include <joulie/analysis.hpp>

#include "comparison_table.hpp"
#include "notes.hpp"

namespace joulie::comparison {
namespace {

constexpr std::array<std::pair<const char*, const char*>, 17> kCompared{{
    {"it_energy_pct", "energy_j.it"},
    {"facility_energy_pct", "energy_j.facility"},
    {"peak_it_power_pct", "peak_it_power_w"},
    {"grid_energy_pct", "energy_j.grid"},
    {"peak_grid_power_pct", "peak_grid_power_w"},
    {"cpu_work_pct", "work.cpu_units"},
    {"gpu_work_pct", "work.gpu_units"},
    {"service_cpu_work_pct", "services.cpu_units"},
    {"service_gpu_work_pct", "services.gpu_units"},
    {"batch_cpu_work_pct", "work.batch_cpu_units"},
    {"batch_gpu_work_pct", "work.batch_gpu_units"},
    {"simulated_time_pct", "simulated_s"},
    {"latency_pct", "services.mean_latency_ms"},
    {"performance_slowdown_pct", "classes.performance.mean_slowdown"},
    {"standard_slowdown_pct", "classes.standard.mean_slowdown"},
    {"carbon_pct", "carbon_kg"},
    {"cost_pct", "cost"},
}};

using Changes = std::vector<std::pair<std::string, PairedChange>>;

void write_interval(const std::string& key, const PairedChange& change, Writer& out) {
    out.list(key, [&] {
        out.set("", change.mean_pct - change.margin_pct);
        out.set("", change.mean_pct + change.margin_pct);
    });
}

/// Compares the numbers that a plugin has in both variants: those at the top of its section, and in maps within it.
Changes compare_plugins(const Runs& runs, const std::string& variant, const std::string& baseline) {
    constexpr size_t kMostKeys = 40;  // A larger map has an entry for each node or the like.
    Changes changes;
    std::set<std::string> seen;
    const auto add = [&](const std::string& parent, Value item) {
        const std::string path = parent + "." + std::string(item.key());
        if (!item.is_number() || !seen.insert(path).second) return;
        const PairedChange change = paired_change(runs, variant, baseline, "plugins." + path);
        if (!std::isnan(change.mean_pct)) changes.emplace_back(path, change);
    };
    for (const Value section : runs.of(variant).front()["plugins"].items()) {
        const std::string plugin(section.key());
        for (const Value item : section.items()) {
            add(plugin, item);
            if (item.size() > kMostKeys) continue;
            for (const Value inner : members_of(item)) add(plugin + "." + std::string(item.key()), inner);
        }
    }
    return changes;
}

void write_plugins(const Changes& changes, Writer& out) {
    for (const auto& each : changes) {
        const PairedChange& change = each.second;
        out.map(each.first, [&] {
            out.set("pct", change.mean_pct);
            if (!std::isnan(change.margin_pct)) write_interval("interval_95", change, out);
        });
    }
}

void write_intervals(const Changes& changes, Writer& out) {
    out.map("intervals_95", [&] {
        for (const auto& [name, change] : changes) write_interval(name, change, out);
    });
    const auto list_those = [&](const char* key, bool (PairedChange::*holds)() const) {
        out.list(key, [&] {
            for (const auto& [name, change] : changes) {
                if ((change.*holds)()) out.set("", name);
            }
        });
    };
    list_those("within_noise", &PairedChange::within_noise);
    list_those("unknown", &PairedChange::is_unknown);
}

void write_row(const Runs& runs, const std::string& variant, const std::string& baseline, Writer& out) {
    out.set("variant", variant);
    out.set("baseline", baseline);
    for (const char* key : {"point", "sweep"}) {
        if (runs.front()[key]) out.set(key, runs.front()[key]);
    }
    out.set("seeds", paired_change(runs, variant, baseline, "seed").seeds);
    Changes with_intervals;
    for (const auto& [name, path] : kCompared) {
        if (std::isnan(mean_of(runs, baseline, path))) continue;
        const PairedChange change = paired_change(runs, variant, baseline, path);
        out.set(name, change.mean_pct);
        if (!std::isnan(change.margin_pct)) with_intervals.emplace_back(name, change);
    }
    if (!with_intervals.empty()) write_intervals(with_intervals, out);
    const Changes of_plugins = compare_plugins(runs, variant, baseline);
    if (!of_plugins.empty()) out.map("plugins", [&] { write_plugins(of_plugins, out); });
}

class Comparison : public Analysis {
public:
    static void declare(Parameters& parameters) {
        parameters.about(
            "Compares each variant with the baseline, judges the limits, and prints the table and its notes.");
    }

    void analyse(Value summary, Writer& out) override {
        // A shard is compared only once it is merged.
        const std::vector<Runs> points = summary["shard"] ? std::vector<Runs>() : points_of(summary);
        const std::vector<std::string> variants = variants_of(summary);
        std::vector<Verdict> verdicts;
        std::vector<std::pair<const Runs*, std::string>> rows;
        Notes notes;
        for (const Runs& runs : points) {
            for (const std::string& variant : variants) {
                for (const Verdict& verdict : verdicts_of(runs, variant))
                    notes.of_limit(verdicts.emplace_back(verdict));
            }
            for (const std::string& variant : std::span(variants).subspan(1)) {
                if (paired_change(runs, variant, variants[0], "seed").seeds == 0) continue;
                notes.of_comparison(runs, variant, variants[0]);
                rows.emplace_back(&runs, variant);
            }
        }
        if (!points.empty()) notes.of_models(summary["runs"]);

        if (!verdicts.empty()) {
            out.list("limits", [&] {
                for (const Verdict& verdict : verdicts) out.map("", [&] { verdict.write(out); });
            });
        }
        out.list("comparison", [&] {
            for (const auto& row : rows) out.map("", [&] { write_row(*row.first, row.second, variants[0], out); });
        });
        out.list("notes", [&] {
            for (const std::string& note : notes.all()) out.set("", note);
        });
    }

    std::string describe(Value summary) override { return format_comparison(summary); }
};

}  // namespace
}  // namespace joulie::comparison

JOULIE_PLUGIN("comparison", "1.0.0", joulie::comparison::Comparison)
