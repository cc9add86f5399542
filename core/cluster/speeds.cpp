#include "cluster/speeds.hpp"

namespace joulie::core {
namespace {

constexpr std::array<uint32_t, 2> kPartKinds{JOULIE_CPU, JOULIE_GPU};

const PartModel* part_of(const NodeSpec& node, uint32_t kind) {
    return (kind == JOULIE_CPU ? node.type->cpu : node.type->gpu).get();
}

/// Cores, or GPUs.
double count_of(const NodeSpec& node, uint32_t kind) {
    return kind == JOULIE_CPU ? node.info.cpu->cores : node.info.gpu_count;
}

/// Nothing for a part that has no rated speed, or whose node states its own.
std::optional<double> compared_speed(const PartModel* part) {
    return part != nullptr && !part->stated_speed ? part->rated_speed : std::nullopt;
}

/// A running mean, which is exact if all values are the same. It takes in the value so many `times`.
void add_to_mean(double& mean, double& count, double value, double weight, uint32_t times = 1) {
    if (weight == 0) return;
    for (const bool is_whole = weight == std::floor(weight); times > 0 && (mean != value || !is_whole); --times) {
        count += weight;
        mean += (value - mean) * (weight / count);
    }
    count += weight * times;
}

/// Gives the `allowed` nodes from `node` on, in their order.
std::vector<LikeNodes> runs_of_like_nodes(const std::deque<NodeSpec>& nodes, const NodeBits& allowed, uint32_t node) {
    std::vector<LikeNodes> runs;
    for (const NodeSpec* last = nullptr; node < nodes.size(); ++node) {
        if (!allowed.contains(node)) continue;
        if (last == nullptr || last->type != nodes[node].type || last->memory_bytes != nodes[node].memory_bytes)
            runs.push_back({node, 0});
        last = &nodes[node];
        ++runs.back().count;
    }
    return runs;
}

/// 0 if no part of this kind has a speed to compare.
double mean_rated_speed(const std::deque<NodeSpec>& nodes, uint32_t kind) {
    double mean = 0;
    double count = 0;
    for (const NodeSpec& node : nodes) {
        if (const auto speed = compared_speed(part_of(node, kind)))
            add_to_mean(mean, count, *speed, count_of(node, kind));
    }
    return mean;
}

/// A log gives a job one run time, which stands for both its CPU work and its GPU work. Traces round the two.
bool has_one_run_time(const PodState& pod) {
    const double cpu_s = pod.cpu.full_speed_s(pod.cpu.units);
    const double gpu_s = pod.gpu.full_speed_s(pod.gpu.units);
    return std::abs(cpu_s - gpu_s) < 1e-3 * gpu_s;
}

}  // namespace

Speeds::Speeds(const Environment& environment, const Tree& config, const Tree* baseline, NodeFactory& factory)
    : own_(factory),
      baseline_environment_{environment.registry, environment.log, environment.seed, 0, kNever, environment.inputs},
      relative_(config["cluster"]["speeds"].text == "relative") {
    if (relative_) {
        if (baseline != nullptr) baseline_.emplace(baseline_environment_, *baseline);
        uniform_nodes_ = baseline_nodes().size();
        for (const uint32_t kind : kPartKinds) {
            double mean = mean_rated_speed(baseline_nodes(), kind);
            if (mean == 0) mean = mean_rated_speed(own_.nodes(), kind);
            if (mean > 0) units_[kind] = mean;
            const auto differs = [&](const NodeSpec& node) {
                return compared_speed(part_of(node, kind)).value_or(mean) != mean;
            };
            if (std::ranges::any_of(baseline_nodes(), differs)) uniform_nodes_ = 0;
        }
        own_.set_unit_speeds(units_);
    }
    for (const Tree& entry : config["workloads"].items)
        of_workloads_.push_back(read_measured_on(entry["measured_on"], config["cluster"]["speeds"]));
}

PartSpeeds Speeds::read_measured_on(const Tree& models, const Tree& speeds) {
    PartSpeeds rate_per_speed{};
    for (const Tree& model : models.items) {
        if (!model.is_scalar()) model.fail("expected the name of a CPU or GPU, not " + model.shown());
        if (speeds.text == "equal")
            model.fail("with cluster.speeds: equal, all parts are as fast; remove one of the two");
        uint32_t kind = 0;
        const double speed = own_.rated_speed(model, kind);
        if (rate_per_speed[kind] != 0) model.fail("name at most one CPU and one GPU");
        rate_per_speed[kind] = units_[kind] / speed;
    }
    return rate_per_speed;
}

void Speeds::follow_log(std::string_view names, PodGroup pods) const {
    PartSpeeds rate_per_speed{};
    size_t piece = 0;
    for (const std::string_view name : detail::split_selector(names, ',')) {
        if (piece < pods.size()) pods[piece++]->logged_node = own_.find(name);
        const uint32_t node = relative_ ? baseline().find(name) : JOULIE_NONE;
        for (const uint32_t kind : kPartKinds) {
            const PartModel* part = node != JOULIE_NONE ? part_of(baseline_nodes()[node], kind) : nullptr;
            if (part == nullptr) continue;
            const double rate = units_[kind] / compared_speed(part).value_or(units_[kind]);
            rate_per_speed[kind] = std::max(rate_per_speed[kind], rate);
        }
    }
    for (PodState* pod : pods) {
        if (pod->cpu.rate_per_speed == 0) pod->cpu.rate_per_speed = rate_per_speed[JOULIE_CPU];
        if (pod->gpu.rate_per_speed == 0) pod->gpu.rate_per_speed = rate_per_speed[JOULIE_GPU];
    }
}

void Speeds::rate(PodState& pod) const {
    const bool compares = relative_ && uniform_nodes_ != baseline_nodes().size();
    pod.follows_gpu = relative_ && pod.view.service == nullptr && has_one_run_time(pod);
    if (compares) catch_up(*pod.constraint);
    for (const uint32_t kind : kPartKinds) {
        double& rate_per_speed = (kind == JOULIE_CPU ? pod.cpu : pod.gpu).rate_per_speed;
        if (rate_per_speed == 0) rate_per_speed = compares ? 1 / usable_speed(pod, kind) : 1;
    }
}

/// Takes in the baseline's nodes that the constraint has not seen yet.
void Speeds::catch_up(Constraint& constraint) const {
    const std::deque<NodeSpec>& nodes = baseline_nodes();
    if (constraint.baseline_nodes == nodes.size()) return;
    const auto seen = static_cast<uint32_t>(std::exchange(constraint.baseline_nodes, nodes.size()));
    if (!baseline_index_) baseline_index_.emplace(nodes);
    // Only the run's own labels change, and the constraint has followed those.
    const bool is_known = !baseline_ && constraint.only_node == JOULIE_NONE;
    NodeBits allowed = is_known ? constraint.allowed : NodeBits();
    std::vector<LikeNodes> groups = is_known ? baseline_index_->keep_like([](const NodeSpec&) { return true; }, allowed)
                                             : constraint.find_allowed(*baseline_index_, own_.profile_label(), allowed);
    // A mean is rounded at each node, so unlike parts on nodes of one size are taken in the order of the nodes.
    std::map<Resources, const NodeType*> types;
    const auto is_mixed = [&](const LikeNodes& like) {
        const NodeSpec& node = nodes[like.first];
        return types.try_emplace(capacity_of(node), node.type).first->second != node.type;
    };
    if (seen > 0 || std::ranges::any_of(groups, is_mixed)) groups = runs_of_like_nodes(nodes, allowed, seen);
    for (const LikeNodes& like : groups) {
        const NodeSpec& node = nodes[like.first];
        auto& sizes = constraint.baseline_parts;
        const auto found = std::ranges::find(sizes, capacity_of(node), &Constraint::BaselineParts::capacity);
        auto& parts = found != sizes.end() ? *found : sizes.emplace_back(Constraint::BaselineParts{capacity_of(node)});
        for (const uint32_t kind : kPartKinds) {
            const double speed = compared_speed(part_of(node, kind)).value_or(units_[kind]) / units_[kind];
            add_to_mean(parts.mean_speed[kind], parts.count[kind], speed, count_of(node, kind), like.count);
        }
    }
}

/// The mean speed of the baseline's parts that the pod may use, or 1 if it could use none.
double Speeds::usable_speed(const PodState& pod, uint32_t kind) const {
    // How a job is divided depends on the variant's nodes, so the size of a piece rules out no node of the baseline.
    const Resources needs = pod.is_piece() ? Resources{0, 0, pod.request.gpu_devices()} : pod.request;
    double mean = 0;
    double count = 0;
    for (const Constraint::BaselineParts& parts : pod.constraint->baseline_parts) {
        if (needs.fits_in(parts.capacity)) add_to_mean(mean, count, parts.mean_speed[kind], parts.count[kind]);
    }
    return count > 0 ? mean : 1;
}

}  // namespace joulie::core
