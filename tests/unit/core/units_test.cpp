#include <gtest/gtest.h>

#include <joulie/units.hpp>

namespace joulie {
namespace {

TEST(Units, Durations) {
    EXPECT_EQ(parse_duration_s("250ms"), 0.25);
    EXPECT_EQ(parse_duration_s("1h30m"), 5400);
    EXPECT_EQ(parse_duration_s(" 7 d "), 604800);
    EXPECT_EQ(parse_duration_s("1e2"), 100);
    for (const char* text : {"", "h", "1h30", "-5", "1h-5m", "5M", "nan", "1e308d", "1,5h"})
        EXPECT_FALSE(parse_duration_s(text)) << text;
}

TEST(Units, Quantities) {
    EXPECT_EQ(parse_quantity("500m"), 0.5);
    EXPECT_EQ(parse_quantity("2k"), 2000);
    EXPECT_EQ(parse_quantity("1.5Gi"), 1610612736);
    EXPECT_EQ(parse_quantity("1e3"), 1000);
    EXPECT_EQ(parse_quantity("1E3"), 1000);
    EXPECT_EQ(parse_quantity("2E"), 2e18);
    EXPECT_EQ(parse_quantity("1Ei"), 0x1p60);
    for (const char* text : {"", "Gi", "1GB", "1gi", "-1", "inf", "1e400"}) EXPECT_FALSE(parse_quantity(text)) << text;
}

}  // namespace
}  // namespace joulie
