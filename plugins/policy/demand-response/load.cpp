#include "load.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>
#include <utility>

namespace joulie::response {
namespace {

constexpr const char* kWhy = "demand response";
/// A node has a CPU, and a GPU for each bit of a mask at most.
constexpr size_t kMaxDevices = 65;
/// A job is suspended at a checkpoint only if the goal is due within this time.
constexpr Duration kEarliestSuspension = 15 * kMinute;
/// A service's load follows its requests, so its remembered peak fades with this time constant.
constexpr double kServicePeakS = 600;
/// A job resumes only if it leaves this share of the budget free, so that it is not suspended again at once.
constexpr double kResumeMargin = 0.005;
/// While the budget stands still, a change of cap that is smaller than this share is not sent.
constexpr double kCapDeadband = 0.001;

uint32_t kind_of(uint32_t device) { return device == 0 ? JOULIE_CPU : JOULIE_GPU; }
bool uses(const Pod& pod, uint32_t device) { return device == 0 || (pod.gpu_mask >> (device - 1) & 1U) != 0; }
bool can_cap(Node node, uint32_t device) { return node.has(device == 0 ? JOULIE_HAS_RAPL : JOULIE_HAS_GPU_CAP); }

/// Gives the utilisation that the pod's requests and annotations suggest.
double stated_use(const Pod& pod, Node node, uint32_t device) {
    return device == 0 ? pod.cpu_utilization * pod.cpu_cores / node.cpu_cores()
                       : pod.gpu_utilization * std::min(1.0, pod.gpus);
}

/// A job's true sensitivity is hidden. This guess is a line through the defaults of the work classes (assumed).
double guessed_sensitivity(const Pod& pod) {
    const double memory_bound = 0.75 * (pod.memory_intensity - 0.45) / (0.85 - 0.45);
    const double io_bound = 0.9 * (pod.io_intensity - 0.1) / (0.85 - 0.1);
    return std::round(10 * std::clamp(1 - std::max(memory_bound, io_bound), 0.1, 1.0)) / 10;
}

template <class Visit>
void each_device(const Pod& pod, Visit visit) {
    visit(0U);
    for (uint64_t gpus = pod.gpu_mask; gpus != 0; gpus &= gpus - 1)
        visit(static_cast<uint32_t>(std::countr_zero(gpus)) + 1);
}

}  // namespace

void Load::declare(Parameters& parameters) {
    parameters.optional<double>("min_cap_pct", 0, "No cap is below this share of a part's maximum, or the part's least")
        .unit("%")
        .range(0, 100);
    parameters.optional<int>("protect_priority", "Jobs of this priority or higher are never capped, suspended or held")
        .range(INT32_MIN, INT32_MAX);
    parameters.optional<bool>("suspend", true, "Whether it may suspend jobs where caps are not enough");
}

Load::Load(const Settings& settings)
    : protected_priority_(settings.get<int64_t>("protect_priority", INT64_MAX)),
      may_suspend_(settings.get<bool>("suspend")),
      curves_(settings.get<double>("min_cap_pct") / 100) {}

void Load::forget(const Pod& pod) { seen(pod) = {}; }

const CapCurve& Load::curve(Node node, uint32_t device, double utilization) {
    return curves_.at(node, kind_of(device), utilization);
}

double Load::resting_w(Node node, uint32_t device) { return curves_.held(node, kind_of(device)).power_w(0); }

double Load::weight(Node node, uint32_t device) const {
    const joulie_platform& platform = node.info().platform;
    return overhead_ * (1 + (device == 0 ? platform.cpu_share : platform.gpu_share));
}

void Load::follow_nodes(const Cluster& cluster) {
    for (auto node = static_cast<uint32_t>(first_devices_.size() - 1); node < cluster.size(); ++node)
        first_devices_.push_back(first_devices_.back() + 1 + cluster.node(node).gpu_count());
    devices_.resize(first_devices_.back());
}

void Load::set_cap(Node node, uint32_t device, double watts, Plan& plan) {
    double& held_w = devices_of(node.index())[device].cap_w;
    if (watts == held_w || (!budget_moves_ && std::abs(watts - held_w) < kCapDeadband * watts)) return;
    held_w = watts;
    device == 0 ? plan.cap_cpu(node, watts, kWhy) : plan.cap_gpu(node, device - 1, watts, kWhy);
}

void Load::add_use(Use& use, const Pod& pod, uint32_t device) {
    const Seen& own = seen(pod);
    use.last_is_off = own.is_off;
    // In a pause, a pod's cores stay busy.
    const bool keeps_cpu = device == 0 && pod.pause != JOULIE_NO_PAUSE && pod.suspended == 0;
    if (own.is_off && !keeps_cpu) return;
    use.utilization += own.peak[kind_of(device)];
    use.priority = std::max(use.priority, pod.priority);
    use.sensitivity = std::max(use.sensitivity, guessed_sensitivity(pod));
    // A CPU that feeds GPUs saves little, and slows them all.
    if (pod.priority >= protected_priority_ || (device == 0 && pod.gpus > 0)) use.may_cap = false;
}

Load::Use Load::use_of(Node node, uint32_t device) {
    Use use{.may_cap = can_cap(node, device)};
    for (uint32_t position = 0; position < node.pod_count(); ++position) {
        if (const Pod& pod = node.pod(position); uses(pod, device)) add_use(use, pod, device);
    }
    return use;
}

double Load::active_w(Node node, uint32_t device, const Use& use, bool capped) {
    const double power_w = curve(node, device, use.utilization).power_w(capped && use.may_cap ? CapCurve::kLevels : 0);
    return weight(node, device) * (power_w - resting_w(node, device));
}

void Load::observe(const Cluster& cluster) {
    const double fading = std::exp(-to_seconds(cluster.now() - observed_at_) / kServicePeakS);
    observed_at_ = cluster.now();
    idle_w_ = cluster.grid().facility_w;
    overhead_ = cluster.it_power_w() > 0 ? idle_w_ / cluster.it_power_w() : 1;
    follow_nodes(cluster);
    pods_.clear();
    pausing_.clear();
    first_pods_.assign(1, 0);
    has_suspended_ = false;
    for (const Node node : cluster.nodes()) {
        for (uint32_t position = 0; position < node.pod_count(); ++position) pods_.push_back(&node.pod(position));
        first_pods_.push_back(pods_.size());
    }
    for (const Pod* pod : pods_) {
        Seen& own = seen(*pod);
        // A job that another has resumed, or has suspended too, is no longer this policy's to resume.
        if (pod->suspended != 1) own.suspended = false;
        own.is_off = pod->suspended != 0 && !own.suspended;
        for (double& peak : own.peak) peak *= pod->service != nullptr ? fading : 1;
        has_suspended_ = has_suspended_ || own.suspended;
        if (pod->pause != JOULIE_NO_PAUSE && pod->suspended == 0) pausing_.push_back(pod);
    }
    for (const Node node : cluster.nodes()) {
        const Pods pods = pods_on(node.index());
        if (!pods.empty()) observe_devices(node, pods);
        weigh_devices(node, pods);
    }
    demand_w_ = floor_w_ = idle_w_;
    for (const Device& device : devices_) {
        demand_w_ += device.demand_w;
        floor_w_ += device.least_w;
    }
}

/// Takes each device's present power above rest out of `idle_w_`, and shares its utilisation out among its pods.
void Load::observe_devices(Node node, Pods pods) {
    const auto claim = [&](const Pod& pod, uint32_t device) {
        const bool works = pod.suspended == 0 && (device == 0 || pod.pause == JOULIE_NO_PAUSE);
        return works ? std::max(1e-6, stated_use(pod, node, device)) : 0;
    };
    std::array<double, kMaxDevices> claims{}, utilizations{};
    for (const Pod* pod : pods) each_device(*pod, [&](uint32_t device) { claims[device] += claim(*pod, device); });

    for (uint32_t device = 0; device <= node.gpu_count(); ++device) {
        if (device > 0 && claims[device] == 0 && node.gpu_utilization(device - 1) == 0) continue;
        const DeviceState state = device == 0 ? node.cpu_state() : node.gpu_state(device - 1);
        utilizations[device] = state.utilization;
        if (state.utilization <= 0) continue;
        const CapCurve& present = curve(node, device, state.utilization);
        // A cap takes a moment to settle.
        const double cap_w = devices_of(node.index())[device].cap_w;
        const double settled_w = std::min(cap_w, present.cap_w(0)) + state.cap_w - state.target_cap_w;
        idle_w_ -= weight(node, device) * (present.power_w(present.level_of(settled_w)) - resting_w(node, device));
    }
    for (const Pod* pod : pods) {
        each_device(*pod, [&](uint32_t device) {
            double& peak = seen(*pod).peak[kind_of(device)];
            if (const double own = claim(*pod, device); own > 0) {
                peak = std::max(peak, utilizations[device] * own / claims[device]);
            } else if (peak == 0) {
                peak = stated_use(*pod, node, device);
            }
        });
    }
}

/// Works out what the pods ask of each device, and the power that follows from it.
void Load::weigh_devices(Node node, Pods pods) {
    const std::span<Device> devices = devices_of(node.index());
    for (uint32_t device = 0; device < devices.size(); ++device)
        devices[device].use = {.may_cap = can_cap(node, device)};
    for (const Pod* pod : pods) each_device(*pod, [&](uint32_t device) { add_use(devices[device].use, *pod, device); });
    for (uint32_t index = 0; index < devices.size(); ++index) {
        Device& device = devices[index];
        const Use& use = device.use;
        device.demand_w = use.utilization > 0 ? active_w(node, index, use, false) : 0;
        device.least_w = use.utilization > 0 ? active_w(node, index, use, true) : 0;
        if (use.utilization == 0 || !use.may_cap) continue;
        const Likeness likeness{&curve(node, index, use.utilization), use.priority, use.sensitivity};
        if (device.alike == nullptr || device.alike->first != likeness)
            device.alike = &*likenesses_.try_emplace(likeness).first;
    }
}

std::vector<Load::RunningJob> Load::find_jobs() {
    std::vector<RunningJob> jobs;
    jobs.reserve(pods_.size());
    members_.clear();
    std::unordered_map<std::string_view, size_t> gangs;
    for (const Pod* pod : pods_) {
        const Seen& own = seen(*pod);
        size_t index = jobs.size();
        if (pod->gang_size > 1)
            index = gangs.try_emplace(*pod->workload_id != '\0' ? pod->workload_id : pod->id, index).first->second;
        RunningJob& job =
            index < jobs.size() ? jobs[index] : jobs.emplace_back(RunningJob{pod, pod->priority, own.suspended});
        members_.push_back({pod, std::exchange(job.last_member, members_.size())});
        ++job.size;
        if (own.is_off) continue;
        each_device(*pod, [&](uint32_t number) {
            const Device& device = devices_of(pod->node)[number];
            if (device.use.utilization > 0)
                job.floor_w += device.least_w * own.peak[kind_of(number)] / device.use.utilization;
        });
    }
    return jobs;
}

void Load::turn_off(const Pod& pod) {
    if (!std::exchange(seen(pod).is_off, true) && (to_weigh_.empty() || to_weigh_.back() != pod.node))
        to_weigh_.push_back(pod.node);
}

Time Load::hold(const Cluster& cluster, const Budget& budget, Plan& plan) {
    budget_moves_ = std::exchange(budget_w_, budget.now_w) != budget.now_w;
    is_held_ = false;
    has_event_ = budget.has_event;
    lowest_to_start_ = INT32_MIN;
    const bool weighs_jobs = may_suspend_ && (has_suspended_ || floor_w_ > budget.goal_w);
    const Time checkpoint_end = weighs_jobs ? choose_suspensions(cluster, budget, plan) : kNever;
    // Others may use the power of a job that is in a pause.
    for (const Pod* pod : pausing_) {
        if (pod->pause_end > budget.until) turn_off(*pod);
    }
    for (const uint32_t node : std::exchange(to_weigh_, {})) weigh_devices(cluster.node(node), pods_on(node));
    // Room for a waiting job comes from caps alone.
    const double reserved_w = floor_w_ + wanted_w_ <= budget.now_w ? wanted_w_ : 0;
    choose_caps(cluster, budget.now_w - reserved_w, has_event_, plan);
    room_w_ += reserved_w;
    wanted_w_ = 0;
    return checkpoint_end;
}

/// The jobs that the goal needs are suspended as they end their last checkpoint before it, or else once the budget
/// leaves no choice.
Time Load::choose_suspensions(const Cluster& cluster, const Budget& budget, Plan& plan) {
    std::vector<RunningJob> jobs = find_jobs();
    std::erase_if(jobs, [&](const RunningJob& job) {
        return job.first->service != nullptr || job.priority >= protected_priority_ ||
               (job.first->suspended != 0 && !job.was_suspended);
    });
    // Within a priority, those that are suspended stay so, and then the smallest go first.
    std::ranges::stable_sort(
        jobs, {}, [](const RunningJob& job) { return std::tuple(job.priority, !job.was_suspended, job.size); });
    double goal_floor_w = floor_w_;
    Time checkpoint_end = kNever;
    for (const RunningJob& job : jobs) {
        const Pod& pod = *job.first;
        const bool was_suspended = job.was_suspended;
        const bool is_needed = goal_floor_w > budget.goal_w * (was_suspended ? 1 - kResumeMargin : 1);
        const bool is_last = budget.goal_at - cluster.now() <= std::min(kEarliestSuspension, pod.checkpoint_interval);
        const bool has_saved = is_last && pod.last_checkpoint == cluster.now();
        const bool is_saving = !was_suspended && pod.pause == JOULIE_CHECKPOINTING;
        if (!is_needed && was_suspended) set_suspended(job, false, plan);
        if (!is_needed || job.floor_w <= 0) continue;
        goal_floor_w -= job.floor_w;
        if (is_saving) {
            checkpoint_end = std::min(checkpoint_end, pod.pause_end);
        } else if (!was_suspended) {
            if (!has_saved && floor_w_ <= budget.now_w) continue;
            set_suspended(job, true, plan);
            ++suspensions;
            if (has_saved) ++suspensions_at_checkpoint;
        }
        for (size_t i = job.last_member; i != kNoMember; i = members_[i].previous) turn_off(*members_[i].pod);
        floor_w_ -= job.floor_w;
        is_held_ = true;
        lowest_to_start_ = int64_t{pod.priority} + 1;
    }
    return checkpoint_end;
}

void Load::set_suspended(const RunningJob& job, bool suspended, Plan& plan) {
    for (size_t i = job.last_member; i != kNoMember; i = members_[i].previous)
        seen(*members_[i].pod).suspended = suspended;
    // One order reaches the whole gang, and a second would look like another's.
    suspended ? plan.suspend(*job.first, kWhy) : plan.resume(*job.first, kWhy);
}

void Load::choose_caps(const Cluster& cluster, double budget_w, bool may_fall, Plan& plan) {
    std::vector<CapGroup> groups;
    std::vector<Likenesses::value_type*> grouped;
    double demand_w = idle_w_;
    for (const Node node : cluster.nodes()) {
        for (uint32_t index = 0; index <= node.gpu_count(); ++index) {
            const Device& device = devices_of(node.index())[index];
            demand_w += device.demand_w;
            if (!device.use.may_cap || device.use.utilization == 0) continue;
            auto& [likeness, group] = *device.alike;
            if (!group) {
                group = groups.size();
                groups.push_back({std::get<0>(likeness), device.use.priority, device.use.sensitivity});
                grouped.push_back(device.alike);
            }
            groups[*group].weight += weight(node, index);
        }
    }
    choose_levels(groups, demand_w - budget_w);
    room_w_ = std::max(0.0, budget_w - demand_w);
    is_held_ = is_held_ || demand_w > budget_w;
    for (const CapGroup& group : groups) {
        if (group.level > 0) lowest_to_start_ = std::max<int64_t>(lowest_to_start_, group.priority);
    }

    const auto cap_for = [&](Node node, uint32_t index) {
        const Device& device = devices_of(node.index())[index];
        if (!device.use.may_cap) return kNoCap;
        // A cap settles slowly, so a GPU whose job rests keeps the lowest one until the job works again.
        if (device.use.utilization == 0)
            return index > 0 && device.use.last_is_off && is_held_ ? curve(node, index, 0).cap_w(CapCurve::kLevels)
                                                                   : kNoCap;
        // A cap at the part's maximum slows nothing, and comes down sooner than none.
        const CapGroup& group = groups[*device.alike->second];
        return is_held_ || may_fall ? group.curve->cap_w(group.level) : kNoCap;
    };
    for (const Node node : cluster.nodes()) {
        for (uint32_t index = 0; index <= node.gpu_count(); ++index) set_cap(node, index, cap_for(node, index), plan);
    }
    for (Likenesses::value_type* alike : grouped) alike->second.reset();
}

double Load::added_cpu_w(Node node, const Pod& pod, bool has_started, bool capped) {
    const double own = stated_use(pod, node, 0);
    const double before = std::max(0.0, node.cpu_state().utilization - (has_started ? own : 0));
    const bool may_cap = use_of(node, 0).may_cap && pod.gpus == 0 && pod.priority < protected_priority_;
    return active_w(node, 0, {.utilization = before + own, .may_cap = may_cap}, capped) -
           active_w(node, 0, {.utilization = before, .may_cap = may_cap}, capped);
}

/// A new pod's devices count as under the lowest cap, which they get until the next plan unless there is room for more.
double Load::added_w(const Cluster& cluster, Pods pods, bool has_started) {
    double added_w = 0;
    for (const Pod* pod : pods) {
        const Node node = cluster.node(pod->node);
        added_w += added_cpu_w(node, *pod, has_started, true);
        if (pod->gpus == 0) continue;
        const bool may_cap = can_cap(node, 1) && pod->priority < protected_priority_;
        const Use use{.utilization = stated_use(*pod, node, 1), .may_cap = may_cap};
        const double held_w = weight(node, 1) * (resting_w(node, 1) - node.gpu()->idle_w);
        added_w += std::ceil(pod->gpus) * (held_w + active_w(node, 1, use, true));
    }
    return added_w;
}

bool Load::has_room(const Cluster& cluster, Pods pods, double slack_w) {
    const int32_t priority = pods.front()->priority;
    if (priority >= protected_priority_) return true;
    if (priority < lowest_to_start_) return false;
    const double needed_w = added_w(cluster, pods, false);
    if (needed_w <= room_w_ + slack_w) return true;
    wanted_w_ = std::max(wanted_w_, needed_w);
    return false;
}

void Load::started(const Cluster& cluster, Pods pods, Plan& plan) {
    follow_nodes(cluster);
    double full_w = 0;
    for (const Pod* pod : pods) {
        const Node node = cluster.node(pod->node);
        if (pod->gpus > 0) full_w += std::ceil(pod->gpus) * active_w(node, 1, {1}, false);
        full_w += added_cpu_w(node, *pod, true, false) - added_cpu_w(node, *pod, true, true);
    }
    room_w_ -= added_w(cluster, pods, true);
    const bool fits = full_w <= room_w_;
    if (fits) room_w_ -= full_w;
    if (fits && !has_event_) return;
    // A pod that fits gets the part's maximum, from which a later cap comes down sooner than from none.
    const double level = fits ? 0 : CapCurve::kLevels;
    for (const Pod* pod : pods) {
        const Node node = cluster.node(pod->node);
        for (uint32_t device = 0; device <= node.gpu_count(); ++device) {
            if (!uses(*pod, device) || !use_of(node, device).may_cap) continue;
            set_cap(node, device, std::min(devices_of(node.index())[device].cap_w, curve(node, device, 0).cap_w(level)),
                    plan);
            is_held_ = is_held_ || !fits;
        }
    }
}

}  // namespace joulie::response
