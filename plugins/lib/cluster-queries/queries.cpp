#include "queries.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <joulie/error.hpp>
#include <map>

namespace joulie::queries {
namespace {

template <class Reader>
using Fields = std::map<std::string_view, Reader>;

const Fields<double (*)(const Cluster&)> kSiteNumbers{
    {"site.now_s", [](const Cluster& site) { return to_seconds(site.now()); }},
    {"site.it_power_w", [](const Cluster& site) { return site.it_power_w(); }},
    {"site.facility_power_w", [](const Cluster& site) { return site.grid().facility_w; }},
    {"site.grid_power_w", [](const Cluster& site) { return site.grid().grid_w; }},
    {"site.pue", [](const Cluster& site) { return site.columns().pue; }},
    {"site.outdoor_c", [](const Cluster& site) { return site.columns().outdoor_c; }},
    {"site.carbon_g_per_kwh", [](const Cluster& site) { return site.columns().carbon_g_per_kwh; }},
    {"site.price_per_mwh", [](const Cluster& site) { return site.columns().price_per_mwh; }},
    {"site.pending_pods",
     [](const Cluster& site) {
         return static_cast<double>(site.pending_pods(JOULIE_STANDARD) + site.pending_pods(JOULIE_PERFORMANCE));
     }},
    {"site.running_pods",
     [](const Cluster& site) {
         return static_cast<double>(site.running_pods(JOULIE_STANDARD) + site.running_pods(JOULIE_PERFORMANCE));
     }},
};

const Fields<double (*)(Node)> kNodeNumbers{
    {"nodes.cpu_cores", [](Node node) { return node.cpu_cores(); }},
    {"nodes.memory_gib", [](Node node) { return node.memory_gib(); }},
    {"nodes.gpus", [](Node node) -> double { return node.gpu_count(); }},
    {"nodes.idle_w", [](Node node) { return node.idle_w(); }},
    {"nodes.max_w", [](Node node) { return node.max_w(); }},
    {"nodes.cpu_max_w", [](Node node) { return node.cpu_max_w(); }},
    {"nodes.cpu_min_cap_w", [](Node node) { return node.cpu().min_cap_w; }},
    {"nodes.gpu_max_w", [](Node node) { return node.gpu_max_w(); }},
    {"nodes.gpu_min_cap_w", [](Node node) { return node.gpu() != nullptr ? node.gpu()->min_cap_w : 0; }},
    {"nodes.power_w", [](Node node) { return node.power_w(); }},
    {"nodes.energy_j", [](Node node) { return node.state().energy_j; }},
    {"nodes.free_cpu_cores", [](Node node) { return node.free_cpu_cores(); }},
    {"nodes.free_memory_gib", [](Node node) { return node.free_memory_gib(); }},
    {"nodes.free_gpus", [](Node node) { return node.free_gpus(); }},
    {"nodes.pods", [](Node node) -> double { return node.pod_count(); }},
    {"nodes.performance_pods", [](Node node) -> double { return node.performance_pods(); }},
};

const Fields<const char* (*)(Node)> kNodeTexts{
    {"nodes.name", [](Node node) { return node.name(); }},
    {"nodes.state", [](Node node) { return kPowerStateNames[static_cast<size_t>(node.power_state())]; }},
};

/// Each is a field of both `cpus` and `gpus`.
const Fields<double DeviceState::*> kDeviceNumbers{
    {"power_w", &DeviceState::power_w},
    {"cap_w", &DeviceState::target_cap_w},
    {"utilization", &DeviceState::utilization},
    {"allocated", &DeviceState::allocated},
    {"speed", &DeviceState::speed},
    {"temperature_c", &DeviceState::temperature_c},
};

std::pair<std::string_view, std::string_view> split_at(char mark, std::string_view text) {
    const size_t end = std::min(text.find(mark), text.size());
    return {text.substr(0, end), text.substr(std::min(end + 1, text.size()))};
}

template <class Read>
std::string numbers_by_node(const Cluster& cluster, Read read) {
    std::vector<double> numbers;
    numbers.reserve(cluster.size());
    for (const Node node : cluster.nodes()) numbers.push_back(read(node));
    return bytes_of(numbers);
}

template <class Read>
std::string texts_by_node(const Cluster& cluster, Read read) {
    std::string texts;
    for (const Node node : cluster.nodes()) texts.append(read(node)).push_back('\0');
    return texts;
}

std::string numbers_by_gpu(const Cluster& cluster, double DeviceState::*field) {
    size_t width = 0;
    for (const Node node : cluster.nodes()) width = std::max<size_t>(width, node.gpu_count());
    std::vector<double> numbers(width * cluster.size(), NAN);
    for (const Node node : cluster.nodes()) {
        for (uint32_t gpu = 0; gpu < node.gpu_count(); ++gpu)
            numbers[node.index() * width + gpu] = node.gpu_state(gpu).*field;
    }
    return bytes_of(numbers);
}

std::string send_all(const Cluster& cluster, uint32_t action, std::string_view argument, const Send& send) {
    struct Row {
        double node, device, value;
    };
    auto [given_reason, rows] = split_at('\0', argument);
    const std::string reason(given_reason);
    std::string results;
    for (; rows.size() >= sizeof(Row); rows.remove_prefix(sizeof(Row))) {
        Row row{};
        std::memcpy(&row, rows.data(), sizeof(Row));
        if (!(row.node >= 0 && row.node < cluster.size() && row.device >= int{JOULIE_ALL_GPUS} &&
              row.device <= INT32_MAX))
            throw InputError("a control names a node or a GPU that does not exist");
        const Control control = make_control(action, static_cast<uint32_t>(row.node), row.value, reason.c_str(),
                                             static_cast<int32_t>(row.device));
        results.push_back(static_cast<char>(send(control)));
    }
    return results;
}

}  // namespace

std::string bytes_of(std::span<const double> numbers) {
    return {reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()};
}

std::string answer(const Cluster& cluster, const Send& send, std::string_view query) {
    const auto [name, argument] = split_at('\0', query);
    if (kSiteNumbers.contains(name)) return bytes_of(std::array{kSiteNumbers.at(name)(cluster)});
    if (kNodeNumbers.contains(name)) return numbers_by_node(cluster, kNodeNumbers.at(name));
    if (kNodeTexts.contains(name)) return texts_by_node(cluster, kNodeTexts.at(name));
    if (name == "label") {
        return texts_by_node(cluster, [key = argument](Node node) { return node.label(key).value_or(""); });
    }
    if (const auto [devices, key] = split_at('.', name); kDeviceNumbers.contains(key)) {
        const auto field = kDeviceNumbers.at(key);
        if (devices == "gpus") return numbers_by_gpu(cluster, field);
        if (devices == "cpus") return numbers_by_node(cluster, [field](Node node) { return node.cpu_state().*field; });
    }
    const auto* action = std::ranges::find(kActionNames, name);
    if (action == kActionNames.end())
        throw InputError("the host knows no query \"" + std::string(name) + "\"; use the package that came with it");
    return send_all(cluster, static_cast<uint32_t>(action - kActionNames.begin()), argument, send);
}

}  // namespace joulie::queries
