#include "cluster/partitions.hpp"

#include <joulie/selector.hpp>

namespace joulie::core {
namespace {

std::vector<std::string_view> partitions_of(Labels labels) {
    const char* names = find_label(labels, Partitions::kLabel);
    return names != nullptr ? detail::split_selector(names, ',') : std::vector<std::string_view>();
}

}  // namespace

void Partitions::add(Labels labels) {
    for (const std::string_view name : partitions_of(labels)) names_.emplace(name);
}

std::string_view Partitions::binding(std::string_view wanted) const {
    if (names_.empty() || wanted.empty()) return {};
    const auto has_nodes = [&](std::string_view name) { return names_.contains(name); };
    if (std::ranges::any_of(detail::split_selector(wanted, ','), has_nodes)) return wanted;
    throw InputError("no node is in its partition " + quote(wanted) + "; add that to some nodes' label \"partition\"" +
                     suggest(wanted, {names_.begin(), names_.end()}));
}

bool Partitions::holds(Labels labels, std::string_view wanted) {
    if (wanted.empty()) return true;
    const std::vector<std::string_view> own = partitions_of(labels);
    return std::ranges::find_first_of(own, detail::split_selector(wanted, ',')) != own.end();
}

}  // namespace joulie::core
