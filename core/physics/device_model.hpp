// A part as the physics uses it: what follows from its numbers, and its plugin's latest answers.
#pragma once

#include "cluster/node_type.hpp"
#include "cluster/work.hpp"
#include "physics/decay.hpp"
#include "physics/meter.hpp"

namespace joulie::core {

/// Loads are summed in whole billionths, so that a pod takes away exactly what it brought.
inline constexpr double kLoadUnits = 1e9;

/// With no inertia at all, the throttle's feedback would have no step that is stable.
inline double thermal_tau_s(const joulie_part& part) { return std::max(part.thermal_tau_s, 1e-3); }

/// Gives the mean of an intensity, from the load that is weighted by it.
inline double mean_intensity(const Load& load, int64_t weighted) {
    return static_cast<float>(static_cast<double>(weighted) / static_cast<double>(std::max<int64_t>(1, load.total)));
}

/// What a device is held to, as a mean over the coming step.
struct Setpoint {
    double cap_w = 0;
    double frequency_limit = 0;
    double thermal_throttle = 0;

    bool operator==(const Setpoint&) const = default;
};

class DeviceModel {
public:
    struct Answer {
        int64_t microwatts = 0;
        double speed = 1;
        bool saturated = false;
    };

    /// What is left, after `elapsed`, of the gaps that a device's temperature and its averaged power have to close.
    struct Decay {
        Duration elapsed = 0;
        double of_rise = 1;
        double of_average = 1;
    };

    explicit DeviceModel(const PartModel& model)
        : part(model.part),
          c_per_w(1 / part.watts_per_c),
          idle_microwatts(millionths(part.idle_w)),
          full_load(rounded((part.kind == JOULIE_CPU ? part.cores + model.reserved_cores : 1) * kLoadUnits)),
          stress_per_c(part.max_w / (part.throttle_start_c - part.ambient_c)),
          model_(model) {}

    const joulie_part& part;
    const double c_per_w;
    const int64_t idle_microwatts;
    const int64_t full_load;
    const double stress_per_c;  ///< With this weight, a device that starts to throttle counts with its maximum power.

    bool is_hot(double rise_c) const { return part.ambient_c + rise_c >= part.throttle_start_c; }
    double utilization(const Load& load) const {
        return std::min(1.0, static_cast<double>(load.total) / static_cast<double>(full_load));
    }

    /// The devices of a node mostly change together, so one answer serves several.
    Decay decay(Duration elapsed) const {
        if (elapsed == decay_.elapsed) return decay_;
        const double elapsed_s = static_cast<double>(elapsed) * 1e-6;
        return decay_ = {elapsed, remaining(elapsed_s, thermal_tau_s(part)),
                         remaining(elapsed_s, part.telemetry_window_s)};
    }

    /// The GPUs of a pod are alike, and so are idle ones, so the plugin is asked about only the first of them.
    Answer evaluate(const Load& load, uint8_t work_class, const Setpoint& setpoint) {
        const auto knows = [&](const Memory& memory) {
            return memory.load == load && memory.setpoint == setpoint && memory.work_class == work_class;
        };
        Memory& last = load.total > 0 ? busy_ : idle_;
        if (knows(last)) return last.answer;
        // A device whose cap is settling is asked about at two setpoints in turn.
        if (knows(before_last_)) return before_last_.answer;
        before_last_ = last;
        const double busy = utilization(load), memory = mean_intensity(load, load.memory),
                     io = mean_intensity(load, load.io);
        double power_w = 0, speed = 0;
        uint8_t saturated = 0;
        model_.evaluate({sizeof(joulie_device_batch), 1, &busy, &setpoint.cap_w, &setpoint.frequency_limit,
                         &setpoint.thermal_throttle, &memory, &io, &work_class, &power_w, &speed, &saturated});
        last = {load, setpoint, work_class, {millionths(power_w), speed, saturated != 0}};
        return last.answer;
    }

private:
    struct Memory {
        Load load{.total = -1};
        Setpoint setpoint;
        uint8_t work_class = 0;
        Answer answer;
    };

    const PartModel& model_;
    Memory idle_, busy_, before_last_;
    mutable Decay decay_;
};

}  // namespace joulie::core
