#include "config/scenario.hpp"

#include <fmt/core.h>

#include <ctime>

#include "config/checker.hpp"
#include "config/formats.hpp"
#include "config/layers.hpp"
#include "config/sweep.hpp"

namespace joulie::core {
namespace {

constexpr size_t kMaxRuns = 1'000'000;

void check_runs(const Sweep& sweep, const Tree& tree, size_t chosen, size_t seeds) {
    const size_t variants = chosen > 0 ? chosen : std::max<size_t>(1, tree["variants"].items.size());
    if (sweep.size() * variants * seeds <= kMaxRuns) return;
    throw InputError(
        fmt::format("the study has more than the limit of {} runs: {} (variants) x {} (seeds) x {} (sweep "
                    "points); use fewer of them",
                    kMaxRuns, variants, seeds, sweep.size()));
}

/// A variant's name becomes a folder beside the summary.
void check_variant_name(const Tree& variant) {
    const std::string& name = variant.key;
    const bool odd = std::ranges::any_of(name, [](unsigned char c) { return c < ' ' || c == '/' || c == '\\'; });
    const bool like_a_file =
        name.ends_with(".json") || name.ends_with(".yaml") || name.ends_with(".html") || name == "runs.csv";
    if (name.empty() || name.size() > 100 || name.starts_with('.') || odd || like_a_file) {
        variant.fail(
            "a variant's name becomes a folder: use up to 100 characters, with no slash, no leading dot "
            "and no file extension");
    }
}

Tree check_keys(Checker& checker, const Tree& given, const Keys& keys, bool partial) {
    std::vector<std::string> slot_keys;
    for (const Slot& slot : slots()) slot_keys.emplace_back(slot.key);
    Tree result = checker.map(given, keys, partial, slot_keys);

    for (const Slot& slot : slots()) {
        Tree* item = result.find(slot.key);
        if (item == nullptr) continue;
        result.set(slot.key, slot.many ? checker.entries(*item, *slot.kind) : checker.entry(*item, *slot.kind));
    }
    if (Tree* scheduler = result.find("scheduler"))
        checker.problems.attempt([&] { result.set("scheduler", checker.scheduler(*scheduler)); });
    if (Tree* cluster = result.find("cluster")) {
        if (Tree* nodes = cluster->find("nodes")) {
            for (Tree& node : nodes->items) node = checker.node(node);
            std::erase_if(nodes->items, [](const Tree& node) { return !node; });
        }
        if (const Tree& inventories = (*cluster)["inventories"]) {
            cluster->set("inventories", checker.entries(inventories, kInventory));
        }
    }
    return result;
}

Tree check_variant(Checker& checker, Tree given) {
    checker.problems.attempt([&] { check_variant_name(given); });
    for (const joulie_parameter* key : study_keys()) {
        const Tree item = given.take(key->name);
        checker.problems.attempt([&] {
            if (item) item.fail("this is the same for every variant; move it to the top level");
        });
    }
    return check_keys(checker, given, variant_keys(), true);
}

/// The variant, with those of its keys that combine laid over the scenario's.
Tree laid_over(const Tree& scenario, Tree variant) {
    for (Tree& item : variant.items) {
        if (!combines(item.key) || !item.is_map()) continue;
        Tree whole = scenario[item.key];
        combine(whole, item);
        item = std::move(whole);
    }
    return variant;
}

/// The reverse, once it is checked. A saved variant holds only what it stated, so that a sweep still reaches the rest.
Tree own_keys(Tree checked, const Tree& given) {
    for (Tree& item : checked.items) {
        if (!combines(item.key)) continue;
        Tree own = given[item.key];
        for (Tree& key : own.items) {
            if (key && !key.is_map() && item[key.key]) key = item[key.key];
        }
        item = std::move(own);
    }
    return checked;
}

/// What decides the speeds of a variant's nodes.
Tree hardware_of(const Tree& config) {
    Tree hardware = Tree::map();
    for (const char* key : {"cluster", "hardware"}) hardware.set(key, config[key]);
    return hardware;
}

void name_baseline(std::vector<Variant>& variants) {
    const auto baseline = std::make_shared<const Tree>(hardware_of(variants.front().config));
    const std::string text = to_json(*baseline);
    for (Variant& variant : std::span(variants).subspan(1)) {
        if (to_json(hardware_of(variant.config)) != text) variant.baseline = baseline;
    }
}

/// A source that declares the list `inventories` sizes its jobs by the nodes. Unless its entry names some, it gets the
/// cluster's inventories of its own plugin, with the keys that it declares for them.
void lend_inventories(Tree& config, const PluginCatalogue& plugins) {
    Tree* workloads = config.find("workloads");
    if (workloads == nullptr) return;
    for (Tree& entry : workloads->items) {
        const Keys keys = keys_of(plugins.factory_of(entry["plugin"], kSource).parameters);
        const auto declared = std::ranges::find(keys, std::string_view("inventories"), &joulie_parameter::name);
        if (declared == keys.end() || entry["inventories"]) continue;
        Tree lent = Tree::list(entry.place);
        for (const Tree& inventory : config["cluster"]["inventories"].items) {
            if (inventory["plugin"].text != entry["plugin"].text) continue;
            Tree& item = lent.items.emplace_back(Tree::map(inventory.place));
            for (const joulie_parameter* key : keys_of((*declared)->fields)) item.set(key->name, inventory[key->name]);
        }
        if (!lent.items.empty()) entry.set("inventories", std::move(lent));
    }
}

void check_sample_count(const Tree& config) {
    const Tree& interval = config["sample_interval"];
    if (config["duration"].number / interval.number > kMaxSamples) {
        interval.fail(fmt::format("sample_interval gives more than {:.0f} samples; lengthen it", kMaxSamples));
    }
}

/// Appends the variants of a scenario that has no sweep, and gives it checked.
Tree resolve_point(Checker& checker, const Tree& tree, std::vector<Variant>& variants) {
    Tree top = check_keys(checker, tree, study_keys() + variant_keys(), false);
    if (top["start"] && !checker.problems.attempt([&] { parse_date(top["start"]); })) top.take("start");
    Tree all_given = top.take("variants");
    if (all_given.items.empty()) all_given.set("default", Tree::map());

    Tree checked = Tree::map();
    for (const Tree& given : all_given.items) {
        Tree config = top;
        Tree whole = check_variant(checker, laid_over(tree, given));
        for (const Tree& item : whole.items) config.set(item.key, item);
        checked.items.emplace_back(own_keys(std::move(whole), given)).key = given.key;
        if (checker.problems.empty()) checker.problems.attempt([&] { check_sample_count(config); });
        variants.push_back({given.key, std::move(config)});
    }
    top.set("variants", std::move(checked));
    return top;
}

}  // namespace

const Variant& Scenario::variant(const std::string& wanted) const {
    std::vector<std::string> names;
    for (const Variant& candidate : variants) {
        if (candidate.name == wanted) return candidate;
        names.push_back(candidate.name);
    }
    throw InputError("--variant: the scenario has no variant " + quote(wanted) + suggest(wanted, names));
}

std::vector<std::string> Scenario::variant_names(const std::vector<std::string>& chosen) const {
    for (const std::string& wanted : chosen) variant(wanted);
    std::vector<std::string> names;
    for (const Tree& each : resolved["variants"].items) {
        if (chosen.empty() || std::ranges::count(chosen, each.key) > 0) names.push_back(each.key);
    }
    return names;
}

Scenario Scenario::alone(const char* wanted, const std::vector<std::string>& overrides,
                         const PluginCatalogue& plugins) const {
    const Variant& chosen = wanted != nullptr ? variant(wanted) : variants.front();
    Tree tree = chosen.config;
    for (const std::string& assignment : overrides) apply_set(tree, assignment, "");
    tree.set("variants", Tree::map()).set(chosen.name, Tree::map());
    Scenario result = resolve_scenario(std::move(tree), plugins);
    result.variants.front().baseline = chosen.baseline;
    return result;
}

void check_run_count(Tree tree, size_t variants, size_t seeds) {
    const Sweep sweep(tree);
    check_runs(sweep, tree, variants, seeds);
}

Scenario resolve_scenario(Tree tree, const PluginCatalogue& plugins) {
    Problems problems;
    Scenario scenario = salvage_scenario(std::move(tree), plugins, problems);
    problems.raise();
    return scenario;
}

Scenario salvage_scenario(Tree tree, const PluginCatalogue& plugins, Problems& problems) {
    Sweep sweep(tree);
    check_runs(sweep, tree, 0, 1);
    Checker checker(plugins);
    Scenario scenario;
    for (size_t point = 0; point < sweep.size(); ++point) {
        const size_t first = scenario.variants.size();
        Tree given = sweep.apply(tree, point);
        Tree resolved = resolve_point(checker, given, scenario.variants);
        if (checker.problems.empty()) resolved = sweep.without_swept_defaults(std::move(resolved), std::move(given));
        if (point == 0) scenario.resolved = resolved;
        if (sweep.empty() || !checker.problems.empty()) continue;
        const Tree values = sweep.read_back(resolved, point);
        for (Variant& variant : std::span(scenario.variants).subspan(first)) {
            variant.point = point + 1;
            variant.sweep = values;
        }
    }
    problems.attempt([&] { checker.problems.raise(); });
    if (problems.empty()) {
        name_baseline(scenario.variants);
        for (Variant& variant : scenario.variants) lend_inventories(variant.config, plugins);
    }
    if (!sweep.empty()) scenario.resolved.set("sweep", sweep.axes());
    scenario.name = scenario.resolved["name"].text;
    scenario.inputs = std::move(checker.inputs);
    return scenario;
}

double parse_date(const Tree& date) {
    for (const char* day : {"%Y-%m-%d", "%Y/%m/%d"}) {
        for (const char* time : {"T%H:%M:%S", "T%H:%M", " %H:%M:%S", " %H:%M", ""}) {
            for (const char* zone : {"", " %z", " UTC"}) {
                std::tm parts{};
                const char* end = strptime(date.text.c_str(), fmt::format("{}{}{}", day, time, zone).c_str(), &parts);
                if (end == nullptr || *end != '\0' || parts.tm_year < 0) continue;
                const std::tm typed = parts;
                const auto seconds = static_cast<double>(timegm(&parts) - typed.tm_gmtoff);
                if (parts.tm_mday == typed.tm_mday) return seconds;
            }
        }
    }
    date.fail("expected a date such as 2025-01-31 or 2025-01-31T08:00:00Z, not " + date.shown());
}

}  // namespace joulie::core
