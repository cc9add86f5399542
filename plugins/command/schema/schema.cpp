// The scenario's JSON Schema (draft 7), from the keys that the host and the plugins declare.

#include <cstdio>
#include <joulie/command.hpp>
#include <nlohmann/json.hpp>

#include "lib/value-json/value_json.hpp"

namespace {

using Json = nlohmann::ordered_json;

Json reference(const std::string& name) { return {{"$ref", "#/definitions/" + name}}; }

/// The host takes one item, or none, for a list.
Json one_or_many(const Json& item) {
    Json schema = Json::parse(R"({"if": {"type": ["array", "null"]}})");
    schema["then"]["items"] = item;
    schema["else"] = item;
    return schema;
}

Json joined(Json keys, const Json& more) {
    keys.insert(keys.end(), more.begin(), more.end());
    return keys;
}

Json map_schema(const Json& keys, bool partial = false);

Json type_schema(const Json& key) {
    const std::string type = key["type"];
    if (type == "bool") return {{"type", "boolean"}};
    if (type == "integer" || type == "number") return {{"type", type}};
    if (type == "duration") {
        return {{"type", Json::array({"string", "number"})},
                {"minimum", 0},
                {"pattern", "^( *[0-9.]+(e[+-]?[0-9]+)? *(us|ms|min|[smhdSHD]))+ *$|^[0-9.]+$"}};
    }
    if (type == "list") return key.contains("fields") ? one_or_many(map_schema(key["fields"])) : Json::object();
    if (type == "map" && key.contains("fields")) return map_schema(key["fields"]);
    return {{"type", type == "map" ? Json::array({"object", "null"}) : Json::array({"string", "number", "boolean"})}};
}

Json key_schema(const Json& key) {
    Json schema = type_schema(key);
    schema["description"] = key.value("help", "") + (key.contains("unit") ? " (" + key.value("unit", "") + ")" : "");
    if (key.contains("default")) schema["default"] = key["default"];
    if (key.contains("choices")) schema["enum"] = key["choices"];
    for (const char* bound : {"minimum", "maximum"}) {
        if (key.contains(bound)) schema[bound] = key[bound];
    }
    return schema;
}

/// With `partial`, no key is required.
Json map_schema(const Json& keys, bool partial) {
    Json schema =
        Json::parse(R"({"type": ["object", "null"], "additionalProperties": false, "properties": {}, "required": []})");
    for (const Json& key : keys) {
        const std::string name = key["name"];
        if (schema["properties"].contains(name)) continue;
        schema["properties"][name] = key_schema(key);
        if (key["required"] == true && !partial) schema["required"].push_back(name);
    }
    return schema;
}

/// Gives a declared key the shape that the host checks for by other means, and keeps its help.
void refine(Json& map, const std::string& key, const Json& shape) {
    Json& property = map["properties"][key];
    Json schema = {{"allOf", Json::array({shape})}};
    if (property.contains("description")) schema["description"] = property["description"];
    property = schema;
}

class Builder {
public:
    explicit Builder(const joulie::CommandHost& host)
        : kinds_(to_json(host.describe("kinds"))),
          keys_(to_json(host.describe("scenario"))),
          plugins_(to_json(host.describe("plugins"))),
          parts_(to_json(host.describe("parts"))) {}

    Json build() const {
        Json schema = {{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "A joulie-host scenario"}};
        schema.update(top_level(joined(keys_["study"], keys_["variant"])));
        schema["type"] = "object";
        schema["anyOf"] = Json::parse(R"([{"required": ["cluster"]}, {"required": ["include"]}])");
        refine(schema, "variants",
               {{"type", Json::array({"object", "null"})}, {"additionalProperties", top_level(keys_["variant"])}});

        Json& definitions = schema["definitions"];
        for (const auto& [kind, keys] : kinds_.items()) {
            const auto holds_it = [&wanted = kind](const Json& slot) { return slot["kind"] == wanted; };
            if (kind == "inventory" || std::any_of(keys_["slots"].begin(), keys_["slots"].end(), holds_it))
                definitions[kind] = entry(keys, kind);
        }
        definitions["scheduler"] = scheduler();
        definitions["node"] = node();
        definitions["profile"] = profile();
        return schema;
    }

private:
    std::vector<Json> of_kind(const std::string& kind) const {
        std::vector<Json> found;
        std::copy_if(plugins_.begin(), plugins_.end(), std::back_inserter(found),
                     [&](const Json& plugin) { return plugin["kind"] == kind; });
        return found;
    }

    Json top_level(const Json& keys) const {
        Json schema = map_schema(keys, true);
        for (const Json& slot : keys_["slots"]) {
            const std::string key = slot["key"];
            const Json item = reference(slot["kind"]);
            schema["properties"][key]["description"] = slot["help"];
            refine(schema, key, slot["many"] == true ? one_or_many(item) : item);
        }
        refine(schema, "scheduler", reference("scheduler"));
        Json& cluster = schema["properties"]["cluster"];
        refine(cluster, "nodes", one_or_many(reference("node")));
        refine(cluster, "inventories", one_or_many(reference("inventory")));
        refine(cluster, "profile", reference("profile"));
        return schema;
    }

    /// A map of `keys`, in which "plugin" names one of the kind, whose parameters are then keys too.
    Json with_parameters(const Json& keys, const std::string& kind) const {
        Json schema = map_schema(keys);
        schema.erase("additionalProperties");
        Json without = Json::parse(R"({"if": {"not": {"required": ["plugin"]}}})");
        without["then"] = map_schema(keys);
        schema["allOf"].push_back(without);
        for (const Json& plugin : of_kind(kind)) {
            Json one = Json::parse(R"({"if": {"type": "object", "required": ["plugin"]}})");
            one["if"]["properties"]["plugin"]["const"] = plugin["name"];
            one["then"] = map_schema(joined(keys, plugin["parameters"]));
            one["then"]["description"] = plugin["help"];
            schema["allOf"].push_back(one);
        }
        refine(schema, "plugin", names(kind));
        return schema;
    }

    Json names(const std::string& kind) const {
        Json schema;
        for (const Json& plugin : of_kind(kind)) schema["enum"].push_back(plugin["name"]);
        return schema.is_null() ? Json(false) : schema;
    }

    /// `{plugin: NAME, ...}`, or the bare name.
    Json entry(const Json& keys, const std::string& kind) const {
        return {{"if", {{"type", "string"}}}, {"then", names(kind)}, {"else", with_parameters(keys, kind)}};
    }

    /// Models are offered but not required, since the host takes other spellings too.
    Json part(const char* kind) const {
        Json schema = with_parameters(keys_[kind], "hardware");
        schema["properties"]["model"]["examples"] = parts_[kind];
        return schema;
    }

    /// It takes the parameters of every queue, since a variant's keys combine with the scenario's.
    Json scheduler() const {
        Json keys = keys_["scheduler"];
        for (const Json& queue : of_kind("queue")) keys = joined(keys, queue["parameters"]);
        Json schema = map_schema(keys, true);
        Json& discipline = schema["properties"]["discipline"];
        discipline["enum"] = Json::array({discipline["default"]});
        for (const Json& queue : of_kind("queue")) discipline["enum"].push_back(queue["name"]);
        return schema;
    }

    Json node() const {
        Json schema = map_schema(keys_["node"]);
        refine(schema, "cpu", part("cpu"));
        refine(schema, "gpu", part("gpu"));
        refine(schema, "profile", reference("profile"));
        return schema;
    }

    Json profile() const {
        const auto of = [&](const char* section) {
            Json keys = keys_[section];
            for (const Json& hardware : of_kind("hardware")) keys = joined(keys, hardware[section]);
            return map_schema(keys, true);
        };
        Json schema = of("cpu_profile");
        refine(schema, "gpu", of("gpu_profile"));
        return schema;
    }

    Json kinds_, keys_, plugins_, parts_;
};

class Schema : public joulie::Command {
public:
    static void declare(joulie::Parameters& options) {
        options.about("Prints the scenario's JSON Schema, with the parameters of the plugins on the path.");
    }

    void run(const joulie::CommandHost& host, const std::vector<std::string>& arguments) override {
        if (!arguments.empty()) throw joulie::InputError("usage: joulie-host schema > joulie.schema.json");
        std::puts(Builder(host).build().dump(2, ' ', false, Json::error_handler_t::replace).c_str());
    }
};

}  // namespace

JOULIE_PLUGIN("schema", "1.0.0", Schema)
