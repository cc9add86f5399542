// A queue discipline. See c/queue.h.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "actions.hpp"
#include "c/queue.h"
#include "plugin.hpp"
#include "resources.hpp"

namespace joulie {

struct QueuedPod {
    const Pod* pod;  ///< It is valid until the pod has left its node.
    Resources request;
    uint64_t constraint;  ///< Pods with the same number may use the same nodes.
};

/// One pod, or a gang. A queue keeps it for as long as the job waits.
struct QueuedJob {
    explicit QueuedJob(const joulie_queued_job& job)
        : sequence(job.sequence), partition(job.partition), apart(job.apart != 0), logged_wait(job.logged_wait) {
        for (const auto& [pod, asked, constraint] : std::span(job.pods, job.count))
            pods.push_back({pod, {asked.millicores, asked.memory_bytes, asked.gpu_millionths}, constraint});
    }

    const Pod& first() const { return *pods.front().pod; }

    std::vector<QueuedPod> pods;
    uint64_t sequence;      ///< Its place in the order of arrival.
    std::string partition;  ///< It is empty if the job is bound to none.
    bool apart;             ///< Each pod needs a node of its own.
    Duration logged_wait;   ///< How long it waited on the real cluster, or `kNever` if its log does not say.
};

enum class Fit : uint8_t { kReserved, kNoRoom, kRefused };

/// A queue starts jobs through this. It is valid for the call that it came from.
class QueuePlan : public Actions {
public:
    explicit QueuePlan(joulie_queue_plan* plan) : Actions(plan->context, plan->control), plan_(plan) {}

    /// Starts the job if there is room for it, and tells whether it did.
    bool try_start(const QueuedJob& job) {
        if (reserve(job) != Fit::kReserved) return false;
        start();
        return true;
    }

    /// Holds nodes for the job, so that the queue can look at each pod's `node` before it calls `start` or `cancel`.
    Fit reserve(const QueuedJob& job) { return static_cast<Fit>(plan_->reserve(plan_->context, &job.first())); }
    /// The same, on the nodes that the job had in its log, as far as those are known and have room.
    Fit reserve_as_logged(const QueuedJob& job) {
        return static_cast<Fit>(plan_->reserve_as_logged(plan_->context, &job.first()));
    }
    void start() { plan_->start(plan_->context); }
    void cancel() { plan_->cancel(plan_->context); }

    /// The nodes that have gained room while a job waited, since the last call.
    std::span<const uint32_t> opened() const { return {plan_->opened, plan_->opened_count}; }

    /// Bit n % 64 of word n / 64 tells whether the pod's selector, tolerations, vendor and partition allow node n.
    const uint64_t* allowed_nodes(const Pod& pod) const { return plan_->allowed_nodes(plan_->context, &pod); }
    /// Tells whether the queue may call `nodes_with_room`, and leave out the attempts that must fail.
    bool shows_room() const { return plan_->nodes_with_room != nullptr; }
    /// Gives the nodes that may have room for the pod now, in the same form. It lives until the next call.
    const uint64_t* nodes_with_room(const Pod& pod) const { return plan_->nodes_with_room(plan_->context, &pod); }
    /// It changes when a node is added, fails or is repaired, or when `allowed_nodes` may give something else.
    uint64_t nodes_version() const { return plan_->nodes_version; }

    Resources capacity(uint32_t node) const {
        const joulie_resources all = plan_->capacity(plan_->context, node);
        return {all.millicores, all.memory_bytes, all.gpu_millionths};
    }

    void call_at(Time time) { plan_->next_call = time; }

private:
    joulie_queue_plan* plan_;
};

class Queue : public Plugin {
public:
    static constexpr const char* kId = JOULIE_QUEUE_ID;

    virtual void push(const Cluster& cluster, QueuedJob job) = 0;
    virtual void schedule(const Cluster& cluster, QueuePlan& plan) = 0;
    virtual void left(const Cluster& /*cluster*/, const Pod& /*pod*/) {}

    template <class T>
    static joulie_queue make_table() {
        using detail::self;
        auto table = detail::table_for<joulie_queue, T>();
        table.push = [](void* instance, const joulie_cluster* cluster, const joulie_queued_job* job,
                        const joulie_error* error) {
            return guard(error, [&] { self<T>(instance).push(Cluster(cluster), QueuedJob(*job)); });
        };
        table.schedule = [](void* instance, const joulie_cluster* cluster, joulie_queue_plan* raw,
                            const joulie_error* error) {
            QueuePlan plan(raw);
            return guard(error, [&] { self<T>(instance).schedule(Cluster(cluster), plan); });
        };
        table.left = [](void* instance, const joulie_cluster* cluster, const Pod* pod, const joulie_error* error) {
            return guard(error, [&] { self<T>(instance).left(Cluster(cluster), *pod); });
        };
        return table;
    }
};

}  // namespace joulie
