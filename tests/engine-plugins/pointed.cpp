// A scorer of one point for each core left free, whose room points say what it is told.
// Also a policy that closes every third node.
#include <algorithm>
#include <joulie/policy.hpp>
#include <joulie/scorer.hpp>

namespace {

class Pointed : public joulie::NodeScorer {
public:
    static void declare(joulie::Parameters& parameters) { parameters.required<double>("per_core", "Its room points"); }
    explicit Pointed(const joulie::Settings& settings) : per_core_(settings.get<double>("per_core")) {}

    double score_node(const joulie::Cluster& /*cluster*/, const joulie::Pod& pod, joulie::Node node) override {
        return std::min(100.0, node.free_cpu_cores() - pod.cpu_cores);
    }
    RoomPoints room_points(const joulie::Cluster& /*cluster*/, joulie::Node /*node*/) override {
        return {static_cast<float>(per_core_), 0};
    }

private:
    double per_core_;
};

class TwoInThree : public joulie::Policy {
public:
    void reconcile(const joulie::Cluster& /*cluster*/, joulie::Plan& /*plan*/) override {}
    void filter(const joulie::Cluster& /*cluster*/, const joulie::Pod& /*pod*/,
                const joulie::Candidates& nodes) override {
        for (uint32_t i = 0; i < nodes.count; ++i) {
            if ((nodes.first + i) % 3 == 0) nodes.feasible[i] = 0;
        }
    }
};

}  // namespace

JOULIE_PLUGIN("pointed", "1.0.0", Pointed, TwoInThree)
