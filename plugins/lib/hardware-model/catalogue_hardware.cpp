#include "lib/hardware-model/catalogue_hardware.hpp"

#include "lib/hardware-model/catalogue_entries.hpp"
#include "lib/yaml-file/value_tree.hpp"

namespace joulie::hardware {
namespace {

template <class Entry>
void add_names(const std::vector<Entry>& entries, uint32_t kind, std::vector<PartName>& names) {
    for (const Entry& entry : entries) {
        if (!entry.stands_in) names.push_back({kind, entry.name.c_str(), entry.name.c_str()});
        for (const std::string& alias : entry.aliases) names.push_back({kind, entry.name.c_str(), alias.c_str()});
    }
}

template <class Entry>
const Entry& listed(const std::vector<Entry>& entries, const std::string& kind, std::string_view name) {
    if (const Entry* entry = find_part(entries, name)) return *entry;
    if (entries.empty()) throw InputError("it has no " + kind + " models; name another plugin");
    throw InputError((name.empty() ? "add a model" : "no " + kind + " is called " + quote(name)) +
                     suggest(name, names_of(entries)));
}

[[noreturn]] void refuse_empty(const std::string& path) {
    throw InputError(path + R"(: it lists no parts; add some under "cpus", "gpus" or "servers")");
}

/// Sets two fields from the profile, and keeps them in order.
void override_range(Value profile, const char* low_key, double& low, const char* high_key, double& high) {
    low = profile.get(low_key, low);
    high = profile.get(high_key, high);
    if (low <= high) return;
    const Value culprit = profile[low_key] ? profile[low_key] : profile[high_key];
    culprit.fail(std::string(low_key) + " (" + shown(low) + ") is above " + high_key + " (" + shown(high) +
                 "); lower the first or raise the second");
}

/// A part whose numbers the profile changes is no longer just what its source says.
void note_overrides(PartEntry& entry, Value profile, std::initializer_list<const char*> keys) {
    std::string given;
    for (const char* key : keys) {
        if (profile[key]) given.append(given.empty() ? "" : ", ").append(key);
    }
    if (given.empty()) return;
    entry.source += "; the node's profile sets " + given;
    if (entry.provenance != "assumed") entry.provenance += ", with overrides";
}

void override_cpu(CpuEntry& cpu, Value profile, const Host& host) {
    CpuModel& model = cpu.model;
    if (const Value curve = profile["cpuPowerCurve"]; curve.size() > 0) {
        model.set_curve(read_curve(curve, "loadPct", "powerW"));
        cpu.provenance = "assumed";
        cpu.source = "the cpuPowerCurve of the node's profile";
        cpu.proxy_from.clear();
        // The curve is all that the node draws beside its GPUs.
        cpu.server = "";
    }
    if (model.curve.empty()) {
        override_range(profile, "baseIdleW", model.idle_w, "pMaxW", model.max_w);
        model.alpha = profile.get("alphaUtil", model.alpha);
        note_overrides(cpu, profile, {"baseIdleW", "pMaxW", "alphaUtil"});
    } else if (profile["baseIdleW"] || profile["pMaxW"] || profile["alphaUtil"]) {
        host.warn("baseIdleW, pMaxW and alphaUtil have no effect on " + quote(cpu.name) +
                  ", which has a power curve; to change its power, set cpuPowerCurve");
    }
    model.beta = profile.get("betaFreq", model.beta);
    override_range(profile, "fMinMHz", model.min_mhz, "fMaxMHz", model.max_mhz);
}

void override_gpu(GpuEntry& gpu, Value profile) {
    GpuModel& model = gpu.model;
    const double listed_max_w = model.max_w;
    override_range(profile, "idleWattsPerGpu", model.idle_w, "maxWattsPerGpu", model.max_w);
    double held_w = profile["idleWattsPerGpu"] ? model.idle_w : std::min(model.idle_w + model.held_rise_w, model.max_w);
    if (const Value held = profile["heldIdleWattsPerGpu"]) held_w = within(held, model.idle_w, model.max_w);
    model.held_rise_w = held_w - model.idle_w;
    model.response.static_w *= model.max_w / listed_max_w;
    if (const Value board = profile["capResponse"]) borrow_response(gpu, read_fitted_board(board));
    note_overrides(gpu, profile, {"idleWattsPerGpu", "heldIdleWattsPerGpu", "maxWattsPerGpu", "capResponse"});
}

/// Leaves only the packages' power in the model of a whole server, and gives the rest. The two always add up to the
/// server's power. At full load the packages draw their TDP, unless that leaves the rest too little.
joulie_platform split_off_platform(CpuModel& server, double packages_tdp_w) {
    constexpr double kFixedShareOfIdle = 0.4;  // Both are assumed.
    constexpr double kLeastLossShare = 0.08;
    const double fixed_w = kFixedShareOfIdle * server.idle_w;
    const double cpu_share = std::max(kLeastLossShare, (server.max_w - fixed_w) / packages_tdp_w - 1);
    server.scale_power(1 / (1 + cpu_share), fixed_w);
    // Rounding must not leave the packages above a cap at their TDP.
    server.max_w = std::min(server.max_w, packages_tdp_w);
    return {fixed_w, cpu_share, 0};
}

/// Joulie's default cooling, or 0 if that would let this part get too hot. The host then sizes it to the part.
double analytic_watts_per_c(const Part& part) {
    const double watts_per_c = part.kind == JOULIE_CPU ? 8 : 12;
    return part.ambient_c + part.max_w / watts_per_c <= part.throttle_start_c - 5 ? watts_per_c : 0;
}

template <class Entry>
void describe(const Entry& entry, Part& part) {
    part.name = entry.name.c_str();
    part.provenance = entry.provenance.c_str();
    part.source = entry.source.c_str();
    part.proxy_from = entry.proxy_from.c_str();
    part.vendor = entry.vendor;
    part.resource = entry.resource.c_str();
    if (entry.server) part.server = entry.server->c_str();
    part.idle_w = entry.model.idle_w;
    part.max_w = entry.model.max_w;
    part.speed = entry.speed;
    part.min_cap_w = std::min(entry.min_cap_w.value_or(part.min_cap_w), part.max_w);
    part.cap_tau_s = entry.cap_tau_s.value_or(part.cap_tau_s);
    part.ambient_c = entry.ambient_c.value_or(part.ambient_c);
    part.thermal_tau_s = entry.thermal_tau_s.value_or(part.thermal_tau_s);
    part.watts_per_c = entry.watts_per_c.value_or(analytic_watts_per_c(part));
}

}  // namespace

void declare_cpu_overrides(Parameters& keys) {
    keys.optional<double>("baseIdleW", "Idle power of a node with no curve").unit("W").range(0, kMostWatts);
    keys.optional<double>("pMaxW", "Full-load power of a node with no curve").unit("W").range(1, kMostWatts);
    keys.optional<double>("alphaUtil", "Exponent of load, where there is no curve").range(0.01, 10);
    keys.optional<double>("betaFreq", "Exponent of frequency").range(0.01, 10);
    keys.optional<double>("fMinMHz", "Lowest frequency").unit("MHz").range(1, 1e5);
    keys.optional<double>("fMaxMHz", "Highest frequency").unit("MHz").range(1, 1e5);
    Parameters& point = keys.optional<List>("cpuPowerCurve", "The node's power from 0% to 100% load").fields();
    point.required<double>("loadPct", "Load").unit("%").range(0, 100);
    point.required<double>("powerW", "Power at that load and full frequency").unit("W").range(0, kMostWatts);
}

void declare_gpu_overrides(Parameters& keys) {
    keys.optional<double>("idleWattsPerGpu", "Idle power").unit("W").range(0, kMostWatts);
    keys.optional<double>("heldIdleWattsPerGpu", "Idle power while a process holds the GPU")
        .unit("W")
        .range(0, kMostWatts);
    keys.optional<double>("maxWattsPerGpu", "Full-load power, and the default limit").unit("W").range(1, kMostWatts);
    keys.optional<std::string>("capResponse",
                               "The board whose response to a cap it borrows: A40, V100, P100, A100, H200");
}

void CatalogueHardware::load(const std::vector<std::string>& paths) {
    std::string key;
    for (const std::string& path : paths) key.append(path).append("\n");
    catalogue_ = host_.shared<Catalogue>(key, [&] {
        Catalogue catalogue;
        for (const std::string& path : paths) {
            const Value documents = host_.read_documents(path);
            const size_t before = catalogue.size();
            for (const Value document : documents.items()) read_catalogue(document, catalogue);
            host_.release(documents);
            if (catalogue.size() == before) refuse_empty(path);
        }
        return catalogue;
    });
}

/// Every start with a named part reads all these files, so they get the quicker reader.
void CatalogueHardware::load_beside_plugin(const std::vector<std::string>& file_names) {
    catalogue_ = host_.shared<Catalogue>("beside the plugin", [&] {
        Catalogue catalogue;
        for (const std::string& name : file_names) {
            const auto file = yaml::YamlFile::read(host_, host_.plugin_dir() + "/" + name);
            const size_t before = catalogue.size();
            for (const yaml::Item document : file.documents())
                read_catalogue(yaml::ValueTree({&file, document, ""}).root(), catalogue);
            if (catalogue.size() == before) refuse_empty(file.name());
        }
        return catalogue;
    });
}

std::vector<PartName> CatalogueHardware::names() {
    std::vector<PartName> names;
    add_names(catalogue_->cpus, JOULIE_CPU, names);
    add_names(catalogue_->gpus, JOULIE_GPU, names);
    add_names(catalogue_->servers, JOULIE_SERVER, names);
    return names;
}

void CatalogueHardware::server(const std::string& name, Writer& node) {
    const ServerEntry& entry = listed(catalogue_->servers, "server", name);
    const Value keys = entry.keys->value();
    for (const char* key : {"cpu", "gpu", "memory", "profile"}) {
        if (keys[key]) node.set(key, keys[key]);
    }
    if (!keys["platform"]) return;
    node.map("platform", [&] {
        for (const Value number : keys["platform"].items()) node.set(std::string(number.key()), number);
        node.set("provenance", entry.provenance);
        node.set("source", entry.source);
    });
}

CpuEntry CatalogueHardware::cpu_for(const PartRequest& request) const {
    return listed(catalogue_->cpus, "CPU", request.name);
}

GpuEntry CatalogueHardware::gpu_for(const PartRequest& request) const {
    return listed(catalogue_->gpus, "GPU", request.name);
}

uint32_t CatalogueHardware::open(const PartRequest& request, Part& part) {
    return request.kind == JOULIE_CPU ? open_cpu(request, part) : open_gpu(request, part);
}

uint32_t CatalogueHardware::open_cpu(const PartRequest& request, Part& part) {
    CpuEntry& cpu = *open_cpus_.emplace_back(std::make_unique<CpuEntry>(cpu_for(request)));
    const uint32_t sockets = request.sockets > 0 ? request.sockets : cpu.sockets;
    if (cpu.sockets > 0 && sockets != cpu.sockets) {
        const double factor = static_cast<double>(sockets) / cpu.sockets;
        cpu.model.scale_power(factor);
        if (cpu.min_cap_w) *cpu.min_cap_w *= factor;
        if (cpu.watts_per_c) *cpu.watts_per_c *= factor;
        cpu.provenance += ", scaled by sockets";
        cpu.source += "; scaled from " + std::to_string(cpu.sockets) + " to " + std::to_string(sockets) + " sockets";
    }
    override_cpu(cpu, Value(request.profile), host_);

    // A formula whose full power is within the TDP describes the packages already.
    const double tdp_w = cpu.tdp_w * sockets;
    if (tdp_w > 0 && (!cpu.model.curve.empty() || cpu.model.max_w > tdp_w))
        part.platform = split_off_platform(cpu.model, tdp_w);

    // The default least cap would leave a small server none that binds.
    if (cpu.sockets > 0) part.min_cap_w = std::min(part.min_cap_w, std::floor(cpu.model.idle_w));
    describe(cpu, part);
    part.max_cap_w = std::max(part.max_cap_w, part.max_w);
    part.min_frequency = cpu.model.min_frequency();
    if (sockets > 0) part.sockets = sockets;
    const double cores = request.cores > 0 ? request.cores : static_cast<double>(sockets) * cpu.cores_per_socket;
    if (cores > 0) part.cores = cores;
    cpu_models_.push_back(cpu.model);
    return static_cast<uint32_t>(2 * (cpu_models_.size() - 1) + JOULIE_CPU);
}

uint32_t CatalogueHardware::open_gpu(const PartRequest& request, Part& part) {
    GpuEntry& gpu = *open_gpus_.emplace_back(std::make_unique<GpuEntry>(gpu_for(request)));
    override_gpu(gpu, Value(request.profile));
    describe(gpu, part);
    part.min_frequency = kLeastGpuClock;
    gpu_models_.push_back(gpu.model);
    return static_cast<uint32_t>(2 * (gpu_models_.size() - 1) + JOULIE_GPU);
}

void CatalogueHardware::evaluate_rows(uint32_t handle, const DeviceBatch& batch) const {
    for (uint32_t row = 0; row < batch.count; ++row) evaluate_row(handle, batch, row);
}

}  // namespace joulie::hardware
