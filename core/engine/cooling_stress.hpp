// The cluster's cooling stress: the mean of the nodes', weighted by maximum power.
#pragma once

#include "engine/physics.hpp"

namespace joulie::core {

/// A node's stress is its heat over its maximum power, held to 100%. So the mean is the sum of all heat, less what
/// lies above that limit, and only nodes whose power has ever been enough to overheat them are read.
class CoolingStress {
public:
    explicit CoolingStress(Physics& physics) : physics_(physics) {}

    /// From 0 to 100.
    double at(Time now);

private:
    void read(uint32_t node, Time now);

    Physics& physics_;
    std::vector<double> excess_;  ///< By node.
    double total_excess_ = 0;
};

}  // namespace joulie::core
