#include "manifests.hpp"

#include <ctime>
#include <joulie/random.hpp>
#include <joulie/selector.hpp>
#include <joulie/units.hpp>
#include <nlohmann/json.hpp>

#include "lib/job-record/record_writer.hpp"
#include "lib/kube-node/job_marks.hpp"

namespace joulie::kube {
namespace {

using Json = nlohmann::json;
using trace::json_number;

constexpr const char* kJoulieApi = "joulie.io/v1alpha1";
constexpr const char* kMicroTime = "%FT%T.000000Z";

std::string dumped(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }
std::string whole(double amount) { return json_number(std::ceil(amount - 1e-6)); }

/// By the wall clock, since Kubernetes and Joulie's scheduler judge freshness by it.
std::string date_now(const char* format = "%FT%TZ") {
    const std::time_t now = std::time(nullptr);
    std::tm date{};
    std::array<char, 40> text{};
    return {text.data(), std::strftime(text.data(), text.size(), format, gmtime_r(&now, &date))};
}

Json object(const char* api, const char* kind, const std::string& name, const std::string& owner) {
    Json json;
    json["apiVersion"] = api;
    json["kind"] = kind;
    json["metadata"]["name"] = name;
    json["metadata"]["labels"][kOwnerLabel] = owner;
    return json;
}

/// Has only letters, digits and inner characters of `also`, and at most `length` of them.
std::string plain(std::string text, std::string_view also, size_t length) {
    for (char& c : text) {
        if (std::isalnum(static_cast<unsigned char>(c)) == 0 && also.find(c) == std::string_view::npos) c = '-';
    }
    text = text.substr(std::min(text.size(), text.find_first_not_of(also)), length);
    return text.substr(0, text.find_last_not_of(also) + 1);
}

/// Another vendor's GPUs get a name of their own, so that the scheduler sends them no job that asks for NVIDIA's.
const char* gpu_resource(uint32_t vendor) {
    return vendor == JOULIE_OTHER_VENDOR ? "sim.joulie.io/gpu" : kGpuResources.at(vendor);
}

Json amounts(double cpu_cores, double memory_bytes, double gpus, uint32_t gpu_vendor) {
    Json json;
    json["cpu"] = whole(cpu_cores * 1000) + "m";
    json["memory"] = whole(memory_bytes);
    if (gpus > 0) json[gpu_resource(gpu_vendor)] = whole(gpus);
    return json;
}

std::vector<SelectorTerm> terms_of(const std::string& selector) {
    std::vector<SelectorTerm> terms = parse_selector(selector);
    if (terms.empty()) terms.emplace_back();
    return terms;
}

/// Both selectors must hold.
Json selector_terms(const std::string& one, const std::string& other) {
    Json terms = Json::array();
    for (const SelectorTerm& first : terms_of(one)) {
        for (SelectorTerm term : terms_of(other)) {
            term.insert(term.end(), first.begin(), first.end());
            Json& expressions = terms.emplace_back()["matchExpressions"];
            for (const auto& [key, relation, values] : term) {
                expressions.push_back({{"key", key}, {"operator", relation}, {"values", values}});
            }
        }
    }
    return terms;
}

Json tolerations_of(const Job& job) {
    std::vector<Toleration> all = parse_tolerations(or_empty(job.tolerations));
    all.push_back({kFakeAnnotation, false, "fake", "NoSchedule"});
    Json json;
    for (const auto& [key, any_value, value, effect] : all) {
        json.push_back(
            {{"key", key}, {"operator", any_value ? "Exists" : "Equal"}, {"value", value}, {"effect", effect}});
    }
    return json;
}

/// Those of Joulie's own simulator, which its scripts select pods by.
Json workload_labels(const Job& job) {
    Json json = {{"app.kubernetes.io/part-of", "joulie-sim-workload"}};
    for (const JobMark& mark : kJobMarks) {
        const std::string_view text = or_empty(job.*mark.field);
        if (mark.label != nullptr && !text.empty()) json[mark.label] = plain(lower_case(text), "-", 63);
    }
    return json;
}

Json annotations_of(const Job& job, const Pod& pod) {
    Json json;
    json["sim.joulie.io/jobId"] = job.id;
    for (const JobMark& mark : kJobMarks) json[mark.annotation] = or_empty(job.*mark.field);
    json[kRecordAnnotation] = trace::record_text(job);
    for (const ShareAnnotation& share : kShareAnnotations) {
        json[share.key] = json_number(std::round(pod.*share.seen * share.scale * 1e4) / 1e4);
    }
    return json;
}

/// From "key=value:NoSchedule,key:NoExecute".
Json taints_of(std::string_view text) {
    Json taints;
    taints.push_back({{"key", kFakeAnnotation}, {"value", "fake"}, {"effect", "NoSchedule"}});
    for (const auto& [key, any_value, value, effect] : parse_tolerations(text)) {
        if (key != kFakeAnnotation) taints.push_back({{"key", key}, {"value", value}, {"effect", effect}});
    }
    return taints;
}

Json conditions(std::initializer_list<const char*> types) {
    Json list;
    for (const char* type : types)
        list.push_back({{"type", type}, {"status", "True"}, {"lastTransitionTime", date_now()}});
    return list;
}

std::string status_patch(Json status) { return dumped(Json::object({{"status", std::move(status)}})); }

}  // namespace

std::string pod_name(const std::string& owner, const Job& job) {
    std::array<char, 16> digits{};
    const uint64_t hash = derive_seed(static_cast<uint64_t>(job.submit), owner + "/" + job.id);
    std::string name = plain("sim-" + std::string(job.id), "-", 46) + "-";
    for (char& c : name) c = static_cast<char>(std::tolower(c));
    return name.append(digits.data(), std::to_chars(digits.begin(), digits.end(), hash, 36).ptr);
}

std::string pod_manifest(const PodOptions& options, const Job& job, const Pod& pod, uint32_t gpu_vendor) {
    Json json = object("v1", "Pod", options.name, options.owner);
    Json& metadata = json["metadata"];
    metadata["labels"].update(workload_labels(job));
    metadata["annotations"] = annotations_of(job, pod);
    metadata["annotations"][kDigestAnnotation] = options.workload_digest;
    if (options.with_class) metadata["annotations"][kClassAnnotation] = kClassNames.at(pod.workload_class);
    const Json stated = Json::parse(or_empty(job.pod_template), nullptr, false);
    for (const char* field : {"labels", "annotations"}) {
        if (!stated.contains(field)) continue;
        for (const auto& item : stated[field].items()) {
            metadata[field].emplace(item.key(), item.value().is_string() ? item.value() : Json(item.value().dump()));
        }
    }

    Json container = {{"name", "job"}, {"image", "registry.k8s.io/pause:3.10"}};
    Json& resources = container["resources"];
    resources["requests"] = amounts(job.cpu_cores, job.memory_bytes, job.gpus, gpu_vendor);
    if (job.gpus > 0) resources["limits"][gpu_resource(gpu_vendor)] = whole(job.gpus);
    // What the Pod Security level `restricted` demands.
    Json& security = container["securityContext"];
    security["runAsNonRoot"] = true;
    security["allowPrivilegeEscalation"] = false;
    security["capabilities"]["drop"].push_back("ALL");
    security["seccompProfile"]["type"] = "RuntimeDefault";
    Json& spec = json["spec"];
    spec["containers"].push_back(std::move(container));
    spec["restartPolicy"] = "Never";
    spec["automountServiceAccountToken"] = false;
    spec["nodeSelector"]["type"] = "kwok";
    spec["tolerations"] = tolerations_of(job);
    spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"] =
        selector_terms(options.node_selector, std::string(or_empty(job.node_selector)));
    return dumped(json);
}

std::string pod_phase_patch(const std::string& uid, const std::string& phase) {
    Json json;
    json["metadata"]["uid"] = uid;
    json["status"]["phase"] = phase;
    if (phase == "Running") {
        json["status"]["startTime"] = date_now();
        json["status"]["conditions"] = conditions({"PodScheduled", "Initialized", "ContainersReady", "Ready"});
    }
    return dumped(json);
}

std::string deletion_of(const std::string& uid) {
    return dumped({{"gracePeriodSeconds", 0}, {"preconditions", Json::object({{"uid", uid}})}});
}

uint32_t gpu_vendor_of(Node node) {
    return node.gpu() != nullptr && node.gpu()->vendor != JOULIE_ANY_VENDOR ? node.gpu()->vendor
                                                                            : uint32_t{JOULIE_NVIDIA};
}

std::string node_manifest(const std::string& owner, Node node, int max_pods) {
    Json json = object("v1", "Node", node.name(), owner);
    Json& labels = json["metadata"]["labels"];
    for (const auto& [key, value] : std::span(node.info().labels, node.info().label_count)) {
        labels.emplace(key, plain(value, "-_.", 63));
    }
    labels[kProfileLabel] = "performance";
    json["metadata"]["annotations"][kFakeAnnotation] = "fake";
    json["spec"]["taints"] = taints_of(node.info().taints);
    Json room = amounts(node.cpu().cores, node.memory_gib() * kBytesPerGib, node.gpu_count(), gpu_vendor_of(node));
    room["pods"] = node.info().max_pods != kNone ? std::to_string(node.info().max_pods) : std::to_string(max_pods);
    json["status"] = {{"capacity", room}, {"allocatable", room}, {"conditions", conditions({"Ready"})}};
    return dumped(json);
}

std::string node_ready_patch() { return status_patch(Json::object({{"conditions", conditions({"Ready"})}})); }

std::string lease_manifest(const std::string& owner, const std::string& node, const std::string& node_uid) {
    Json json = object("coordination.k8s.io/v1", "Lease", node, owner);
    json["metadata"]["ownerReferences"].push_back(
        {{"apiVersion", "v1"}, {"kind", "Node"}, {"name", node}, {"uid", node_uid}});
    json["spec"] = {{"holderIdentity", node}, {"leaseDurationSeconds", 40}, {"renewTime", date_now(kMicroTime)}};
    return dumped(json);
}

std::string lease_renewal_patch() {
    Json json;
    json["spec"]["renewTime"] = date_now(kMicroTime);
    return dumped(json);
}

std::string twin_manifest(const std::string& owner, Node node) {
    Json json = object(kJoulieApi, "NodeTwin", node.name(), owner);
    json["spec"] = {{"nodeName", node.name()}, {"profile", "performance"}};
    return dumped(json);
}

std::string twin_spec_patch(const TwinWish& wish) {
    Json json;
    Json& spec = json["spec"] = Json::object();
    if (wish.profile) {
        spec["profile"] = wish.profile == Profile::kPerformance ? "performance" : "eco";
        spec["scheduling"]["draining"] = wish.profile == Profile::kDraining;
    }
    if (const auto& cap_w = wish.cap_w[JOULIE_CPU]) {
        spec["cpu"] = {{"packagePowerCapWatts", std::max(1.0, *cap_w)}, {"packagePowerCapPctOfMax", nullptr}};
    }
    if (const auto& cap_w = wish.cap_w[JOULIE_GPU]) {
        spec["gpu"]["powerCap"] = {
            {"scope", "perGpu"}, {"capWattsPerGpu", std::max(1.0, *cap_w)}, {"capPctOfMax", nullptr}};
    }
    return dumped(json);
}

std::string twin_status_patch(const Cluster& cluster, Node node) {
    const joulie_cluster& twins = cluster.columns();
    const uint32_t row = node.index();
    const double cpu_capped_w = std::min(node.cpu_state().target_cap_w, node.cpu_max_w());
    const double gpu_max_w = node.gpu_count() * node.gpu_max_w();
    double gpu_capped_w = 0;
    for (uint32_t gpu = 0; gpu < node.gpu_count(); ++gpu) {
        gpu_capped_w += std::min(node.gpu_state(gpu).target_cap_w, node.gpu_max_w());
    }
    const auto pct = [](double part, double all) { return all > 0 ? 100 * part / all : 100; };

    Json status;
    status["schedulableClass"] = kProfileNames.at(static_cast<size_t>(node.profile()));
    status["predictedPowerHeadroomScore"] = twins.headroom_pct[row];
    status["predictedCoolingStressScore"] = twins.cooling_stress[row];
    status["predictedPsuStressScore"] = twins.psu_stress[row];
    status["effectiveCapState"]["cpuPct"] = pct(cpu_capped_w, node.cpu_max_w());
    status["effectiveCapState"]["gpuPct"] = pct(gpu_capped_w, gpu_max_w);
    status["estimatedPUE"] = twins.pue;
    status["lastUpdated"] = date_now();
    Json& power = status["powerMeasurement"];
    power["source"] = "utilization";
    power["measuredNodePowerW"] = twins.measured_w[row];
    power["powerTrendWPerMin"] = twins.trend_w_per_min[row];
    power["cpuTdpW"] = node.cpu_max_w();
    power["gpuTdpW"] = gpu_max_w;
    power["nodeTdpW"] = node.max_w();
    power["cpuCappedPowerW"] = cpu_capped_w;
    power["gpuCappedPowerW"] = gpu_capped_w;
    power["nodeCappedPowerW"] = node.wall_w(cpu_capped_w, gpu_capped_w);
    return status_patch(std::move(status));
}

std::string control_status_patch(uint32_t kind, Result result, double cap_w) {
    Json status;
    status["controlStatus"][kind == JOULIE_CPU ? "cpu" : "gpu"] = {
        {"backend", "simulator"},
        {"result", kResultNames.at(static_cast<size_t>(result))},
        {"message", cap_w == kNoCap ? "no cap" : "asked for " + json_number(cap_w) + " W"},
        {"updatedAt", date_now()}};
    return status_patch(std::move(status));
}

std::string hardware_manifest(const std::string& owner, Node node) {
    Json json = object(kJoulieApi, "NodeHardware", node.name(), owner);
    json["spec"]["nodeName"] = node.name();
    return dumped(json);
}

std::string hardware_status_patch(Node node) {
    const Part& part = node.cpu();
    const bool cpu_control = node.has(JOULIE_HAS_RAPL | JOULIE_HAS_DVFS);
    Json status;
    Json& cpu = status["cpu"];
    cpu["model"] = part.name;
    cpu["sockets"] = part.sockets;
    cpu["totalCores"] = std::llround(part.cores);
    cpu["capRange"]["type"] = "package";
    cpu["capRange"]["minWattsPerSocket"] = part.min_cap_w / part.sockets;
    cpu["capRange"]["maxWattsPerSocket"] = part.max_cap_w / part.sockets;
    cpu["controlAvailable"] = cpu_control;
    cpu["telemetryAvailable"] = true;
    Json& gpu = status["gpu"];
    gpu["present"] = node.gpu() != nullptr;
    gpu["count"] = node.gpu_count();
    if (node.gpu() != nullptr) {
        gpu["model"] = node.gpu()->name;
        gpu["vendor"] = kVendorNames.at(gpu_vendor_of(node));
        gpu["capRangePerGpu"]["minWatts"] = node.gpu()->min_cap_w;
        gpu["capRangePerGpu"]["maxWatts"] = node.gpu()->max_cap_w;
        gpu["controlAvailable"] = node.has(JOULIE_HAS_GPU_CAP);
    }
    status["capabilities"] = {{"cpuControl", cpu_control},
                              {"cpuTelemetry", true},
                              {"gpuControl", node.has(JOULIE_HAS_GPU_CAP)},
                              {"gpuTelemetry", node.gpu() != nullptr}};
    return status_patch(std::move(status));
}

std::string config_map_manifest(const std::string& owner, const Texts& data) {
    Json json = object("v1", "ConfigMap", owner + "-progress", owner);
    json["data"] = data;
    return dumped(json);
}

std::string service_account_manifest(const std::string& owner) {
    return dumped(object("v1", "ServiceAccount", "default", owner));
}

std::string metadata_patch(const char* field, const Texts& texts) {
    Json json;
    json["metadata"][field] = texts;
    return dumped(json);
}

}  // namespace joulie::kube
