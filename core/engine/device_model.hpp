// A part as the physics uses it: what follows from its numbers, and its plugin's latest answers.
#pragma once

#include "cluster/node_type.hpp"
#include "cluster/prefetch.hpp"
#include "engine/decay.hpp"
#include "engine/meter.hpp"

namespace joulie::core {

/// Loads are summed in whole billionths, so that a pod takes away exactly what it brought.
inline constexpr double kLoadUnits = 1e9;

/// With no inertia at all, the throttle's feedback would have no step that is stable.
inline double thermal_tau_s(const joulie_part& part) { return std::max(part.thermal_tau_s, 1e-3); }

/// What the pods with work left put on a device, in `kLoadUnits`: busy cores, or a GPU's utilisation.
struct Load {
    int64_t total = 0;
    int64_t memory = 0;  ///< Weighted by each pod's intensity.
    int64_t io = 0;

    /// The mean of an intensity, from its weighted load.
    double intensity(int64_t weighted) const {
        return static_cast<float>(static_cast<double>(weighted) / static_cast<double>(std::max<int64_t>(1, total)));
    }
    bool operator==(const Load&) const = default;
};

/// What a device is held to, as a mean over the coming step.
struct Setpoint {
    double cap_w = 0;
    double frequency_limit = 0;
    double thermal_throttle = 0;

    bool operator==(const Setpoint&) const = default;
};

class alignas(kCacheLine) DeviceModel {
public:
    struct Answer {
        int64_t microwatts = 0;
        double power_w = 0;  ///< The same.
        double speed = 1;
        bool saturated = false;
    };

    explicit DeviceModel(const PartModel& model)
        : taus_per_us{1e-6 / thermal_tau_s(model.part), 1e-6 / std::max(model.part.telemetry_window_s, 1e-12)},
          c_per_w(1 / model.part.watts_per_c),
          idle_w(model.part.idle_w),
          idle_microwatts(millionths(idle_w)),
          capacity((model.part.kind == JOULIE_CPU ? model.part.cores : 1) * kLoadUnits),
          full_load(rounded(capacity)),
          ambient_c(model.part.ambient_c),
          throttle_start_c(model.part.throttle_start_c),
          min_frequency(model.part.min_frequency),
          speed(model.part.speed),
          stress_per_c(model.part.max_w / (throttle_start_c - ambient_c)),
          part(model.part),
          model_(model) {}
    DeviceModel(const DeviceModel&) = delete;
    DeviceModel& operator=(const DeviceModel&) = delete;

    bool is_hot(double rise_c) const { return ambient_c + rise_c >= throttle_start_c; }
    double utilization(const Load& load) const { return std::min(1.0, static_cast<double>(load.total) / capacity); }

    [[gnu::always_inline]] Answer ask(const Load& load, uint8_t work_class, Setpoint setpoint) {
        row_.utilization = utilization(load);
        row_.cap_w = setpoint.cap_w;
        row_.frequency_limit = setpoint.frequency_limit;
        row_.thermal_throttle = setpoint.thermal_throttle;
        row_.memory_intensity = load.intensity(load.memory);
        row_.io_intensity = load.intensity(load.io);
        row_.work_class = work_class;
        row_.power_w = row_.speed = NAN;
        row_.saturated = 0;
        model_.evaluate_one(batch_);
        const int64_t microwatts = millionths(row_.power_w);
        return {microwatts, static_cast<double>(microwatts) / 1e6, row_.speed, row_.saturated != 0};
    }

    /// The GPUs of a pod are alike, and so are idle ones, so the plugin is asked about only the first.
    [[gnu::always_inline]] Answer recall(const Load& load, uint8_t work_class, Setpoint setpoint, bool cap_binds) {
        Memory& last = memories_[cap_binds ? 2 : load.total > 0 ? 1 : 0];
        if (last.load == load && last.setpoint == setpoint && last.work_class == work_class) return last.answer;
        const Answer answer = ask(load, work_class, setpoint);
        last = {load, setpoint, work_class, answer};
        return answer;
    }

    // What every update reads, side by side.
    const Pair taus_per_us;  ///< Of its temperature, and of its averaged power.
    const double c_per_w;
    const double idle_w;
    const int64_t idle_microwatts;
    const double capacity;  ///< In `kLoadUnits`.
    const int64_t full_load;
    const double ambient_c;
    const double throttle_start_c;
    const double min_frequency;
    const double speed;
    const double stress_per_c;  ///< Its maximum power when it starts to throttle.

    const joulie_part& part;

private:
    struct Row {
        double utilization, cap_w, frequency_limit, thermal_throttle, memory_intensity, io_intensity, power_w, speed;
        uint8_t work_class, saturated;
    };
    struct Memory {
        Load load{.total = -1};
        Setpoint setpoint;
        uint8_t work_class = 0;
        Answer answer;
    };

    const PartModel& model_;
    Row row_{};
    const joulie_device_batch batch_{sizeof(joulie_device_batch),
                                     1,
                                     &row_.utilization,
                                     &row_.cap_w,
                                     &row_.frequency_limit,
                                     &row_.thermal_throttle,
                                     &row_.memory_intensity,
                                     &row_.io_intensity,
                                     &row_.work_class,
                                     &row_.power_w,
                                     &row_.speed,
                                     &row_.saturated};
    std::array<Memory, 3> memories_;  ///< When idle, when busy, and under a cap that binds as it settles.
};

}  // namespace joulie::core
