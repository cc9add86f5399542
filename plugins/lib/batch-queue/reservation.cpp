#include "reservation.hpp"

#include <joulie/first_fit.hpp>

namespace joulie::batch {

Reservation::Reservation(Forecast& forecast, const QueuedJob& job, const Shape& shape, const AllowedNodes& allowed,
                         Time earliest)
    : forecast_(forecast), job_(job), shape_(shape), allowed_(allowed), time_(earliest) {
    shape.pods.size() == 1 ? count_slots(forecast.slots(shape, allowed)) : search_times();
}

void Reservation::count_slots(const Forecast::Slots& slots) {
    const auto needed = static_cast<int64_t>(job_.pods.size());
    spare_slots_ = slots.now - needed;
    for (const auto& [time, gain] : slots.gains) {
        if (time > time_ && spare_slots_ >= 0) return;
        time_ = std::max(time_, time);
        spare_slots_ += gain;
    }
    if (spare_slots_ < 0) time_ = kNever;
    if (time_ == kNever) spare_slots_ = slots.when_empty - needed;
}

void Reservation::search_times() {
    std::vector<Time> times{time_, kNever};
    for (uint32_t node = 0; node < forecast_.node_count(); ++node) {
        if (!allowed_.for_any_pod(node)) continue;
        for (const Forecast::Release& release : forecast_.releases(node))
            times.push_back(std::max(time_, release.time));
    }
    std::ranges::sort(times);
    times.erase(std::unique(times.begin(), times.end()), times.end());
    const auto is_too_early = [&](Time time) {
        time_ = time;
        return !gang_fits();
    };
    time_ = *std::partition_point(times.begin(), times.end() - 1, is_too_early);
}

bool Reservation::gang_fits() const {
    const auto allows = [&](const QueuedPod& pod, uint32_t node) { return allowed_.for_pod(pod.constraint, node); };
    return first_fit(job_.pods, job_.apart, forecast_.node_count(), allows,
                     [&](uint32_t node) { return free_then(node); });
}

Resources Reservation::free_then(uint32_t node) const {
    const auto touched = free_.find(node);
    return touched != free_.end() ? touched->second : forecast_.free_at(node, time_);
}

Resources Reservation::unneeded(uint32_t node) const {
    const Resources& request = shape_.pods.front().request;
    Resources free = free_then(node);
    if (allowed_.for_any_pod(node)) free.add(request, -slots_in(free, request, job_.apart));
    return free;
}

Reservation::Room Reservation::room_for(const Shape& shape, const QueuedJob& other, const QueuePlan& plan) {
    const Shape::Pods& pods = shape.pods.front();
    const auto is_short = [&](Room room) { return room.beside < static_cast<int64_t>(pods.count); };
    for (const auto& [request, constraint, apart, room] : counted_) {
        if (is_short(room) && request.fits_in(pods.request) && constraint == pods.constraint && apart == shape.apart)
            return room;
    }
    const Room room = count_room(shape, plan.nodes_with_room(other.first()));
    if (is_short(room)) counted_.push_back({pods.request, pods.constraint, shape.apart, room});
    return room;
}

/// Pods that fit in what the job does not need are harmless. Any more on a node cost at least one of the spare slots.
Reservation::Room Reservation::count_room(const Shape& shape, const uint64_t* nodes) const {
    const Shape::Pods& pods = shape.pods.front();
    const int64_t spare = std::min<int64_t>(spare_slots_, forecast_.node_count());
    Room room;
    int64_t harmless = 0, most_for_a_slot = 0;
    forecast_.until(nodes, [&](uint32_t node) {
        const int64_t now = most_slots_in(forecast_.free_now(node), pods.request, shape.apart);
        const int64_t beside = std::min(now, slots_in(unneeded(node), pods.request, shape.apart));
        harmless += beside;
        most_for_a_slot = std::max(most_for_a_slot, now - beside);
        room.now += now;
        room.beside = holds() ? std::min(room.now, harmless + spare * most_for_a_slot) : room.now;
        return room.beside >= static_cast<int64_t>(pods.count);
    });
    return room;
}

void Reservation::take(const QueuedJob& other, int sign) {
    const Resources& request = shape_.pods.front().request;
    for (const QueuedPod& member : other.pods) {
        const uint32_t node = member.pod->node;
        if (!allowed_.for_any_pod(node)) continue;
        Resources& free = free_.try_emplace(node, forecast_.free_at(node, time_)).first->second;
        spare_slots_ -= slots_in(free, request, job_.apart);
        free.add(member.request, -sign);
        spare_slots_ += slots_in(free, request, job_.apart);
    }
}

}  // namespace joulie::batch
