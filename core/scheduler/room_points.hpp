// The score of a scorer that gives `room_points`, worked out by the host.
#pragma once

#include <joulie/c/scorer.h>

#include "cluster/node_table.hpp"
#include "engine/pod.hpp"
#include "loader/instance.hpp"

namespace joulie::core {

class RoomPoints {
public:
    /// Asks about the nodes that are new.
    void update(InstanceOf<joulie_scorer>& scorer, const NodeTable& table) {
        while (known_ < table.size()) [[unlikely]] {
                add_node(scorer, table);
            }
    }

    /// Blames the scorer if its own score for the pod on this feasible node is not what its points come to.
    void check(InstanceOf<joulie_scorer>& scorer, const NodeTable& table, const Pod& pod, uint32_t node) const;

    /// A block's scores for one pod. They are not yet held to 100, and mean nothing where the pod does not fit.
    class Scores;

private:
    struct Points {
        float per_core, per_gib;

        bool operator==(const Points&) const = default;
    };
    /// Where all nodes have the first one's points, half as much memory is read.
    struct Block {
        Points points;
        bool alike = true;
    };

    void add_node(InstanceOf<joulie_scorer>& scorer, const NodeTable& table);

    uint32_t known_ = 0;
    std::vector<Block> blocks_;
    LargeVector<float> per_core_, per_gib_;
};

class RoomPoints::Scores {
public:
    Scores(const RoomPoints& points, const joulie_cluster& cluster, Demand asked)
        : points_(&points),
          blocks_(points.blocks_.data()),
          cores_(cluster.free_cpu_cores),
          gib_(cluster.free_memory_gib),
          asked_(asked) {}

    /// Calls `use` with those of the block that starts at `first`. Inlined, they stay in registers.
    template <class Floats, class Use>
    auto of(size_t first, Use use) const {
        const Block& block = blocks_[first / kBlock];
        const auto with = [&](auto alike) {
            alignas(kCacheLine) std::array<float, kBlock> scores;
#pragma GCC unroll 16
            for (size_t i = 0; i < kBlock; i += sizeof(Floats) / sizeof(float)) {
                Floats cores, gib, sum;
                std::memcpy(&cores, cores_ + first + i, sizeof cores);
                std::memcpy(&gib, gib_ + first + i, sizeof gib);
                cores -= asked_.cpu_cores;
                gib -= asked_.memory_gib;
                if constexpr (alike) {
                    sum = cores * block.points.per_core + gib * block.points.per_gib;
                } else {
                    Floats per_core, per_gib;
                    std::memcpy(&per_core, &points_->per_core_[first + i], sizeof per_core);
                    std::memcpy(&per_gib, &points_->per_gib_[first + i], sizeof per_gib);
                    sum = cores * per_core + gib * per_gib;
                }
                std::memcpy(&scores[i], &sum, sizeof sum);
            }
            return use(scores.data());
        };
        return block.alike ? with(std::true_type()) : with(std::false_type());
    }

private:
    const RoomPoints* points_;
    const Block* blocks_;
    const float *cores_, *gib_;
    Demand asked_;
};

}  // namespace joulie::core
