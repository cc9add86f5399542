#include "scheduler/feasible_nodes.hpp"

#include <cmath>
#include <cstring>
#include <joulie/node_block.hpp>
#include <joulie/plugin.hpp>

// The loops over whole blocks have no branches, so that the compiler can vectorise them.

namespace joulie::core {
namespace {

// Marks are written and read eight at a time, as the bytes of a word.
static_assert(std::endian::native == std::endian::little);
constexpr uint64_t kEachByte = 0x0101010101010101;

/// Writes a byte of 1 or 0 for each bit.
JOULIE_VECTORISED_WIDE void write_marks(std::span<const joulie_node_block> blocks, uint8_t* __restrict marks) {
    for (const joulie_node_block block : blocks) {
#pragma GCC unroll 1
        for (size_t i = 0; i < 8; ++i) {
            const uint64_t bit_in_own_byte = (block.nodes >> 8 * i & 0xffU) * kEachByte & 0x8040201008040201U;
            const uint64_t eight = (bit_in_own_byte + 0x7f * kEachByte) >> 7U & kEachByte;
            std::memcpy(marks + 8 * i, &eight, 8);
        }
        marks += kBlock;
    }
}

JOULIE_VECTORISED_WIDE uint64_t read_marks(const uint8_t* marks) {
    uint64_t nodes = 0;
#pragma GCC unroll 1
    for (size_t i = 0; i < kBlock; i += 8) {
        uint64_t eight = 0;
        std::memcpy(&eight, marks + i, 8);
        nodes |= (eight & kEachByte) * 0x0102040810204080U >> 56U << i;
    }
    return nodes;
}

constexpr uint32_t kBlocksAtOnce = 16;

/// Writes the nodes that the pod may use and that may have room, for `size` blocks. It tells whether there are any.
JOULIE_VECTORISED_WIDE bool find_candidates(const Search& search, size_t first, size_t size,
                                            uint64_t* __restrict words) {
    const auto [cores, memory, gpus] = search.may_fit.sets;
    const uint64_t* open = search.table.open().words();
    const uint64_t* matching = search.constraint.matching.words();
    const uint64_t* excluded = search.excluded.words();
    const uint64_t* peers = search.constraint.peers ? search.constraint.peers->words() : excluded;
    uint64_t any = 0;
    for (size_t i = first; i < first + size; ++i)
        any |= words[i - first] = cores[i] & memory[i] & gpus[i] & open[i] & matching[i] & ~(excluded[i] | peers[i]);
    return any != 0;
}

JOULIE_VECTORISED_WIDE uint64_t with_room(const Search& search, size_t first) {
    const float* cores = search.table.view.free_cpu_cores + first;
    const float* gib = search.table.view.free_memory_gib + first;
    const float* gpus = search.largest_gpu_request + first;
    const ColumnResources asked = search.request;
    return bits_where([&](size_t i) {
        return int{cores[i] >= asked.cpu_cores} & int{gib[i] >= asked.memory_gib} & int{gpus[i] >= asked.gpus};
    });
}

uint32_t count_bits(uint64_t bits) { return static_cast<uint32_t>(std::popcount(bits)); }

/// Gives the position of the bit that has `rank` set bits below it.
uint32_t nth_bit(uint64_t bits, uint32_t rank) {
    uint32_t position = 0;
    for (uint32_t step = kBlock / 2; step > 0; step /= 2)
        position += step * uint32_t{count_bits(bits << (kBlock - position - step)) <= rank};
    return position;
}

/// Turns a float's bits into an integer of the same order, and back. Compilers do not vectorise a maximum of floats.
int32_t ordered(int32_t bits) { return bits ^ (bits >> 31 & INT32_MAX); }

/// Gives the highest total. A score out of range makes its total infinity, and an unmarked node's is minus infinity.
JOULIE_VECTORISED_WIDE float add_marked(size_t blocks, const uint8_t* __restrict marks, const float* __restrict scores,
                                        float weight, bool is_first, float* __restrict totals) {
    int32_t highest = INT32_MIN;
    for (size_t i = 0; i < blocks * kBlock; ++i) {
        const float score = scores[i], before = totals[i];
        const float sum = std::abs(score - 50) <= 51 ? (is_first ? 0 : before) + weight * score : INFINITY;
        totals[i] = marks[i] != 0 ? sum : -INFINITY;
        highest = std::max(highest, ordered(std::bit_cast<int32_t>(totals[i])));
    }
    return std::bit_cast<float>(ordered(highest));
}

JOULIE_VECTORISED_WIDE void find_equal(const float* totals, float wanted, std::span<uint64_t> words) {
    for (uint64_t& word : words) {
        word = bits_where([&](size_t i) { return totals[i] == wanted; });
        totals += kBlock;
    }
}

}  // namespace

uint32_t FeasibleNodes::take_blocks(const Search& search, uint32_t node, uint32_t end) {
    const uint32_t end_block = (end + kBlock - 1) / kBlock, wanted = search.wanted;
    joulie_node_block* next = &blocks_[size_];
    uint32_t count = count_, block = node / kBlock;
    for (uint64_t passed = lowest_bits(node % kBlock); block < end_block && count < wanted; passed = 0) {
        std::array<uint64_t, kBlocksAtOnce> words;
        const uint32_t first = block, size = std::min(kBlocksAtOnce, end_block - first);
        if (!find_candidates(search, first, size, words.data())) {
            block += size;
            continue;
        }
        words[0] &= ~passed;
        if (end / kBlock < first + size) words[size - 1] &= lowest_bits(end % kBlock);
        for (; block < first + size && count < wanted; ++block) {
            uint64_t nodes = words[block - first];
            if (!search.may_fit.is_exact && nodes != 0) nodes &= with_room(search, size_t{block} * kBlock);
            *next = {nodes, block * kBlock};
            next += nodes != 0 ? 1 : 0;
            count += count_bits(nodes);
        }
    }
    size_ = static_cast<uint32_t>(next - blocks_.data());
    count_ = count;
    return block * kBlock;
}

void FeasibleNodes::lay_out(uint32_t from) {
    write_marks(blocks().subspan(from), marks_.data() + size_t{from} * kBlock);
    ranges_.clear();
    for (size_t block = from, start = from; block < size_; ++block) {
        const uint32_t first = blocks_[start].first, end = blocks_[block].first + kBlock;
        if (block + 1 < size_ && blocks_[block + 1].first == end) continue;
        const uint32_t count = std::min(end, table_size_) - first;
        ranges_.push_back(
            {{sizeof(joulie_candidates), first, count, &marks_[start * kBlock]}, &scores_[start * kBlock]});
        start = block + 1;
    }
}

void FeasibleNodes::filter_blocks(uint32_t from) {
    lay_out(from);
    for (const NodeRange& range : ranges_) filter(range.nodes);
    for (size_t block = from, end = std::exchange(size_, from); block < end; ++block) {
        const uint64_t refused = blocks_[block].nodes & ~read_marks(&marks_[block * kBlock]);
        if (refused != 0) {
            filtered = true;
            count_ -= count_bits(refused);
            blocks_[block].nodes ^= refused;
        }
        if (blocks_[block].nodes != 0) blocks_[size_++] = blocks_[block];
    }
}

uint32_t FeasibleNodes::drop_surplus(uint32_t wanted) {
    joulie_node_block& block = blocks_[size_ - 1];
    const uint32_t last = nth_bit(block.nodes, count_bits(block.nodes) - (std::exchange(count_, wanted) - wanted) - 1);
    block.nodes &= lowest_bits(last + 1);
    return block.first + last;
}

uint32_t FeasibleNodes::find(const Search& search) {
    if (table_size_ != search.table.size()) {
        table_size_ = search.table.size();
        // A search may meet the block in which it starts twice: for its end, and last for its start.
        const size_t most = search.table.padded_size() + kBlock;
        marks_.resize(most);
        scores_.resize(most);
        totals_.resize(most);
        blocks_.resize(most / kBlock);
        best_.resize(most / kBlock);
    }
    size_ = count_ = 0;
    for (auto [node, end] : {std::pair(search.start, table_size_), std::pair(0U, search.start)}) {
        while (node < end && count_ < search.wanted) {
            const uint32_t from = size_;
            node = take_blocks(search, node, end);
            if (filter) filter_blocks(from);
        }
    }
    if (count_ < search.wanted) return search.start;
    const uint32_t next = drop_surplus(search.wanted) + 1;
    return next < table_size_ ? next : 0;
}

bool FeasibleNodes::add_scores(bool is_first, float weight) {
    highest_total_ = add_marked(size_, marks_.data(), scores_.data(), weight, is_first, totals_.data());
    return highest_total_ != INFINITY;
}

void FeasibleNodes::take_highest_totals() {
    const bool none_is_left = highest_total_ == -INFINITY;
    filtered = filtered || none_is_left;
    find_equal(totals_.data(), none_is_left ? NAN : highest_total_, best());
}

uint32_t FeasibleNodes::pick(uint64_t draw) const {
    const auto best_of = [&](size_t block) { return best_[block] & blocks_[block].nodes; };
    uint32_t ties = 0;
    for (size_t block = 0; block < size_; ++block) ties += count_bits(best_of(block));
    if (ties == 0) return JOULIE_NONE;
    auto rank = static_cast<uint32_t>(draw % ties);
    size_t block = 0;
    for (; rank >= count_bits(best_of(block)); ++block) rank -= count_bits(best_of(block));
    return blocks_[block].first + nth_bit(best_of(block), rank);
}

}  // namespace joulie::core
