#include "devtools/trial.hpp"

#include <fmt/core.h>
#include <joulie/c/cluster_backend.h>

#include <future>
#include <joulie/files.hpp>
#include <joulie/testing/power_laws.hpp>

#include "config/formats.hpp"
#include "config/hashes.hpp"
#include "plugin/parts.hpp"
#include "run/simulation.hpp"

namespace joulie::core {
namespace {

namespace fs = std::filesystem;

constexpr int kTurns = 50;
constexpr const char* kAdvice = "; keep state in the instance, and take randomness and time from the host";

const char* part_key(uint32_t kind) { return kind == JOULIE_CPU ? "cpu" : "gpu"; }

const Slot* slot_of(const Kind& kind) {
    const auto found = std::ranges::find(slots(), &kind, &Slot::kind);
    return found != slots().end() ? &*found : nullptr;
}

bool names_plugin(const Tree& tree, const std::string& name) {
    return tree["plugin"].text == name || std::ranges::any_of(tree.items, [&](const Tree& item) {
               return item.text == name || names_plugin(item, name);
           });
}

/// Lays the example over the trial, with the first of its variants that uses the plugin.
void lay_example(Tree& tree, Tree example, const std::string& name) {
    const Tree variants = example.take("variants");
    example.take("sweep");
    const auto variant =
        std::ranges::find_if(variants.items, [&](const Tree& item) { return names_plugin(item, name); });
    for (const Tree& item : example.items) tree.set(item.key, item);
    if (variant == variants.items.end()) return;
    for (const Tree& item : variant->items) tree.set(item.key, item);
}

Tree made_up_value(const joulie_parameter& key) {
    switch (key.type) {
        case JOULIE_PARAMETER_BOOL:
            return Tree::boolean(true);
        case JOULIE_PARAMETER_STRING:
            return Tree::of(key.choices != nullptr ? or_empty(key.choices).substr(0, or_empty(key.choices).find('|'))
                                                   : "example");
        case JOULIE_PARAMETER_PATH:
            return Tree::of("/dev/null");
        case JOULIE_PARAMETER_LIST:
            return Tree::list();
        case JOULIE_PARAMETER_MAP:
            return Tree::map();
        default:
            return Tree::of(key.has_range != 0 ? std::clamp(100.0, key.minimum, key.maximum) : 100);
    }
}

/// One run, with its files in a folder of its own.
class Play {
public:
    Play(const Registry& registry, Log& log, const std::string& folder, const Variant& variant, uint64_t other_seed = 0)
        : folder_(folder),
          end_(variant.config["duration"].duration()),
          simulation_(registry, log, variant, static_cast<uint64_t>(variant.config["seed"].number) + other_seed,
                      false) {
        simulation_.start(folder_.path());
    }

    void take_turn(int turn) { simulation_.advance(end_ / kTurns * turn); }

    std::string finish() {
        simulation_.advance(end_);
        const std::string summary = to_json(simulation_.finish());
        return hash_of_text(summary) + hash_of_path(folder_.path());
    }

private:
    ScratchFolder folder_;
    Duration end_;
    Simulation simulation_;
};

}  // namespace

Trial::Trial(const Registry& registry, const Kind& kind, const Example& example)
    : registry_(registry),
      library_(registry.libraries().front()),
      kind_(kind),
      folder_(fs::current_path()),
      tree_(read_scenario(registry.own_folder() + "/examples/trial/scenario.yaml", {}, registry)) {
    const std::string beside =
        fmt::format("{}/examples/{}.yaml", library_.folder(), fs::path(library_.file()).stem().string());
    if (!example.scenario.empty() || fs::exists(beside))
        lay_example(tree_, read_scenario(example.scenario.empty() ? beside : example.scenario, {}, registry),
                    library_.name());

    Tree& entry = plays(kind) && &kind != &kQueue ? *place_entry() : entry_;
    entry.set("plugin", library_.name());
    for (const std::string& assignment : example.sets) apply_set(entry, assignment, example.folder);
    // A setting for another kind of the same file is not a mistake.
    for (const Kind* other : library_.kinds()) {
        const Keys own = keys_of(library_.table(kind)->factory->parameters);
        for (const joulie_parameter* key : keys_of(library_.table(*other)->factory->parameters)) {
            const auto same = [&](const auto* known) { return or_empty(known->name) == key->name; };
            if (std::ranges::none_of(own, same)) entry.take(key->name);
        }
    }
    make_up_settings(entry);
    entry_ = entry;
    if (&kind != &kQueue) return;
    // A queue's settings stand beside its name, under "scheduler".
    Tree& scheduler = tree_["scheduler"] ? *tree_.find("scheduler") : tree_.set("scheduler", Tree::map());
    for (const Tree& item : entry_.items) scheduler.set(item.key == "plugin" ? "discipline" : item.key, item);
}

bool Trial::plays(const Kind& kind) {
    if (or_empty(kind.id) == JOULIE_CLUSTER_ID) return false;
    return &kind == &kInventory || &kind == &kQueue || slot_of(kind) != nullptr;
}

/// The example's entry for the plugin, or a new one in its kind's slot.
Tree* Trial::place_entry() {
    const Slot* slot = slot_of(kind_);
    Tree& parent = slot != nullptr ? tree_ : *tree_.find("cluster");
    const char* key = slot != nullptr ? slot->key : "inventories";
    Tree entries = parent[key];
    if (!entries.is_list()) {
        Tree list = Tree::list(entries.place);
        if (entries) list.items.push_back(entries);
        entries = list;
    }
    const auto is_ours = [&](const Tree& item) { return item["plugin"].text == library_.name(); };
    const auto found = std::ranges::find_if(entries.items, is_ours);
    const Tree entry = found != entries.items.end() ? *found : Tree::map();
    if (slot != nullptr && !slot->many) return &parent.set(key, entry);

    // Other workloads go, since their ids could clash with the plugin's. Only a lone scorer's find_best is called.
    std::erase_if(entries.items, [&](const Tree& item) {
        return is_ours(item) || item.text == library_.name() || &kind_ == &kSource || &kind_ == &kScorer;
    });
    entries.items.push_back(entry);
    return &parent.set(key, entries).items.back();
}

void Trial::make_up_settings(Tree& entry) {
    for (const joulie_parameter* key : keys_of(library_.table(kind_)->factory->parameters)) {
        if (key->required != 0 && !entry[key->name]) entry.set(key->name, made_up_.set(key->name, made_up_value(*key)));
    }
}

Tree Trial::checked_entry() const {
    Checker checker(registry_);
    Tree entry = checker.entry(entry_, kind_);
    checker.problems.raise();
    return entry;
}

std::string Trial::create() {
    std::string settings = made_up_.items.empty() ? "" : "with the made-up settings " + to_json(made_up_);
    try {
        Environment environment = environment_of(registry_, log_, resolve_scenario(tree_, registry_).resolved, 1);
        const Instance instance(environment, kind_, checked_entry());
        if (plays(kind_)) const Simulation simulation(registry_, log_, variant(), 1, false);
    } catch (const InputError& fault) {
        throw InputError(fmt::format("{}{}{}\nGive it settings with --set PARAMETER=VALUE, or with --scenario FILE.",
                                     settings, settings.empty() ? "" : ": ", fault.what()));
    }
    return settings;
}

std::string Trial::create_twice() {
    Environment environment{registry_, log_};
    const Instance first(environment, kind_, checked_entry());
    const Instance second(environment, kind_, checked_entry());
    return "created, but not run, since this kind may act outside a simulation";
}

/// Each part as a node's "cpu" or "gpu": those that the plugin lists, and those that the example asks of it.
std::vector<std::pair<uint32_t, Tree>> Trial::parts() {
    std::vector<std::pair<uint32_t, Tree>> specs;
    const auto add = [&](uint32_t kind, const std::string& model) {
        Tree& spec = specs.emplace_back(kind, checked_entry()).second;
        if (!model.empty()) spec.set("model", model);
        spec.set(kind == JOULIE_CPU ? "cores" : "count", kind == JOULIE_CPU ? 64 : 4);
    };
    const Scenario scenario = resolve_scenario(tree_, registry_);
    for (const Tree& node : scenario.resolved["cluster"]["nodes"].items) {
        for (const uint32_t kind : {JOULIE_CPU, JOULIE_GPU}) {
            if (node[part_key(kind)]["plugin"].text == library_.name()) specs.emplace_back(kind, node[part_key(kind)]);
        }
    }
    const auto listed = listed_parts(registry_, log_, entry_);
    for (const auto& [kind, name] : listed) {
        if (kind != JOULIE_SERVER) add(kind, name);
    }
    if (!specs.empty() || !listed.empty()) return specs;

    // It lists none, so it should model a CPU or a GPU that has no name.
    Problems problems;
    for (const uint32_t kind : {JOULIE_CPU, JOULIE_GPU}) {
        add(kind, "");
        Environment environment{registry_, log_};
        PartFinder finder(environment, Tree());
        if (!problems.attempt([&] { PartModel(environment, finder, kind, specs.back().second, Tree()); }))
            specs.pop_back();
    }
    if (specs.empty()) problems.raise();
    return specs;
}

/// Adds a node with the plugin's first CPU and its first GPU, and one for each of its servers.
void Trial::equip_nodes(Tree& tree) {
    Tree node = parse_value("the trial's node", "{name: on-trial, replicas: 2, cpu: {cores: 64}, memory: 512Gi}");
    const auto specs = parts();
    for (const uint32_t kind : {JOULIE_CPU, JOULIE_GPU}) {
        const auto first = std::ranges::find(specs, kind, &std::pair<uint32_t, Tree>::first);
        if (first != specs.end()) node.set(part_key(kind), first->second);
    }
    Tree& cluster = *tree.find("cluster");
    (cluster["nodes"].is_list() ? *cluster.find("nodes") : cluster.set("nodes", Tree::list())).items.push_back(node);
    for (const auto& [kind, name] : listed_parts(registry_, log_, entry_)) {
        if (kind != JOULIE_SERVER) continue;
        Tree& server = tree.find("cluster")->find("nodes")->items.emplace_back(Tree::map(node.place));
        server.set("name", name);
        server.set("server", name);
        if (!tree["hardware"]) tree.set("hardware", Tree::list()).items.push_back(entry_);
    }
}

Variant Trial::variant() {
    Tree tree = tree_;
    if (&kind_ == &kHardware) equip_nodes(tree);
    return resolve_scenario(tree, registry_).variants.front();
}

std::string Trial::play() { return Play(registry_, log_, folder_, variant()).finish(); }

std::string Trial::repeat(const std::string& alone) {
    for (const char* where : {"in another process", "after another run in the same process"}) {
        if (play() != alone)
            throw std::runtime_error(fmt::format("the same run gave other results {}{}", where, kAdvice));
    }
    return "three runs gave the same results";
}

std::string Trial::play_beside_another(const std::string& alone) {
    const Variant variant = this->variant();
    Play first(registry_, log_, folder_, variant);
    Play second(registry_, log_, folder_, variant, 1);
    for (int turn = 1; turn <= kTurns; ++turn) {
        first.take_turn(turn);
        second.take_turn(turn);
    }
    second.finish();
    if (first.finish() != alone)
        throw std::runtime_error(fmt::format("a second instance changed the results of the first{}", kAdvice));

    const auto play = [&] { return Play(registry_, log_, folder_, variant).finish(); };
    auto other = std::async(std::launch::async, play);
    if (play() != alone || other.get() != alone)
        throw std::runtime_error(fmt::format("two threads changed each other's results{}", kAdvice));
    return "in turns, and on two threads";
}

std::string Trial::sweep() {
    Environment environment{registry_, log_};
    PartFinder finder(environment, Tree());
    const auto specs = parts();
    size_t points = 0;
    for (const auto& [kind, spec] : specs) {
        const PartModel model(environment, finder, kind, spec, Tree());
        points += testing::check_power_laws(model.part, std::bind_front(&PartModel::evaluate, &model));
    }
    return fmt::format("{} operating points of {} part{}", points, specs.size(), specs.size() == 1 ? "" : "s");
}

}  // namespace joulie::core
