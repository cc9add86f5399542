#include "engine/telemetry.hpp"

#include <joulie/plugin.hpp>
#include <joulie/random.hpp>
#include <numeric>

#include "cluster/node_type.hpp"

namespace joulie::core {
namespace {

constexpr Duration kTrendSpan = 5 * kMinute;
/// How many nodes ahead of a reading their memory is asked for.
constexpr size_t kLookAhead = 8;

/// Sets the trends, makes `past` the present, and gives their sum. `count` is a whole number of blocks.
JOULIE_VECTORISED double take_trends(size_t count, const float* __restrict measured, float per_minute,
                                     float* __restrict past, float* __restrict trends) {
    std::array<double, kBlock> sums{};
    for (size_t first = 0; first < count; first += kBlock) {
        for (size_t i = 0; i < kBlock; ++i) {
            trends[first + i] = (measured[first + i] - past[first + i]) * per_minute;
            past[first + i] = measured[first + i];
            sums[i] += trends[first + i];
        }
    }
    return std::accumulate(sums.begin(), sums.end(), 0.0);
}

}  // namespace

Telemetry::Telemetry(NodeTable& table, Physics& physics, uint64_t noise_seed, Duration twin_interval)
    : table_(table),
      physics_(physics),
      noise_seed_(noise_seed),
      interval_(twin_interval),
      history_(static_cast<size_t>(std::max<Duration>(1, (kTrendSpan + twin_interval / 2) / twin_interval))) {}

[[gnu::always_inline]] inline Telemetry::Reading Telemetry::reading(uint32_t node) const {
    const NodeRun& run = physics_.node(node);
    const NodeType& type = run.type();
    const Time now = table_.view.now;
    const bool caps_rest = now >= run.caps_rest_at && !run.caps_changed;
    Reading result{0, caps_rest ? run.capped_w : capped_w(node), 0, caps_rest ? 0 : INFINITY};
    run.each_lags(now, [&](const Lags& lags, const DeviceModel& model) {
        result.average_w += lags.average_w;
        result.cooling_stress += lags.rise_c * model.stress_per_c;
        result.gap = std::max(result.gap, lags.gap(model));
    });
    result.cooling_stress = std::clamp(100 * result.cooling_stress / type.max_w, 0.0, 100.0);
    if (type.noise_w > 0) [[unlikely]] {
        // Keyed by node and time, so that how often anyone looks changes nothing.
        Random random(mix(noise_seed_ + node) ^ mix(static_cast<uint64_t>(now)));
        result.average_w = std::max(0.0, result.average_w + type.noise_w * random.normal());
        result.gap = INFINITY;
    }
    return result;
}

Device Telemetry::settled(uint32_t node, uint32_t index) const {
    Device device = physics_.device(node, index);
    device.settle(physics_.node(node).model->of(index), table_.view.now);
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
    const NodeRun& run = physics_.node(node);
    const Reading now = reading(node);
    out.power_w = run.metered_w();
    out.average_w = now.average_w;
    out.capped_w = now.capped_w;
    out.energy_j = 0;
    for (uint32_t i = 0; i <= run.gpu_count; ++i) out.energy_j += physics_.device(node, i).energy_j_at(table_.view.now);
    out.peak_w = table_.view.now > run.updated_at ? std::max(run.peak_w, out.power_w) : run.peak_w;
    out.psu_stress = 100 * out.power_w / run.type().info.psu_capacity_w;
    out.cooling_stress = now.cooling_stress;
}

void Telemetry::read(uint32_t node, uint32_t index, joulie_device_state& out) const {
    const NodeRun& run = physics_.node(node);
    const DeviceModel& model = run.model->of(index);
    const joulie_part& part = model.part;
    const Device device = settled(node, index);
    out.work_class = device.work_class;
    out.power_w = device.power_w;
    out.average_w = device.average_w;
    out.energy_j = device.energy_j;
    out.utilization = model.utilization(device.load);
    out.memory_intensity = device.load.intensity(device.load.memory);
    out.io_intensity = device.load.intensity(device.load.io);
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
    for (const auto& [pod, gpu_mask, end] : run.residents) {
        if (index > 0 && (gpu_mask >> (index - 1) & 1U) == 0) continue;
        out.allocated += index == 0 ? pod->view.cpu_cores / part.cores : std::min(1.0, pod->view.gpus);
        if (pod->gpu.done) continue;
        load += pod->gpu.load;
        feed += pod->gpu.load * pod->cpu_feed;
    }
    out.cpu_feed_intensity = load > 0 ? feed / load : 0;
}

inline void Telemetry::set_twin(uint32_t node, const Reading& now) {
    table_.measured_w[node] = static_cast<float>(now.average_w);
    table_.capped_w[node] = static_cast<float>(now.capped_w);
    table_.headroom_pct[node] = static_cast<float>(100 * (now.capped_w - now.average_w) / now.capped_w);
    table_.psu_stress[node] = static_cast<float>(100 * now.average_w / physics_.node(node).type().info.psu_capacity_w);
    table_.cooling_stress[node] = static_cast<float>(now.cooling_stress);
}

bool Telemetry::update_readings() {
    const std::vector<uint32_t>& nodes = physics_.updated.take();
    for (size_t i = 0; i < nodes.size(); ++i) {
        prefetch(&physics_.node(nodes[std::min(i + kLookAhead, nodes.size() - 1)]), 3 * kCacheLine);
        const Reading now = reading(nodes[i]);
        physics_.updated.insert_if(nodes[i], now.gap >= kLeastGap);
        if (keeps_twins) set_twin(nodes[i], now);
    }
    return !nodes.empty();
}

bool Telemetry::refresh_twins() {
    table_.view.twin_time = table_.view.now;
    next_refresh_ = next_multiple(table_.view.now, interval_);
    if (!keeps_twins && !tells_of_changes) return false;
    quiet_refreshes_ = update_readings() ? 0 : quiet_refreshes_ + 1;
    if (quiet_refreshes_ > history_.size()) return false;
    if (!keeps_twins) return true;

    update_trends();
    ++table_.view.twin_version;
    return true;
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
    past.resize(table_.padded_size());
    table_.view.total_trend_w_per_min = take_trends(table_.padded_size(), table_.measured_w.data(), per_minute,
                                                    past.data(), table_.trend_w_per_min.data());
    past.resize(table_.size());
}

}  // namespace joulie::core
