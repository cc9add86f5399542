// Each round, waiting pods and then the reserves claim empty nodes. Those are woken, and the rest go to sleep.
#include <joulie/policy.hpp>
#include <map>
#include <numeric>
#include <unordered_map>

#include "exclusions.hpp"
#include "lib/slurm/weight.hpp"
#include "reserve.hpp"
#include "spare_nodes.hpp"
#include "wide_jobs.hpp"

namespace {

using joulie::kNever;
using joulie::Time;
using joulie::sleeping::Types;

/// With more pods waiting than this, all the nodes of their partitions are woken, and no room is sought for each pod.
constexpr size_t kDeepBacklog = 2000;

/// What a full node draws at half load, for each GPU or core of speed 1.
double watts_per_unit(joulie::Node node, bool for_gpu_pods) {
    const double cpu_w = node.predict(JOULIE_CPU, for_gpu_pods ? 0.2 : 0.5, node.cpu().max_cap_w).power_w;
    if (node.gpu() == nullptr) return node.wall_w(cpu_w, 0) / (node.cpu_cores() * node.cpu().speed);
    const double gpus_w =
        node.gpu_count() * node.predict(JOULIE_GPU, for_gpu_pods ? 0.5 : 0, node.gpu()->max_cap_w).power_w;
    const double units = for_gpu_pods ? node.gpu_count() * node.gpu()->speed : node.cpu_cores() * node.cpu().speed;
    return node.wall_w(cpu_w, gpus_w) / units;
}

class IdleSleep : public joulie::Policy {
public:
    static void declare(joulie::Parameters& parameters) {
        parameters.about(
            "Puts empty nodes to sleep, behind a reserve that is sized from recent starts.\n"
            "Pods that fit the same node types share a reserve of whole nodes, of the types that do most for each "
            "watt. Waiting pods wake the nodes that they need.");
        parameters
            .optional<double>("ready_pct", 90,
                              "Of the recent starts that took an empty node, the share that the reserve would have "
                              "served with no wait")
            .unit("%")
            .range(0, 100);
        parameters.optional<int>("min_ready", 1, "Empty nodes of the largest size that are always kept awake")
            .at_least(0);
        parameters.optional<joulie::Period>("history", "24h", "How long a start counts as recent").range(1, 3.2e8);
        parameters.optional<joulie::Period>("sleep_after", "5m", "How long a node must be spare before it sleeps")
            .range(0, 3.2e8);
        parameters
            .optional<joulie::Period>("patience", "10m", "A pod that waits this long wakes every node that suits it")
            .range(0, 3.2e8);
        parameters
            .optional<joulie::Period>("suspend_time",
                                      "Acts as Slurm's SuspendTime: a node that has been idle this long sleeps, and "
                                      "there is no reserve. It replaces ready_pct, min_ready and sleep_after")
            .range(0, 3.2e8);
        parameters.optional<joulie::List>("exclude_nodes",
                                          "Nodes that never sleep, as in Slurm's SuspendExcNodes: `n[01-08]`, or "
                                          "`n[01-08]:2` to keep two of them idle and awake");
        parameters.optional<joulie::List>("exclude_partitions", "Partitions whose nodes never sleep");
        parameters.optional<joulie::Period>("interval", "20s", "How soon it reacts to a change").range(0.1, 86400);
    }

    explicit IdleSleep(const joulie::Settings& settings)
        : keeps_reserves_(!settings["suspend_time"]),
          ready_share_(settings.get<double>("ready_pct") / 100),
          min_ready_(settings.get<uint32_t>("min_ready")),
          history_(settings.duration("history")),
          sleep_after_(settings.duration(keeps_reserves_ ? "sleep_after" : "suspend_time")),
          patience_(settings.duration("patience")),
          interval_(settings.duration("interval")),
          exclusions_(settings["exclude_nodes"], settings["exclude_partitions"]) {}

    void reconcile(const joulie::Cluster& cluster, joulie::Plan& plan) override {
        learn_new_nodes(cluster);
        spare_.gather(cluster, nodes_by_type_);
        due_ = kNever;
        claim_for_waiting_pods(cluster);
        if (keeps_reserves_) claim_reserves(cluster.now());
        wake_claimed(cluster, plan);
        sleep_unclaimed(cluster, plan);
        plan.call_at(due_ == kNever ? kNever : joulie::next_multiple(std::max(due_ - 1, cluster.now()), interval_));
        plan.call_on_change(interval_);
    }

    void started(const joulie::Cluster& cluster, joulie::Pods pods, joulie::Plan& /*plan*/) override {
        learn_new_nodes(cluster);
        std::map<uint32_t, uint32_t> newcomers;
        uint32_t taken = 0;
        const joulie::Pod* taker = nullptr;
        for (const joulie::Pod* pod : pods) {
            waiting_.erase(pod->slot);
            spare_since_[pod->node] = kNever;
            const uint32_t residents = cluster.node(pod->node).pod_count();
            if (residents > pods.size() || ++newcomers[pod->node] < residents) continue;
            ++taken;
            if (taker == nullptr || pod->gpus > taker->gpus) taker = pod;
        }
        if (taker == nullptr || !keeps_reserves_) return;
        const joulie::Duration lead_time = cluster.node(taker->node).info().wake_time + interval_;
        reserves_[types_for(cluster, *taker)].note_taken(cluster.now(), taken, lead_time);
    }

    void summarize(Time /*end*/, joulie::Writer& out) override {
        out.set("sleeps", sleeps_);
        out.set("wakes", wakes_);
    }

private:
    struct Waiting {
        Time submit = kNever;
        Time first_seen = 0;
        Types types;
    };

    /// Pods with few choices claim first.
    struct FewestFirst {
        bool operator()(const Types& a, const Types& b) const {
            return a.size() != b.size() ? a.size() < b.size() : a < b;
        }
    };

    /// Where it acts as Slurm does, it wakes the nodes of lowest weight first.
    double weight_of(joulie::Node node) const { return keeps_reserves_ ? 1 : joulie::slurm::weight_of(node); }

    void learn_new_nodes(const joulie::Cluster& cluster) {
        if (spare_since_.size() == cluster.size()) return;
        for (auto index = static_cast<uint32_t>(spare_since_.size()); index < cluster.size(); ++index) {
            const joulie::Node node = cluster.node(index);
            const std::string_view partitions = node.label(joulie::slurm::kPartitionLabel).value_or("");
            has_partitions_ = has_partitions_ || !partitions.empty();
            const auto [type, is_new] =
                types_.try_emplace({node.info().type, std::string(partitions), weight_of(node)}, types_.size());
            if (is_new) nodes_by_type_.emplace_back();
            nodes_by_type_[type->second].push_back(index);
        }
        exclusions_.locate(cluster);
        if (cluster.now() == 0) exclusions_.check(cluster);
        spare_since_.resize(cluster.size(), kNever);
        waiting_.clear();
        rank_types(cluster);
    }

    void rank_types(const joulie::Cluster& cluster) {
        const auto example = [&](uint32_t type) { return cluster.node(nodes_by_type_[type].front()); };
        Types all(nodes_by_type_.size());
        std::iota(all.begin(), all.end(), 0);
        for (const bool for_gpu_pods : {false, true}) {
            Types& ranked = for_gpu_pods ? for_gpu_pods_ : for_cpu_pods_;
            ranked = all;
            std::ranges::stable_sort(ranked, {}, [&](uint32_t t) {
                return std::pair(weight_of(example(t)), watts_per_unit(example(t), for_gpu_pods));
            });
        }
        const auto size = [&](uint32_t type) {
            return std::pair(example(type).gpu_count(), example(type).gpu_count() > 0 ? 0 : example(type).cpu_cores());
        };
        const auto most = size(std::ranges::max(all, {}, size));
        largest_ = for_gpu_pods_;
        std::erase_if(largest_, [&](uint32_t type) { return size(type) != most; });
        reserves_.try_emplace(largest_);
    }

    /// The types with a node that suits the pod.
    Types types_for(const joulie::Cluster& cluster, const joulie::Pod& pod) const {
        Types types = pod.gpus > 0 ? for_gpu_pods_ : for_cpu_pods_;
        std::erase_if(types, [&](uint32_t type) {
            const std::vector<uint32_t>& nodes = nodes_by_type_[type];
            return pod.gpus > cluster.node(nodes.front()).gpu_count() ||
                   std::ranges::none_of(nodes, [&](uint32_t node) { return cluster.node(node).suits(pod); });
        });
        return types;
    }

    const Waiting& note_waiting(const joulie::Cluster& cluster, const joulie::Pod& pod) {
        Waiting& waiting = waiting_[pod.slot];
        if (waiting.submit != pod.submit) waiting = {pod.submit, cluster.now(), {}};
        if (waiting.types.empty()) waiting.types = types_for(cluster, pod);
        return waiting;
    }

    void claim_for_deep_backlog(const joulie::Cluster& cluster) {
        if (!has_partitions_) return spare_.claim(cluster.size(), for_cpu_pods_);
        for (const joulie::Pod* pod : cluster.pending(SIZE_MAX))
            spare_.claim(cluster.size(), note_waiting(cluster, *pod).types);
    }

    void claim_for_waiting_pods(const joulie::Cluster& cluster) {
        if (cluster.pending_pods(JOULIE_STANDARD) + cluster.pending_pods(JOULIE_PERFORMANCE) > kDeepBacklog) {
            return claim_for_deep_backlog(cluster);
        }
        std::vector<const joulie::Pod*> pending = cluster.pending(kDeepBacklog);
        if (!keeps_reserves_) joulie::sleeping::drop_jobs_that_wait_for_busy_nodes(cluster, pending);
        for (const joulie::Pod* pod : pending) {
            const Waiting& waiting = note_waiting(cluster, *pod);
            // Something that this policy cannot see, such as a scorer's filter, may keep it off the nodes woken for it.
            const Time overdue = waiting.first_seen + patience_;
            if (cluster.now() >= overdue) {
                spare_.claim_all_that_suit(cluster, *pod, waiting.types);
            } else {
                spare_.claim_room_for(cluster, *pod, waiting.types);
                due_ = std::min(due_, overdue);
            }
        }
    }

    void claim_reserves(Time now) {
        for (auto& [types, reserve] : reserves_) {
            reserve.forget_until(now - history_);
            if (reserve.oldest() != kNever) due_ = std::min(due_, reserve.oldest() + history_);
            spare_.claim(std::max(reserve.size(ready_share_), types == largest_ ? min_ready_ : 0), types);
        }
    }

    void wake_claimed(const joulie::Cluster& cluster, joulie::Plan& plan) {
        for (const uint32_t index : spare_.claimed()) {
            spare_since_[index] = kNever;
            const joulie::Node node = cluster.node(index);
            if (node.power_state() != joulie::PowerState::kAsleep) continue;
            if (plan.wake(node, "for a waiting pod or the reserve") == joulie::Result::kApplied) ++wakes_;
        }
    }

    void sleep_unclaimed(const joulie::Cluster& cluster, joulie::Plan& plan) {
        const char* reason = keeps_reserves_ ? "empty, and beyond the reserve" : "idle for suspend_time";
        exclusions_.count_idle(cluster);
        for (const std::vector<uint32_t>& nodes : spare_.unclaimed_by_type()) {
            for (const uint32_t index : nodes) {
                const joulie::Node node = cluster.node(index);
                if (node.power_state() == joulie::PowerState::kAsleep ||
                    node.power_state() == joulie::PowerState::kDown)
                    continue;
                Time& since = spare_since_[index];
                since = std::min(since, cluster.now());
                if (cluster.now() < since + sleep_after_ || node.power_state() == joulie::PowerState::kWaking) {
                    due_ = std::min(due_, since + sleep_after_);
                } else if (exclusions_.release(index) && plan.sleep(node, reason) == joulie::Result::kApplied) {
                    since = kNever;
                    ++sleeps_;
                }
            }
        }
    }

    bool keeps_reserves_;
    double ready_share_;
    uint32_t min_ready_;
    joulie::Duration history_, sleep_after_, patience_, interval_;
    joulie::sleeping::Exclusions exclusions_;

    /// Nodes of the same hardware cannot stand in for each other if their partitions or weights differ.
    std::map<std::tuple<uint32_t, std::string, double>, uint32_t> types_;
    bool has_partitions_ = false;
    std::vector<std::vector<uint32_t>> nodes_by_type_;
    Types for_cpu_pods_, for_gpu_pods_, largest_;
    std::map<Types, joulie::sleeping::Reserve, FewestFirst> reserves_;
    std::unordered_map<uint32_t, Waiting> waiting_;  // by slot
    std::vector<Time> spare_since_;
    joulie::sleeping::SpareNodes spare_;
    Time due_ = kNever;  // of this round: when the next is needed even if no pod comes or goes
    size_t sleeps_ = 0;
    size_t wakes_ = 0;
};

}  // namespace

JOULIE_PLUGIN("idle-sleep", "1.1.0", IdleSleep)
