#include "forecast.hpp"

namespace joulie::batch {
namespace {

constexpr size_t kMaxSlotTables = 64;
/// No gang is larger, and the sum over all nodes cannot overflow.
constexpr int64_t kMaxSlots = int64_t{1} << 32U;

}  // namespace

int64_t slots_in(const Resources& free, const Resources& request, bool apart) {
    if (!request.fits_in(free)) return 0;
    int64_t slots = apart ? 1 : kMaxSlots;
    for (const auto amount : {&Resources::millicores, &Resources::memory_bytes, &Resources::gpu_millionths}) {
        if (request.*amount > 0) slots = std::min(slots, free.*amount / request.*amount);
    }
    return slots;
}

bool Forecast::follow_nodes(const Cluster& cluster, const QueuePlan& plan) {
    if (std::exchange(nodes_version_, plan.nodes_version()) == plan.nodes_version()) return false;
    nodes_.resize(cluster.size());
    capacities_.resize(cluster.size());
    for (const Node node : cluster.nodes()) {
        Resources& capacity = capacities_[node.index()];
        nodes_[node.index()].free.add(capacity, -1);
        // Nobody knows when a failed node comes back, so it offers no room, even to a pod that asks for nothing.
        capacity = node.power_state() == PowerState::kDown ? Resources{-1, -1, -1} : plan.capacity(node.index());
        nodes_[node.index()].free.add(capacity);
    }
    tables_.clear();
    return true;
}

void Forecast::started(const QueuedPod& member, Time now) {
    NodeForecast& node = nodes_[member.pod->node];
    if (member.pod->slot >= running_.size()) running_.resize(size_t{member.pod->slot} + 1);
    const Release& release = running_[member.pod->slot] = {expected_end(*member.pod, now), member.request};
    if (release.time != kNever)
        node.releases.insert(std::ranges::upper_bound(node.releases, release.time, {}, &Release::time), release);
    node.free.add(member.request, -1);
    note_change(member.pod->node);
}

void Forecast::left(const Pod& pod) {
    NodeForecast& node = nodes_.at(pod.node);
    const Release& release = running_.at(pod.slot);
    node.free.add(release.amounts);
    if (release.time != kNever) node.releases.erase(std::ranges::find(node.releases, release));
    note_change(pod.node);
}

void Forecast::note_change(uint32_t node) {
    // A table that is further behind than this is as quickly counted anew.
    if (changes_.size() > 2 * nodes_.size()) {
        changes_.erase(changes_.begin(), changes_.begin() + node_count());
        changes_dropped_ += node_count();
    }
    changes_.push_back(node);
}

Resources Forecast::free_at(uint32_t node, Time time) const {
    if (time == kNever) return capacities_[node];
    Resources free = nodes_[node].free;
    for (const Release& release : nodes_[node].releases) {
        if (release.time > time) break;
        free.add(release.amounts);
    }
    return free;
}

bool Forecast::may_hold(const Shape& shape, const uint64_t* nodes) const {
    const Shape::Pods& pods = shape.pods.front();
    auto lacking = static_cast<int64_t>(pods.count);
    return until(nodes, [&](uint32_t node) {
        return (lacking -= most_slots_in(free_now(node), pods.request, shape.apart)) <= 0;
    });
}

const Forecast::Slots& Forecast::slots(const Shape& shape, const AllowedNodes& allowed) {
    const Shape::Pods& pods = shape.pods.front();
    const auto found = std::ranges::find_if(tables_, [&](const SlotTable& table) {
        return table.request == pods.request && table.constraint == pods.constraint && table.apart == shape.apart;
    });
    if (found != tables_.end()) {
        tables_.splice(tables_.begin(), tables_, found);
    } else {
        if (tables_.size() == kMaxSlotTables) tables_.pop_back();
        tables_.push_front({pods.request, pods.constraint, shape.apart});
    }

    SlotTable& table = tables_.front();
    const auto update = [&](uint32_t node) {
        if (allowed.for_any_pod(node)) recount(table, node);
    };
    if (table.by_node.empty() || table.changes_seen < changes_dropped_) {
        table.by_node.resize(node_count());
        table.all.when_empty = 0;
        for (uint32_t node = 0; node < node_count(); ++node) {
            update(node);
            if (allowed.for_any_pod(node))
                table.all.when_empty += slots_in(capacities_[node], pods.request, shape.apart);
        }
    } else {
        std::ranges::for_each(std::span(changes_).subspan(table.changes_seen - changes_dropped_), update);
    }
    table.changes_seen = changes_dropped_ + changes_.size();
    return table.all;
}

void Forecast::recount(SlotTable& table, uint32_t node) {
    NodeSlots& own = table.by_node[node];
    Resources free = nodes_[node].free;
    int64_t slots = slots_in(free, table.request, table.apart);
    table.all.now += slots - std::exchange(own.now, slots);
    new_gains_.clear();
    for (const Release& release : nodes_[node].releases) {
        free.add(release.amounts);
        const int64_t before = std::exchange(slots, slots_in(free, table.request, table.apart));
        if (slots != before) new_gains_.emplace_back(release.time, slots - before);
    }
    if (new_gains_ == own.gains) return;

    for (const auto& [time, gain] : new_gains_) table.all.gains[time] += gain;
    for (const auto& [time, gain] : own.gains) {
        const auto total = table.all.gains.find(time);
        if ((total->second -= gain) == 0) table.all.gains.erase(total);
    }
    own.gains = new_gains_;
}

}  // namespace joulie::batch
