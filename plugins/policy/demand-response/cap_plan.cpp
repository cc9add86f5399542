#include "cap_plan.hpp"

#include <algorithm>
#include <queue>
#include <tuple>

namespace joulie::response {
namespace {

double step_w(const CapGroup& group) {
    return group.curve->power_w(group.level) - group.curve->power_w(group.level + 1);
}

/// A device's work counts as much as the power that it draws with no cap, so that CPUs and GPUs can be compared.
double loss_per_watt(const CapGroup& group) {
    const auto level = static_cast<int>(group.level);
    const double loss = group.sensitivity * (group.curve->speed(level) - group.curve->speed(level + 1));
    return step_w(group) > 0 ? loss * group.curve->power_w(0) / step_w(group) : 0;
}

}  // namespace

CapCurve::CapCurve(Node node, uint32_t kind, double utilization, double least_share) {
    const Part& part = kind == JOULIE_CPU ? node.cpu() : *node.gpu();
    max_w_ = part.max_w;
    least_w_ = std::min(max_w_, std::max({1.0, part.min_cap_w, least_share * max_w_}));
    for (size_t level = 0; level < points_.size(); ++level)
        points_[level] = node.predict(kind, utilization, cap_w(static_cast<double>(level)));
}

double CapCurve::level_of(double cap_w) const {
    return cap_w < max_w_ && least_w_ < max_w_ ? kLevels * std::min(1.0, (max_w_ - cap_w) / (max_w_ - least_w_)) : 0;
}

const CapCurve& CapCurves::make(size_t index, Node node, uint32_t kind, size_t step) {
    if (index >= curves_.size()) curves_.resize(index + 1);
    const double utilization = step == kHeldStep ? kHeld : static_cast<double>(step) / kSteps;
    curves_[index] = std::make_unique<CapCurve>(node, kind, utilization, least_share_);
    return *curves_[index];
}

void choose_levels(std::span<CapGroup> groups, double saving_w) {
    using Step = std::tuple<int32_t, double, size_t>;
    std::priority_queue<Step, std::vector<Step>, std::greater<>> steps;
    const auto offer = [&](size_t index) {
        const CapGroup& group = groups[index];
        if (group.level < CapCurve::kLevels &&
            group.curve->power_w(group.level) > group.curve->power_w(CapCurve::kLevels))
            steps.emplace(group.priority, loss_per_watt(group), index);
    };
    for (size_t index = 0; index < groups.size(); ++index) offer(index);
    while (saving_w > 0 && !steps.empty()) {
        const size_t index = std::get<2>(steps.top());
        steps.pop();
        CapGroup& group = groups[index];
        const double saved_w = group.weight * step_w(group);
        group.level += saved_w > saving_w ? saving_w / saved_w : 1;
        saving_w -= saved_w;
        if (saving_w > 0) offer(index);
    }
}

}  // namespace joulie::response
