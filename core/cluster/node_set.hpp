// Sets of nodes.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace joulie::core {

using std::size_t;

/// Nodes are searched in blocks of this many, which is a word of bits.
inline constexpr uint32_t kBlock = 64;

inline uint64_t lowest_bits(uint32_t count) { return count > 0 ? ~uint64_t{0} >> (64 - count) : 0; }

template <class Visit>
void for_each_bit(uint64_t mask, Visit visit) {
    for (; mask != 0; mask &= mask - 1) visit(static_cast<uint32_t>(std::countr_zero(mask)));
}

/// A bit for each node.
class NodeBits {
public:
    /// Gives the set of the first `count` nodes.
    static NodeBits first(size_t count) {
        NodeBits nodes;
        nodes.words_.assign(count / kBlock, ~uint64_t{0});
        if (count % kBlock != 0) nodes.words_.push_back(lowest_bits(count % kBlock));
        return nodes;
    }

    /// Makes room for so many nodes. The new ones are not in the set.
    void resize(size_t nodes) { words_.resize((nodes + kBlock - 1) / kBlock); }
    size_t capacity() const { return words_.size() * kBlock; }

    bool contains(uint32_t node) const { return (words_[node / kBlock] & bit_of(node)) != 0; }
    void set(uint32_t node, bool member) {
        uint64_t& word = words_[node / kBlock];
        word = member ? word | bit_of(node) : word & ~bit_of(node);
    }
    /// There is a word for each block.
    const uint64_t* words() const { return words_.data(); }
    uint64_t* words() { return words_.data(); }

private:
    static uint64_t bit_of(uint32_t node) { return uint64_t{1} << node % kBlock; }

    std::vector<uint64_t> words_;
};

/// A list of nodes without repeats, in the order of insertion. It costs only as much as it holds.
class NodeSet {
public:
    void insert(uint32_t node) {
        if (node >= members_.capacity()) members_.resize(size_t{node} + 1);
        if (members_.contains(node)) return;
        members_.set(node, true);
        nodes_.push_back(node);
    }

    bool contains(uint32_t node) const { return node < members_.capacity() && members_.contains(node); }
    bool empty() const { return nodes_.empty(); }

    /// Empties the set. The result lives until the next call, and the set may be filled again meanwhile.
    const std::vector<uint32_t>& take() {
        taken_.clear();
        taken_.swap(nodes_);
        for (const uint32_t node : taken_) members_.set(node, false);
        return taken_;
    }

private:
    NodeBits members_;
    std::vector<uint32_t> nodes_;
    std::vector<uint32_t> taken_;
};

}  // namespace joulie::core
