#include "scheduler/window.hpp"

#include <utility>

#include "scheduler/with_blocks.hpp"

namespace joulie::core {
namespace {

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
    if (found_in_.size() <= table.padded_size() / kBlock) grow(table.padded_size() / kBlock + 1);
    blocks_ = 0;
    found_ = 0;
    stretches_.clear();
    const auto access = [open = table.open.data(), allowed = search.allowed](size_t first) {
        return Access{open + first, allowed + first};
    };
    if (const auto grades = Grades::exactly(search.demand); grades && !search.reclaimed) {
        return with_blocks([&]<class Blocks>(Blocks) {
            return gather<Blocks>(search,
                                  [access, room = search.capacity.grades().data(), grades = *grades](size_t first) {
                                      return Blocks::feasible(room[first / kBlock], grades, access(first));
                                  });
        });
    }
    return with_blocks([&]<class Blocks>(Blocks) {
        const BlockRoom all{table.view.free_cpu_cores, table.view.free_memory_gib, table.gpu_room.data()};
        return gather<Blocks>(search, [access, all, demand = search.demand](size_t first) {
            return Blocks::feasible(BlockRoom{all.cpu_cores + first, all.memory_gib + first, all.gpus + first}, demand,
                                    access(first));
        });
    });
}

template <class Blocks, class Feasible>
uint32_t Window::gather(const Search& search, Feasible feasible) {
    size_t begin = search.start;
    for (size_t end = search.table.padded_size();; begin = 0, end = search.start) {
        while (begin < end) {
            Stretch run{};
            uint32_t marked = list_run<Blocks>(search, feasible, begin, end, run);
            if (marked > 0 && filter) marked = apply_filter<Blocks>(run, marked);
            if (marked == 0) continue;
            blocks_ += run.count / kBlock;
            found_ += marked;
            if (search.for_scorers) add_stretch(run);
            if (found_ >= search.wanted) return drop_surplus<Blocks>(search.wanted);
        }
        if (end == search.start) return JOULIE_NONE;
    }
}

template <class Blocks, class Feasible>
uint32_t Window::list_run(const Search& search, Feasible feasible, size_t& begin, size_t end, Stretch& run) {
    const Demand bounded = search.reclaimed ? Demand{0, 0, search.demand.gpus} : search.demand;
    BlockBound* const bounds = search.capacity.bounds.data();
    const size_t whole_end = end / kBlock * kBlock;
    const uint64_t before_end = lowest_bits(end % kBlock);
    size_t first = begin / kBlock * kBlock;
    uint64_t nodes = 0;
    for (uint64_t due = ~uint64_t{0} << begin % kBlock; first < end; first += kBlock, due = ~uint64_t{0}) {
        BlockBound& bound = bounds[first / kBlock];
        if (!bounded.within(bound.most)) continue;
        nodes = feasible(first);
        if (nodes == 0 && !bound.tight) bound = tight_bound(search.table, first);
        nodes &= first < whole_end ? due : due & before_end;
        if (nodes != 0) break;
    }

    const size_t start = first;
    const uint32_t lacking = search.wanted - found_;
    Block* const found = found_in_.data();
    uint8_t* const marks = search.for_scorers || filter ? marks_.data() : nullptr;
    uint32_t marked = 0;
    for (size_t block = blocks_; nodes != 0; ++block) {
        found[block] = {nodes, static_cast<uint32_t>(first)};
        if (marks != nullptr) Blocks::mark(nodes, marks + block * kBlock);
        marked += count_of(nodes);
        first += kBlock;
        if (marked >= lacking) break;
        if (first < whole_end) [[likely]] {
            nodes = feasible(first);
        } else {
            nodes = first < end ? feasible(first) & before_end : 0;
        }
    }
    begin = first;
    run = {static_cast<uint32_t>(start), static_cast<uint32_t>(first - start), blocks_ * kBlock};
    return marked;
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
uint32_t Window::drop_surplus(uint32_t wanted) {
    auto& [nodes, first] = found_in_[blocks_ - 1];
    const uint32_t surplus = std::exchange(found_, wanted) - wanted;
    if (surplus >= count_of(nodes)) return first;
    const uint32_t last = Blocks::place_of(nodes, count_of(nodes) - surplus - 1);
    Blocks::mark(nodes &= lowest_bits(last + 1), &marks_[size_t{blocks_ - 1} * kBlock]);
    return first + last;
}

}  // namespace joulie::core
