#include "cli/help.hpp"

#include <fmt/core.h>

#include <cmath>
#include <joulie/format.hpp>

#include "devtools/description.hpp"

namespace joulie::core {
namespace {

std::string traits_of(const joulie_parameter& key, bool as_option) {
    std::string traits;
    const auto add = [&](const std::string& text) { traits += (traits.empty() ? " [" : "; ") + text; };
    if (key.required != 0) add("required");
    if (key.default_json != nullptr && !(as_option && key.type == JOULIE_PARAMETER_BOOL))
        add(fmt::format("default {}", key.default_json));
    if (!or_empty(key.unit).empty()) add(fmt::format("in {}", key.unit));
    if (key.choices != nullptr) add(key.choices);
    if (key.has_range != 0)
        add(std::isinf(key.maximum) ? fmt::format("at least {}", key.minimum)
                                    : fmt::format("{} to {}", key.minimum, key.maximum));
    if (as_option && key.type == JOULIE_PARAMETER_LIST) add("may repeat");
    return traits.empty() ? "" : traits + "]";
}

void add_rows(const Keys& keys, bool as_options, const std::string& indent, TextRows& rows) {
    for (const joulie_parameter* key : keys) {
        std::string type = type_name(*key);
        if (as_options && key->type == JOULIE_PARAMETER_BOOL) type = "";
        if (as_options && key->type == JOULIE_PARAMETER_LIST) type = "text";
        rows.push_back({indent + (as_options ? "--" + option_name(*key) : key->name), type,
                        std::string(or_empty(key->help)) + traits_of(*key, as_options)});
        add_rows(keys_of(key->fields), false, indent + "  ", rows);
    }
}

}  // namespace

std::string describe_keys(const Keys& keys, bool as_options) {
    TextRows rows;
    add_rows(keys, as_options, "  ", rows);
    if (as_options) {
        rows.push_back(
            {"  --plugin-path", "path", "A folder of plugins, searched first; also JOULIE_PLUGIN_PATH [may repeat]"});
        rows.push_back({"  --help", "", "Show this"});
    }
    return format_table(rows, "<");
}

}  // namespace joulie::core
