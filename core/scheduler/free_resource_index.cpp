#include "scheduler/free_resource_index.hpp"

#include <algorithm>
#include <cfloat>

namespace joulie::core {
namespace {

constexpr float kSmallest = 0.0625F;

float rounded_down(float amount, int significant_bits) {
    const uint32_t kept = ~uint32_t{0} << (FLT_MANT_DIG - significant_bits);
    return amount < kSmallest ? 0 : std::bit_cast<float>(std::bit_cast<uint32_t>(std::min(amount, 3712.0F)) & kept);
}

/// A change of a node's amount touches each threshold that it crosses, so there must be few. A round amount, of up to
/// five significant bits, gets one of its own, and the others share those of two bits. That makes at most 255.
float threshold_amount(float amount) { return rounded_down(amount, 5) == amount ? amount : rounded_down(amount, 2); }

/// Numbers those amounts by their exponents and their four bits after the point.
size_t number_of(float amount) {
    const auto top_bits = [](float value) { return std::bit_cast<uint32_t>(value) >> (FLT_MANT_DIG - 5); };
    return amount == 0 ? 0 : 1 + top_bits(amount) - top_bits(kSmallest);
}

}  // namespace

void FreeResourceIndex::add_node() {
    reached_.push_back(0);
    for (Threshold& threshold : thresholds_) threshold.nodes.resize(reached_.size());
}

void FreeResourceIndex::update(uint32_t node) {
    const float free = free_[node];
    size_t reached = reached_[node];
    for (; reached < thresholds_.size() && thresholds_[reached].amount <= free; ++reached)
        thresholds_[reached].nodes.set(node, true);
    for (; reached > 0 && thresholds_[reached - 1].amount > free; --reached)
        thresholds_[reached - 1].nodes.set(node, false);
    reached_[node] = static_cast<uint8_t>(reached);
}

const FreeResourceIndex::Threshold& FreeResourceIndex::threshold_for(float amount) {
    const float wanted = threshold_amount(amount);
    if (const Threshold* known = by_number_[number_of(wanted)]) return *known;

    Threshold& added =
        *thresholds_.insert(std::ranges::lower_bound(thresholds_, wanted, {}, &Threshold::amount), {wanted, {}});
    for (const Threshold& threshold : thresholds_) by_number_[number_of(threshold.amount)] = &threshold;
    added.nodes.resize(reached_.size());
    for (uint32_t node = 0; node < reached_.size(); ++node) {
        if (free_[node] < wanted) continue;
        added.nodes.set(node, true);
        ++reached_[node];
    }
    return added;
}

}  // namespace joulie::core
