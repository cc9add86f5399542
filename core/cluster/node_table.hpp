// The state of all nodes, as columns, and the view of them that plugins read.
#pragma once

#include <joulie/c/cluster.h>

#include <functional>
#include <joulie/error.hpp>
#include <joulie/resources.hpp>

#include "cluster/cache.hpp"
#include "cluster/node_factory.hpp"
#include "cluster/node_set.hpp"

namespace joulie::core {

/// Gives all that a node has.
Resources capacity_of(const NodeSpec& node);

/// Each column has one writer: `Capacity` for what pods hold, `Physics` for power, `Telemetry` for the twins, and
/// `Controls` for the profile. Columns are padded with zeros to whole blocks.
class NodeTable {
public:
    NodeTable() = default;
    NodeTable(const NodeTable&) = delete;
    NodeTable& operator=(const NodeTable&) = delete;

    /// Adds a row that is awake and has no twin. The spec must outlive the table.
    void add(const NodeSpec& spec);

    Time now() const { return view.now; }
    uint32_t size() const { return view.node_count; }
    uint32_t padded_size() const { return static_cast<uint32_t>(profile.size()); }
    const NodeSpec& spec(uint32_t node) const { return *specs_[node]; }

    /// The nodes that take pods: they are awake, and below their limit of pods.
    const NodeBits& open() const { return open_; }
    /// Call it after a change of the node's `power_state` or `pods`.
    void update_open(uint32_t node) {
        open_.set(node, power_state[node] == JOULIE_AWAKE && pods[node] < max_pods_[node]);
    }

    /// It is called with a node that may now take a pod that it could not take before, for any reason but that a pod
    /// has left it.
    std::function<void(uint32_t node)> on_opened = [](uint32_t /*node*/) {};

    /// Call it as soon as it is known that a pod will come to a node, or leave it.
    NodePrefetcher prefetch;

    joulie_cluster view = sized<joulie_cluster>();

    // These are described in joulie_cluster.
    std::vector<float> cpu_cores, memory_gib, gpus, cpu_max_w, gpu_max_w;
    std::vector<float> free_cpu_cores, free_memory_gib, free_gpus, empty_gpus;
    std::vector<uint32_t> pods, performance_pods;
    std::vector<uint8_t> profile, power_state;
    std::vector<double> power_w;
    std::vector<float> measured_w, capped_w, trend_w_per_min, headroom_pct, psu_stress, cooling_stress;

private:
    void grow();

    std::vector<const NodeSpec*> specs_;
    std::vector<const joulie_node*> infos_;
    std::vector<uint32_t> max_pods_;
    NodeBits open_;
};

}  // namespace joulie::core
