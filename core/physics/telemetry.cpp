#include "physics/telemetry.hpp"

#include <joulie/random.hpp>
#include <numeric>

namespace joulie::core {
namespace {

constexpr Duration kTrendSpan = 5 * kMinute;

}  // namespace

Telemetry::Telemetry(EventQueue& events, NodeTable& table, Physics& physics, uint64_t noise_seed,
                     Duration twin_interval)
    : table_(table),
      physics_(physics),
      noise_seed_(noise_seed),
      interval_(twin_interval),
      timer_(events, Stage::kTwins, [this] { refresh_twins(); }),
      history_(static_cast<size_t>(std::max<Duration>(1, (kTrendSpan + twin_interval / 2) / twin_interval))) {
    timer_.at = 0;
    physics.watchers = {&stale_twins_, &stale_heat_};
}

/// The facility and the twins mostly ask at the same instant, so the second gets the first's answer.
const Telemetry::Lagged& Telemetry::lagged(uint32_t node) const {
    const NodeState& state = physics_.node(node);
    const Time now = table_.now();
    if (node >= lagged_.size()) lagged_.resize(table_.size());
    Lagged& sums = lagged_[node];
    if (sums.at == now && state.updated_at != now) return sums;

    sums = {.at = now};
    const auto add = [&](Lags lags, const DeviceModel& model) {
        lags.settle(model, now);
        const bool is_at_rest = lags.is_at_rest(model);
        sums.average_w += lags.average_w;
        sums.stress_w += lags.rise_c * model.stress_per_c;
        sums.final_stress_w += (is_at_rest ? lags.balance_c(model) : lags.rise_c) * model.stress_per_c;
        sums.devices_rest = sums.devices_rest && is_at_rest;
    };
    add(state.cpu, state.model->cpu);
    if (state.model->gpu) add(state.gpus, *state.model->gpu);
    Lags platform = state.platform;
    platform.settle(state.model->cpu, now);
    sums.average_w += platform.average_w;
    sums.platform_rests = platform.is_at_rest(state.model->cpu);
    return sums;
}

Telemetry::Reading Telemetry::reading(uint32_t node) const {
    physics_.catch_up(node);
    const NodeState& state = physics_.node(node);
    const NodeType& type = state.type();
    const Time now = table_.now();
    const Lagged& sums = lagged(node);
    const bool caps_rest = now >= state.caps_rest_at;
    Reading result{sums.average_w, caps_rest ? state.capped_w : capped_w(node),
                   std::clamp(100 * sums.stress_w / type.max_w, 0.0, 100.0),
                   caps_rest && sums.devices_rest && sums.platform_rests};
    if (state.has_platform()) {
        const double cpu_cap_w = state.cpu.controls_move() ? settled(node, 0).cap_w : state.cpu.cap_w;
        const double cpu_w = std::min(cpu_cap_w, type.cpu->part.max_w);
        result.capped_w += physics_.platform_w(node, cpu_w, std::max(0.0, result.capped_w - cpu_w));
    }
    if (type.noise_w > 0) {
        // The draw depends only on the node and the time, so how often anyone looks changes nothing.
        Random random(mix(noise_seed_ + node) ^ mix(static_cast<uint64_t>(now)));
        result.average_w = std::max(0.0, result.average_w + type.noise_w * random.normal());
        result.is_at_rest = false;
    }
    return result;
}

Device Telemetry::settled(uint32_t node, uint32_t index) const {
    Device device = physics_.device(node, index);
    device.settle(physics_.node(node).model->of(index), table_.now());
    return device;
}

double Telemetry::capped_w(uint32_t node) const {
    const NodeType& type = physics_.node(node).type();
    double sum_w = 0;
    for (uint32_t i = 0; i < type.device_count(); ++i)
        sum_w += std::min(settled(node, i).cap_w, type.model(i).part.max_w);
    return sum_w;
}

void Telemetry::read(uint32_t node, joulie_node_state& out) const {
    physics_.catch_up(node);
    const NodeState& state = physics_.node(node);
    const Reading now = reading(node);
    out.power_w = state.power_w();
    out.average_w = now.average_w;
    out.capped_w = now.capped_w;
    out.energy_j = state.platform.energy_j_at(table_.now());
    for (uint32_t i = 0; i <= state.gpu_count; ++i) out.energy_j += physics_.device(node, i).energy_j_at(table_.now());
    out.peak_w = table_.now() > state.updated_at ? std::max(state.peak_w, out.power_w) : state.peak_w;
    out.psu_stress = 100 * out.power_w / state.type().info.psu_capacity_w;
    out.cooling_stress = now.cooling_stress;
}

void Telemetry::read(uint32_t node, uint32_t index, joulie_device_state& out) const {
    physics_.catch_up(node);
    const NodeState& state = physics_.node(node);
    const DeviceModel& model = state.model->of(index);
    const joulie_part& part = model.part;
    const Device device = settled(node, index);
    out.work_class = device.work_class;
    out.power_w = device.power_w;
    out.average_w = device.average_w;
    out.energy_j = device.energy_j;
    out.utilization = model.utilization(device.load);
    out.memory_intensity = mean_intensity(device.load, device.load.memory);
    out.io_intensity = mean_intensity(device.load, device.load.io);
    out.speed = device.speed;
    out.cap_w = device.cap_w;
    out.target_cap_w = device.target_cap_w;
    out.throttle_pct = 100 * device.throttle;
    out.target_throttle_pct = 100 * device.target_throttle;
    out.temperature_c = device.temperature_c(part);
    out.thermal_throttle = thermal_throttle(part, out.temperature_c);
    out.cap_saturated = device.saturated ? 1 : 0;

    double load = 0;
    double feed = 0;
    out.allocated = 0;
    for (const auto& [pod, gpu_mask, next_change] : state.pods) {
        if (index > 0 && (gpu_mask >> (index - 1) & 1U) == 0) continue;
        out.allocated += index == 0 ? pod->view.cpu_cores / part.cores : std::min(1.0, pod->view.gpus);
        if (!pod->uses_gpus()) continue;
        load += pod->gpu.load;
        feed += pod->gpu.load * pod->phase.cpu_feed_intensity;
    }
    out.cpu_feed_intensity = load > 0 ? feed / load : 0;
}

double Telemetry::cooling_stress() {
    while (heat_w_.size() < table_.size()) {
        total_max_w_ += physics_.node(static_cast<uint32_t>(heat_w_.size())).type().max_w;
        heat_w_.push_back(0);
    }
    for (const uint32_t node : stale_heat_.take()) {
        const uint32_t leader = physics_.leader_of(node);
        const Lagged& sums = lagged(leader);
        if (!sums.devices_rest) stale_heat_.insert(node);
        const double heat_w = std::min(sums.final_stress_w, physics_.node(leader).type().max_w);
        total_heat_w_ += heat_w - std::exchange(heat_w_[node], heat_w);
    }
    return total_max_w_ > 0 ? std::clamp(100 * total_heat_w_ / total_max_w_, 0.0, 100.0) : 0;
}

void Telemetry::refresh_twins() {
    table_.view.twin_time = table_.now();
    timer_.at = next_multiple(table_.now(), interval_);
    quiet_refreshes_ = stale_twins_.empty() ? quiet_refreshes_ + 1 : 0;
    // By then every trend is zero, and stays so.
    if (quiet_refreshes_ > history_.size()) return;
    uint32_t last_read = JOULIE_NONE;
    Reading now;
    for (const uint32_t node : stale_twins_.take()) {
        // Nodes in lockstep read the same, but for their noise.
        const NodeType& type = physics_.node(physics_.leader_of(node)).type();
        const uint32_t read = type.noise_w > 0 ? node : physics_.leader_of(node);
        if (std::exchange(last_read, read) != read) now = reading(read);
        if (!now.is_at_rest) stale_twins_.insert(node);
        table_.measured_w[node] = static_cast<float>(now.average_w);
        table_.capped_w[node] = static_cast<float>(now.capped_w);
        table_.headroom_pct[node] = static_cast<float>(100 * (now.capped_w - now.average_w) / now.capped_w);
        table_.psu_stress[node] = static_cast<float>(100 * now.average_w / type.info.psu_capacity_w);
        table_.cooling_stress[node] = static_cast<float>(now.cooling_stress);
    }
    update_trends();
    ++table_.view.twin_version;
    on_twins_changed();
}

void Telemetry::update_trends() {
    const auto measured = std::span(table_.measured_w).first(table_.size());
    for (std::vector<float>& past : history_) {
        // A new node has always drawn what it first reads.
        past.insert(past.end(), measured.begin() + static_cast<ptrdiff_t>(past.size()), measured.end());
    }
    std::vector<float>& past = history_[oldest_];
    oldest_ = (oldest_ + 1) % history_.size();
    const auto per_minute = static_cast<float>(60 / (to_seconds(interval_) * static_cast<double>(history_.size())));
    const auto trends = std::span(table_.trend_w_per_min).first(table_.size());
    std::ranges::transform(measured, past, trends.begin(),
                           [&](float now_w, float then_w) { return (now_w - then_w) * per_minute; });
    std::ranges::copy(measured, past.begin());
    table_.view.total_trend_w_per_min = std::reduce(trends.begin(), trends.end(), 0.0, std::plus<double>());
}

}  // namespace joulie::core
