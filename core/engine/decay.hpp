// What is left of a gap that closes exponentially.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace joulie::core {

/// After this many time constants, nothing is left of a gap.
inline constexpr double kTimeConstantsToRest = 30;

inline double remaining(double elapsed_s, double tau_s) {
    return elapsed_s >= kTimeConstantsToRest * tau_s ? 0 : std::exp(-elapsed_s / tau_s);
}

inline double approach(double from, double to, double elapsed_s, double tau_s) {
    return to + (from - to) * remaining(elapsed_s, tau_s);
}

using Pair = double __attribute__((vector_size(2 * sizeof(double))));

/// For two gaps at once, after so many of their time constants. It is within 1e-14 of `std::exp`, and takes no branch:
/// whether a device has come to rest between two events cannot be predicted.
[[gnu::always_inline]] inline Pair remaining(Pair taus) {
    using Bits = uint64_t __attribute__((vector_size(sizeof(Pair))));
    constexpr uint64_t kParts = 16;
    // 2 to the power of -i/16.
    static constexpr std::array<double, kParts> kRoots{1.0,
                                                       0.9576032806985737,
                                                       0.9170040432046712,
                                                       0.8781260801866497,
                                                       0.8408964152537145,
                                                       0.8052451659746271,
                                                       0.7711054127039704,
                                                       0.7384130729697497,
                                                       0.7071067811865476,
                                                       0.6771277734684463,
                                                       0.6484197773255048,
                                                       0.620928906036742,
                                                       0.5946035575013605,
                                                       0.5693943173783458,
                                                       0.5452538663326288,
                                                       0.5221368912137069};
    // Adding this rounds to a whole number, which is left in the low bits.
    constexpr double kRounder = 0x1.8p52;

    static constexpr auto kTwice = [](double value) { return Pair{value, value}; };
    static constexpr struct Constants {
        Pair per_tau, per_part, rounder, at_rest;
        std::array<Pair, 6> terms;
    } kConstants{kTwice(kParts / std::numbers::ln2),
                 kTwice(std::numbers::ln2 / kParts),
                 kTwice(kRounder),
                 kTwice(kTimeConstantsToRest),
                 {kTwice(1), kTwice(1.0 / 2), kTwice(1.0 / 6), kTwice(1.0 / 24), kTwice(1.0 / 120), kTwice(1.0 / 720)}};
    // If GCC sees the constants, it builds each pair anew from one number.
    const Constants* k = &kConstants;
    asm("" : "+r"(k));

    const Pair rounded = taus * k->per_tau + k->rounder;
    const Pair x = (rounded - k->rounder) * k->per_part - taus;
    const auto parts = std::bit_cast<Bits>(rounded);
    const Pair root{kRoots[parts[0] % kParts], kRoots[parts[1] % kParts]};
    const auto scale = std::bit_cast<Pair>(std::bit_cast<Bits>(root) - (parts / kParts << 52U));
    const Pair square = x * x;
    const auto& terms = k->terms;
    const Pair series =
        terms[0] + x + square * (terms[1] + x * terms[2] + square * (terms[3] + x * terms[4] + square * terms[5]));
    return taus < k->at_rest ? scale * series : Pair{};
}

}  // namespace joulie::core
