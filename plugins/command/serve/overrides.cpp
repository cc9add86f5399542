#include "overrides.hpp"

#include <ctime>
#include <iomanip>
#include <joulie/units.hpp>
#include <sstream>

#include "environment.hpp"

namespace joulie::live {
namespace {

enum class Type : uint8_t { kNumber, kText };

struct ProfileVariable {
    const char* name;
    const char* key;
    Type type = Type::kNumber;
};

constexpr ProfileVariable kProfileVariables[] = {
    {"SIM_BASE_IDLE_W", "baseIdleW"},
    {"SIM_P_MAX_W", "pMaxW"},
    {"SIM_ALPHA_UTIL", "alphaUtil"},
    {"SIM_BETA_FREQ", "betaFreq"},
    {"SIM_F_MIN_MHZ", "fMinMHz"},
    {"SIM_F_MAX_MHZ", "fMaxMHz"},
    {"SIM_RAPL_CAP_MIN_W", "raplCapMinW"},
    {"SIM_RAPL_CAP_MAX_W", "raplCapMaxW"},
    {"SIM_DEFAULT_CAP_W", "defaultCapW"},
    {"SIM_DVFS_RAMP_MS", "dvfsRampMs"},
    {"SIM_CPU_CAP_APPLY_TAU_MS", "cpuCapApplyTauMs"},
    {"SIM_CPU_TELEMETRY_WINDOW_MS", "cpuTelemetryWindowMs"},
    {"SIM_CPU_AMBIENT_TEMP_C", "cpuAmbientTempC"},
    {"SIM_CPU_THERMAL_TAU_MS", "cpuThermalTauMs"},
    {"SIM_CPU_WATTS_PER_DELTA_C", "cpuWattsPerDeltaC"},
    {"SIM_CPU_THERMAL_THROTTLE_START_C", "cpuThermalThrottleStartC"},
    {"SIM_CPU_THERMAL_THROTTLE_FULL_C", "cpuThermalThrottleFullC"},
    {"SIM_CPU_DRIVER_FAMILY", "cpuDriverFamily", Type::kText},
    {"SIM_CPU_LOWEST_NONLINEAR_FREQ_MHZ", "cpuLowestNonlinearFreqMHz"},
    {"SIM_CPU_SOCKETS", "cpuSockets"},
    {"SIM_CPU_SOCKET_CAP_MIN_W", "cpuSocketCapMinW"},
    {"SIM_CPU_SOCKET_CAP_MAX_W", "cpuSocketCapMaxW"},
    {"SIM_GPU_VENDOR", "gpu.vendor", Type::kText},
    {"SIM_GPU_PRODUCT", "gpu.product", Type::kText},
    {"SIM_GPU_COUNT", "gpu.count"},
    {"SIM_GPU_IDLE_WATTS_PER_GPU", "gpu.idleWattsPerGpu"},
    {"SIM_GPU_MAX_WATTS_PER_GPU", "gpu.maxWattsPerGpu"},
    {"SIM_GPU_MIN_CAP_WATTS_PER_GPU", "gpu.minCapWattsPerGpu"},
    {"SIM_GPU_CAP_APPLY_TAU_MS", "gpu.capApplyTauMs"},
    {"SIM_GPU_TELEMETRY_WINDOW_MS", "gpu.telemetryWindowMs"},
    {"SIM_GPU_AMBIENT_TEMP_C", "gpu.ambientTempC"},
    {"SIM_GPU_THERMAL_TAU_MS", "gpu.thermalTauMs"},
    {"SIM_GPU_WATTS_PER_DELTA_C", "gpu.wattsPerDeltaC"},
    {"SIM_GPU_THERMAL_THROTTLE_START_C", "gpu.thermalThrottleStartC"},
    {"SIM_GPU_THERMAL_THROTTLE_FULL_C", "gpu.thermalThrottleFullC"},
};

Value value_at(Value value, std::string_view path) {
    while (value && !path.empty()) {
        const std::string_view key = path.substr(0, path.find('.'));
        path.remove_prefix(std::min(path.size(), key.size() + 1));
        if (value.is_list()) {
            const auto index = static_cast<size_t>(parse_number(key).value_or(0));
            value = index < value.size() ? value.items()[index] : Value();
        } else {
            value = value[key];
        }
    }
    return value;
}

bool is_within(const std::string& path, const std::string& outer) { return (path + ".").starts_with(outer + "."); }

class Overrides {
public:
    Overrides(const RunRequest& request, Value scenario, Host host)
        : request_(request), scenario_(scenario), host_(host) {}

    void set(const std::string& path, const std::string& yaml) { all_.push_back({path, yaml, ""}); }

    /// As `set`, unless there is no value or a --set has spoken of the path.
    void offer(const std::string& path, const Setting& setting) {
        if (setting.yaml && !is_flagged(path)) all_.push_back({path, *setting.yaml, setting.variable});
    }

    /// As `offer`, for a parameter of the plugin under a top-level key.
    void offer_to(const std::string& key, const std::string& plugin, const char* parameter, const Setting& setting) {
        if (plugin_at(key) == plugin) {
            offer(key + "." + parameter, setting);
        } else if (setting.yaml) {
            host_.warn(setting.variable + " has no effect, since the " + key + " is not " + plugin);
        }
    }

    /// The path of the list's entry for `plugin`, which is appended if there is none.
    std::string entry(const std::string& list, const std::string& plugin) {
        for (size_t index = 0;; ++index) {
            std::string path = list + "." + std::to_string(index);
            if (index == scenario_[list].size()) {
                set(index == 0 ? list : path, index == 0 ? "[{plugin: " + plugin + "}]" : "{plugin: " + plugin + "}");
                return path;
            }
            if (plugin_at(path) == plugin) return path;
        }
    }

    std::string plugin_at(const std::string& path) const {
        return value_at(scenario_, path).get<std::string>("plugin", "");
    }

    const std::vector<Override>& all() const { return all_; }

private:
    bool is_flagged(const std::string& path) const {
        return std::ranges::any_of(request_.sets, [&](const std::string& flag) {
            const std::string flagged = flag.substr(0, flag.find('='));
            return is_within(flagged, path) || (is_within(path, flagged) && value_at(scenario_, path));
        });
    }

    const RunRequest& request_;
    Value scenario_;
    Host host_;
    std::vector<Override> all_;
};

void override_cluster(Environment& environment, Overrides& overrides) {
    for (const auto& [name, key, type] : kProfileVariables) {
        overrides.offer(std::string("cluster.profile.") + key,
                        type == Type::kText ? environment.text(name) : environment.number(name));
    }
    overrides.offer("cluster.node_selector", environment.text("SIM_NODE_SELECTOR"));
    overrides.offer("cluster.node_classes", environment.path("SIM_NODE_CLASS_CONFIG"));
    overrides.offer("cluster.base_speed", environment.number("SIM_BASE_SPEED_PER_CORE"));
    if (const Setting path = environment.path("SIM_HARDWARE_CATALOG_PATH"); path.yaml) {
        overrides.offer(overrides.entry("hardware", "catalogue") + ".path", path);
    }
    if (const Setting path = environment.path("SIM_WORKLOAD_TRACE_PATH"); path.yaml) {
        overrides.offer("workloads", {"[{plugin: jsonl, path: " + *path.yaml + "}]", path.variable});
    }
}

void override_models(Environment& environment, Overrides& overrides) {
    overrides.offer_to("facility", "pue-proxy", "outdoor_mean_c", environment.number("SIM_FACILITY_AMBIENT_TEMP_C"));
    overrides.offer_to("facility", "pue-proxy", "outdoor_amplitude_c",
                       environment.number("SIM_FACILITY_TEMP_AMPLITUDE_C"));
    overrides.offer_to("facility", "pue-proxy", "outdoor_period",
                       environment.number("SIM_FACILITY_TEMP_PERIOD_H", to_seconds(kHour)));
    overrides.offer_to("classifier", "heuristic", "noise_pct", environment.number("CLASSIFY_SIM_NOISE_PCT"));
    const std::string fallback = "CLASSIFY_SIM_ANNOTATION_FALLBACK";
    if (const auto reads = environment.flag(fallback)) {
        overrides.offer_to("classifier", "heuristic", "read_annotations", {*reads ? "true" : "false", fallback});
    }
}

/// Whether a backend, and not the scenario, supplies the nodes.
bool override_backend(Environment& environment, Overrides& overrides, Host host) {
    if (const Optional interval = environment.take("SIM_POLL_INTERVAL")) {
        if (!parse_duration_s(*interval)) {
            throw InputError("SIM_POLL_INTERVAL: expected a duration such as 15s, not " + quote(*interval));
        }
        host.info("SIM_POLL_INTERVAL is not needed: pods and nodes are seen as they change");
    }
    const std::string backend = overrides.plugin_at("backend");
    const std::optional<bool> watch = environment.flag("SIM_K8S_POD_WATCH");
    if (!watch) return !backend.empty();
    if (*watch && backend != "kubernetes") overrides.offer("backend", {"{plugin: kubernetes}", "SIM_K8S_POD_WATCH"});
    if (!*watch && backend == "kubernetes") overrides.offer("backend", {"null"});
    return *watch;
}

std::string date_now() {
    const std::time_t now = std::time(nullptr);
    std::tm date{};
    return (std::ostringstream() << std::put_time(gmtime_r(&now, &date), "%FT%TZ")).str();
}

}  // namespace

std::vector<Override> overrides_for(const RunRequest& request, Value scenario, const Settings& options) {
    Environment environment;
    Overrides overrides(request, scenario, options.host());
    override_cluster(environment, overrides);
    override_models(environment, overrides);
    const bool has_backend = override_backend(environment, overrides, options.host());

    const std::string sink = overrides.entry("sinks", "http") + ".";
    const bool stepped = options.get<double>("speed") == 0;
    overrides.set(sink + "stepped", stepped ? "true" : "false");
    overrides.offer(sink + "event_buffer", environment.number("SIM_EVENT_BUFFER"));
    overrides.offer(sink + "listen", environment.text("SIM_ADDR"));
    for (const char* flag : {"listen", "token_file"}) {
        if (options[flag]) overrides.set(sink + flag, yaml_text(options.get<std::string>(flag)));
    }

    // With no scenario it stands in for Joulie's simulator and extender.
    if (request.scenario.empty()) {
        overrides.offer("scorers", {"[{plugin: joulie}]"});
        if (!stepped) overrides.offer("start", {date_now()});
        if (!has_backend && !value_at(scenario, sink + "create_unknown_nodes")) {
            overrides.offer(sink + "create_unknown_nodes", {"true"});
        }
    }
    environment.warn_of_unread(options.host());
    return overrides.all();
}

std::string naming_variables(std::string message, const std::vector<Override>& overrides) {
    for (const Override& change : overrides) {
        const std::string place = "--set " + change.path + ":";
        const size_t at = message.find(place);
        if (at != std::string::npos && !change.variable.empty()) message.replace(at, place.size() - 1, change.variable);
    }
    return message;
}

}  // namespace joulie::live
