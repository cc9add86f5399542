// For each amount of one resource that pods have asked for, the nodes that have at least as much free.
#pragma once

#include <array>

#include "cluster/node_set.hpp"

namespace joulie::core {

/// With it, a search reads a word for each block of nodes, and not each node's amount.
class FreeResourceIndex {
public:
    struct Threshold {
        float amount;
        NodeBits nodes;
    };

    /// `free` is the column that it indexes.
    explicit FreeResourceIndex(const std::vector<float>& free) : free_(free) {}

    /// Call it for the column's newest row, before that is set.
    void add_node();
    /// Call it when the node's amount has changed.
    void update(uint32_t node);

    /// Gives a threshold of `amount` or somewhat less. It lives until the next call.
    const Threshold& threshold_for(float amount);

private:
    const std::vector<float>& free_;
    std::vector<Threshold> thresholds_;  ///< They are in rising order.
    std::array<const Threshold*, 256> by_number_{};
    std::vector<uint8_t> reached_;  ///< This is how many of them each node reaches.
};

}  // namespace joulie::core
