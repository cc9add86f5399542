#include "engine/cooling_stress.hpp"

namespace joulie::core {

double CoolingStress::at(Time now) {
    for (const uint32_t node : physics_.hot_and_updated.take()) read(node, now);
    const double heat = physics_.heat() - total_excess_;
    return physics_.max_power_w() > 0 ? std::clamp(100 * heat / physics_.max_power_w(), 0.0, 100.0) : 0;
}

void CoolingStress::read(uint32_t node, Time now) {
    const NodeRun& run = physics_.node(node);
    double excess = -run.type().max_w;
    run.each_lags(now, [&](const Lags& lags, const DeviceModel& model) {
        const bool rests = lags.gap(model) < kLeastGap;
        excess += (rests ? lags.balance_c(model) : lags.rise_c) * model.stress_per_c;
        if (!rests) physics_.hot_and_updated.insert(node);
    });
    excess = std::max(0.0, excess);
    if (node >= excess_.size()) excess_.resize(node + 1);
    total_excess_ += excess - std::exchange(excess_[node], excess);
}

}  // namespace joulie::core
