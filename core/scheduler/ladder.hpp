// For each amount of one resource that pods have asked for, the nodes that have as much free, with a bit for each.
#pragma once

#include <array>
#include <bit>
#include <cfloat>
#include <cmath>
#include <utility>
#include <vector>

#include "cluster/node_table.hpp"

namespace joulie::core {

/// An amount gets a rung of its own if it is zero, or has up to five significant bits and is from 1/16 to 3,712. So
/// there are at most 255 rungs. A change of room touches those that it crosses, so other amounts share rungs of two
/// bits.
class Ladder {
public:
    struct Rung {
        float amount;
        std::vector<uint64_t> nodes;  ///< By block.
    };

    /// It writes this column of free room.
    explicit Ladder(LargeVector<float>& room) : room_(room) {}

    /// For the table's newest row, which has no room until it is set.
    void add_node(uint32_t node);

    /// `amount` is no negative zero.
    void set(uint32_t node, float amount) {
        const size_t from = height_of(std::exchange(room_[node], amount));
        const size_t to = height_of(amount);
        if (from == to) return;
        for (size_t i = std::min(from, to); i < std::max(from, to); ++i)
            rungs_[i + 1].nodes[node / kBlock] ^= bit_of(node);
    }

    /// The highest rung up to an amount that is not negative. It lives until the next call.
    const Rung& rung_for(float amount) {
        const Rung& rung = rungs_[height_of(amount)];
        if (rung.amount == amount) [[likely]]
            return rung;
        const float wanted = rounded_down(amount, kBits) == amount ? amount : rounded_down(amount, kSharedBits);
        return rung.amount >= wanted ? rung : add_rung(wanted);
    }

private:
    static constexpr int kBits = 5;
    static constexpr int kSharedBits = 2;
    static constexpr int kDroppedBits = FLT_MANT_DIG - kBits;

    static uint32_t key_of(float amount) { return std::bit_cast<uint32_t>(amount) >> kDroppedBits; }
    static float rounded_down(float amount, int bits) {
        const uint32_t kept = ~uint32_t{0} << (FLT_MANT_DIG - bits);
        return amount < 0.0625F ? 0 : std::bit_cast<float>(std::bit_cast<uint32_t>(std::min(amount, 3712.0F)) & kept);
    }
    size_t height_of(float amount) const { return heights_[key_of(amount)]; }
    const Rung& add_rung(float amount);

    LargeVector<float>& room_;
    uint32_t nodes_ = 0;
    /// In order. The first stands for the ground, and holds no node.
    std::vector<Rung> rungs_{{NAN, {}}};
    /// For each key, the highest rung that such an amount reaches.
    std::array<uint8_t, size_t{1} << (32 - kDroppedBits)> heights_{};
};

}  // namespace joulie::core
