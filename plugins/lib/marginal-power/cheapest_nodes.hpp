// Finds the nodes on which a pod costs the fewest watts, without pricing most of the others.
#pragma once

#include <joulie/node_block.hpp>
#include <joulie/scorer.hpp>
#include <utility>

#include "lib/marginal-power/marginal_power.hpp"

namespace joulie::scoring {

/// It starts with the type of node that may be the cheapest. It passes over each type, and each range of CPU load
/// within a type, whose least possible cost is above the best so far. Like nodes with idle CPUs are priced once for
/// each block.
///
/// An `Offer` is what one pod costs on the nodes of one type. No cost may fall as `cpu_rise_w` grows.
///
///   float cost_w(node, cpu_rise_w)        What the pod costs on the node.
///   float least_cost_w(node, cpu_rise_w)  It costs no less than this on the node, or on a later one of the type.
///   bool goes_by_rise_alone()             Whether both of those give one cost, the same for every node.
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
            bid.ceiling = score_of_cost(bid.offer.least_cost_w(first_of_type_[type], bid.rise.least_w()));
        }
        std::swap(bids_.front(), *std::ranges::max_element(bids_, {}, &Bid::ceiling));

        highest_ = 0;
        for (const Bid& bid : bids_) {
            if (bid.ceiling >= highest_) price(bid, power.loads(), power.cpu_w());
        }
        std::ranges::fill(best, 0);
        for (const Bid& bid : bids_) {
            if (bid.ceiling >= highest_) {
                for (const Group& group : groups_[bid.type])
                    best[group.place] |= group.leaders.nodes & all_if(group.leaders.score == highest_);
            }
            groups_[bid.type].clear();
        }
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
    /// Nodes of one block that have the highest score so far.
    struct Leaders {
        float score = 0;
        uint64_t nodes = 0;

        /// Many nodes score within a rounding error of each other, so a branch here could not be predicted.
        void add(uint64_t others, float their_score) {
            nodes = (nodes & all_if(their_score <= score)) | (others & all_if(their_score >= score));
            score = std::max(score, their_score);
        }
    };
    /// The feasible nodes of one type in one block. `place` is the block's among the feasible ones.
    struct Group {
        uint32_t place, first;
        uint64_t nodes;
        Leaders leaders = {};
    };
    struct Bid {
        uint32_t type;
        Offer offer;
        CpuRise rise;
        float ceiling = 0;  // no node of the type scores more
    };
    /// The loads, in steps of the curve, from `first` up to but not including `end`.
    struct LoadRange {
        float first, end;
    };

    void follow_changes(MarginalPower& power, const Cluster& cluster, std::span<const uint32_t> changed) {
        if (known_ < cluster.size()) learn_new_nodes(power, cluster);
        for (const uint32_t node : changed) {
            uint64_t& idle = blocks_[node / kNodesInBlock].idle;
            const uint64_t bit = uint64_t{1} << node % kNodesInBlock;
            power.read(cluster.node(node));
            idle = power.loads()[node] == 0 ? idle | bit : idle & ~bit;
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

    /// Finds the leaders of each group of a type. The bid is a copy, so that the compiler can keep it in registers.
    JOULIE_VECTORISED_WIDE void price(const Bid bid, const float* loads, const float* cpu_w) {
        const PowerCurve::BySteps least_rises_w = bid.rise.curve->least_rises_w(bid.rise.added_load);
        PowerCurve::BySteps ceilings;
        for (size_t step = 0; step < ceilings.size(); ++step)
            ceilings[step] = score_of_cost(bid.offer.least_cost_w(first_of_type_[bid.type], least_rises_w[step]));
        const float least_rise_w = bid.rise.least_w(), idle_rise_w = bid.rise.from(0, bid.rise.curve->at(0));

        LoadRange range = loads_that_may_lead(ceilings, bid.rise.most_load);
        for (Group& group : groups_[bid.type]) {
            const uint32_t first = group.first + static_cast<uint32_t>(std::countr_zero(group.nodes));
            if (score_of_cost(bid.offer.least_cost_w(first, least_rise_w)) < highest_) continue;
            uint64_t left = group.nodes & bits_where([&](size_t i) {
                                const float load = PowerCurve::in_steps(loads[group.first + i]);
                                return int{load >= range.first} & int{load < range.end};
                            });
            Leaders leaders{highest_};
            if (const uint64_t idle = left & blocks_[group.first / kNodesInBlock].idle; idle != 0) {
                const float ceiling = score_of_cost(bid.offer.least_cost_w(first, idle_rise_w));
                if (bid.offer.goes_by_rise_alone()) leaders.add(idle, ceiling);
                if (bid.offer.goes_by_rise_alone() || ceiling < highest_) left ^= idle;
            }
            for (; left != 0; left &= left - 1) {
                const uint32_t node = group.first + static_cast<uint32_t>(std::countr_zero(left));
                leaders.add(left & -left,
                            score_of_cost(bid.offer.cost_w(node, bid.rise.from(loads[node], cpu_w[node]))));
            }
            group.leaders = leaders;
            if (std::exchange(highest_, leaders.score) < leaders.score)
                range = loads_that_may_lead(ceilings, bid.rise.most_load);
        }
    }

    JOULIE_VECTORISED_WIDE LoadRange loads_that_may_lead(const PowerCurve::BySteps& ceilings, float most_load) const {
        const auto last = static_cast<uint32_t>(PowerCurve::in_steps(most_load));
        uint32_t first = UINT32_MAX, end = 0;
        for (uint32_t step = 0; step < PowerCurve::BySteps().size(); ++step) {
            const auto out = static_cast<uint32_t>(-(int{ceilings[step] < highest_} | int{step > last}));
            first = std::min(first, step | out);
            end = std::max(end, (step + 1) & ~out);
        }
        return {static_cast<float>(first), static_cast<float>(end)};
    }

    static uint64_t all_if(bool holds) { return -static_cast<uint64_t>(holds); }

    uint32_t known_ = 0;
    std::vector<Block> blocks_;
    std::vector<uint32_t> first_of_type_;

    // These are about the pod in hand.
    std::vector<std::vector<Group>> groups_;  // by type
    std::vector<uint32_t> present_;           // the types that have a group
    std::vector<Bid> bids_;
    float highest_ = 0;
};

}  // namespace joulie::scoring
