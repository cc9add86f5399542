#include "engine/simulated_cluster.hpp"

#include <joulie/random.hpp>

namespace joulie::core {
namespace {

SimulatedCluster& cluster_of(void* context) { return *static_cast<SimulatedCluster*>(context); }

}  // namespace

SimulatedCluster::SimulatedCluster(Environment& environment, const Tree& config, const Tree* baseline)
    : options(config),
      factory(environment, config),
      speeds(environment, config, baseline, factory),
      constraints(table, factory),
      components(environment, config["components"]),
      physics(events, table, components, options.fixed_load_w),
      telemetry(events, table, physics, derive_seed(environment.seed, "telemetry"), options.operator_interval),
      capacity(table),
      controls(environment, table, factory, constraints, physics) {
    offer_view();
    physics.reserve(factory.nodes());
    physics.watchers.push_back(&capacity.changed);
    environment.cluster = &table.view;
}

void SimulatedCluster::adopt_nodes() {
    for (uint32_t node = table.size(); node < factory.nodes().size(); ++node) {
        table.add(factory.nodes()[node]);
        capacity.add_node();
        constraints.add_node();
        controls.add_node();
        physics.add_node();
        table.on_opened(node);
    }
}

void SimulatedCluster::offer_view() {
    joulie_cluster& view = table.view;
    view.context = this;
    view.pue = 1;
    view.outdoor_c = view.carbon_g_per_kwh = view.price_per_mwh = NAN;

    view.node_state = [](void* context, uint32_t node, joulie_node_state* out) -> int32_t {
        const SimulatedCluster& self = cluster_of(context);
        if (node >= self.table.size()) return 0;
        joulie_node_state state{};
        try {
            self.telemetry.read(node, state);
        } catch (const std::exception&) {
            return 0;
        }
        self.controls.read(node, state);
        copy_sized(state, *out);
        return 1;
    };
    view.device_state = [](void* context, uint32_t node, int32_t device, joulie_device_state* out) -> int32_t {
        const SimulatedCluster& self = cluster_of(context);
        const uint32_t index = static_cast<uint32_t>(device) + 1;
        if (node >= self.table.size() || index > self.physics.node(node).gpu_count) return 0;
        joulie_device_state state{};
        self.telemetry.read(node, index, state);
        copy_sized(state, *out);
        return 1;
    };
    view.utilization = [](void* context, uint32_t node, int32_t device) -> double {
        const SimulatedCluster& self = cluster_of(context);
        const uint32_t index = static_cast<uint32_t>(device) + 1;
        if (node >= self.table.size() || index > self.physics.node(node).gpu_count) return 0;
        self.physics.catch_up(node);
        return self.physics.node(node).model->of(index).utilization(self.physics.device(node, index).load);
    };
    view.predict = [](void* context, uint32_t node, uint32_t kind, double utilization, double cap_w, double* power_w,
                      double* speed) -> int32_t {
        const SimulatedCluster& self = cluster_of(context);
        if (node >= self.table.size() || kind > JOULIE_GPU || kind > self.physics.node(node).gpu_count) return 0;
        try {
            self.physics.node(node).type().model(kind).predict(utilization, cap_w, *power_w, *speed);
            return 1;
        } catch (const std::exception&) {
            return 0;
        }
    };
    view.running_pod = [](void* context, uint32_t node, uint32_t index) -> const Pod* {
        const SimulatedCluster& self = cluster_of(context);
        if (node >= self.table.size()) return nullptr;
        const auto& running = self.physics.node(node).pods;
        if (index < running.size()) return &running[index].pod->view;
        size_t skip = index - running.size();
        for (const PodState* pod : self.reserved_pods()) {
            if (pod->view.node == node && skip-- == 0) return &pod->view;
        }
        return nullptr;
    };
    view.each_pending = [](void* context, int32_t (*visit)(void*, const Pod*), void* user) {
        for (const PodState* pod : cluster_of(context).queued) {
            if (visit(user, &pod->view) == 0) return;
        }
    };
    view.grid_state = [](void* context, joulie_grid_state* out) { copy_sized(cluster_of(context).grid_state(), *out); };
    view.find_node = [](void* context, const char* name) { return cluster_of(context).factory.find(or_empty(name)); };
    view.suits = [](void* context, const Pod* pod, uint32_t node) -> int32_t {
        SimulatedCluster& self = cluster_of(context);
        const PodState* state = self.pods.find(pod);
        return node < self.table.size() && state != nullptr && state->constraint &&
               state->constraint->allowed.contains(node) && state->request.fits_in(capacity_of(self.table.spec(node)));
    };
}

}  // namespace joulie::core
