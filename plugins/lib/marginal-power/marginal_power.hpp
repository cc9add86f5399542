// How much a node's power would rise with a pod on it.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <joulie/cluster.hpp>
#include <vector>

namespace joulie::scoring {

/// One device's uncapped power against its load, with the platform's power that follows it.
class PowerCurve {
public:
    PowerCurve() = default;
    PowerCurve(Node node, uint32_t kind);

    float at(float load) const {
        const float position = std::min(load, 1.0F) * kSteps;
        const auto step = static_cast<uint32_t>(position);
        return watts_[step] + (watts_[step + 1] - watts_[step]) * (position - static_cast<float>(step));
    }

    /// From any load up to `most_load`, so much more load adds at least these watts.
    float least_rise_w(float most_load, float more) const {
        return std::max(least_slope_w_ * std::clamp(1 - most_load, 0.0F, more) - rounding_w_, 0.0F);
    }

private:
    static constexpr uint32_t kSteps = 100;
    std::array<float, kSteps + 2> watts_{};  // the last repeats, so that full load needs no branch
    float least_slope_w_ = 0;
    float rounding_w_ = 0;  // more than rounding can take from a difference of two values of `at`
};

/// A node's CPU load, and its power by the curve.
struct CpuReading {
    float load = 0;
    float cpu_w = 0;
};

/// What one pod adds to the CPU power of the nodes of one type.
struct CpuRise {
    const PowerCurve* curve;
    float added_load;
    float least_w;  ///< No node of the type rises less.

    float from(CpuReading now) const { return std::max(curve->at(now.load + added_load) - now.cpu_w, 0.0F); }
    float from_idle() const { return from({0, curve->at(0)}); }
};

/// Predicts from a pod's utilisation annotations and each node's present CPU load. Caps are left out: they stretch
/// the work as well as lowering the power.
class MarginalPower {
public:
    /// Call before the others, once the cluster may have grown.
    void learn_new_nodes(const Cluster& cluster);

    uint32_t type_of(uint32_t node) const { return nodes_[node].type; }
    size_t type_count() const { return types_.size(); }

    /// The same on every node of a type.
    float gpu_rise_w(uint32_t type, const Pod& pod) const {
        if (pod.gpus <= 0) return 0;
        const PowerCurve& curve = types_[type].gpu;
        const double devices = std::ceil(pod.gpus);
        const auto load = static_cast<float>(pod.gpu_utilization * pod.gpus / devices);
        return static_cast<float>(devices) * (curve.at(load) - curve.at(0));
    }

    /// It reads the node again if that has changed.
    float cpu_rise_w(const joulie_cluster& cluster, uint32_t node, float busy_cores) {
        const Seen& seen = nodes_[node];
        if (seen.power_w != cluster.power_w[node] || seen.free_cores != cluster.free_cpu_cores[node]) {
            read(Node(&cluster, node));
        }
        const Curves& curves = types_[seen.type];
        return CpuRise{&curves.cpu, busy_cores * curves.load_per_core, 0}.from(readings_[node]);
    }

    // These are for a caller that knows which nodes have changed, and reads them itself.

    CpuReading read(Node node);
    const CpuReading* readings() const { return readings_.data(); }
    CpuRise cpu_rise(uint32_t type, float busy_cores) const {
        const Curves& curves = types_[type];
        const float added = busy_cores * curves.load_per_core;
        return {&curves.cpu, added, curves.cpu.least_rise_w(curves.most_load, added)};
    }

private:
    struct Curves {
        PowerCurve cpu;
        PowerCurve gpu;
        float load_per_core = 0;
        float most_load = 0;  // that any node's CPU has had
    };

    /// A node's reading holds for as long as its power and its free cores do.
    struct Seen {
        double power_w = -1;
        float free_cores = 0;
        uint32_t type = 0;
    };

    std::vector<Curves> types_;
    std::vector<Seen> nodes_;
    std::vector<CpuReading> readings_;
};

inline float busy_cores(const Pod& pod) { return static_cast<float>(pod.cpu_cores * pod.cpu_utilization); }

/// 100 for no watts, 50 for 200 W, and ever closer to 0. It needs no other node's cost, so calls can be compared.
inline float score_of_cost(float watts) { return 100 * 200 / (200 + std::max(watts, 0.0F)); }

}  // namespace joulie::scoring
