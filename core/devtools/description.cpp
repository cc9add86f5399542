#include "devtools/description.hpp"

#include <array>

#include "config/formats.hpp"
#include "plugin/parts.hpp"

namespace joulie::core {
namespace {

Tree declarations(const Keys& keys, bool as_options = false) {
    Tree all = Tree::list();
    for (const joulie_parameter* key : keys) {
        Tree& item = all.items.emplace_back();
        item.set("name", key->name);
        if (as_options) item.set("option", "--" + option_name(*key));
        item.set("type", type_name(*key));
        item.set("help", or_empty(key->help));
        item.set("required", Tree::boolean(key->required != 0));
        if (key->default_json != nullptr) item.set("default", parse_value(key->name, key->default_json));
        if (!or_empty(key->unit).empty()) item.set("unit", key->unit);
        if (key->choices != nullptr) {
            Tree& choices = item.set("choices", Tree::list());
            for (const std::string& choice : choices_of(*key)) choices.items.push_back(Tree::of(choice));
        }
        if (key->has_range != 0 && std::isfinite(key->minimum)) item.set("minimum", key->minimum);
        if (key->has_range != 0 && std::isfinite(key->maximum)) item.set("maximum", key->maximum);
        if (key->fields != nullptr) item.set("fields", declarations(keys_of(key->fields)));
    }
    return all;
}

Tree declaration(const Library& library, const Kind& kind) {
    const joulie_factory& factory = *library.table(kind)->factory;
    Tree plugin;
    plugin.set("kind", kind.name);
    plugin.set("name", library.name());
    plugin.set("version", library.version());
    plugin.set("file", library.file());
    plugin.set("help", or_empty(factory.help));
    plugin.set("parameters", declarations(keys_of(factory.parameters), &kind == &kCommand));
    if (&kind != &kHardware) return plugin;
    plugin.set("cpu_profile", declarations(own_profile_keys(library, JOULIE_CPU)));
    plugin.set("gpu_profile", declarations(own_profile_keys(library, JOULIE_GPU)));
    return plugin;
}

Tree describe_plugins(const Registry& registry) {
    Tree plugins = Tree::list();
    for (const Kind* kind : all_kinds()) {
        for (const Library* library : registry.of_kind(*kind)) plugins.items.push_back(declaration(*library, *kind));
    }
    return plugins;
}

Tree describe_kinds() {
    Tree kinds;
    for (const Kind* kind : all_kinds()) kinds.set(kind->name, declarations(entry_keys(*kind)));
    return kinds;
}

Tree describe_scenario() {
    Tree sections;
    sections.set("study", declarations(study_keys()));
    sections.set("variant", declarations(variant_keys()));
    sections.set("scheduler", declarations(scheduler_keys()));
    sections.set("node", declarations(node_keys()));
    sections.set("cpu", declarations(part_keys(JOULIE_CPU)));
    sections.set("gpu", declarations(part_keys(JOULIE_GPU)));
    sections.set("cpu_profile", declarations(profile_keys(JOULIE_CPU)));
    sections.set("gpu_profile", declarations(profile_keys(JOULIE_GPU)));
    Tree& all_slots = sections.set("slots", Tree::list());
    for (const Slot& slot : slots()) {
        Tree& item = all_slots.items.emplace_back();
        item.set("key", slot.key);
        item.set("kind", slot.kind->name);
        item.set("many", Tree::boolean(slot.many));
        item.set("help", slot.help);
    }
    return sections;
}

Tree describe_parts(const Registry& registry, Log& log) {
    Tree parts;
    for (const char* kind : {"cpu", "gpu", "server"}) parts.set(kind, Tree::list());  // From JOULIE_CPU on.
    for (const Library* library : registry.of_kind(kHardware)) {
        for (const auto& [kind, name] : listed_parts(registry, log, Tree::of(library->name()))) {
            if (kind <= JOULIE_SERVER) parts.items[kind].items.push_back(Tree::of(name));
        }
    }
    return parts;
}

}  // namespace

Tree describe_topic(std::string_view topic, const Registry& registry, Log& log) {
    if (topic == "kinds") return describe_kinds();
    if (topic == "scenario") return describe_scenario();
    if (topic == "plugins") return describe_plugins(registry);
    if (topic == "parts") return describe_parts(registry, log);
    if (topic == "prefix") return Tree::of(install_prefix());
    throw std::runtime_error("this host cannot describe " + quote(topic));
}

std::string type_name(const joulie_parameter& key) {
    constexpr std::array kNames{"bool", "integer", "number", "text", "duration", "path", "list", "map"};
    return key.type < kNames.size() ? kNames[key.type] : "";
}

bool is_negated(const joulie_parameter& key) {
    return key.type == JOULIE_PARAMETER_BOOL && or_empty(key.default_json) == "true";
}

std::string option_name(const joulie_parameter& key) {
    std::string name = key.name;
    std::ranges::replace(name, '_', '-');
    return is_negated(key) ? "no-" + name : name;
}

}  // namespace joulie::core
