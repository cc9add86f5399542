// The jobs that wait in one partition. A pass looks only at the first few, which are called the window.
#pragma once

#include <map>
#include <set>
#include <tuple>

#include "shape.hpp"

namespace joulie::batch {

/// Whoever is charged for a job. Among jobs of equal priority, those of a lower rank go first.
struct Account {
    size_t rank = 0;
    size_t waiting = 0;  ///< How many of its jobs wait.
};

class PartitionQueue;
struct WaitingJob;

/// Orders jobs by priority, then by their account's rank, and then by arrival.
struct ByTurn {
    bool operator()(const WaitingJob& a, const WaitingJob& b) const;
    bool operator()(const WaitingJob* a, const WaitingJob* b) const { return (*this)(*a, *b); }
};

/// The jobs of one shape in the window.
struct LikeJobs {
    std::set<const WaitingJob*, ByTurn> jobs;
    /// One of them found no room, and since then no node has gained enough for any of its pods.
    bool lack_room = false;
    bool were_in_the_way = false;  ///< One of them has had room, but would have delayed a blocked job.
    Duration shortest = kNever;    ///< None has a shorter walltime.
};

struct WaitingJob {
    Shape shape;
    QueuedJob job;
    int32_t priority;
    Duration walltime;  ///< The longest of its pods'.
    Account* account;
    PartitionQueue* partition;
    mutable std::map<Shape, LikeJobs>::iterator like = {};  ///< It is set while the job is in the window.
};

inline bool ByTurn::operator()(const WaitingJob& a, const WaitingJob& b) const {
    return std::tuple(b.priority, a.account->rank, a.job.sequence) <
           std::tuple(a.priority, b.account->rank, b.job.sequence);
}

class PartitionQueue {
public:
    explicit PartitionQueue(size_t window_size) : window_size_(window_size) {}

    void push(WaitingJob job) { backlog_[job.account].insert(std::move(job)); }

    /// Moves one job into the window, if there is one whose turn has come, and gives it.
    const WaitingJob* promote() {
        const auto next =
            std::ranges::min_element(backlog_, ByTurn(), [](const auto& own) { return &*own.second.begin(); });
        if (next == backlog_.end()) return nullptr;
        Jobs& own = next->second;
        if (window_.size() == window_size_) {
            if (ByTurn()(*window_.rbegin(), *own.begin())) return nullptr;
            push(take(*window_.rbegin()));
        }
        const WaitingJob& job = *window_.insert(window_.end(), own.extract(own.begin()));
        if (own.empty()) backlog_.erase(next);
        job.like = shapes_.try_emplace(job.shape).first;
        job.like->second.jobs.insert(&job);
        job.like->second.shortest = std::min(job.like->second.shortest, job.walltime);
        return &job;
    }

    /// Removes a job from the window.
    WaitingJob take(const WaitingJob& job) {
        job.like->second.jobs.erase(&job);
        if (job.like->second.jobs.empty()) shapes_.erase(job.like);
        return std::move(window_.extract(job).value());
    }

    /// Call it when ranks have changed. Most changes leave the window in order, and `promote` sees to the rest.
    void follow_ranks() {
        for (auto& [shape, like] : shapes_) like.lack_room = false;
        if (std::ranges::is_sorted(window_, ByTurn())) return;
        shapes_.clear();
        while (!window_.empty()) {
            auto job = window_.extract(window_.begin());
            Jobs& own = backlog_[job.value().account];
            own.insert(std::move(job));
        }
    }

    /// Null if the window is empty.
    const WaitingJob* first() const { return window_.empty() ? nullptr : &*window_.begin(); }
    std::map<Shape, LikeJobs>& shapes() { return shapes_; }

private:
    using Jobs = std::set<WaitingJob, ByTurn>;

    size_t window_size_;
    Jobs window_;
    std::map<Shape, LikeJobs> shapes_;
    std::map<const Account*, Jobs> backlog_;  ///< The order within an account does not depend on ranks.
};

}  // namespace joulie::batch
