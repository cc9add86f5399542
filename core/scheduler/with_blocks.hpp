// Chooses among the kinds of blocks.
#pragma once

#include "scheduler/x86_blocks.hpp"

namespace joulie::core {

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

inline uint32_t count_of(uint64_t nodes) { return static_cast<uint32_t>(std::popcount(nodes)); }

}  // namespace joulie::core
