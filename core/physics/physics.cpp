// Nodes and their devices. physics_pods.cpp has the pods' side.

#include "physics/physics.hpp"

namespace joulie::core {
namespace {

/// Gives the device the work class of the pod with the most load on it.
void find_work_class(const NodeState& node, uint32_t index, Device& device) {
    const Work* heaviest = nullptr;
    device.classes_differ = false;
    for (const RunningPod& running : node.pods) {
        const Work& work = index == 0 ? running.pod->cpu : running.pod->gpu;
        if ((index > 0 && (running.gpu_mask >> (index - 1) & 1U) == 0) || work.applied.total == 0) continue;
        if (heaviest != nullptr && heaviest->work_class != work.work_class) device.classes_differ = true;
        if (heaviest == nullptr || work.applied.total > heaviest->applied.total) heaviest = &work;
    }
    device.work_class = heaviest != nullptr ? heaviest->work_class : uint8_t{JOULIE_NO_WORK_CLASS};
}

}  // namespace

Physics::Physics(EventQueue& events, NodeTable& table, Components& components, double fixed_load_w)
    : table_(table),
      components_(components),
      timer_(events, Stage::kNodes, [this] { process_due_nodes(); }),
      max_power_w_(fixed_load_w) {
    table.prefetch.add(nodes_);
    table.prefetch.add(timers_);
    table.view.fixed_load_w = fixed_load_w;
    meter_.change(kPlatform, millionths(fixed_load_w), 0);
    table_.view.it_power_w = meter_.power_w();
}

void Physics::reserve(const std::deque<NodeSpec>& nodes) {
    size_t gpus = 0;
    for (const NodeSpec& node : nodes) gpus += node.info.gpu_count;
    nodes_.reserve(nodes.size());
    gpus_.reserve(gpus);
}

void Physics::add_node() {
    const auto node = static_cast<uint32_t>(nodes_.size());
    const NodeType& type = *table_.spec(node).type;
    NodeState& state = nodes_.emplace_back();
    state.model = &models_.try_emplace(&type, type).first->second;
    first_gpu_.push_back(static_cast<uint32_t>(gpus_.size()));
    state.gpu_count = type.info.gpu_count;
    state.gpus.since = state.platform.since = state.updated_at = now();
    gpus_.resize(gpus_.size() + state.gpu_count);
    capacity_[JOULIE_CPU] += type.cpu->part.cores;
    capacity_[JOULIE_GPU] += state.gpu_count;
    max_power_w_ += type.max_w + platform_w(node, type.cpu->part.max_w, type.max_w - type.cpu->part.max_w);

    for (uint32_t index = 0; index < type.device_count(); ++index) {
        Device& added = device_at(node, index);
        added.since = now();
        added.cap_w = added.target_cap_w = type.model(index).default_cap_w;
        touch(node, index);
    }
    sum_caps(node);
    flush();
    for (uint32_t index = 0; index < type.device_count(); ++index) {
        Device& added = device_at(node, index);
        added.rest(state.model->of(index));
        if (added.next_step != kNever) added.next_step = now();
    }
    if (type.gpu) state.gpus.rest(*state.model->gpu);
    state.platform.rest(state.model->cpu);
    set_timer(node);
    if (on_power_changed) on_power_changed(node);
}

Device& Physics::touch(uint32_t node, uint32_t index) {
    release(node);
    NodeState& state = nodes_[node];
    stale_.insert(node);
    if (index == 0) {
        state.cpu_is_stale = true;
    } else {
        state.stale_gpus |= uint64_t{1} << (index - 1);
    }
    Device& touched = device_at(node, index);
    touched.settle(state.model->of(index), now());
    return touched;
}

/// Tells whether the run begins now, or the work on this settled device does. A control that is set then counts as set
/// beforehand, as a job's prolog would do it, and has settled already.
bool Physics::starts_now(const Device& device) const {
    return now() == 0 || (device.load.total > 0 && device.joules_per_load == 0);
}

void Physics::set_cap(uint32_t node, uint32_t index, double cap_w) {
    if (device(node, index).target_cap_w == cap_w) return;
    Device& capped = touch(node, index);
    if (starts_now(capped)) capped.cap_w = cap_w;
    capped.target_cap_w = cap_w;
    NodeState& state = nodes_[node];
    const Duration to_rest = from_seconds(std::min(kTimeConstantsToRest * state.model->of(index).part.cap_tau_s, 1e11));
    state.caps_rest_at = std::max(state.caps_rest_at, now() + to_rest);
    sum_caps(node);
}

void Physics::sum_caps(uint32_t node) {
    NodeState& state = nodes_[node];
    state.capped_w = 0;
    for (uint32_t index = 0; index <= state.gpu_count; ++index)
        state.capped_w += std::min(device(node, index).target_cap_w, state.model->of(index).part.max_w);
}

void Physics::set_throttle(uint32_t node, uint32_t index, double throttle) {
    if (device(node, index).target_throttle == throttle) return;
    Device& throttled = touch(node, index);
    if (starts_now(throttled)) throttled.throttle = throttle;
    throttled.target_throttle = throttle;
}

void Physics::set_power_state(uint32_t node, uint8_t state) {
    release(node);
    table_.power_state[node] = state;
    table_.update_open(node);
    nodes_[node].wake_at = state == JOULIE_WAKING ? now() + nodes_[node].type().info.wake_time : kNever;
    for (uint32_t index = 0; index <= nodes_[node].gpu_count; ++index) touch(node, index);
    if (state == JOULIE_AWAKE) table_.on_opened(node);
}

[[gnu::always_inline]] inline void Physics::prefetch_gpus(uint32_t node, uint64_t gpus) const {
    for (; gpus != 0; gpus &= gpus - 1) prefetch(std::span(&device(node, std::countr_zero(gpus) + 1), 1));
}

/// A node is fetched two events ahead, so that one event ahead it can tell which pod and GPUs to fetch.
[[gnu::always_inline]] inline void Physics::prefetch_coming_events() const {
    table_.prefetch(timers_.likely_second_node());
    const NodeState& state = nodes_[timers_.next_node()];
    if (state.next_pod.pod == nullptr) return;
    prefetch(std::span(state.next_pod.pod, 1));
    prefetch_gpus(timers_.next_node(), state.next_pod.gpu_mask);
    if (state.pods.capacity() > NodeState::kInlinePods) prefetch(std::span(state.pods.data(), state.pods.size()));
}

void Physics::start(PodState& pod) {
    prefetch_gpus(pod.view.node, pod.view.gpu_mask);
    release(pod.view.node);
    nodes_[pod.view.node].pods.push_back({&pod, pod.view.gpu_mask});
    set_loads(pod, true);
}

void Physics::process_due_nodes() {
    completed_.clear();
    while (timers_.next_time() <= now()) {
        const uint32_t node = timers_.next_node();
        lockstep_.release_at_milestone(node, now());
        timers_.set(node, kNever);
        prefetch_coming_events();
        stale_.insert(node);
        lockstep_.lead(node, [&] { process_due_pods(nodes_[node]); });
        if (nodes_[node].wake_at <= now()) set_power_state(node, JOULIE_AWAKE);
    }
    if (!completed_.empty()) on_completed(completed_);
    flush();
    lockstep_.regroup();
}

void Physics::update_stale_nodes() {
    peak_.note(meter_, now());
    for (const uint32_t node : stale_.take()) lockstep_.lead(node, [&] { update(node); });
    table_.view.it_power_w = meter_.power_w();
    for (const std::shared_ptr<Gang>& gang : stale_gangs_) set_rates(*gang);
    stale_gangs_.clear();
}

void Physics::update(uint32_t node) {
    NodeState& state = nodes_[node];
    if (std::exchange(state.updated_at, now()) != now()) state.peak_w = std::max(state.peak_w, state.power_w());
    const PodGroup sharing = cpu_shares != nullptr ? divide_cpu_time(node) : PodGroup();

    const int64_t before = meter_.microwatts();
    const bool cpu_is_due = std::exchange(state.cpu_is_stale, false) || state.cpu.next_step <= now();
    const bool cpu_changed = cpu_is_due && evaluate(node, 0);
    const uint64_t changed_gpus = evaluate_gpus(node);
    evaluate_platform(node);
    const int64_t rise = meter_.microwatts() - before;
    state.microwatts += rise;
    table_.power_w[node] = state.power_w();
    if (rise != 0 && on_power_changed) on_power_changed(node);
    for (NodeSet* watcher : watchers) watcher->insert(node);

    for (RunningPod& running : state.pods) {
        const bool is_stale = running.next_change == RunningPod::kStale || (running.gpu_mask & changed_gpus) != 0;
        if (!is_stale && !cpu_changed && cpu_shares == nullptr) continue;
        set_rates(*running.pod, state);
        running.next_change = next_change_of(*running.pod);
    }
    if (cpu_shares != nullptr) {
        state.appointment = cpu_shares->observe(node, sharing);
        for (RunningPod& running : state.pods) running.next_change = next_change_of(*running.pod);
    }
    set_timer(node);
}

bool Physics::evaluate(uint32_t node, uint32_t index) {
    const NodeState& state = nodes_[node];
    DeviceModel& model = state.model->of(index);
    Device& device = device_at(node, index);
    device.settle(model, now());
    if (device.classes_differ) find_work_class(state, index, device);
    Step step = device.coming_step(model, false);
    DeviceModel::Answer answer = model.evaluate(device.load, device.work_class, step.setpoint);
    // Most caps never slow their device, and need no steps as they settle. Those that do are asked about again.
    if (device.cap_w != device.target_cap_w && (answer.speed != 1 || answer.saturated)) {
        step = device.coming_step(model, true);
        answer = model.evaluate(device.load, device.work_class, step.setpoint);
    }
    if (table_.power_state[node] == JOULIE_ASLEEP || table_.power_state[node] == JOULIE_DOWN)
        answer = {index == 0 ? millionths(state.type().info.sleep_w) : 0, answer.speed, false};

    const uint32_t kind = model.part.kind;
    const int64_t before = millionths(std::exchange(device.power_w, static_cast<double>(answer.microwatts) / 1e6));
    const int64_t idle = model.idle_microwatts;
    meter_.change(kind, answer.microwatts - before, now());
    above_idle_.change(kind, std::max(answer.microwatts, idle) - std::max(before, idle), now());
    device.saturated = answer.saturated;
    has_been_hot_ |= device.plan_next_step(model, step.length);
    return std::exchange(device.speed, answer.speed) != answer.speed;
}

uint64_t Physics::evaluate_gpus(uint32_t node) {
    NodeState& state = nodes_[node];
    for_each_bit(state.stepping_gpus, [&](uint32_t gpu) {
        if (device(node, gpu + 1).next_step <= now()) state.stale_gpus |= uint64_t{1} << gpu;
    });
    const int64_t before = meter_.microwatts();
    uint64_t changed = 0;
    for_each_bit(std::exchange(state.stale_gpus, 0), [&](uint32_t gpu) {
        const uint64_t bit = uint64_t{1} << gpu;
        if (evaluate(node, gpu + 1)) changed |= bit;
        state.stepping_gpus =
            device(node, gpu + 1).next_step != kNever ? state.stepping_gpus | bit : state.stepping_gpus & ~bit;
    });
    if (const int64_t rise = meter_.microwatts() - before; rise != 0) {
        state.gpus.settle(*state.model->gpu, now());
        state.gpus.power_w = static_cast<double>(millionths(state.gpus.power_w) + rise) / 1e6;
    }
    return changed;
}

void Physics::evaluate_platform(uint32_t node) {
    NodeState& state = nodes_[node];
    const uint8_t power_state = table_.power_state[node];
    const int64_t microwatts =
        millionths(components_.power_w(info_of(node), power_state, state.cpu.power_w, state.gpus.power_w) +
                   (power_state == JOULIE_WAKING ? state.type().wake_extra_w : 0));
    const int64_t before = std::exchange(state.platform_microwatts, microwatts);
    if (microwatts == before) return;
    meter_.change(kPlatform, microwatts - before, now());
    state.platform.settle(state.model->cpu, now());
    state.platform.power_w = static_cast<double>(microwatts) / 1e6;
}

void Physics::set_timer(uint32_t node) {
    NodeState& state = nodes_[node];
    const auto first = std::ranges::min_element(state.pods, {}, &RunningPod::next_change);
    state.next_pod = state.pods.empty() ? RunningPod{.next_change = kNever} : *first;
    Time next = std::min({state.cpu.next_step, state.wake_at, state.appointment, state.next_pod.next_change});
    for_each_bit(state.stepping_gpus, [&](uint32_t gpu) { next = std::min(next, device(node, gpu + 1).next_step); });
    timers_.set(node, next);
    timer_.at = timers_.next_time();
}

double Physics::mean_utilization(uint32_t kind) const {
    return capacity_[kind] > 0 && now() > 0 ? busy_.energy_j(kind, now()) / to_seconds(now()) / capacity_[kind] : 0;
}

}  // namespace joulie::core
