#include "cluster/node_factory.hpp"

#include <fmt/core.h>
#include <joulie/c/inventory.h>

#include <functional>
#include <joulie/job.hpp>
#include <joulie/units.hpp>
#include <utility>

#include "config/checker.hpp"
#include "config/formats.hpp"

namespace joulie::core {
namespace {

Selector selector_of(const Tree& text) {
    try {
        return Selector(text.text);
    } catch (const InputError& fault) {
        text.fail(fault.what());
    }
}

/// Hardware that the entry leaves unsaid may stand in its labels.
Tree with_identity_from_labels(Tree entry, const Tree& label_keys) {
    const Tree labels = entry["labels"];
    for (const char* part : {"cpu", "gpu"}) {
        for (const Tree& label : label_keys[part].items) {
            const Tree& value = labels[label.text];
            if (!value || entry[part][label.key] || (entry[part] && !entry[part].is_map())) continue;
            if (!entry[part]) entry.set(part, Tree::map(value.place));
            entry.find(part)->set(label.key, value);
        }
    }
    return entry;
}

int64_t memory_of(const Tree& memory, double cores) {
    if (!memory) return static_cast<int64_t>(4 * kBytesPerGib * cores);
    const auto bytes = parse_quantity(memory.text);
    if (!bytes || *bytes > 0x1p52) memory.fail("expected a quantity such as 512Gi or 500G, not " + memory.shown());
    if (*bytes < 0x1p20) memory.fail(fmt::format("this is {} bytes; give a unit, as in 64Gi", *bytes));
    return static_cast<int64_t>(*bytes);
}

std::string taints_of(const Tree& taints) {
    std::string joined;
    for (const Tree& taint : taints.items) {
        std::string text = taint.text;
        if (taint.is_map())
            text = fmt::format("{}={}:{}", taint["key"].text, taint["value"].text, taint["effect"].text);
        if (!is_taint(text)) taint.fail("expected a taint such as dedicated=batch:NoSchedule, not " + quote(text));
        joined += (joined.empty() ? "" : ",") + text;
    }
    return joined;
}

void check_count(const Tree& entry, double nodes) {
    if (nodes > kMaxNodes) entry.fail(fmt::format("the cluster would pass the limit of {:.0f} nodes", kMaxNodes));
}

/// Before any node takes memory. The entries are unchecked.
void check_listed_count(const std::vector<Tree>& entries, double nodes) {
    for (const Tree& entry : entries) check_count(entry, nodes += std::max(0.0, entry["replicas"].number_or(1)));
}

std::string label_value(std::string text) {
    std::ranges::replace(text, ' ', '-');
    return text;
}

/// Lets an inventory fill a list, and tells of each entry once it is whole.
class EntryWriter : TreeWriter {
public:
    EntryWriter(Tree& list, std::function<void()> on_entry) : TreeWriter(list), on_entry_(std::move(on_entry)) {
        static constexpr auto self = [](void* context) -> EntryWriter& {
            return static_cast<EntryWriter&>(*static_cast<TreeWriter*>(context));
        };
        table.open = [](void* context, const char* key, uint32_t type) {
            ++self(context).depth_;
            self(context).raw()->open(context, key, type);
        };
        table.close = [](void* context) {
            self(context).raw()->close(context);
            if (self(context).depth_ > 0 && --self(context).depth_ == 0) self(context).on_entry_();
        };
    }

    joulie_writer table = *raw();

private:
    std::function<void()> on_entry_;
    size_t depth_ = 0;
};

}  // namespace

NodeFactory::NodeFactory(Environment& environment, const Tree& config)
    : environment_(environment),
      label_keys_(environment.registry.defaults()["label_keys"]),
      cluster_(config["cluster"]),
      selector_(selector_of(cluster_["node_selector"])),
      finder_(environment, config["hardware"]) {
    if (const Tree& file = cluster_["node_classes"]) {
        Checker checker(environment.registry);
        classes_ = checker.map(read_document(file.text), class_file_keys()).take("classes");
        checker.problems.raise();
    }
    Problems problems;
    std::vector<Tree> entries = cluster_.take("nodes").items;
    for (const Tree& entry : cluster_["inventories"].items) read_inventory(entry, entries, problems);
    add_all(entries, problems);
    // A live run may get its first node much later, and a faulty profile should stop the start.
    if (nodes_.empty()) {
        const Tree stand_in = parse_value(cluster_.place, "{cpu: {cores: 1}}");
        problems.attempt([&] { type_of(stand_in, nullptr); });
        for (const Tree& node_class : classes_.items) problems.attempt([&] { type_of(stand_in, &node_class); });
    }
    problems.raise();
}

/// An entry takes many times the memory of its node, so those of a large inventory become nodes as they come.
void NodeFactory::read_inventory(const Tree& entry, std::vector<Tree>& entries, Problems& problems) {
    constexpr size_t kBatch = 1000;
    Instance* plugin = nullptr;
    if (!problems.attempt([&] { plugin = &inventories_.emplace_back(environment_, kInventory, entry); })) return;
    Tree listed = Tree::list(entry.place);
    const auto take_listed = [&] {
        for (Tree& item : std::exchange(listed.items, {})) entries.push_back(std::move(item));
    };
    // No exception may pass through the plugin.
    std::exception_ptr fault;
    const EntryWriter writer(listed, [&] {
        if (listed.items.size() < kBatch) return;
        try {
            take_listed();
            fault ? entries.clear() : add_all(entries, problems);
        } catch (...) {
            fault = std::current_exception();
        }
    });
    if (problems.attempt([&] { plugin->call(plugin->table<joulie_inventory>().nodes, &writer.table); })) take_listed();
    if (fault) std::rethrow_exception(fault);
}

void NodeFactory::add_all(std::vector<Tree>& entries, Problems& problems) {
    // What a selector leaves is known only once the nodes are made.
    if (cluster_["node_selector"].text.empty()) check_listed_count(entries, static_cast<double>(nodes_.size()));
    for (Tree& entry : entries) problems.attempt([&] { add(std::exchange(entry, {})); });
    entries.clear();
}

void NodeFactory::add(const Tree& entry) {
    Checker checker(environment_.registry);
    Tree checked = checker.node(entry.is_map() ? with_identity_from_labels(entry, label_keys_) : entry);
    checker.problems.raise();
    if (const Tree name = checked["server"]) {
        for (const char* key : {"cpu", "gpu", "memory", "profile"}) {
            Tree value = finder_.server(name)[key];
            value.merge(checked[key]);
            if (value) checked.set(key, std::move(value));
        }
    }
    const size_t before = nodes_.size();
    try {
        add_checked(checked);
    } catch (...) {
        for (; nodes_.size() > before; nodes_.pop_back()) index_.erase(nodes_.back().info.name);
        throw;
    }
}

void NodeFactory::add_checked(const Tree& entry) {
    const Tree& name = entry["name"];
    const Tree& replicas = entry["replicas"];
    if (name.text.empty() || name.text.size() > 253) name.fail("a node's name has 1 to 253 characters");
    check_count(entry, static_cast<double>(nodes_.size()) + replicas.number_or(1));
    // Classes match on labels, which name the hardware, so a node is first made without a class.
    std::map<const Tree*, NodeSpec> prototypes{{nullptr, prototype(entry, nullptr)}};
    for (size_t i = 0; i < static_cast<size_t>(replicas.number_or(1)); ++i) {
        const auto [kept, is_new] = texts_.insert(replicas ? fmt::format("{}-{}", name.text, i) : name.text);
        const char* full_name = kept->c_str();
        NodeSpec node = named(prototypes[nullptr], full_name);
        if (!selector_.matches(node.labels)) {
            if (is_new) texts_.erase(kept);
            continue;
        }
        if (const Tree* node_class = class_of(node.labels)) {
            if (!prototypes.contains(node_class)) prototypes[node_class] = prototype(entry, node_class);
            node = named(prototypes[node_class], full_name);
        }
        if (!index_.try_emplace(full_name, nodes_.size()).second) {
            name.fail("another node is named " + quote(full_name) + " too; rename one");
        }
        partitions_.add(node.labels);
        node.info.type = type_numbers_.try_emplace(node.type, type_numbers_.size()).first->second;
        NodeSpec& added = nodes_.emplace_back(std::move(node));
        added.info.labels = added.labels.data();
        added.info.label_count = static_cast<uint32_t>(added.labels.size());
    }
}

NodeSpec NodeFactory::named(NodeSpec node, const char* name) {
    node.info.name = name;
    const Tree& key = environment_.registry.defaults()["labels"]["name"];
    if (key && find_label(node.labels, key.text) == nullptr) node.labels.push_back({key.text.c_str(), name});
    return node;
}

NodeSpec NodeFactory::prototype(const Tree& entry, const Tree* node_class) {
    const NodeType& type = type_of(entry, node_class);
    NodeSpec node{&type, memory_of(entry["memory"], type.cpu->part.cores), labels_of(entry, type), type.info};
    node.info.class_name = node_class != nullptr ? (*node_class)["name"].text.c_str() : "";
    node.info.max_pods = static_cast<uint32_t>(entry["max_pods"].number_or(JOULIE_NONE));
    node.info.taints = keep(taints_of(entry["taints"]));
    return node;
}

const NodeType& NodeFactory::type_of(const Tree& entry, const Tree* node_class) {
    Tree profile = Tree::map(entry.place);
    profile.merge(cluster_["profile"]);
    if (node_class != nullptr) profile.merge((*node_class)["model"]);
    profile.merge(entry["profile"]);

    Tree hardware = Tree::map(entry.place);
    for (const char* key : {"server", "cpu", "gpu"}) hardware.set(key, entry[key]);
    hardware.set("platform", node_class != nullptr ? (*node_class)["platform"] : Tree()).merge(entry["platform"]);
    hardware.set("profile", std::move(profile));
    const auto [kept, is_new] = types_.try_emplace(to_json(hardware), environment_, finder_, hardware);
    if (is_new) set_speeds(kept->second);
    return kept->second;
}

void NodeFactory::set_unit_speeds(const PartSpeeds& units) {
    unit_speeds_ = units;
    for (auto& [description, type] : types_) set_speeds(type);
}

void NodeFactory::set_speeds(NodeType& type) const {
    for (PartModel* model : {type.cpu.get(), type.gpu.get()}) {
        if (model == nullptr) continue;
        const bool rated = model->rated_speed && cluster_["speeds"].text != "equal";
        const double speed = rated ? model->rated_speed.value_or(1) / unit_speeds_[model->part.kind] : 1;
        model->part.speed = model->stated_speed.value_or(speed);
    }
}

double NodeFactory::rated_speed(const Tree& model, uint32_t& kind) {
    kind = finder_.kind_of(model);
    Tree spec = Tree::map(model.place);
    spec.set("model", model);
    spec.set("cores", 1);
    return PartModel(environment_, finder_, kind, spec, Tree()).part.speed;
}

std::vector<joulie_label> NodeFactory::labels_of(const Tree& entry, const NodeType& type) {
    const Tree& defaults = environment_.registry.defaults()["labels"];
    const Tree& cpu_keys = label_keys_["cpu"];
    const Tree& gpu_keys = label_keys_["gpu"];
    Tree all = Tree::map();
    all.merge(defaults["all"]);
    if (!type.cpu_model.empty()) all.set(cpu_keys["model"].text, label_value(type.cpu_model));
    all.set(cpu_keys["sockets"].text, type.cpu->part.sockets);
    all.set(cpu_keys["cores"].text, type.cpu->part.cores);
    if (type.gpu) {
        if (!type.gpu_model.empty()) all.set(gpu_keys["model"].text, label_value(type.gpu_model));
        all.set(gpu_keys["count"].text, type.info.gpu_count);
        if (const std::string resource(or_empty(type.gpu->part.resource)); !resource.empty())
            all.set(resource + ".present", "true");
        if (type.gpu->part.vendor < kVendorNames.size()) all.merge(defaults[kVendorNames[type.gpu->part.vendor]]);
    }
    all.merge(entry["labels"]);
    all.set(profile_label(), "performance");

    std::vector<joulie_label> labels;
    for (const Tree& label : all.items) {
        if (label && !label.is_scalar()) label.fail("expected a label's value, not " + label.shown());
        labels.push_back({keep(label.key), keep(label.text)});
    }
    return labels;
}

const Tree* NodeFactory::class_of(Labels labels) const {
    const auto has = [&](const Tree& wanted) {
        const char* value = find_label(labels, wanted.key);
        if (value == nullptr) return false;
        const bool is_model =
            wanted.key == label_keys_["cpu"]["model"].text || wanted.key == label_keys_["gpu"]["model"].text;
        return wanted.text == value || (is_model && plain_part_name(wanted.text) == plain_part_name(value));
    };
    for (const Tree& node_class : classes_.items) {
        if (std::ranges::all_of(node_class["matchLabels"].items, has)) return &node_class;
    }
    return nullptr;
}

bool NodeFactory::set_label(uint32_t node, const std::string& key, const char* value) {
    NodeSpec& spec = nodes_[node];
    const auto found = std::ranges::find(spec.labels, std::string_view(key), &joulie_label::key);
    if (found == spec.labels.end()) {
        if (value == nullptr) return false;
        spec.labels.push_back({keep(key), keep(value)});
    } else if (value == nullptr) {
        spec.labels.erase(found);
    } else if (std::string_view(std::exchange(found->value, keep(value))) == value) {
        return false;
    }
    spec.info.labels = spec.labels.data();
    spec.info.label_count = static_cast<uint32_t>(spec.labels.size());
    partitions_.add(spec.labels);
    return true;
}

uint32_t NodeFactory::find(std::string_view name) const {
    const auto found = index_.find(name);
    return found != index_.end() ? found->second : JOULIE_NONE;
}

}  // namespace joulie::core
