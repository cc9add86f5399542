// Finds a column by a pattern, as `Layout` describes them.
#pragma once

#include <algorithm>

#include "cells.hpp"
#include "table.hpp"

namespace joulie::table {

inline Cells plain_names(const Cells& cells) {
    Cells names(cells.size());
    std::transform(cells.begin(), cells.end(), names.begin(), plain_name);
    return names;
}

inline bool matches(std::string_view pattern, std::string_view name) {
    size_t star = pattern.find('*');
    const std::string head = plain_name(pattern.substr(0, star));
    if (star == std::string_view::npos) return name == head && !name.empty();
    if (!name.starts_with(head)) return false;
    name.remove_prefix(head.size());
    for (;;) {
        pattern.remove_prefix(star + 1);
        star = pattern.find('*');
        const std::string piece = plain_name(pattern.substr(0, star));
        if (star == std::string_view::npos) return name.ends_with(piece);
        const size_t at = name.find(piece);
        if (at == std::string_view::npos) return false;
        name.remove_prefix(at + piece.size());
    }
}

inline std::optional<size_t> first_match(std::string_view patterns, const Cells& plain) {
    for (;;) {
        const size_t bar = patterns.find('|');
        for (size_t i = 0; i < plain.size(); ++i) {
            if (matches(patterns.substr(0, bar), plain[i])) return i;
        }
        if (bar == std::string_view::npos) return std::nullopt;
        patterns.remove_prefix(bar + 1);
    }
}

}  // namespace joulie::table
