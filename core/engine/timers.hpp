// One timer for each node, earliest first. Equal times go in the order of the nodes.
#pragma once

#include "engine/tournament.hpp"

namespace joulie::core {

/// The next few timers stand in a short list, so that their nodes are known well before they are due.
class Timers {
public:
    /// How many of the next timers are known, as far as any are set.
    static constexpr size_t kKnown = 3;

    /// The new node's timer is not set.
    void add_node() { later_.add_node(); }

    Time next_time() const { return soon_[0].time; }
    /// The node with `rank` timers before its own, from 0 up to `kKnown`. Some node, even if there is no such timer.
    uint32_t node(size_t rank) const { return soon_[rank].node; }

    /// Clears the next timer.
    void pop() {
        take_out(0);
        refill();
    }

    /// `kNever` clears it.
    void set(uint32_t node, Time time) {
#pragma GCC unroll 8
        for (size_t rank = 0; rank < kMostSoon; ++rank) {
            if (soon_[rank].node == node && rank < size_) [[unlikely]]
                take_out(rank);
        }
        const Timer timer{time, node};
        const bool is_soon = size_ > 0 && timer < soon_[size_ - 1];
        later_.set(node, is_soon ? kNever : time);
        if (is_soon) put_in(timer);
        refill();
    }

    void prefetch(uint32_t node) const { later_.prefetch(node); }

private:
    static constexpr size_t kMostSoon = 2 * kKnown - 1;

    struct Timer {
        Time time = kNever;
        uint32_t node = 0;

        bool operator<(const Timer& other) const { return time != other.time ? time < other.time : node < other.node; }
    };

    void take_out(size_t rank) {
#pragma GCC unroll 8
        for (; rank < kMostSoon; ++rank) soon_[rank] = soon_[rank + 1];
        --size_;
    }

    void put_in(Timer timer) {
        size_t rank = size_++;
        for (; rank > 0 && timer < soon_[rank - 1]; --rank) soon_[rank] = soon_[rank - 1];
        soon_[rank] = timer;
        if (size_ <= kMostSoon) return;
        const Timer last = std::exchange(soon_[--size_], {});
        later_.set(last.node, last.time);
    }

    void refill() {
        while (size_ < kKnown && later_.next_time() != kNever) {
            soon_[size_++] = {later_.next_time(), later_.next_node()};
            later_.set(later_.next_node(), kNever);
            later_.prefetch(later_.next_node());
        }
    }

    /// In order, and none after any of `later_`. Those from `size_` on are not set.
    std::array<Timer, kMostSoon + 1> soon_;
    size_t size_ = 0;
    Tournament later_;
};

}  // namespace joulie::core
