// The host's own subcommands, and the bridge to those of plugins.
#pragma once

#include "cli/options.hpp"
#include "plugin/log.hpp"

namespace joulie {
class Parameters;
}

namespace joulie::core {

struct Invocation {
    const Registry& registry;
    Log& log;
    const CommandLine& line;
};

struct BuiltinCommand {
    const char* name;
    const char* usage;
    /// Its help and its options.
    void (*declare)(Parameters& parameters);
    void (*run)(const Invocation& invocation);
};

extern const BuiltinCommand kRunCommand, kValidateCommand, kPluginsCommand;

/// A command plugin that is named "plugins-WORD" is typed as "plugins WORD".
inline constexpr std::string_view kActionPrefix = "plugins-";

void run_plugin_command(const Library& library, const Invocation& invocation);

}  // namespace joulie::core
