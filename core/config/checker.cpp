#include "config/checker.hpp"

#include <fmt/core.h>
#include <joulie/c/hardware.h>

#include <filesystem>
#include <joulie/units.hpp>

#include "config/formats.hpp"

namespace joulie::core {
namespace {

Tree at(const Tree& given, Tree value) {
    value.place = given.place;
    return value;
}

Tree boolean(const Tree& given) {
    const std::string word = lower_case(given.text);
    const bool yes = word == "true" || word == "yes" || word == "on";
    if (!yes && word != "false" && word != "no" && word != "off") {
        given.fail("expected true or false, not " + given.shown());
    }
    return at(given, Tree::boolean(yes));
}

Tree number(const Tree& given, const joulie_parameter& key) {
    const bool is_duration = key.type == JOULIE_PARAMETER_DURATION;
    const auto parsed = is_duration ? parse_duration_s(given.text) : parse_number(given.text);
    if (!parsed) {
        given.fail(fmt::format("expected {}, not {}",
                               is_duration ? "a duration such as 250ms, 90s, 1h30m or 7d" : "a number such as 2.5",
                               given.shown()));
    }
    if (key.type == JOULIE_PARAMETER_INTEGER && *parsed != std::floor(*parsed)) {
        given.fail("expected a whole number, not " + given.shown());
    }
    const std::string unit = is_duration ? " s" : or_empty(key.unit).empty() ? "" : std::string(" ") + key.unit;
    if (key.has_range != 0 && (*parsed < key.minimum || *parsed > key.maximum)) {
        const bool low = *parsed < key.minimum;
        given.fail(fmt::format("must be at {} {}{}, not {}", low ? "least" : "most", low ? key.minimum : key.maximum,
                               unit, given.text));
    }
    return at(given, Tree::of(*parsed));
}

Tree text(const Tree& given, const joulie_parameter& key) {
    if (!given.is_scalar()) given.fail("expected text, not " + given.shown());
    if (key.choices == nullptr) return at(given, Tree::of(given.text));
    const std::vector<std::string> choices = choices_of(key);
    for (const std::string& choice : choices) {
        if (lower_case(choice) == lower_case(given.text)) return at(given, Tree::of(choice));
    }
    given.fail("unknown value " + given.shown() + suggest(given.text, choices));
}

void require_map(const Tree& given) {
    if (given && !given.is_map()) given.fail("expected keys and values, not " + given.shown());
}

/// One item stands for a list of one.
Tree as_list(const Tree& given) {
    if (given.is_list()) return given;
    Tree list = Tree::list(given.place);
    if (given) list.items.emplace_back(given).key.clear();
    return list;
}

}  // namespace

Tree Checker::map(const Tree& given, const Keys& keys, bool partial, const std::vector<std::string>& others) {
    Tree result = Tree::map(given.place);
    if (!problems.attempt([&] { require_map(given); })) return result;
    std::vector<std::string> names = others;
    for (const joulie_parameter* key : keys) names.emplace_back(key->name);

    std::string hints;
    for (const Tree& item : given.items) {
        problems.attempt([&] {
            const auto key = std::ranges::find_if(keys, [&](const auto* known) { return item.key == known->name; });
            if (key != keys.end()) {
                if (item || (*key)->type == JOULIE_PARAMETER_LIST) result.set(item.key, value(item, **key));
            } else if (std::ranges::find(others, item.key) != others.end()) {
                result.set(item.key, item);
            } else {
                const std::string hint = suggest(item.key, names);
                hints += hint;
                item.fail("unknown key" + (hint.empty() ? "; this takes none" : hint));
            }
        });
    }
    for (const joulie_parameter* key : keys) {
        if (partial || given[key->name] || result[key->name]) continue;
        problems.attempt([&] {
            if (key->default_json != nullptr) {
                result.set(key->name, value(parse_value(given.place, key->default_json), *key));
            } else if (key->required != 0 && hints.find(quote(key->name)) == std::string::npos) {
                given.fail(fmt::format("add {} ({})", quote(key->name), or_empty(key->help)));
            }
        });
    }
    return result;
}

Tree Checker::value(const Tree& given, const joulie_parameter& key) {
    switch (key.type) {
        case JOULIE_PARAMETER_BOOL:
            return boolean(given);
        case JOULIE_PARAMETER_STRING:
            return text(given, key);
        case JOULIE_PARAMETER_PATH:
            return path(given);
        case JOULIE_PARAMETER_LIST:
            return list(given, key);
        case JOULIE_PARAMETER_MAP:
            require_map(given);
            return key.fields != nullptr ? map(given, keys_of(key.fields)) : given;
        default:
            return number(given, key);
    }
}

Tree Checker::list(const Tree& given, const joulie_parameter& key) {
    Tree result = as_list(given);
    if (key.fields == nullptr) return result;
    const Keys keys = keys_of(key.fields);
    for (Tree& item : result.items) item = map(item, keys);
    return result;
}

Tree Checker::path(const Tree& given) {
    namespace fs = std::filesystem;
    if (!given.is_scalar() || given.text.empty()) given.fail("expected a path, not " + given.shown());
    const fs::path full = fs::absolute(fs::path(given.folder) / given.text);
    std::error_code fault;
    if (!fs::exists(full, fault)) {
        const bool from_file = !given.folder.empty() && fs::path(given.text).is_relative();
        given.fail(fmt::format("there is no {}{}", full.lexically_normal().string(),
                               from_file ? "; a relative path starts at " + given.folder : ""));
    }
    // The last part stays as typed, since readers go by its extension.
    const fs::path tidy = fs::canonical(full.parent_path()) / full.filename();
    return at(given, Tree::of(*inputs.insert(tidy).first));
}

Tree Checker::entry(const Tree& given, const Kind& kind) {
    const size_t before = problems.count();
    Tree result = given;
    if (given.is_scalar()) (result = Tree::map(given.place)).set("plugin", given);
    problems.attempt([&] {
        require_map(result);
        if (!result["plugin"]) {
            for (const Tree& item : result.items) {
                if (edit_distance(item.key, "plugin") <= 2) item.fail("unknown key" + suggest(item.key, {"plugin"}));
            }
            given.fail(fmt::format("add \"plugin\", with the name of a {} plugin", kind.name));
        }
        result = map(result, entry_keys(kind) + keys_of(plugins_.factory_of(result["plugin"], kind).parameters));
    });
    return problems.count() == before ? result : Tree();
}

Tree Checker::entries(const Tree& given, const Kind& kind) {
    Tree result = as_list(given);
    for (Tree& item : result.items) item = entry(item, kind);
    std::erase_if(result.items, [](const Tree& item) { return !item; });
    return result;
}

Tree Checker::scheduler(Tree given) {
    std::erase_if(given.items, [](const Tree& item) { return !item; });
    Keys keys = scheduler_keys();
    if (Tree* discipline = given.find("discipline"); discipline != nullptr && discipline->is_scalar()) {
        if (plugins_.knows(lower_case(discipline->text), kQueue) || lower_case(discipline->text) == kDefaultDiscipline)
            discipline->text = lower_case(discipline->text);
        if (discipline->text != kDefaultDiscipline) keys = keys + queue_keys(*discipline);
    }
    return map(given, keys);
}

Keys Checker::queue_keys(const Tree& discipline) const {
    if (!plugins_.knows(discipline.text, kQueue) && edit_distance(discipline.text, kDefaultDiscipline) <= 3)
        discipline.fail("unknown value " + discipline.shown() + suggest(discipline.text, {kDefaultDiscipline}));
    return keys_of(plugins_.factory_of(discipline, kQueue).parameters);
}

Tree Checker::node(const Tree& given) {
    const size_t before = problems.count();
    Tree result = map(given, node_keys());
    if (result["cpu"]) result.set("cpu", part(result["cpu"], JOULIE_CPU));
    if (result["gpu"]) result.set("gpu", part(result["gpu"], JOULIE_GPU));
    return problems.count() == before ? result : Tree();
}

Tree Checker::part(const Tree& given, uint32_t kind) {
    Tree result = given;
    problems.attempt([&] {
        Keys keys = part_keys(kind);
        if (const Tree& plugin = given["plugin"])
            keys = keys + keys_of(plugins_.factory_of(plugin, kHardware).parameters);
        result = map(given, keys);
    });
    return result;
}

}  // namespace joulie::core
