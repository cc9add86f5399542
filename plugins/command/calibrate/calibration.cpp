#include "calibration.hpp"

#include <filesystem>
#include <joulie/files.hpp>
#include <utility>

#include "lib/job-record/record_writer.hpp"

namespace joulie::calibrate {
namespace {

using hardware::CpuEntry;
using hardware::GpuEntry;
using trace::json_string;

constexpr std::string_view kSignature = "# Written by joulie-host calibrate.";

std::string number(double value, int decimals = 3) {
    const double scale = std::pow(10, decimals);
    return std::isfinite(value) ? trace::json_number(std::round(value * scale) / scale) : "null";
}

std::string watts(double value) { return number(value, 2); }

template <class Items, class Show>
std::string flow_list(const Items& items, Show show) {
    std::string text;
    for (const auto& item : items) text += (text.empty() ? "" : ", ") + show(item);
    return "[" + text + "]";
}

/// Keys with values that read as YAML and as JSON alike.
using Members = std::vector<std::pair<std::string, std::string>>;

std::string json_object(const Members& members) {
    std::string text;
    for (const auto& [key, value] : members) text += (text.empty() ? "" : ", ") + json_string(key) + ": " + value;
    return "{" + text + "}";
}

void add_if_known(Members& members, const char* key, double value) {
    if (value != 0) members.emplace_back(key, number(value));
}

Members part_members(const hardware::PartEntry& part) {
    Members members{{"name", json_string(part.name)}};
    if (!part.aliases.empty()) members.emplace_back("aliases", flow_list(part.aliases, json_string));
    members.emplace_back("provenance", json_string(part.provenance));
    members.emplace_back("source", json_string(part.source));
    if (part.speed != 1) members.emplace_back("speed", number(part.speed));
    return members;
}

std::string curve_text(const hardware::Curve& curve) {
    bool even = true;
    for (size_t i = 0; i < curve.size(); ++i) {
        even = even && std::abs(curve[i].load * static_cast<double>(curve.size() - 1) - static_cast<double>(i)) < 1e-9;
    }
    return flow_list(curve, [&](hardware::CurvePoint point) {
        if (even) return watts(point.power_w);
        return json_object({{"load_pct", number(100 * point.load)}, {"power_w", watts(point.power_w)}});
    });
}

Members members_of(const CpuEntry& cpu) {
    Members members = part_members(cpu);
    add_if_known(members, "sockets", cpu.sockets);
    add_if_known(members, "cores_per_socket", cpu.cores_per_socket);
    add_if_known(members, "tdp_w", cpu.tdp_w);
    add_if_known(members, "year", cpu.year);
    add_if_known(members, "servers", cpu.servers > 1 ? cpu.servers : 0);
    members.emplace_back("curve", curve_text(cpu.model.curve));
    return members;
}

Members members_of(const GpuEntry& gpu) {
    Members members = part_members(gpu);
    if (gpu.vendor != JOULIE_ANY_VENDOR) members.emplace_back("vendor", json_string(kVendorNames.at(gpu.vendor)));
    members.emplace_back("idle_w", watts(gpu.model.idle_w));
    if (gpu.min_cap_w) members.emplace_back("min_cap_w", watts(*gpu.min_cap_w));
    members.emplace_back("max_w", watts(gpu.model.max_w));
    if (gpu.ambient_c) members.emplace_back("ambient_c", number(*gpu.ambient_c, 1));
    add_if_known(members, "thermal_tau_s", gpu.thermal_tau_s.value_or(0));
    add_if_known(members, "watts_per_c", gpu.watts_per_c.value_or(0));
    if (gpu.proxy_from.empty()) {
        const hardware::CapResponse& response = gpu.model.response;
        members.emplace_back("cap_response", json_object({{"static_w", number(response.static_w, 1)},
                                                          {"gamma", number(response.gamma, 2)},
                                                          {"knee", number(response.knee)},
                                                          {"reach", number(response.reach)},
                                                          {"softness", number(response.softness)}}));
    } else {
        members.emplace_back("proxy_from", json_string(gpu.proxy_from));
    }
    return members;
}

template <class Entry>
std::string yaml_section(const std::string& key, const std::vector<Entry>& entries) {
    std::string text = entries.empty() ? "" : key + ":\n";
    for (const Entry& entry : entries) {
        const char* indent = "  - ";
        for (const auto& [name, value] : members_of(entry)) {
            text += std::exchange(indent, "    ") + name + ": " + value + "\n";
        }
    }
    return text;
}

std::string yaml(const hardware::Catalogue& parts) {
    return yaml_section("cpus", parts.cpus) + yaml_section("gpus", parts.gpus);
}

bool has_signature(const std::string& path) {
    std::string start(kSignature.size(), '\0');
    std::ifstream(path).read(start.data(), static_cast<std::streamsize>(start.size()));
    return start == kSignature;
}

template <class Entry>
void require_all_refitted(Value stored, const std::vector<Entry>& fitted) {
    for (const Value part : stored.items()) {
        const auto name = part.get<std::string>("name");
        if (hardware::find_part(fitted, name) != nullptr) continue;
        part.fail("the part " + quote(name) + " would be lost; choose another --out, or delete this file");
    }
}

void require_replaceable(const hardware::Catalogue& parts, const std::string& path, const Host& host) {
    namespace fs = std::filesystem;
    std::error_code unreadable;
    if (!fs::exists(path, unreadable) || (fs::is_regular_file(path) && fs::is_empty(path))) return;
    if (!fs::is_regular_file(path) || !has_signature(path)) {
        throw InputError(path + ": it exists, and calibrate did not write it; choose another --out");
    }
    const Value stored = host.read_document(path);
    require_all_refitted(stored["cpus"], parts.cpus);
    require_all_refitted(stored["gpus"], parts.gpus);
}

}  // namespace

std::string report_text(const Calibration& calibration) {
    const size_t count = calibration.parts.cpus.size() + calibration.parts.gpus.size();
    std::string text = count == 1 ? yaml(calibration.parts) : std::to_string(count) + " parts\n";
    text += "\nErrors on points that the fit did not see, with " + calibration.method + ":\n";
    size_t width = 0;
    for (const Figure& figure : calibration.figures) width = std::max(width, figure.label.size());
    for (const auto& [key, label, value] : calibration.figures) {
        const std::string shown = number(value, 2) + (key.ends_with("_pct") ? "%" : "");
        text +=
            "  " + label + std::string(width + 2 - label.size(), ' ') + (std::isnan(value) ? "unknown" : shown) + "\n";
    }
    return text;
}

std::string report_json(const Calibration& calibration) {
    Members members;
    for (const Figure& figure : calibration.figures) members.emplace_back(figure.key, number(figure.value));
    members.emplace_back("method", json_string(calibration.method));
    const auto object = [](const auto& entry) { return json_object(members_of(entry)); };
    members.emplace_back("cpus", flow_list(calibration.parts.cpus, object));
    members.emplace_back("gpus", flow_list(calibration.parts.gpus, object));
    return json_object(members) + "\n";
}

void write_catalogue(const hardware::Catalogue& parts, const std::string& path, const Host& host) {
    require_replaceable(parts, path, host);
    replace_file(path, std::string(kSignature) + "\nversion: 1\n" + yaml(parts));
}

}  // namespace joulie::calibrate
