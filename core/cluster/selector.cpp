#include "cluster/selector.hpp"

#include <array>
#include <joulie/selector.hpp>

namespace joulie::core {
namespace {

/// In the order of `Selector::Test`.
constexpr std::array kRelations{"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"};

bool covers(const Toleration& toleration, const Toleration& taint) {
    return (toleration.key.empty() || toleration.key == taint.key) &&
           (toleration.any_value || toleration.value == taint.value) &&
           (toleration.effect.empty() || toleration.effect == taint.effect);
}

}  // namespace

const char* find_label(Labels labels, std::string_view key) {
    for (const joulie_label& label : labels) {
        if (key == label.key) return label.value;
    }
    return nullptr;
}

Selector::Selector(std::string_view text) {
    for (SelectorTerm& term : parse_selector(text)) {
        auto& requirements = alternatives_.emplace_back();
        for (auto& [key, relation, values] : term) {
            const auto test = static_cast<Test>(std::ranges::find(kRelations, relation) - kRelations.begin());
            requirements.push_back({std::move(key), test, std::move(values)});
        }
    }
}

bool Selector::holds(const Requirement& requirement, const char* value) {
    if (value == nullptr) return requirement.test == Test::kAbsent || requirement.test == Test::kNotIn;
    switch (requirement.test) {
        case Test::kExists:
        case Test::kAbsent:
            return requirement.test == Test::kExists;
        case Test::kIn:
        case Test::kNotIn:
            return (std::ranges::find(requirement.values, value) != requirement.values.end()) ==
                   (requirement.test == Test::kIn);
        default:
            const auto number = parse_number(value);
            const auto bound = parse_number(requirement.values.front());
            return number && (requirement.test == Test::kAbove ? number > bound : number < bound);
    }
}

bool Selector::matches(Labels labels, const char* profile) const {
    if (alternatives_.empty()) return true;
    return std::ranges::any_of(alternatives_, [&](const auto& requirements) {
        return std::ranges::all_of(requirements, [&](const Requirement& requirement) {
            return holds(requirement, requirement.key == kProfileLabel ? profile : find_label(labels, requirement.key));
        });
    });
}

bool tolerates(std::string_view tolerations, std::string_view taints) {
    if (taints.empty()) return true;
    const std::vector<Toleration> offered = parse_tolerations(tolerations);
    return std::ranges::all_of(parse_tolerations(taints), [&](const Toleration& taint) {
        return taint.effect == "PreferNoSchedule" ||
               std::ranges::any_of(offered, [&](const Toleration& toleration) { return covers(toleration, taint); });
    });
}

bool is_taint(std::string_view text) {
    const bool has_key = text.find('=') != 0 && text.rfind(':') != 0;
    return has_key && text.find(',') == std::string_view::npos &&
           (text.ends_with(":NoSchedule") || text.ends_with(":NoExecute") || text.ends_with(":PreferNoSchedule"));
}

}  // namespace joulie::core
