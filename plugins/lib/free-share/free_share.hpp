// Scores nodes by how much of each would be free with a pod on it.
#pragma once

#include <joulie/scorer.hpp>
#include <span>
#include <vector>

namespace joulie::scoring {

/// A score is a mean share of a node's resources after placement, from 0 to 100. One that the node lacks does not
/// count.
class FreeShare {
public:
    /// Spreading scores the free share of CPU and memory. Packing scores the used share of those and of GPUs.
    enum class Aim : uint8_t { kSpread, kPack };

    explicit FreeShare(Aim aim) : aim_(aim) {}

    /// Fills `scores[i]` for node `first + i`.
    void score(const Cluster& cluster, const Pod& pod, uint32_t first, std::span<float> scores);
    /// Does what `Scorer::find_best` must.
    void find_best(const Cluster& cluster, const Pod& pod, const FeasibleBlocks& feasible, std::span<uint64_t> best);

private:
    /// Calls `use` with the function that scores a node for this pod.
    template <class Use>
    void with_formula(const joulie_cluster& cluster, const Pod& pod, Use use);
    void weigh_new_nodes(const joulie_cluster& cluster);

    Aim aim_;
    uint32_t weighed_ = 0;
    // The points for each free unit of each node, so that the loop needs no division. They fill whole blocks.
    std::vector<float> per_core_, per_gib_, per_gpu_;
    // These are the working space of `find_best`.
    std::vector<int32_t> ranks_, highest_in_block_;
};

}  // namespace joulie::scoring
