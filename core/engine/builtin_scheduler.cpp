// The built-in scheduler: a queue offers pods to the placer, and an allocator may make room for them.

#include "config/keys.hpp"
#include "engine/plugin_queue.hpp"
#include "engine/scheduler.hpp"
#include "engine/sharing.hpp"

namespace joulie::core {
namespace {

/// A filter may depend on the twins, which have come to rest after this long.
constexpr Duration kTimeToRest = kHour;

class BuiltinScheduler final : public Scheduler, private SchedulerContext {
public:
    BuiltinScheduler(const SchedulerContext& context, const Tree& config)
        : SchedulerContext(context),
          allocation_(environment, config["allocator"], cluster),
          placer_(environment, config["scorers"], cluster.options, cluster.table, cluster.capacity),
          schedule_timer_(cluster.events, Stage::kScheduling, [this] { schedule(); }),
          preempt_timer_(cluster.events, Stage::kPreemption, [this] { make_room(); }),
          sharing_(cluster, allocation_, preempt_timer_),
          queue_(make_queue(config["scheduler"])) {
        policies.gate(lifecycle, placer_);
        allocation_.add_filter_to(placer_);
        if (allocation_.active()) cluster.physics.cpu_shares = &sharing_;
        cluster.reserved_pods = [this] { return placer_.in_hand(); };
    }

    void arrive(const Job& job, size_t workload) override {
        if (job.service != nullptr && job.service->load_count > 0) cluster.physics.cpu_shares = &sharing_;
        if (job.service == nullptr || job.service->on_every_node == 0)
            return admit(admission.receive(job, workload), job);
        for (PodState* pod : admission.spread(job, workload)) admit(pod, job);
    }

    void queued(PodState& lead) override {
        queue_->push(lead);
        schedule_timer_.at = cluster.now();
        if (allocation_.contend(lead)) preempt_timer_.at = cluster.now();
    }

    void started(PodGroup pods) override { allocation_.withdraw(*pods[0]); }

    void left(const PodState& pod) override {
        allocation_.show_evictions(pod);
        queue_->left(pod);
        if (!cluster.queued.empty()) node_opened(pod.view.node);
    }

    void node_opened(uint32_t node) override {
        opened_.insert(node);
        schedule_timer_.at = cluster.now();
    }

    void retry() override {
        if (!placer_.has_refused) return;
        retry_ = true;
        schedule_timer_.at = cluster.now();
    }

    bool may_start_later(Duration quiet_for) const override {
        const bool queue_has_plans = !cluster.queued.empty() && to_seconds(queue_->next_call()) <= kMaxSimulatedS;
        return queue_has_plans || (placer_.has_refused && quiet_for < kTimeToRest);
    }

private:
    std::unique_ptr<Queue> make_queue(const Tree& keys) {
        Queue::Start start = [this](PodGroup pods) { lifecycle.start(pods); };
        if (keys["discipline"].text == kDefaultDiscipline)
            return make_default_queue(cluster.table, cluster.constraints, cluster.capacity, placer_, std::move(start));
        return make_plugin_queue(environment, keys, cluster, actions, placer_, std::move(start));
    }

    /// `lead` is null while the job's gang lacks pods.
    void admit(PodState* lead, const Job& job) {
        ++admission.submitted[job.workload_class];
        if (lead == nullptr) return;
        bool fits = admission.schedulable(lead->group());
        if (allocation_.active())
            fits = allocation_.claim(lead->group(), job) && fits && admission.schedulable(lead->group());
        fits ? lifecycle.enqueue(*lead) : lifecycle.reject(*lead);
    }

    void schedule() {
        const bool retry = std::exchange(retry_, false);
        if (retry) placer_.has_refused = false;
        schedule_timer_.at = kNever;
        queue_->schedule(opened_.take(), retry);
        schedule_timer_.at = std::min(schedule_timer_.at, queue_->next_call());
    }

    /// Carries out the allocator's evictions, and lets the pods whose turn it is preempt others.
    void make_room() {
        carry_out_evictions();
        for (PodState* pod : allocation_.take_contenders()) {
            if (pod->status != PodStatus::kQueued) continue;
            const std::vector<PodState*> victims = allocation_.victims_for(*pod);
            if (victims.empty()) continue;
            for (const PodState* victim : victims) evict(*victim, std::string("preempted by ") + pod->view.id);
            schedule();
            // If it has not started, something else is in its way, and more evictions would be as vain.
            allocation_.withdraw(*pod);
            carry_out_evictions();
        }
        preempt_timer_.at = std::min(preempt_timer_.at, allocation_.next_preemption());
    }

    void carry_out_evictions() {
        while (!sharing_.evictions.empty()) {
            for (const auto& [pod, reason] : std::exchange(sharing_.evictions, {})) evict(*pod, reason);
        }
    }

    void evict(const PodState& pod, const std::string& reason) {
        lifecycle.evict(pod, {allocation_.plugin()->name(), reason, 0, Lifecycle::kRequeueDelay});
    }

    Allocation allocation_;
    Placer placer_;
    Timer schedule_timer_, preempt_timer_;
    Sharing sharing_;
    std::unique_ptr<Queue> queue_;
    NodeSet opened_;
    bool retry_ = false;
};

}  // namespace

std::unique_ptr<Scheduler> make_builtin_scheduler(const SchedulerContext& context, const Tree& config) {
    return std::make_unique<BuiltinScheduler>(context, config);
}

}  // namespace joulie::core
