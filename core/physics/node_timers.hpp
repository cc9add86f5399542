// A time for each node, and the earliest of them.
#pragma once

#include <algorithm>
#include <joulie/time.hpp>
#include <vector>

namespace joulie::core {

/// A tournament tree: the leaves are the nodes, and each entry above them holds the earliest of its children.
class NodeTimers {
public:
    struct Entry {
        Time time = kNever;
        uint32_t node = 0;
    };

    Time next_time() const { return tree_[1].time; }
    /// Of equal times, that of the lowest node goes first.
    uint32_t next_node() const { return tree_[1].node; }

    /// These give the leaves.
    size_t size() const { return tree_.size() / 2; }
    const Entry& operator[](uint32_t node) const { return tree_[size() + node]; }

    /// `kNever` clears the node's timer.
    void set(uint32_t node, Time time) {
        while (node >= size()) grow();
        if ((*this)[node].time == time) return;
        Entry* const tree = tree_.data();
        for (size_t index = size() + node; index > 1; index /= 2) {
            tree[index] = {time, node};
            // Nobody can predict the winner, so it is picked without a branch. A sibling on the left wins a tie.
            const Entry sibling = tree[index ^ 1U];
            const auto sibling_wins = static_cast<uint32_t>(sibling.time - static_cast<Time>(index & 1U) < time);
            node ^= (node ^ sibling.node) & -sibling_wins;
            time = std::min(time, sibling.time);
        }
        tree[1] = {time, node};
    }

private:
    void grow() {
        const NodeTimers old = *this;
        tree_.assign(2 * tree_.size(), {});
        for (uint32_t node = 0; node < old.size(); ++node) set(node, old[node].time);
    }

    std::vector<Entry> tree_{2};
};

}  // namespace joulie::core
