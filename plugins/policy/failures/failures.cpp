// Fails nodes and repairs them, at random or as a trace says.
#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <joulie/format.hpp>
#include <joulie/policy.hpp>
#include <joulie/random.hpp>
#include <queue>

#include "fault_trace.hpp"

namespace joulie::failures {
namespace {

/// The trace of StepFun's 400 GPU servers has 584 faults in 348 days.
constexpr double kMeasuredPer1000NodeDays = 4.2;
/// A job that has one chance in 20 to get through is set back so often in under 1% of runs.
constexpr uint32_t kMaxSetbacksInARow = 100;

struct Event {
    Time time;
    bool is_repair;  ///< Failures go first, so a repair never comes before its own failure.
    uint32_t node;

    auto operator<=>(const Event&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm in version 14
};

class Failures : public Policy {
public:
    static constexpr uint32_t kFlags = JOULIE_POLICY_BEFORE_OPERATOR;

    static void declare(Parameters& parameters) {
        parameters.about("Fails nodes and repairs them, at random or as a trace of faults says.");
        parameters
            .optional<double>("per_1000_node_days",
                              "Failures in 1,000 days of a node that is up; 4.2 if absent, as measured on 400 servers")
            .range(0, 1e6);
        parameters
            .optional<Period>("repair_time", "20h",
                              "A failed node is down so long, unless the trace ends its fault (their measured median)")
            .range(0, 3650 * 86400.0);
        parameters.optional<std::string>("nodes", "*", "A glob over the names of the nodes that may fail");
        parameters.optional<Path>("path", "A trace of faults to replay, in place of random failures");
        parameters
            .optional<int>("trace_nodes",
                           "How many servers a trace of another cluster covers, with those that never failed")
            .range(1, 1'000'000);
    }

    explicit Failures(const Settings& settings)
        : settings_(settings),
          glob_(settings.get<std::string>("nodes")),
          seed_(settings.host().random_seed("failures")),
          repair_time_(settings.duration("repair_time")),
          mean_up_s_(1000 * 86400 / settings.get<double>("per_1000_node_days", kMeasuredPer1000NodeDays)) {
        if (!settings["path"]) {
            if (settings["trace_nodes"]) settings["trace_nodes"].fail("add the path of the trace, or remove this key");
            return;
        }
        if (const Value rate = settings["per_1000_node_days"])
            rate.fail("failures come at a rate or from a trace; remove this key or path");
        const Host host = settings.host();
        const auto path = settings.get<std::string>("path");
        trace_ = host.shared<FaultTrace>(fmt::format("{} {} {}", host.start_unix_s(), repair_time_, path),
                                         [&] { return read_fault_trace(host, path, repair_time_); });
        if (misses_run(settings.host().duration())) throw InputError(no_overlap());
    }

    void start(const Cluster& cluster) override {
        cluster_ = cluster;
        const std::vector<uint32_t> nodes = adopt_nodes(cluster);
        if (nodes.empty() && cluster.size() > 0) settings_["nodes"].fail("no node matches " + quote(glob_));
        if (!trace_) return;
        const auto is_ours = [&](const auto& server) { return cluster.find(server.first).has_value(); };
        if (std::ranges::any_of(trace_->servers, is_ours)) return replay_by_name(cluster, nodes);
        deal_out_servers(nodes);
    }

    void reconcile(const Cluster& cluster, Plan& plan) override {
        adopt_nodes(cluster);
        while (!events_.empty() && events_.top().time <= cluster.now()) {
            const Event event = events_.top();
            events_.pop();
            event.is_repair ? repair(cluster.node(event.node), event.time, plan)
                            : fail(cluster.node(event.node), event.time, plan);
        }
        plan.call_at(events_.empty() ? kNever : events_.top().time);
        // A live run may gain nodes.
        if (!trace_) plan.call_on_change(kHour);
    }

    void summarize(Time end, Writer& out) override {
        // Without a duration, the run's end is known only now. One that was cut short keeps its results.
        if (misses_run(end)) {
            if (!has_jobs()) throw InputError(no_overlap());
            settings_.host().warn(no_overlap());
        }
        double down_s = down_s_;
        for (const NodeFaults& node : nodes_) down_s += node.open > 0 ? to_seconds(end - node.down_since) : 0;
        out.set("failures", failures_);
        out.set("node_down_s", down_s);
        out.map("table_rows", [&] { out.set("failures", "Node failures"); });
    }

private:
    struct NodeFaults {
        Random random;
        uint32_t open = 0;  ///< A trace's faults may overlap, and the node is down until the last has ended.
        Time down_since = 0;
    };

    struct Setbacks {
        Time last_checkpoint = kNever;
        uint32_t count = 0;
    };

    bool misses_run(Time end) const {
        if (!trace_ || !trace_->is_dated || trace_->servers.empty() || failures_ > 0) return false;
        return trace_->extent.end < 0 || trace_->extent.start > end;
    }

    std::string no_overlap() const {
        const auto [start, end] = trace_->extent;
        return fmt::format(
            "{}: no fault falls within the run, for the {} {} {} its start; check the scenario's start and duration",
            settings_.get<std::string>("path"), end < 0 ? "last ends" : "first begins",
            format_span(to_seconds(end < 0 ? -end : start)), end < 0 ? "before" : "after");
    }

    bool has_jobs() const {
        const auto any = [&](uint32_t kind) { return cluster_->running_pods(kind) + cluster_->pending_pods(kind) > 0; };
        return cluster_ && (any(JOULIE_STANDARD) || any(JOULIE_PERFORMANCE));
    }

    /// Random failures never cease, so a run that waits for a job which they always set back would not end.
    void count_setbacks(Node node) {
        for (uint32_t i = 0; i < node.pod_count(); ++i) {
            const Pod& pod = node.pod(i);
            if (pod.service != nullptr) continue;
            Setbacks& setbacks = setbacks_[pod.id];
            if (setbacks.last_checkpoint != pod.last_checkpoint) setbacks = {pod.last_checkpoint};
            if (++setbacks.count < kMaxSetbacksInARow) continue;
            throw InputError(fmt::format(
                "job {} may never end, for {} failures in a row came before it could save its work; give it a {}"
                "checkpoint_interval (checkpointIntervalSec in a trace), or give the scenario a duration",
                quote(pod.id), kMaxSetbacksInARow, pod.checkpoint_interval > 0 ? "shorter " : ""));
        }
    }

    /// Gives the new nodes that may fail. Each draws from a stream of its own name, so variants get the same failures.
    std::vector<uint32_t> adopt_nodes(const Cluster& cluster) {
        std::vector<uint32_t> adopted;
        for (auto index = static_cast<uint32_t>(nodes_.size()); index < cluster.size(); ++index) {
            const char* name = cluster.node(index).name();
            nodes_.push_back({Random(derive_seed(seed_, name))});
            if (fnmatch(glob_.c_str(), name, 0) != 0) continue;
            adopted.push_back(index);
            if (!trace_) draw_outage(index, cluster.now());
        }
        return adopted;
    }

    void draw_outage(uint32_t node, Time up_since) {
        const Duration up = from_seconds(nodes_[node].random.exponential(mean_up_s_));
        if (up != kNever) add_outage(node, up_since + up, repair_time_);
    }

    void add_outage(uint32_t node, Time start, Duration length) {
        events_.push({start, false, node});
        events_.push({start + length, true, node});
    }

    void replay_by_name(const Cluster& cluster, const std::vector<uint32_t>& nodes) {
        std::vector<std::string> unknown;
        for (const auto& [name, outages] : trace_->servers) {
            const std::optional<Node> node = cluster.find(name);
            if (!node) unknown.push_back(name);
            if (!node || !std::ranges::binary_search(nodes, node->index())) continue;
            for (const auto& [start, end] : outages) add_outage(node->index(), start, end - start);
        }
        if (unknown.empty()) return;
        settings_.host().warn(
            fmt::format("the cluster lacks {} of the trace's nodes, such as {}; their faults are left out",
                        unknown.size(), quote(unknown.front())));
    }

    /// Each node plays one server of the trace's cluster, drawn by the seed. If there are more nodes than servers,
    /// each further round plays the trace from a random time, and wraps around.
    void deal_out_servers(const std::vector<uint32_t>& nodes) {
        std::vector<const std::vector<Outage>*> fleet;
        for (const auto& [name, outages] : trace_->servers) fleet.push_back(&outages);
        fleet.resize(fleet_size(nodes.size()));
        Random random(seed_);
        for (size_t left = fleet.size(); left > 1; --left) std::swap(fleet[left - 1], fleet[random.below(left)]);

        const Duration span = trace_->last_event + 1;
        Duration shift = 0;
        for (size_t i = 0; i < nodes.size(); ++i) {
            if (i > 0 && i % fleet.size() == 0)
                shift = static_cast<Duration>(random.below(static_cast<uint64_t>(span)));
            if (fleet[i % fleet.size()] == nullptr) continue;
            for (const auto& [start, end] : *fleet[i % fleet.size()])
                add_outage(nodes[i], (start + shift) % span, end - start);
        }
    }

    size_t fleet_size(size_t nodes) const {
        const size_t named = trace_->servers.size();
        if (const Value stated = settings_["trace_nodes"]) {
            if (stated.as<size_t>() < named) stated.fail(fmt::format("the trace names {} servers; raise this", named));
            return stated.as<size_t>();
        }
        settings_.host().warn(fmt::format(
            "the trace names none of the cluster's nodes, so its faults are dealt out as if it covered {} servers; "
            "state their real number in trace_nodes",
            std::max(named, nodes)));
        return std::max(named, nodes);
    }

    void fail(Node node, Time now, Plan& plan) {
        NodeFaults& faults = nodes_[node.index()];
        if (faults.open++ > 0) return;
        faults.down_since = now;
        ++failures_;
        if (!trace_ && settings_.host().duration() == kNever) count_setbacks(node);
        if (plan.fail(node, trace_ ? "a fault in the trace" : "a random failure") != Result::kApplied)
            settings_.fail("no node can fail while a backend decides which pods run; remove this policy");
    }

    void repair(Node node, Time now, Plan& plan) {
        NodeFaults& faults = nodes_[node.index()];
        if (--faults.open > 0) return;
        down_s_ += to_seconds(now - faults.down_since);
        plan.repair(node, "repaired");
        if (!trace_) draw_outage(node.index(), now);
    }

    Settings settings_;
    std::string glob_;
    uint64_t seed_;
    Duration repair_time_;
    double mean_up_s_;
    std::shared_ptr<const FaultTrace> trace_;

    std::optional<Cluster> cluster_;
    std::map<std::string, Setbacks> setbacks_;  ///< They go by the job's id.
    std::vector<NodeFaults> nodes_;
    std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
    uint64_t failures_ = 0;
    double down_s_ = 0;
};

}  // namespace
}  // namespace joulie::failures

JOULIE_PLUGIN("failures", "1.0.0", joulie::failures::Failures)
