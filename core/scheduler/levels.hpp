// What a node's room is worth to a scorer that gives room points, in a byte, so that few blocks need exact scores.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "cluster/node_table.hpp"
#include "engine/pod.hpp"

namespace joulie::core {

struct Points {
    float per_core = 0;
    float per_gib = 0;

    float of(const Demand& amounts) const { return amounts.cpu_cores * per_core + amounts.memory_gib * per_gib; }
};

/// The points of each of a block's nodes, rounded down to a level. Levels count from the top, since processors find a
/// least byte fastest.
struct alignas(kCacheLine) BlockLevels {
    static constexpr float kLevelsPerPoint = 2.5F;
    /// How far a score can lie from what its level suggests, with room for the rounding of floats.
    static constexpr float kMostError = 1 / kLevelsPerPoint + 0.001F;

    std::array<uint8_t, kBlock> levels;

    void set(uint32_t place, float points) {
        levels[place] =
            UINT8_MAX - static_cast<uint8_t>(std::min(std::max(0.0F, points * kLevelsPerPoint), float{UINT8_MAX}));
    }

    /// NaN for the top level, which has no upper bound.
    static float points_at(size_t level) {
        static constexpr auto kPoints = [] {
            std::array<float, UINT8_MAX + 1> points{};
            for (size_t i = 0; i < points.size(); ++i) points[i] = static_cast<float>(UINT8_MAX - i) / kLevelsPerPoint;
            points.front() = NAN;
            return points;
        }();
        return kPoints[level];
    }
};

}  // namespace joulie::core
