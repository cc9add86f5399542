// One CPU or GPU through time. Its power is constant between updates, and all else follows in closed form.
#pragma once

#include "cluster/prefetch.hpp"
#include "engine/device_model.hpp"

namespace joulie::core {

/// Readings that have less than this to move, in degrees or watts, are at rest as far as anyone could tell.
inline constexpr double kLeastGap = 1e-3;

/// The readings that lag behind power. They are linear in it, so one of these can also stand for the sum of several
/// devices of one part.
struct Lags {
    Time since = 0;
    double power_w = 0;
    double rise_c = 0;  ///< Above the ambient temperature.
    double average_w = 0;

    /// Where `rise_c` is heading.
    double balance_c(const DeviceModel& model) const { return power_w * model.c_per_w; }

    /// Moves `since` to `now`.
    void settle(const DeviceModel& model, Time now) {
        if (now != since) move(model, now);
    }

    /// As if it had always drawn this power.
    void rest(const DeviceModel& model) {
        average_w = power_w;
        rise_c = balance_c(model);
    }

    /// How far they have yet to move, in degrees or watts.
    double gap(const DeviceModel& model) const {
        return std::max(std::abs(rise_c - balance_c(model)), std::abs(average_w - power_w));
    }

protected:
    [[gnu::noinline]] void move(const DeviceModel& model, Time now) {
        const Pair target{balance_c(model), power_w};
        const Pair left = remaining(model.taus_per_us * static_cast<double>(now - std::exchange(since, now)));
        const Pair moved = target + (Pair{rise_c, average_w} - target) * left;
        rise_c = moved[0];
        average_w = moved[1];
    }
};

/// What a hardware plugin is asked about.
struct OperatingPoint {
    Setpoint setpoint;
    Duration step;  ///< `kNever` if nothing moves.
};

/// What changes with time holds at `since`.
struct alignas(kCacheLine) Device : Lags {
    double energy_j = 0;
    /// The integral of power above idle over its load, since it last had none. A pod's energy is its load times the
    /// rise.
    double joules_per_load = 0;
    double cap_w = 0;
    double target_cap_w = 0;
    double throttle = 0;  ///< From 0 to 1.
    double target_throttle = 0;

    Load load;
    uint8_t work_class = JOULIE_NO_WORK_CLASS;
    bool classes_differ = false;

    bool controls_move = false;  ///< Its cap or its throttle is not at its target.
    bool saturated = false;
    double speed = 1;
    Time next_step = kNever;  ///< When its operating point must be worked out again.

    double temperature_c(const joulie_part& part) const { return part.ambient_c + rise_c; }
    double joules_per_load_at(const DeviceModel& model, Time now) const {
        const double above_idle_j = std::max(0.0, power_w - model.idle_w) * seconds_until(now);
        return joules_per_load +
               above_idle_j * static_cast<int>(load.total > 0) / static_cast<double>(std::max<int64_t>(1, load.total));
    }
    double energy_j_at(Time now) const { return energy_j + power_w * seconds_until(now); }

    /// Once it is settled.
    void aim(double cap_target_w, double throttle_target) {
        target_cap_w = cap_target_w;
        target_throttle = throttle_target;
        controls_move = cap_w != target_cap_w || throttle != target_throttle;
    }

    /// Moves `since` to `now`. To look without changing anything, settle a copy.
    [[gnu::always_inline]] void settle(const DeviceModel& model, Time now) {
        if (controls_move) [[unlikely]]
            move_controls(model.part, to_seconds(now - since));
        if (now == since) return;
        energy_j = energy_j_at(now);
        joules_per_load = joules_per_load_at(model, now);
        move(model, now);
    }

    /// Unless `cap_binds`, a cap that is settling takes no steps, and stands at the lowest that it will be.
    OperatingPoint operating_point(const DeviceModel& model, bool cap_binds) const {
        if (cap_binds || (controls_move && throttle != target_throttle) || model.is_hot(rise_c)) [[unlikely]] {
            // Copied by members, so that the usual point can stay in registers.
            const auto [setpoint, step] = moving_point(model, cap_binds);
            return {{setpoint.cap_w, setpoint.frequency_limit, setpoint.thermal_throttle}, step};
        }
        return {{std::min(cap_w, target_cap_w), std::max(1 - throttle, model.min_frequency), 0}, kNever};
    }

    /// Sets `next_step`, once `power_w` is that of a point with this `step`. True if it is hot or will be.
    bool plan_next_step(const DeviceModel& model, Duration step) {
        const bool hot = model.is_hot(std::max(rise_c, balance_c(model)));
        if (hot) [[unlikely]]
            step = step_when_hot(model, step);
        next_step = step == kNever ? kNever : since + step;
        return hot;
    }

private:
    double seconds_until(Time now) const { return static_cast<double>(now - since) * 1e-6; }
    void move_controls(const joulie_part& part, double elapsed_s);
    OperatingPoint moving_point(const DeviceModel& model, bool cap_binds) const;
    Duration step_when_hot(const DeviceModel& model, Duration step) const;
};

/// From 0 to 1.
double thermal_throttle(const joulie_part& part, double temperature_c);

}  // namespace joulie::core
