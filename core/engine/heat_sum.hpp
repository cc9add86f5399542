// The sum of all devices' heat. Temperatures are linear in power, so it follows without a look at any node.
#pragma once

#include <vector>

#include "engine/device_model.hpp"

namespace joulie::core {

/// A device's heat is its rise in temperature times its `stress_per_c`. Pairs are of CPUs and of GPUs.
class HeatSum {
public:
    /// The devices of all nodes of one type. It must not move.
    class Cohort {
    public:
        Cohort(const DeviceModel& cpu, const DeviceModel& gpu)
            : taus_per_us_{cpu.taus_per_us[0], gpu.taus_per_us[0]},
              heat_per_w_{cpu.c_per_w * cpu.stress_per_c, gpu.c_per_w * gpu.stress_per_c} {}

    private:
        friend HeatSum;

        Pair gap_at(Time now) const { return gap_ * remaining(taus_per_us_ * static_cast<double>(now - since_)); }

        Pair taus_per_us_;
        Pair heat_per_w_;
        Pair gap_{};  ///< Above the heat at which it will rest, at `since_`.
        Time since_ = 0;
        bool moving_ = false;
    };

    void change(Cohort& cohort, Pair rise_w, Time now) {
        const Pair rise = rise_w * cohort.heat_per_w_;
        at_rest_ += rise;
        cohort.gap_ = cohort.gap_at(now) - rise;
        cohort.since_ = now;
        if (!std::exchange(cohort.moving_, true)) [[unlikely]]
            moving_.push_back(&cohort);
    }

    /// As if the change that was just made had been made long ago.
    static void backdate(Cohort& cohort, Pair rise_w) { cohort.gap_ += rise_w * cohort.heat_per_w_; }

    double at(Time now) {
        Pair sum = at_rest_;
        std::erase_if(moving_, [&](Cohort* cohort) {
            const Pair gap = cohort->gap_at(now);
            sum += gap;
            cohort->moving_ = gap[0] != 0 || gap[1] != 0;
            return !cohort->moving_;
        });
        return sum[0] + sum[1];
    }

private:
    Pair at_rest_{};
    std::vector<Cohort*> moving_;
};

}  // namespace joulie::core
