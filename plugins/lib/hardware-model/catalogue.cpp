#include "lib/hardware-model/catalogue.hpp"

#include <cstdio>

#include "lib/hardware-model/catalogue_entries.hpp"
#include "lib/hardware-model/joulie_catalogue.hpp"

namespace joulie::hardware {
namespace {

Curve checked_curve(Curve curve, Value place) {
    std::sort(curve.begin(), curve.end(), [](CurvePoint a, CurvePoint b) { return a.load < b.load; });
    if (curve.size() < 2 || curve.front().load != 0 || curve.back().load != 1) {
        place.fail("the curve needs a point at 0% load and one at 100%");
    }
    for (size_t i = 1; i < curve.size(); ++i) {
        const std::string load = shown(100 * curve[i].load) + "% load";
        if (curve[i].load == curve[i - 1].load) place.fail("the curve has two points at " + load + "; remove one");
        if (curve[i].power_w < curve[i - 1].power_w) {
            place.fail("the curve falls from " + shown(curve[i - 1].power_w) + " W to " + shown(curve[i].power_w) +
                       " W at " + load + "; power must not fall as load rises");
        }
    }
    if (curve.back().power_w <= 0) place.fail("the curve must be above 0 W at full load");
    return curve;
}

/// Points, or bare watts at evenly spaced loads.
Curve read_catalogue_curve(Value list) {
    const std::vector<Value> items = list_items(list);
    if (items.size() < 2 || items.front().is_map()) return read_curve(list, "load_pct", "power_w");
    Curve curve;
    for (const Value watts : items) {
        const double load = static_cast<double>(curve.size()) / static_cast<double>(items.size() - 1);
        curve.push_back({load, within(watts, 0, kMostWatts)});
    }
    return checked_curve(curve, list);
}

void allow_part_keys(Value entry, std::vector<std::string> keys) {
    keys.insert(keys.end(), {"name", "aliases", "provenance", "source", "speed", "idle_w", "max_w", "proxy_from",
                             "min_cap_w", "cap_tau_s", "ambient_c", "thermal_tau_s", "watts_per_c"});
    entry.allow_only(keys);
}

void read_part(Value entry, PartEntry& part) {
    const std::vector<std::string> kinds{"measured", "fitted", "data sheet", "proxy", "assumed"};
    part.name = entry.get<std::string>("name");
    if (part.name.empty()) entry["name"].fail("a part needs a name");
    part.aliases = read_aliases(entry);
    if (const Value provenance = entry["provenance"]) {
        part.provenance = lower_case(provenance.as<std::string>());
        const auto starts = [&](const std::string& kind) { return part.provenance.starts_with(kind); };
        if (std::none_of(kinds.begin(), kinds.end(), starts)) {
            provenance.fail("unknown provenance " + provenance.shown() + suggest(part.provenance, kinds));
        }
    }
    if (part.provenance.empty()) part.provenance = "assumed";
    part.source = entry.get("source", part.source.empty() ? "a catalogue file that names no source" : part.source);
    take(part.speed, entry["speed"], 1e-6, 1e6);
    take(part.min_cap_w, entry["min_cap_w"], 0, kMostWatts);
    take(part.cap_tau_s, entry["cap_tau_s"], 0, 3600);
    take(part.ambient_c, entry["ambient_c"], -50, 80);
    take(part.thermal_tau_s, entry["thermal_tau_s"], 0, 86400);
    take(part.watts_per_c, entry["watts_per_c"], 1e-3, kMostWatts);
}

template <class Model>
void read_idle_and_max(Value entry, Model& model) {
    model.max_w = within(entry.require("max_w"), 1, kMostWatts);
    model.idle_w = within(entry.require("idle_w"), 0, model.max_w);
}

void read_cpu_power(Value entry, const Catalogue& earlier, CpuEntry& cpu) {
    const Value curve = entry["curve"];
    const Value proxy = entry["proxy_from"];
    const bool analytic = entry["idle_w"] || entry["max_w"] || entry["alpha"];
    if ((analytic ? 1 : 0) + (curve ? 1 : 0) + (proxy ? 1 : 0) != 1) {
        entry.fail("state its power in one way: curve; or idle_w and max_w; or proxy_from and tdp_w");
    }
    if (proxy) {
        const CpuEntry* relative = find_part(earlier.cpus, proxy.as<std::string>());
        if (relative == nullptr || relative->tdp_w == 0) {
            proxy.fail("no earlier CPU with a tdp_w is called " + proxy.shown() +
                       suggest(proxy.as<std::string>(), names_of(earlier.cpus)));
        }
        if (entry["sockets"]) entry["sockets"].fail("remove this key: a proxy takes its relative's sockets");
        entry.require("tdp_w");
        return borrow_by_tdp(cpu, *relative);
    }
    take(cpu.sockets, entry["sockets"], 1, 64);
    if (curve) return cpu.model.set_curve(read_catalogue_curve(curve));
    read_idle_and_max(entry, cpu.model);
    take(cpu.model.alpha, entry["alpha"], 0.01, 10);
}

CpuEntry read_cpu(Value entry, const Catalogue& earlier) {
    allow_part_keys(entry, {"sockets", "cores_per_socket", "tdp_w", "year", "servers", "curve", "alpha", "beta",
                            "min_mhz", "max_mhz"});
    CpuEntry cpu;
    take(cpu.cores_per_socket, entry["cores_per_socket"], 1, 4096);
    take(cpu.tdp_w, entry["tdp_w"], 1, 1e4);
    take(cpu.year, entry["year"], 1990, 2100);
    take(cpu.servers, entry["servers"], 1, 1e6);
    read_cpu_power(entry, earlier, cpu);
    read_part(entry, cpu);
    take(cpu.model.beta, entry["beta"], 0.01, 10);
    take(cpu.model.max_mhz, entry["max_mhz"], 1, 1e5);
    take(cpu.model.min_mhz, entry["min_mhz"], 1, cpu.model.max_mhz);
    if (cpu.model.min_mhz > cpu.model.max_mhz) entry.fail("add a min_mhz that is at most max_mhz");
    return cpu;
}

CapResponse read_cap_response(Value response, double max_w) {
    response.allow_only({"static_w", "gamma", "knee", "reach", "softness"});
    return {within(response.require("static_w"), 0, max_w), within(response.require("gamma"), 1, 20),
            within(response.require("knee"), 0.01, 1), within(response.require("reach"), 0.01, 1),
            response["softness"] ? within(response["softness"], 0, 1) : 0};
}

GpuEntry read_gpu(Value entry) {
    allow_part_keys(entry, {"vendor", "resource", "cap_response", "held_idle_w", "server"});
    GpuEntry gpu;
    if (const Value stated = entry["vendor"]) {
        const std::string vendor = lower_case(stated.as<std::string>());
        gpu.vendor = vendor_of(vendor);
        if (gpu.vendor == JOULIE_ANY_VENDOR)
            stated.fail("unknown vendor " + quote(vendor) + suggest(vendor, {"nvidia", "amd", "other"}));
    }
    if (const Value resource = entry["resource"]) {
        gpu.resource = resource.as<std::string>();
        const size_t slash = gpu.resource.find('/');
        if (slash == std::string::npos || gpu.resource.find('.') > slash || gpu.resource.ends_with('/'))
            resource.fail("expected a domain and a name, such as acme.com/npu, not " + resource.shown());
        if (!entry["vendor"]) gpu.vendor = JOULIE_OTHER_VENDOR;
    }
    read_idle_and_max(entry, gpu.model);
    if (const Value held = entry["held_idle_w"])
        gpu.model.held_rise_w = within(held, gpu.model.idle_w, gpu.model.max_w) - gpu.model.idle_w;
    if (entry["server"]) gpu.server = entry.get<std::string>("server");
    const Value response = entry["cap_response"];
    const Value proxy = entry["proxy_from"];
    if (response && proxy) proxy.fail("a GPU has its own cap_response or borrows one; remove one of the two keys");
    if (!response) {
        borrow_response(gpu, proxy ? read_fitted_board(proxy) : likeliest_board(gpu.model.max_w));
    } else if (response.is_map()) {
        gpu.model.response = read_cap_response(response, gpu.model.max_w);
    } else {
        gpu.model.response = borrowed(read_fitted_board(response), gpu.model.max_w);
    }
    read_part(entry, gpu);
    take(gpu.min_cap_w, entry["min_cap_w"], 0, gpu.model.max_w);
    return gpu;
}

ServerEntry read_server(Value entry) {
    entry.allow_only({"name", "aliases", "provenance", "source", "cpu", "gpu", "memory", "platform", "profile"});
    if (const Value platform = entry["platform"]) platform.allow_only({"fixed_w", "cpu_share", "gpu_share"});
    ServerEntry server;
    read_part(entry, server);
    server.keys = std::make_shared<sharing::KeptValue>(entry);
    return server;
}

}  // namespace

std::string shown(double number) {
    std::array<char, 32> text{};
    std::snprintf(text.data(), text.size(), "%g", number);
    return text.data();
}

const FittedBoard& likeliest_board(double max_w) { return max_w >= 400 ? kFittedBoards.back() : kFittedBoards.front(); }

uint32_t vendor_of(const std::string& name) {
    const auto* found = std::ranges::find(kVendorNames, name);
    return found != kVendorNames.end() ? static_cast<uint32_t>(found - kVendorNames.begin())
                                       : uint32_t{JOULIE_ANY_VENDOR};
}

void borrow_response(GpuEntry& gpu, const FittedBoard& board) {
    if (gpu.provenance != "assumed") gpu.provenance = "proxy";
    gpu.proxy_from = std::string("NVIDIA ") + board.name;
    // The part of that plain name is the PCIe board.
    if (gpu.proxy_from == "NVIDIA A100") gpu.proxy_from += " SXM";
    gpu.model.response = borrowed(board, gpu.model.max_w);
}

Curve read_curve(Value points, const char* load_key, const char* power_key) {
    Curve curve;
    for (const Value point : list_items(points)) {
        point.allow_only({load_key, power_key});
        curve.push_back(
            {within(point.require(load_key), 0, 100) / 100, within(point.require(power_key), 0, kMostWatts)});
    }
    return checked_curve(curve, points);
}

const FittedBoard& read_fitted_board(Value name) {
    const std::string typed = lower_case(name.as<std::string>());
    // The H200 has the H100's chip and limit.
    if (typed == "h100" || typed == "nvidia h100") return kFittedBoards.back();
    for (const FittedBoard& board : kFittedBoards) {
        if (typed == lower_case(board.name) || typed == "nvidia " + lower_case(board.name)) return board;
    }
    std::vector<std::string> names = names_of(kFittedBoards);
    names.emplace_back("H100");
    name.fail("no cap response is fitted for " + name.shown() + suggest(typed, names));
}

void read_catalogue(Value document, Catalogue& catalogue) {
    if (is_joulie_catalogue(document)) return read_joulie_catalogue(document, catalogue);
    document.allow_only({"version", "cpus", "gpus", "servers"});
    if (document.get("version", 1) != 1) document["version"].fail("this release reads version 1 only");
    for (const Value entry : list_items(document["cpus"])) add_part(catalogue.cpus, read_cpu(entry, catalogue), entry);
    for (const Value entry : list_items(document["gpus"])) add_part(catalogue.gpus, read_gpu(entry), entry);
    for (const Value entry : list_items(document["servers"])) add_part(catalogue.servers, read_server(entry), entry);
}

}  // namespace joulie::hardware
