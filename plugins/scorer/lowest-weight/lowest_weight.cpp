#include <joulie/node_block.hpp>
#include <joulie/scorer.hpp>

#include "lib/free-share/free_share.hpp"
#include "lib/slurm/weight.hpp"

namespace joulie::slurm {
namespace {

using scoring::FreeShare;

/// Each weight has an equal band of the scores, in which the fuller node scores higher.
class LowestWeight : public Scorer {
public:
    static void declare(Parameters& parameters) {
        parameters.about(
            "Packs pods onto the nodes of lowest weight, as Slurm does.\n"
            "A node's weight is its label `slurm/weight`, or else 1. Among nodes of one weight, the fullest wins.");
    }
    explicit LowestWeight(const Settings& /*settings*/) {}

    void score(const Cluster& cluster, const Pod& pod, const Candidates& candidates, std::span<float> scores) override {
        rank_new_nodes(cluster);
        score_run(cluster, pod, candidates.first, scores);
    }

    void find_best(const Cluster& cluster, const Pod& pod, const FeasibleBlocks& feasible,
                   std::span<uint64_t> best) override {
        rank_new_nodes(cluster);
        if (bands_ == 1) return packing_.find_best(cluster, pod, feasible, best);
        float highest = 0;
        size_t first_with_highest = 0;
        for (size_t block = 0; block < best.size(); ++block) {
            std::array<float, kNodesInBlock> scores{};
            score_run(cluster, pod, feasible.blocks[block].first, scores);
            best[block] = 0;
            for (uint64_t nodes = feasible.blocks[block].nodes; nodes != 0; nodes &= nodes - 1) {
                const int place = std::countr_zero(nodes);
                const float own = scores[static_cast<size_t>(place)];
                if (own > highest) {
                    highest = own;
                    first_with_highest = block;
                    best[block] = 0;
                }
                if (own == highest) best[block] |= uint64_t{1} << place;
            }
        }
        std::ranges::fill(best.first(first_with_highest), 0);
    }

    void explain(const Cluster& cluster, const Pod& pod, Node node, Writer& terms) override {
        float used_pct = 0;
        packing_.score(cluster, pod, node.index(), {&used_pct, 1});
        terms.set("node_weight", weight_of(node));
        terms.set("used_pct", used_pct);
    }

private:
    void score_run(const Cluster& cluster, const Pod& pod, uint32_t first, std::span<float> scores) {
        packing_.score(cluster, pod, first, scores);
        if (bands_ == 1) return;
        // Dividing by 101 keeps a full node below an empty one of the next lower weight.
        for (size_t i = 0; i < scores.size(); ++i) scores[i] = (band_[first + i] + scores[i] / 101) * (100 / bands_);
    }

    void rank_new_nodes(const Cluster& cluster) {
        if (weights_.size() == cluster.size()) return;
        for (auto node = static_cast<uint32_t>(weights_.size()); node < cluster.size(); ++node)
            weights_.push_back(weight_of(cluster.node(node)));
        std::vector<double> distinct = weights_;
        std::ranges::sort(distinct);
        distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
        bands_ = static_cast<float>(distinct.size());
        band_.resize(weights_.size() + kNodesInBlock);
        for (size_t node = 0; node < weights_.size(); ++node)
            band_[node] = static_cast<float>(distinct.end() - std::ranges::upper_bound(distinct, weights_[node]));
    }

    FreeShare packing_{FreeShare::Aim::kPack};
    std::vector<double> weights_;
    float bands_ = 1;
    /// For each node, how many of the weights are above its own. It fills whole blocks.
    std::vector<float> band_;
};

}  // namespace
}  // namespace joulie::slurm

JOULIE_PLUGIN("lowest-weight", "1.0.0", joulie::slurm::LowestWeight)
