#include "scheduler/window.hpp"

#include <utility>

#include "scheduler/x86_blocks.hpp"

namespace joulie::core {
namespace {

#ifdef __x86_64__
template <class Kernel>
[[JOULIE_AVX2, gnu::flatten]] auto with_avx2(const Kernel& kernel) {
    return kernel(Avx2Blocks());
}

template <class Kernel>
[[JOULIE_AVX512, gnu::flatten]] auto with_avx512(const Kernel& kernel) {
    return kernel(Avx512Blocks());
}
#endif

template <class Kernel>
[[gnu::noinline]] auto with_plain(const Kernel& kernel) {
    return kernel(PlainBlocks());
}

/// Calls `kernel` with the best kind of blocks for this processor.
template <class Kernel>
auto with_blocks(const Kernel& kernel) {
#ifdef __x86_64__
    if (Avx512Blocks::supported()) return with_avx512(kernel);
    if (Avx2Blocks::supported()) return with_avx2(kernel);
#endif
    return with_plain(kernel);
}

uint32_t count_of(uint64_t bits) { return static_cast<uint32_t>(std::popcount(bits)); }

/// Of a block, or 0.
float largest(const float* room) {
    int32_t most = 0;
    for (size_t i = 0; i < kBlock; ++i) most = std::max(most, std::bit_cast<int32_t>(room[i]));
    return std::bit_cast<float>(most);
}

[[gnu::noinline]] BlockBound tight_bound(const NodeTable& table, size_t first) {
    return {{largest(&table.free_cpu_cores[first]), largest(&table.free_memory_gib[first]),
             largest(&table.gpu_room[first])},
            true};
}

}  // namespace

void Window::grow(size_t blocks) {
    found_in_.resize(blocks);
    ties_.resize(blocks);
    leaders_.resize(blocks);
    marks_.resize(blocks * kBlock);
    scores_.resize(blocks * kBlock);
    totals_.resize(blocks * kBlock);
}

template <class Blocks, class Feasible>
Window::Stretch Window::mark_next(Search& search, uint32_t wanted, Feasible feasible) {
    const Demand bounded = search.reclaimed ? Demand{0, 0, search.demand.gpus} : search.demand;
    BlockBound* const bounds = search.capacity.bounds.data();
    const size_t end = search.end;
    const size_t whole_end = end / kBlock * kBlock;
    const uint64_t before_end = lowest_bits(end % kBlock);
    size_t first = size_t{search.begin} / kBlock * kBlock;
    uint64_t nodes = 0;
    for (uint64_t due = ~uint64_t{0} << search.begin % kBlock; first < end; first += kBlock, due = ~uint64_t{0}) {
        BlockBound& bound = bounds[first / kBlock];
        if (!bounded.within(bound.most)) continue;
        nodes = feasible(first);
        if (nodes == 0 && !bound.tight) bound = tight_bound(search.table, first);
        nodes &= first < whole_end ? due : due & before_end;
        if (nodes != 0) break;
    }

    const auto start = static_cast<uint32_t>(first);
    const uint32_t lacking = wanted - found_;
    Block* block = found_in_.data() + blocks_;
    uint8_t* marks = marks_.data() + size_t{blocks_} * kBlock;
    uint32_t marked = 0;
    while (nodes != 0) {
        *block++ = {nodes, static_cast<uint32_t>(first)};
        Blocks::mark(nodes, std::exchange(marks, marks + kBlock));
        marked += count_of(nodes);
        first += kBlock;
        if (marked >= lacking) break;
        if (first < whole_end) [[likely]] {
            nodes = feasible(first);
        } else {
            nodes = first < end ? feasible(first) & before_end : 0;
        }
    }
    marked_ = marked;
    search.begin = static_cast<uint32_t>(first);
    return {start, search.begin - start, blocks_ * kBlock};
}

Window::Stretch Window::mark_next(Search& search, uint32_t wanted) {
    const NodeTable& table = search.table;
    const auto access = [open = table.open.data(), allowed = search.allowed](size_t first) {
        return Access{open + first, allowed + first};
    };
    if (search.grades) {
        return with_blocks([&]<class Blocks>(Blocks) {
            return mark_next<Blocks>(
                search, wanted,
                [access, room = search.capacity.grades().data(), grades = *search.grades](size_t first) {
                    return Blocks::feasible(room[first / kBlock], grades, access(first));
                });
        });
    }
    return with_blocks([&]<class Blocks>(Blocks) {
        const BlockRoom all{table.view.free_cpu_cores, table.view.free_memory_gib, table.gpu_room.data()};
        return mark_next<Blocks>(search, wanted, [access, all, demand = search.demand](size_t first) {
            return Blocks::feasible(BlockRoom{all.cpu_cores + first, all.memory_gib + first, all.gpus + first}, demand,
                                    access(first));
        });
    });
}

bool Window::recount(const Stretch& marked) {
    const uint32_t left = with_blocks([&](auto blocks) {
        uint32_t count = 0;
        for (size_t position = marked.offset; position < marked.offset + marked.count; position += kBlock)
            count += count_of(found_in_[position / kBlock].nodes = blocks.marked(&marks_[position]));
        return count;
    });
    return std::exchange(marked_, left) > left;
}

std::optional<uint32_t> Window::keep(Stretch marked, uint32_t wanted) {
    if (marked_ == 0) return std::nullopt;
    blocks_ += marked.count / kBlock;
    found_ += marked_;
    if (!stretches_.empty() && stretches_.back().first + stretches_.back().count == marked.first) {
        stretches_.back().count += marked.count;
    } else {
        stretches_.push_back(marked);
    }
    if (found_ < wanted) return std::nullopt;

    // The marking stopped in the block that got there, so the surplus lies in that one, unless a filter set marks.
    return with_blocks([&](auto blocks) {
        auto& [nodes, first] = found_in_[blocks_ - 1];
        const uint32_t surplus = std::exchange(found_, wanted) - wanted;
        if (surplus >= count_of(nodes)) return first;
        const uint32_t last = blocks.place_of(nodes, count_of(nodes) - surplus - 1);
        blocks.mark(nodes &= lowest_bits(last + 1), &marks_[size_t{blocks_ - 1} * kBlock]);
        return first + last;
    });
}

bool Window::add_scores(bool first, float weight) {
    return with_blocks([&](auto blocks) {
        return first ? blocks.template add<true>(blocks_, marks_.data(), scores_.data(), weight, totals_.data())
                     : blocks.template add<false>(blocks_, marks_.data(), scores_.data(), weight, totals_.data());
    });
}

uint32_t Window::first_node() const {
    const Block& block = *std::ranges::find_if(found_in_, &Block::nodes);
    return block.first + static_cast<uint32_t>(std::countr_zero(block.nodes));
}

std::optional<uint32_t> Window::best_by(const float* scores, float most, uint64_t draw) {
    const uint32_t node = with_blocks([&](auto blocks) -> uint32_t {
        const size_t count = blocks_;
        const uint32_t best = blocks.highest(count, marks_.data(), scores, leaders_.data());
        if (best > std::bit_cast<uint32_t>(most)) return JOULIE_NONE;
        // Blocks are listed and counted, not searched, so that no branch depends on which have the best score.
        Tie* const first = ties_.data();
        Tie* last = first;
        for (uint32_t block = 0; block < count; ++block) {
            last->block = block;
            last += blocks.holds(leaders_[block], best) ? 1 : 0;
        }
        uint32_t tied = 0;
        for (Tie& tie : std::span(first, last)) {
            tie.before = tied;
            const size_t position = size_t{tie.block} * kBlock;
            tie.nodes = blocks.equal_to(scores + position, best) & blocks.marked(&marks_[position]) &
                        found_in_[tie.block].nodes;
            tied += count_of(tie.nodes);
        }
        if (tied == 0) return JOULIE_NONE;  // A scorer has changed the marks.
        const auto rank = static_cast<uint32_t>(draw % tied);
        const Tie* tie = first;
        for (const Tie& later : std::span(first + 1, last)) tie += later.before <= rank ? 1 : 0;
        return found_in_[tie->block].first + blocks.place_of(tie->nodes, rank - tie->before);
    });
    return node != JOULIE_NONE ? std::optional(node) : std::nullopt;
}

}  // namespace joulie::core
