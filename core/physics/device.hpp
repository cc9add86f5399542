// One CPU or GPU through time. Its power is constant between updates, and all else follows in closed form.
#pragma once

#include "physics/device_model.hpp"

namespace joulie::core {

/// Readings that have less than this to move, in degrees or watts, are at rest as far as anyone could tell.
inline constexpr double kRestingGap = 1e-3;

/// The readings that lag behind power. They are linear in it, so one of these can also stand for the sum of several
/// devices of one part.
struct Lags {
    Time since = 0;
    double power_w = 0;
    double rise_c = 0;  ///< It counts from the ambient temperature.
    double average_w = 0;

    bool operator==(const Lags&) const = default;

    /// Gives the value that `rise_c` is heading for.
    double balance_c(const DeviceModel& model) const { return power_w * model.c_per_w; }

    /// Moves `since` to `now`.
    void settle(const DeviceModel& model, Time now) {
        if (now == since) return;
        const DeviceModel::Decay left = model.decay(now - std::exchange(since, now));
        rise_c = balance_c(model) + (rise_c - balance_c(model)) * left.of_rise;
        average_w = power_w + (average_w - power_w) * left.of_average;
    }

    /// Sets the readings as if it had always drawn this power.
    void rest(const DeviceModel& model) {
        average_w = power_w;
        rise_c = balance_c(model);
    }

    bool is_at_rest(const DeviceModel& model) const {
        return std::abs(rise_c - balance_c(model)) < kRestingGap && std::abs(average_w - power_w) < kRestingGap;
    }
};

/// Anything whose energy is counted: a device, or a node's platform with its components.
struct Consumer : Lags {
    double energy_j = 0;  ///< It holds at `since`.

    bool operator==(const Consumer&) const = default;
    double seconds_until(Time now) const { return static_cast<double>(now - since) * 1e-6; }
    double energy_j_at(Time now) const { return energy_j + power_w * seconds_until(now); }

    void settle(const DeviceModel& model, Time now) {
        energy_j = energy_j_at(now);
        Lags::settle(model, now);
    }
};

/// What a hardware plugin is asked about, and for how long the answer holds.
struct Step {
    Setpoint setpoint;
    Duration length;  ///< It is `kNever` if nothing moves.
};

/// What changes with time holds at `since`.
struct Device : Consumer {
    /// This is the integral of power above idle over the load, since the device last had none. A pod's energy is its
    /// own load times the rise in this.
    double joules_per_load = 0;
    double cap_w = 0;
    double target_cap_w = 0;
    double throttle = 0;  ///< It goes from 0 to 1.
    double target_throttle = 0;

    Load load;
    uint8_t work_class = JOULIE_NO_WORK_CLASS;
    bool classes_differ = false;  ///< Its pods may be of several work classes.
    bool saturated = false;
    double speed = 1;
    Time next_step = kNever;  ///< It must be evaluated again at this time.

    bool operator==(const Device&) const = default;
    bool controls_move() const { return cap_w != target_cap_w || throttle != target_throttle; }
    double temperature_c(const joulie_part& part) const { return part.ambient_c + rise_c; }
    double joules_per_load_at(const DeviceModel& model, Time now) const {
        if (load.total == 0) return joules_per_load;
        return joules_per_load +
               std::max(0.0, power_w - model.part.idle_w) * seconds_until(now) / static_cast<double>(load.total);
    }

    /// Moves `since` to `now`. To look without changing anything, settle a copy.
    void settle(const DeviceModel& model, Time now) {
        if (controls_move()) move_controls(model.part, to_seconds(now - since));
        if (now == since) return;
        joules_per_load = joules_per_load_at(model, now);
        Consumer::settle(model, now);
    }

    /// Unless `cap_binds`, a cap that is settling takes no steps, and stands at the lowest that it will be.
    Step coming_step(const DeviceModel& model, bool cap_binds) const {
        if (cap_binds || throttle != target_throttle || model.is_hot(rise_c)) return moving_step(model, cap_binds);
        return {{std::min(cap_w, target_cap_w), std::max(1 - throttle, model.part.min_frequency), 0}, kNever};
    }

    /// Sets `next_step`, once `power_w` is that of a step of this length. It tells whether the device is hot or will
    /// be.
    bool plan_next_step(const DeviceModel& model, Duration length) {
        const bool hot = model.is_hot(std::max(rise_c, balance_c(model)));
        if (hot) length = step_when_hot(model, length);
        next_step = length == kNever ? kNever : since + length;
        return hot;
    }

private:
    void move_controls(const joulie_part& part, double elapsed_s);
    Step moving_step(const DeviceModel& model, bool cap_binds) const;
    Duration step_when_hot(const DeviceModel& model, Duration step) const;
};

/// It goes from 0 to 1.
double thermal_throttle(const joulie_part& part, double temperature_c);

}  // namespace joulie::core
