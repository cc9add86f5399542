#include "physics/lockstep.hpp"

#include <tuple>

#include "physics/physics.hpp"

namespace joulie::core {
namespace {

/// Nodes that differ in temperature alone become alike in time. A try costs about as much as a phase change without
/// lockstep, so the tries come after 1, 4, 16, 64 ... changes.
bool is_time_to_try(uint64_t changes) { return std::has_single_bit(changes) && std::countr_zero(changes) % 2 == 0; }

template <class Readings>
Readings settled(Readings readings, const DeviceModel& model, Time now) {
    readings.settle(model, now);
    return readings;
}

bool are_alike(const Device& leader, const Device& other, const DeviceModel& model, Time now) {
    const auto state_of = [&](Device device) {
        device.energy_j = device.joules_per_load = 0;
        return device;
    };
    if (state_of(leader) == state_of(other)) return true;
    return state_of(settled(leader, model, now)) == state_of(settled(other, model, now));
}

bool are_alike(const PodState& a, const PodState& b) {
    const auto state_of = [](Work work) {
        work.mark = 0;
        return work;
    };
    const auto same_share = [&](const auto& share) { return a.phase.*share.second == b.phase.*share.second; };
    return a.view.cpu_cores == b.view.cpu_cores && a.view.gpus == b.view.gpus && a.view.gpu_mask == b.view.gpu_mask &&
           state_of(a.cpu) == state_of(b.cpu) && state_of(a.gpu) == state_of(b.gpu) && *a.cycle == *b.cycle &&
           std::ranges::all_of(kShares, same_share) && a.follows_gpu == b.follows_gpu && a.cpu_share == b.cpu_share &&
           a.gpu_share == b.gpu_share && (!a.checkpoints || a.checkpoints->clock == b.checkpoints->clock);
}

}  // namespace

std::array<Meter*, 3> Lockstep::meters() const { return {&physics_.meter_, &physics_.above_idle_, &physics_.busy_}; }

void Lockstep::begin_change() {
    std::ranges::transform(meters(), before_.begin(), [](const Meter* meter) { return *meter; });
}

void Lockstep::end_change(Group& group) {
    const Time now = physics_.now();
    auto before = before_.begin();
    for (Meter* meter : meters()) meter->repeat_changes(*before++, std::ssize(group.nodes), now);
    for (NodeSet* watcher : physics_.watchers) {
        for (const uint32_t node : group.nodes) watcher->insert(node);
    }
    const double power_w = physics_.nodes_[group.leader].power_w();
    if (std::exchange(group.since, now) != now) group.peak_w = std::max(group.peak_w, group.power_w);
    if (std::exchange(group.power_w, power_w) == power_w) return;
    for (const uint32_t node : group.nodes) physics_.table_.power_w[node] = power_w;
    if (physics_.on_power_changed) std::ranges::for_each(group.nodes, physics_.on_power_changed);
}

void Lockstep::copy_to(const Group& group, const Follower& follower) {
    NodeState& state = physics_.nodes_[follower.node];
    state = physics_.nodes_[group.leader];
    state.pods[0].pod = follower.pod;
    state.peak_w = std::max(follower.peak_w, group.peak_w);
    for (uint32_t i = 0; i <= state.gpu_count; ++i)
        (physics_.device_at(follower.node, i) = physics_.device(group.leader, i)).energy_j += follower.ahead_j[i];
    state.platform.energy_j += follower.ahead_j.back();

    const PodState& leader = *group.pod;
    PodState& pod = *follower.pod;
    pod.cpu = leader.cpu;
    pod.gpu = leader.gpu;
    pod.phase = leader.phase;
    *pod.cycle = *leader.cycle;
    pod.cpu_share = leader.cpu_share;
    pod.gpu_share = leader.gpu_share;
    pod.energy_j = leader.energy_j + follower.pod_ahead_j;
    if (pod.checkpoints) pod.checkpoints->clock = leader.checkpoints->clock;
}

void Lockstep::release(Gang& gang) {
    for (const PodState* pod : std::exchange(gang.leaders, {})) {
        Group* const group = group_of(pod->view.node);
        if (group == nullptr) continue;
        const bool is_stale = physics_.stale_.contains(group->leader);
        for (const Follower& follower : group->followers) {
            copy_to(*group, follower);
            places_[follower.node] = {};
            is_stale ? physics_.stale_.insert(follower.node) : physics_.set_timer(follower.node);
        }
        places_[group->leader] = {};
        group->pod = nullptr;
    }
    groups_.remove_if([](const Group& group) { return group.pod == nullptr; });
    gang.phase_changes = 0;
}

void Lockstep::note_phase_change(const PodState& pod) {
    if (pod.is_piece() && &pod == pod.gang->pace_setters()[0]) changed_.push_back(pod.gang);
}

void Lockstep::regroup_changed() {
    // Component and allocator plugins are told which node they are asked about, and may treat each its own way.
    const bool may_group =
        !physics_.components_.has_plugins() && (physics_.cpu_shares == nullptr || physics_.cpu_shares->is_uniform());
    for (const std::shared_ptr<Gang>& gang : std::exchange(changed_, {})) {
        const uint64_t changes = gang->phase_changes + 1;
        if (may_group && gang->pace_setters().size() > 1 && is_time_to_try(changes)) {
            release(*gang);
            form_groups(*gang);
        }
        gang->phase_changes = changes;
    }
}

void Lockstep::form_groups(Gang& gang) {
    const auto works = [](const PodState* pod) { return pod->status == PodStatus::kRunning && pod->works(); };
    if (!std::ranges::all_of(gang.pods, works)) return;
    // The lowest node leads, so that the events of one instant keep their order.
    std::vector<PodState*> pods = gang.pods;
    std::ranges::sort(pods, {}, [](const PodState* pod) { return pod->view.node; });
    std::map<std::tuple<const NodeModel*, int64_t, double, double, double>, PodState*> first_of_kind;
    const Time now = physics_.now();
    for (PodState* pod : pods) {
        const NodeState& state = physics_.nodes_[pod->view.node];
        PodState* leader = pod;
        if (state.pods.size() == 1) {
            const double cpu_c = settled<Lags>(state.cpu, state.model->cpu, now).rise_c;
            const double gpus_c = state.model->gpu ? settled(state.gpus, *state.model->gpu, now).rise_c : 0;
            const auto kind = std::tuple(state.model, state.microwatts, state.capped_w, cpu_c, gpus_c);
            leader = first_of_kind.try_emplace(kind, pod).first->second;
        }
        leader != pod&& are_alike(*leader, *pod) ? join(*leader, *pod) : gang.leaders.push_back(pod);
    }
    if (gang.leaders.size() == gang.pods.size()) gang.leaders.clear();
}

bool Lockstep::are_alike(const PodState& leader, const PodState& other) const {
    const Time now = physics_.now();
    const uint32_t first = leader.view.node, second = other.view.node;
    const NodeState &a = physics_.nodes_[first], &b = physics_.nodes_[second];
    for (uint32_t i = 0; i <= a.gpu_count; ++i) {
        if (!core::are_alike(physics_.device(first, i), physics_.device(second, i), a.model->of(i), now)) return false;
    }
    return core::are_alike(leader, other) && a.updated_at == b.updated_at && a.appointment == b.appointment &&
           std::max(a.caps_rest_at, now) == std::max(b.caps_rest_at, now) &&
           settled<Lags>(a.platform, a.model->cpu, now) == settled<Lags>(b.platform, b.model->cpu, now) &&
           (!a.model->gpu || settled(a.gpus, *a.model->gpu, now) == settled(b.gpus, *b.model->gpu, now));
}

void Lockstep::join(PodState& leader, PodState& pod) {
    const uint32_t first = leader.view.node, node = pod.view.node;
    const NodeState& state = physics_.nodes_[node];
    places_.resize(physics_.nodes_.size());
    Group*& group = places_[first].group;
    if (group == nullptr) group = &groups_.emplace_back(Group{first, &leader, state.power_w(), state.updated_at});

    Follower follower{node, &pod, state.peak_w, physics_.energy_j(pod) - physics_.energy_j(leader), {}};
    const auto add = [&, now = physics_.now()](const Consumer& own, const Consumer& leading) {
        follower.ahead_j.push_back(own.energy_j_at(now) - leading.energy_j_at(now));
    };
    follower.ahead_j.reserve(state.gpu_count + 2);
    for (uint32_t i = 0; i <= state.gpu_count; ++i) add(physics_.device(node, i), physics_.device(first, i));
    add(state.platform, physics_.nodes_[first].platform);

    places_[node] = {group, group->followers.size()};
    group->followers.push_back(std::move(follower));
    group->nodes.push_back(node);
    physics_.timers_.set(node, kNever);
}

}  // namespace joulie::core
