#include "batch_queue.hpp"

namespace joulie::batch {
namespace {

/// Each pass tries at most this many of the jobs that have stepped aside.
constexpr int kMaxRetried = 100;

constexpr auto kLater = [](const WaitingJob* a, const WaitingJob* b) { return ByTurn()(b, a); };

/// Gives the longest walltime with which a job that starts now ends in time. A job with no walltime never does.
Duration time_left(const Reservation& reservation, Time now) {
    return reservation.time() == kNever ? kNever - 1 : reservation.time() - now;
}

bool are_idle(const AllowedNodes& allowed, const Cluster& cluster) {
    for (const Node node : cluster.nodes()) {
        const bool may_change = node.pod_count() > 0 || node.power_state() == PowerState::kAsleep ||
                                node.power_state() == PowerState::kWaking;
        if (may_change && allowed.for_any_pod(node.index())) return false;
    }
    return true;
}

}  // namespace

void BatchQueue::push_for(Account& account, QueuedJob job) {
    ++account.waiting;
    ++waiting_;
    PartitionQueue& partition = partitions_.try_emplace(job.partition, backfill_depth_ + 1).first->second;
    const int32_t priority = job.first().priority;
    Duration walltime = 0;
    for (const QueuedPod& member : job.pods) walltime = std::max(walltime, member.pod->walltime);
    arrived_.push_back({Shape(job), std::move(job), priority, walltime, &account, &partition});
}

void BatchQueue::follow_ranks() {
    for (auto& [name, partition] : partitions_) partition.follow_ranks();
}

/// Goes through the queues of all partitions together, in the order of the jobs' turns.
void BatchQueue::schedule(const Cluster& cluster, QueuePlan& plan) {
    const bool nodes_changed = forecast_.follow_nodes(cluster, plan);
    if (waiting_ == 0 || start_lone_job(cluster, plan)) return;
    for (WaitingJob& waiting : arrived_) {
        PartitionQueue& partition = *waiting.partition;
        partition.push(std::move(waiting));
    }
    arrived_.clear();
    retry_those_aside(plan);
    for (auto& [name, partition] : partitions_) plan_pass(partition, plan, nodes_changed);
    while (!to_try_.empty()) {
        const WaitingJob* next = to_try_.front();
        for (; !to_try_.empty() && to_try_.front() == next; to_try_.pop_back()) std::ranges::pop_heap(to_try_, kLater);
        attempt(*next, cluster, plan);
    }
    blocked_.clear();
}

/// A job that finds the queue empty need not enter it. If it fails, the pass tries it again.
bool BatchQueue::start_lone_job(const Cluster& cluster, QueuePlan& plan) {
    if (waiting_ > 1 || arrived_.empty() || !plan.shows_room()) return false;
    if (plan.reserve(arrived_.front().job) != Fit::kReserved) return false;
    note_start(arrived_.front(), cluster.now());
    started(cluster, arrived_.front().job);
    arrived_.clear();
    plan.start();
    return true;
}

void BatchQueue::note_start(const WaitingJob& waiting, Time now) {
    for (const QueuedPod& member : waiting.job.pods) forecast_.started(member, now);
    for (Blocked& blocked : blocked_) {
        if (blocked.reservation) blocked.reservation->forget_room();
    }
    --waiting.account->waiting;
    --waiting_;
}

/// Once one of them can start, what held them back has changed, and all take their places in the queue again.
void BatchQueue::retry_those_aside(QueuePlan& plan) {
    const auto can_start = [&](const auto& entry) { return plan.reserve(entry.second.job) == Fit::kReserved; };
    if (std::none_of(aside_.begin(), std::ranges::next(aside_.begin(), kMaxRetried, aside_.end()), can_start)) return;
    plan.cancel();
    for (auto& [turn, waiting] : std::exchange(aside_, {})) {
        PartitionQueue& partition = *waiting.partition;
        partition.push(std::move(waiting));
    }
}

/// The pass begins with the partition's first job.
void BatchQueue::plan_pass(PartitionQueue& partition, const QueuePlan& plan, bool nodes_changed) {
    while (partition.promote() != nullptr) {
    }
    if (partition.first() != nullptr) offer(*partition.first());
    if (!nodes_changed && plan.opened().empty()) return;
    const auto has_gained_room = [&](const Shape::Pods& pods) {
        return std::ranges::any_of(plan.opened(),
                                   [&](uint32_t node) { return pods.request.fits_in(forecast_.free_now(node)); });
    };
    for (auto& [shape, like] : partition.shapes()) {
        if (like.lack_room) like.lack_room = !nodes_changed && std::ranges::none_of(shape.pods, has_gained_room);
    }
}

void BatchQueue::offer(const WaitingJob& waiting) {
    to_try_.push_back(&waiting);
    std::ranges::push_heap(to_try_, kLater);
}

void BatchQueue::attempt(const WaitingJob& waiting, const Cluster& cluster, QueuePlan& plan) {
    const Time now = cluster.now();
    const bool is_first = &waiting == waiting.partition->first();
    LikeJobs& like = waiting.like->second;
    if (!is_first && waiting.walltime > longest_to_try(waiting, plan, now)) return offer_next(like, waiting, plan, now);

    const Fit fit = reserve(waiting, plan);
    like.lack_room = fit == Fit::kNoRoom;
    const Blocked* delayed = fit == Fit::kReserved ? first_delayed_by(waiting, now) : nullptr;
    if (fit == Fit::kReserved && delayed == nullptr) {
        note_start(waiting, now);
        if (const auto next = like.jobs.upper_bound(&waiting); !is_first && next != like.jobs.end()) offer(**next);
        started(cluster, remove(waiting).job);
        return plan.start();
    }
    if (fit == Fit::kReserved) {
        plan.cancel();
        like.were_in_the_way = true;
    }
    if (!is_first) return offer_next(like, waiting, plan, now);

    AllowedNodes allowed(plan, waiting.job);
    if (fit == Fit::kReserved || !are_idle(allowed, cluster))
        return block(waiting, delayed, std::move(allowed), plan, now);
    const std::pair turn(-int64_t{waiting.priority}, waiting.job.sequence);
    aside_.emplace(turn, remove(waiting));
}

Fit BatchQueue::reserve(const WaitingJob& waiting, QueuePlan& plan) {
    const auto& [shape, like] = *waiting.like;
    // The host would place as many pods of a gang as there is room for, before it gave up.
    const bool can_count = plan.shows_room() && shape.pods.size() == 1 && shape.pods.front().count > 1;
    if (like.lack_room || (can_count && !forecast_.may_hold(shape, plan.nodes_with_room(waiting.job.first()))))
        return Fit::kNoRoom;
    return plan.reserve(waiting.job);
}

/// The pass goes on with a job of each shape behind it.
void BatchQueue::block(const WaitingJob& first, const Blocked* delayed, AllowedNodes allowed, const QueuePlan& plan,
                       Time now) {
    const bool waits_for_other = delayed != nullptr && delayed->reservation;
    blocked_.push_back({first, std::move(allowed), waits_for_other ? delayed->reservation->time() : now});
    for (auto& [shape, like] : first.partition->shapes()) offer_next(like, first, plan, now);
}

/// Offers the first of these jobs behind `after` that is short enough to try.
void BatchQueue::offer_next(LikeJobs& like, const WaitingJob& after, const QueuePlan& plan, Time now) {
    if (like.lack_room || *like.jobs.rbegin() == &after) return;
    const Duration longest = longest_to_try(**like.jobs.begin(), plan, now);
    if (like.shortest > longest) return;
    const auto next = std::find_if(like.jobs.upper_bound(&after), like.jobs.end(),
                                   [&](const WaitingJob* other) { return other->walltime <= longest; });
    if (next != like.jobs.end()) return offer(**next);
    like.shortest = std::ranges::min(like.jobs, {}, &WaitingJob::walltime)->walltime;
}

/// Gives the longest walltime with which a job of this one's shape might start, or -1 if it has no room.
Duration BatchQueue::longest_to_try(const WaitingJob& waiting, const QueuePlan& plan, Time now) {
    auto& [shape, like] = *waiting.like;
    if (like.lack_room) return -1;
    const auto count = static_cast<int64_t>(shape.pods.front().count);
    // To place one pod costs little more than to count the room for it.
    if (!plan.shows_room() || shape.pods.size() > 1 || (count == 1 && !like.were_in_the_way)) return kNever;
    Duration longest = kNever;
    for (Blocked& blocked : blocked_) {
        const bool may_share_nodes = blocked.reservation || blocked.waiting.partition == waiting.partition;
        if (!may_share_nodes || blocked.waiting.shape.pods.size() > 1) continue;
        Reservation& reservation = reservation_of(blocked);
        const Reservation::Room room = reservation.room_for(shape, waiting.job, plan);
        like.lack_room = room.now < count;
        if (like.lack_room) return -1;
        if (room.beside < count) longest = std::min(longest, time_left(reservation, now));
    }
    return longest;
}

Reservation& BatchQueue::reservation_of(Blocked& blocked) {
    if (blocked.reservation) return *blocked.reservation;
    return blocked.reservation.emplace(forecast_, blocked.waiting.job, blocked.waiting.shape, blocked.allowed,
                                       blocked.earliest);
}

/// The jobs that move up get their attempt in this pass.
WaitingJob BatchQueue::remove(const WaitingJob& waiting) {
    PartitionQueue& partition = *waiting.partition;
    const bool was_first = &waiting == partition.first();
    WaitingJob removed = partition.take(waiting);
    const WaitingJob* promoted = partition.promote();
    if (const WaitingJob* next = was_first ? partition.first() : promoted) offer(*next);
    return removed;
}

/// Gives the first blocked job that this one would delay, on the nodes that are reserved for it. If there is none, the
/// reservations take note of it.
const BatchQueue::Blocked* BatchQueue::first_delayed_by(const WaitingJob& waiting, Time now) {
    const QueuedJob& job = waiting.job;
    std::vector<Reservation*> outlasted;
    const auto is_delayed = [&](Blocked& blocked) {
        const auto is_in_the_way = [&](const QueuedPod& member) {
            return blocked.allowed.for_any_pod(member.pod->node);
        };
        if (std::ranges::none_of(job.pods, is_in_the_way)) return false;
        if (backfill_depth_ == 0) return true;
        Reservation& reservation = reservation_of(blocked);
        // A job that needs a failed node has no reservation to keep.
        if (waiting.walltime <= time_left(reservation, now) || !reservation.holds()) return false;
        outlasted.emplace_back(&reservation)->take(job, 1);
        return !reservation.holds();
    };
    const auto delayed = std::ranges::find_if(blocked_, is_delayed);
    if (delayed == blocked_.end()) return nullptr;
    for (Reservation* reservation : outlasted) reservation->take(job, -1);
    return &*delayed;
}

}  // namespace joulie::batch
