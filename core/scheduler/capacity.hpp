// What is free on each node, in exact units. It keeps the columns that filters and scorers read.
#pragma once

#include "cluster/constraints.hpp"
#include "scheduler/column_resources.hpp"
#include "scheduler/free_resource_index.hpp"

namespace joulie::core {

class Capacity {
public:
    /// The nodes that may have room for a request are those that are in all three sets.
    struct MayFit {
        std::array<const uint64_t*, 3> sets;
        bool is_exact;  ///< All of them have room.
    };

    explicit Capacity(NodeTable& table)
        : table_(table), cores_(table.free_cpu_cores), memory_(table.free_memory_gib), gpus_(largest_gpu_request_) {}

    /// Call it for the table's newest row.
    void add_node();

    /// Sets the pod's node and GPUs. Without a `gpu_mask`, a fraction takes the fullest GPU that it fits, and whole
    /// GPUs the first empty ones.
    void take(PodState& pod, uint32_t node, uint64_t gpu_mask = 0);
    /// Tells whether these GPUs are as many as the request needs, and have room for it.
    bool gpus_fit(uint32_t node, uint64_t gpu_mask, const Resources& request) const;
    /// Leaves the pod's node and GPUs as they are, for the record.
    void give_back(const PodState& pod) { account_for(pod, -1); }

    uint32_t active_nodes() const { return active_nodes_; }

    /// Gives the largest request that fits, in the node's own resources or in its reclaimed ones.
    ColumnResources largest_request(uint32_t node, bool reclaimed) const {
        return {(reclaimed ? reclaimed_cores_ : table_.free_cpu_cores)[node],
                (reclaimed ? reclaimed_gib_ : table_.free_memory_gib)[node], largest_gpu_request_[node]};
    }
    /// It is the number of each node's empty GPUs, or else its largest free fraction.
    const float* largest_gpu_request() const { return largest_gpu_request_.data(); }
    /// The result lives until the next call.
    MayFit may_fit(const ColumnResources& request, bool reclaimed);

    /// Sets how much the allocator lends on a node, and tells whether that is more than before.
    bool reclaim(uint32_t node, const Resources& lent);
    /// Points the view's columns of free CPU and memory at the reclaimed resources, or back at the nodes' own.
    void show_reclaimed(bool reclaimed) {
        table_.view.free_cpu_cores = (reclaimed ? reclaimed_cores_ : table_.free_cpu_cores).data();
        table_.view.free_memory_gib = (reclaimed ? reclaimed_gib_ : table_.free_memory_gib).data();
    }

    /// If it is set, it hears of each pod that takes resources (1) or gives them back (-1).
    std::function<void(const PodState& pod, int sign)> on_change;
    /// It gets each node whose free resources change, and the physics adds those that it updates.
    NodeSet changed;

private:
    struct FreeResources {
        Resources free;
        uint64_t empty_gpus = 0;
        uint64_t shared_gpus = 0;  ///< These hold fractions.
        uint32_t first_gpu = 0;    ///< This is an index into `free_gpu_millionths_`.
    };
    struct Reclaimed {
        Resources lent, taken;
    };

    uint64_t choose_gpus(const FreeResources& node, const Resources& request) const;
    /// `sign` is 1 to take and -1 to give back.
    void account_for(const PodState& pod, int sign);
    void account_for_gpus(FreeResources& node, const PodState& pod, int sign);
    void publish(uint32_t node);
    void publish_reclaimed(uint32_t node);

    NodeTable& table_;
    std::vector<FreeResources> nodes_;
    std::vector<int32_t> free_gpu_millionths_;
    std::vector<float> largest_gpu_request_;
    FreeResourceIndex cores_, memory_, gpus_;
    uint32_t active_nodes_ = 0;

    // These are empty in a run with no allocator.
    std::vector<Reclaimed> reclaimed_;
    std::vector<float> reclaimed_cores_, reclaimed_gib_;
};

}  // namespace joulie::core
