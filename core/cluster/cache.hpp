// The nodes and pods of a large cluster outgrow the processor's caches, and events visit them at random. Without the
// aids here, a run would spend most of its time waiting for memory.
#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <functional>
#include <memory_resource>
#include <span>
#include <vector>

namespace joulie::core {

/// Asks for all of the objects at once, so that the waits for their parts overlap with each other and with other work.
/// GCC drops the calls of a function that only prefetches, so every such function must be inlined.
template <class T>
[[gnu::always_inline]] inline void prefetch(std::span<T> objects) {
    constexpr size_t kCacheLine = 64;
    const char* const bytes = reinterpret_cast<const char*>(objects.data());
    for (size_t offset = 0; offset < objects.size_bytes() + kCacheLine - 1; offset += kCacheLine)
        __builtin_prefetch(bytes + offset);
}

/// Several owners keep a record for each node. This asks for all of one node's records at once.
class NodePrefetcher {
public:
    /// `records` has a record for each node, and must outlive this.
    template <class Records>
    void add(const Records& records) {
        owners_.emplace_back([&records](uint32_t node) { return std::as_bytes(std::span(&records[node], 1)); });
    }

    [[gnu::always_inline]] void operator()(uint32_t node) const {
        for (const auto& record_of : owners_) prefetch(record_of(node));
    }

private:
    std::vector<std::function<std::span<const std::byte>(uint32_t)>> owners_;
};

/// Puts large arrays on large pages, whose addresses the processor seldom has to look up.
class LargePages final : public std::pmr::memory_resource {
    static constexpr size_t kPage = size_t{2} << 20U;

    static size_t unit_for(size_t bytes, size_t alignment) { return bytes >= kPage / 4 ? kPage : alignment; }

    void* do_allocate(size_t bytes, size_t alignment) override {
        const size_t unit = unit_for(bytes, alignment);
        const size_t rounded = (bytes + unit - 1) / unit * unit;
        void* const memory = ::operator new (rounded, std::align_val_t{unit});
        if (unit == kPage) madvise(memory, rounded, MADV_HUGEPAGE);
        return memory;
    }
    void do_deallocate(void* memory, size_t bytes, size_t alignment) override {
        ::operator delete (memory, std::align_val_t{unit_for(bytes, alignment)});
    }
    bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

}  // namespace joulie::core
