// A time for each node, and the earliest of them.
#pragma once

#include <algorithm>
#include <joulie/time.hpp>
#include <utility>
#include <vector>

namespace joulie::core {

/// A tournament tree: the leaves are the nodes, and each entry above them holds the earliest of its children.
class NodeTimers {
public:
    Time next_time() const { return time_of(tree_[1]); }
    /// Of equal times, that of the lowest node goes first.
    uint32_t next_node() const { return static_cast<uint32_t>(tree_[1]); }

    /// `kNever` clears the node's timer.
    void set(uint32_t node, Time time) {
        while (node >= leaves()) grow();
        Entry* const tree = tree_.data();
        size_t index = leaves() + node;
        if (time_of(tree[index]) == time) return;
        Entry earliest = Entry{time} << 64U | node;
        for (; index > 1; index /= 2) {
            tree[index] = earliest;
            earliest = std::min(earliest, tree[index ^ 1U]);
        }
        tree[1] = earliest;
    }

private:
    /// The time is in its upper half and the node in its lower, so that one comparison orders by both.
    using Entry = __int128;
    static constexpr Entry kCleared = Entry{kNever} << 64U;

    static Time time_of(Entry entry) { return static_cast<Time>(entry >> 64U); }
    size_t leaves() const { return tree_.size() / 2; }

    void grow() {
        const std::vector<Entry> old = std::exchange(tree_, std::vector<Entry>(2 * tree_.size(), kCleared));
        const auto nodes = static_cast<uint32_t>(old.size() / 2);
        for (uint32_t node = 0; node < nodes; ++node) set(node, time_of(old[nodes + node]));
    }

    std::vector<Entry> tree_{kCleared, kCleared};
};

}  // namespace joulie::core
