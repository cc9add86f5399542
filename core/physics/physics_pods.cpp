// A pod's part in the physics: the load that it puts on its devices, its share of their energy, and its rates of work.

#include "cluster/checkpoints.hpp"
#include "physics/physics.hpp"

namespace joulie::core {
namespace {

/// No node has as many cores, and sums of such loads cannot overflow.
constexpr double kMaxLoad = 1e5;

/// Calls `visit` with the index of each device that the pod's work of this kind is on.
template <class Visit>
void for_each_device(const PodState& pod, uint32_t kind, Visit visit) {
    if (kind == JOULIE_CPU) return visit(0);
    for_each_bit(pod.view.gpu_mask, [&](uint32_t gpu) { visit(gpu + 1); });
}

Load load_of(const Work& work, const JobPhase& phase) {
    const int64_t total = rounded(std::min(work.load, kMaxLoad) * kLoadUnits);
    const auto weighted = [&](double intensity) { return rounded(static_cast<double>(total) * intensity); };
    return {total, weighted(phase.memory_intensity), weighted(phase.io_intensity)};
}

/// If not, the gang's rate stays and the pod's work has it already, so a large gang need not be gone through.
bool may_change_pace(const PodState& pod) {
    const auto lags = [](const Work& work) { return !work.done && (work.rate == 0 || work.own_rate < work.rate); };
    return &pod == pod.gang->slowest || pod.is_piece() || pod.cycle || pod.checkpoints || lags(pod.cpu) ||
           lags(pod.gpu);
}

}  // namespace

void Physics::load_changed(PodState& pod) {
    release(pod.view.node);
    entry_of(pod).next_change = RunningPod::kStale;
    set_loads(pod, true);
}

void Physics::stop(PodState& pod) {
    release(pod.view.node);
    NodeState& state = nodes_[pod.view.node];
    state.pods.erase(std::ranges::find(state.pods, &pod, &RunningPod::pod));
    set_loads(pod, false);
}

void Physics::set_loads(PodState& pod, bool present) {
    apply_loads(pod, present);
    stale_.insert(pod.view.node);
    nodes_[pod.view.node].loads_changed = true;
}

RunningPod& Physics::entry_of(const PodState& pod) {
    return *std::ranges::find(nodes_[pod.view.node].pods, &pod, &RunningPod::pod);
}

void Physics::apply_loads(PodState& pod, bool present) {
    apply_load(pod, JOULIE_CPU, present && pod.uses_cpu() ? load_of(pod.cpu, pod.phase) : Load());
    Load on_gpus = present && pod.uses_gpus() ? load_of(pod.gpu, pod.phase) : Load();
    // The least load tells a GPU's model that a process holds it, which raises its idle power.
    if (present && on_gpus.total == 0 && pod.gpu.units > 0 && !pod.done()) on_gpus.total = 1;
    apply_load(pod, JOULIE_GPU, on_gpus);
}

void Physics::apply_load(PodState& pod, uint32_t kind, const Load& load) {
    Work& work = kind == JOULIE_CPU ? pod.cpu : pod.gpu;
    const Load before = std::exchange(work.applied, load);
    if (load == before) return;
    NodeState& state = nodes_[pod.view.node];
    const DeviceModel& model = state.model->of(kind);
    const auto busy_millionths = [&](int64_t total) { return std::min(total, model.full_load) / 1000; };
    double used = 0;
    double mark = 0;
    int64_t busier = 0;
    for_each_device(pod, kind, [&](uint32_t index) {
        Device& device = device_at(pod.view.node, index);
        device.settle(model, now());
        used += device.joules_per_load;
        const int64_t others = device.load.total - before.total;
        busier += busy_millionths(others + load.total) - busy_millionths(device.load.total);
        device.load = {others + load.total, device.load.memory + load.memory - before.memory,
                       device.load.io + load.io - before.io};
        device.classes_differ = others > 0 && (device.classes_differ || work.work_class != device.work_class);
        if (others == 0) {
            device.work_class = load.total > 0 ? work.work_class : uint8_t{JOULIE_NO_WORK_CLASS};
            device.joules_per_load = 0;
        }
        mark += device.joules_per_load;
    });
    busy_.change(kind, busier, now());
    pod.energy_j += static_cast<double>(before.total) * (used - std::exchange(work.mark, mark));
    if (kind == JOULIE_CPU) {
        state.cpu_is_stale = true;
    } else {
        state.stale_gpus |= pod.view.gpu_mask;
    }
}

/// Ends the works and the phases that are due, and takes the pods that are then done off the node.
void Physics::process_due_pods(NodeState& node) {
    auto kept = node.pods.begin();
    for (RunningPod running : node.pods) {
        if (running.next_change <= now()) {
            PodState& pod = *running.pod;
            pod.cpu.finish_if_due(now());
            pod.gpu.finish_if_due(now());
            if (pod.cycle && pod.cycle->progress.end <= now()) {
                pod.set_phase(pod.cycle->seek(pod.cycle->index + 1, 0));
                lockstep_.note_phase_change(pod);
            }
            if (pod.checkpoints && pod.checkpoints->clock.end <= now())
                pass_checkpoint_clock(pod, now(), energy_j(pod));
            apply_loads(pod, true);
            node.loads_changed = true;
            if (pod.gang && may_change_pace(pod)) mark_stale(pod.gang);
            if (pod.done()) {
                completed_.push_back(&pod);
                continue;
            }
            running.next_change = RunningPod::kStale;
        }
        *kept++ = running;
    }
    node.pods.erase(kept, node.pods.end());
}

PodGroup Physics::divide_cpu_time(uint32_t node) {
    sharing_.clear();
    for (const RunningPod& running : nodes_[node].pods) sharing_.push_back(running.pod);
    cpu_shares->divide(node, sharing_, std::exchange(nodes_[node].loads_changed, false));
    for (PodState* pod : sharing_) apply_loads(*pod, true);
    return sharing_;
}

/// docs/reference/models.md has the formulas.
void Physics::set_rates(PodState& pod, const NodeState& node) {
    const double cpu_loss = (1 - node.cpu.speed) * pod.phase.cpu_sensitivity;
    const double gpu_speed = node.gpu_count > 0 ? node.model->gpu->part.speed * pod.gpu.rate_per_speed : 0;
    const double cpu_speed = pod.follows_gpu ? gpu_speed : node.model->cpu.part.speed * pod.cpu.rate_per_speed;
    pod.cpu.own_rate = pod.works() ? cpu_speed * (1 - cpu_loss) * pod.cpu_share : 0;
    pod.gpu.own_rate = 0;
    if (pod.uses_gpus()) {
        double slowest = INFINITY;
        for_each_bit(pod.view.gpu_mask,
                     [&](uint32_t gpu) { slowest = std::min(slowest, device(pod.view.node, gpu + 1).speed); });
        pod.gpu.own_rate = gpu_speed * (1 - (1 - slowest) * pod.phase.gpu_sensitivity) *
                           (1 - cpu_loss * pod.phase.cpu_feed_intensity) * pod.gpu_share;
    }
    if (!pod.gang) return pod.set_rates(now(), pod.cpu.own_rate, pod.gpu.own_rate);
    if (may_change_pace(pod)) mark_stale(pod.gang);
}

void Physics::mark_stale(const std::shared_ptr<Gang>& gang) {
    if (!std::exchange(gang->rate_is_stale, true)) stale_gangs_.push_back(gang);
}

/// All of a gang's work goes at the lowest rate that any of it has.
void Physics::set_rates(Gang& gang) {
    gang.rate_is_stale = false;
    double slowest = INFINITY;
    Time last_end = 0;
    for (const PodState* pod : gang.pace_setters()) {
        for (const Work* work : {&pod->cpu, &pod->gpu}) {
            if (work->done || work->own_rate > slowest || (work->own_rate == slowest && work->end <= last_end))
                continue;
            slowest = work->own_rate;
            last_end = work->end;
            gang.slowest = pod;
        }
    }
    for (PodState* pod : gang.pace_setters()) {
        if (pod->done()) continue;
        const Time before = pod->next_change();
        pod->set_rates(now(), slowest, slowest);
        if (pod->next_change() == before) continue;
        entry_of(*pod).next_change = pod->next_change();
        set_timer(pod->view.node);
    }
}

double Physics::energy_j(const PodState& pod) const {
    if (pod.status != PodStatus::kRunning) return pod.energy_j;
    catch_up(pod.view.node);
    double energy_j = pod.energy_j;
    for (const uint32_t kind : {JOULIE_CPU, JOULIE_GPU}) {
        double used = 0;
        for_each_device(pod, kind, [&](uint32_t index) {
            used += device(pod.view.node, index).joules_per_load_at(nodes_[pod.view.node].model->of(index), now());
        });
        const Work& work = kind == JOULIE_CPU ? pod.cpu : pod.gpu;
        energy_j += static_cast<double>(work.applied.total) * (used - work.mark);
    }
    return energy_j;
}

}  // namespace joulie::core
