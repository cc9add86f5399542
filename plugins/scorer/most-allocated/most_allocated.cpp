#include <joulie/scorer.hpp>

#include "lib/free-share/free_share.hpp"

namespace {

using joulie::scoring::FreeShare;

class MostAllocated : public joulie::Scorer {
public:
    static void declare(joulie::Parameters& parameters) {
        parameters.about(
            "Packs pods onto the fullest nodes.\n"
            "The score is the mean used share of CPU, memory and, where the node has them, GPUs after placement.");
    }
    explicit MostAllocated(const joulie::Settings& /*settings*/) {}

    void score(const joulie::Cluster& cluster, const joulie::Pod& pod, const joulie::Candidates& candidates,
               std::span<float> scores) override {
        free_share_.score(cluster, pod, candidates.first, scores);
    }

    void find_best(const joulie::Cluster& cluster, const joulie::Pod& pod, const joulie::FeasibleBlocks& feasible,
                   std::span<uint64_t> best) override {
        free_share_.find_best(cluster, pod, feasible, best);
    }

    void explain(const joulie::Cluster& cluster, const joulie::Pod& pod, joulie::Node node,
                 joulie::Writer& terms) override {
        float used_pct = 0;
        free_share_.score(cluster, pod, node.index(), {&used_pct, 1});
        terms.set("used_pct", used_pct);
    }

private:
    FreeShare free_share_{FreeShare::Aim::kPack};
};

}  // namespace

JOULIE_PLUGIN("most-allocated", "1.0.0", MostAllocated)
