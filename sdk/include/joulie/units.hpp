// Numbers, durations and quantities as users type them. Each parser gives nothing for text that is not one.
#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace joulie {

inline std::string_view trim(std::string_view text) {
    const size_t first = text.find_first_not_of(" \t\r\n");
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

/// Removes a finite number from the front of `text`.
inline std::optional<double> take_number(std::string_view& text) {
    if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
    double number = 0;
#if defined(_LIBCPP_VERSION) && _LIBCPP_VERSION < 200000
    // This libc++ has no from_chars for double.
    const std::string digits(text.substr(0, text.find_first_not_of("0123456789+-.eE")));
    char* stop = nullptr;
    number = std::strtod(digits.c_str(), &stop);
    const char* end = text.data() + (stop - digits.c_str());
    const std::errc fault = end != text.data() ? std::errc() : std::errc::invalid_argument;
#else
    const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
#endif
    if (fault != std::errc() || !std::isfinite(number)) return std::nullopt;
    text.remove_prefix(static_cast<size_t>(end - text.data()));
    return number;
}

inline std::optional<double> parse_number(std::string_view text) {
    text = trim(text);
    const auto number = take_number(text);
    return text.empty() ? number : std::nullopt;
}

/// Seconds, from "250ms", "90s", "5m", "1h30m", "7d" or a bare number.
inline std::optional<double> parse_duration_s(std::string_view text) {
    using Unit = std::pair<std::string_view, double>;
    constexpr std::array kUnits{Unit{"us", 1e-6}, Unit{"ms", 1e-3}, Unit{"min", 60}, Unit{"s", 1},
                                Unit{"m", 60},    Unit{"h", 3600},  Unit{"H", 3600}, Unit{"S", 1},
                                Unit{"d", 86400}, Unit{"D", 86400}};
    if (const auto bare = parse_number(text)) return *bare >= 0 ? bare : std::nullopt;
    double seconds = 0;
    text = trim(text);
    do {
        const auto number = take_number(text);
        text = trim(text);
        const auto* unit = kUnits.begin();
        while (unit != kUnits.end() && !text.starts_with(unit->first)) ++unit;
        if (!number || *number < 0 || unit == kUnits.end()) return std::nullopt;
        seconds += *number * unit->second;
        text = trim(text.substr(unit->first.size()));
    } while (!text.empty());
    return std::isfinite(seconds) ? std::optional(seconds) : std::nullopt;
}

/// A Kubernetes quantity: "500m", "2k", "1Gi", "1e3". Case matters, since "m" and "M" differ.
inline std::optional<double> parse_quantity(std::string_view text) {
    using Suffix = std::pair<std::string_view, double>;
    constexpr std::array kSuffixes{
        Suffix{"", 1},        Suffix{"Gi", 0x1p30}, Suffix{"Mi", 0x1p20}, Suffix{"Ki", 0x1p10}, Suffix{"Ti", 0x1p40},
        Suffix{"Pi", 0x1p50}, Suffix{"Ei", 0x1p60}, Suffix{"k", 1e3},     Suffix{"M", 1e6},     Suffix{"G", 1e9},
        Suffix{"T", 1e12},    Suffix{"P", 1e15},    Suffix{"E", 1e18},    Suffix{"u", 1e-6},    Suffix{"n", 1e-9}};
    text = trim(text);
    const auto number = take_number(text);
    if (!number || *number < 0 || *number > 1e30) return std::nullopt;
    text = trim(text);
    if (text == "m") return *number / 1000;
    for (const auto& [suffix, scale] : kSuffixes) {
        if (text == suffix) return *number * scale;
    }
    return std::nullopt;
}

}  // namespace joulie
