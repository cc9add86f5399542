#include "lib/marginal-power/marginal_power.hpp"

#include <joulie/node_block.hpp>
#include <joulie/plugin.hpp>

namespace joulie::scoring {
namespace {

JOULIE_VECTORISED_WIDE PowerCurve::BySteps least_rises(const float* watts, float more, float rounding_w) {
    const auto whole = static_cast<size_t>(PowerCurve::in_steps(more));
    const float part = PowerCurve::in_steps(more) - static_cast<float>(whole);
    const auto between = [&](size_t step, float share) {
        return watts[step] + (watts[step + 1] - watts[step]) * share;
    };
    PowerCurve::BySteps least;
    for (size_t step = 0; step < least.size(); ++step) {
        // The rise is least where it bends: at either end of the step, or where the raised load is at a step's end.
        const float at_ends =
            std::min(between(step + whole, part) - watts[step], between(step + whole + 1, part) - watts[step + 1]);
        const float within = watts[step + whole + 1] - between(step, 1 - part);
        least[step] = std::max(std::min(at_ends, within) - rounding_w, 0.0F);
    }
    return least;
}

}  // namespace

PowerCurve::PowerCurve(Node node, uint32_t kind) {
    const Part& part = kind == JOULIE_CPU ? node.cpu() : *node.gpu();
    const double with_platform =
        1 + (kind == JOULIE_CPU ? node.info().platform.cpu_share : node.info().platform.gpu_share);
    for (uint32_t step = 0; step <= kSteps; ++step) {
        watts_[step] =
            static_cast<float>(with_platform * node.predict(kind, 1.0 * step / kSteps, part.max_cap_w).power_w);
    }
    std::fill(watts_.begin() + kSteps + 1, watts_.end(), watts_[kSteps]);

    float least_step_w = INFINITY, steepest_step_w = 0;
    for (uint32_t step = 0; step < kSteps; ++step) {
        least_step_w = std::min(least_step_w, watts_[step + 1] - watts_[step]);
        steepest_step_w = std::max(steepest_step_w, std::abs(watts_[step + 1] - watts_[step]));
    }
    least_slope_w_ = std::max(least_step_w * kSteps, 0.0F);
    // A float is good to one part in ten million, in the load as in the watts.
    rounding_w_ = 2e-6F * (std::ranges::max(watts_) + steepest_step_w * kSteps);
}

PowerCurve::BySteps PowerCurve::least_rises_w(float more) const {
    return least_rises(watts_.data(), more, rounding_w_);
}

void MarginalPower::learn_new_nodes(const Cluster& cluster) {
    while (nodes_.size() < cluster.size()) {
        const Node node = cluster.node(static_cast<uint32_t>(nodes_.size()));
        const uint32_t type = node.info().type;
        nodes_.push_back({.type = type});
        loads_.resize(nodes_.size() + kNodesInBlock);
        cpu_w_.resize(nodes_.size());
        if (type >= types_.size()) types_.resize(type + 1);
        Curves& curves = types_[type];
        if (curves.load_per_core > 0) continue;
        curves.cpu = PowerCurve(node, JOULIE_CPU);
        if (node.gpu() != nullptr) curves.gpu = PowerCurve(node, JOULIE_GPU);
        curves.load_per_core = static_cast<float>(1 / node.cpu_cores());
    }
}

void MarginalPower::read(Node node) {
    Seen& seen = nodes_[node.index()];
    seen.power_w = node.power_w();
    seen.free_cores = static_cast<float>(node.free_cpu_cores());
    Curves& curves = types_[seen.type];
    const auto load = static_cast<float>(node.cpu_utilization());
    curves.most_load = std::max(curves.most_load, load);
    loads_[node.index()] = load;
    cpu_w_[node.index()] = curves.cpu.at(load);
}

}  // namespace joulie::scoring
