// Explains declared parameters on a terminal.
#pragma once

#include "config/keys.hpp"
#include "config/tree.hpp"

namespace joulie::core {

/// A line for each parameter: as an option, or else as a key of a scenario.
std::string describe_keys(const Keys& keys, bool as_options);

inline std::string first_line(const char* help) {
    return std::string(or_empty(help).substr(0, or_empty(help).find('\n')));
}

}  // namespace joulie::core
