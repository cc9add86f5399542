#include "lib/free-share/free_share.hpp"

#include <algorithm>
#include <joulie/node_block.hpp>
#include <utility>

namespace joulie::scoring {
namespace {

struct Resource {
    const float* free;
    const float* points;
    float asked;

    float points_left(size_t node) const { return (std::max(free[node], asked) - asked) * points[node]; }
};

struct Spread {
    Resource cores, memory;

    float operator()(size_t node) const { return std::min(cores.points_left(node) + memory.points_left(node), 100.0F); }
};

struct Pack {
    Resource cores, memory, gpus;

    float operator()(size_t node) const {
        return 100 - std::min(cores.points_left(node) + memory.points_left(node) + gpus.points_left(node), 100.0F);
    }
};

template <class Formula>
JOULIE_VECTORISED_WIDE void score_run(Formula score, size_t first, size_t count, float* __restrict scores) {
    for (size_t i = 0; i < count; ++i) scores[i] = score(first + i);
}

/// A rank is a score's bits as an integer, which has the same order, or -1 for a node that is not feasible. Compilers
/// do not vectorise a maximum of floats.
template <class Formula>
JOULIE_VECTORISED_WIDE void find_highest(Formula score, std::span<const joulie_node_block> blocks,
                                         int32_t* __restrict ranks, int32_t* __restrict highest_in_block,
                                         uint64_t* __restrict best) {
    constexpr uint32_t kHalf = kNodesInBlock / 2;
    int32_t highest = 0;
    for (size_t block = 0; block < blocks.size(); ++block) {
        const auto [nodes, first] = blocks[block];
        const auto rank = [&, nodes = nodes, first = size_t{first}](uint32_t half, uint32_t i) {
            const bool is_feasible = (static_cast<uint32_t>(nodes >> half) & 1U << i) != 0;
            const auto bits = std::bit_cast<int32_t>(score(first + half + i));
            return ranks[block * kNodesInBlock + half + i] = bits | (is_feasible ? 0 : -1);
        };
        int32_t own = 0;
#pragma GCC unroll 1
        for (uint32_t i = 0; i < kHalf; ++i) own = std::max(own, std::max(rank(0, i), rank(kHalf, i)));
        highest_in_block[block] = own;
        highest = std::max(highest, own);
    }
    for (size_t block = 0; block < blocks.size(); ++block) {
        const auto is_best = [&](size_t i) { return ranks[block * kNodesInBlock + i] == highest; };
        best[block] = highest_in_block[block] == highest ? bits_where(is_best) : 0;
    }
}

}  // namespace

template <class Use>
void FreeShare::with_formula(const joulie_cluster& cluster, const Pod& pod, Use use) {
    if (weighed_ < cluster.node_count) weigh_new_nodes(cluster);
    const Resource cores{cluster.free_cpu_cores, per_core_.data(), static_cast<float>(pod.cpu_cores)};
    const Resource memory{cluster.free_memory_gib, per_gib_.data(), static_cast<float>(pod.memory_gib)};
    if (aim_ == Aim::kSpread) return use(Spread{cores, memory});
    use(Pack{cores, memory, {cluster.free_gpus, per_gpu_.data(), static_cast<float>(pod.gpus)}});
}

void FreeShare::score(const Cluster& cluster, const Pod& pod, uint32_t first, std::span<float> scores) {
    with_formula(cluster.columns(), pod,
                 [&](auto formula) { score_run(formula, first, scores.size(), scores.data()); });
}

void FreeShare::find_best(const Cluster& cluster, const Pod& pod, const FeasibleBlocks& feasible,
                          std::span<uint64_t> best) {
    if (highest_in_block_.size() < best.size()) {
        highest_in_block_.resize(best.size());
        ranks_.resize(best.size() * kNodesInBlock);
    }
    with_formula(cluster.columns(), pod, [&](auto formula) {
        find_highest(formula, feasible.blocks, ranks_.data(), highest_in_block_.data(), best.data());
    });
}

void FreeShare::weigh_new_nodes(const joulie_cluster& cluster) {
    for (auto* column : {&per_core_, &per_gib_, &per_gpu_}) column->resize(cluster.node_count + kNodesInBlock);
    for (size_t node = std::exchange(weighed_, cluster.node_count); node < cluster.node_count; ++node) {
        const std::array capacities{cluster.cpu_cores[node], cluster.memory_gib[node],
                                    aim_ == Aim::kPack ? cluster.gpus[node] : 0.0F};
        const auto kinds = static_cast<float>(std::ranges::count_if(capacities, [](float size) { return size > 0; }));
        const auto points_each = [&](float capacity) { return capacity > 0 ? 100 / (kinds * capacity) : 0; };
        per_core_[node] = points_each(capacities[0]);
        per_gib_[node] = points_each(capacities[1]);
        per_gpu_[node] = points_each(capacities[2]);
    }
}

}  // namespace joulie::scoring
