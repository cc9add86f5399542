#include "cells.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

namespace joulie::csv {
namespace {

/// Spreadsheets may skip blanks before a formula. Apostrophes are skipped too, so that the escape can be undone.
bool looks_like_formula(std::string_view text) {
    for (const char c : text) {
        if (c != ' ' && c != '\'' && c != '\t' && c != '\r' && c != '\n') {
            return c == '=' || c == '+' || c == '-' || c == '@';
        }
    }
    return false;
}

/// Some locales split cells at semicolons or tabs.
constexpr auto kNeedsQuotes = [] {
    std::array<bool, 256> needs{};
    for (const char c : {',', '"', '\n', '\r', ';', '\t'}) needs[static_cast<unsigned char>(c)] = true;
    return needs;
}();

constexpr uint64_t kEightDigits = 100'000'000;

using Two = uint64_t __attribute__((vector_size(16)));

/// For two numbers below `kEightDigits`, a byte for each digit, the first in the lowest.
[[gnu::always_inline]] inline Two digits_of(uint32_t first, uint32_t second) {
    using Four = uint32_t __attribute__((vector_size(16)));
    using Eight = uint16_t __attribute__((vector_size(16)));
    const auto fours = std::bit_cast<Eight>(Four{first / 10'000, first % 10'000, second / 10'000, second % 10'000});
    const Eight hundreds = fours / 100;
    const Eight twos = hundreds | std::bit_cast<Eight>(std::bit_cast<Four>(fours - 100 * hundreds) << 16U);
    const Eight tens = twos / 10;
    return std::bit_cast<Two>(tens | (twos - 10 * tens) << 8U);
}

void put_digits(char* out, uint64_t digits) {
    static_assert(std::endian::native == std::endian::little);
    digits |= 0x3030303030303030U;
    std::memcpy(out, &digits, sizeof digits);
}

/// `digits` are those of `value`, if it has no more than eight.
[[gnu::always_inline]] inline char* put_whole(char* out, uint64_t value, uint64_t digits) {
    if (value >= kEightDigits) [[unlikely]]
        return std::to_chars(out, out + kLongestNumber, value).ptr;
    const auto zeros = static_cast<unsigned>(std::countr_zero(digits | uint64_t{1} << 56U)) / 8;
    put_digits(out, digits >> (8 * zeros));
    return out + 8 - zeros;
}

}  // namespace

char* put_text(char* out, std::string_view text) {
    bool quoted = false;
    for (size_t i = 0; i < text.size(); ++i) quoted |= kNeedsQuotes[static_cast<unsigned char>(out[i] = text[i])];
    const bool formula = looks_like_formula(text);
    if (!quoted && !formula) return out + text.size();
    if (quoted) *out++ = '"';
    if (formula) *out++ = '\'';
    for (const char c : text) {
        if (c == '"') *out++ = '"';
        *out++ = c;
    }
    if (quoted) *out++ = '"';
    return out;
}

char* put_number(char* out, double value) {
    if (std::isnan(value)) return out;
    if (value == 0) return put_count(out, 0);
    const double size = std::abs(value);
    if (size < 1e9) {
        // Whole millionths have at most 15 digits here, so no fewer read back as the same number.
        const Duration millionths = from_seconds(value);
        if (to_seconds(millionths) == value) return put_seconds(out, millionths);
    }
    const auto format = size >= 1e-6 && size < 1e18 ? std::chars_format::fixed : std::chars_format::scientific;
    return std::to_chars(out, out + kLongestNumber, value, format).ptr;
}

char* put_millionths(char* out, double value) {
    // Adding this and taking it away rounds as `std::rint` does.
    constexpr double kRounder = 0x1.8p52;
    if (std::abs(value) < 1e9) return put_seconds(out, static_cast<Time>(value * 1e6 + kRounder - kRounder));
    return put_number(out, std::rint(value * 1e6) / 1e6);
}

char* put_count(char* out, uint64_t value) {
    return put_whole(out, value, digits_of(static_cast<uint32_t>(value), 0)[0]);
}

char* put_seconds(char* out, Time time) {
    if (time == kNever) return out;
    if (time < 0) *out++ = '-';
    const auto micros = static_cast<uint64_t>(std::abs(time));
    const Two digits =
        digits_of(static_cast<uint32_t>(micros / kSecond), static_cast<uint32_t>(micros % kSecond * 100));
    out = put_whole(out, micros / kSecond, digits[0]);
    *out = '.';
    put_digits(out + 1, digits[1]);
    return out + (digits[1] != 0 ? 9 - std::countl_zero(digits[1]) / 8 : 0);
}

}  // namespace joulie::csv
