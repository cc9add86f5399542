#include "cluster/constraints.hpp"

namespace joulie::core {
namespace {

bool suits_hardware(const Constraint& constraint, const NodeSpec& node) {
    const uint32_t offered = node.info.gpu != nullptr ? node.info.gpu->vendor : uint32_t{JOULIE_ANY_VENDOR};
    // A GPU that states no vendor stands for any.
    return (constraint.vendor == JOULIE_ANY_VENDOR || offered == JOULIE_ANY_VENDOR || offered == constraint.vendor) &&
           tolerates(constraint.tolerations, node.info.taints);
}

Constraint::Size& size_like(const NodeSpec& node, std::vector<Constraint::Size>& sizes) {
    const auto found = std::ranges::find(sizes, capacity_of(node), &Constraint::Size::capacity);
    return found != sizes.end() ? *found : sizes.emplace_back(Constraint::Size{capacity_of(node)});
}

}  // namespace

bool Constraint::allows(const NodeSpec& node, const std::string& profile_label) const {
    const auto matches_as = [&](const char* profile) {
        return selector.matches(node.labels, {profile_label.c_str(), profile});
    };
    return suits_hardware(*this, node) && Partitions::holds(node.labels, partitions) &&
           (matches_as("performance") || matches_as("eco"));
}

std::vector<LikeNodes> Constraint::find_allowed(NodeIndex& index, const std::string& profile_label,
                                                NodeBits& nodes) const {
    index.add_matching(selector, {profile_label.c_str(), "performance"}, nodes);
    if (selector.reads(profile_label)) index.add_matching(selector, {profile_label.c_str(), "eco"}, nodes);
    const auto is_wanted = [&](const char* names) {
        return Partitions::holds(std::array{joulie_label{Partitions::kLabel, names}}, partitions);
    };
    if (!partitions.empty()) index.keep_labelled(Partitions::kLabel, is_wanted, nodes);
    return index.keep_like([&](const NodeSpec& node) { return suits_hardware(*this, node); }, nodes);
}

const ConstraintPtr& Constraints::of(const Job& job) {
    const uint32_t vendor = job.gpus > 0 ? job.gpu_vendor : uint32_t{JOULIE_ANY_VENDOR};
    const std::string group(or_empty(job.anti_affinity_group));
    const bool plain =
        job.node_selector == nullptr && job.tolerations == nullptr && job.partition == nullptr && group.empty();
    if (plain && by_vendor_[vendor]) return by_vendor_[vendor];

    const std::string_view selector = or_empty(job.node_selector), tolerations = or_empty(job.tolerations);
    const std::string_view partitions = factory_.partitions().binding(or_empty(job.partition));
    key_.assign(1, static_cast<char>(vendor));
    for (const std::string_view text : {selector, tolerations, partitions, std::string_view(group)})
        key_.append(text).append(1, '\0');
    if (const auto found = known_.find(key_); found != known_.end()) return found->second;

    Constraint constraint{Selector(selector), std::string(tolerations), vendor, JOULIE_NONE, std::string(partitions)};
    if (!group.empty()) constraint.peers = peers_.try_emplace(group, std::make_shared<NodeBits>()).first->second;
    const ConstraintPtr& kept = remember(std::move(constraint));
    return plain ? by_vendor_[vendor] = kept : kept;
}

const ConstraintPtr& Constraints::only(uint32_t node) {
    key_ = "node " + std::to_string(node);
    const auto found = known_.find(key_);
    return found != known_.end() ? found->second : remember({Selector(""), "*", JOULIE_ANY_VENDOR, node});
}

/// Keeps the constraint under `key_`.
const ConstraintPtr& Constraints::remember(Constraint constraint) {
    // A trace that pins each pod to its own node would otherwise keep a set for every pod that it ever had.
    if (known_.size() >= purge_at_) {
        std::erase_if(known_, [](const auto& entry) { return entry.second.local_use_count() == 1; });
        std::erase_if(peers_, [](const auto& entry) { return entry.second.use_count() == 1; });
        purge_at_ = std::max(purge_at_, 2 * known_.size());
        readers_.clear();
        for (const auto& [key, kept] : known_) add_reader(*kept);
    }
    constraint.number = made_++;
    if (constraint.peers) constraint.peers->resize(table_.size());
    if (constraint.only_node != JOULIE_NONE) {
        constraint.allowed.resize(table_.size());
        constraint.allowed.set(constraint.only_node, true);
        size_like(table_.spec(constraint.only_node), constraint.sizes).nodes = 1;
    } else {
        for (const LikeNodes& like : constraint.find_allowed(index_, factory_.profile_label(), constraint.allowed))
            size_like(table_.spec(like.first), constraint.sizes).nodes += like.count;
    }
    constraint.matching = constraint.allowed;
    if (constraint.selector.reads(factory_.profile_label())) {
        NodeBits now;
        index_.add_matching(constraint.selector, {"", ""}, now);
        for (size_t block = 0; block < now.capacity() / kBlock; ++block)
            constraint.matching.words()[block] &= now.words()[block];
    }
    const ConstraintPtr& kept = known_[key_] = ConstraintPtr(new Constraint(std::move(constraint)));
    add_reader(*kept);
    return kept;
}

void Constraints::add_reader(Constraint& constraint) {
    if (!constraint.partitions.empty()) readers_[Partitions::kLabel].push_back(&constraint);
    for (const SelectorTerm& term : constraint.selector.alternatives()) {
        for (const LabelRequirement& requirement : term) readers_[requirement.key].push_back(&constraint);
    }
}

void Constraints::add_node() {
    for (auto& [key, constraint] : known_) {
        constraint->allowed.resize(table_.size());
        constraint->matching.resize(table_.size());
        if (constraint->peers) constraint->peers->resize(table_.size());
        judge(*constraint, table_.size() - 1);
    }
    ++version_;
}

void Constraints::label_changed(uint32_t node, const std::string& key) {
    index_.label_changed(node, key);
    for (Constraint* constraint : readers_[key]) judge(*constraint, node);
}

void Constraints::judge(Constraint& constraint, uint32_t node) {
    if (constraint.only_node != JOULIE_NONE) return;
    const NodeSpec& spec = table_.spec(node);
    const bool allowed = constraint.allows(spec, factory_.profile_label());
    const bool matches = allowed && constraint.selector.matches(spec.labels);
    if (matches != constraint.matching.contains(node)) ++matching_version_;
    constraint.matching.set(node, matches);
    if (allowed == constraint.allowed.contains(node)) return;

    ++version_;
    constraint.allowed.set(node, allowed);
    size_t& nodes = size_like(spec, constraint.sizes).nodes;
    nodes = allowed ? nodes + 1 : nodes - 1;
    std::erase_if(constraint.sizes, [](const Constraint::Size& size) { return size.nodes == 0; });
}

}  // namespace joulie::core
