#include <gtest/gtest.h>

#include <joulie/testing/power_laws.hpp>

namespace joulie::testing {
namespace {

joulie_part gpu_of_300_w() {
    auto part = sized<joulie_part>();
    part.kind = JOULIE_GPU;
    part.name = "G1";
    part.idle_w = 30;
    part.min_cap_w = 100;
    part.max_w = part.max_cap_w = 300;
    return part;
}

/// Its power is linear in load, and it holds that to `cap_share` times its cap.
Evaluate linear_gpu(double cap_share) {
    return [cap_share](const joulie_device_batch& batch) {
        for (uint32_t row = 0; row < batch.count; ++row) {
            const double wanted_w = 30 + 270 * batch.utilization[row];
            batch.power_w[row] = std::min(wanted_w, cap_share * batch.cap_w[row]);
            batch.speed[row] = batch.power_w[row] / wanted_w;
        }
    };
}

TEST(PowerLaws, ASoundModelPassesWithNoHost) { EXPECT_GT(check_power_laws(gpu_of_300_w(), linear_gpu(1)), 1000U); }

TEST(PowerLaws, ABrokenLawIsNamedWithItsOperatingPoint) {
    try {
        check_power_laws(gpu_of_300_w(), linear_gpu(3));
        FAIL() << "a model that exceeds its cap passed";
    } catch (const std::runtime_error& fault) {
        EXPECT_STREQ(
            fault.what(),
            "power is above the cap, and saturated is not set: \"G1\" gave 300 W and speed 1 at load 1 under a "
            "cap of 285.714 W (work class \"\", frequency limit 1, thermal throttle 0)");
    }
}

}  // namespace
}  // namespace joulie::testing
