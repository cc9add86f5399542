// How much of a board a pod holds. "nvidia.com/gpu: 1" is a board on one node, and a tenth of one on another.
#pragma once

#include <map>
#include <set>

#include "nodes.hpp"

namespace joulie::manifests {

/// What a pod asks for, and where it may run.
struct GpuWish {
    kube::Amounts requests;             ///< Of the vendors' GPU resources.
    std::string node;                   ///< Its `nodeName`, if it has one.
    Value node_selector;                ///< The map in its spec.
    std::string selector, tolerations;  ///< As a job has them.
    Value spec;                         ///< For messages.
};

/// One way to grant a wish.
struct GpuGrant {
    double boards = 0;
    std::string requirement;  ///< Keeps the pod off the nodes where it would hold another amount. It may be empty.
    double room = 0;          ///< For how many such pods the nodes that suit it have units.
};

/// The cluster's nodes with GPUs. A pool is the nodes that offer the same slices.
class GpuPools {
public:
    /// Takes the Nodes among them.
    void add(const Objects& objects);

    /// One for each amount that the pod may come to hold, and so never none.
    const std::vector<GpuGrant>& grants(const GpuWish& wish);

    /// The index of the grant for one more pod. A job's size is fixed before it has a node, so pods that have a choice
    /// are dealt out in proportion to room.
    size_t deal(const std::vector<GpuGrant>& grants);

private:
    struct GpuNode {
        kube::NodeGpus gpus;
        kube::Texts labels;
        std::vector<std::string> taints;
        std::string pool;
    };

    std::vector<const GpuNode*> candidates(const GpuWish& wish) const;
    std::vector<GpuGrant> work_out(const GpuWish& wish) const;

    std::map<std::string, GpuNode> nodes_;  ///< By name.
    std::set<std::string> pools_;
    std::map<std::tuple<kube::Amounts, std::string, std::string, std::string>, std::vector<GpuGrant>> grants_;
    std::map<double, double> dealt_;  ///< Pods, by the boards that each holds.
};

}  // namespace joulie::manifests
