// What the page leads with: the answer in words, and what to know before quoting it.

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <joulie/format.hpp>
#include <set>
#include <span>
#include <tuple>

#include "search_view.hpp"
#include "views.hpp"

namespace joulie::report {
namespace {

constexpr size_t kMostCaveats = 12;

std::string less_or_more(double pct) { return percent(pct) + (pct < 0 ? " less" : " more"); }

bool saves(const Variant& variant) {
    const Change energy = variant.change("it_energy_pct");
    return energy.pct <= -kShownAsZeroPct && !energy.within_noise();
}

std::string interval_of(const Change& change) {
    return fmt::format("95% interval {} to {}", signed_percent(change.low), signed_percent(change.high));
}

/// Whether the seeds leave open what the variant costs in work, slowdown or latency.
bool has_unknown_cost(const Variant& variant) {
    const auto is_unknown = [&](const char* key) { return variant.change(key).is_unknown(); };
    return std::ranges::any_of(variant.work(), [](const Work& work) { return work.change.is_unknown(); }) ||
           is_unknown("performance_slowdown_pct") || is_unknown("standard_slowdown_pct") || is_unknown("latency_pct");
}

std::string energy_clause(const Study& study, const Variant& variant) {
    const Change energy = variant.change("it_energy_pct");
    if (energy.is_unknown())
        return fmt::format("changed IT energy from {} by an unknown amount ({})", study.baseline, interval_of(energy));
    if (std::abs(energy.pct) < kShownAsZeroPct) return "used the same IT energy as " + study.baseline;
    std::string text = fmt::format("used {} IT energy than {}", less_or_more(energy.pct), study.baseline);
    if (std::isnan(energy.low)) return text;
    if (energy.within_noise()) return text + fmt::format(" ({}, so within noise)", interval_of(energy));
    const auto [least, most] = std::minmax({std::abs(energy.low), std::abs(energy.high)});
    return text + fmt::format(" (95% interval {} to {})", percent(least), percent(most));
}

/// Empty if the variant did the baseline's work.
std::string unlike_work(const Variant& variant) {
    if (variant.other_workloads) return "ran other workloads";
    std::string text;
    for (const auto& [name, change] : variant.work()) {
        if (std::abs(change.pct) <= kWorkTolerancePct && !change.is_unknown()) continue;
        // There is no percentage of a baseline that did none.
        const std::string how_much = change.is_unknown()      ? "an unknown amount of"
                                     : std::isnan(change.pct) ? "more"
                                                              : less_or_more(change.pct);
        text += fmt::format("{} {} {}", text.empty() ? "did" : " and", how_much, name);
    }
    return text;
}

/// What makes the energies unlike comes before them.
std::string energy_sentence(const Study& study, const Variant& variant) {
    const std::string title = study.title_of(variant);
    if (const std::string work = unlike_work(variant); !work.empty()) {
        return fmt::format("Variant {} {}, so its energy is not like for like: it {}.", title, work,
                           energy_clause(study, variant));
    }
    double within_pct = kWorkTolerancePct;
    for (const Work& work : variant.work())
        within_pct = std::fmax(within_pct, std::fmax(-work.change.low, work.change.high));
    return fmt::format("Variant {} {} for the same work, to within {:.0f}%.", title, energy_clause(study, variant),
                       std::ceil(within_pct));
}

std::string higher_or_lower(const Change& change) {
    if (change.is_unknown()) return fmt::format("unknown ({})", interval_of(change));
    if (std::abs(change.pct) < kShownAsZeroPct) return "the same";
    return percent(change.pct) + (change.pct < 0 ? " lower" : " higher") +
           (change.within_noise() ? " (within noise)" : "");
}

std::string end_sentence(const Study& study, const Variant& variant) {
    const std::string own = format_span(std::round(variant.mean("simulated_s")));
    const std::string base = format_span(std::round(study.point_of(variant).variants.front().mean("simulated_s")));
    return own == base ? "" : fmt::format(" It ended after {}, against {}.", own, base);
}

std::string slowdown_sentence(const Variant& variant) {
    std::string text;
    for (const std::string name : {"performance", "standard"}) {
        const Change change = variant.change(name + "_slowdown_pct");
        if (!(variant.mean("classes." + name + ".jobs") > 0) || std::isnan(change.pct)) continue;
        text += fmt::format("{} {} for {} jobs", text.empty() ? " Mean slowdown was" : ", and", higher_or_lower(change),
                            name);
    }
    return text.empty() ? "" : text + ".";
}

/// Services have no slowdown, so their cost is their latency.
std::string latency_sentence(const Variant& variant) {
    const Change change = variant.change("latency_pct");
    return std::isnan(change.pct) ? "" : fmt::format(" Services' mean latency was {}.", higher_or_lower(change));
}

/// A supply changes neither IT energy nor work, so its effect is told apart.
std::string supply_sentence(const Study& study, const Variant& variant) {
    if (!has_supply(study.point_of(variant))) return "";
    const Change cost = variant.change("cost_pct");
    return fmt::format(" Its peak grid power was {}{}.", higher_or_lower(variant.change("peak_grid_power_pct")),
                       std::isnan(cost.pct) ? "" : ", and its cost " + higher_or_lower(cost));
}

/// A study is about the grid if the utility asks for a cut, or if only the supplies differ.
bool is_about_the_grid(const Study& study) {
    if (study.is_sweep()) return false;
    const Point& point = study.points[0];
    const auto differs = [](const Variant& each) {
        return std::abs(each.change("it_energy_pct").pct) >= kShownAsZeroPct;
    };
    return point.any("plugins.demand-response.used_pct") ||
           (has_supply(point) && std::ranges::none_of(point.variants, differs));
}

std::string grid_answer(const Study& study) {
    constexpr size_t kMostTold = 4;
    std::string text;
    const std::vector<Variant>& variants = study.points[0].variants;
    for (const Variant& variant : std::span(variants).subspan(1, std::min(kMostTold, variants.size() - 1))) {
        const std::string work = unlike_work(variant);
        text += fmt::format("Against {}, variant {} {}.{} ", study.baseline, variant.name,
                            work.empty() ? "did the same work" : work, supply_sentence(study, variant));
    }
    // The need is a fact about the load, so it is told only if all variants agree on it.
    std::set<std::string> needs;
    for (const Variant& variant : variants) {
        if (const double kwh = variant.worst("plugins.battery.needed_kwh"); kwh > 0)
            needs.insert(figure(kwh) + " kWh and " + figure(variant.worst("plugins.battery.needed_kw")) + " kW");
    }
    return needs.size() == 1 ? text + "To hold the limit, a battery needs " + *needs.begin() + "." : text;
}

std::string compared_answer(const Study& study, const Variant& lead) {
    if (is_about_the_grid(study)) return grid_answer(study);
    std::string text;
    const bool is_saving = saves(lead) && !lead.did_less();
    if (study.summary["comparison"].size() > 1 && (!is_saving || lead.breaks_more || has_unknown_cost(lead))) {
        const auto all = study.all_variants();
        const auto saves_by = [&](auto flaw) {
            return std::ranges::any_of(all,
                                       [&](const Variant* each) { return saves(*each) && std::invoke(flaw, *each); });
        };
        text = fmt::format("No variant clearly saved IT energy for the same work{}{}. ",
                           saves_by(&Variant::breaks_more) ? ", within its limits" : "",
                           saves_by(has_unknown_cost) ? ", at a known cost in time" : "");
    }
    return text + energy_sentence(study, lead) + supply_sentence(study, lead) + end_sentence(study, lead) +
           slowdown_sentence(lead) + latency_sentence(lead);
}

/// The variant that saved most, if it is not the answer, with the reason.
std::string passed_over(const Study& study, const Variant& lead) {
    const auto energy_pct = [](const Variant* variant) { return variant->change("it_energy_pct").pct; };
    const Variant* best = &lead;
    for (const Variant* other : study.all_variants()) {
        if (saves(*other) && energy_pct(other) < energy_pct(best)) best = other;
    }
    if (best == &lead) return "";
    const std::string reason = best->did_less()        ? unlike_work(*best)
                               : best->broke_a_limit() ? "broke a limit"
                                                       : "at a cost in work or time that these seeds leave unknown";
    return fmt::format("Variant {} {}, but {}. ", study.title_of(*best), energy_clause(study, *best), reason);
}

double energy_kwh(const Variant* variant) { return variant->mean("energy_j.it") / kJoulesPerKwh; }

/// A service, or a job that outlasts the run, is still running at its end. That is no failure to complete.
std::string jobs_sentence(const Variant& variant) {
    std::vector<std::string> clauses;
    for (const auto& [key, one, many] : {std::tuple{"jobs.completed", "had completed", "had completed"},
                                         {"jobs.running", "was still running", "were still running"},
                                         {"jobs.pending", "was still waiting", "were still waiting"},
                                         {"jobs.unschedulable", "fitted no node", "fitted no node"}}) {
        const double jobs = variant.mean(key);
        if (!(jobs > 0)) continue;
        const char* noun = jobs == 1 ? " job" : " jobs";
        clauses.push_back(fmt::format("{}{} {}", amount(jobs), clauses.empty() ? noun : "", jobs == 1 ? one : many));
    }
    std::string text;
    for (size_t i = 0; i < clauses.size(); ++i)
        text += (i == 0 ? " At the end, " : i + 1 < clauses.size() ? ", " : " and ") + clauses[i];
    return text.empty() ? "" : text + ".";
}

std::string uncompared_answer(const Study& study) {
    const auto all = study.all_variants();
    const auto [least, most] = std::ranges::minmax(all, {}, energy_kwh);
    if (all.size() == 1) {
        return fmt::format("{} used {} kWh of IT energy, and peaked at {} kW.{}",
                           study.compares_variants() ? least->name : "The cluster", figure(energy_kwh(least)),
                           figure(least->mean("peak_it_power_w") / 1000), jobs_sentence(*least));
    }
    return fmt::format("IT energy ran from {} kWh for {} to {} kWh for {}.", figure(energy_kwh(least)),
                       study.title_of(*least), figure(energy_kwh(most)), study.title_of(*most));
}

/// How far the answer can be trusted.
std::string standing(const Study& study, const Variant* lead) {
    std::string text;
    if (const size_t failed = study.summary["failures"].size(); failed > 0)
        text += fmt::format("{} of {} runs failed; see below. ", failed, failed + study.summary["runs"].size());
    if (lead == nullptr) {
        if (study.compares_variants()) return text + "No seed has both the baseline and another variant to compare.";
        return text + (study.is_sweep() ? "With one variant, no difference is tested for noise or for equal work: "
                                          "see the work done in the table."
                                        : "There is one variant, so nothing is compared.");
    }
    if (!is_about_the_grid(study)) text += passed_over(study, *lead);
    const auto seeds = lead->comparison.get<size_t>("seeds");
    if (seeds < 2)
        return text +
               "The runs used one seed of random numbers, so a difference may be chance. To test that, run with "
               "--seeds 1-10.";
    text += fmt::format(
        "Each change compares the variants on the same {} seeds. ± gives its 95% interval, and ~ marks a change within "
        "noise. "
        "Intervals cover chance, not errors in the models.",
        seeds);
    if (has_unknown_cost(*lead) || lead->change("it_energy_pct").is_unknown())
        text += " An unknown change has too wide an interval to tell; run more seeds.";
    const auto submitted = [](Value run) { return run["jobs"].get<double>("submitted", 0); };
    if (std::ranges::adjacent_find(lead->runs, std::ranges::not_equal_to(), submitted) == lead->runs.end())
        text += " Jobs from a file are the same for every seed, so other jobs may give another result.";
    if (study.is_sweep()) text += " The best of many points may only have been lucky, so check it on other seeds.";
    return text;
}

Html list_of(const std::vector<std::string>& lines, const std::string& style) {
    Html items;
    for (size_t i = 0; i < std::min(lines.size(), kMostCaveats); ++i) items += tag("li", lines[i]);
    if (lines.size() > kMostCaveats) items += left_out(lines.size() - kMostCaveats);
    return lines.empty() ? Html() : tag("ul class=" + style, items);
}

}  // namespace

const Variant* leading_variant(const Study& study) {
    auto all = study.all_variants();
    std::erase_if(all, [](const Variant* variant) { return std::isnan(variant->change("it_energy_pct").pct); });
    if (all.empty()) return nullptr;
    return std::ranges::min(all, {}, [](const Variant* variant) {
        return std::tuple(variant->did_less(), variant->breaks_more, has_unknown_cost(*variant), !saves(*variant),
                          variant->broke_a_limit(), variant->change("it_energy_pct").pct);
    });
}

Html answer(const Study& study) {
    const Variant* lead = leading_variant(study);
    return search_view(study) +
           tag("p id=answer", limits_sentence(study, lead) +
                                  (lead != nullptr ? compared_answer(study, *lead) : uncompared_answer(study))) +
           tag("p id=standing", standing(study, lead));
}

Html caveats(const Study& study) {
    std::vector<std::string> failures;
    for (const Value failure : study.summary["failures"].items()) {
        failures.push_back(
            fmt::format("Run {} failed: {}", failure.get<std::string>("directory"), failure.get<std::string>("error")));
    }
    if (!failures.empty()) {
        failures.insert(failures.begin(),
                        "Means are over each variant's own runs, and changes over the seeds that it shares with the "
                        "baseline, so the two may not agree.");
    }
    std::vector<std::string> notes;
    for (const Value note : study.summary["notes"].items()) notes.push_back(note.as<std::string>());
    // A sweep may have many warnings, which must not crowd out the few notes on the models.
    std::stable_partition(notes.begin(), notes.end(),
                          [&](const std::string& note) { return note.starts_with("Warning") != study.is_sweep(); });
    return list_of(failures, "failures") + list_of(notes, "notes");
}

}  // namespace joulie::report
