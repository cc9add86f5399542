#include "cluster/node_index.hpp"

#include "cluster/node_factory.hpp"

namespace joulie::core {
namespace {

template <class Sparse>
void flip(Sparse& nodes, uint32_t node) {
    auto word = std::ranges::lower_bound(nodes, node / kBlock, {}, &Sparse::value_type::first);
    if (word == nodes.end() || word->first != node / kBlock) word = nodes.emplace(word, node / kBlock, 0);
    word->second ^= uint64_t{1} << node % kBlock;
}

/// Keeps the nodes that are in any of the sets, or with `negated` in none.
template <class Sparse>
void keep_any(const std::vector<const Sparse*>& sets, bool negated, NodeBits& nodes) {
    std::vector<uint64_t> any(nodes.capacity() / kBlock);
    for (const Sparse* set : sets) {
        for (const auto& [block, word] : *set) any[block] |= word;
    }
    for (size_t block = 0; block < any.size(); ++block) nodes.words()[block] &= negated ? ~any[block] : any[block];
}

}  // namespace

const NodeIndex::Label& NodeIndex::label(const std::string& key) {
    const Label& found = labels_[key];
    for (auto node = static_cast<uint32_t>(found.of_node.size()); node < nodes_.size(); ++node) {
        labels_[key].of_node.emplace_back();
        label_changed(node, key);
    }
    return found;
}

void NodeIndex::label_changed(uint32_t node, const std::string& key) {
    const auto found = labels_.find(key);
    if (found == labels_.end() || node >= found->second.of_node.size()) return;
    Label& changed = found->second;
    const char* value = find_label(nodes_[node].labels, key);
    Sparse* const now = value != nullptr ? &changed.by_value[value] : nullptr;
    for (Sparse* set : {std::exchange(changed.of_node[node], now), now}) {
        if (set == nullptr) continue;
        flip(*set, node);
        flip(changed.any_value, node);
    }
}

void NodeIndex::add_matching(const Selector& selector, joulie_label instead, NodeBits& found) {
    static const std::vector<SelectorTerm> kAnyNode(1);
    found.resize(nodes_.size());
    for (const SelectorTerm& term : selector.alternatives().empty() ? kAnyNode : selector.alternatives()) {
        NodeBits nodes = NodeBits::first(nodes_.size());
        bool stand_in_holds = true;
        for (const LabelRequirement& requirement : term) {
            if (requirement.key != instead.key) keep_meeting(requirement, nodes);
            if (requirement.key == instead.key && !holds(requirement, instead.value)) stand_in_holds = false;
        }
        for (size_t block = 0; stand_in_holds && block < nodes.capacity() / kBlock; ++block)
            found.words()[block] |= nodes.words()[block];
    }
}

void NodeIndex::keep_meeting(const LabelRequirement& requirement, NodeBits& nodes) {
    if (requirement.relation == "Gt" || requirement.relation == "Lt")
        return keep_labelled(requirement.key, std::bind_front(holds, std::cref(requirement)), nodes);
    const Label& known = label(requirement.key);
    std::vector<const Sparse*> named;
    if (requirement.values.empty()) named.push_back(&known.any_value);
    for (const std::string& value : requirement.values) {
        if (const auto found = known.by_value.find(value); found != known.by_value.end())
            named.push_back(&found->second);
    }
    keep_any(named, holds(requirement, nullptr), nodes);
}

void NodeIndex::keep_labelled(const std::string& key, const std::function<bool(const char*)>& passes, NodeBits& nodes) {
    std::vector<const Sparse*> passed;
    for (const auto& [value, set] : label(key).by_value) {
        if (passes(std::string(value).c_str())) passed.push_back(&set);
    }
    keep_any(passed, false, nodes);
}

std::vector<LikeNodes> NodeIndex::keep_like(const std::function<bool(const NodeSpec&)>& passes, NodeBits& nodes) {
    for (; grouped_ < nodes_.size(); ++grouped_) {
        const NodeSpec& node = nodes_[grouped_];
        flip(like_[{node.info.type, node.memory_bytes, node.info.taints}], grouped_);
    }
    std::vector<LikeNodes> kept;
    for (const auto& [hardware, set] : like_) {
        LikeNodes like{0, 0};
        for (const auto& [block, word] : set) {
            const uint64_t both = word & nodes.words()[block];
            if (both == 0) continue;
            if (like.count == 0) like.first = block * kBlock + static_cast<uint32_t>(std::countr_zero(both));
            like.count += static_cast<uint32_t>(std::popcount(both));
        }
        if (like.count > 0) passes(nodes_[like.first]) ? kept.push_back(like) : keep_any<Sparse>({&set}, true, nodes);
    }
    std::ranges::sort(kept, {}, &LikeNodes::first);
    return kept;
}

}  // namespace joulie::core
