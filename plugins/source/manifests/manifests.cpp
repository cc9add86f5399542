#include <fmt/core.h>

#include <joulie/inventory.hpp>
#include <joulie/source.hpp>
#include <numeric>
#include <unordered_set>

#include "lib/sharing/key.hpp"
#include "load_curve.hpp"
#include "near_keys.hpp"
#include "owners.hpp"
#include "pod_spec.hpp"

namespace joulie::manifests {
namespace {

constexpr size_t kMostPods = 2'000'000;
constexpr const char* kPathHelp = "YAML or JSON, as for kubectl apply or from kubectl get, or a folder of such files";
constexpr std::array kPodMakers{"Pod",       "Deployment", "StatefulSet", "ReplicaSet", "ReplicationController",
                                "DaemonSet", "Job"};
constexpr const char* kAutoscalerKind = "HorizontalPodAutoscaler";
constexpr std::array kOtherKinds{"Node", "PriorityClass", kAutoscalerKind};

/// What the DaemonSet controller adds to each of its pods.
constexpr const char* kDaemonTolerations =
    "node.kubernetes.io/unschedulable,node.kubernetes.io/not-ready:NoExecute,node.kubernetes.io/unreachable:NoExecute,"
    "node.kubernetes.io/disk-pressure:NoSchedule,node.kubernetes.io/memory-pressure:NoSchedule,"
    "node.kubernetes.io/pid-pressure:NoSchedule";

bool makes_pods(const std::string& kind) { return std::ranges::find(kPodMakers, kind) != kPodMakers.end(); }

void refuse_near_kind(const Object& object) {
    std::vector<std::string> known(kPodMakers.begin(), kPodMakers.end());
    known.insert(known.end(), kOtherKinds.begin(), kOtherKinds.end());
    for (const std::string& kind : known) {
        if (is_near(object.kind, kind)) object.value["kind"].fail("unknown kind; write it as " + quote(kind));
    }
}

/// Adds a requirement to each of a selector's alternatives.
std::string with_requirement(const char* selector, const std::string& requirement) {
    std::string result;
    for (const char c : std::string_view(selector != nullptr ? selector : ""))
        result += c == '|' ? "," + requirement + "|" : std::string(1, c);
    return result + (result.empty() ? "" : ",") + requirement;
}

/// How many pods a Job has still to run, beyond the `live` ones that are in the input.
uint32_t pods_left(const Object& job, uint32_t live) {
    const Value spec = job.value["spec"];
    const Value status = job.value["status"];
    const auto parallelism = spec.get<uint32_t>("parallelism", 1);
    const auto succeeded = status.get<uint32_t>("succeeded", 0);
    // With no `completions`, Kubernetes starts no more pods once one has succeeded.
    uint32_t left = succeeded > 0 ? status.get<uint32_t>("active", 0) : parallelism;
    if (spec["completions"]) left = std::max(spec.get<uint32_t>("completions"), succeeded) - succeeded;
    return parallelism > 0 ? left - std::min(left, live) : 0;
}

/// The pods of one object.
struct Workload {
    Job job;  ///< Its id is the stem of theirs. It lacks the GPUs of `grants`, and all GPU work.
    bool numbered = false;
    bool first_in_line = false;                     ///< It has its node already.
    double gpu_seconds = 0;                         ///< The work of each GPU that a pod holds.
    const std::vector<GpuGrant>* grants = nullptr;  ///< Null if it asks for no vendor's GPUs.
    std::set<std::string> claims = {};              ///< As in `PodSpec`.
};

struct Arrival {
    Time submit;
    const Workload* workload;
    const joulie_service* service;
    uint32_t number;
    const GpuGrant* grant = nullptr;

    std::string id() const {
        return workload->numbered ? workload->job.id + ("-" + std::to_string(number)) : workload->job.id;
    }
};

/// All pods of the input, and what their jobs point to.
struct Schedule {
    Schedule() = default;
    /// A copy would point into the original.
    Schedule(Schedule&&) noexcept = default;

    TextPool texts;
    GpuPools gpu_pools;
    std::deque<LoadCurve> curves;
    std::deque<Workload> workloads;
    std::deque<joulie_service> services;
    std::vector<Arrival> arrivals;
    uint64_t skipped = 0;
    uint64_t assumed_loads = 0;
    uint64_t assumed_durations = 0;

    uint64_t bytes() const {
        uint64_t sum = workloads.size() * sizeof(Workload) + services.size() * sizeof(joulie_service) +
                       arrivals.capacity() * sizeof(Arrival);
        for (const std::string& text : texts) sum += 2 * sizeof(std::string) + text.size();
        for (const LoadCurve& curve : curves) sum += sizeof(LoadCurve) + curve.shares.size() * sizeof(double);
        return sum;
    }
};

class Planner {
public:
    /// Fills the schedule.
    Planner(const Settings& settings, Schedule& schedule)
        : settings_(settings),
          host_(settings.host()),
          schedule_(schedule),
          pods_(host_, settings.get<bool>("keep_nodes"), schedule.texts) {
        if (settings["load"]) load_ = &schedule_.curves.emplace_back(LoadCurve::read(settings["load"], host_));
        const auto objects = Objects::at(host_, settings.get<std::string>("path"));
        objects->each([](const std::string& /*kind*/) { return true; }, [&](const Object& object) { survey(object); });
        find_gpu_pools(*objects);
        objects->each(makes_pods, [&](const Object& object) { add(object); });
        for (const auto& [target, unused] : autoscalers_)
            skip(kAutoscalerKind, unused.title, "no service of the input is its to scale");
        std::ranges::stable_sort(schedule_.arrivals, {}, [](const Arrival& arrival) {
            return std::pair(arrival.submit, !arrival.workload->first_in_line);
        });
        deal_gpus();
        keep_claimants_apart();
        refuse_repeated_ids();
        tell();
    }

private:
    struct Skipped {
        uint64_t count = 0;
        std::string first;
    };

    /// What a message says of an object.
    struct Title {
        std::string place, name;
    };

    struct WaitingAutoscaler {
        Title title;
        Autoscaler scaler;
    };

    static Title title_of(const Object& object) {
        return {object.value.place(), object.value["metadata"].get("name", object.generated_name)};
    }

    void skip(const Object& object, const std::string& reason) { skip(object.kind, title_of(object), reason); }

    void skip(const std::string& kind, const Title& title, const std::string& reason) {
        ++schedule_.skipped;
        Skipped& skipped = skipped_[{kind, reason}];
        if (skipped.count++ == 0) skipped.first = title.place + ": skipped " + kind + " " + quote(title.name);
    }

    void survey(const Object& object) {
        if (!makes_pods(object.kind) && std::ranges::find(kOtherKinds, object.kind) == kOtherKinds.end()) {
            refuse_near_kind(object);
            return skip(object, "this kind is not simulated");
        }
        check_keys(object);
        if (makes_pods(object.kind)) owners_.add(object);
        if (object.kind == "PriorityClass") pods_.define_priority_class(object.name(), object.value);
        if (object.kind == kAutoscalerKind) add_autoscaler(object);
    }

    void find_gpu_pools(const Objects& objects) {
        if (settings_["inventories"].size() == 0) return schedule_.gpu_pools.add(objects);
        for (const Value inventory : settings_["inventories"].items()) {
            const auto path = inventory.get<std::string>("path");
            schedule_.gpu_pools.add(path == settings_.get<std::string>("path") ? objects : *Objects::at(host_, path));
        }
    }

    /// In order of arrival, so that the pods that have their nodes already are counted first.
    void deal_gpus() {
        for (Arrival& arrival : schedule_.arrivals) {
            if (const auto* grants = arrival.workload->grants)
                arrival.grant = &(*grants)[schedule_.gpu_pools.deal(*grants)];
        }
    }

    /// A job has one anti-affinity group, so it takes that of the claim that the most objects share.
    void keep_claimants_apart() {
        std::map<std::string_view, size_t> claimants;
        for (const Workload& workload : schedule_.workloads) {
            for (const std::string& claim : workload.claims) ++claimants[claim];
        }
        std::map<std::string_view, std::string_view> groups;
        for (Workload& workload : schedule_.workloads) {
            if (workload.claims.empty()) continue;
            const std::string& group = *std::ranges::max_element(
                workload.claims, {}, [&](const std::string& claim) { return claimants[claim]; });
            workload.job.anti_affinity_group = group.c_str();
            for (const std::string& claim : workload.claims) {
                if (groups.try_emplace(claim, group).first->second == group) continue;
                host_.warn("a pod avoids only one set of other pods, so some with " + quote(claim) +
                           " may share a node");
            }
        }
    }

    void add_autoscaler(const Object& object) {
        const Value spec = object.value.require("spec");
        const Value target = spec.require("scaleTargetRef");
        const auto scaler = Autoscaler::read(spec);
        if (!scaler) return skip(object, "only a target of CPU utilisation is simulated");
        const Reference key{kind_of(target), object.space(), target.get<std::string>("name")};
        if (!autoscalers_.try_emplace(key, WaitingAutoscaler{title_of(object), *scaler}).second)
            target.fail("it has an autoscaler already; keep one");
    }

    void add(const Object& object) {
        const uint32_t live = owners_.live_pods(object);
        if (owners_.is_covered(object) && (object.kind != "Job" || pods_left(object, live) == 0)) return;
        if (has_finished(object)) return skip(object, "it has finished");
        const Value spec = object.value.require("spec");
        if (spec.get("suspend", false)) return skip(object, "it is suspended");
        const bool is_pod = object.kind == "Pod";
        const Value pod = is_pod ? object.value : spec.require("template");
        const Hints hints(pod, object.value);
        const PodSpec read = pods_.read(pod, object.space(), hints);

        const bool is_daemon = object.kind == "DaemonSet";
        Workload& workload =
            schedule_.workloads.emplace_back(Workload{read.job, !is_pod && !is_daemon, read.pinned || is_daemon});
        if (!read.gpu_wish.requests.empty()) workload.grants = &schedule_.gpu_pools.grants(read.gpu_wish);
        workload.claims = read.claims;
        workload.job.id = pods_.keep(owners_.unique_name(Reference::to(object)));
        workload.job.file = pods_.keep(object.value.place());
        workload.job.namespace_name = pods_.keep(object.space());
        if (object.kind == "Job" || (is_pod && spec.get<std::string>("restartPolicy", "Always") != "Always")) {
            add_batch(object, live, hints, workload);
        } else {
            add_service(object, hints, read.cpu_limit, workload);
        }
    }

    /// Each wave of `parallelism` pods arrives when the one before would end at full speed. The `live` pods,
    /// which are objects of their own, are in the first.
    void add_batch(const Object& object, uint32_t live, const Hints& hints, Workload& workload) {
        if (!hints.find("duration")) ++schedule_.assumed_durations;
        const Duration duration = hints.duration("duration").value_or(settings_.duration("job_duration"));
        Job& job = workload.job;
        if (job.cpu_cores == 0) job.cpu_cores = 1;
        job.cpu_utilization = std::min(1.0, hints.share("cpu-util-pct").value_or(JOULIE_UNSET));
        job.cpu_units = job.cpu_cores * to_seconds(duration);
        workload.gpu_seconds = to_seconds(duration);
        const auto parallelism = object.value["spec"].get<uint32_t>("parallelism", 1);
        const uint32_t count = pods_left(object, live);
        require_room(count, job.file);
        Time submit = hints.duration("start").value_or(0);
        for (uint32_t number = 0; number < count; ++number) {
            const uint64_t place = uint64_t{number} + std::min(live, parallelism);
            if (place > 0 && place % parallelism == 0) submit = std::min(submit + duration, kNever / 2);
            arrive({submit, &workload, nullptr, number});
        }
    }

    void add_service(const Object& object, const Hints& hints, double cpu_limit, Workload& workload) {
        const std::optional<Reference> owner = object.kind == "Pod" ? owner_of(object) : std::nullopt;
        const bool is_daemon = object.kind == "DaemonSet";
        Job& job = workload.job;
        const LoadCurve* curve = &curve_for(hints, is_daemon || (owner && owner->kind.starts_with("DaemonSet")), job);
        job.cpu_units = 0;
        const double total = std::accumulate(curve->shares.begin(), curve->shares.end(), 0.0);
        job.cpu_utilization = std::min(1.0, total / static_cast<double>(curve->shares.size()));
        if (is_daemon) {
            const bool on_host_network = object.value["spec"]["template"]["spec"].get("hostNetwork", false);
            const std::string stated = job.tolerations != nullptr ? job.tolerations : "";
            job.tolerations = pods_.keep(stated + (stated.empty() ? "" : ",") + kDaemonTolerations +
                                         (on_host_network ? ",node.kubernetes.io/network-unavailable:NoSchedule" : ""));
        }

        joulie_service service = service_of(hints, job.cpu_cores, cpu_limit);
        service.name = owner ? pods_.keep(owners_.unique_name(*owner)) : job.id;
        service.on_every_node = is_daemon ? 1 : 0;
        const Time start = hints.duration("start").value_or(0);
        const Time end = hints.find("duration") ? start + *hints.duration("duration") : kNever;
        const std::vector<Autoscaler::Stint> stints = stints_of(object, start, end, curve);
        service.load = curve->shares.data();
        service.load_count = curve->shares.size();
        service.load_step = curve->step;
        for (uint32_t number = 0; number < stints.size(); ++number) {
            service.end = std::min(end, stints[number].end);
            if (number == 0 || service.end != schedule_.services.back().end) schedule_.services.push_back(service);
            arrive({stints[number].start, &workload, &schedule_.services.back(), number});
        }
    }

    /// One for each pod. An autoscaler also changes the curve, since it spreads the load over its pods.
    std::vector<Autoscaler::Stint> stints_of(const Object& object, Time start, Time end, const LoadCurve*& curve) {
        const Value spec = object.value["spec"];
        const auto found = autoscalers_.extract(Reference::to(object));
        if (!found) {
            const auto replicas = spec.get<uint32_t>("replicas", 1);
            require_room(replicas, object.value.place());
            return {replicas, Autoscaler::Stint{start, kNever}};
        }
        const auto& [title, scaler] = found.mapped();
        const Time horizon = std::min(end, host_.duration());
        if (horizon == kNever)
            throw InputError(title.place + ": an autoscaler needs an end; give the scenario a duration");
        const uint32_t replicas = spec.get("replicas", scaler.least);
        std::vector<Autoscaler::Stint> stints = scaler.stints(*curve, replicas, start, horizon, kMostPods);
        curve = &schedule_.curves.emplace_back(scaler.spread(*curve, replicas));
        return stints;
    }

    /// Marks the job if its load is assumed.
    const LoadCurve& curve_for(const Hints& hints, bool is_daemon, Job& job) {
        const auto stated = hints.share("cpu-util-pct");
        if (!stated && !is_daemon && load_ != nullptr) {
            load_followed_ = true;
            return *load_;
        }
        if (!stated) {
            ++schedule_.assumed_loads;
            job.assumed |= JOULIE_CPU_READING;
        }
        return schedule_.curves.emplace_back(LoadCurve{{stated.value_or(settings_.get<double>("cpu_util_pct") / 100)}});
    }

    joulie_service service_of(const Hints& hints, double cpu_cores, double cpu_limit) const {
        const double latency_ms = hints.number("latency-ms").value_or(settings_.get<double>("latency_ms"));
        auto service = sized<joulie_service>();
        service.cpu_cores = cpu_cores > 0 ? cpu_cores : 1;
        service.cpu_limit = cpu_limit;
        service.latency_s = latency_ms / 1000;
        service.latency_target_s =
            hints.number("latency-target-ms").value_or(settings_.get("latency_target_ms", 2 * latency_ms)) / 1000;
        service.sibling_penalty = settings_.get<double>("sibling_penalty_pct") / 100;
        return service;
    }

    void require_room(size_t pods, std::string_view place) const {
        if (schedule_.arrivals.size() + pods > kMostPods)
            throw InputError(std::string(place) + ": over the limit of 2,000,000 pods");
    }

    void arrive(const Arrival& arrival) {
        require_room(1, arrival.workload->job.file);
        schedule_.arrivals.push_back(arrival);
    }

    void refuse_repeated_ids() const {
        std::unordered_set<std::string> ids;
        for (const Arrival& arrival : schedule_.arrivals) {
            if (ids.insert(arrival.id()).second) continue;
            throw InputError(std::string(arrival.workload->job.file) + ": another object has a pod named " +
                             quote(arrival.id()) + " too; rename one");
        }
    }

    void tell() const {
        for (const auto& [why, skipped] : skipped_) {
            const std::string others = skipped.count > 1 ? " and " + std::to_string(skipped.count - 1) + " more" : "";
            host_.info(skipped.first + others + ": " + why.second);
        }
        const auto path = settings_.get<std::string>("path");
        if (schedule_.assumed_loads > 0) {
            host_.info(path + ": services with no sim.joulie.io/cpu-util-pct (" +
                       std::to_string(schedule_.assumed_loads) + ") run at an assumed " +
                       settings_.get<std::string>("cpu_util_pct") + "% of their request");
        }
        if (schedule_.assumed_durations > 0) {
            host_.info(path + ": jobs with no sim.joulie.io/duration (" + std::to_string(schedule_.assumed_durations) +
                       ") take an assumed " + std::to_string(settings_.duration("job_duration") / kSecond) + " s");
        }
        if (load_ != nullptr && !load_followed_)
            host_.warn(path + ": no service follows \"load\", since an annotation of utilisation beats it");
        if (schedule_.arrivals.empty()) host_.warn(path + ": there is no pod to run");
    }

    Value settings_;
    Host host_;
    Schedule& schedule_;
    PodReader pods_;
    Owners owners_;
    std::map<Reference, WaitingAutoscaler> autoscalers_;  ///< By target, until it is read.
    const LoadCurve* load_ = nullptr;
    std::map<std::pair<std::string, std::string>, Skipped> skipped_;  ///< By kind and reason.
    bool load_followed_ = false;
};

class ManifestSource : public Source {
public:
    static void declare(Parameters& parameters) {
        parameters.about(
            "Services and batch jobs from Kubernetes manifests.\n"
            "It reads Pod, Deployment, StatefulSet, ReplicaSet, ReplicationController, DaemonSet, Job, "
            "HorizontalPodAutoscaler and PriorityClass. A pod's sim.joulie.io annotations beat these parameters.");
        parameters.required<Path>("path", kPathHelp);
        LoadCurve::declare(
            parameters.optional<Map>("load", "The utilisation of services that state none, DaemonSets apart").fields());
        parameters.optional<double>("cpu_util_pct", 5, "That of a service with no annotation and no load (assumed)")
            .unit("%")
            .range(0, 1e4);
        parameters.optional<Period>("job_duration", "10m", "How long a Job's pod takes at full speed (assumed)")
            .range(0, 3e8);
        parameters.optional<double>("latency_ms", 10, "A request's time on an idle core at full speed (assumed)")
            .unit("ms")
            .range(1e-6, 1e6);
        parameters.optional<double>("latency_target_ms", "By default, twice a service's latency_ms (assumed)")
            .unit("ms")
            .range(1e-6, 1e6);
        parameters.optional<double>("sibling_penalty_pct", 30, "What a busy sibling thread adds to a request (assumed)")
            .unit("%")
            .range(0, 1e3);
        parameters.optional<bool>("keep_nodes", true, "Whether a pod with a nodeName runs on that node only");
        parameters
            .optional<List>("inventories",
                            "The Nodes that say how much of a GPU a pod gets; by default the cluster's inventories of "
                            "this plugin, or else those in path")
            .fields()
            .required<Path>("path", kPathHelp);
    }

    explicit ManifestSource(const Settings& settings) {
        const Host host = settings.host();
        const auto key = fmt::format("pods {} {} {}", host.start_unix_s(), host.duration(), sharing::key_of(settings));
        schedule_ = host.shared<Schedule>(key, [&] {
            Schedule schedule;
            const Planner planner(settings, schedule);
            return schedule;
        });
    }

    bool next(Job& job) override {
        if (given_ == schedule_->arrivals.size()) return false;
        const Arrival& arrival = schedule_->arrivals[given_++];
        if (job.size < sizeof(Job)) throw std::runtime_error("this host is older than the plugin; update it");
        id_ = arrival.id();
        job = arrival.workload->job;
        job.id = id_.c_str();
        job.submit = arrival.submit;
        job.service = arrival.service;
        if (arrival.grant != nullptr) grant_gpus(*arrival.grant, job);
        job.gpu_units = job.gpus * arrival.workload->gpu_seconds;
        return true;
    }

    void summarize(Time /*end*/, Writer& out) override {
        if (schedule_->assumed_loads + schedule_->assumed_durations == 0) return;
        out.list("assumptions", [&] {
            if (schedule_->assumed_loads > 0) out.set("", "the load of services that state none");
            if (schedule_->assumed_durations > 0) out.set("", "the length of jobs that state none");
        });
    }

    uint64_t skipped() const override { return schedule_->skipped; }

private:
    void grant_gpus(const GpuGrant& grant, Job& job) {
        job.gpus = grant.boards;
        if (grant.requirement.empty()) return;
        selector_ = with_requirement(job.node_selector, grant.requirement);
        job.node_selector = selector_.c_str();
    }

    std::shared_ptr<const Schedule> schedule_;
    size_t given_ = 0;
    std::string id_, selector_;  ///< Of the job that was given last.
};

class ManifestInventory : public Inventory {
public:
    static void declare(Parameters& parameters) {
        parameters.about(
            "The Node objects among Kubernetes manifests, with their GPU models and allocatable resources.");
        parameters.required<Path>("path", kPathHelp);
        parameters.optional<Map>("cpu",
                                 "Keys for every node's cpu, such as {model: AMD EPYC 9654, threads_per_core: 2}");
        parameters.optional<Map>("gpu", "Keys for the gpu of every node that has some, such as {model: NVIDIA L40S}");
    }

    explicit ManifestInventory(const Settings& settings)
        : settings_(settings), objects_(Objects::at(settings.host(), settings.get<std::string>("path"))) {
        if (!objects_->has_node())
            throw InputError(settings.get<std::string>("path") + ": there is no Node; try kubectl get nodes -o yaml");
    }

    void nodes(Writer& out) override { write_nodes(*objects_, settings_["cpu"], settings_["gpu"], out); }

private:
    Value settings_;
    std::shared_ptr<const Objects> objects_;
};

}  // namespace
}  // namespace joulie::manifests

JOULIE_PLUGIN("manifests", "1.0.0", joulie::manifests::ManifestSource, joulie::manifests::ManifestInventory)
