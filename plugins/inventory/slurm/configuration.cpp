#include "configuration.hpp"

#include <numeric>

#include "lib/slurm/host_list.hpp"

namespace joulie::slurm {
namespace {

/// The host's own limit, checked here before the names take memory.
constexpr size_t kMostNodes = 2'000'000;
/// Each may list every node.
constexpr size_t kMostPartitions = 1000;
constexpr size_t kMostNodeSets = 10'000;

/// Refuses a list of more than `most` names.
std::vector<std::string> names_in(const ConfValue& list, size_t most) {
    try {
        size_t count = 0;
        for (const std::string_view pattern : split_words(list.text, ", ")) count += NamePattern(pattern).size();
        if (count > most) throw InputError("the cluster would pass the limit of 2,000,000 nodes");
        return expand_host_list(list.text);
    } catch (const InputError& fault) {
        list.fail(fault.what());
    }
}

std::string state_of(const ConfValues& values, const char* otherwise) {
    const std::vector<std::string> states{"unknown",   "idle",     "busy",     "up",      "alloc",
                                          "allocated", "cloud",    "external", "down",    "drained",
                                          "drain",     "draining", "fail",     "failing", "future"};
    const std::string word = word_of(values, "state");
    if (!word.empty() && std::ranges::find(states, word) == states.end()) {
        values.at("state").fail("unknown state " + quote(word) + suggest(word, states));
    }
    return word.empty() ? otherwise : word;
}

/// Memory is left out of account by CR_CPU, CR_Core and CR_Socket, but not by CR_Core_Memory and its kind.
bool memory_is_consumable(const ConfValues& settings) {
    const std::string parameters = word_of(settings, "selecttypeparameters");
    return std::ranges::none_of(split_words(parameters, ","), [](std::string_view word) {
        return word == "cr_cpu" || word == "cr_core" || word == "cr_socket";
    });
}

/// Calls `add(name, values)` for each line of one kind. A line named DEFAULT gives values to those that follow it.
template <class Add>
void each_with_defaults(const ConfFile& file, std::string_view kind, Add add) {
    ConfValues defaults;
    for (const ConfLine& line : file.lines) {
        if (line.kind != kind) continue;
        ConfValues values = line.values;
        // These two say the same, so a line that has one overrides the default of either.
        const bool has_sockets = values.contains("sockets") || values.contains("socketsperboard");
        for (const auto& entry : defaults) {
            if (!has_sockets || !entry.first.starts_with("sockets")) values.insert(entry);
        }
        if (lower_case(line.name.text) == "default") {
            defaults = std::move(values);
        } else {
            add(line.name, values);
        }
    }
}

}  // namespace

Configuration::Configuration(const ConfFile& file) : shares_out_memory_(memory_is_consumable(file.settings)) {
    each_with_defaults(file, "nodename",
                       [&](const auto& names, const auto& values) { add_nodes(names, values, file.settings); });
    for (const ConfLine& line : file.lines) {
        if (line.kind == "nodeset") add_node_set(line);
        if (line.kind != "downnodes") continue;
        const std::string state = state_of(line.values, "down");
        for (const size_t index : find(line.name)) nodes_[index].state = state;
    }
    each_with_defaults(file, "partitionname",
                       [&](const auto& name, const auto& values) { add_partition(name, values, file.settings); });
}

void Configuration::add_nodes(const ConfValue& names, const ConfValues& values, const ConfValues& settings) {
    const Machine& machine = machines_.emplace_back(machine_of(names.place, values, settings));
    const std::string state = state_of(values, "");
    if (names.text.empty()) names.fail("expected the names of nodes");
    for (std::string& name : names_in(names, kMostNodes - nodes_.size())) {
        const auto [other, is_new] = node_index_.try_emplace(name, nodes_.size());
        if (!is_new) names.fail(quote(name) + " is also at " + nodes_[other->second].machine->place + "; remove one");
        nodes_.push_back({std::move(name), &machine, state});
    }
}

void Configuration::add_node_set(const ConfLine& line) {
    if (node_sets_.size() == kMostNodeSets) line.name.fail("the file passes the limit of 10,000 node sets");
    const auto listed = line.values.find("nodes");
    std::vector<size_t> members = listed != line.values.end() ? find(listed->second) : std::vector<size_t>();
    const std::string feature = word_of(line.values, "features");
    for (size_t index = 0; !feature.empty() && index < nodes_.size(); ++index) {
        if (nodes_[index].machine->features.contains(feature)) members.push_back(index);
    }
    node_sets_[line.name.text] = std::move(members);
}

void Configuration::add_partition(const ConfValue& name, const ConfValues& values, const ConfValues& settings) {
    if (name.text.empty() || name.text.find(',') != std::string::npos)
        name.fail("expected one name, not " + quote(name.text));
    if (partitions_.size() == kMostPartitions) name.fail("the file passes the limit of 1,000 partitions");
    const std::string sharing = word_of(values, "oversubscribe");
    const bool oversubscribed = sharing.starts_with("force") && sharing != "force:1";
    const bool whole_nodes = word_of(settings, "selecttype") == "select/linear" && (sharing.empty() || sharing == "no");
    const bool exclusive = whole_nodes || sharing == "exclusive" || word_of(values, "exclusive") == "node";
    Partition& partition = partitions_.emplace_back(Partition{name, exclusive, oversubscribed});
    for (const char* key : {"maxcpuspernode", "maxcpuspersocket", "exclusiveuser", "state"}) {
        const std::string word = word_of(values, key);
        const bool has_no_effect =
            word.empty() || word == "unlimited" || word == "infinite" || word == "no" || word == "up";
        if (!has_no_effect) partition.unsimulated.push_back(values.at(key));
    }
    const auto listed = values.find("nodes");
    if (listed == values.end()) return;
    for (const size_t index : find(listed->second)) nodes_[index].partitions.push_back(&partition);
}

std::vector<size_t> Configuration::find(const ConfValue& list) const {
    std::vector<size_t> found;
    if (lower_case(list.text) == "all") {
        found.resize(nodes_.size());
        std::iota(found.begin(), found.end(), 0);
        return found;
    }
    std::vector<std::string> names = names_in(list, kMostNodes);
    std::ranges::sort(names);
    names.erase(std::unique(names.begin(), names.end()), names.end());
    for (const std::string& name : names) {
        if (const auto node = node_index_.find(name); node != node_index_.end()) {
            found.push_back(node->second);
        } else if (const auto set = node_sets_.find(name); set != node_sets_.end()) {
            found.insert(found.end(), set->second.begin(), set->second.end());
        } else {
            list.fail("no NodeName or NodeSet in slurm.conf defines " + quote(name) + "; add it, or remove it here");
        }
    }
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
}

}  // namespace joulie::slurm
