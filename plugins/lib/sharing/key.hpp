// Keys for `Host::shared`, from the settings that a shared object depends on.
#pragma once

#include <joulie/value.hpp>
#include <string>

namespace joulie::sharing {

/// Text that differs if the two values do.
inline std::string key_of(Value value) {
    const auto counted = [](std::string_view text) { return std::to_string(text.size()).append(":").append(text); };
    std::string key = counted(value.key()) + std::to_string(value.raw()->type) + "," + counted(value.raw()->text);
    for (size_t i = 0; i < value.size(); ++i) key += key_of(Value(value.raw()->items + i));
    return key + ";";
}

/// The same, for only those settings for whose name `matters` is true.
template <class Matters>
std::string key_of(Value settings, Matters matters) {
    std::string key;
    for (const Value item : settings.items()) {
        if (matters(item.key())) key += key_of(item);
    }
    return key;
}

}  // namespace joulie::sharing
