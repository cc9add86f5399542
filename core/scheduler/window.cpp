#include "scheduler/window.hpp"

#include <utility>

#include "scheduler/with_blocks.hpp"

namespace joulie::core {

[[gnu::noinline]] void Window::grow(size_t blocks) {
    found_in_.resize(blocks);
    ties_.resize(blocks);
    estimates_.resize(blocks);
    leaders_.resize(blocks);
    marks_.resize(blocks * kBlock);
    scores_.resize(blocks * kBlock);
    totals_.resize(blocks * kBlock);
}

uint32_t Window::gather(const Search& search) {
    const NodeTable& table = search.table;
    // A search may meet the block in which it starts twice: for its end, and last for its start.
    if (found_in_.size() <= table.open.size()) grow(table.open.size() + 1);
    blocks_ = 0;
    found_ = 0;
    stretches_.clear();
    const auto sifted = [sieve = search.sieve, open = search.open](size_t block) {
        return sieve.nodes(block) & open[block];
    };
    if (search.sieve.exact) return with_blocks([&]<class Blocks>(Blocks) { return gather<Blocks>(search, sifted); });
    return with_blocks([&]<class Blocks>(Blocks) {
        const BlockRoom all{table.view.free_cpu_cores, table.view.free_memory_gib, table.gpu_room.data()};
        return gather<Blocks>(search, [sifted, all, demand = search.demand](size_t block) {
            const size_t first = block * kBlock;
            const BlockRoom room{all.cpu_cores + first, all.memory_gib + first, all.gpus + first};
            const uint64_t nodes = sifted(block);
            return nodes != 0 ? nodes & Blocks::with_room(room, demand) : 0;
        });
    });
}

template <class Blocks, class Feasible>
uint32_t Window::gather(const Search& search, Feasible feasible) {
    const size_t start = search.start / kBlock;
    const uint64_t before_start = bit_of(search.start) - 1;
    std::array<Leg, 3> legs{{{start, search.table.open.size(), ~before_start},
                             {0, start, ~uint64_t{0}},
                             {start, before_start != 0 ? start + 1 : start, before_start}}};
    for (Leg& leg : legs) {
        while (leg.block < leg.end) {
            const auto [listed, count] = list(leg, feasible, search.wanted - found_);
            if (filter || search.for_scorers) {
                mark_runs<Blocks>(search, listed);
            } else {
                blocks_ += static_cast<uint32_t>(listed.size());
                found_ += count;
            }
            if (found_ >= search.wanted) return drop_surplus<Blocks>(search);
        }
    }
    return JOULIE_NONE;
}

template <class Feasible>
std::pair<std::span<Window::Block>, uint32_t> Window::list(Leg& leg, Feasible feasible, uint32_t lacking) {
    Block* const first = found_in_.data() + blocks_;
    Block* next = first;
    uint32_t count = 0;
    size_t block = leg.block;
    const auto note = [&](uint64_t nodes) {
        *next = {nodes, static_cast<uint32_t>(block)};
        next += nodes != 0 ? 1 : 0;
        count += count_of(nodes);
    };
    note(feasible(block) & std::exchange(leg.due, ~uint64_t{0}));
    const size_t end = leg.end;
    for (++block; count < lacking && block < end; ++block) note(feasible(block));
    leg.block = block;
    return {{first, next}, count};
}

template <class Blocks>
void Window::mark_runs(const Search& search, std::span<const Block> listed) {
    for (auto next = listed.begin(); next != listed.end() && found_ < search.wanted;) {
        const uint32_t first = next->index;
        Block* const kept = &found_in_[blocks_];
        uint8_t* const marks = &marks_[size_t{blocks_} * kBlock];
        size_t blocks = 0;
        uint32_t marked = 0;
        do {
            const Block block = kept[blocks] = *next++;
            Blocks::mark(block.nodes, marks + blocks++ * kBlock);
            marked += count_of(block.nodes);
        } while (next != listed.end() && next->index == first + blocks);

        const Stretch run{first * kBlock, static_cast<uint32_t>(blocks) * kBlock, blocks_ * kBlock};
        if (filter) marked = apply_filter<Blocks>(run, marked);
        if (marked == 0) continue;
        blocks_ += static_cast<uint32_t>(blocks);
        found_ += marked;
        if (search.for_scorers) add_stretch(run);
    }
}

template <class Blocks>
uint32_t Window::apply_filter(Stretch run, uint32_t marked) {
    filter(run);
    uint32_t left = 0;
    for (size_t block = blocks_; block < blocks_ + run.count / kBlock; ++block) {
        const uint64_t nodes = Blocks::marked(&marks_[block * kBlock]);
        // Scorers see only marks of 0 and 1, whatever the filter wrote in clearing one.
        if (std::exchange(found_in_[block].nodes, nodes) != nodes) Blocks::mark(nodes, &marks_[block * kBlock]);
        left += count_of(nodes);
    }
    filtered = filtered || left < marked;
    return left;
}

[[gnu::noinline]] void Window::add_stretch(Stretch run) {
    if (!stretches_.empty() && stretches_.back().first + stretches_.back().count == run.first) {
        stretches_.back().count += run.count;
    } else {
        stretches_.push_back(run);
    }
}

/// The listing stopped in the block that got there, so the surplus lies in that one, unless a filter set marks.
template <class Blocks>
uint32_t Window::drop_surplus(const Search& search) {
    auto& [nodes, index] = found_in_[blocks_ - 1];
    const uint32_t surplus = std::exchange(found_, search.wanted) - search.wanted;
    if (surplus >= count_of(nodes)) return index * kBlock;
    const uint32_t last = Blocks::place_of(nodes, count_of(nodes) - surplus - 1);
    nodes &= lowest_bits(last + 1);
    if (search.for_scorers) Blocks::mark(nodes, &marks_[size_t{blocks_ - 1} * kBlock]);
    return index * kBlock + last;
}

}  // namespace joulie::core
