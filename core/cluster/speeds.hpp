// On which part a job takes its stated time. docs/reference/models.md gives the rules.
#pragma once

#include <optional>

#include "cluster/constraints.hpp"
#include "cluster/node_factory.hpp"

namespace joulie::core {

/// With relative speeds, the mean part of the baseline's cluster has speed 1. A job that may use only some of those
/// parts takes its stated time on the mean of these.
class Speeds {
public:
    /// Sets the speeds of the factory's parts. `baseline` is as in `Variant`.
    Speeds(const Environment& environment, const Tree& config, const Tree* baseline, NodeFactory& factory);

    /// The `rate_per_speed` of a workload's jobs, by kind of part. It is 0 unless "measured_on" names such a part.
    PartSpeeds of_workload(size_t workload) const {
        return workload < of_workloads_.size() ? of_workloads_[workload] : PartSpeeds{};
    }

    /// Gives each pod of a job one of the nodes that its log names. The job takes its stated time on the slowest of
    /// those nodes' parts in the baseline, unless its workload has "measured_on".
    void follow_log(std::string_view names, PodGroup pods) const;

    /// Fills in what the pod still lacks of its `rate_per_speed`. A live run's nodes may come after the pod does, so
    /// this waits until it starts.
    void rate(PodState& pod) const;

private:
    const NodeFactory& baseline() const { return baseline_ ? *baseline_ : own_; }
    const std::deque<NodeSpec>& baseline_nodes() const { return baseline().nodes(); }
    PartSpeeds read_measured_on(const Tree& models, const Tree& speeds);
    void catch_up(Constraint& constraint) const;
    double usable_speed(const PodState& pod, uint32_t kind) const;

    NodeFactory& own_;
    Environment baseline_environment_;
    std::optional<NodeFactory> baseline_;  ///< Only if it differs from the run's own cluster.
    mutable std::optional<NodeIndex> baseline_index_;
    bool relative_;
    PartSpeeds units_{1, 1};  ///< The rated speeds that count as 1.
    /// While the baseline has so many nodes, all its parts of a kind are known to have speed 1.
    size_t uniform_nodes_ = 0;
    std::vector<PartSpeeds> of_workloads_;
};

}  // namespace joulie::core
