#include "cluster/selector.hpp"

namespace joulie::core {
namespace {

bool covers(const Toleration& toleration, const Toleration& taint) {
    return (toleration.key.empty() || toleration.key == taint.key) &&
           (toleration.any_value || toleration.value == taint.value) &&
           (toleration.effect.empty() || toleration.effect == taint.effect);
}

}  // namespace

bool holds(const LabelRequirement& requirement, const char* value) {
    const auto& [key, relation, values] = requirement;
    if (value == nullptr) return relation == "DoesNotExist" || relation == "NotIn";
    if (relation == "In" || relation == "NotIn") return (std::ranges::count(values, value) > 0) == (relation == "In");
    if (relation != "Gt" && relation != "Lt") return relation == "Exists";
    const auto number = parse_number(value);
    const auto bound = parse_number(values.front());
    return number && (relation == "Gt" ? number > bound : number < bound);
}

const char* find_label(Labels labels, std::string_view key) {
    for (const joulie_label& label : labels) {
        if (key == label.key) return label.value;
    }
    return nullptr;
}

bool Selector::matches(Labels labels, joulie_label instead) const {
    return alternatives_.empty() || std::ranges::any_of(alternatives_, [&](const SelectorTerm& term) {
               return std::ranges::all_of(term, [&](const auto& requirement) {
                   return holds(requirement,
                                requirement.key == instead.key ? instead.value : find_label(labels, requirement.key));
               });
           });
}

bool Selector::reads(std::string_view key) const {
    return std::ranges::any_of(alternatives_, [&](const SelectorTerm& term) {
        return std::ranges::any_of(term, [&](const auto& requirement) { return requirement.key == key; });
    });
}

std::string with_requirement(std::string_view selector, const std::string& requirement) {
    if (selector.empty()) return requirement;
    std::string result;
    for (const char c : selector) result += c == '|' ? "," + requirement + "|" : std::string(1, c);
    return result + "," + requirement;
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
