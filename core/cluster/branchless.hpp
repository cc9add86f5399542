// Choices that take no branch, for outcomes that cannot be predicted. GCC would make branches of the plain forms.
#pragma once

#include <bit>
#include <cstdint>

namespace joulie::core {

/// All ones or all zeros, and the compiler cannot tell which.
template <class Word>
[[gnu::always_inline]] inline Word mask_of(bool set) {
    Word mask = -static_cast<Word>(set);
    asm("" : "+r"(mask));
    return mask;
}

template <class Word>
[[gnu::always_inline]] inline Word pick(bool first, Word a, Word b) {
    return b ^ ((a ^ b) & mask_of<Word>(first));
}

template <class T>
[[gnu::always_inline]] inline T* pick(bool first, T* a, T* b) {
    return std::bit_cast<T*>(pick(first, std::bit_cast<uintptr_t>(a), std::bit_cast<uintptr_t>(b)));
}

}  // namespace joulie::core
