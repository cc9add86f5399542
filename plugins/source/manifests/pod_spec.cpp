#include "pod_spec.hpp"

#include "anti_affinity.hpp"
#include "lib/job-record/record_writer.hpp"
#include "lib/koordinator/priority.hpp"
#include "lib/kube-node/job_marks.hpp"
#include "near_keys.hpp"
#include "pod_resources.hpp"

namespace joulie::manifests {
namespace {

using trace::json_number;
using trace::json_string;

/// Adds a member to a JSON object that is still open.
void append(std::string& object, std::string_view key, const std::string& json) {
    object.append(object.size() > 1 ? "," : "").append(json_string(key)).append(":").append(json);
}

/// Every scalar becomes text, as labels and annotations are.
std::string json_of(Value value) {
    if (!value.is_list() && !value.is_map()) return json_string(value.as<std::string>());
    std::string json = value.is_map() ? "{" : "[";
    for (const Value item : value.items()) {
        if (!item || item.key() == "kubectl.kubernetes.io/last-applied-configuration") continue;
        if (value.is_map()) {
            append(json, item.key(), json_of(item));
        } else {
            json.append(json.size() > 1 ? "," : "").append(json_of(item));
        }
    }
    return json + (value.is_map() ? "}" : "]");
}

/// Rounded to a nanocore, so that sums such as 0.1 + 0.2 and 0.3 are equal.
std::string json_of(const std::array<double, kResources.size()>& amounts, const kube::Amounts& gpus) {
    std::string json = "{";
    for (size_t i = 0; i < amounts.size(); ++i) {
        if (amounts[i] <= 0 || !std::isfinite(amounts[i])) continue;
        append(json, kResources[i], json_number(i == kCpu ? std::round(amounts[i] * 1e9) / 1e9 : amounts[i]));
    }
    for (const auto& [name, units] : gpus) append(json, name, json_number(units));
    return json + "}";
}

/// Of the GPUs that the pod asks for.
uint32_t vendor_asked_for(Value spec, const Resources& resources) {
    std::set<uint32_t> vendors;
    if (resources.requests[kAnyGpu] > 0) vendors.insert(JOULIE_ANY_VENDOR);
    for (const auto& [name, units] : resources.gpus) vendors.insert(kube::vendor_of_resource(name));
    if (vendors.size() > 1) spec.fail("the pod asks for GPUs of more than one vendor; keep one");
    // A job can name only NVIDIA or AMD. The pools keep any other to the nodes that offer its resource.
    vendors.erase(JOULIE_OTHER_VENDOR);
    return vendors.empty() ? uint32_t{JOULIE_ANY_VENDOR} : *vendors.begin();
}

void append_if_there(std::string& object, Value parent, const char* key) {
    if (parent[key]) append(object, key, json_of(parent[key]));
}

}  // namespace

PodReader::PodReader(const Host& host, bool keep_nodes, TextPool& texts)
    : host_(host),
      keep_nodes_(keep_nodes),
      parser_([host](const std::string& text) { host.warn(text); }),
      texts_(texts) {
    classes_["system-cluster-critical"].value = 2'000'000'000;
    classes_["system-node-critical"].value = 2'000'001'000;
    for (const auto& band : koordinator::kPriorityBands) classes_[std::string(band.name)].value = band.lowest;
}

void PodReader::define_priority_class(const std::string& name, Value object) {
    classes_[name] = {object.get<int32_t>("value"), object.get<std::string>("preemptionPolicy", "")};
    if (!object.get("globalDefault", false)) return;
    // Of several defaults, Kubernetes takes the lowest.
    if (!classes_.contains("") || classes_[name].value < classes_[""].value) classes_[""] = classes_[name];
}

PodReader::PriorityClass PodReader::priority_of(Value spec) const {
    const auto name = spec.get<std::string>("priorityClassName", "");
    const auto found = classes_.find(name);
    if (found == classes_.end() && !name.empty() && !spec["priority"])
        host_.warn("no PriorityClass is named " + quote(name) + ", so its pods have priority 0; add its manifest");
    const PriorityClass named = found != classes_.end() ? found->second : PriorityClass();
    return {spec.get("priority", named.value), spec.get("preemptionPolicy", named.preemption_policy)};
}

PodSpec PodReader::read(Value pod, const std::string& space, const Hints& hints) {
    const Value spec = pod.require("spec");
    const Resources resources = pod_resources(spec, host_);
    const PriorityClass priority = priority_of(spec);
    hints.warn_of_unknown(host_, unknown_annotations_);

    PodSpec result;
    read_placement(spec, result);
    if (!result.pinned) read_pod_affinity(pod, space, result);
    result.claims = host_ports_of(spec);
    if (result.job.anti_affinity_group != nullptr) result.claims.emplace(result.job.anti_affinity_group);
    read_class(hints, result.job);
    read_marks(pod["metadata"]["labels"], hints, result.job);
    result.gpu_wish.requests = resources.gpus;
    const bool batch = resources.requests[kBatchCpu] > 0;
    result.cpu_limit = batch ? resources.limits[kBatchCpu] / 1000 : resources.limits[kCpu];
    Job& job = result.job;
    job.cpu_cores = std::round(resources.requests[kCpu] * 1e9 + resources.requests[kBatchCpu] * 1e6) / 1e9;
    job.memory_bytes = resources.requests[kMemory] + resources.requests[kBatchMemory];
    job.gpus = resources.requests[kAnyGpu];
    job.gpu_vendor = vendor_asked_for(spec, resources);
    job.priority = priority.value;
    job.gpu_utilization = std::min(1.0, hints.share("gpu-util-pct").value_or(JOULIE_UNSET));
    job.memory_intensity = std::min(1.0, hints.share("memory-pressure-pct").value_or(JOULIE_UNSET));
    job.io_intensity = hints.number("io-intensity").value_or(JOULIE_UNSET);

    std::string json = "{";
    append_if_there(json, pod["metadata"], "labels");
    append_if_there(json, pod["metadata"], "annotations");
    append(json, "requests", json_of(resources.requests, resources.gpus));
    append(json, "limits", json_of(resources.limits, resources.gpus));
    append(json, "priority", std::to_string(priority.value));
    append_if_there(json, spec, "priorityClassName");
    append_if_there(json, spec, "nodeName");
    if (!priority.preemption_policy.empty()) append(json, "preemptionPolicy", json_string(priority.preemption_policy));
    job.pod_template = keep(json + "}");
    return result;
}

/// As in Joulie, any class but "performance" is standard.
void PodReader::read_class(const Hints& hints, Job& job) const {
    const Value annotation = hints.annotation(kube::kClassAnnotation);
    const std::string name = annotation ? lower_case(trim(annotation.as<std::string>())) : "";
    if (name.empty()) return;
    const std::string performance = kClassNames[JOULIE_PERFORMANCE];
    if (is_near(name, performance)) annotation.fail("unknown class" + suggest(name, {performance}));
    if (std::ranges::find(kClassNames, name) == kClassNames.end())
        host_.warn("the workload class " + quote(name) + " counts as standard; the only other class is performance");
    job.workload_class = name == performance ? JOULIE_PERFORMANCE : JOULIE_STANDARD;
    job.class_is_stated = 1;
}

void PodReader::read_marks(Value labels, const Hints& hints, Job& job) {
    for (const kube::JobMark& mark : kube::kJobMarks) {
        const Value annotation = hints.annotation(mark.annotation);
        const Value stated = annotation || mark.label == nullptr ? annotation : labels[mark.label];
        if (stated) job.*mark.field = keep(stated.as<std::string>());
    }
}

void PodReader::read_pod_affinity(Value pod, const std::string& space, PodSpec& result) {
    const Value spec = pod["spec"];
    if (spec["topologySpreadConstraints"].size() > 0) host_.warn("topologySpreadConstraints is not simulated");
    for (const Value terms : spec["affinity"]["podAntiAffinity"].items()) {
        for (const Value term : terms.items()) {
            const bool is_required = terms.key() == "requiredDuringSchedulingIgnoredDuringExecution";
            if (is_required && result.job.anti_affinity_group == nullptr &&
                keeps_replicas_apart(term, pod["metadata"]["labels"])) {
                result.job.anti_affinity_group = keep(space + " " + json_of(term["labelSelector"]));
            } else {
                host_.warn(
                    "of podAntiAffinity, only a required term that keeps replicas on different nodes is simulated");
            }
        }
    }
}

/// A trace record has the same keys for selectors and tolerations, so its parser reads these.
void PodReader::read_placement(Value spec, PodSpec& pod) {
    const auto node = spec.get<std::string>("nodeName", "");
    pod.pinned = keep_nodes_ && !node.empty();
    std::string json = "{";
    for (const char* key : {"nodeSelector", "tolerations"}) append_if_there(json, spec, key);
    std::string affinity = "{";
    for (const Value kind : spec["affinity"].items()) {
        if (kind && kind.key() != "podAntiAffinity") append(affinity, kind.key(), json_of(kind));
    }
    append(json, "affinity", affinity + "}");
    if (spec["resourceClaims"].size() > 0) host_.warn("resourceClaims is not simulated");
    Job parsed = default_job();
    try {
        parser_.parse(R"({"jobId":"pod","work":{"cpuUnits":0},"podTemplate":)" + json + "}}", parsed);
    } catch (const InputError& fault) {
        const std::string_view message = fault.what();
        constexpr std::string_view kOuterKey = "podTemplate.";
        spec.fail(std::string(message.substr(message.starts_with(kOuterKey) ? kOuterKey.size() : 0)));
    }
    const auto own = [&](const char* text) { return text != nullptr ? keep(text) : nullptr; };
    const auto text = [](const char* given) { return std::string(given != nullptr ? given : ""); };
    pod.gpu_wish = {{}, node, spec["nodeSelector"], text(parsed.node_selector), text(parsed.tolerations), spec};
    pod.job.workload_class = parsed.workload_class;
    pod.job.class_is_stated = parsed.class_is_stated;
    pod.job.node_selector =
        pod.pinned ? keep(kHostLabel + ("=" + node) + "|" + kNodeNameLabel + "=" + node) : own(parsed.node_selector);
    pod.job.tolerations = pod.pinned ? "*" : own(parsed.tolerations);
}

}  // namespace joulie::manifests
