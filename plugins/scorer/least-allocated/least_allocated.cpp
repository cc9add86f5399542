#include <joulie/scorer.hpp>

#include "lib/free-share/free_share.hpp"

namespace {

using joulie::scoring::FreeShare;

class LeastAllocated : public joulie::Scorer {
public:
    static void declare(joulie::Parameters& parameters) {
        parameters.about(
            "Spreads pods, as kube-scheduler does by default.\n"
            "The score is the mean free share of CPU and memory after placement.");
    }
    explicit LeastAllocated(const joulie::Settings& /*settings*/) {}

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
        float free_pct = 0;
        free_share_.score(cluster, pod, node.index(), {&free_pct, 1});
        terms.set("free_pct", free_pct);
    }

private:
    FreeShare free_share_{FreeShare::Aim::kSpread};
};

}  // namespace

JOULIE_PLUGIN("least-allocated", "1.0.0", LeastAllocated)
