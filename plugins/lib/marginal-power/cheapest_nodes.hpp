// Finds the nodes on which a pod costs the fewest watts, without pricing most of the others.
#pragma once

#include <joulie/node_block.hpp>
#include <joulie/scorer.hpp>

#include "lib/marginal-power/marginal_power.hpp"

namespace joulie::scoring {

/// It starts with the type of node that may be the cheapest, and passes over each type, and the rest of a type, once
/// its least possible cost is above the best so far. Like nodes with idle CPUs are priced once for each block.
///
/// An `Offer` is what one pod costs on the nodes of one type. No cost may fall as `cpu_rise_w` grows.
///
///   float cost_w(node, cpu_rise_w)        What the pod costs on the node.
///   float least_cost_w(node, cpu_rise_w)  It costs no less than this on the node, or on a later one of the type.
///   bool goes_by_rise_alone()             Whether `cost_w` is the same for every node.
template <class Offer>
class CheapestNodes {
public:
    /// Does what `Scorer::find_best` must, for scores that are `score_of_cost`. `offer_of(type)` gives an `Offer`.
    template <class OfferOf>
    void find(MarginalPower& power, const Cluster& cluster, const Pod& pod, const FeasibleBlocks& feasible,
              OfferOf offer_of, std::span<uint64_t> best) {
        follow_changes(power, cluster, feasible.changed);
        sort_by_type(feasible.blocks);
        bids_.clear();
        for (const uint32_t type : present_) {
            Bid& bid = bids_.emplace_back(Bid{type, offer_of(type), power.cpu_rise(type, busy_cores(pod))});
            bid.ceiling = score_of_cost(bid.offer.least_cost_w(first_of_type_[type], bid.rise.least_w));
        }
        std::swap(bids_.front(), *std::ranges::max_element(bids_, {}, &Bid::ceiling));

        highest_ = 0;
        leaders_.clear();
        for (const Bid& bid : bids_) {
            if (bid.ceiling >= highest_) price(bid, power.readings());
            groups_[bid.type].clear();
        }
        std::ranges::fill(best, 0);
        for (const Leaders& each : leaders_) best[each.place] |= each.score == highest_ ? each.nodes : 0;
    }

private:
    struct TypeInBlock {
        uint32_t type;
        uint64_t nodes;
    };
    struct Block {
        std::vector<TypeInBlock> types;
        uint64_t idle = 0;  // the nodes whose CPUs have no load
    };
    /// The feasible nodes of one type in one block. `place` is the block's among the feasible ones.
    struct Group {
        uint32_t place, first;
        uint64_t nodes;
    };
    struct Bid {
        uint32_t type;
        Offer offer;
        CpuRise rise;
        float ceiling = 0;  // no node of the type scores more
    };
    /// Nodes of one block that had the highest score when they were priced.
    struct Leaders {
        uint32_t place;
        float score;
        uint64_t nodes;
    };

    void follow_changes(MarginalPower& power, const Cluster& cluster, std::span<const uint32_t> changed) {
        if (known_ < cluster.size()) learn_new_nodes(power, cluster);
        for (const uint32_t node : changed) {
            uint64_t& idle = blocks_[node / kNodesInBlock].idle;
            const uint64_t bit = uint64_t{1} << node % kNodesInBlock;
            idle = power.read(cluster.node(node)).load == 0 ? idle | bit : idle & ~bit;
        }
    }

    void learn_new_nodes(MarginalPower& power, const Cluster& cluster) {
        power.learn_new_nodes(cluster);
        groups_.resize(power.type_count());
        first_of_type_.resize(power.type_count(), kNone);
        blocks_.resize(cluster.size() / kNodesInBlock + 1);
        for (; known_ < cluster.size(); ++known_) {
            const uint32_t type = power.type_of(known_);
            first_of_type_[type] = std::min(first_of_type_[type], known_);
            std::vector<TypeInBlock>& types = blocks_[known_ / kNodesInBlock].types;
            const auto found = std::ranges::find(types, type, &TypeInBlock::type);
            TypeInBlock& own = found != types.end() ? *found : types.emplace_back(TypeInBlock{type, 0});
            own.nodes |= uint64_t{1} << known_ % kNodesInBlock;
        }
    }

    void sort_by_type(std::span<const joulie_node_block> feasible) {
        present_.clear();
        for (uint32_t place = 0; place < feasible.size(); ++place) {
            const joulie_node_block block = feasible[place];
            for (const auto& [type, nodes] : blocks_[block.first / kNodesInBlock].types) {
                if ((nodes & block.nodes) == 0) continue;
                if (groups_[type].empty()) present_.push_back(type);
                groups_[type].push_back({place, block.first, nodes & block.nodes});
            }
        }
    }

    /// The bid is a copy, so that the compiler can keep it in registers.
    void price(const Bid bid, const CpuReading* readings) {
        const float idle_rise_w = bid.rise.from_idle();
        const auto score_of = [&](uint32_t node) {
            return score_of_cost(bid.offer.cost_w(node, bid.rise.from(readings[node])));
        };
        for (const Group& group : groups_[bid.type]) {
            const uint32_t first = group.first + static_cast<uint32_t>(std::countr_zero(group.nodes));
            if (score_of_cost(bid.offer.least_cost_w(first, bid.rise.least_w)) < highest_) continue;
            const uint64_t idle = group.nodes & blocks_[group.first / kNodesInBlock].idle;
            price_each({group.place, group.first, group.nodes ^ idle}, score_of);
            if (idle == 0 || score_of_cost(bid.offer.least_cost_w(first, idle_rise_w)) < highest_) continue;
            if (bid.offer.goes_by_rise_alone()) {
                note({group.place, score_of_cost(bid.offer.cost_w(first, idle_rise_w)), idle});
            } else {
                price_each({group.place, group.first, idle}, score_of);
            }
        }
    }

    template <class ScoreOf>
    void price_each(Group group, ScoreOf score_of) {
        Leaders own{group.place, highest_, 0};
        for (uint64_t left = group.nodes; left != 0; left &= left - 1) {
            const float score = score_of(group.first + static_cast<uint32_t>(std::countr_zero(left)));
            // Many nodes score within a rounding error of each other, so a branch here could not be predicted.
            own.nodes = (own.nodes & all_if(score <= own.score)) | (left & -left & all_if(score >= own.score));
            own.score = std::max(own.score, score);
        }
        note(own);
    }

    void note(const Leaders& leaders) {
        leaders_.push_back(leaders);
        highest_ = std::max(highest_, leaders.score);
    }

    static uint64_t all_if(bool holds) { return -static_cast<uint64_t>(holds); }

    uint32_t known_ = 0;
    std::vector<Block> blocks_;
    std::vector<uint32_t> first_of_type_;

    // These are about the pod in hand.
    std::vector<std::vector<Group>> groups_;  // by type
    std::vector<uint32_t> present_;           // the types that have a group
    std::vector<Bid> bids_;
    std::vector<Leaders> leaders_;
    float highest_ = 0;
};

}  // namespace joulie::scoring
