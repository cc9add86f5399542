#include "cells.hpp"

#include <algorithm>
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
bool needs_quotes(char c) { return c == ',' || c == '"' || c == '\n' || c == '\r' || c == ';' || c == '\t'; }

}  // namespace

char* put_text(char* out, std::string_view text) {
    const bool quoted = std::ranges::any_of(text, needs_quotes);
    const bool formula = looks_like_formula(text);
    if (!quoted && !formula) return std::ranges::copy(text, out).out;
    if (quoted) *out++ = '"';
    if (formula) *out++ = '\'';
    for (const char c : text) {
        if (c == '"') *out++ = '"';
        *out++ = c;
    }
    if (quoted) *out++ = '"';
    return out;
}

std::string cell_of(std::string_view text) {
    std::string room(room_for(text), '\0');
    return {room.data(), put_text(room.data(), text)};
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
    if (std::abs(value) < 1e9) return put_seconds(out, std::llrint(value * 1e6));
    return put_number(out, std::rint(value * 1e6) / 1e6);
}

char* put_count(char* out, uint64_t value) { return std::to_chars(out, out + kLongestNumber, value).ptr; }

char* put_seconds(char* out, Time time) {
    if (time == kNever) return out;
    if (time < 0) *out++ = '-';
    const auto micros = static_cast<uint64_t>(std::abs(time));
    out = put_count(out, micros / kSecond);
    auto fraction = static_cast<uint32_t>(micros % kSecond);
    if (fraction == 0) return out;
    *out = '.';
    char* end = out + 7;
    for (char* digit = end - 1; digit > out; --digit, fraction /= 10) *digit = static_cast<char>('0' + fraction % 10);
    while (end[-1] == '0') --end;
    return end;
}

}  // namespace joulie::csv
