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
    /// Gives a guess at the node after that. It is wrong only if the two are close together in the table.
    uint32_t likely_second_node() const {
        constexpr size_t kTopEntries = 64;
        Entry second;
        for (size_t index = (size() + next_node()) / std::max<size_t>(1, size() / kTopEntries); index > 1; index /= 2)
            second = earlier(second, tree_[index ^ 1U], false);
        return second.node;
    }

    /// These give the leaves.
    size_t size() const { return tree_.size() / 2; }
    const Entry& operator[](uint32_t node) const { return tree_[size() + node]; }

    /// `kNever` clears the node's timer.
    void set(uint32_t node, Time time) {
        while (node >= size()) grow();
        if ((*this)[node].time == time) return;
        Entry* const tree = tree_.data();
        Entry earliest{time, node};
        for (size_t index = size() + node; index > 1; index /= 2) {
            tree[index] = earliest;
            earliest = earlier(earliest, tree[index ^ 1U], index % 2 == 1);
        }
        tree[1] = earliest;
    }

private:
    /// Nobody can predict the winner, so it is picked without a branch.
    static Entry earlier(Entry one, Entry other, bool other_wins_tie) {
        const auto other_wins = static_cast<uint32_t>(other.time - Time{other_wins_tie} < one.time);
        return {std::min(one.time, other.time), one.node ^ ((one.node ^ other.node) & -other_wins)};
    }

    void grow() {
        const NodeTimers old = *this;
        tree_.assign(2 * tree_.size(), {});
        for (uint32_t node = 0; node < old.size(); ++node) set(node, old[node].time);
    }

    std::vector<Entry> tree_{2};
};

}  // namespace joulie::core
