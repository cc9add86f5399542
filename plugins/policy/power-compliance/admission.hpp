// Turns pods into requests for power, and finds the nodes on which a request would be refused.
#pragma once

#include "lib/power-tree/budget.hpp"
#include "open_nodes.hpp"

namespace joulie::power {

class Admission {
public:
    struct Rules {
        Index default_policy;
        bool strict;
        bool measured;
    };

    Admission(const Site& site, const Budget& budget, Rules rules);

    /// Refuses the name of a policy that the topology lacks.
    Index requested_policy(const char* name, const char* job_id) const;
    Index requested_policy(const Pod& pod) const { return requested_policy(pod.power_policy, pod.id); }

    /// Clears each node on which even the lowest policy open to the pod does not fit. Gives the first, or `kNone`.
    uint32_t filter(const Cluster& cluster, const Pod& pod, const Candidates& candidates);
    std::string why_filtered(const Cluster& cluster, Pod pod, uint32_t cluster_node);

    /// Whether this is one pod that joins a group and needs no check. Most starts are such.
    bool only_joins(const Cluster& cluster, Pods pods) const {
        return pods.size() == 1 && joining_is_free() && cluster.node(pods.front()->node).pod_count() > 1;
    }

    /// Whether this is one pod that joins a group, or that can fall back to a policy that costs nothing.
    bool always_admits(const Cluster& cluster, Pods pods) {
        return only_joins(cluster, pods) ||
               (pods.size() == 1 && joining_is_free() && never_needs_power(requested_policy(*pods.front())));
    }

    /// The request of a pod or a gang, which lives until the next call. A gang asks for what its first pod does.
    const Request& request(const Cluster& cluster, Pods pods);
    /// Empty if it would be granted.
    std::string refusal(const Request& request) const;

    /// Call it when a node has joined or left a group, or has another policy.
    void policy_changed(Index node);

    /// Call it when limits have changed, with whether some entity is left over its own. `policy_changed` must follow
    /// for every node.
    void set_short_somewhere(bool is_short) { short_somewhere_ = is_short; }

private:
    /// Under caps, a group's power is the same however many pods share it.
    bool joining_is_free() const { return !rules_.measured && !rules_.strict && !short_somewhere_; }
    Index lowest_rung(Index node, Index policy);
    bool never_needs_power(Index policy);
    /// The lowest policy that the request may get on the node, or `kNone` if it may get none.
    Index least_policy(Index node, Index policy);
    /// What that adds to the node's demand under caps, or NaN if there is no such policy.
    double extra_w(Index node, Index policy);
    OpenNodes& open_nodes(Index policy);
    /// With more room than this, every node takes the request.
    double ample_w(Index policy);
    uint32_t filter_by_draw(const Cluster& cluster, const Pod& pod, Index policy, const Candidates& candidates);
    bool gets_less_than(Index node, Index policy) const;

    const Site& site_;
    const PowerTree& tree_;
    const Budget& budget_;
    Rules rules_;
    bool short_somewhere_ = false;
    std::vector<std::optional<Index>> lowest_rungs_;
    std::vector<std::optional<bool>> never_needs_power_;
    std::vector<std::optional<double>> ample_w_;
    std::map<Index, OpenNodes> open_nodes_;  ///< by the policy that is asked for
    Request request_;
};

}  // namespace joulie::power
