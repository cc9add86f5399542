// Parses a command's words from its declared parameters.
#pragma once

#include "config/keys.hpp"
#include "plugin/registry.hpp"

namespace joulie::core {

struct CommandLine {
    Tree options;  ///< Checked, with defaults.
    std::vector<std::string> arguments;
    bool help = false;

    /// The values of an option that may repeat.
    std::vector<std::string> all(std::string_view option) const;
};

/// The parameter `mean_gap` is the option --mean-gap, with one dash or two.
CommandLine parse_command_line(const std::string& command, const std::vector<std::string>& words, const Keys& keys,
                               const Registry& registry);

/// Removes an option that every command takes from `words`, and gives its values. `what` says what a value is.
std::vector<std::string> take_option(const std::string& option, const char* what, std::vector<std::string>& words);

}  // namespace joulie::core
