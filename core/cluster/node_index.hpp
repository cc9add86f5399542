// The nodes by their labels and by their hardware, so that a selector is worked out for 64 nodes at a time.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <tuple>
#include <unordered_map>

#include "cluster/node_set.hpp"
#include "cluster/selector.hpp"

namespace joulie::core {

struct NodeSpec;

/// Nodes with the same parts, memory and taints.
struct LikeNodes {
    uint32_t first;
    uint32_t count;
};

/// It indexes a label when it is first asked about it, and takes in new nodes by itself.
class NodeIndex {
public:
    explicit NodeIndex(const std::deque<NodeSpec>& nodes) : nodes_(nodes) {}

    /// Adds the nodes of which `Selector::matches` is true to `found`.
    void add_matching(const Selector& selector, joulie_label instead, NodeBits& found);
    /// Keeps those of `nodes` that have the label `key`, with a value that passes.
    void keep_labelled(const std::string& key, const std::function<bool(const char*)>& passes, NodeBits& nodes);
    /// Keeps those of `nodes` that pass, asking once for all like nodes. It gives them in the order of their first.
    std::vector<LikeNodes> keep_like(const std::function<bool(const NodeSpec&)>& passes, NodeBits& nodes);

    /// Call it after the change.
    void label_changed(uint32_t node, const std::string& key);

private:
    /// These are blocks with their words, in rising order. A block that has had none of the nodes is left out.
    using Sparse = std::vector<std::pair<uint32_t, uint64_t>>;
    struct Label {
        std::unordered_map<std::string_view, Sparse> by_value;
        Sparse any_value;
        std::vector<Sparse*> of_node;  ///< An entry is null if the node lacks the label.
    };

    const Label& label(const std::string& key);
    void keep_meeting(const LabelRequirement& requirement, NodeBits& nodes);

    const std::deque<NodeSpec>& nodes_;
    std::unordered_map<std::string, Label> labels_;
    std::map<std::tuple<uint32_t, int64_t, std::string_view>, Sparse> like_;
    uint32_t grouped_ = 0;  ///< So many nodes are in `like_`.
};

}  // namespace joulie::core
