// A power tree laid over the simulated cluster: which node is which, and the caps that each policy comes to.
#pragma once

#include <joulie/policy.hpp>

#include "lib/power-tree/power_tree.hpp"

namespace joulie::power {

class Site {
public:
    /// A node counts as `devices` describes its model, as it does in `power check`, or else as the cluster has it.
    /// Refuses a node of the tree that the cluster lacks.
    Site(Topology topology, const Devices& devices, const Cluster& cluster, const std::vector<std::string>& ladder);

    const PowerTree& tree() const { return tree_; }

    /// `kNone` for a node of the cluster that is outside the tree.
    Index node_of(uint32_t cluster_node) const {
        return cluster_node < node_of_.size() ? node_of_[cluster_node] : kNone;
    }

    uint32_t cluster_node_of(Index node) const { return cluster_node_of_[node]; }

    /// Splits the cluster's nodes from `first` to before `end` into runs that have the same feeds, and so the same
    /// room. `visit` gets the bounds of each, and the first as a node of the tree. Nodes outside the tree are left out.
    template <class Visit>
    void each_circuit(uint32_t first, uint32_t end, Visit visit) const {
        for (end = std::min(end, cluster_size()); first < end; first = circuit_ends_[first]) {
            if (node_of_[first] != kNone) visit(first, std::min(end, circuit_ends_[first]), node_of_[first]);
        }
    }
    /// Nodes that were added later do not count.
    uint32_t cluster_size() const { return static_cast<uint32_t>(node_of_.size()); }

    /// Long enough for any cap to have settled.
    Duration settling_time() const { return settling_time_; }

    /// Sets the caps of this policy, unless the node has them already.
    void cap(const Cluster& cluster, Plan& plan, Index node, Index policy);

private:
    struct Caps {
        double cpu_w;
        double gpu_w;  ///< of each
    };

    PowerTree survey(Topology topology, const Devices& devices, const Cluster& cluster,
                     const std::vector<std::string>& ladder);

    std::vector<Index> node_of_;
    std::vector<uint32_t> cluster_node_of_;
    Duration settling_time_ = kSecond;
    std::vector<Hardware> simulated_;  ///< by kind of hardware
    PowerTree tree_;
    std::vector<Index> capped_as_;
    std::vector<uint32_t> circuit_ends_;            ///< by the cluster's index
    std::map<std::pair<Index, Index>, Caps> caps_;  ///< by kind of hardware and policy
};

}  // namespace joulie::power
