// Memory for large arrays that are read at random.
#pragma once

#include <sys/mman.h>

#include <new>
#include <vector>

#include "cluster/prefetch.hpp"

namespace joulie::core {

/// With small pages, nearly every event would miss the cache of address translations, and even a prefetch waits for
/// that. Small arrays get ordinary memory.
template <class T>
struct LargePages {
    using value_type = T;

    LargePages() = default;
    template <class Other>
    explicit LargePages(const LargePages<Other>& /*other*/) {}

    T* allocate(size_t count) {
        const size_t unit = unit_for(count);
        const size_t bytes = (count * sizeof(T) + unit - 1) / unit * unit;
        void* const memory = ::operator new (bytes, std::align_val_t{unit});
        if (unit == kPage) madvise(memory, bytes, MADV_HUGEPAGE);
        return static_cast<T*>(memory);
    }
    void deallocate(T* memory, size_t count) { ::operator delete (memory, std::align_val_t{unit_for(count)}); }

    bool operator==(const LargePages& /*other*/) const = default;

private:
    static constexpr size_t kPage = size_t{2} << 20U;

    static size_t unit_for(size_t count) { return count * sizeof(T) >= kPage / 4 ? kPage : kCacheLine; }
};

/// Starts on a cache line.
template <class T>
using LargeVector = std::vector<T, LargePages<T>>;

}  // namespace joulie::core
