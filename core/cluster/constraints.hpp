// Which nodes a pod may use, worked out once for all pods that ask alike.
#pragma once

#include <map>
#include <memory>
#include <unordered_map>

#include "cluster/node_index.hpp"
#include "cluster/node_table.hpp"
#include "cluster/pod.hpp"

namespace joulie::core {

struct Constraint {
    /// The allowed nodes of one size.
    struct Size {
        Resources capacity;
        size_t nodes = 0;
    };
    /// The parts of the baseline's nodes of one size, by kind.
    struct BaselineParts {
        Resources capacity;
        std::array<double, 2> count{};  ///< These are cores, and GPUs.
        std::array<double, 2> mean_speed{};
    };

    Selector selector;
    std::string tolerations;
    uint32_t vendor = JOULIE_ANY_VENDOR;
    uint32_t only_node = JOULIE_NONE;
    std::string partitions = {};
    /// If its pods are in an anti-affinity group, these are the nodes that hold a pod of that group.
    std::shared_ptr<NodeBits> peers = {};

    uint64_t number = 0;
    NodeBits allowed = {};   ///< The nodes that a pod may use under some profile.
    NodeBits matching = {};  ///< Those that it may use under the profile that they have now.
    std::vector<Size> sizes = {};

    /// `Speeds` keeps these. It has looked at the baseline's first `baseline_nodes` nodes.
    std::vector<BaselineParts> baseline_parts = {};
    size_t baseline_nodes = 0;

    /// Tells whether a pod may use the node under some profile. `profile_label` is the key of the profile's label.
    bool allows(const NodeSpec& node, const std::string& profile_label) const;
    /// Fills the empty set `nodes` with all of the index's nodes that it allows.
    std::vector<LikeNodes> find_allowed(NodeIndex& index, const std::string& profile_label, NodeBits& nodes) const;
    bool has_peer_on(uint32_t node) const { return peers && peers->contains(node); }

    /// Tells whether any allowed node could hold the request, if it were empty.
    bool could_hold(const Resources& request) const {
        return std::ranges::any_of(sizes, [&](const Size& size) { return request.fits_in(size.capacity); });
    }
    /// Gives how many could.
    size_t nodes_for(const Resources& request) const {
        size_t nodes = 0;
        for (const Size& size : sizes) nodes += request.fits_in(size.capacity) ? size.nodes : 0;
        return nodes;
    }
};

class Constraints {
public:
    Constraints(const NodeTable& table, const NodeFactory& factory) : table_(table), factory_(factory) {}

    /// Throws an `InputError` with no source location if the selector is malformed, or the partition has no node.
    const ConstraintPtr& of(const Job& job);
    /// This is for a pod that belongs on the node, whatever its labels and taints.
    const ConstraintPtr& only(uint32_t node);

    /// Call it for the table's newest row.
    void add_node();
    void label_changed(uint32_t node, const std::string& key);
    /// It changes whenever a constraint's `allowed` nodes do.
    uint64_t version() const { return version_; }
    /// It changes whenever a constraint's `matching` nodes do.
    uint64_t matching_version() const { return matching_version_; }

private:
    const ConstraintPtr& remember(Constraint constraint);
    void add_reader(Constraint& constraint);
    /// Brings the constraint up to date with one node.
    void judge(Constraint& constraint, uint32_t node);

    const NodeTable& table_;
    const NodeFactory& factory_;
    NodeIndex index_{factory_.nodes()};
    std::unordered_map<std::string, ConstraintPtr> known_;
    std::map<std::string, std::vector<Constraint*>> readers_;  ///< These depend on the label of each key.
    std::map<std::string, std::shared_ptr<NodeBits>> peers_;   ///< The key is an anti-affinity group.
    std::array<ConstraintPtr, JOULIE_AMD + 1> by_vendor_;      ///< These are for jobs that ask for nothing else.
    std::string key_;
    size_t purge_at_ = 256;
    uint64_t made_ = 0;
    uint64_t version_ = 0;
    uint64_t matching_version_ = 0;
};

}  // namespace joulie::core
