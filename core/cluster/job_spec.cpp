#include "cluster/job_spec.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <utility>

#include "config/keys.hpp"
#include "config/tree.hpp"

namespace joulie::core {
namespace {

/// What a job of each work class does unless it says otherwise. All are assumed.
struct ClassDefaults {
    double sensitivity, cpu_utilization, gpu_utilization, memory_intensity, io_intensity;
};
constexpr std::array kClassDefaults{
    ClassDefaults{1.00, 0.65, 0.80, 0.45, 0.10},  // none
    ClassDefaults{1.00, 0.95, 0.95, 0.45, 0.10},  // compute_bound
    ClassDefaults{0.60, 0.65, 0.80, 0.45, 0.10},  // mixed
    ClassDefaults{0.25, 0.60, 0.70, 0.85, 0.10},  // memory_bound
    ClassDefaults{0.25, 0.65, 0.70, 0.45, 0.10},  // bandwidth_bound
    ClassDefaults{0.10, 0.20, 0.80, 0.20, 0.85},  // io_bound
};
constexpr double kDefaultGpuFeed = 0.45;
constexpr size_t kMaxPhases = 1'000'000;
constexpr double kMinPhaseS = 1e-3;
/// Each is an event, so this bounds the time that one job takes to simulate.
constexpr double kMaxPhaseChanges = 1e8;

double or_default(double share, double otherwise) { return share == JOULIE_UNSET ? otherwise : share; }

void check_share(const Job& job, double share) {
    if (share == JOULIE_UNSET || (share >= 0 && share <= 1)) return;
    refuse_job(job, fmt::format("each utilisation, sensitivity and intensity must be from 0 to 1, not {}", share));
}

void check_phases(const Job& job) {
    if (job.phases == nullptr || job.phase_count > kMaxPhases) refuse_job(job, "it may list up to a million phases");
    if (job.service != nullptr) refuse_job(job, "a service follows its load curve, and cannot have phases");
    double cycle_s = 0;
    for (const JobPhase& phase : phases_of(job)) {
        if (!(phase.seconds >= kMinPhaseS && phase.seconds <= 1e11))
            refuse_job(job, "a phase lasts from 0.001 to 1e11 seconds");
        for (const auto& share : kShares) check_share(job, phase.*share.second);
        cycle_s += phase.seconds;
    }
    if (full_speed_s(job, 1) / cycle_s * static_cast<double>(job.phase_count) > kMaxPhaseChanges)
        refuse_job(job, "it would change phase over 100 million times; make its phases longer");
}

void check_checkpoints(const Job& job) {
    for (const Duration span : {job.checkpoint_interval, job.checkpoint_time, job.restart_time}) {
        if (span < 0 || to_seconds(span) > kMaxSimulatedS)
            refuse_job(job, "its checkpoint interval, checkpoint time and restart time must be from 0 to 10 years");
    }
    if (job.service != nullptr) refuse_job(job, "a service has no progress to save, and cannot have checkpoints");
    if (job.checkpoint_interval == 0) return;
    if (job.checkpoint_interval < kSecond) refuse_job(job, "its checkpoint interval must be at least 1 s");
    if (full_speed_s(job, 1) / to_seconds(job.checkpoint_interval) > kMaxPhaseChanges)
        refuse_job(job, "it would write over 100 million checkpoints; make their interval longer");
}

bool has_checkpoints(const Job& job) { return (job.checkpoint_interval | job.checkpoint_time | job.restart_time) != 0; }

void check_service(const Job& job) {
    const joulie_service& service = *job.service;
    if (!JOULIE_HAS(joulie_service, &service, sibling_penalty) || service.name == nullptr ||
        (service.load_count > 0 && (service.load == nullptr || service.load_step < kSecond / 1000))) {
        refuse_job(job, "a service needs a name, and a load curve with steps of 1 ms or more");
    }
    for (const double amount : {service.cpu_cores, service.latency_s, service.sibling_penalty}) {
        if (!(amount >= 0 && amount <= 1e9))
            refuse_job(job, "a service's cores, latency and penalty are from 0 to 1e9");
    }
    if (!(service.cpu_limit > 0 && service.latency_target_s > 0))
        refuse_job(job, "a service's CPU limit and latency target must be above 0");
    if (job.gang_size > 1 || job.divisible != 0) refuse_job(job, "a service cannot be in a gang, or divisible");
}

/// Copies the job's texts into the pod, for its view to point to.
void keep_texts(PodState& pod, const Job& job) {
    static constexpr std::array kTexts{std::pair{&Job::id, &Pod::id},
                                       std::pair{&Job::power_policy, &Pod::power_policy},
                                       std::pair{&Job::pod_template, &Pod::pod_template},
                                       std::pair{&Job::namespace_name, &Pod::namespace_name},
                                       std::pair{&Job::workload_id, &Pod::workload_id},
                                       std::pair{&Job::workload_type, &Pod::workload_type},
                                       std::pair{&Job::pod_role, &Pod::pod_role}};
    pod.texts.clear();
    for (const auto& [given, shown] : kTexts) {
        if (job.*given != nullptr) pod.texts.append(job.*given).push_back('\0');
    }
    const char* next = pod.texts.c_str();
    for (const auto& [given, shown] : kTexts) {
        pod.view.*shown = job.*given != nullptr ? std::exchange(next, next + std::strlen(next) + 1) : "";
    }
}

/// Gives the _READING bits of the shares that the job or any of its phases states.
uint32_t readings_of(const Job& job) {
    const auto stated = [](const auto& shares) {
        const auto bit_if = [](double share, uint32_t bit) { return share != JOULIE_UNSET ? bit : 0; };
        return bit_if(shares.cpu_utilization, JOULIE_CPU_READING) | bit_if(shares.gpu_utilization, JOULIE_GPU_READING) |
               bit_if(shares.memory_intensity, JOULIE_MEMORY_READING);
    };
    uint32_t readings = stated(job);
    for (const JobPhase& phase : phases_of(job)) readings |= stated(phase);
    return readings & ~static_cast<uint32_t>(job.assumed);
}

/// Gives the job's own shares, with those of its work classes where it is silent.
JobPhase constant_phase(const Job& job) {
    const ClassDefaults& cpu = kClassDefaults[job.cpu_work_class];
    const ClassDefaults& gpu = kClassDefaults[job.gpu_work_class];
    const ClassDefaults& main = job.gpus > 0 && job.gpu_work_class != JOULIE_NO_WORK_CLASS ? gpu : cpu;
    return {.seconds = INFINITY,
            .cpu_utilization = or_default(job.cpu_utilization, cpu.cpu_utilization),
            .gpu_utilization = or_default(job.gpu_utilization, gpu.gpu_utilization),
            .cpu_sensitivity = or_default(job.cpu_sensitivity, cpu.sensitivity),
            .gpu_sensitivity = or_default(job.gpu_sensitivity, gpu.sensitivity),
            .memory_intensity = or_default(job.memory_intensity, main.memory_intensity),
            .io_intensity = or_default(job.io_intensity, cpu.io_intensity),
            .cpu_feed_intensity = or_default(job.cpu_feed_intensity, job.gpus > 0 ? kDefaultGpuFeed : 0)};
}

std::shared_ptr<const std::vector<JobPhase>> complete_phases(const Job& job, const JobPhase& constant) {
    std::vector<JobPhase> phases(job.phases, job.phases + job.phase_count);
    for (JobPhase& phase : phases) {
        for (const auto& [of_job, share] : kShares) phase.*share = or_default(phase.*share, constant.*share);
    }
    return std::make_shared<const std::vector<JobPhase>>(std::move(phases));
}

JobPhase mean_over_time(const std::vector<JobPhase>& phases) {
    JobPhase mean{};
    for (const JobPhase& phase : phases) mean.seconds += phase.seconds;
    for (const JobPhase& phase : phases) {
        for (const auto& [of_job, share] : kShares) mean.*share += phase.*share * phase.seconds / mean.seconds;
    }
    return mean;
}

void describe_view(PodState& pod, const Job& job, const JobPhase& mean) {
    Pod& view = pod.view;
    keep_texts(pod, job);
    view.workload_class = JOULIE_STANDARD;
    view.priority = job.priority;
    view.cpu_cores = job.cpu_cores;
    view.memory_gib = job.memory_bytes / kBytesPerGib;
    view.gpus = job.gpus;
    view.cpu_utilization = mean.cpu_utilization;
    view.gpu_utilization = job.gpus > 0 ? mean.gpu_utilization : 0;
    view.memory_intensity = mean.memory_intensity;
    view.io_intensity = mean.io_intensity;
    view.submit = job.submit;
    view.start = kNever;
    view.walltime = to_seconds(job.walltime) > kMaxSimulatedS ? kNever : job.walltime;
    view.deadline = to_seconds(job.deadline) > kMaxSimulatedS ? kNever : job.submit + job.deadline;
    view.gang_size = std::max(1U, job.gang_size);
    view.node = JOULIE_NONE;
    view.gpu_mask = 0;
    view.service = job.service;
    view.stated_class = job.class_is_stated != 0 ? job.workload_class : JOULIE_NONE;
    view.readings = readings_of(job);
    view.suspended = 0;
    view.pause = JOULIE_NO_PAUSE;
    view.pause_end = view.last_checkpoint = kNever;
    view.checkpoint_interval = job.checkpoint_interval;
    view.checkpoint_time = job.checkpoint_time;
    view.restart_time = job.restart_time;
}

void describe_work(Work& work, double units, double full_rate, uint32_t work_class) {
    work = {};
    work.units = work.left = units;
    work.full_rate = full_rate;
    work.done = units == 0;
    work.work_class = static_cast<uint8_t>(work_class);
}

}  // namespace

std::string place_of(const Job& job) {
    std::string place(or_empty(job.file));
    if (!place.empty()) place += job.line > 0 ? fmt::format(":{}: ", job.line) : ": ";
    return place;
}

void refuse_job(const Job& job, const std::string& message) {
    throw InputError(fmt::format("{}job {}: {}", place_of(job), quote(or_empty(job.id)), message));
}

void check_job(const Job& job) {
    const auto within = [&](double value, double most, const char* name) {
        if (!(value >= 0 && value <= most))
            refuse_job(job, fmt::format("{} must be from 0 to {}, not {}", name, most, value));
    };
    if (job.id == nullptr || *job.id == '\0') refuse_job(job, "it needs an id");
    if (job.submit < 0 || to_seconds(job.submit) > kMaxSimulatedS) {
        refuse_job(job,
                   "its submit time must be from 0 to 10 years; give seconds from the start of the run, not a date");
    }
    within(job.cpu_cores, 1e9, "its CPU request");
    within(job.memory_bytes, 1e18, "its memory request");
    within(job.gpus, 1e6, "its GPU request");
    within(job.cpu_units, 1e18, "its CPU work");
    within(job.gpu_units, 1e18, "its GPU work");
    within(job.gang_size, kMaxGangSize, "its gang's size");
    within(job.nodes, kMaxGangSize, "its number of nodes");
    for (const auto& share : kShares) check_share(job, job.*share.first);
    if (job.service != nullptr) check_service(job);
    if (job.gpus > 1 && job.gpus != std::floor(job.gpus)) refuse_job(job, "ask for whole GPUs, or a fraction of one");
    if (job.gpu_units > 0 && job.gpus == 0) refuse_job(job, "it has GPU work but asks for no GPU");
    if (job.cpu_units > 0 && job.cpu_cores == 0 && job.service == nullptr)
        refuse_job(job, "it has CPU work but asks for no CPU");
    if (job.walltime < 0 || job.deadline < 0) refuse_job(job, "its walltime and deadline may not be negative");
    if (job.gang_size > 1 && or_empty(job.workload_id).empty()) refuse_job(job, "a pod of a gang needs a workload id");
    if (job.workload_class > JOULIE_PERFORMANCE || job.gpu_vendor > JOULIE_AMD ||
        std::max(job.cpu_work_class, job.gpu_work_class) >= kClassDefaults.size()) {
        refuse_job(job, "its class, vendor or work class is unknown");
    }
    if (job.phase_count > 0) check_phases(job);
    if (has_checkpoints(job)) check_checkpoints(job);
}

// Kubernetes rounds CPU up to a millicore. The margins absorb the error of binary fractions such as 0.1.
int64_t millicores_of(double cores) { return static_cast<int64_t>(std::ceil(cores * 1000 - 1e-6)); }

Resources request_of(const Job& job) {
    const int64_t gpu_millionths = job.gpus > 0 ? std::max<int64_t>(1, static_cast<int64_t>(job.gpus * 1e6 + 1e-3)) : 0;
    return {millicores_of(job.cpu_cores), static_cast<int64_t>(job.memory_bytes), gpu_millionths};
}

double full_speed_s(const Job& job, double base_speed) {
    if (job.service != nullptr) return to_seconds(job.service->end - job.submit);
    return std::max(job.cpu_units > 0 ? job.cpu_units / (job.cpu_cores * base_speed) : 0,
                    job.gpu_units > 0 ? job.gpu_units / job.gpus : 0);
}

void describe_pod(PodState& pod, const Job& job, double base_speed, const PodState* other_piece) {
    pod.trace_class = job.workload_class;
    pod.logged_wait = job.logged_wait;
    pod.logged_node = JOULIE_NONE;
    pod.request = request_of(job);
    pod.energy_j = 0;
    pod.cpu_share = pod.gpu_share = 1;
    pod.guest = false;
    pod.terms = {};
    pod.evictions = {};

    // A service's work never runs out.
    const bool endless = job.service != nullptr;
    pod.service = endless && job.service->load_count > 0 ? std::make_unique<ServiceState>() : nullptr;
    const bool endless_gpu = endless && job.gpus > 0;
    describe_work(pod.cpu, endless ? INFINITY : job.cpu_units, endless ? 1 : job.cpu_cores * base_speed,
                  job.cpu_work_class);
    describe_work(pod.gpu, endless_gpu ? INFINITY : job.gpu_units, endless_gpu ? 1 : job.gpus, job.gpu_work_class);

    const JobPhase constant = constant_phase(job);
    pod.cycle = job.phase_count > 0 ? std::make_unique<PhaseCycle>() : nullptr;
    if (pod.cycle)
        pod.cycle->phases = other_piece != nullptr ? other_piece->cycle->phases : complete_phases(job, constant);
    const JobPhase mean = pod.cycle ? mean_over_time(*pod.cycle->phases) : constant;
    if (pod.cycle) pod.cycle->seconds = mean.seconds;
    describe_view(pod, job, mean);
    pod.checkpoints = has_checkpoints(job) ? std::make_unique<Checkpoints>() : nullptr;
    if (pod.checkpoints) pod.checkpoints->clock = {to_seconds(job.checkpoint_interval)};
    pod.set_phase(pod.cycle ? pod.cycle->seek(0, 0) : constant);
    if (pod.service) pod.cpu.load = 0;
}

}  // namespace joulie::core
