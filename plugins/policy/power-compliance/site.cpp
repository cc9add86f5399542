#include "site.hpp"

#include <tuple>
#include <utility>

namespace joulie::power {
namespace {

/// After this many time constants, a step of 10 kW is within the 0.1 W at which a cap snaps to its target.
constexpr double kTimeConstantsToSettle = 12;

const Part& part_of(Node node, uint32_t kind) { return kind == JOULIE_CPU ? node.cpu() : *node.gpu(); }
double full_load_w(Node node, uint32_t kind, double cap_w) { return node.predict(kind, 1, cap_w).power_w; }

/// A device that takes no cap counts at its maximum.
Range range_of(Node node, uint32_t kind, double count) {
    if (count == 0) return {};
    const Part& part = part_of(node, kind);
    const bool takes_cap = node.has(kind == JOULIE_CPU ? JOULIE_HAS_RAPL : JOULIE_HAS_GPU_CAP);
    const double least_w = takes_cap ? std::min(part.max_w, full_load_w(node, kind, part.min_cap_w)) : part.max_w;
    return {count * least_w, count * part.max_w};
}

Hardware hardware_of(Node node) {
    const Range cpus = range_of(node, JOULIE_CPU, 1);
    const Range gpus = range_of(node, JOULIE_GPU, node.gpu_count());
    Hardware hardware;
    hardware.ranges[kCpus] = cpus;
    hardware.ranges[kGpus] = gpus;
    hardware.ranges[kWholeNode] = {node.wall_w(cpus.least_w, gpus.least_w), node.max_w()};
    hardware.platform = node.info().platform;
    return hardware;
}

/// The highest cap that keeps one device within `share_w`. That is the share itself unless the part overshoots its
/// caps.
double cap_for(Node node, uint32_t kind, double share_w) {
    const Part& part = part_of(node, kind);
    if (share_w >= part.max_w) return kNoCap;
    double low_w = part.min_cap_w;
    double high_w = std::max(low_w, share_w);
    if (full_load_w(node, kind, high_w) <= share_w * (1 + 1e-12)) return high_w;
    for (int step = 0; step < 50; ++step) {
        const double middle_w = (low_w + high_w) / 2;
        (full_load_w(node, kind, middle_w) <= share_w ? low_w : high_w) = middle_w;
    }
    return low_w;
}

}  // namespace

Site::Site(Topology topology, const Devices& devices, const Cluster& cluster, const std::vector<std::string>& ladder)
    : node_of_(cluster.size(), kNone),
      cluster_node_of_(topology.entities.size(), kNone),
      tree_(survey(std::move(topology), devices, cluster, ladder)),
      capped_as_(cluster_node_of_.size(), tree_.uncapped()),
      circuit_ends_(cluster.size(), cluster.size()) {
    const auto share_feeds = [&](Index a, Index b) {
        if (a == kNone || b == kNone) return a == b;
        const std::vector<Entity>& all = tree_.topology().entities;
        return !all[a].is_metered() && !all[b].is_metered() && all[a].parents == all[b].parents;
    };
    for (uint32_t next = cluster.size(); next-- > 1;)
        circuit_ends_[next - 1] = share_feeds(node_of_[next - 1], node_of_[next]) ? circuit_ends_[next] : next;
}

PowerTree Site::survey(Topology topology, const Devices& devices, const Cluster& cluster,
                       const std::vector<std::string>& ladder) {
    Fleet fleet{{}, std::vector<Index>(topology.entities.size())};
    std::map<std::tuple<uint32_t, uint32_t, std::string, const Devices::Model*>, Index> kinds;
    for (const Index index : topology.nodes) {
        const std::string& name = topology.entities[index].name;
        const std::optional<Node> node = cluster.find(name);
        if (!node) {
            std::vector<std::string> names;
            for (const Node other : cluster.nodes()) names.emplace_back(other.name());
            throw InputError(topology.file + ": the cluster has no node " + quote(name) + suggest(name, names));
        }
        node_of_[node->index()] = index;
        cluster_node_of_[index] = node->index();
        const Devices::Model* model =
            devices.find(topology.entities[index].type_name(), topology.entities[index].model);
        const auto [kind, is_new] = kinds.try_emplace(
            {node->info().type, node->info().controls, topology.scope_of(index), model}, fleet.kinds.size());
        fleet.kind_of[index] = kind->second;
        if (!is_new) continue;
        Hardware& simulated = simulated_.emplace_back(hardware_of(*node));
        const bool is_rated = model != nullptr && model->hardware.is_known();
        Hardware& counted = fleet.kinds.emplace_back(is_rated ? model->hardware : simulated);
        counted.scope = simulated.scope = topology.scope_of(index);
        if (const double rated_w = counted.ranges[kWholeNode].max_w; rated_w < 0.99 * node->max_w()) {
            topology.warnings.add(
                "nodes above their rating",
                fmt::format("{} can draw {:.0f} W, and the budget counts the {:.0f} W of the devices file", name,
                            node->max_w(), rated_w));
        }
        const double tau_s = std::max(node->cpu().cap_tau_s, node->gpu() != nullptr ? node->gpu()->cap_tau_s : 0);
        settling_time_ = std::max(settling_time_, from_seconds(std::min(kTimeConstantsToSettle * tau_s, 1e6)));
    }
    for (const Node node : cluster.nodes()) {
        if (node_of_[node.index()] != kNone) continue;
        topology.warnings.add(
            "nodes outside the tree",
            fmt::format("{} is not in the power tree, so it is neither capped nor counted", node.name()));
    }
    return {std::move(topology), std::move(fleet), ladder};
}

void Site::cap(const Cluster& cluster, Plan& plan, Index node, Index policy) {
    if (std::exchange(capped_as_[node], policy) == policy) return;
    const Node target = cluster.node(cluster_node_of_[node]);
    const Index kind = tree_.fleet().kind_of[node];
    const auto [found, is_new] = caps_.try_emplace({kind, policy}, Caps{kNoCap, kNoCap});
    Caps& caps = found->second;
    if (is_new) {
        const auto shares_w = share_out_w(simulated_[kind], tree_.fleet().kinds[kind], tree_.policy(policy));
        caps.cpu_w = cap_for(target, JOULIE_CPU, shares_w[kCpus]);
        if (target.gpu_count() > 0) caps.gpu_w = cap_for(target, JOULIE_GPU, shares_w[kGpus] / target.gpu_count());
    }
    const char* why = tree_.policy(policy).name.c_str();
    if (target.has(JOULIE_HAS_RAPL)) plan.cap_cpu(target, caps.cpu_w, why);
    if (target.gpu_count() > 0 && target.has(JOULIE_HAS_GPU_CAP)) plan.cap_gpus(target, caps.gpu_w, why);
}

}  // namespace joulie::power
