// What the host and its plugins declare, as trees. docs/development/sdk.md lists the topics and their keys.
#pragma once

#include "config/keys.hpp"
#include "plugin/log.hpp"
#include "plugin/registry.hpp"

namespace joulie::core {

/// Throws if there is no such topic.
Tree describe_topic(std::string_view topic, const Registry& registry, Log& log);

std::string type_name(const joulie_parameter& key);

/// A switch that is on by default is turned off by --no-NAME.
bool is_negated(const joulie_parameter& key);
/// A command's parameter `mean_gap` is its option "mean-gap".
std::string option_name(const joulie_parameter& key);

}  // namespace joulie::core
