// The rules by which the printed table and the report both read summary.json.
#pragma once

#include <algorithm>
#include <joulie/value.hpp>

namespace joulie::summary {

/// If two variants' work differs by more than this, their energies are not like for like.
inline constexpr double kWorkTolerancePct = 1;
/// An interval around no change that reaches further than this shows neither a change nor that there is none.
inline constexpr double kMaxTellingMarginPct = 5;

/// Null if `map` lacks the key or is no map, since a plugin's section may have any form.
inline Value member(Value map, std::string_view key) { return map.is_map() ? map[key] : Value(); }

/// The same along a dotted path.
inline Value value_at(Value value, std::string_view path) {
    for (size_t begin = 0, end = 0; begin < path.size(); begin = end + 1) {
        end = std::min(path.find('.', begin), path.size());
        value = member(value, path.substr(begin, end - begin));
    }
    return value;
}

/// A class with no jobs has 0 for its wait and slowdown, which are not measurements and must not enter a mean.
inline bool is_of_empty_class(Value run, std::string_view path) {
    if (!path.starts_with("classes.") || path.ends_with(".jobs")) return false;
    return value_at(run, path.substr(0, path.rfind('.'))).get<double>("jobs", 0) == 0;
}

}  // namespace joulie::summary
