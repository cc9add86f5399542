// The nodes that one search has found for a pod, and the loops over them.
#pragma once

#include <cmath>
#include <optional>

#include "scheduler/capacity.hpp"

namespace joulie::core {

/// A search, among the nodes from `begin` up to `end`, for those that are open to a pod and have room for it.
struct Search {
    const NodeTable& table;
    Capacity& capacity;
    const uint8_t* allowed;
    Demand demand;
    bool reclaimed;  ///< The table then shows room of which the bounds know only the GPUs, and the grades nothing.
    std::optional<Grades> grades = reclaimed ? std::nullopt : Grades::exactly(demand);
    uint32_t begin = 0;
    uint32_t end = 0;
};

/// Whole blocks of the node table, end to end, with the feasible nodes marked.
class Window {
public:
    /// Consecutive nodes, and the position in the window at which they start.
    struct Stretch {
        uint32_t first, count, offset;
    };

    void clear(uint32_t table_blocks) {
        // A search may meet the block in which it starts twice: for its end, and last for its start.
        if (found_in_.size() <= table_blocks) grow(table_blocks + 1);
        blocks_ = 0;
        found_ = 0;
        stretches_.clear();
    }

    uint32_t found() const { return found_; }
    const std::vector<Stretch>& stretches() const { return stretches_; }
    uint8_t* marks(const Stretch& stretch) { return &marks_[stretch.offset]; }
    float* scores(const Stretch& stretch) { return &scores_[stretch.offset]; }

    /// Marks the search's next run of blocks that each have a feasible node, up to the one in which the window gets to
    /// `wanted`, and moves `begin` on. The result may be empty. It joins the window by `keep`.
    Stretch mark_next(Search& search, uint32_t wanted);
    /// After a filter. Tells whether that cleared any mark.
    bool recount(const Stretch& marked);
    /// Drops the nodes beyond the window's first `wanted`. Once it has so many, gives the last.
    std::optional<uint32_t> keep(Stretch marked, uint32_t wanted);

    /// Adds the feasible nodes' weighted scores to their totals, or if `first` to zero.
    /// False if such a score is not from 0 to 100, give or take 1.
    bool add_scores(bool first, float weight);

    // These need a feasible node. `draw` picks among equals.
    uint32_t first_node() const;
    uint32_t best_by_total(uint64_t draw) {
        const auto best = best_by(totals_.data(), INFINITY, draw);
        return best ? *best : first_node();
    }
    /// For a lone scorer, with no totals. Nothing unless every score is from 0 to 100.
    std::optional<uint32_t> best_by_score(uint64_t draw) { return best_by(scores_.data(), 100, draw); }

private:
    void grow(size_t blocks);
    template <class Blocks, class Feasible>
    Stretch mark_next(Search& search, uint32_t wanted, Feasible feasible);
    std::optional<uint32_t> best_by(const float* scores, float most, uint64_t draw);

    uint32_t blocks_ = 0;
    uint32_t found_ = 0;
    uint32_t marked_ = 0;  ///< In the stretch that has yet to be kept.
    std::vector<Stretch> stretches_;

    struct Block {
        uint64_t nodes;  ///< A bit for each feasible one.
        uint32_t first;
    };
    struct Tie {
        uint64_t nodes;
        uint32_t block;
        uint32_t before;  ///< How many the earlier blocks have.
    };

    // For each block.
    std::vector<Block> found_in_;
    std::vector<Tie> ties_;
    LargeVector<std::array<uint32_t, 8>> leaders_;

    // For each position.
    LargeVector<uint8_t> marks_;
    LargeVector<float> scores_, totals_;
};

}  // namespace joulie::core
