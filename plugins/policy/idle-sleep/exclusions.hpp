// The nodes that may not sleep, as Slurm's SuspendExcNodes and SuspendExcParts name them.
#pragma once

#include <joulie/cluster.hpp>
#include <joulie/host.hpp>
#include <set>
#include <utility>

#include "lib/slurm/host_list.hpp"
#include "lib/slurm/labels.hpp"

namespace joulie::sleeping {

class Exclusions {
public:
    /// Each is a list, or one text with commas. "n[1-9]:2" in `nodes` keeps two of those nodes idle and awake.
    Exclusions(Value nodes, Value partitions) : nodes_setting_(nodes), partitions_setting_(partitions) {
        for (const Value item : nodes.items()) {
            try {
                read_nodes(item.as<std::string>());
            } catch (const InputError& fault) {
                item.fail(fault.what());
            }
        }
        for (const Value item : partitions.items()) {
            const auto text = item.as<std::string>();
            for (const std::string_view name : slurm::split_words(text, ", ")) partitions_.emplace(name);
        }
    }

    /// Finds the excluded nodes among those that the cluster has now.
    void locate(const Cluster& cluster) {
        always_.assign(cluster.size(), false);
        for (Pool& pool : pools_) {
            pool.members.clear();
            for (const std::string& name : pool.names) {
                const auto node = cluster.find(name);
                if (!node) continue;
                pool.members.insert(node->index());
                if (!pool.kept) always_[node->index()] = true;
            }
        }
        for (const Node node : cluster.nodes()) {
            for (const std::string_view name : partitions_of(node)) {
                if (partitions_.contains(name)) always_[node.index()] = true;
            }
        }
    }

    /// Refuses an exclusion that keeps nothing awake, since it is probably misspelt.
    void check(const Cluster& cluster) const {
        for (const Pool& pool : pools_) {
            if (pool.members.empty()) nodes_setting_.fail("the cluster has no node named " + quote(pool.names.front()));
        }
        std::set<std::string, std::less<>> unseen = partitions_;
        for (const Node node : cluster.nodes()) {
            for (const std::string_view name : partitions_of(node)) {
                unseen.erase(std::string(name));
            }
        }
        if (!unseen.empty()) partitions_setting_.fail("no node is in the partition " + quote(*unseen.begin()));
    }

    /// Call it once in each round, before `release`.
    void count_idle(const Cluster& cluster) {
        for (Pool& pool : pools_) {
            if (!pool.kept) continue;
            pool.idle = static_cast<size_t>(std::ranges::count_if(pool.members, [&](uint32_t index) {
                return cluster.node(index).pod_count() == 0 && cluster.node(index).power_state() == PowerState::kAwake;
            }));
        }
    }

    /// Whether an idle node may sleep. If so, it no longer counts as awake.
    bool release(uint32_t node) {
        const auto needs_it = [&](const Pool& pool) {
            return pool.kept && pool.idle <= *pool.kept && pool.members.contains(node);
        };
        if (always_[node] || std::ranges::any_of(pools_, needs_it)) return false;
        for (Pool& pool : pools_) {
            if (pool.kept && pool.members.contains(node)) --pool.idle;
        }
        return true;
    }

private:
    struct Pool {
        std::vector<std::string> names;
        /// How many of them stay idle and awake. With no count, none of them sleeps.
        std::optional<size_t> kept;
        std::set<uint32_t> members = {};
        size_t idle = 0;
    };

    static std::vector<std::string_view> partitions_of(Node node) {
        return slurm::split_words(node.label(slurm::kPartitionLabel).value_or(""), ",");
    }

    /// As in Slurm, a count covers all the names since the count before it.
    void read_nodes(const std::string& text) {
        std::vector<std::string> names;
        for (const std::string_view word : slurm::split_words(text, ", ")) {
            const size_t colon = word.find(':');
            const slurm::NamePattern pattern(word.substr(0, colon));
            name_count_ += pattern.size();
            if (name_count_ > slurm::kMostNames) throw InputError("the list passes the limit of 4,000,000 names");
            pattern.expand(names);
            if (colon == std::string_view::npos) continue;
            const auto count = parse_number(word.substr(colon + 1));
            if (!count || *count < 0 || *count > 1e9)
                throw InputError("expected a count after the colon of " + quote(word));
            pools_.push_back({std::exchange(names, {}), static_cast<size_t>(*count)});
        }
        if (!names.empty()) pools_.push_back({std::move(names), std::nullopt});
    }

    Value nodes_setting_, partitions_setting_;
    std::vector<Pool> pools_;
    size_t name_count_ = 0;
    std::set<std::string, std::less<>> partitions_;
    std::vector<bool> always_;
};

}  // namespace joulie::sleeping
