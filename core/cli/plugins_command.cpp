#include <fmt/core.h>
#include <joulie/c/hardware.h>

#include <filesystem>
#include <joulie/format.hpp>
#include <joulie/parameters.hpp>
#include <utility>

#include "cli/commands.hpp"
#include "cli/help.hpp"
#include "config/formats.hpp"
#include "devtools/conformance.hpp"
#include "devtools/description.hpp"
#include "plugin/parts.hpp"

namespace joulie::core {
namespace {

void list(const Invocation& invocation) {
    const auto& [registry, log, line] = invocation;
    if (line.options["json"].is_true())
        return fmt::print("{}\n", to_json(describe_topic("plugins", registry, log), true));
    TextRows rows{{"KIND", "NAME", "VERSION", ""}};
    for (const Kind* kind : all_kinds()) {
        for (const Library* library : registry.of_kind(*kind)) {
            rows.push_back(
                {kind->name, library->name(), library->version(), first_line(library->table(*kind)->factory->help)});
        }
    }
    fmt::print("{}{}\n", format_table(rows, "<"), registry.where_it_looked().substr(1));
}

void describe_hardware(const Library& library, const Invocation& invocation) {
    for (const auto& [title, kind] : {std::pair{"profile", JOULIE_CPU}, {"profile.gpu", JOULIE_GPU}}) {
        const Keys keys = own_profile_keys(library, kind);
        if (!keys.empty()) fmt::print("\nKeys of a node's {}:\n{}", title, describe_keys(keys, false));
    }
    const auto parts = listed_parts(invocation.registry, invocation.log, Tree::of(library.name()));
    if (!parts.empty()) fmt::print("\nParts:\n");
    for (const auto& [kind, name] : parts) fmt::print("  {}\n", name);
}

void describe(const Invocation& invocation) {
    const std::string& name = invocation.line.arguments[1];
    const Registry& registry = invocation.registry;
    bool found = false;
    for (const Kind* kind : all_kinds()) {
        const Library* library = registry.find(name, *kind);
        if (library == nullptr) continue;
        const joulie_factory& factory = *library->table(*kind)->factory;
        fmt::print("{}{} {} ({}), from {}\n{}\n", std::exchange(found, true) ? "\n" : "", name, library->version(),
                   kind->name, library->file(), or_empty(factory.help));
        const Keys keys = keys_of(factory.parameters);
        if (!keys.empty()) fmt::print("\nParameters:\n{}", describe_keys(keys, kind == &kCommand));
        if (kind == &kHardware) describe_hardware(*library, invocation);
    }
    if (found) return;
    std::vector<std::string> known;
    for (const Library& library : registry.libraries()) known.push_back(library.name());
    throw InputError("no plugin is named " + quote(name) + suggest(name, known) + registry.where_it_looked());
}

void declare(Parameters& options) {
    std::string kinds;
    for (const Kind* kind : all_kinds()) kinds.append(kinds.empty() ? "" : ", ").append(kind->name);
    options.about(
        "Lists, explains and checks plugins.\n\n"
        "  list           Every plugin on the path\n"
        "  describe NAME  A plugin and its parameters\n"
        "  check FILE...  Runs the conformance suite on shared objects, or on those of a folder or a bundle\n"
        "\nThe kinds: " +
        kinds + ".");
    options.optional<bool>("json", "With list: every declaration, as JSON");
    options.optional<List>("set", "With check: PARAMETER=VALUE, a setting of the plugin");
    options.optional<Path>("scenario", "With check: a scenario, or a part of one, that shows how to use the plugin");
    options.optional<Period>("timeout", "With check: a step that takes longer has hung; 10s by default")
        .range(0.01, 86400);
}

struct Action {
    const char* name;
    const char* arguments;
    size_t fewest, most;
    std::vector<std::string> options;
    void (*run)(const Invocation& invocation);
};

void check(const Invocation& invocation) {
    const CommandLine& line = invocation.line;
    const Example example{line.options["scenario"].text, line.all("set"), std::filesystem::current_path()};
    check_plugins({line.arguments.begin() + 1, line.arguments.end()}, invocation.registry, example,
                  line.options["timeout"].number_or(10));
}

void run(const Invocation& invocation) {
    const std::vector<Action> actions{{"list", "", 0, 0, {"json"}, list},
                                      {"describe", " NAME", 1, 1, {}, describe},
                                      {"check", " FILE...", 1, SIZE_MAX, {"set", "scenario", "timeout"}, check}};
    const std::vector<std::string>& words = invocation.line.arguments;
    const std::string typed = words.empty() ? "" : words[0];
    const auto action = std::ranges::find(actions, typed, &Action::name);
    if (action == actions.end()) {
        std::vector<std::string> names;
        std::ranges::transform(actions, std::back_inserter(names), &Action::name);
        for (const Library* command : invocation.registry.of_kind(kCommand)) {
            if (command->name().starts_with(kActionPrefix))
                names.push_back(command->name().substr(kActionPrefix.size()));
        }
        const std::string fault = words.empty() ? "plugins needs an action" : "plugins has no action " + quote(typed);
        throw InputError(fault + suggest(typed, names));
    }
    if (words.size() - 1 < action->fewest || words.size() - 1 > action->most)
        throw InputError(fmt::format("usage: joulie-host plugins {}{}", action->name, action->arguments));
    for (const Tree& option : invocation.line.options.items) {
        if (std::ranges::count(action->options, option.key) == 0) option.fail("not an option of plugins " + words[0]);
    }
    action->run(invocation);
}

}  // namespace

const BuiltinCommand kPluginsCommand{"plugins", "list | describe NAME | check FILE...", declare, run};

}  // namespace joulie::core
