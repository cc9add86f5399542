// Turns entries under `cluster.nodes`, and what inventories give, into nodes.
#pragma once

#include <array>
#include <deque>
#include <unordered_map>
#include <unordered_set>

#include "cluster/node_type.hpp"
#include "cluster/partitions.hpp"
#include "cluster/selector.hpp"

namespace joulie::core {

class Problems;

/// What a node is. Only its labels ever change.
struct NodeSpec {
    const NodeType* type = nullptr;
    int64_t memory_bytes = 0;
    std::vector<joulie_label> labels;
    joulie_node info{};
};

/// Indexed by JOULIE_CPU and JOULIE_GPU.
using PartSpeeds = std::array<double, 2>;

class NodeFactory {
public:
    /// Makes the nodes of a variant's checked config. Throws an `InputError` with a line for each problem.
    NodeFactory(Environment& environment, const Tree& config);

    /// Appends the nodes of one unchecked entry: all of them, or none.
    void add(const Tree& entry);

    const std::deque<NodeSpec>& nodes() const { return nodes_; }
    uint32_t find(std::string_view name) const;
    /// A null `value` removes the label. It tells whether anything changed.
    bool set_label(uint32_t node, const std::string& key, const char* value);
    /// The key of the label that shows a node's profile, as "performance" or "eco".
    const std::string& profile_label() const { return label_keys_["profile"].text; }
    const Partitions& partitions() const { return partitions_; }

    /// Gives the parts of these rated speeds a speed of 1. Call it before the physics reads any part.
    void set_unit_speeds(const PartSpeeds& units);
    /// Of the CPU or GPU that is called `model`, whether or not a node has it. It sets `kind`.
    double rated_speed(const Tree& model, uint32_t& kind);

private:
    void add_checked(const Tree& entry);
    void read_inventory(const Tree& entry, std::vector<Tree>& entries, Problems& problems);
    void add_all(std::vector<Tree>& entries, Problems& problems);
    NodeSpec prototype(const Tree& entry, const Tree* node_class);
    const NodeType& type_of(const Tree& entry, const Tree* node_class);
    void set_speeds(NodeType& type) const;
    std::vector<joulie_label> labels_of(const Tree& entry, const NodeType& type);
    const Tree* class_of(Labels labels) const;
    NodeSpec named(NodeSpec node, const char* name);
    const char* keep(const std::string& text) { return texts_.insert(text).first->c_str(); }

    Environment& environment_;
    const Tree& label_keys_;
    Tree cluster_;
    Tree classes_;
    Selector selector_;
    PartFinder finder_;
    Partitions partitions_;
    PartSpeeds unit_speeds_{1, 1};
    std::list<InstanceOf<joulie_table>> inventories_;
    std::map<std::string, NodeType> types_;  ///< By their description as JSON.
    std::map<const NodeType*, uint32_t> type_numbers_;
    std::unordered_set<std::string> texts_;
    std::deque<NodeSpec> nodes_;
    std::unordered_map<std::string_view, uint32_t> index_;
};

}  // namespace joulie::core
