#include "cluster/part_finder.hpp"

#include <fmt/core.h>

#include <joulie/units.hpp>
#include <utility>

#include "config/checker.hpp"
#include "config/formats.hpp"

namespace joulie::core {

std::string plain_part_name(std::string_view name) {
    std::string text = lower_case(name.substr(0, name.find('@')));
    for (const std::string_view mark : {"(r)", "(tm)", "®", "™"}) {
        for (size_t at = 0; (at = text.find(mark, at)) != std::string::npos;) text.replace(at, mark.size(), " ");
    }
    constexpr const char* kSeparators = " -_\t\n\v\f\r";
    std::vector<std::string_view> words;
    for (size_t begin = 0, end = 0; (begin = text.find_first_not_of(kSeparators, end)) != std::string::npos;) {
        end = text.find_first_of(kSeparators, begin);
        const std::string_view word = std::string_view(text).substr(begin, end - begin);
        if (word == "core" && words.size() > 1 && parse_number(words.back())) {
            words.pop_back();
        } else if (word != "processor" && word != "cpu") {
            words.push_back(word);
        }
    }
    std::string plain;
    for (const std::string_view word : words) plain += word;
    return plain;
}

PartFinder::PartFinder(Environment& environment, const Tree& configured) : environment_(environment) {
    for (const Tree& entry : configured.items) {
        asked_.push_back(&instance(entry));
        asked_.back()->configured = true;
    }
}

const char* PartFinder::Known::name_of(const Key& key) const {
    for (const auto* listed : {&names, &stand_ins}) {
        if (const auto found = listed->find(key); found != listed->end()) return found->second.name;
    }
    return nullptr;
}

PartFinder::Known& PartFinder::instance(const Tree& entry) {
    Checker checker(environment_.registry);
    const Tree checked = checker.entry(entry, kHardware);
    checker.problems.raise();
    const auto [found, is_new] = instances_.try_emplace(to_json(checked), environment_, checked);
    Known& known = found->second;
    if (!is_new) return known;

    const joulie_part_name* names = nullptr;
    uint32_t count = 0;
    known.plugin.call(known.plugin->names, &names, &count);
    for (const joulie_part_name& name : std::span(names, count)) {
        if (name.name == nullptr || name.alias == nullptr) known.plugin.report_error("listed a part with no name");
        const bool stands_in = name.alias[0] == '?';
        (stands_in ? known.stand_ins : known.names)
            .try_emplace({name.kind, plain_part_name(name.alias + (stands_in ? 1 : 0))}, name);
    }
    return known;
}

PartFinder::Known& PartFinder::chosen(const Tree& name, const Tree& spec, uint32_t kind) {
    Tree entry = spec ? spec : Tree::map(name.place);
    for (const joulie_parameter* key : part_keys(kind)) entry.take(key->name);
    const bool only_defaults =
        std::ranges::all_of(entry.items, [&](const Tree& item) { return item.place == spec.place; });
    for (Known* known : asked_) {
        if (known->configured && known->plugin.name() == name.text && only_defaults) return *known;
    }
    // A key that both the host and the plugin declare, such as "cores", goes to both.
    const auto* table = environment_.registry.require(name, kHardware).table(kHardware);
    for (const joulie_parameter* key : keys_of(table->factory->parameters)) {
        if (spec[key->name]) entry.set(key->name, spec[key->name]);
    }
    entry.set("plugin", name);
    return instance(entry);
}

void PartFinder::ask_everyone() {
    if (std::exchange(everyone_asked_, true)) return;
    for (const Tree& name : environment_.registry.defaults()["hardware"]["first"].items) {
        if (environment_.registry.find(name.text, kHardware) == nullptr) continue;
        Known& known = instance(name);
        if (!std::exchange(known.configured, true)) asked_.push_back(&known);
    }
    for (const Library& library : environment_.registry.libraries()) {
        const joulie_table* table = library.table(kHardware);
        const auto required = [](const joulie_parameter* key) { return key->required != 0; };
        if (table == nullptr || std::ranges::any_of(keys_of(table->factory->parameters), required)) continue;
        Known* known = &instance(Tree::of(library.name()));
        if (!known->configured) asked_.push_back(known);
    }
}

PartFinder::Found PartFinder::find(uint32_t kind, const Tree& spec) {
    const Tree& model = spec["model"];
    const std::pair key{kind, plain_part_name(model.text)};
    if (spec["plugin"] || !model) {
        const Tree& fallback = environment_.registry.defaults()["hardware"][kind == JOULIE_CPU ? "cpu" : "gpu"];
        Known& known = chosen(spec["plugin"] ? spec["plugin"] : fallback, spec, kind);
        const char* name = known.name_of(key);
        return {&known.plugin, model && name != nullptr ? name : model.text};
    }
    ask_everyone();
    Known* first = nullptr;
    for (Known* known : asked_) {
        if (!known->names.contains(key)) continue;
        if (first == nullptr) {
            first = known;
        } else if (!first->configured && first->plugin.library().rank() == known->plugin.library().rank()) {
            model.fail(fmt::format("both {} and {} know {}; choose one with \"plugin\"", quote(first->plugin.name()),
                                   quote(known->plugin.name()), model.shown()));
        }
    }
    for (Known* known : asked_) {
        if (first == nullptr && known->stand_ins.contains(key)) first = known;
    }
    if (first == nullptr) refuse(kind, model);
    return {&first->plugin, first->name_of(key)};
}

bool PartFinder::knows(uint32_t kind, const std::string& name) {
    ask_everyone();
    const Key key{kind, plain_part_name(name)};
    return std::ranges::any_of(asked_, [&](const Known* known) { return known->name_of(key) != nullptr; });
}

uint32_t PartFinder::kind_of(const Tree& model) { return knows(JOULIE_CPU, model.text) ? JOULIE_CPU : JOULIE_GPU; }

const Tree& PartFinder::server(const Tree& name) {
    if (const auto kept = servers_.find(name.text); kept != servers_.end()) return kept->second;
    Tree spec = Tree::map(name.place);
    spec.set("model", name);
    const auto [plugin, full_name] = find(JOULIE_SERVER, spec);
    if (!JOULIE_HAS(joulie_hardware, plugin->operator->(), server) || (*plugin)->server == nullptr)
        plugin->report_error("lists a server, and has no function that describes one");
    Tree node = Tree::map(name.place);
    const TreeWriter writer(node);
    plugin->call((*plugin)->server, full_name.c_str(), writer.raw());
    node.set("name", full_name);
    Checker checker(environment_.registry);
    node = checker.node(node);
    checker.problems.raise();
    node.set("plugin", plugin->name());
    return servers_[name.text] = std::move(node);
}

const Tree* PartFinder::server_for(const joulie_part& gpu, const std::string& place) {
    Tree name = Tree::of(or_empty(gpu.server));
    name.place = place;
    if (gpu.server != nullptr) return name.text.empty() ? nullptr : &server(name);
    for (const Tree& step : environment_.registry.defaults()["hardware"]["nearest_server"].items) {
        if (gpu.max_w >= step["from_gpu_w"].number) name.text = step["server"].text;
    }
    return knows(JOULIE_SERVER, name.text) ? &server(name) : nullptr;
}

void PartFinder::refuse(uint32_t kind, const Tree& model) const {
    const std::string typed = plain_part_name(model.text);
    std::map<std::string, size_t> distances;
    for (const Known* known : asked_) {
        for (const auto& [key, name] : known->names) {
            if (key.first != kind) continue;
            size_t& best = distances.try_emplace(name.name, SIZE_MAX).first->second;
            best = std::min(best, edit_distance(typed, key.second, true));
        }
    }
    std::vector<std::pair<size_t, std::string>> ranked;
    ranked.reserve(distances.size());
    for (const auto& [name, distance] : distances) ranked.emplace_back(distance, name);
    std::ranges::sort(ranked);

    std::string near;
    for (size_t i = 0; i < std::min<size_t>(3, ranked.size()) && ranked[i].first == ranked[0].first; ++i) {
        near += (i == 0 ? "" : " or ") + quote(ranked[i].second);
    }
    const bool close = !ranked.empty() && ranked[0].first <= typed.size() / 4;
    const std::string hint = close ? "; did you mean " + near + "?"
                                   : "; `joulie-host plugins describe NAME` lists a hardware plugin's parts";
    model.fail("no plugin knows " + model.shown() + hint + environment_.registry.where_it_looked());
}

}  // namespace joulie::core
