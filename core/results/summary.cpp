#include "results/summary.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "results/paired.hpp"

namespace joulie::core {
namespace {

constexpr double kWorkTolerancePct = 1;

constexpr std::array<std::pair<const char*, const char*>, 9> kCompared{{
    {"it_energy_pct", "energy_j.it"},
    {"facility_energy_pct", "energy_j.facility"},
    {"peak_it_power_pct", "peak_it_power_w"},
    {"cpu_work_pct", "work.cpu_units"},
    {"gpu_work_pct", "work.gpu_units"},
    {"performance_slowdown_pct", "classes.performance.mean_slowdown"},
    {"standard_slowdown_pct", "classes.standard.mean_slowdown"},
    {"carbon_pct", "carbon_kg"},
    {"cost_pct", "cost"},
}};

Tree list_of(std::initializer_list<Tree> items) {
    Tree list = Tree::list();
    list.items = items;
    return list;
}

Tree compare(const Runs& runs, const std::string& variant, const std::string& baseline) {
    Tree row;
    row.set("variant", variant);
    row.set("baseline", baseline);
    for (const char* key : {"point", "sweep"}) {
        if (runs.front()[key]) row.set(key, runs.front()[key]);
    }
    row.set_count("seeds", paired_change(runs, variant, baseline, "seed").seeds);
    Tree intervals;
    Tree within_noise = Tree::list();
    for (const auto& [name, path] : kCompared) {
        if (std::isnan(mean_of(runs, baseline, path))) continue;
        const PairedChange change = paired_change(runs, variant, baseline, path);
        row.set(name, change.mean_pct);
        if (std::isnan(change.margin_pct)) continue;
        intervals.set(name, list_of({Tree::of(change.mean_pct - change.margin_pct),
                                     Tree::of(change.mean_pct + change.margin_pct)}));
        if (change.within_noise()) within_noise.items.push_back(Tree::of(name));
    }
    if (intervals) {
        row.set("intervals_95", std::move(intervals));
        row.set("within_noise", std::move(within_noise));
    }
    return row;
}

/// Each once, in the order that they come.
struct Notes {
    Tree list = Tree::list();
    std::set<std::string> said;
};

void note(Notes& notes, const std::string& text) {
    if (notes.said.insert(text).second) notes.list.items.push_back(Tree::of(text));
}

void note_unlike_variant(const Runs& runs, const Tree& row, Notes& notes) {
    const std::string& variant = row["variant"].text;
    const std::string& baseline = row["baseline"].text;
    const std::string where = row["point"] ? " at point " + row["point"].text : "";
    for (const auto& [key, kind] : {std::pair{"cpu_work_pct", "CPU"}, {"gpu_work_pct", "GPU"}}) {
        const double pct = row[key].number;
        if (row[key] && std::abs(pct) <= kWorkTolerancePct) continue;
        const std::string amount =
            row[key] ? fmt::format("{:.1f}% {}", std::abs(pct), pct < 0 ? "less" : "more") : "more";
        note(notes, fmt::format("Warning: {} did {} {} work than {}{}, so their energies are not like for like.",
                                variant, amount, kind, baseline, where));
    }
    const Tree& own = *runs.of(variant).front();
    const Tree& base = *runs.of(baseline).front();
    if (own["workloads_xxh128"].text != base["workloads_xxh128"].text)
        note(notes, fmt::format("Warning: {} has other workloads than {}.", variant, baseline));
    if (own["discipline"].text != base["discipline"].text) {
        note(notes, fmt::format("{}'s scheduler.discipline is {}, and {}'s is {}.", variant, own["discipline"].text,
                                baseline, base["discipline"].text));
    }
    if (own["nodes"].number != base["nodes"].number || own["gpus"].number != base["gpus"].number) {
        note(notes, fmt::format("{} has {} nodes and {} GPUs{}, and {} has {} and {}.", variant, own["nodes"].number,
                                own["gpus"].number, where, baseline, base["nodes"].number, base["gpus"].number));
    }
}

/// What a reader must know before quoting the figures.
void note_caveats(const Tree& first, bool compared, Notes& notes) {
    std::array<std::set<std::string>, 2> models;
    std::set<std::string> proxies;
    bool equal_speeds = true;
    for (const Tree& part : first["parts"].items) {
        models[part["kind"].text == "cpu" ? 0 : 1].insert(part["name"].text);
        equal_speeds = equal_speeds && part["speed"].number == 1;
        if (part["provenance"].text.find("proxy") != std::string::npos) proxies.insert(part["name"].text);
    }
    const double busiest = std::max(first["mean_utilization"]["cpu"].number, first["mean_utilization"]["gpu"].number);
    if (compared && busiest < 0.05) {
        note(notes, fmt::format("The cluster is nearly idle ({:.1f}% utilised), so caps and placement can save little.",
                                100 * busiest));
    }
    if (compared && equal_speeds && std::max(models[0].size(), models[1].size()) > 1) {
        note(notes,
             "Unlike parts all have speed 1, which flatters a policy that prefers weak ones; see cluster.speeds.");
    }
    std::string names;
    for (const std::string& name : proxies) names += (names.empty() ? "" : ", ") + name;
    if (!names.empty()) note(notes, "Modelled from a proxy, not from their own measurements: " + names + ".");
}

}  // namespace

Tree summary_head(const Scenario& scenario, InputHashes& hashes, const std::vector<std::string>& variants,
                  const std::vector<uint64_t>& seeds) {
    Tree head;
    head.set("format", 1);
    head.set("scenario", scenario.name);
    head.set("host_version", JOULIE_HOST_VERSION);
    Tree& inputs = head.set("inputs", Tree::list());
    for (const auto& [path, hash] : hashes.all()) {
        Tree& input = inputs.items.emplace_back();
        input.set("path", path);
        input.set("xxh128", hash);
    }
    Tree& names = head.set("variants", Tree::list());
    for (const std::string& name : variants) names.items.push_back(Tree::of(name));
    Tree& numbers = head.set("seeds", Tree::list());
    for (const uint64_t seed : seeds) numbers.items.push_back(Tree::of(static_cast<double>(seed)));
    return head;
}

void add_comparison(Tree& summary) {
    const std::vector<Tree>& variants = summary["variants"].items;
    Tree comparison = Tree::list();
    Notes notes;
    for (const Runs& runs : summary["shard"] ? std::vector<Runs>() : points_of(summary)) {
        for (const Tree& variant : std::span(variants).subspan(1)) {
            Tree row = compare(runs, variant.text, variants[0].text);
            if (row["seeds"].number == 0) continue;
            note_unlike_variant(runs, row, notes);
            comparison.items.push_back(std::move(row));
        }
        note_caveats(runs.front(), variants.size() > 1, notes);
    }
    summary.set("comparison", std::move(comparison));
    summary.set("notes", std::move(notes.list));
}

}  // namespace joulie::core
