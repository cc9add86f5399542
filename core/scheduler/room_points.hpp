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

    /// The two ends of a range, and two lanes that are not used.
    using Ends = float __attribute__((vector_size(4 * sizeof(float))));

    /// The scores for one pod. They are not yet held to 100, and mean nothing where the pod does not fit.
    class Scores;

private:
    /// The least and the most over a block's nodes.
    struct Range {
        Ends per_core, per_gib;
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
          blocks_(points.blocks_.data()),
          levels_(capacity.levels().data()),
          cores_(cluster.free_cpu_cores),
          gib_(cluster.free_memory_gib),
          asked_(asked),
          estimated_(reclaimed ? Demand{NAN} : asked) {}

    /// A high and a low bound on the best score among these nodes of a block, or NaN. The score may be
    /// `BlockLevels::kMostError` above the high one.
    template <class Blocks>
    Ends estimate(size_t block, uint64_t nodes) const {
        const float points = BlockLevels::points_at(Blocks::least(nodes, levels_[block].levels.data()));
        return points -
               (blocks_[block].per_core * estimated_.cpu_cores + blocks_[block].per_gib * estimated_.memory_gib);
    }

    /// Like the columns, `scores` starts on a cache line.
    template <class Floats>
    void write(size_t block, float* scores) const {
        const auto vectors = [block](const float* column) {
            return reinterpret_cast<const Floats*>(column + block * kBlock);
        };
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
        const auto& [per_core, per_gib] = blocks_[block];
        if (per_core[0] == per_core[1] && per_gib[0] == per_gib[1])
            return with([all = Points{per_core[0], per_gib[0]}](size_t) { return all; });
        with([each_core = vectors(points_->per_core_.data()), each_gib = vectors(points_->per_gib_.data())](size_t i) {
            return std::tie(each_core[i], each_gib[i]);
        });
    }

private:
    const RoomPoints* points_;
    const Range* blocks_;
    const BlockLevels* levels_;
    const float *cores_, *gib_;
    Demand asked_, estimated_;
};

}  // namespace joulie::core
