#include "config/keys.hpp"

#include <joulie/c/hardware.h>

#include <array>
#include <joulie/parameters.hpp>
#include <joulie/suggest.hpp>
#include <sstream>

namespace joulie::core {
namespace {

using Text = std::string;

constexpr double kMaxWatts = 1e6;
constexpr double kMaxMs = 86'400'000;

void declare_study(Parameters& keys) {
    keys.optional<int>("version", 1, "The scenario format").range(1, 1);
    keys.optional<Text>("name", "Names the results; by default, the file's name");
    keys.optional<int>("seed", 1, "Seeds every random draw").range(0, 0x1p53);
    keys.optional<Period>("duration", "By default, each run ends with its own last job").range(0, kMaxSimulatedS);
    keys.optional<Text>("start", "The date of time zero; by default that of a dated log, or else 2025-01-01");
    keys.optional<List>("include", "Files that this one is laid over");
    keys.optional<Map>("sweep", "Dotted paths with lists of values; every combination runs");
    keys.optional<Map>("variants", "Each is laid over the top-level keys; the first is the baseline");
}

void declare_variant(Parameters& keys) {
    keys.optional<Period>("sample_interval", "60s", "Between rows of the time series").range(1e-3, kMaxSimulatedS);
    keys.optional<Period>("operator_interval", "60s", "Between refreshes of the twins").range(1, 86400);
    keys.optional<Period>("facility_interval", "60s", "The facility model's period").range(1, 86400);
    keys.optional<List>("ramp_windows", "The results give the largest rise and fall of IT power within each of these");

    Parameters& cluster = keys.required<Map>("cluster", "The nodes").fields();
    cluster.optional<List>("nodes", "Groups of nodes");
    cluster.optional<List>("inventories", "Plugins that read nodes from files");
    cluster.optional<Path>("node_classes", "A class file: profiles for nodes, by their labels");
    cluster.optional<Text>("node_selector", "Only the nodes with these labels are simulated");
    cluster.optional<Map>("profile", "Profile keys for every node, beneath its class");
    cluster
        .optional<Text>("speeds", "relative",
                        "A part's speed: against the baseline's mean part, 1, or its data-sheet throughput")
        .choices("relative|equal|catalogue");
    cluster.optional<double>("fixed_load_w", "IT power outside the nodes, such as switches and storage; 0 by default")
        .unit("W")
        .range(0, 1e10);
    cluster.optional<double>("base_speed", 1, "CPU units that a core does in a second").range(1e-6, 1e9);

    keys.optional<Map>("scheduler", "{}", "The built-in scheduler");
}

void declare_scheduler(Parameters& scheduler) {
    scheduler.optional<Text>("discipline", kDefaultDiscipline,
                             "The order of the queue: the default, or a queue plugin, whose parameters go beside it");
    scheduler.optional<int>("backfill_depth", 500, "How many queued jobs a backfilling queue looks at").range(1, 1e9);
    scheduler.optional<double>("percentage_of_nodes_to_score", 0, "0 adapts it to the cluster's size").range(0, 100);
    scheduler.optional<double>("cpu_overcommit", "A node takes CPU requests of this times its cores; 1 by default")
        .range(1, 100);
    scheduler
        .optional<Text>("tie_break", "random", "Of the nodes with the best score: a seeded draw, or the first listed")
        .choices("random|first");
    scheduler.optional<bool>("performance_affinity", false,
                             "Keep pods whose true class is performance off eco nodes, as Joulie's traces do");
}

void declare_entry(Parameters& keys) { keys.required<Text>("plugin", "The plugin's name"); }

void declare_scorer_entry(Parameters& keys) {
    declare_entry(keys);
    keys.optional<double>("weight", 1, "Multiplies the scores").range(0, 1e6);
}

void declare_source_entry(Parameters& keys) {
    declare_entry(keys);
    keys.optional<List>("measured_on",
                        "The CPU or GPU model, or one of each, on which its jobs take their stated time");
}

void declare_platform(Parameters& keys) {
    Parameters& platform = keys.optional<Map>("platform", "Its power beside CPU packages and GPUs").fields();
    platform.optional<double>("fixed_w", "What it draws at any load").unit("W").range(0, kMaxWatts);
    platform.optional<double>("cpu_share", "Its watts for each watt of the CPU packages").range(0, 10);
    platform.optional<double>("gpu_share", "Its watts for each watt of the GPUs").range(0, 10);
    platform.optional<Text>("provenance", "Such as measured or fitted; assumed by default");
    platform.optional<Text>("source", "Where these numbers come from");
}

void declare_node(Parameters& keys) {
    keys.required<Text>("name", "With replicas, the nodes are NAME-0, NAME-1 and so on");
    keys.optional<int>("replicas", "How many there are").range(0, kMaxNodes);
    keys.optional<Text>("server", "A whole server that a hardware plugin knows; the other keys override its parts");
    keys.optional<Map>("cpu", "All its CPUs together");
    keys.optional<Text>("memory", "A quantity such as 512Gi; by default 4Gi for each core");
    keys.optional<Map>("gpu", "Its GPUs");
    declare_platform(keys);
    keys.optional<int>("max_pods", "The most pods that it runs at once; by default any number").range(0, 1e6);
    keys.optional<Map>("labels", "For selectors and classes");
    keys.optional<List>("taints", "Each as key=value:NoSchedule");
    keys.optional<Map>("profile", "Overrides of model parameters");
}

void declare_part(Parameters& keys) {
    keys.optional<Text>("model", "A part that a hardware plugin knows");
    keys.optional<Text>("plugin", "The hardware plugin to use; other keys are then its parameters");
    keys.optional<double>("speed", "Multiplies the rate of work").range(1e-6, 1e6);
}

void declare_cpu(Parameters& keys) {
    declare_part(keys);
    keys.optional<int>("sockets", "Processors in the node").range(1, 1024);
    keys.optional<double>("cores", "Schedulable CPUs in the whole node").range(0.001, 8192);
    keys.optional<double>("reserved_cores", "Further CPUs that are installed, and that no pod gets").range(0, 8192);
    keys.optional<int>("threads_per_core", "1 by default. It multiplies a model's default cores").range(1, 8);
    keys.optional<int>("numa_nodes", "By default, its sockets").range(1, 1024);
    keys.optional<bool>("rapl", "Whether it takes a power cap; true by default");
    keys.optional<bool>("dvfs", "Whether it takes a throttle; true by default");
}

void declare_gpu(Parameters& keys) {
    declare_part(keys);
    keys.optional<int>("count", "GPUs in the node; 1 by default").range(0, kMaxGpusPerNode);
    keys.optional<int>("unavailable", "Further GPUs that are installed and idle, and that no pod gets")
        .range(0, kMaxGpusPerNode);
    keys.optional<Text>("vendor", "By default, the model's").choices("nvidia|amd|other");
    keys.optional<bool>("power_cap", "Whether it takes a power cap; true by default");
}

void watts(Parameters& keys, const char* name, const char* help) {
    keys.optional<double>(name, help).unit("W").range(0, kMaxWatts);
}

void milliseconds(Parameters& keys, const char* name, const char* help) {
    keys.optional<double>(name, help).unit("ms").range(0, kMaxMs);
}

/// The CPU's keys are the GPU's with "cpu" in front.
void declare_dynamics(Parameters& keys, bool cpu) {
    const auto name = [&](const Text& key) { return cpu ? "cpu" + key : lower_case(key.substr(0, 1)) + key.substr(1); };
    milliseconds(keys, name("CapApplyTauMs").c_str(), "The time constant with which a cap settles");
    milliseconds(keys, name("TelemetryWindowMs").c_str(), "The time constant of averaged power");
    milliseconds(keys, name("ThermalTauMs").c_str(), "The time constant of temperature");
    keys.optional<double>(name("WattsPerDeltaC"), "Watts for each degree above ambient").range(1e-3, kMaxWatts);
    keys.optional<double>(name("AmbientTempC"), "The inlet temperature").range(-100, 1000);
    keys.optional<double>(name("ThermalThrottleStartC"), "Where thermal throttling starts").range(-100, 1e6);
    keys.optional<double>(name("ThermalThrottleFullC"), "Where it is complete").range(-100, 1e6);
    keys.optional<Text>(name("Provenance"), "Where these numbers come from");
}

void declare_cpu_profile(Parameters& keys) {
    declare_dynamics(keys, true);
    watts(keys, "raplCapMinW", "The lowest cap");
    watts(keys, "raplCapMaxW", "The highest cap");
    watts(keys, "cpuSocketCapMinW", "The lowest cap, for each socket");
    watts(keys, "cpuSocketCapMaxW", "The highest cap, for each socket");
    watts(keys, "defaultCapW", "The cap while nothing sets one");
    milliseconds(keys, "dvfsRampMs", "How long the throttle takes over its full range");
    watts(keys, "noiseStddevW", "Noise on exported power; it never enters energy");
    watts(keys, "sleepW", "The draw of a sleeping node; 10 W by default (assumed)");
    milliseconds(keys, "wakeMs", "How long waking takes; 2 minutes by default (assumed)");
    watts(keys, "wakeExtraW", "What a waking node draws above idle; by default 30% of a server's CPU range (assumed)");
    keys.optional<double>("psuCapacityW", "By default 1.2 times the node's maximum (assumed)").unit("W").at_least(1);
    keys.optional<Text>("cpuModel", "As cpu.model, which beats it");
    keys.optional<int>("cpuSockets", "As cpu.sockets, which beats it").range(1, 1024);
    keys.optional<Text>("cpuCurveSource", "Where the power curve comes from");
    keys.optional<Text>("cpuProxyFrom", "The part whose numbers these are");
    keys.optional<Text>("cpuDriverFamily", kNoEffect);
    for (const char* name : {"cpuLowestNonlinearFreqMHz", "podW", "dvfsDropWPerPct", "raplHeadW"}) {
        keys.optional<double>(name, kNoEffect);
    }
}

void declare_gpu_profile(Parameters& keys) {
    declare_dynamics(keys, false);
    watts(keys, "minCapWattsPerGpu", "The lowest cap");
    keys.optional<Text>("product", "As gpu.model, which beats it");
    keys.optional<Text>("vendor", "As gpu.vendor, which beats it");
    keys.optional<int>("count", "As gpu.count, which beats it").range(0, kMaxGpusPerNode);
    keys.optional<Map>("powerModel", kNoEffect);
    for (const char* name : {"computeGamma", "memoryEpsilon", "memoryGamma"}) keys.optional<double>(name, kNoEffect);
}

void declare_class_file(Parameters& keys) {
    Parameters& each = keys.required<List>("classes", "The first that matches a node applies").fields();
    each.required<Text>("name", "Shown with the node");
    each.optional<Map>("matchLabels", "Labels that the node must have");
    each.optional<Map>("model", "Profile keys");
    declare_platform(each);
}

template <void (*Declare)(Parameters&)>
const Keys& declared() {
    static Parameters parameters;
    static const Keys keys = (Declare(parameters), keys_of(parameters.raw()));
    return keys;
}

}  // namespace

Keys keys_of(const joulie_parameter* const* list) {
    Keys keys;
    for (; list != nullptr && *list != nullptr; ++list) keys.push_back(*list);
    return keys;
}

Keys operator+(Keys first, const Keys& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

std::vector<std::string> choices_of(const joulie_parameter& key) {
    std::vector<std::string> choices;
    std::istringstream stream(key.choices);
    for (std::string choice; std::getline(stream, choice, '|');) choices.push_back(choice);
    return choices;
}

std::span<const Slot> slots() {
    static constexpr std::array kSlots{
        Slot{"hardware", &kHardware, true, "Hardware plugins that need settings; these are asked first"},
        Slot{"components", &kComponent, true, "Power that each node draws beside its CPUs and GPUs, such as fans"},
        Slot{"workloads", &kSource, true, "Where jobs come from"},
        Slot{"classifier", &kClassifier, false, "Tells performance pods from standard ones"},
        Slot{"policies", &kPolicy, true, "What sets profiles, caps and sleep"},
        Slot{"scorers", &kScorer, true, "What ranks the nodes for a pod"},
        Slot{"allocator", &kAllocator, false, "Which CPUs of its node each pod gets, and who is evicted"},
        Slot{"backend", &kCluster, false, "What places pods instead of the built-in scheduler"},
        Slot{"facility", &kFacility, false, "Cooling, weather, carbon and price"},
        Slot{"supply", &kSupply, true, "Generation, batteries and the tariff, from the facility to the grid"},
        Slot{"sinks", &kSink, true, "Where results go"}};
    return kSlots;
}

const Keys& study_keys() { return declared<declare_study>(); }
const Keys& variant_keys() { return declared<declare_variant>(); }
const Keys& scheduler_keys() { return declared<declare_scheduler>(); }
const Keys& node_keys() { return declared<declare_node>(); }
const Keys& class_file_keys() { return declared<declare_class_file>(); }

const Keys& entry_keys(const Kind& kind) {
    if (&kind == &kSource) return declared<declare_source_entry>();
    return &kind == &kScorer ? declared<declare_scorer_entry>() : declared<declare_entry>();
}

const Keys& part_keys(uint32_t kind) { return kind == JOULIE_CPU ? declared<declare_cpu>() : declared<declare_gpu>(); }

const Keys& profile_keys(uint32_t kind) {
    return kind == JOULIE_CPU ? declared<declare_cpu_profile>() : declared<declare_gpu_profile>();
}

}  // namespace joulie::core
