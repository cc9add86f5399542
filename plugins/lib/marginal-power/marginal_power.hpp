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
    /// The curve is a straight line within each step of load. A step of its own holds all loads from 1 on.
    static constexpr int kSteps = 100;
    /// It has a value for each step, and is padded to two words of bits.
    using BySteps = std::array<float, 128>;

    PowerCurve() = default;
    PowerCurve(Node node, uint32_t kind);

    static float in_steps(float load) { return std::min(load, 1.0F) * kSteps; }

    float at(float load) const {
        const float position = in_steps(load);
        const auto step = static_cast<int>(position);
        const float* watts = watts_.data() + step;
        return watts[0] + (watts[1] - watts[0]) * (position - static_cast<float>(step));
    }

    /// For each step: from any load within it, so much more load adds at least these watts.
    BySteps least_rises_w(float more) const;

    /// From any load up to `most_load`, so much more load adds at least these watts.
    float least_rise_w(float most_load, float more) const {
        return std::max(least_slope_w_ * std::clamp(1 - most_load, 0.0F, more) - rounding_w_, 0.0F);
    }

private:
    // The watts of full load repeat to the end, so that no load needs a branch.
    std::array<float, kSteps + BySteps().size() + 2> watts_{};
    float least_slope_w_ = 0;
    float rounding_w_ = 0;  // more than rounding can take from a difference of two values of `at`
};

/// What one pod adds to the CPU power of the nodes of one type.
struct CpuRise {
    const PowerCurve* curve;
    float added_load;
    float most_load;  ///< No node of the type has more.

    float from(float load, float cpu_w) const { return std::max(curve->at(load + added_load) - cpu_w, 0.0F); }
    float least_w() const { return curve->least_rise_w(most_load, added_load); }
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
        Seen& seen = nodes_[node];
        if (seen.power_w != cluster.power_w[node] || seen.free_cores != cluster.free_cpu_cores[node]) {
            seen.is_slowed = Node(&cluster, node).cpu_state().speed < 1;
            read(Node(&cluster, node));
        } else if (seen.is_slowed) {
            read(Node(&cluster, node));
        }
        return cpu_rise(seen.type, busy_cores).from(loads_[node], cpu_w_[node]);
    }

    // These are for a caller that knows which nodes have changed, and reads them itself.

    void read(Node node);
    CpuRise cpu_rise(uint32_t type, float busy_cores) const {
        const Curves& curves = types_[type];
        return {&curves.cpu, busy_cores * curves.load_per_core, curves.most_load};
    }
    /// Each node's CPU load, in a column of whole blocks, and its power by the curve.
    const float* loads() const { return loads_.data(); }
    const float* cpu_w() const { return cpu_w_.data(); }

private:
    struct Curves {
        PowerCurve cpu;
        PowerCurve gpu;
        float load_per_core = 0;
        float most_load = 0;  // that any node's CPU has had
    };

    /// A node's reading holds for as long as its power and its free cores do, unless a cap pins its CPU's power.
    struct Seen {
        double power_w = -1;
        float free_cores = 0;
        uint32_t type = 0;
        bool is_slowed = false;
    };

    std::vector<Curves> types_;
    std::vector<Seen> nodes_;
    std::vector<float> loads_, cpu_w_;
};

inline float busy_cores(const Pod& pod) { return static_cast<float>(pod.cpu_cores * pod.cpu_utilization); }

/// 100 for no watts, 50 for 200 W, and ever closer to 0. It needs no other node's cost, so calls can be compared.
inline float score_of_cost(float watts) { return 100 * 200 / (200 + std::max(watts, 0.0F)); }

}  // namespace joulie::scoring
