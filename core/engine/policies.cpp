#include "engine/policies.hpp"

namespace joulie::core {

Policies::Entry::Entry(Instance& instance, const joulie_policy* functions, Policies& owner)
    : plugin(instance),
      table(functions),
      policies(owner),
      timer(owner.cluster_.events,
            (table->flags & JOULIE_POLICY_BEFORE_OPERATOR) != 0 ? Stage::kControls : Stage::kOperator,
            [this] { policies.reconcile(*this); }) {
    static constexpr auto kSelf = [](void* context) -> Entry& { return *static_cast<Entry*>(context); };
    timer.at = 0;
    plan.context = this;
    plan.control = [](void* context, const Control* control) {
        return kSelf(context).policies.actions_.apply_for(kSelf(context).plugin, *control);
    };
    plan.set_profile = [](void* context, uint32_t node, uint32_t profile, const char* reason) {
        Entry& self = kSelf(context);
        self.plugin.handle_callback(
            [&] { self.policies.cluster_.controls.set_profile(self.plugin.name(), node, profile, reason); });
    };
    plan.limit_grid = [](void* context, double limit_w) {
        Entry& self = kSelf(context);
        self.plugin.handle_callback([&] { self.policies.on_limit_grid(self.plugin, limit_w); });
    };
    plan.retry = [](void* context) { kSelf(context).policies.on_retry(); };
    plan.submit = [](void* context, const Job* const* jobs, uint32_t count, const joulie_error* error) {
        return guard(error, [&] { kSelf(context).policies.on_submit({jobs, count}); });
    };
}

Policies::Policies(Environment& environment, const Tree& entries, Arrivals& arrivals, SimulatedCluster& cluster,
                   Actions& actions)
    : environment_(environment),
      cluster_(cluster),
      actions_(actions),
      power_timer_(cluster.events, Stage::kPower, [this] { report_power(); }) {
    for (const Tree& entry : entries.items) {
        const auto namesakes = std::ranges::count(instances_, entry["plugin"].text, &Instance::name);
        Instance& plugin = instances_.emplace_back(environment, kPolicy, entry, static_cast<uint64_t>(namesakes));
        add(plugin, &plugin.table<joulie_policy>());
    }
    for (const auto& [source, table] : arrivals.active_sources()) add(*source, table);
}

void Policies::add(Instance& plugin, const joulie_policy* table) {
    if (table->reconcile == nullptr) plugin.report_error("its policy has no reconcile function");
    entries_.emplace_back(plugin, table, *this);
    may_refuse_ = may_refuse_ || table->filter != nullptr || table->admit != nullptr;
    if (table->power_changed == nullptr) return;
    cluster_.physics.on_power_changed = [this](uint32_t node) {
        power_changed_.insert(node);
        power_timer_.at = cluster_.now();
    };
}

void Policies::start() {
    for (Entry& policy : entries_) {
        if (policy->start != nullptr) policy.plugin.call(policy->start, view());
    }
}

void Policies::gate(Lifecycle& lifecycle, Placer& placer) {
    for (Entry& policy : entries_) {
        if (policy->hold != nullptr) lifecycle.hold = [this](const PodState& pod) { return hold(pod); };
        if (policy->admit != nullptr) placer.admit = [this](PodGroup pods) { return admit(pods); };
        if (policy->filter == nullptr) continue;
        placer.has_policy_filter = true;
        placer.add_filter(
            [&](const Pod& pod, const joulie_candidates& nodes) {
                policy.plugin.call(policy->filter, view(), &pod, &nodes);
            },
            (policy->flags & JOULIE_POLICY_FILTERS_BY_SIZE) != 0);
    }
}

void Policies::reconcile(Entry& policy) {
    const Time now = cluster_.now();
    ++calls_;
    policy.plan.next_call = next_multiple(now, cluster_.options.operator_interval);
    policy.plan.period_on_change = 0;
    policy.change_call = kNever;
    policy.plugin.call(policy->reconcile, view(), &policy.plan);
    if (policy.plan.next_call <= now) {
        policy.plugin.report_error(
            fmt::format("asked for its next call at {} s; that must be later", to_seconds(policy.plan.next_call)));
    }
    follow_up(policy);
}

void Policies::follow_up(Entry& policy) {
    if (policy.plan.next_call < cluster_.now()) policy.plugin.report_error("asked for a call in the past");
    policy.set_timer();
    cluster_.physics.flush();
}

void Policies::note_change() {
    for (Entry& policy : entries_) {
        if (policy.plan.period_on_change <= 0 || policy.change_call != kNever) continue;
        policy.change_call = next_multiple(cluster_.now(), policy.plan.period_on_change);
        policy.set_timer();
    }
}

Time Policies::next_call() const {
    Time next = kNever;
    for (const Entry& policy : entries_) next = std::min(next, policy.timer.at);
    return next;
}

void Policies::check_job(const Job& job) {
    for (Entry& policy : entries_) {
        if (JOULIE_HAS(joulie_policy, policy, check_job) && policy->check_job != nullptr)
            policy.plugin.call(policy->check_job, &job);
    }
}

Time Policies::hold(const PodState& pod) {
    Time latest = cluster_.now();
    for (Entry& policy : entries_) {
        Time until = cluster_.now();
        if (policy->hold != nullptr) policy.plugin.call(policy->hold, view(), &pod.view, &until);
        latest = std::max(latest, until);
    }
    return latest;
}

const Pod* const* Policies::views_of(PodGroup pods) {
    views_.clear();
    for (const PodState* pod : pods) views_.push_back(&pod->view);
    return views_.data();
}

bool Policies::admit(PodGroup pods) {
    for (Entry& policy : entries_) {
        const char* refusal = nullptr;
        if (policy->admit != nullptr)
            policy.plugin.call(policy->admit, view(), views_of(pods), static_cast<uint32_t>(pods.size()), &refusal);
        if (refusal == nullptr) continue;
        environment_.publish({"refusal", policy.plugin.name().c_str(), pods[0]->view.node, pods[0]->view.id, refusal});
        return false;
    }
    return true;
}

void Policies::started(PodGroup pods) {
    for (Entry& policy : entries_) {
        if (policy->started == nullptr) continue;
        policy.plugin.call(policy->started, view(), views_of(pods), static_cast<uint32_t>(pods.size()), &policy.plan);
        follow_up(policy);
    }
    note_change();
}

void Policies::left(const PodState& pod) {
    for (Entry& policy : entries_) {
        if (policy->ended == nullptr) continue;
        policy.plugin.call(policy->ended, view(), &pod.view, &policy.plan);
        follow_up(policy);
    }
    if (may_refuse_) on_retry();
    note_change();
}

void Policies::report_power() {
    constexpr int kMaxReportsInAnInstant = 1000;
    auto& [instant, reports] = power_reports_;
    reports = std::exchange(instant, cluster_.now()) == cluster_.now() ? reports + 1 : 0;
    const std::vector<uint32_t>& nodes = power_changed_.take();
    for (Entry& policy : entries_) {
        if (policy->power_changed == nullptr) continue;
        if (reports == kMaxReportsInAnInstant)
            policy.plugin.report_error("keeps changing power in answer to its own changes, at one instant");
        policy.plugin.call(policy->power_changed, view(), nodes.data(), static_cast<uint32_t>(nodes.size()),
                           &policy.plan);
    }
    for (Entry& policy : entries_) follow_up(policy);
    // A live client can make any number of changes at one instant, so only an unbroken chain of reports counts.
    if (power_changed_.empty() && cluster_.events.next_time() > cluster_.now()) reports = 0;
}

}  // namespace joulie::core
