// A scorer. See c/scorer.h.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <vector>

#include "c/scorer.h"
#include "cluster.hpp"
#include "plugin.hpp"

namespace joulie {

/// The share of a GPU that a pod takes of each of its GPUs, to the millionth, as the host counts it.
inline double gpu_share(const Pod& pod) { return std::round(std::min(1.0, pod.gpus) * 1e6) / 1e6; }

/// For each GPU of the node, the share from 0 to 1 that no pod holds. A pod fits where `gpu_share` is at most that.
inline std::vector<double> free_gpu_shares(Node node) {
    std::vector<double> free(node.gpu_count(), 1);
    for (uint32_t position = 0; position < node.pod_count(); ++position) {
        const Pod& pod = node.pod(position);
        for (uint64_t mask = pod.gpu_mask; mask != 0; mask &= mask - 1) {
            double& share = free.at(static_cast<size_t>(std::countr_zero(mask)));
            share = std::round((share - gpu_share(pod)) * 1e6) / 1e6;
        }
    }
    return free;
}

/// Valid for the call that it came from.
struct FeasibleBlocks {
    std::span<const joulie_node_block> blocks;
    std::span<const uint32_t> changed;
};

/// Scores runs of nodes, from the cluster's columns. `NodeScorer` is the simpler way.
class Scorer : public Plugin {
public:
    static constexpr const char* kId = JOULIE_SCORER_ID;
    static constexpr uint32_t kFlags = 0;

    virtual void filter(const Cluster& /*cluster*/, const Pod& /*pod*/, const Candidates& /*candidates*/) {}
    virtual void score(const Cluster& cluster, const Pod& pod, const Candidates& candidates,
                       std::span<float> scores) = 0;
    virtual void explain(const Cluster& /*cluster*/, const Pod& /*pod*/, Node /*node*/, Writer& /*terms*/) {}
    /// Gives a bit for each GPU that the pod takes on its node, or 0 to leave the choice to others.
    virtual uint64_t choose_gpus(const Cluster& /*cluster*/, const Pod& /*pod*/, Node /*node*/) { return 0; }
    /// A scorer that can tell its best nodes without scoring them all may override this. `best` has a word for each
    /// block.
    virtual void find_best(const Cluster& /*cluster*/, const Pod& /*pod*/, const FeasibleBlocks& /*feasible*/,
                           std::span<uint64_t> /*best*/) {}

    template <class T>
    static joulie_scorer make_table() {
        using detail::self;
        auto table = detail::table_for<joulie_scorer, T>();
        table.flags = T::kFlags;
        if constexpr (detail::overrides(&T::filter, &Scorer::filter)) {
            table.filter = [](void* instance, const joulie_cluster* cluster, const Pod* pod,
                              const Candidates* candidates, const joulie_error* error) {
                return guard(error, [&] { self<T>(instance).filter(Cluster(cluster), *pod, *candidates); });
            };
        }
        table.score = [](void* instance, const joulie_cluster* cluster, const Pod* pod, const Candidates* candidates,
                         float* scores, const joulie_error* error) {
            return guard(error, [&] {
                self<T>(instance).score(Cluster(cluster), *pod, *candidates, {scores, candidates->count});
            });
        };
        table.explain = [](void* instance, const joulie_cluster* cluster, const Pod* pod, uint32_t node,
                           const joulie_writer* out, const joulie_error* error) {
            Writer terms(out);
            return guard(error, [&] { self<T>(instance).explain(Cluster(cluster), *pod, {cluster, node}, terms); });
        };
        if constexpr (detail::overrides(&T::choose_gpus, &Scorer::choose_gpus)) {
            table.choose_gpus = [](void* instance, const joulie_cluster* cluster, const Pod* pod, uint32_t node,
                                   uint64_t* gpu_mask, const joulie_error* error) {
                return guard(error, [&] {
                    *gpu_mask = self<T>(instance).choose_gpus(Cluster(cluster), *pod, {cluster, node});
                });
            };
        }
        if constexpr (detail::overrides(&T::find_best, &Scorer::find_best)) {
            table.find_best = [](void* instance, const joulie_cluster* cluster, const Pod* pod,
                                 const joulie_feasible_nodes* nodes, uint64_t* best, const joulie_error* error) {
                const FeasibleBlocks feasible{{nodes->blocks, nodes->block_count},
                                              {nodes->changed, nodes->changed_count}};
                return guard(error, [&] {
                    self<T>(instance).find_best(Cluster(cluster), *pod, feasible, {best, nodes->block_count});
                });
            };
        }
        return table;
    }
};

/// Scores one feasible node at a time, from 0 to 100.
class NodeScorer : public Scorer {
public:
    virtual double score_node(const Cluster& cluster, const Pod& pod, Node node) = 0;

    void score(const Cluster& cluster, const Pod& pod, const Candidates& candidates, std::span<float> scores) final {
        for (uint32_t i = 0; i < candidates.count; ++i) {
            if (candidates.feasible[i] == 0) continue;
            scores[i] = static_cast<float>(score_node(cluster, pod, cluster.node(candidates.first + i)));
        }
    }
};

}  // namespace joulie
