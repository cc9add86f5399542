// The nodes and partitions of a slurm.conf.
#pragma once

#include <deque>
#include <unordered_map>

#include "machine.hpp"

namespace joulie::slurm {

struct Partition {
    ConfValue name;
    /// Whether each job has its nodes to itself.
    bool exclusive = false;
    /// Whether Slurm puts several jobs on each CPU, whatever they ask for.
    bool oversubscribed = false;
    /// Its settings that keep jobs off nodes with room, which a replay does not follow.
    std::vector<ConfValue> unsimulated = {};
};

struct ConfNode {
    std::string name;
    const Machine* machine = nullptr;
    /// In lower case: "down". Empty if the file does not say.
    std::string state;
    std::vector<const Partition*> partitions = {};
};

class Configuration {
public:
    explicit Configuration(const ConfFile& file);
    Configuration(const Configuration&) = delete;
    Configuration& operator=(const Configuration&) = delete;

    const std::vector<ConfNode>& nodes() const { return nodes_; }
    const std::deque<Partition>& partitions() const { return partitions_; }
    /// Whether jobs that share a node must also fit in its memory together.
    bool shares_out_memory() const { return shares_out_memory_; }
    uint64_t bytes() const { return 256 * nodes_.size() + 1024 * machines_.size(); }

    /// The indices of the nodes in a list of nodes and node sets, or of all for "ALL".
    std::vector<size_t> find(const ConfValue& list) const;

private:
    void add_nodes(const ConfValue& names, const ConfValues& values, const ConfValues& settings);
    void add_node_set(const ConfLine& line);
    void add_partition(const ConfValue& name, const ConfValues& values, const ConfValues& settings);

    std::deque<Machine> machines_;
    std::vector<ConfNode> nodes_;
    std::unordered_map<std::string, size_t> node_index_;
    std::unordered_map<std::string, std::vector<size_t>> node_sets_;
    std::deque<Partition> partitions_;
    bool shares_out_memory_;
};

}  // namespace joulie::slurm
