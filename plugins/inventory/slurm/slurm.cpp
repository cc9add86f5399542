// Writes the nodes of a slurm.conf, with the hardware that the scenario adds to them.
#include <fmt/format.h>

#include <joulie/inventory.hpp>
#include <joulie/units.hpp>
#include <numeric>

#include "configuration.hpp"
#include "lib/slurm/labels.hpp"

namespace joulie::slurm {
namespace {

/// 1 PiB, which no jobs fill. It stands for memory that Slurm does not share out.
constexpr double kUnlimitedMemoryBytes = 0x1p50;

/// The keys of an entry under `hardware` that choose nodes. All others are keys of a node.
bool chooses_nodes(std::string_view key) {
    return key == "nodes" || key == "partition" || key == "feature" || key == "gpu_type";
}

/// By key, what the first of the entries that choose a node and have that key says.
using Overrides = std::map<std::string, Value, std::less<>>;

/// A map of a node, in which what the scenario states beats what slurm.conf does.
class LayeredMap {
public:
    LayeredMap(Writer& out, Value stated) : out_(out), stated_(stated) {}

    /// A part may be given by its model alone.
    bool states(const std::string& key) const {
        return stated_.is_map() ? bool(stated_[key]) : stated_ && key == "model";
    }

    template <class T>
    void set(const std::string& key, const T& value) {
        if (!states(key)) out_.set(key, value);
    }

    void finish() {
        if (stated_ && !stated_.is_map()) return out_.set("model", stated_);
        for (const Value item : stated_.items()) out_.set(std::string(item.key()), item);
    }

private:
    Writer& out_;
    Value stated_;
};

class SlurmInventory : public Inventory {
public:
    static void declare(Parameters& parameters) {
        parameters.about("The nodes and partitions of a slurm.conf.");
        parameters.required<Path>("path", "The slurm.conf");
        parameters.optional<List>("hardware",
                                  "What the file does not say. Each entry chooses nodes by `nodes`, `partition`, "
                                  "`feature` or `gpu_type`, and gives them keys of a node, such as `cpu: MODEL`");
        parameters.optional<bool>("ignore_states", false, "Use the nodes that are DOWN, DRAIN or FUTURE too");
        parameters
            .optional<std::string>("cloud_nodes",
                                   "What to do with nodes of State=CLOUD. If they are kept, they draw power unless a "
                                   "policy powers them down")
            .choices("keep|omit");
    }

    explicit SlurmInventory(const Settings& settings)
        : host_(settings.host()),
          path_(settings.get<std::string>("path")),
          ignore_states_(settings.get<bool>("ignore_states")),
          cloud_nodes_(settings.get<std::string>("cloud_nodes", ignore_states_ ? "keep" : "")),
          configuration_(
              host_.shared<Configuration>(path_, [&] { return Configuration(read_conf_file(path_, host_)); })) {
        if (configuration_->nodes().empty()) throw InputError(path_ + ": no line defines a node with NodeName");
        for (const Value entry : settings["hardware"].items()) hardware_.emplace_back(entry, chosen_by(entry));
        has_features_ = std::ranges::any_of(configuration_->nodes(),
                                            [](const ConfNode& node) { return !node.machine->features.empty(); });
    }

    void nodes(Writer& out) override {
        size_t absent = 0;
        std::vector<const ConfNode*> without_cpu_model;
        std::set<const Machine*> with_unlike_gpus;
        for (const size_t index : by_weight()) {
            const ConfNode& node = configuration_->nodes()[index];
            if (is_omitted_cloud_node(node)) continue;
            if (!ignore_states_ && (node.state == "down" || node.state == "future")) {
                ++absent;
                continue;
            }
            Overrides overrides = overrides_of(index);
            if (!overrides.contains("cpu") && !overrides.contains("profile")) without_cpu_model.push_back(&node);
            if (node.machine->gpu_boards.size() > 1 && !overrides.contains("gpu") &&
                with_unlike_gpus.insert(node.machine).second) {
                host_.warn(fmt::format("{}: a simulated node has one model of GPU, so all of these are {}",
                                       node.machine->place, quote(node.machine->gpu_boards[0])));
            }
            out.place(node.machine->place);
            out.map("", [&] { write_node(node, std::move(overrides), out); });
        }
        report(absent, without_cpu_model);
    }

private:
    /// The lightest come first, for the plugins that take the first node that will do.
    std::vector<size_t> by_weight() const {
        const std::vector<ConfNode>& all = configuration_->nodes();
        std::vector<size_t> order(all.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, {}, [&](size_t index) { return all[index].machine->weight; });
        return order;
    }

    bool is_omitted_cloud_node(const ConfNode& node) const {
        if (node.state != "cloud") return false;
        if (!cloud_nodes_.empty()) return cloud_nodes_ == "omit";
        throw InputError(node.machine->place +
                         ": State=CLOUD: such a node is off until a job needs it, and may not be "
                         "the site's; set cloud_nodes: omit, or set cloud_nodes: keep and add the policy idle-sleep");
    }

    std::vector<bool> chosen_by(Value entry) const {
        if (!entry.is_map()) entry.fail("expected an entry such as {partition: gpu, cpu: AMD EPYC 7763}");
        for (const char* key : {"name", "replicas"}) {
            if (entry[key]) entry[key].fail("slurm.conf names the nodes; choose among them with \"nodes\"");
        }
        if (entry["labels"] && !entry["labels"].is_map()) entry["labels"].fail("expected keys and values");
        const std::vector<ConfNode>& all = configuration_->nodes();
        std::vector<bool> chosen(all.size(), !entry["nodes"]);
        if (entry["nodes"]) {
            for (const size_t index : configuration_->find({"nodes", entry.get<std::string>("nodes"), entry.place()}))
                chosen[index] = true;
        }
        const auto partition = entry.get<std::string>("partition", "");
        const auto feature = lower_case(entry.get<std::string>("feature", ""));
        const auto gpu_type = lower_case(entry.get<std::string>("gpu_type", ""));
        const auto is_named = [&](const Partition* each) { return each->name.text == partition; };
        for (size_t index = 0; index < all.size(); ++index) {
            chosen[index] = chosen[index] &&
                            (partition.empty() || std::ranges::any_of(all[index].partitions, is_named)) &&
                            (feature.empty() || all[index].machine->features.contains(feature)) &&
                            (gpu_type.empty() || all[index].machine->gpu_types.contains(gpu_type));
        }
        if (std::find(chosen.begin(), chosen.end(), true) == chosen.end()) {
            entry.fail("no node of " + path_ + " matches this entry; check its partition, feature or gpu_type");
        }
        return chosen;
    }

    Overrides overrides_of(size_t index) const {
        Overrides overrides;
        for (const auto& [entry, chosen] : hardware_) {
            if (!chosen[index]) continue;
            for (const Value item : entry.items()) {
                if (!chooses_nodes(item.key())) overrides.emplace(item.key(), item);
            }
        }
        return overrides;
    }

    void write_node(const ConfNode& node, Overrides overrides, Writer& out) const {
        const Machine& machine = *node.machine;
        const auto layered = [&](const std::string& key, auto fill) {
            const auto stated = overrides.extract(key);
            LayeredMap map(out, stated ? stated.mapped() : Value());
            out.map(key, [&] {
                fill(map);
                map.finish();
            });
        };
        out.set("name", node.name);
        layered("labels", [&](LayeredMap& labels) { write_labels(node, labels); });
        layered("cpu", [&](LayeredMap& cpu) {
            cpu.set("cores", machine.cpus);
            if (machine.reserved_cpus > 0) cpu.set("reserved_cores", machine.reserved_cpus);
            cpu.set("threads_per_core", machine.threads_per_core);
            if (machine.sockets > 0) cpu.set("sockets", machine.sockets);
        });
        // A model alone gives no GPU to a node whose Gres has none.
        const auto stated_gpu = overrides.find("gpu");
        if (machine.gpus > 0 ||
            (stated_gpu != overrides.end() && LayeredMap(out, stated_gpu->second).states("count"))) {
            layered("gpu", [&](LayeredMap& gpu) {
                gpu.set("count", machine.gpus);
                if (machine.gpu_boards.empty() || gpu.states("plugin")) return;
                // The place is all that we can add to the host's message about a model that it does not know.
                out.place(machine.place + ": Gres (\"hardware\" can name the model of a gpu_type)");
                gpu.set("model", machine.gpu_boards[0]);
                out.place(machine.place);
            });
        }
        overrides.erase("gpu");

        const bool limits_memory = configuration_->shares_out_memory() && machine.memory_mib > 0;
        if (!overrides.contains("memory"))
            out.set("memory", limits_memory ? machine.memory_mib * 0x1p20 : kUnlimitedMemoryBytes);
        const bool exclusive = !node.partitions.empty() && std::ranges::all_of(node.partitions, &Partition::exclusive);
        if (exclusive && !overrides.contains("max_pods")) out.set("max_pods", 1);
        const bool drains = !ignore_states_ && (node.state.starts_with("drain") || node.state.starts_with("fail"));
        const bool unused = node.partitions.empty() && !configuration_->partitions().empty();
        if ((drains || unused) && !overrides.contains("taints")) {
            out.list("taints",
                     [&] { out.set("", drains ? "slurm/drain:NoSchedule" : "slurm/no-partition:NoSchedule"); });
        }
        for (const auto& [key, value] : overrides) out.set(key, value);
    }

    void write_labels(const ConfNode& node, LayeredMap& labels) const {
        std::vector<std::string_view> partitions;
        partitions.reserve(node.partitions.size());
        for (const Partition* partition : node.partitions) partitions.emplace_back(partition->name.text);
        if (!partitions.empty()) labels.set(kPartitionLabel, fmt::to_string(fmt::join(partitions, ",")));
        if (node.machine->weight != 1) labels.set(kWeightLabel, fmt::format("{:.0f}", node.machine->weight));
        const auto write_names = [&](const NameLabels& kind, const std::set<std::string>& names) {
            labels.set(kind.list, fmt::to_string(fmt::join(names, ",")));
            for (const std::string& name : names) labels.set(kind.of(name), "true");
        };
        if (has_features_) write_names(kFeatureLabels, node.machine->features);
        if (!node.machine->gpu_types.empty()) write_names(kGpuTypeLabels, node.machine->gpu_types);
    }

    void report(size_t absent, const std::vector<const ConfNode*>& without_cpu_model) const {
        if (absent == configuration_->nodes().size()) {
            throw InputError(path_ + ": every node is DOWN or FUTURE; set ignore_states: true to use them");
        }
        if (absent > 0)
            host_.info(fmt::format("{}: nodes left out as DOWN or FUTURE: {}; ignore_states uses them", path_, absent));
        if (!without_cpu_model.empty()) {
            const ConfNode& first = *without_cpu_model.front();
            host_.warn(fmt::format(
                "{}: slurm.conf names no CPU model, so the power of {} is that of a generic server; "
                "name the model, as in hardware: [{{cpu: AMD EPYC 7763}}]",
                first.machine->place,
                first.name +
                    (without_cpu_model.size() > 1 ? fmt::format(" and {} more", without_cpu_model.size() - 1) : "")));
        }
        for (const Partition& partition : configuration_->partitions()) {
            for (const ConfValue& value : partition.unsimulated) {
                host_.warn(fmt::format("{}: a partition's {}={} is not simulated", value.place, value.key, value.text));
            }
            if (!partition.oversubscribed) continue;
            host_.warn(
                fmt::format("{}: partition {} puts several jobs on each CPU, and a replay does so only if you set "
                            "scheduler.cpu_overcommit",
                            partition.name.place, quote(partition.name.text)));
        }
    }

    Host host_;
    std::string path_;
    bool ignore_states_;
    std::string cloud_nodes_;
    std::shared_ptr<const Configuration> configuration_;
    /// Each entry, and for each node whether it chooses it.
    std::vector<std::pair<Value, std::vector<bool>>> hardware_;
    bool has_features_ = false;
};

}  // namespace
}  // namespace joulie::slurm

JOULIE_PLUGIN("slurm", "1.0.0", joulie::slurm::SlurmInventory)
