// A live pod: what it asks for, and how far it has come.
#pragma once

#include <boost/smart_ptr/local_shared_ptr.hpp>
#include <joulie/resources.hpp>
#include <span>
#include <string>

#include "cluster/service_state.hpp"
#include "cluster/work.hpp"

namespace joulie::core {

struct Constraint;
struct PodState;

/// A run has one thread, so the count needs no atomic instructions.
using ConstraintPtr = boost::local_shared_ptr<Constraint>;
using PodGroup = std::span<PodState* const>;

/// Pods that start together and work at one rate.
struct Gang {
    std::vector<PodState*> pods;  ///< They stay live until the last of them has ended.
    size_t unfinished = 0;
    bool one_job = false;  ///< The pods are the pieces of one divided job.
    bool apart = false;    ///< Each needs a node of its own.
    bool rate_is_stale = false;
    /// While some of its nodes follow others in lockstep, these are the pods on the rest. Else it is empty.
    std::vector<PodState*> leaders = {};
    uint64_t phase_changes = 0;         ///< It counts from the last time that its nodes left their lockstep.
    const PodState* slowest = nullptr;  ///< Of the pods with the lowest rate, this one ends last.

    PodGroup pace_setters() const { return leaders.empty() ? pods : leaders; }
};

/// Only `Lifecycle` moves a pod from one of these to another.
enum class PodStatus : uint8_t { kFree, kArriving, kHeld, kQueued, kRunning, kEnded };

struct Evictions {
    uint64_t count = 0;
    double cpu_units_lost = 0;
    double gpu_units_lost = 0;
    double lost_energy_j = 0;
    Duration earlier_runs = 0;  ///< It had a node for this long before them.
    /// It has had so many evictions since the run's count of completions became `completions`.
    uint64_t in_a_row = 0;
    uint64_t completions = 0;
};

/// The terms on which an allocator has a pod scheduled. They are described in joulie_claim.
struct Terms {
    bool reclaimed = false;
    bool may_preempt = false;
    uint64_t group = 0;
    std::unique_ptr<std::string> refusal;
};

struct PodState {
    PodState() = default;
    PodState(const PodState&) = delete;
    PodState& operator=(const PodState&) = delete;

    Work cpu, gpu;
    JobPhase phase = {};                       ///< This is its present load. A constant job has this one phase.
    std::unique_ptr<PhaseCycle> cycle;         ///< It is null for a constant job.
    std::unique_ptr<Checkpoints> checkpoints;  ///< It is null for a job that never pauses.
    double cpu_share = 1;                      ///< It gets this share of the CPU time that it wants.
    double gpu_share = 1;                      ///< Its GPUs work for this share of the time, for lack of CPU time.
    double energy_j = 0;  ///< This is its share of its devices' energy above idle, up to its marks.
    std::shared_ptr<Gang> gang;
    PodStatus status = PodStatus::kFree;
    bool follows_gpu = false;  ///< Its CPU work goes at the speed of its GPU model, and not of its CPU model.
    bool guest = false;        ///< A backend has added it as load, and it is no job in the results.
    uint32_t queued_at = 0;    ///< This is its index in the list of queued pods.
    Pod view = default_pod();

    Resources request;
    ConstraintPtr constraint;
    uint64_t sequence = 0;  ///< This is its place in the order of arrival.
    uint32_t trace_class = JOULIE_STANDARD;
    uint32_t logged_node = JOULIE_NONE;
    Duration logged_wait = kNever;
    Terms terms;
    Evictions evictions;
    std::unique_ptr<ServiceState> service;
    std::string texts;  ///< `view` points into this.

    /// Gives the pods that start with it.
    PodGroup group() const { return gang ? gang->pods : PodGroup(&self_, 1); }
    /// Gives the pods that count as one job with it.
    PodGroup job() const { return is_piece() ? group() : PodGroup(&self_, 1); }
    bool is_piece() const { return gang && gang->one_job; }
    bool keeps_apart() const { return gang && gang->apart; }

    /// Tells whether the scheduler would treat the two the same.
    bool alike(const PodState& other) const {
        return request == other.request && constraint == other.constraint &&
               view.workload_class == other.view.workload_class &&
               std::string_view(view.power_policy) == other.view.power_policy &&
               terms.reclaimed == other.terms.reclaimed && terms.group == other.terms.group;
    }

    bool done() const { return cpu.done && gpu.done; }
    bool works() const { return view.suspended == 0 && view.pause == JOULIE_NO_PAUSE; }
    /// A job with only GPU work keeps its cores busy for as long as that lasts.
    bool uses_cpu() const { return view.suspended == 0 && (!cpu.done || (cpu.units == 0 && !gpu.done)); }
    bool uses_gpus() const { return works() && !gpu.done; }
    /// Gives the time at which one of its works ends, or a pause begins or ends.
    Time next_milestone() const { return std::min({cpu.end, gpu.end, checkpoints ? checkpoints->clock.end : kNever}); }
    Time next_change() const { return std::min(next_milestone(), cycle ? cycle->progress.end : kNever); }

    void set_phase(const JobPhase& next) {
        phase = next;
        cpu.load = view.cpu_cores * phase.cpu_utilization;
        gpu.load = std::min(1.0, view.gpus) * phase.gpu_utilization;
    }

    void set_rates(Time now, double cpu_rate, double gpu_rate) {
        cpu.set_rate(now, cpu_rate);
        gpu.set_rate(now, gpu_rate);
        const double pace = gpu.done ? cpu_rate : gpu_rate;
        if (cycle) cycle->progress.set_rate(now, pace);
        if (!checkpoints) return;
        const bool pauses = view.pause != JOULIE_NO_PAUSE;
        checkpoints->clock.set_rate(now, pauses && view.suspended == 0 ? 1 : pace);
        if (pauses) view.pause_end = checkpoints->clock.end;
    }

private:
    PodState* const self_ = this;
};

/// A place in the order of the queue: by priority, and then by arrival.
struct Turn {
    int32_t priority;
    uint64_t sequence;

    static Turn of(const PodState& pod) { return {pod.view.priority, pod.sequence}; }
    bool operator<(const Turn& other) const {
        return priority != other.priority ? priority > other.priority : sequence < other.sequence;
    }
};

struct QueueOrder {
    bool operator()(const PodState* a, const PodState* b) const { return Turn::of(*a) < Turn::of(*b); }
};

}  // namespace joulie::core
