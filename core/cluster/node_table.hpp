// The state of all nodes, as columns, and the view of them that plugins read.
#pragma once

#include <joulie/c/cluster.h>

#include <joulie/error.hpp>

#include "cluster/large_pages.hpp"

namespace joulie::core {

struct NodeSpec;

/// Columns are padded with zeros to a multiple of this, so that loops over them need no remainder.
inline constexpr uint32_t kBlock = 64;

class NodeTable {
public:
    NodeTable() = default;
    NodeTable(const NodeTable&) = delete;
    NodeTable& operator=(const NodeTable&) = delete;

    /// Adds a row that is awake and has no twin. The spec must outlive the table.
    void add(const NodeSpec& spec);

    uint32_t size() const { return view.node_count; }
    uint32_t padded_size() const { return static_cast<uint32_t>(open.size()); }
    const NodeSpec& spec(uint32_t node) const { return *specs_[node]; }

    /// Call after a change of `profile` or `power_state`.
    void update_open(uint32_t node) {
        open[node] = power_state[node] == JOULIE_AWAKE ? static_cast<uint8_t>(1U << profile[node]) : 0;
    }

    joulie_cluster view = sized<joulie_cluster>();
    /// Each tally costs every event a line and a page of memory. Only plugins read them.
    bool keeps_tallies = true;

    // As in joulie_cluster.
    LargeVector<float> cpu_cores, memory_gib, gpus, cpu_max_w, gpu_max_w;
    LargeVector<float> free_cpu_cores, free_memory_gib, free_gpus, empty_gpus;
    LargeVector<uint32_t> pods, performance_pods;
    LargeVector<uint8_t> profile, power_state;
    LargeVector<double> power_w;
    LargeVector<float> measured_w, capped_w, trend_w_per_min, headroom_pct, psu_stress, cooling_stress;

    /// The largest GPU request that fits: the number of empty GPUs, or else the largest free fraction.
    LargeVector<float> gpu_room;
    /// The bit of the node's profile, or 0 if it takes no pods.
    LargeVector<uint8_t> open;

private:
    void grow();

    std::vector<const NodeSpec*> specs_;
    std::vector<const joulie_node*> infos_;
};

}  // namespace joulie::core
