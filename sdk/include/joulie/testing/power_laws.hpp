// The laws that every hardware model must obey. `plugins check` tries them, and so can a unit test.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <sstream>

#include "../c/hardware.h"
#include "../job.hpp"
#include "../suggest.hpp"

namespace joulie::testing {

/// Fills the outputs of a batch, as a plugin's `evaluate` does for one part.
using Evaluate = std::function<void(const joulie_device_batch&)>;

namespace laws {

inline constexpr size_t kLoads = 21;
inline constexpr size_t kCaps = 16;
inline constexpr size_t kRows = kLoads * kCaps;
inline constexpr double kRounding = 1e-6;      // as a share of the part's highest power or speed
inline constexpr double kSolverError = 0.005;  // likewise: a model may meet a limit by iteration, or from a table

inline std::string shown(double number) {
    std::ostringstream text;
    text << number;
    return text.str();
}

struct Conditions {
    uint8_t work_class;
    double frequency_limit;
    double thermal_throttle;
    double intensity;

    bool throttled() const { return frequency_limit < 1 || thermal_throttle > 0; }
};

/// A row for each load, rising, under each cap, falling.
class Grid {
public:
    Grid(const joulie_part& part, const Evaluate& model, const Conditions& conditions)
        : part_(part), model_(model), conditions_(conditions) {
        const double binding_w = std::clamp(part.max_w, part.min_cap_w, part.max_cap_w);
        for (size_t row = 0; row < kRows; ++row) {
            const size_t step = row / kLoads;
            const double share = (static_cast<double>(step) - 1) / (kCaps - 2);
            load_[row] = static_cast<double>(row % kLoads) / (kLoads - 1);
            cap_w_[row] = step == 0 ? part.max_cap_w : std::max(1.0, std::lerp(binding_w, part.min_cap_w, share));
        }
        frequency_limit_.fill(conditions.frequency_limit);
        thermal_throttle_.fill(conditions.thermal_throttle);
        intensity_.fill(conditions.intensity);
        work_class_.fill(conditions.work_class);
        evaluate(0, kRows);
    }

    void check_order() const {
        const double slack_w = kRounding * part_.max_w;
        for (size_t row = 0; row < kRows; ++row) {
            if (row % kLoads > 0 && power_w_[row] < power_w_[row - 1] - slack_w)
                fail("power falls as load rises", row - 1, row);
            if (row >= kLoads && power_w_[row] > power_w_[row - kLoads] + slack_w)
                fail("power rises under a lower cap", row - kLoads, row);
            if (row >= kLoads && speed_[row] > speed_[row - kLoads] + kRounding)
                fail("speed rises under a lower cap", row - kLoads, row);
        }
    }

    void check_limits() const {
        const double slack_w = kSolverError * part_.max_w;
        const bool throttled = conditions_.throttled();
        for (size_t row = 0; row < kRows; ++row) {
            const double power_w = power_w_[row];
            if (power_w > part_.max_w + slack_w)
                fail("power is above the part's max_w of " + shown(part_.max_w) + " W", row);
            const bool unhindered = !throttled && cap_w_[row] >= part_.max_w;
            if (unhindered && power_w < part_.idle_w - slack_w)
                fail("power is below the part's idle_w of " + shown(part_.idle_w) + " W", row);
            if (speed_[row] > 1 + kSolverError) fail("speed is above 1, which is the part's full speed", row);
            if (unhindered && speed_[row] < 1 - kSolverError)
                fail("speed is below 1 with no cap or throttle to slow the part", row);
            if (power_w > cap_w_[row] + slack_w && saturated_[row] == 0)
                fail("power is above the cap, and saturated is not set", row);
            if (power_w < cap_w_[row] - slack_w && saturated_[row] != 0 && !throttled)
                fail("saturated is set, and power is below the cap", row);
        }
    }

    /// `free` has the same work, and no throttle.
    void check_throttle(const Grid& free) const {
        for (size_t row = 0; row < kRows; ++row) {
            const bool draws_more = power_w_[row] > free.power_w_[row] + kRounding * part_.max_w;
            if (draws_more || speed_[row] > free.speed_[row] + kRounding)
                fail_with("a throttle raises power or speed", free.point(row) + " without it, and " + point(row));
        }
    }

    void check_rise() const {
        if (power_w_[kLoads - 1] <= power_w_[0]) fail("power does not rise with load", 0, kLoads - 1);
    }

    /// Asks again, backwards and one row at a time.
    void check_purity() {
        for (size_t row = kRows; row-- > 0;) {
            const double before_w = power_w_[row];
            evaluate(row, 1);
            if (std::abs(power_w_[row] - before_w) <= kRounding * part_.max_w) continue;
            throw std::runtime_error(quote(part_.name) + " gave " + point(row) + ", and " + shown(before_w) +
                                     " W for the same in a batch; a row's answer must depend on that row alone");
        }
    }

private:
    void evaluate(size_t first, uint32_t count) {
        model_({sizeof(joulie_device_batch), count, &load_[first], &cap_w_[first], frequency_limit_.data(),
                thermal_throttle_.data(), intensity_.data(), intensity_.data(), work_class_.data(), &power_w_[first],
                &speed_[first], &saturated_[first]});
    }

    std::string point(size_t row) const {
        return shown(power_w_[row]) + " W and speed " + shown(speed_[row]) + " at load " + shown(load_[row]) +
               " under a cap of " + shown(cap_w_[row]) + " W";
    }

    [[noreturn]] void fail(const std::string& law, size_t row) const { fail_with(law, point(row)); }
    [[noreturn]] void fail(const std::string& law, size_t from, size_t to) const {
        fail_with(law, point(from) + ", and " + point(to));
    }
    [[noreturn]] void fail_with(const std::string& law, const std::string& points) const {
        throw std::runtime_error(law + ": " + quote(part_.name) + " gave " + points + " (work class " +
                                 quote(kWorkClassNames[conditions_.work_class]) + ", frequency limit " +
                                 shown(conditions_.frequency_limit) + ", thermal throttle " +
                                 shown(conditions_.thermal_throttle) + ")");
    }

    const joulie_part& part_;
    const Evaluate& model_;
    Conditions conditions_;
    std::array<double, kRows> load_{}, cap_w_{}, frequency_limit_{}, thermal_throttle_{}, intensity_{}, power_w_{},
        speed_{};
    std::array<uint8_t, kRows> work_class_{}, saturated_{};
};

}  // namespace laws

/// Throws unless power stays within the part's limits and its cap, rises with load, and depends on its row alone, and
/// speed is 1 until a cap or a throttle lowers it. `part` needs its name, kind, idle and highest power, and range of
/// caps. Gives the number of operating points that it tried.
inline size_t check_power_laws(const joulie_part& part, const Evaluate& model) {
    using laws::Grid;
    Grid unhindered(part, model, {JOULIE_NO_WORK_CLASS, 1, 0, 0});
    unhindered.check_order();
    unhindered.check_rise();
    unhindered.check_purity();
    unhindered.check_limits();

    std::vector<laws::Conditions> others{{JOULIE_MIXED, 1, 0.5, 0.2}, {JOULIE_MIXED, 1, 1, 0.2}};
    if (part.kind == JOULIE_CPU) others.push_back({JOULIE_MIXED, 0.5, 0, 0.2});
    for (uint8_t work = JOULIE_COMPUTE_BOUND; work <= JOULIE_IO_BOUND; ++work)
        others.push_back({work, 1, 0, 0.2 * work});
    for (const laws::Conditions& conditions : others) {
        const Grid grid(part, model, conditions);
        grid.check_order();
        grid.check_limits();
        if (conditions.throttled()) {
            grid.check_throttle(Grid(part, model, {conditions.work_class, 1, 0, conditions.intensity}));
        }
    }
    return (1 + others.size()) * laws::kRows;
}

}  // namespace joulie::testing
