// A queue discipline: which waiting pods are offered to the placer, and in what order.
#pragma once

#include "scheduler/placer.hpp"

namespace joulie::core {

class Queue {
public:
    /// Starts pods that the placer has reserved nodes for.
    using Start = std::function<void(PodGroup)>;

    Queue() = default;
    Queue(const Queue&) = delete;
    Queue& operator=(const Queue&) = delete;
    virtual ~Queue() = default;

    /// `lead` is a pod, or the first of a gang.
    virtual void push(PodState& lead) = 0;
    /// Since the last call, only the `opened` nodes have gained room. With `retry`, a refusal may no longer hold.
    virtual void schedule(std::span<const uint32_t> opened, bool retry) = 0;
    /// A pod has left its node.
    virtual void left(const PodState& /*pod*/) {}
    /// Gives the time at which it wants `schedule` to be called, whatever happens.
    virtual Time next_call() const { return kNever; }
};

/// Pods go in order of priority and arrival, and one that does not fit blocks no other.
std::unique_ptr<Queue> make_default_queue(const NodeTable& table, const Constraints& constraints, Capacity& capacity,
                                          Placer& placer, Queue::Start start);

}  // namespace joulie::core
