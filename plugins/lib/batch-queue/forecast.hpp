// What each node will have free, if every running pod ends at its walltime. A pod with none is taken never to end.
#pragma once

#include <bit>
#include <list>
#include <map>

#include "shape.hpp"

namespace joulie::batch {

inline Time expected_end(const Pod& pod, Time start) { return pod.walltime == kNever ? kNever : start + pod.walltime; }

/// Gives how many pods with this request fit in `free`.
int64_t slots_in(const Resources& free, const Resources& request, bool apart);
/// Gives no fewer than the host would place. It compares memory as floats, so a node may seem to have a little more.
inline int64_t most_slots_in(Resources free, const Resources& request, bool apart) {
    free.memory_bytes += std::max<int64_t>(0, free.memory_bytes >> 22U);
    return slots_in(free, request, apart);
}

class Forecast {
public:
    struct Release {
        Time time;
        Resources amounts;

        bool operator==(const Release&) const = default;
    };

    /// For how many pods of one size the cluster has room.
    struct Slots {
        int64_t now = 0;
        std::map<Time, int64_t> gains = {};  ///< How many more it has from each time on.
        int64_t when_empty = 0;
    };

    /// Takes note of nodes that were added, have failed or have other labels. Tells whether there are any.
    bool follow_nodes(const Cluster& cluster, const QueuePlan& plan);
    void started(const QueuedPod& member, Time now);
    void left(const Pod& pod);

    uint32_t node_count() const { return static_cast<uint32_t>(nodes_.size()); }
    const Resources& free_now(uint32_t node) const { return nodes_[node].free; }
    Resources free_at(uint32_t node, Time time) const;
    /// They are in order of time, and leave out the pods that never end.
    std::span<const Release> releases(uint32_t node) const { return nodes_[node].releases; }

    /// For a shape whose pods are all alike. Tells whether they may all have room on these nodes now.
    bool may_hold(const Shape& shape, const uint64_t* nodes) const;
    /// Calls `is_enough` with each node of the set in turn, and tells whether it said so.
    template <class Test>
    bool until(const uint64_t* nodes, Test is_enough) const {
        for (uint32_t first = 0; first < node_count(); first += 64) {
            for (uint64_t bits = nodes[first / 64]; bits != 0; bits &= bits - 1) {
                if (is_enough(first + static_cast<uint32_t>(std::countr_zero(bits)))) return true;
            }
        }
        return false;
    }

    /// For a shape whose pods are all alike. It costs by the nodes that have changed since the last call for that size.
    const Slots& slots(const Shape& shape, const AllowedNodes& allowed);

private:
    struct NodeForecast {
        Resources free;
        std::vector<Release> releases;
    };

    struct NodeSlots {
        int64_t now = 0;
        std::vector<std::pair<Time, int64_t>> gains;
    };

    struct SlotTable {
        Resources request;
        uint64_t constraint;
        bool apart;
        Slots all = {};
        std::vector<NodeSlots> by_node = {};
        uint64_t changes_seen = 0;
    };

    void note_change(uint32_t node);
    void recount(SlotTable& table, uint32_t node);

    std::vector<NodeForecast> nodes_;
    std::vector<Resources> capacities_;
    std::vector<Release> running_;  ///< By the slot of each pod.
    uint64_t nodes_version_ = UINT64_MAX;

    /// The nodes on which pods have lately started or ended. The first is change number `changes_dropped_`.
    std::vector<uint32_t> changes_;
    uint64_t changes_dropped_ = 0;
    std::list<SlotTable> tables_;                      ///< The first was used last.
    std::vector<std::pair<Time, int64_t>> new_gains_;  ///< This is scratch space for `recount`.
};

}  // namespace joulie::batch
