// A batch system's queue, with EASY backfilling. In each partition, the first job that does not fit has a reservation.
// A later job may start now if it ends by the reserved time, or if the first job still fits beside it then.
//
// A pass costs by what has changed: jobs of a shape that found no room are not tried again until a node has some,
// and neither are those that would delay the first job on whichever nodes they got.
#pragma once

#include <optional>

#include "partition_queue.hpp"
#include "reservation.hpp"

namespace joulie::batch {

class BatchQueue : public Queue {
public:
    /// A pass looks at up to `backfill_depth` jobs behind the first of each partition. With 0, no job overtakes
    /// another.
    explicit BatchQueue(size_t backfill_depth) : backfill_depth_(backfill_depth) {}

    static void declare_backfill_depth(Parameters& parameters) {
        parameters.optional<int>("backfill_depth", 500, "How many queued jobs of each partition it looks at")
            .range(1, 1e9);
    }

    void push(const Cluster& /*cluster*/, QueuedJob job) override { push_for(everyone_, std::move(job)); }
    void schedule(const Cluster& cluster, QueuePlan& plan) override;
    void left(const Cluster& /*cluster*/, const Pod& pod) override { forecast_.left(pod); }

protected:
    void push_for(Account& account, QueuedJob job);
    /// Call it when the ranks of accounts with waiting jobs have changed, before the next pass.
    void follow_ranks();
    virtual void started(const Cluster& /*cluster*/, const QueuedJob& /*job*/) {}

private:
    /// The first job of a partition that could not start in this pass.
    struct Blocked {
        const WaitingJob& waiting;
        AllowedNodes allowed;
        /// If it has room but would delay another partition's job, this is that job's reserved time.
        Time earliest;
        std::optional<Reservation> reservation = {};  ///< It is worked out once a later job wants one of its nodes.
    };

    bool start_lone_job(const Cluster& cluster, QueuePlan& plan);
    void note_start(const WaitingJob& waiting, Time now);
    void retry_those_aside(QueuePlan& plan);
    void plan_pass(PartitionQueue& partition, const QueuePlan& plan, bool nodes_changed);
    void attempt(const WaitingJob& waiting, const Cluster& cluster, QueuePlan& plan);
    Fit reserve(const WaitingJob& waiting, QueuePlan& plan);
    void block(const WaitingJob& first, const Blocked* delayed, AllowedNodes allowed, const QueuePlan& plan, Time now);
    void offer(const WaitingJob& waiting);
    void offer_next(LikeJobs& like, const WaitingJob& after, const QueuePlan& plan, Time now);
    Duration longest_to_try(const WaitingJob& waiting, const QueuePlan& plan, Time now);
    Reservation& reservation_of(Blocked& blocked);
    WaitingJob remove(const WaitingJob& waiting);
    const Blocked* first_delayed_by(const WaitingJob& waiting, Time now);

    size_t backfill_depth_;
    Account everyone_;
    Forecast forecast_;
    size_t waiting_ = 0;
    std::vector<WaitingJob> arrived_;  ///< These have come since the last pass, and are in no partition's queue yet.
    std::map<std::string, PartitionQueue> partitions_;
    /// These cannot start even while all their nodes are idle, so they would gain nothing from blocking others.
    std::map<std::pair<int64_t, uint64_t>, WaitingJob> aside_;

    // These belong to the present pass.
    std::vector<const WaitingJob*> to_try_;  ///< It is a heap, and may hold a job twice.
    std::list<Blocked> blocked_;
};

}  // namespace joulie::batch
