#include <joulie/scorer.hpp>

#include "lib/marginal-power/cheapest_nodes.hpp"

namespace {

using joulie::scoring::busy_cores;

/// What one pod costs on the nodes of one type.
struct Offer {
    float gpu_rise_w;

    float cost_w(uint32_t /*node*/, float cpu_rise_w) const { return gpu_rise_w + cpu_rise_w; }
    float least_cost_w(uint32_t node, float cpu_rise_w) const { return cost_w(node, cpu_rise_w); }
    static bool goes_by_rise_alone() { return true; }
};

class MinPower : public joulie::Scorer {
public:
    static void declare(joulie::Parameters& parameters) {
        parameters.about(
            "Prefers the node whose predicted power rises least.\n"
            "This is the idea of the Workload Allocation Optimizer (WAO). The prediction comes from the hardware "
            "plugins and the pod's utilisation annotations.");
    }

    void score(const joulie::Cluster& cluster, const joulie::Pod& pod, const joulie::Candidates& candidates,
               std::span<float> scores) override {
        power_.learn_new_nodes(cluster);
        const float cores = busy_cores(pod);
        uint32_t type = joulie::kNone;
        float gpu_w = 0;
        for (uint32_t i = 0; i < candidates.count; ++i) {
            if (candidates.feasible[i] == 0) continue;
            const uint32_t node = candidates.first + i;
            if (power_.type_of(node) != type) {
                type = power_.type_of(node);
                gpu_w = power_.gpu_rise_w(type, pod);
            }
            scores[i] = joulie::scoring::score_of_cost(gpu_w + power_.cpu_rise_w(cluster.columns(), node, cores));
        }
    }

    void find_best(const joulie::Cluster& cluster, const joulie::Pod& pod, const joulie::FeasibleBlocks& feasible,
                   std::span<uint64_t> best) override {
        const auto offer_of = [&](uint32_t type) { return Offer{power_.gpu_rise_w(type, pod)}; };
        cheapest_.find(power_, cluster, pod, feasible, offer_of, best);
    }

    void explain(const joulie::Cluster& cluster, const joulie::Pod& pod, joulie::Node node,
                 joulie::Writer& terms) override {
        power_.learn_new_nodes(cluster);
        terms.set("cpu_rise_w", power_.cpu_rise_w(cluster.columns(), node.index(), busy_cores(pod)));
        terms.set("gpu_rise_w", power_.gpu_rise_w(node.info().type, pod));
    }

private:
    joulie::scoring::MarginalPower power_;
    joulie::scoring::CheapestNodes<Offer> cheapest_;
};

}  // namespace

JOULIE_PLUGIN("min-power", "1.0.0", MinPower)
