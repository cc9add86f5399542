// The filter and the score of Joulie's scheduler extender.
//
// The score is linear in what the pod asks for. So all that depends on the twins is folded into three numbers for
// each node when they change, and scoring a node takes two multiplications.
#include <algorithm>
#include <cmath>
#include <joulie/scorer.hpp>
#include <string_view>
#include <vector>

#include "extender_twins.hpp"

namespace {

constexpr float kHeadroomWeight = 0.7F;
constexpr float kCoolingWeight = 0.15F;
constexpr float kPressureWeight = 0.3F;
constexpr float kEcoBonus = 10;
constexpr float kTrendLimit = 25;
constexpr float kNeutralScore = 50;
constexpr joulie::Duration kTwinLifetime = 5 * joulie::kMinute;

/// A pod's marginal power, as a number of cores and of GPUs at their maximum.
struct Load {
    float cores;
    float gpus;
};

Load load_of(const joulie::Pod& pod, bool performance) {
    const double memory_factor = std::min(1 + 0.01 * pod.memory_gib, 1.3);
    return {static_cast<float>(0.7 * pod.cpu_cores * memory_factor),
            static_cast<float>(pod.gpus * (performance ? 0.85 : 0.65))};
}

float held(float value, float least, float most) { return std::min(std::max(value, least), most); }

float headroom_pct(float capped_w, float used_w) { return (capped_w - used_w) * (100 / capped_w); }
float cooling_term(float cooling_stress) { return kCoolingWeight * (100 - cooling_stress); }
float trend_term(float trend_w_per_min, float scale) {
    return -held(trend_w_per_min / scale, -kTrendLimit, kTrendLimit);
}

/// What a standard pod gains or loses by the node's profile.
float profile_term(uint8_t profile, float pressure) {
    return (profile == JOULIE_PROFILE_ECO ? kEcoBonus : 0.0F) -
           (profile == JOULIE_PROFILE_PERFORMANCE ? kPressureWeight * pressure : 0.0F);
}

/// A node's trend counts for more while the whole cluster's power moves fast.
float trend_scale(const joulie_cluster& cluster) { return std::abs(cluster.total_trend_w_per_min) > 500 ? 2 : 6; }

/// The mean of 100 - headroom over performance nodes.
float performance_pressure(const joulie_cluster& cluster) {
    double sum = 0;
    size_t count = 0;
    for (size_t i = 0; i < cluster.node_count; ++i) {
        if (cluster.profile[i] != JOULIE_PROFILE_PERFORMANCE || cluster.capped_w[i] <= 0) continue;
        sum += 100 - cluster.headroom_pct[i];
        ++count;
    }
    return count > 0 ? static_cast<float>(sum / static_cast<double>(count)) : 0;
}

bool twins_are_stale(const joulie_cluster& cluster) { return cluster.twin_time < cluster.now - kTwinLifetime; }

JOULIE_VECTORISED_WIDE void fold_twins(const joulie_cluster cluster, const float* __restrict core_w, float pressure,
                                       float* __restrict performance_base, float* __restrict standard_base,
                                       float* __restrict per_core, float* __restrict per_gpu) {
    const float scale = trend_scale(cluster);
    for (size_t i = 0; i < cluster.node_count; ++i) {
        const float capped_w = cluster.capped_w[i];
        const float base = kHeadroomWeight * headroom_pct(capped_w, cluster.measured_w[i]) +
                           cooling_term(cluster.cooling_stress[i]) + trend_term(cluster.trend_w_per_min[i], scale);
        const float with_profile = base + profile_term(cluster.profile[i], pressure);
        const bool has_twin = capped_w > 0;
        const float per_watt = has_twin ? kHeadroomWeight * (100 / capped_w) : 0;
        performance_base[i] = has_twin ? base : kNeutralScore;
        standard_base[i] = has_twin ? with_profile : kNeutralScore;
        per_core[i] = per_watt * core_w[i];
        per_gpu[i] = per_watt * cluster.gpu_max_w[i];
    }
}

JOULIE_VECTORISED_WIDE void score_run(const float* __restrict base, const float* __restrict per_core,
                                      const float* __restrict per_gpu, Load load, size_t count,
                                      float* __restrict scores) {
    for (size_t i = 0; i < count; ++i) {
        scores[i] = held(base[i] - per_core[i] * load.cores - per_gpu[i] * load.gpus, 0, 100);
    }
}

JOULIE_VECTORISED_WIDE void keep_performance_nodes(const uint8_t* __restrict profile, size_t count,
                                                   uint8_t* __restrict feasible) {
    for (size_t i = 0; i < count; ++i) feasible[i] &= profile[i] == JOULIE_PROFILE_PERFORMANCE ? 1 : 0;
}

class JoulieScorer : public joulie::Scorer {
public:
    static constexpr uint32_t kFlags = JOULIE_SCORER_FILTERS_BY_SIZE;

    static void declare(joulie::Parameters& parameters) {
        parameters.about(
            "Joulie's power-aware placement.\n"
            "Keeps performance pods off eco and draining nodes, steers standard pods to eco nodes, and prefers "
            "nodes with power headroom, little cooling stress and falling power.");
        parameters.optional<bool>(
            "as_extender", false,
            "Score as Joulie's extender does: in whole points, with its operator's cooling stress "
            "and capped power, and taking a pod with no class annotation as standard");
    }

    explicit JoulieScorer(const joulie::Settings& settings) : as_extender_(settings.get("as_extender", false)) {}

    void filter(const joulie::Cluster& cluster, const joulie::Pod& pod, const joulie::Candidates& candidates) override {
        if (!joulie::is_performance(pod)) return;
        keep_performance_nodes(cluster.columns().profile + candidates.first, candidates.count, candidates.feasible);
    }

    void score(const joulie::Cluster& cluster, const joulie::Pod& pod, const joulie::Candidates& candidates,
               std::span<float> scores) override {
        if (twins_are_stale(cluster.columns())) {
            std::ranges::fill(scores, kNeutralScore);
            return;
        }
        refresh(cluster);
        const bool performance = scores_as_performance(pod);
        const std::vector<float>& base = performance ? performance_base_ : standard_base_;
        const size_t first = candidates.first;
        score_run(base.data() + first, per_core_.data() + first, per_gpu_.data() + first, load_of(pod, performance),
                  scores.size(), scores.data());
        if (!as_extender_) return;
        for (float& points : scores) points = std::floor(points);
    }

    void explain(const joulie::Cluster& cluster, const joulie::Pod& pod, joulie::Node node,
                 joulie::Writer& terms) override {
        const joulie_cluster twins = twins_of(cluster);
        const uint32_t i = node.index();
        const bool stale = twins_are_stale(twins) || twins.capped_w[i] <= 0;
        terms.set("stale", stale);
        if (stale) return;
        refresh(cluster);
        const bool performance = scores_as_performance(pod);
        const Load load = load_of(pod, performance);
        const float marginal_w = load.cores * core_w_[i] + load.gpus * twins.gpu_max_w[i];
        const float headroom = headroom_pct(twins.capped_w[i], twins.measured_w[i] + marginal_w);
        terms.set("capped_w", twins.capped_w[i]);
        terms.set("measured_w", twins.measured_w[i]);
        terms.set("marginal_w", marginal_w);
        terms.set("headroom_pct", headroom);
        terms.set("cooling_stress", twins.cooling_stress[i]);
        terms.set("trend_w_per_min", twins.trend_w_per_min[i]);
        terms.set("pressure", pressure_);
        terms.set("headroom_term", kHeadroomWeight * headroom);
        terms.set("cooling_term", cooling_term(twins.cooling_stress[i]));
        terms.set("trend_term", trend_term(twins.trend_w_per_min[i], trend_scale(twins)));
        terms.set("profile_term", performance ? 0 : profile_term(twins.profile[i], pressure_));
    }

private:
    /// Joulie's simulator gives its pods no class annotation, and its extender reads nothing else.
    bool scores_as_performance(const joulie::Pod& pod) const {
        return joulie::is_performance(pod) &&
               (!as_extender_ ||
                std::string_view(pod.pod_template).find("joulie.io/workload-class") != std::string_view::npos);
    }

    joulie_cluster twins_of(const joulie::Cluster& cluster) {
        return as_extender_ ? extender_twins_.of(cluster) : cluster.columns();
    }

    void refresh(const joulie::Cluster& current) {
        if (version_ == current.columns().twin_version && core_w_.size() == current.size()) return;
        const joulie_cluster cluster = twins_of(current);
        version_ = cluster.twin_version;
        for (size_t i = core_w_.size(); i < cluster.node_count; ++i) {
            core_w_.push_back(cluster.cpu_cores[i] > 0 ? cluster.cpu_max_w[i] / cluster.cpu_cores[i] : 0);
        }
        for (auto* column : {&performance_base_, &standard_base_, &per_core_, &per_gpu_}) {
            column->resize(cluster.node_count);
        }
        pressure_ = performance_pressure(cluster);
        fold_twins(cluster, core_w_.data(), pressure_, performance_base_.data(), standard_base_.data(),
                   per_core_.data(), per_gpu_.data());
    }

    bool as_extender_;
    joulie::scoring::ExtenderTwins extender_twins_;
    uint64_t version_ = 0;
    float pressure_ = 0;
    std::vector<float> core_w_;
    std::vector<float> performance_base_, standard_base_;  // the score of a pod that draws nothing
    std::vector<float> per_core_, per_gpu_;                // points lost for each unit of `Load`
};

}  // namespace

JOULIE_PLUGIN("joulie", "1.0.0", JoulieScorer)
