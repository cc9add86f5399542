#include <joulie/cluster_backend.hpp>

namespace {

/// The least that a backend can be: it binds each waiting pod to the first node with room.
class FirstFree : public joulie::ClusterBackend {
public:
    static void declare(joulie::Parameters& parameters) {
        parameters.about("Binds pods to the first node with room.");
        parameters.optional<joulie::List>("add", "Node entries to add at the start");
    }
    explicit FirstFree(const joulie::Settings& settings) : settings_(settings) {}

    void start(const joulie::Cluster& /*cluster*/, joulie::BackendPlan& plan) override {
        for (const joulie::Value entry : settings_["add"].items()) {
            try {
                plan.add_nodes(entry);
            } catch (const std::exception& refusal) {
                settings_.host().warn(refusal.what());
            }
        }
    }

    void sync(const joulie::Cluster& cluster, joulie::BackendPlan& plan) override {
        for (const joulie::Pod* pod : cluster.pending(1000)) {
            for (const joulie::Node node : cluster.nodes()) {
                if (node.suits(*pod) && node.free_cpu_cores() >= pod->cpu_cores && plan.bind(*pod, node)) break;
            }
        }
    }

private:
    joulie::Settings settings_;
};

}  // namespace

JOULIE_PLUGIN("first-free", "1.0.0", FirstFree)
