// The nodes that run no pod, and which of them are wanted awake.
#pragma once

#include <algorithm>
#include <joulie/cluster.hpp>
#include <span>
#include <vector>

namespace joulie::sleeping {

/// Node types, the most wanted first.
using Types = std::vector<uint32_t>;

/// One round's division of the empty nodes into those that are claimed and those that may sleep.
class SpareNodes {
public:
    /// Starts a round, with nothing claimed.
    void gather(const Cluster& cluster, std::span<const std::vector<uint32_t>> nodes_by_type) {
        const joulie_cluster& columns = cluster.columns();
        claimed_.clear();
        rooms_.clear();
        unclaimed_.resize(nodes_by_type.size());
        for (size_t type = 0; type < nodes_by_type.size(); ++type) {
            std::vector<uint32_t>& nodes = unclaimed_[type];
            nodes.resize(nodes_by_type[type].size());
            uint32_t* end = nodes.data();
            up_.clear();
            // Sleeping and busy nodes are mixed at random, so the loop has no branch between those two.
            for (auto node = nodes_by_type[type].rbegin(); node != nodes_by_type[type].rend(); ++node) {
                const bool is_asleep = columns.power_state[*node] == JOULIE_ASLEEP;
                if ((columns.pods[*node] | uint32_t{is_asleep}) == 0) up_.push_back(*node);
                *end = *node;
                end += int{is_asleep} & int{columns.pods[*node] == 0};
            }
            for (const uint8_t state : {JOULIE_WAKING, JOULIE_AWAKE})
                end = std::copy_if(up_.begin(), up_.end(), end,
                                   [&](uint32_t n) { return columns.power_state[n] == state; });
            nodes.resize(static_cast<size_t>(end - nodes.data()));
        }
    }

    /// Finds room for a waiting pod: beside other waiting pods, or else on the first node that suits it.
    void claim_room_for(const Cluster& cluster, const Pod& pod, const Types& types) {
        const auto takes_pod = [&](const Room& room) { return room.holds(pod) && cluster.node(room.node).suits(pod); };
        if (const auto room = std::ranges::find_if(rooms_, takes_pod); room != rooms_.end()) return room->take(pod);
        for (const uint32_t type : types) {
            std::vector<uint32_t>& nodes = unclaimed_[type];
            const auto found =
                std::find_if(nodes.rbegin(), nodes.rend(), [&](uint32_t n) { return cluster.node(n).suits(pod); });
            if (found == nodes.rend()) continue;
            const Node node = cluster.node(claimed_.emplace_back(*found));
            nodes.erase(std::next(found).base());
            rooms_.push_back(
                {node.index(), node.free_cpu_cores(), node.free_memory_gib(), node.free_gpus(), node.info().max_pods});
            return rooms_.back().take(pod);
        }
    }

    void claim_all_that_suit(const Cluster& cluster, const Pod& pod, const Types& types) {
        for (const uint32_t type : types) {
            std::erase_if(unclaimed_[type], [&](uint32_t node) {
                const bool suits = cluster.node(node).suits(pod);
                if (suits) claimed_.push_back(node);
                return suits;
            });
        }
    }

    void claim(size_t count, const Types& types) {
        for (const uint32_t type : types) {
            for (auto& nodes = unclaimed_[type]; count > 0 && !nodes.empty(); --count) {
                claimed_.push_back(nodes.back());
                nodes.pop_back();
            }
        }
    }

    const std::vector<uint32_t>& claimed() const { return claimed_; }
    const std::vector<std::vector<uint32_t>>& unclaimed_by_type() const { return unclaimed_; }

private:
    /// What is left of a node that was claimed for waiting pods.
    struct Room {
        uint32_t node;
        double cores;
        double memory_gib;
        double gpus;
        uint32_t most_pods;
        /// The ids of its pods. The pieces of one job have its id, and each needs a node of its own.
        std::vector<std::string_view> ids = {};

        bool holds(const Pod& pod) const {
            return pod.cpu_cores <= cores && pod.memory_gib <= memory_gib && pod.gpus <= gpus &&
                   ids.size() < most_pods && (pod.gang_size == 1 || std::ranges::find(ids, pod.id) == ids.end());
        }
        void take(const Pod& pod) {
            cores -= pod.cpu_cores;
            memory_gib -= pod.memory_gib;
            gpus -= pod.gpus;
            ids.emplace_back(pod.id);
        }
    };

    std::vector<std::vector<uint32_t>> unclaimed_;  // claimed from the back, where the awake ones are
    std::vector<uint32_t> claimed_;
    std::vector<uint32_t> up_;  // the empty nodes of one type that are not asleep
    std::vector<Room> rooms_;
};

}  // namespace joulie::sleeping
