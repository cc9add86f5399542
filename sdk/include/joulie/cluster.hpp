// The cluster as policies, scorers and sinks read it. See c/cluster.h.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "c/cluster.h"
#include "job.hpp"

namespace joulie {

using Part = joulie_part;
using NodeState = joulie_node_state;
using DeviceState = joulie_device_state;
using GridState = joulie_grid_state;

enum class Profile : uint8_t { kPerformance, kEco, kDraining };
inline constexpr std::array kProfileNames{"performance", "eco", "draining"};

enum class PowerState : uint8_t { kAwake, kAsleep, kWaking, kDown };
inline constexpr std::array kPowerStateNames{"awake", "asleep", "waking", "down"};

inline double platform_w(const joulie_platform& platform, double cpu_w, double gpus_w) {
    return platform.fixed_w + platform.cpu_share * cpu_w + platform.gpu_share * gpus_w;
}

struct Prediction {
    double power_w = 0;
    double speed = 0;
};

/// One row of the cluster's columns. Valid for the call that it came from.
class Node {
public:
    Node(const joulie_cluster* cluster, uint32_t index) : cluster_(cluster), index_(index) {}

    uint32_t index() const { return index_; }
    const joulie_node& info() const { return *cluster_->nodes[index_]; }
    const char* name() const { return info().name; }
    const Part& cpu() const { return *info().cpu; }
    const Part* gpu() const { return info().gpu; }
    uint32_t gpu_count() const { return info().gpu_count; }
    bool has(uint32_t control) const { return (info().controls & control) != 0; }

    std::optional<std::string_view> label(std::string_view key) const {
        for (const joulie_label& label : std::span(info().labels, info().label_count)) {
            if (key == label.key) return label.value;
        }
        return std::nullopt;
    }

    double cpu_cores() const { return cluster_->cpu_cores[index_]; }
    double memory_gib() const { return cluster_->memory_gib[index_]; }
    double cpu_max_w() const { return cpu().max_w; }
    /// Of one GPU; 0 if there is none.
    double gpu_max_w() const { return gpu() != nullptr ? gpu()->max_w : 0; }
    /// Gives the node's power, with its platform, while its CPU packages and all its GPUs together draw so much.
    double wall_w(double cpu_w, double gpus_w) const {
        return cpu_w + gpus_w + platform_w(info().platform, cpu_w, gpus_w);
    }
    double idle_w() const { return wall_w(cpu().idle_w, gpu() != nullptr ? gpu_count() * gpu()->idle_w : 0); }
    double max_w() const { return wall_w(cpu_max_w(), gpu_count() * gpu_max_w()); }

    double free_cpu_cores() const { return cluster_->free_cpu_cores[index_]; }
    double free_memory_gib() const { return cluster_->free_memory_gib[index_]; }
    double free_gpus() const { return cluster_->free_gpus[index_]; }
    uint32_t pod_count() const { return cluster_->pods[index_]; }
    uint32_t performance_pods() const { return cluster_->performance_pods[index_]; }
    const Pod& pod(uint32_t position) const { return *cluster_->running_pod(cluster_->context, index_, position); }
    Profile profile() const { return static_cast<Profile>(cluster_->profile[index_]); }
    PowerState power_state() const { return static_cast<PowerState>(cluster_->power_state[index_]); }
    double power_w() const { return cluster_->power_w[index_]; }

    /// Whether a live pod could run here, were the node empty and awake.
    bool suits(const Pod& pod) const { return cluster_->suits(cluster_->context, &pod, index_) != 0; }

    NodeState state() const {
        auto state = sized<NodeState>();
        cluster_->node_state(cluster_->context, index_, &state);
        return state;
    }
    DeviceState cpu_state() const { return device_state(JOULIE_CPU_DEVICE); }
    DeviceState gpu_state(uint32_t gpu) const { return device_state(static_cast<int32_t>(gpu)); }

    /// These cost much less than a device's whole state.
    double cpu_utilization() const { return utilization(JOULIE_CPU_DEVICE); }
    double gpu_utilization(uint32_t gpu) const { return utilization(static_cast<int32_t>(gpu)); }

    /// `kind` is JOULIE_CPU or JOULIE_GPU.
    Prediction predict(uint32_t kind, double utilization, double cap_w) const {
        Prediction result;
        cluster_->predict(cluster_->context, index_, kind, utilization, cap_w, &result.power_w, &result.speed);
        return result;
    }

private:
    double utilization(int32_t device) const {
        if (!JOULIE_HAS(joulie_cluster, cluster_, utilization) || cluster_->utilization == nullptr)
            return device_state(device).utilization;
        return cluster_->utilization(cluster_->context, index_, device);
    }
    DeviceState device_state(int32_t device) const {
        auto state = sized<DeviceState>();
        cluster_->device_state(cluster_->context, index_, device, &state);
        return state;
    }

    const joulie_cluster* cluster_;
    uint32_t index_;
};

class Cluster {
public:
    /// Both the range of all nodes and its iterator.
    struct Nodes {
        const joulie_cluster* cluster;
        uint32_t index;

        Nodes begin() const { return *this; }
        Nodes end() const { return {cluster, cluster->node_count}; }
        Node operator*() const { return {cluster, index}; }
        void operator++() { ++index; }
        bool operator==(const Nodes&) const = default;
    };

    explicit Cluster(const joulie_cluster* cluster) : cluster_(cluster) {}

    /// Every column and total, for loops that should vectorise.
    const joulie_cluster& columns() const { return *cluster_; }

    Time now() const { return cluster_->now; }
    double it_power_w() const { return cluster_->it_power_w; }
    /// The part of IT power that is in no node.
    double fixed_load_w() const {
        return JOULIE_HAS(joulie_cluster, cluster_, fixed_load_w) ? cluster_->fixed_load_w : 0;
    }
    /// What the facility would add to this much IT power, going by its last period.
    double cooling_w(double it_w) const {
        if (!JOULIE_HAS(joulie_cluster, cluster_, cooling_per_it_w)) return (cluster_->pue - 1) * it_w;
        return cluster_->cooling_fixed_w + cluster_->cooling_per_it_w * it_w;
    }
    uint64_t pending_pods(uint32_t workload_class) const { return cluster_->pending_pods[workload_class]; }
    uint64_t running_pods(uint32_t workload_class) const { return cluster_->running_pods[workload_class]; }

    GridState grid() const {
        auto state = sized<GridState>();
        cluster_->grid_state(cluster_->context, &state);
        return state;
    }

    uint32_t size() const { return cluster_->node_count; }
    Nodes nodes() const { return {cluster_, 0}; }
    Node node(uint32_t index) const { return {cluster_, index}; }

    std::optional<Node> find(const std::string& name) const {
        const uint32_t index = cluster_->find_node(cluster_->context, name.c_str());
        return index == JOULIE_NONE ? std::nullopt : std::optional(node(index));
    }

    /// Up to `limit` queued pods, in no promised order.
    std::vector<const Pod*> pending(size_t limit) const {
        std::pair<std::vector<const Pod*>, size_t> found{{}, limit};
        const auto collect = [](void* user, const Pod* pod) -> int32_t {
            auto& [pods, most] = *static_cast<decltype(found)*>(user);
            pods.push_back(pod);
            return pods.size() < most ? 1 : 0;
        };
        if (limit > 0) cluster_->each_pending(cluster_->context, collect, &found);
        return found.first;
    }

private:
    const joulie_cluster* cluster_;
};

/// A run of nodes: `feasible[i]` is about node `first + i`.
using Candidates = joulie_candidates;

}  // namespace joulie
