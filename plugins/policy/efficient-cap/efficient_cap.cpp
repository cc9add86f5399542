#include <algorithm>
#include <bit>
#include <cmath>
#include <joulie/policy.hpp>
#include <optional>
#include <vector>

namespace {

/// Caps are worked out once for each whole percent of utilisation.
constexpr int kLoadSteps = 100;
constexpr int kCapSteps = 200;

/// The cap with the least energy for each unit of work, among those that keep `least_speed`.
double best_cap_w(joulie::Node node, double load, double least_speed) {
    const joulie::Part& gpu = *node.gpu();
    // A slower GPU also keeps its share of the rest of the node running for longer.
    const double cpu_w = node.cpu().idle_w;
    const auto energy = [&](joulie::Prediction at) {
        return node.wall_w(cpu_w, node.gpu_count() * at.power_w) / at.speed;
    };

    const joulie::Prediction uncapped = node.predict(JOULIE_GPU, load, gpu.max_cap_w);
    double best_w = joulie::kNoCap;
    double least_energy = energy(uncapped);
    for (int step = 1; step <= kCapSteps; ++step) {
        const double cap_w = gpu.max_cap_w - (gpu.max_cap_w - gpu.min_cap_w) * step / kCapSteps;
        const joulie::Prediction capped = node.predict(JOULIE_GPU, load, cap_w);
        if (capped.speed < least_speed * uncapped.speed) break;
        if (energy(capped) >= least_energy) continue;
        least_energy = energy(capped);
        best_w = cap_w;
    }
    return best_w;
}

class EfficientCap : public joulie::Policy {
public:
    static void declare(joulie::Parameters& parameters) {
        parameters.about(
            "Caps each busy GPU where its work costs least energy, within a loss of speed for each class.\n"
            "A shared GPU follows the stricter limit of its pods.");
        parameters.optional<double>("performance_loss_pct", 2, "The most throughput that a performance pod's GPU loses")
            .unit("%")
            .range(0, 90);
        parameters.optional<double>("standard_loss_pct", 8, "The most throughput that a standard pod's GPU loses")
            .unit("%")
            .range(0, 90);
    }

    explicit EfficientCap(const joulie::Settings& settings)
        : least_speed_{1 - settings.get<double>("standard_loss_pct") / 100,
                       1 - settings.get<double>("performance_loss_pct") / 100, 0} {}

    void reconcile(const joulie::Cluster& /*cluster*/, joulie::Plan& plan) override { plan.call_at(joulie::kNever); }

    void started(const joulie::Cluster& cluster, joulie::Pods pods, joulie::Plan& plan) override {
        for (const joulie::Pod* pod : pods) cap_gpus_of(*pod, cluster.node(pod->node), plan);
    }

    /// A GPU that falls empty keeps its cap until its next pod: an idle one draws the same under any.
    void ended(const joulie::Cluster& cluster, const joulie::Pod& pod, joulie::Plan& plan) override {
        if (is_fraction(pod)) cap_gpus_of(pod, cluster.node(pod.node), plan);
    }

private:
    static bool is_fraction(const joulie::Pod& pod) { return pod.gpus > 0 && pod.gpus < 1; }

    void cap_gpus_of(const joulie::Pod& pod, joulie::Node node, joulie::Plan& plan) {
        if (pod.gpu_mask == 0 || type_of(node) == joulie::kNone) return;
        for (uint64_t mask = pod.gpu_mask; mask != 0; mask &= mask - 1) {
            const auto gpu = static_cast<uint32_t>(std::countr_zero(mask));
            const size_t limit = is_fraction(pod) ? strictest_of_sharers(node, gpu) : pod.workload_class;
            plan.cap_gpu(node, gpu, cap_w(node, node.gpu_utilization(gpu), limit),
                         "least energy for each unit of work");
        }
    }

    size_t strictest_of_sharers(joulie::Node node, uint32_t gpu) const {
        size_t limit = kNoPod;
        for (uint32_t position = 0; position < node.pod_count(); ++position) {
            const joulie::Pod& pod = node.pod(position);
            if ((pod.gpu_mask >> gpu & 1) == 0) continue;
            if (least_speed_.at(pod.workload_class) > least_speed_[limit]) limit = pod.workload_class;
        }
        return limit;
    }

    /// Gives `kNone` for a node that takes no GPU cap. A node's own record is large, and seldom in the CPU's cache.
    uint32_t type_of(joulie::Node node) {
        if (node.index() >= types_.size()) types_.resize(node.index() + 1);
        std::optional<uint32_t>& type = types_[node.index()];
        if (type) return *type;
        caps_w_.resize(std::max<size_t>(caps_w_.size(), node.info().type + 1));
        return type.emplace(node.has(JOULIE_HAS_GPU_CAP) ? node.info().type : joulie::kNone);
    }

    /// `limit` is an index into `least_speed_`.
    double cap_w(joulie::Node node, double load, size_t limit) {
        // Rounded up, since a cap that suits a lighter load would cost more speed than is allowed.
        const double steps = std::min(std::ceil(load * kLoadSteps - 1e-4), double{kLoadSteps});
        double& known = caps_w_[type_of(node)].at(limit).at(static_cast<size_t>(steps));
        if (known == 0) known = best_cap_w(node, steps / kLoadSteps, least_speed_[limit]);
        return known;
    }

    static constexpr size_t kNoPod = 2;
    std::array<double, 3> least_speed_;           // by class, and then for a GPU with no pod
    std::vector<std::optional<uint32_t>> types_;  // by node
    /// By node type, limit and load. A cap is 0 until it is worked out.
    std::vector<std::array<std::array<double, kLoadSteps + 1>, 3>> caps_w_;
};

}  // namespace

JOULIE_PLUGIN("efficient-cap", "1.0.0", EfficientCap)
