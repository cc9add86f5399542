// Sets of nodes.
#pragma once

#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace joulie::core {

/// Costs only as much as it holds, and keeps the order of insertion.
class NodeSet {
public:
    [[gnu::always_inline]] void insert(uint32_t node) {
        if (node / 64 >= member_.size()) [[unlikely]]
            grow(node);
        uint64_t& word = member_[node / 64];
        const uint64_t bit = uint64_t{1} << node % 64;
        if ((word & bit) != 0) [[unlikely]]
            return;
        word |= bit;
        nodes_.push_back(node);
    }

    bool empty() const { return nodes_.empty(); }

    /// Empties the set. The result lives until the next call, and the set may be filled again meanwhile.
    const std::vector<uint32_t>& take() {
        taken_.clear();
        taken_.swap(nodes_);
        for (const uint32_t node : taken_) member_[node / 64] = 0;
        return taken_;
    }

private:
    [[gnu::noinline]] void grow(uint32_t node) { member_.resize(node / 64 + 1); }

    std::vector<uint64_t> member_;
    std::vector<uint32_t> nodes_;
    std::vector<uint32_t> taken_;
};

/// For a set that grows large: it is given in the order of the nodes, in which that reads memory faster.
class NodeFlags {
public:
    /// Before any node up to `count` is inserted.
    void reserve(size_t count) { words_.resize((count + 63) / 64); }

    void insert(uint32_t node) { insert_if(node, true); }
    void insert_if(uint32_t node, bool wanted) {
        words_[node / 64] |= uint64_t{wanted} << node % 64;
        any_ |= wanted;
    }

    /// As in `NodeSet`.
    const std::vector<uint32_t>& take() {
        taken_.clear();
        if (!std::exchange(any_, false)) return taken_;
        for (uint32_t word = 0; word < words_.size(); ++word) {
            for (uint64_t bits = std::exchange(words_[word], 0); bits != 0; bits &= bits - 1) {
                taken_.push_back(64 * word + static_cast<uint32_t>(std::countr_zero(bits)));
            }
        }
        return taken_;
    }

private:
    std::vector<uint64_t> words_;
    std::vector<uint32_t> taken_;
    bool any_ = false;
};

}  // namespace joulie::core
