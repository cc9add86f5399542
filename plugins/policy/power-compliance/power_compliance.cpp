#include <joulie/policy.hpp>

#include "active_tree.hpp"
#include "lib/power-tree/rule.hpp"
#include "lib/power-tree/topology_reader.hpp"
#include "limit_schedule.hpp"
#include "tally.hpp"

namespace joulie::power {
namespace {

Index default_policy(const Settings& settings, const Topology& topology) {
    const Value name = settings["default_policy"];
    const Index policy = name ? topology.find_policy(name.as<std::string>()) : kNone;
    if (name && policy == kNone) name.fail(topology.unknown_policy(name.as<std::string>()));
    return policy;
}

class PowerCompliance : public Policy {
public:
    // A limit then changes, and the default caps apply, before anything reads the cluster at that instant.
    static constexpr uint32_t kFlags = JOULIE_POLICY_BEFORE_OPERATOR | JOULIE_POLICY_FILTERS_BY_SIZE;

    static void declare(Parameters& parameters) {
        parameters.about(
            "Keeps a power tree within its limits: caps each job's nodes, falls back to lower policies, or lets it "
            "wait.");
        parameters.optional<Path>("topology", "The power tree: JSON or YAML in the layout of NVIDIA's DPS");
        declare_rule(
            parameters.optional<Map>("rule", "In place of topology: makes the tree from the cluster").fields());
        parameters.optional<bool>("cooling", false, "The top of the tree carries the facility's cooling too");
        parameters.optional<Path>(
            "devices",
            "Ratings and efficiencies of the tree's models. A node that it lacks counts as the cluster has it");
        declare_bundles(parameters);
        parameters.optional<std::string>("default_policy",
                                         "What a job with no powerPolicy asks for; without it, its node's default");
        parameters.optional<List>("ladder",
                                  "The policies to fall back to, highest first; without it, all by falling demand");
        parameters.optional<bool>("strict", false, "A job waits rather than start with a lower policy");
        parameters
            .optional<std::string>("budget", "caps",
                                   "Admit by what caps allow or by what nodes draw, or admit all and only watch")
            .choices("caps|measured|none");
        parameters
            .optional<double>("margin_pct", 5, "With a measured budget, the part of each limit to keep free (assumed)")
            .unit("%")
            .range(0, 99);
        LimitSchedule::declare(
            parameters.optional<List>("limits", "Changes to limits, and lost feeds, over time").fields());
        parameters.optional<Period>("interval", "60s", "How often held groups all try to step up, and cooling is read")
            .at_least(1);
    }

    explicit PowerCompliance(const Settings& settings)
        : settings_(settings),
          devices_(load_devices(settings.host(), settings.get<std::string>("devices", ""))),
          bundles_(load_bundles(settings)),
          counts_cooling_(settings.get<bool>("cooling")),
          only_watches_(settings.get<std::string>("budget") == "none"),
          interval_(settings.duration("interval")),
          tally_(settings.host()),
          limit_column_(sample_column("power_limit_w", "The limits in force at the top of the power tree")),
          demand_column_(sample_column("power_demand_w", "What the budget counts at the top of the power tree")),
          draw_column_(sample_column("power_draw_w", "What the top of the power tree carries, with its losses")) {
        if (bool(settings["topology"]) == bool(settings["rule"])) settings.fail("give either topology or rule");
        if (settings["topology"])
            adopt(load_topology(settings.host(), settings.get<std::string>("topology"), devices_, bundles_));
    }

    void start(const Cluster& cluster) override {
        if (const Value rule = settings_["rule"]) {
            std::vector<RuleNode> nodes;
            for (const Node node : cluster.nodes()) nodes.push_back({std::string(node.name()), node.gpu_count()});
            adopt(complete_topology(tree_from_rule(rule, nodes, cluster.fixed_load_w()), bundles_));
        }
        const bool is_measured = settings_.get<std::string>("budget") == "measured";
        active_ = std::make_unique<ActiveTree>(std::move(unstarted_), devices_, cluster, settings_, default_policy_,
                                               is_measured);
        if (only_watches_) {
            for (const Index entity : topology().top_down) budget().ledger().lift_limit(entity);
        }
        const Activation activation(*active_->budget, false);
        if (!activation.violations.empty()) throw InputError(activation.failure(topology()));
        for (const std::string& warning : activation.warnings) settings_.host().warn(warning);
        reserve_ = is_measured ? settings_.get<double>("margin_pct") / 100 : 0;
        for (const Index entity : topology().top_down) set_budget(entity, topology().entities[entity].limit_w);
        next_change_ = schedule_->next_change(-1);
        active_->monitor.observe_all(cluster.now());
    }

    void reconcile(const Cluster& cluster, Plan& plan) override {
        const Time now = cluster.now();
        bool may_have_room = settle(now);
        if (now >= next_change_) {
            change_limits(cluster);
            may_have_room = true;
        }
        if (follow_cooling(cluster)) may_have_room = true;
        if (now >= next_pass_) {
            active_->groups.raise_all();
            next_pass_ = kNever;
            may_have_room = true;
        }
        if (may_have_room && tally_.anyone_waits()) plan.retry();
        carry_out(cluster, plan);
    }

    void check_job(const Job& job) override { active_->admission.requested_policy(job.power_policy, job.id); }

    void filter(const Cluster& cluster, const Pod& pod, const Candidates& candidates) override {
        const uint32_t closed = active_->admission.filter(cluster, pod, candidates);
        if (closed == kNone || !tally_.denied(pod, cluster.now()) || !settings_.host().wants_events()) return;
        settings_.host().event("power-refusal", closed, pod.id, active_->admission.why_filtered(cluster, pod, closed));
    }

    std::string admit(const Cluster& cluster, Pods pods) override {
        if (active_->admission.always_admits(cluster, pods)) return {};
        std::string refusal = active_->admission.refusal(active_->admission.request(cluster, pods));
        if (!refusal.empty()) {
            for (const Pod* pod : pods) tally_.denied(*pod, cluster.now());
        }
        return refusal;
    }

    void started(const Cluster& cluster, Pods pods, Plan& plan) override {
        if (!active_->admission.only_joins(cluster, pods)) form_group(cluster, pods, plan);
        count_start(pods, cluster.now());
    }

    void ended(const Cluster& cluster, const Pod& pod, Plan& plan) override {
        const bool is_empty = cluster.node(pod.node).pod_count() == 0;
        if (!is_empty && active_->measured == nullptr) return;
        const Index node = active_->site.node_of(pod.node);
        if (node == kNone) return;
        // Pods that end together have all left before the first is announced.
        const bool was_last = is_empty && budget().is_grouped(node);
        settle(cluster.now());
        if (active_->measured != nullptr) active_->measured->set_draw(node, cluster.node(pod.node).power_w());
        if (was_last) active_->groups.release(node);
        active_->groups.raise_first_in_line();
        if (active_->groups.can_rise()) ask_for_pass(cluster.now());
        carry_out(cluster, plan);
    }

    void power_changed(const Cluster& cluster, std::span<const uint32_t> nodes, Plan& plan) override {
        const bool fell = active_->draws.note(cluster, nodes);
        // The end of an excursion is an event, which must come in its turn.
        if (settings_.host().wants_events()) active_->draws.flush();
        draw_column_.set(0, with_cooling_w(active_->draws.total_w()));
        if (active_->measured == nullptr) return;
        for (const uint32_t changed : nodes) {
            const Index node = active_->site.node_of(changed);
            if (node != kNone) active_->measured->set_draw(node, cluster.node(changed).power_w());
        }
        if (fell && (tally_.anyone_waits() || active_->groups.can_rise())) ask_for_pass(cluster.now());
        carry_out(cluster, plan);
    }

    void summarize(Time end, Writer& out) override {
        out.set("budget", settings_["budget"]);
        tally_.summarize(tree(), end, out);
        out.set("steps_down", active_->groups.steps_down());
        out.set("steps_up", active_->groups.steps_up());
        active_->draws.flush();
        active_->monitor.summarize(end, budget().ledger(), out);
    }

    void metrics(Metrics& out) override {
        if (!active_) return;
        const Groups& groups = active_->groups;
        tally_.metrics(out);
        out.add("power_groups", "Resource groups", static_cast<double>(groups.count()));
        out.add("power_steps_down_total", "Rungs that limits took from running groups",
                static_cast<double>(groups.steps_down()));
        out.add("power_steps_up_total", "Rungs that running groups got back", static_cast<double>(groups.steps_up()));
        active_->draws.flush();
        active_->monitor.metrics(budget().ledger(), out);
    }

private:
    const PowerTree& tree() const { return active_->site.tree(); }
    const Topology& topology() const { return tree().topology(); }
    Budget& budget() const { return *active_->budget; }

    void adopt(Topology tree) {
        unstarted_ = std::move(tree);
        default_policy_ = default_policy(settings_, unstarted_);
        schedule_.emplace(settings_["limits"], unstarted_);
        for (const Entity& entity : unstarted_.entities) {
            if (!counts_cooling_ || !entity.parents.empty() || entity.cooling_limit_w == kUnlimited) continue;
            settings_["cooling"].fail(quote(entity.name) +
                                      " would count cooling against its CoolingLimit; put that on an entity below it");
        }
    }

    /// Gives the budget what the entity's limit leaves for nodes and static loads.
    void set_budget(Index entity, double limit_w) {
        if (only_watches_) return;
        const bool is_root = topology().entities[entity].parents.empty();
        budget().ledger().set_limit(entity, is_root ? active_->monitor.cooling().without_w(limit_w) : limit_w,
                                    reserve_);
    }

    /// For a load on the whole top of the tree.
    double with_cooling_w(double load_w) const {
        const Cooling& cooling = active_->monitor.cooling();
        return cooling.with_w(load_w) + cooling.fixed_w * static_cast<double>(budget().ledger().roots().size() - 1);
    }

    /// Takes in the facility's last period, and says whether cooling has changed.
    bool follow_cooling(const Cluster& cluster) {
        if (!counts_cooling_) return false;
        const std::vector<Index>& roots = budget().ledger().roots();
        const double fixed_w = cluster.cooling_w(0);
        const Cooling cooling{fixed_w / static_cast<double>(roots.size()), (cluster.cooling_w(1e6) - fixed_w) / 1e6};
        if (cooling == active_->monitor.cooling()) return false;
        active_->draws.flush();
        active_->monitor.cooling() = cooling;
        for (const Index root : roots) set_budget(root, active_->monitor.draws().limit_w(root));
        if (is_short_ || !budget().ledger().violations().empty()) {
            change_limits(cluster, is_short_);
        } else {
            active_->monitor.observe_all(cluster.now());
            draw_column_.set(0, with_cooling_w(active_->draws.total_w()));
            if (active_->groups.can_rise()) ask_for_pass(cluster.now());
        }
        return true;
    }

    Column sample_column(const char* name, const char* help) const {
        return settings_.host().add_column(JOULIE_SAMPLE_COLUMN, name, help);
    }

    void ask_for_pass(Time now) { next_pass_ = std::min(next_pass_, next_multiple(now, interval_)); }

    /// Moves a measured budget's clock, and says whether that freed anything that it had set aside.
    bool settle(Time now) {
        if (active_->measured == nullptr) return false;
        const bool frees = active_->measured->next_expiry() <= now;
        active_->measured->advance(now);
        if (frees && active_->groups.can_rise()) ask_for_pass(now);
        return frees;
    }

    void form_group(const Cluster& cluster, Pods pods, Plan& plan) {
        settle(cluster.now());
        const Request& request = active_->admission.request(cluster, pods);
        Grant grant = budget().request(request);
        // A cluster backend may start pods without asking. They get the lowest policy that there is.
        if (grant.applied == kNone) {
            if (grant.attempts.empty()) grant = {grant.nodes, {tree().node_defaults()}, {{tree().node_defaults(), {}}}};
            grant.applied = grant.attempts.back().policy;
        } else if (grant.attempts.size() > 1) {
            tally_.fell_back(tree(), *pods.front(), grant, cluster.now());
        }
        active_->groups.add(request, std::move(grant), pods.front()->priority);
        carry_out(cluster, plan);
    }

    void count_start(Pods pods, Time now) {
        const Index requested = active_->admission.requested_policy(*pods.front());
        const Duration wait = now - std::min(now, tally_.stop_waiting(pods));
        for (const Pod* pod : pods) {
            const Index node = active_->site.node_of(pod->node);
            const Index applied = node == kNone ? kNone : budget().policy_of(node);
            const bool fell_back = node != kNone && tree().demand_w(node, applied) < tree().demand_w(node, requested);

            tally_.started(tree(), *pod, applied, fell_back, wait);
        }
    }

    void change_limits(const Cluster& cluster, bool has_warned = false) {
        LimitSchedule::State state = schedule_->at(cluster.now(), topology());
        next_change_ = schedule_->next_change(cluster.now());
        active_->draws.flush();
        Ledger& draws = active_->monitor.draws();
        for (const auto& [entity, limit_w] : state.limits_w) {
            set_budget(entity, limit_w);
            draws.set_limit(entity, limit_w);
        }
        if (state.lost != lost_) {
            lost_ = std::move(state.lost);
            draws.rewire(Wiring(topology(), lost_));
            budget().ledger().rewire(draws.wiring());
            active_->draws.follow_wiring();
        }
        active_->monitor.observe_all(cluster.now());
        draw_column_.set(0, with_cooling_w(active_->draws.total_w()));
        active_->groups.rebalance(state.is_lowered, [&](Index node) { return top_priority(cluster, node); });
        const std::vector<Shortfall> left = budget().ledger().violations();
        is_short_ = !left.empty();
        active_->admission.set_short_somewhere(is_short_);
        if (!is_short_ || has_warned) return;
        settings_.host().warn(
            fmt::format("at {} s, even at the foot of the ladder, {}; no job starts under it meanwhile",
                        to_seconds(cluster.now()), left.front().describe(topology())));
    }

    int32_t top_priority(const Cluster& cluster, Index index) const {
        const Node node = cluster.node(active_->site.cluster_node_of(index));
        int32_t top = INT32_MIN;
        for (uint32_t pod = 0; pod < node.pod_count(); ++pod) top = std::max(top, node.pod(pod).priority);
        return top;
    }

    /// Brings caps, columns and the next call in line with the budget.
    void carry_out(const Cluster& cluster, Plan& plan) {
        active_->groups.drain_changed([&](Index node) {
            active_->admission.policy_changed(node);
            active_->site.cap(cluster, plan, node, budget().policy_of(node));
        });
        double limit_w = 0;
        double demand_w = 0;
        for (const Index root : budget().ledger().roots()) {
            demand_w += budget().ledger().total_w(root);
            const bool is_lost = std::binary_search(lost_.begin(), lost_.end(), root);
            limit_w += is_lost ? 0 : active_->monitor.draws().limit_w(root);
        }
        limit_column_.set(0, std::isfinite(limit_w) ? limit_w : std::nan(""));
        demand_column_.set(0, with_cooling_w(demand_w));
        const Time expiry = active_->measured != nullptr ? active_->measured->next_expiry() : kNever;
        const Time cooling = counts_cooling_ ? next_multiple(cluster.now(), interval_) : kNever;
        plan.call_at(std::max(cluster.now() + 1, std::min({next_change_, next_pass_, expiry, cooling})));
    }

    Settings settings_;
    Devices devices_;
    Bundles bundles_;
    bool counts_cooling_;
    bool only_watches_;
    Duration interval_;
    Tally tally_;
    Column limit_column_;
    Column demand_column_;
    Column draw_column_;

    Topology unstarted_;  ///< until `start` moves it into `active_`
    Index default_policy_ = kNone;
    std::optional<LimitSchedule> schedule_;
    std::unique_ptr<ActiveTree> active_;
    bool is_short_ = false;  ///< whether some limit is broken even at the foot of the ladder
    double reserve_ = 0;
    std::vector<Index> lost_;  ///< sorted
    Time next_change_ = kNever;
    Time next_pass_ = kNever;
};

}  // namespace
}  // namespace joulie::power

JOULIE_PLUGIN("power-compliance", "1.0.0", joulie::power::PowerCompliance)
