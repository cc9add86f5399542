// A block of 64 nodes, as the bits of one word.
#pragma once

#include <cstddef>
#include <cstdint>

namespace joulie {

inline constexpr uint32_t kNodesInBlock = 64;

/// Gives a word whose bit i is `test(i)`. If the test has no branch, the compiler can vectorise it.
template <class Test>
[[gnu::always_inline]] inline uint64_t bits_where(Test test) {
    // Half a word is as wide as a float, so one vector holds as many of each.
    const auto half = [&](size_t first) __attribute__((always_inline)) {
        uint32_t bits = 0;
#pragma GCC unroll 1
        for (uint32_t i = 0; i < 32; ++i) bits |= static_cast<uint32_t>(test(first + i)) << i;
        return uint64_t{bits};
    };
    return half(0) | half(32) << 32U;
}

}  // namespace joulie
