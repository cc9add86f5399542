// The score of a scorer that gives `room_points`, worked out by the host.
#pragma once

#include <joulie/c/scorer.h>

#include <cmath>
#include <tuple>

#include "loader/instance.hpp"
#include "scheduler/capacity.hpp"

namespace joulie::core {

class RoomPoints {
public:
    /// Asks about the nodes that are new.
    void update(InstanceOf<joulie_scorer>& scorer, const NodeTable& table, Capacity& capacity) {
        while (known_ < table.size()) [[unlikely]] {
                add_node(scorer, table, capacity);
            }
    }

    /// Blames the scorer if its own score for the pod on this feasible node is not what its points come to.
    void check(InstanceOf<joulie_scorer>& scorer, const NodeTable& table, const Pod& pod, uint32_t node) const;

    /// The scores for one pod. They are not yet held to 100, and mean nothing where the pod does not fit.
    class Scores;

private:
    /// Over a block's nodes.
    struct Range {
        Points least, most;
    };

    void add_node(InstanceOf<joulie_scorer>& scorer, const NodeTable& table, Capacity& capacity);

    uint32_t known_ = 0;
    std::vector<Range> blocks_;
    LargeVector<float> per_core_, per_gib_;
};

class RoomPoints::Scores {
public:
    /// `reclaimed` if the cluster shows room of which the levels know nothing.
    Scores(const RoomPoints& points, const joulie_cluster& cluster, const Capacity& capacity, Demand asked,
           bool reclaimed)
        : points_(&points),
          levels_(capacity.levels().data()),
          cores_(cluster.free_cpu_cores),
          gib_(cluster.free_memory_gib),
          asked_(asked),
          estimated_(reclaimed ? Demand{NAN} : asked) {}

    /// Bounds on the best score among these nodes of a block, or NaN. It may be `BlockLevels::kMostError` above `high`.
    struct Estimate {
        float low, high;
    };
    template <class Blocks>
    Estimate estimate(size_t first, uint64_t nodes) const {
        const float points =
            BlockLevels::points_at(Blocks::highest_level(nodes, levels_[first / kBlock].levels.data()));
        const Range& block = points_->blocks_[first / kBlock];
        return {points - block.most.of(estimated_), points - block.least.of(estimated_)};
    }

    /// Those of the block that starts at `first`. Like the columns, `scores` starts on a cache line.
    template <class Floats>
    void write(size_t first, float* scores) const {
        const auto vectors = [first](const float* column) { return reinterpret_cast<const Floats*>(column + first); };
        const Floats *cores = vectors(cores_), *gib = vectors(gib_);
        const Demand asked = asked_;
        const auto with = [&](auto points_of) {
#pragma GCC unroll 16
            for (size_t i = 0; i < kBlock * sizeof(float) / sizeof(Floats); ++i) {
                const auto [per_core, per_gib] = points_of(i);
                reinterpret_cast<Floats*>(scores)[i] =
                    (cores[i] - asked.cpu_cores) * per_core + (gib[i] - asked.memory_gib) * per_gib;
            }
        };
        if (const Range block = points_->blocks_[first / kBlock]; block.least == block.most)
            return with([all = block.least](size_t) { return all; });
        with([per_core = vectors(points_->per_core_.data()), per_gib = vectors(points_->per_gib_.data())](size_t i) {
            return std::tie(per_core[i], per_gib[i]);
        });
    }

private:
    const RoomPoints* points_;
    const BlockLevels* levels_;
    const float *cores_, *gib_;
    Demand asked_, estimated_;
};

}  // namespace joulie::core
