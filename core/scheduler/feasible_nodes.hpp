// The nodes that one search has found for a pod: filter, take enough, score, and pick the best.
#pragma once

#include <joulie/c/scorer.h>

#include "scheduler/capacity.hpp"

namespace joulie::core {

/// A search goes round the table from `start`, until it has `wanted` nodes or is back there.
struct Search {
    const NodeTable& table;
    const Constraint& constraint;
    const NodeBits& excluded;
    ColumnResources request;
    Capacity::MayFit may_fit;
    const float* largest_gpu_request;
    uint32_t start;
    uint32_t wanted;
};

/// It holds the blocks of the node table that have a feasible node, in the order of the search. For a filter or for
/// scores, it lays them end to end, with a mark of 1 for each feasible node.
class FeasibleNodes {
public:
    /// Consecutive nodes, as a plugin is shown them, with the place of their scores.
    struct NodeRange {
        joulie_candidates nodes;
        float* scores;
    };

    /// If it is set, it sees each range before its nodes count, and may clear their marks.
    std::function<void(const joulie_candidates&)> filter;
    /// It becomes true when the filter clears a mark.
    bool filtered = false;

    /// Gives the node at which the next search should start.
    uint32_t find(const Search& search);

    uint32_t count() const { return count_; }
    std::span<const joulie_node_block> blocks() const { return {blocks_.data(), size_}; }
    /// It needs a feasible node.
    uint32_t first() const { return blocks_[0].first + static_cast<uint32_t>(std::countr_zero(blocks_[0].nodes)); }

    /// Makes the ranges of the blocks from this one on.
    void lay_out(uint32_t from = 0);
    const std::vector<NodeRange>& ranges() const { return ranges_; }
    /// Adds the scores that a plugin has written, times `weight`, to the feasible nodes' totals, or with `is_first` to
    /// zero. It gives false if such a score is not from 0 to 100, give or take 1 for rounding.
    bool add_scores(bool is_first, float weight);
    /// Makes those with the highest total the best. There are none if a scorer has cleared every mark.
    void take_highest_totals();

    /// It has a word for each block, with the bits of the best nodes.
    std::span<uint64_t> best() { return {best_.data(), size_}; }
    /// `draw` picks among the best nodes. It gives JOULIE_NONE if there is none.
    uint32_t pick(uint64_t draw) const;

private:
    /// Takes blocks from `node` on while nodes are lacking, and gives the node after them.
    uint32_t take_blocks(const Search& search, uint32_t node, uint32_t end);
    void filter_blocks(uint32_t from);
    /// Gives the last node that stays.
    uint32_t drop_surplus(uint32_t wanted);

    uint32_t table_size_ = 0;
    uint32_t size_ = 0;  ///< This many blocks are in use.
    uint32_t count_ = 0;
    std::vector<joulie_node_block> blocks_;
    std::vector<uint64_t> best_;
    std::vector<NodeRange> ranges_;
    std::vector<uint8_t> marks_;
    std::vector<float> scores_, totals_;
    float highest_total_ = 0;
};

}  // namespace joulie::core
