#include "record_writer.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <system_error>
#include <utility>

#include "selector.hpp"

namespace joulie::trace {
namespace {

/// The members of a JSON object or array. What is empty or unset is left out.
class Members {
public:
    Members& raw(std::string_view json) {
        if (!json.empty()) text_.append(text_.empty() ? "" : ",").append(json);
        return *this;
    }
    Members& raw(std::string_view key, const std::string& json) {
        return json.empty() ? *this : raw(json_string(key) + ":" + json);
    }
    Members& text(std::string_view key, const char* value) {
        return value == nullptr || *value == '\0' ? *this : raw(key, json_string(value));
    }
    Members& number(std::string_view key, double value, double unset = JOULIE_UNSET) {
        return value == unset ? *this : raw(key, json_number(value));
    }
    Members& seconds(std::string_view key, Duration value) {
        return value == kNever ? *this : number(key, to_seconds(value));
    }
    Members& flag(std::string_view key, bool value) { return value ? raw(key, "true") : *this; }

    std::string object() const { return text_.empty() ? "" : "{" + text_ + "}"; }
    std::string array() const { return text_.empty() ? "" : "[" + text_ + "]"; }

private:
    std::string text_;
};

std::string memory_text(double bytes) {
    for (const auto& [unit, suffix] : {std::pair{0x1p30, "Gi"}, std::pair{0x1p20, "Mi"}}) {
        if (std::fmod(bytes, unit) == 0) return json_number(bytes / unit) + suffix;
    }
    return json_number(bytes);
}

std::string requests_json(const Job& job) {
    constexpr std::array kGpuResources{"gpu", "nvidia.com/gpu", "amd.com/gpu"};
    Members requests;
    requests.text("cpu", json_number(job.cpu_cores).c_str());
    if (job.memory_bytes > 0) requests.text("memory", memory_text(job.memory_bytes).c_str());
    if (job.gpus > 0) requests.text(kGpuResources.at(job.gpu_vendor), json_number(job.gpus).c_str());
    return requests.object();
}

/// Takes the one power profile that every term demands out of them, and gives it as a node selector. Left in the
/// affinity, it would be read as a mark of the job's class.
std::string take_profile_selector(std::vector<SelectorTerm>& terms) {
    for (const char* profile : {"eco", "performance"}) {
        const auto demands = [&](const LabelRequirement& rule) {
            return rule.key == kPowerProfileLabel && rule.relation == "In" &&
                   rule.values == std::vector<std::string>{profile};
        };
        const auto has_demand = [&](const SelectorTerm& term) { return std::ranges::any_of(term, demands); };
        if (terms.empty() || !std::ranges::all_of(terms, has_demand)) continue;
        for (SelectorTerm& term : terms) std::erase_if(term, demands);
        if (std::ranges::any_of(terms, [](const SelectorTerm& term) { return term.empty(); })) terms.clear();
        return Members().text(kPowerProfileLabel, profile).object();
    }
    return "";
}

std::string affinity_json(const std::vector<SelectorTerm>& selector) {
    Members terms;
    for (const SelectorTerm& term : selector) {
        Members expressions;
        for (const auto& [key, relation, values] : term) {
            Members list;
            for (const std::string& value : values) list.raw(json_string(value));
            expressions.raw(Members()
                                .text("key", key.c_str())
                                .text("operator", relation.c_str())
                                .raw("values", list.array())
                                .object());
        }
        terms.raw(Members().raw("matchExpressions", expressions.array()).object());
    }
    std::string json = terms.array();
    for (const char* key : {"nodeSelectorTerms", "requiredDuringSchedulingIgnoredDuringExecution", "nodeAffinity"}) {
        json = Members().raw(key, json).object();
    }
    return json;
}

std::string tolerations_json(std::string_view text) {
    Members list;
    for (const auto& [key, any_value, value, effect] : parse_tolerations(text)) {
        Members toleration;
        toleration.text("key", key.c_str()).text("operator", any_value ? "Exists" : "Equal");
        list.raw(toleration.text("value", value.c_str()).text("effect", effect.c_str()).object());
    }
    return list.array();
}

std::string pod_template_json(const Job& job, const std::string& node_selector,
                              const std::vector<SelectorTerm>& affinity) {
    const std::string_view stated = or_empty(job.pod_template);
    Members pod;
    if (stated.find("\"requests\":") == std::string_view::npos) pod.raw("requests", requests_json(job));
    if (stated.size() > 2) pod.raw(stated.substr(1, stated.size() - 2));
    pod.raw("nodeSelector", node_selector).raw("affinity", affinity_json(affinity));
    return pod.raw("tolerations", tolerations_json(or_empty(job.tolerations))).object();
}

std::string work_class(const std::string& device, uint32_t index) {
    return index == JOULIE_NO_WORK_CLASS ? "" : json_string(device + "." + kWorkClassNames.at(index));
}

std::string work_classes_json(const Job& job) {
    Members classes;
    classes.raw("cpu", work_class("cpu", job.cpu_work_class)).raw("gpu", work_class("gpu", job.gpu_work_class));
    return classes.object();
}

std::string profile_json(const Job& job) {
    Members profile;
    profile.number("cpuUtilization", job.cpu_utilization).number("gpuUtilization", job.gpu_utilization);
    profile.number("memoryIntensity", job.memory_intensity).number("ioIntensity", job.io_intensity);
    return profile.number("cpuFeedIntensityGpu", job.cpu_feed_intensity).object();
}

std::string phases_json(const Job& job) {
    Members list;
    for (const JobPhase& phase : phases_of(job)) {
        Members own;
        own.number("seconds", phase.seconds);
        own.number("cpuUtilization", phase.cpu_utilization).number("gpuUtilization", phase.gpu_utilization);
        own.number("cpuSensitivity", phase.cpu_sensitivity).number("gpuSensitivity", phase.gpu_sensitivity);
        own.number("memoryIntensity", phase.memory_intensity).number("ioIntensity", phase.io_intensity);
        list.raw(own.number("cpuFeedIntensityGpu", phase.cpu_feed_intensity).object());
    }
    return list.array();
}

std::string assumed_json(const Job& job) {
    Members list;
    for (size_t bit = 0; bit < kReadingNames.size(); ++bit) {
        if ((job.assumed >> bit & 1U) != 0) list.raw(json_string(kReadingNames.at(bit)));
    }
    return list.array();
}

/// The records of one workload's jobs, which wait for the record that sums them up and goes before them.
class WorkloadRecords {
public:
    /// The lines that are ready.
    std::string add(const Job& job) {
        std::string ready = id_ != or_empty(job.workload_id) ? take() : "";
        if (jobs_.empty()) begin(job);
        jobs_ += record_text(job) + "\n";
        pods_.raw(
            Members().text("role", job.pod_role).number("replicas", 1).raw("requests", requests_json(job)).object());
        if (job.cpu_units > 0) duration_s_ = std::max(duration_s_, job.cpu_units / job.cpu_cores);
        if (job.gpu_units > 0) duration_s_ = std::max(duration_s_, job.gpu_units / job.gpus);
        return ready;
    }

    std::string take() {
        if (jobs_.empty()) return "";
        std::string lines = head_.number("durationSec", duration_s_).raw("pods", pods_.array()).object() + "\n" + jobs_;
        *this = {};
        return lines;
    }

private:
    void begin(const Job& first) {
        id_ = or_empty(first.workload_id);
        head_.text("type", "workload").text("schemaVersion", "v1").text("workloadId", first.workload_id);
        head_.seconds("submitTimeOffsetSec", first.submit).text("namespace", first.namespace_name);
        head_.text("workloadType", first.workload_type).flag("gang", first.gang_size > 0);
        head_.text("intentClass", kClassNames.at(first.workload_class));
        head_.raw("workloadClass", work_classes_json(first)).raw("sharedIntensityProfile", profile_json(first));
    }

    std::string id_, jobs_;
    Members head_, pods_;
    double duration_s_ = 0;
};

/// Written beside its target, and renamed when it is complete. A pipe or a device is written directly.
class TraceFile {
public:
    explicit TraceFile(const std::string& path) : path_(path) {
        namespace fs = std::filesystem;
        int descriptor = -1;
        if (path == "-") {
            descriptor = dup(STDOUT_FILENO);
        } else if (fs::exists(path) && !fs::is_regular_file(path)) {
            descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
        } else {
            target_ = fs::weakly_canonical(path);
            std::error_code ignored;  // opening the file reports it
            fs::create_directories(fs::path(target_).parent_path(), ignored);
            // A killed writer leaves its draft, and in a container the next one has the same process number.
            pid_t number = getpid();
            do {
                staged_ = target_ + ".part" + std::to_string(number++);
                descriptor = open(staged_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
            } while (descriptor < 0 && errno == EEXIST);
        }
        if (descriptor < 0) throw InputError(fault());
        file_ = gzdopen(descriptor, path.ends_with(".gz") ? "wb" : "wT");
    }
    TraceFile(const TraceFile&) = delete;
    TraceFile& operator=(const TraceFile&) = delete;
    ~TraceFile() {
        if (file_ != nullptr) gzclose(file_);
        if (!staged_.empty()) unlink(staged_.c_str());
    }

    void write(const std::string& text) {
        if (gzfwrite(text.data(), 1, text.size(), file_) != text.size()) throw std::runtime_error(fault());
    }

    void publish() {
        if (gzclose(std::exchange(file_, nullptr)) != Z_OK) throw std::runtime_error(fault());
        if (!staged_.empty() && rename(staged_.c_str(), target_.c_str()) != 0) throw std::runtime_error(fault());
    }

    bool is_regular() const { return !staged_.empty(); }

private:
    std::string fault() const { return path_ + ": cannot write it: " + std::generic_category().message(errno); }

    std::string path_, target_, staged_;
    gzFile file_ = nullptr;
};

}  // namespace

std::string json_string(std::string_view text) {
    constexpr std::string_view kHex = "0123456789abcdef";
    std::string json = "\"";
    for (const char c : text) {
        if (static_cast<unsigned char>(c) < 0x20) {
            json.append("\\u00").append({kHex[c / 16], kHex[c % 16]});
            continue;
        }
        if (c == '"' || c == '\\') json += '\\';
        json += c;
    }
    return json + '"';
}

std::string json_number(double number) {
    std::array<char, 64> digits{};
    const bool plain = number == 0 || (std::abs(number) >= 1e-6 && std::abs(number) < 1e15);
    const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
    return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number, format).ptr};
}

std::string record_text(const Job& job, double start_unix_s) {
    if (job.service != nullptr) {
        throw InputError(quote(or_empty(job.id)) +
                         " is a service, which has no form in a trace; use its source in the scenario");
    }
    std::vector<SelectorTerm> affinity = parse_selector(or_empty(job.node_selector));
    const std::string node_selector = take_profile_selector(affinity);
    const bool pod_shows_class =
        avoids_eco(affinity) || or_empty(job.pod_template).find(kClassAnnotation) != std::string_view::npos;

    Members record;
    record.text("type", "job").text("schemaVersion", "v1").text("jobId", job.id);
    record.seconds("submitTimeOffsetSec", job.submit).text("intentClass", kClassNames.at(job.workload_class));
    record.flag("classIsStated", job.class_is_stated != 0 && !pod_shows_class);
    record.text("namespace", job.namespace_name).text("workloadId", job.workload_id);
    record.text("workloadType", job.workload_type).text("podRole", job.pod_role);
    record.flag("gang", job.gang_size > 0).flag("divisible", job.divisible != 0);
    record.number("nodes", job.nodes, 0).text("partition", job.partition).text("loggedNodes", job.logged_nodes);
    record.raw("podTemplate", pod_template_json(job, node_selector, affinity));
    record.raw("work", Members().number("cpuUnits", job.cpu_units).number("gpuUnits", job.gpu_units, 0).object());
    record.raw("sensitivity", Members().number("cpu", job.cpu_sensitivity).number("gpu", job.gpu_sensitivity).object());
    record.raw("workloadClass", work_classes_json(job)).raw("workloadProfile", profile_json(job));
    record.raw("phases", phases_json(job)).raw("assumed", assumed_json(job));

    record.number("priority", job.priority, 0).seconds("walltimeSec", job.walltime);
    record.seconds("deadlineSec", job.deadline).seconds("loggedWaitSec", job.logged_wait);
    record.number("checkpointIntervalSec", to_seconds(job.checkpoint_interval), 0);
    record.number("checkpointDurationSec", to_seconds(job.checkpoint_time), 0);
    record.number("restartDurationSec", to_seconds(job.restart_time), 0);
    if (!std::isnan(start_unix_s)) record.number("startUnixSec", start_unix_s);
    return record.text("powerPolicy", job.power_policy).object();
}

void write_trace(const CommandHost& host, const OpenSource& source, const std::string& path, bool with_workloads) {
    const auto stop_if_interrupted = [&] {
        if (host.interrupted()) throw std::runtime_error("interrupted; " + path + " was not written");
    };
    // Asking once makes a signal wait for us, so that the staged file is removed.
    stop_if_interrupted();
    TraceFile file(path);
    WorkloadRecords workloads;
    uint64_t jobs = 0;
    for (Job job = default_job(); source.next(job); ++jobs) {
        stop_if_interrupted();
        file.write(with_workloads ? workloads.add(job)
                                  : record_text(job, jobs == 0 ? source.start_unix_s() : NAN) + "\n");
    }
    file.write(workloads.take());
    if (jobs == 0) throw InputError("there is no job to write, so " + path + " is left as it is");
    file.publish();
    if (!file.is_regular()) return;
    const std::string skipped = source.skipped() > 0 ? "; rows left out: " + std::to_string(source.skipped()) : "";
    std::puts(("wrote " + std::to_string(jobs) + (jobs == 1 ? " job to " : " jobs to ") + path + skipped).c_str());
}

}  // namespace joulie::trace
