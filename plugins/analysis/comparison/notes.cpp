#include "notes.hpp"

#include <fmt/core.h>

#include <cmath>
#include <joulie/format.hpp>
#include <sstream>

namespace joulie::comparison {
namespace {

constexpr double kNearlyIdle = 0.05;

std::string at_point(Value run) { return run["point"] ? " at point " + text_of(run["point"]) : ""; }

std::string size_of(Value run) {
    const double gpus = number_of(run["gpus"]);
    return format_count(number_of(run["nodes"]), "node") + (gpus > 0 ? " and " + format_count(gpus, "GPU") : "");
}

/// Cut short, so that a study of many parts or points still has a note that people read.
std::string some_of(const std::set<std::string>& items, const char* separator, size_t most) {
    std::string text;
    size_t shown = 0;
    for (const std::string& item : items) {
        if (shown++ == most) return fmt::format("{}{}and {} more", text, separator, items.size() - most);
        text += (text.empty() ? "" : separator) + item;
    }
    return text;
}

bool mentions(std::string_view text, std::string_view word) { return lower_case(text).find(word) != std::string::npos; }

/// A part's source says so in one clause, as in "limit from the data sheet; idle power and least cap assumed".
bool assumes(Value part, std::string_view figure) {
    std::istringstream source(text_of(part["source"]));
    for (std::string clause; std::getline(source, clause, ';');) {
        if (mentions(clause, figure) && mentions(clause, "assumed")) return true;
    }
    return false;
}

/// The names of a study's parts, by what is uncertain about them.
struct PartNames {
    std::set<std::string> proxies, assumed, assumed_idle, assumed_speed, gpus;

    void add(Value part) {
        const std::string name = text_of(part["name"]);
        if (part["proxy_from"] || mentions(text_of(part["provenance"]), "proxy")) proxies.insert(name);
        if (lower_case(text_of(part["provenance"])).starts_with("assumed")) {
            assumed.insert(name);
        } else if (assumes(part, "idle")) {
            assumed_idle.insert(name);
        }
        if (assumes(part, "speed")) assumed_speed.insert(name);
        if (text_of(part["kind"]) == "gpu") gpus.insert(name);
    }
};

}  // namespace

void Notes::add(const std::string& text) {
    if (said_.insert(text).second) all_.push_back(text);
}

void Notes::of_limit(const Verdict& verdict) {
    if (verdict.kept()) return;
    add(fmt::format("Warning: {}{} broke the {} {}.", text_of(verdict.first_run["variant"]),
                    at_point(verdict.first_run), verdict.name, verdict.how_broken()));
}

void Notes::of_work(const Runs& runs, const std::string& variant, const std::string& baseline) {
    const auto change_pct = [&](const std::string& path) {
        return paired_change(runs, variant, baseline, path).mean_pct;
    };
    const auto check = [&](double pct, const std::string& work) {
        if (std::abs(pct) <= summary::kWorkTolerancePct) return;
        // There is no percentage of a baseline that did none.
        const std::string amount =
            std::isnan(pct) ? "more" : fmt::format("{:.1f}% {}", std::abs(pct), pct < 0 ? "less" : "more");
        add(fmt::format("Warning: {} did {} {} than {}{}, so their energies are not like for like.", variant, amount,
                        work, baseline, at_point(runs.front())));
    };
    for (const auto& [units, work] :
         {std::pair<std::string, std::string>{"cpu_units", "CPU work"}, {"gpu_units", "GPU work"}}) {
        // In a total, the batch jobs' work could hide what the services lost, or the other way round.
        const double service_pct = change_pct("services." + units);
        const double batch_pct = change_pct("work.batch_" + units);
        if (std::isnan(service_pct) || std::isnan(batch_pct)) {
            check(change_pct("work." + units), work);
        } else {
            check(service_pct, work + " in services");
            check(batch_pct, work + " in batch jobs");
        }
    }
}

void Notes::of_comparison(const Runs& runs, const std::string& variant, const std::string& baseline) {
    of_work(runs, variant, baseline);
    const Value own = runs.of(variant).front();
    const Value base = runs.of(baseline).front();
    const auto differs = [&](const char* key) { return text_of(own[key]) != text_of(base[key]); };
    if (differs("workloads_xxh128")) add(fmt::format("Warning: {} has other workloads than {}.", variant, baseline));
    if (differs("currency") && own["cost"] && base["cost"])
        add(fmt::format("The costs of {} and {} are not in one currency, so are not compared.", variant, baseline));
    if (differs("discipline")) {
        add(fmt::format("{}'s scheduler.discipline is {}, and {}'s is {}.", variant, text_of(own["discipline"]),
                        baseline, text_of(base["discipline"])));
    }
    if (differs("nodes") || differs("gpus"))
        add(fmt::format("{} has {}{}, and {} has {}.", variant, size_of(own), at_point(own), baseline, size_of(base)));
    const double busiest =
        std::max(mean_of(runs, baseline, "mean_utilization.cpu"), mean_of(runs, baseline, "mean_utilization.gpu"));
    if (busiest < kNearlyIdle) {
        add(fmt::format("The cluster is nearly idle ({:.1f}% utilised), so caps and placement can save little.",
                        100 * busiest));
    }
}

void Notes::of_models(Value runs) {
    constexpr size_t kMaxParts = 8;
    constexpr size_t kMaxAssumptions = 16;
    PartNames parts;
    std::set<std::string> assumptions;
    for (const Value run : runs.items()) {
        for (const Value part : run["parts"].items()) parts.add(part);
        for (const Value assumption : run["assumptions"].items()) assumptions.insert(text_of(assumption));
    }
    const auto assume = [&](const char* figure, const std::set<std::string>& names) {
        if (!names.empty()) assumptions.insert(fmt::format("{} of {}", figure, some_of(names, ", ", kMaxParts)));
    };
    assume("the power", parts.assumed);
    assume("the idle power", parts.assumed_idle);
    if (parts.gpus.size() > 1) assume("the speed", parts.assumed_speed);
    if (!assumptions.empty())
        add("The answer rests on assumed numbers for: " + some_of(assumptions, "; ", kMaxAssumptions) + ".");
    if (!parts.proxies.empty())
        add("Modelled from a proxy, not from their own measurements: " + some_of(parts.proxies, ", ", kMaxParts) + ".");
}

}  // namespace joulie::comparison
