// Whether each limit was kept, as a sentence and as cells of a table.

#include <fmt/core.h>

#include <algorithm>

#include "views.hpp"

namespace joulie::report {
namespace {

constexpr size_t kMostNamed = 3;

/// As "variant B", "variants A and B" or "every variant".
std::string who(const Study& study, const std::vector<const Variant*>& some, size_t all) {
    if (all == 1) return "the run";
    const std::string noun = !study.is_sweep() ? "variant" : study.compares_variants() ? "case" : "point";
    if (some.size() == all) return "every " + noun;
    if (some.size() > (study.is_sweep() ? 1 : kMostNamed)) return fmt::format("{} of {} {}s", some.size(), all, noun);
    std::string names = !study.compares_variants() ? "" : some.size() > 1 ? "variants " : "variant ";
    for (size_t i = 0; i < some.size(); ++i)
        names += (i == 0 ? "" : i + 1 < some.size() ? ", " : " and ") + study.title_of(*some[i]);
    return names;
}

/// It gives the figures of the worst variant, and of the one that the answer is about.
std::string limit_clause(const Study& study, const std::string& name, const Variant* lead) {
    const std::vector<const Variant*> all = study.all_variants();
    std::vector<const Variant*> kept, broke;
    for (const Variant* variant : all) {
        if (const Value limit = variant->limit(name)) (limit.get<bool>("kept") ? kept : broke).push_back(variant);
    }
    if (broke.empty()) return fmt::format("{} kept the {}", who(study, kept, all.size()), name);

    const auto how = [&](const Variant* variant) { return variant->limit(name).get<std::string>("how"); };
    const Variant* worst =
        std::ranges::max(broke, {}, [&](const Variant* each) { return severity_of(each->limit(name)); });
    const auto alike = [&](const Variant* each) { return how(each) == how(worst); };
    std::string text = fmt::format("{} broke the {}", who(study, broke, all.size()), name);
    if (std::ranges::all_of(broke, alike)) {
        text += " " + how(worst);
    } else {
        text += fmt::format(": {} {}", study.title_of(*worst), how(worst));
        if (lead != worst && std::ranges::find(broke, lead) != broke.end())
            text += fmt::format(", and {} {}", study.title_of(*lead), how(lead));
    }
    return kept.empty() ? text : fmt::format("{}, while {} kept it", text, who(study, kept, all.size()));
}

}  // namespace

std::vector<std::string> limit_names(const std::vector<const Variant*>& variants) {
    std::vector<std::string> names;
    for (const bool kept : {false, true}) {
        for (const Variant* variant : variants) {
            for (const Value limit : variant->limits) {
                const auto name = limit.get<std::string>("name");
                if (limit.get<bool>("kept") == kept && std::ranges::find(names, name) == names.end())
                    names.push_back(name);
            }
        }
    }
    return names;
}

std::string limits_sentence(const Study& study, const Variant* lead) {
    std::string text;
    for (const std::string& name : limit_names(study.all_variants()))
        text += capitalized(limit_clause(study, name, lead)) + ". ";
    return text;
}

Html limit_cell(Value limit) {
    if (!limit) return "–";
    if (limit.get<bool>("kept")) return "kept";
    return tag("span class=over", "broken") + " " + tag("span class=how", limit.get<std::string>("how"));
}

}  // namespace joulie::report
