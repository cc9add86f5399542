// JSON is nearly YAML. This mends the ways in which it is not. Lines stay where they are, unless values share one.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <joulie/text.hpp>
#include <joulie/units.hpp>
#include <optional>

namespace joulie::yaml {

/// The ten bits of a surrogate whose escape, such as \ud83d, starts `text`.
inline std::optional<uint32_t> surrogate_bits(std::string_view text, uint32_t lowest) {
    uint32_t unit = 0;
    if (text.size() < 6 || !text.starts_with("\\u")) return std::nullopt;
    std::from_chars(text.data() + 2, text.data() + 6, unit, 16);
    return unit - lowest < 0x400 ? std::optional(unit - lowest) : std::nullopt;
}

/// If `text` starts with a character that JSON's strings may hold as it is and YAML's may not, its code and its size.
inline std::pair<uint32_t, size_t> unprintable_at(std::string_view text) {
    const auto byte = [&](size_t at) -> uint32_t {
        return at < text.size() ? static_cast<unsigned char>(text[at]) : 0;
    };
    if (byte(0) <= 0x7F) return {0x7F, byte(0) == 0x7F ? 1 : 0};
    if (byte(0) == 0xC2 && byte(1) >= 0x80 && byte(1) <= 0x9F) return {byte(1), 2};
    using Character = std::pair<std::string_view, uint32_t>;
    for (const auto& [bytes, code] :
         {Character{"\u2028", 0x2028}, {"\u2029", 0x2029}, {"\uFFFE", 0xFFFE}, {"\uFFFF", 0xFFFF}}) {
        if (text.starts_with(bytes)) return {code, 3};
    }
    return {0, 0};
}

inline void make_json_plain_yaml(std::string& text) {
    const std::string_view all = text;
    const std::string_view content = trim(without_byte_order_mark(all));
    if (!content.starts_with('{') && !content.starts_with('[')) return;
    std::string mended;
    size_t copied = 0;
    const auto replace = [&](size_t at, size_t count, const std::string& with) {
        mended.append(all.substr(copied, at - copied)).append(with);
        copied = at + count;
    };
    int depth = 0;
    bool in_string = false;
    bool is_json = true;  // YAML in brackets may have comments and single quotes, which hide brackets from this count.
    for (size_t at = 0; at < all.size(); ++at) {
        if (all[at] == '\\') {
            // A character above U+FFFF is a pair of surrogates.
            const auto high = surrogate_bits(all.substr(at), 0xD800);
            const auto low = high ? surrogate_bits(all.substr(at + 6), 0xDC00) : std::nullopt;
            if (high && low) replace(at, 12, fmt::format("\\U{:08X}", 0x10000 + (*high << 10U) + *low));
            at += low ? 11 : 1;
        } else if (const auto [code, bytes] = unprintable_at(all.substr(at)); bytes > 0) {
            replace(at, bytes, fmt::format("\\u{:04X}", code));
        } else if (all[at] == '"' || in_string) {
            in_string = in_string != (all[at] == '"');
        } else if (all[at] == '#' || all[at] == '\'') {
            is_json = false;
        } else if (all[at] == '{' || all[at] == '[') {
            ++depth;
        } else if (all[at] == '\t' && depth == 0 && is_json && at >= copied) {
            replace(at, 1, " ");
        } else if ((all[at] == '}' || all[at] == ']') && --depth == 0 && is_json) {
            // One value may follow another, as jq writes them.
            const size_t next = all.find_first_not_of(" \t\r\n", at + 1);
            if (next == std::string_view::npos || (all[next] != '{' && all[next] != '[')) continue;
            const auto lines = std::ranges::count(all.substr(at, next - at), '\n');
            replace(at + 1, next - at - 1, std::string(std::max<size_t>(1, lines), '\n') + "--- ");
        }
    }
    if (copied > 0) text = std::move(mended.append(all.substr(copied)));
}

}  // namespace joulie::yaml
