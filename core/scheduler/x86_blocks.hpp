// What blocks.hpp does, for AVX2 and AVX-512. All give the same bits.
#pragma once

#include "scheduler/blocks.hpp"

#ifdef __x86_64__

#include <immintrin.h>

namespace joulie::core {

#define JOULIE_AVX2 gnu::target("avx2,bmi,bmi2,popcnt")

// NOLINTBEGIN(portability-simd-intrinsics): compilers need twice the instructions to go between floats and bits.
struct Avx2Blocks {
    using Floats = float __attribute__((vector_size(32)));

    static bool supported() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"); }

    [[JOULIE_AVX2]] static uint64_t with_room(const BlockRoom& room, Demand demand) {
        return ~bits_of(lacks_32(room, demand, 0), lacks_32(room, demand, 32));
    }

    [[JOULIE_AVX2]] static void mark(uint64_t nodes, uint8_t* marks) {
        const __m256i one = _mm256_set1_epi8(1);
        _mm256_storeu_si256(reinterpret_cast<__m256i*>(marks), _mm256_min_epu8(own_bits_32(nodes, 0), one));
        _mm256_storeu_si256(reinterpret_cast<__m256i*>(marks + 32), _mm256_min_epu8(own_bits_32(nodes, 32), one));
    }

    [[JOULIE_AVX2]] static uint64_t marked(const uint8_t* marks) {
        return bits_of(_mm256_slli_epi16(load(marks), 7), _mm256_slli_epi16(load(marks + 32), 7));
    }

    [[JOULIE_AVX2]] static uint32_t place_of(uint64_t nodes, uint32_t rank) {
        return static_cast<uint32_t>(_tzcnt_u64(_pdep_u64(uint64_t{1} << rank, nodes)));
    }

    template <bool kFirst>
    [[JOULIE_AVX2]] static bool add(size_t blocks, const uint8_t* marks, const float* scores, float weight,
                                    float* totals) {
        // As signed integers, large scores and NaNs have the highest bits; as unsigned ones, negative scores have.
        __m256i above = _mm256_setzero_si256();
        __m256i below = above;
        for (size_t block = 0; block < blocks; ++block, marks += kBlock, scores += kBlock, totals += kBlock) {
#pragma GCC unroll 8
            for (size_t i = 0; i < kBlock; i += 8) {
                const __m256i score = marked_8(marks + i, scores + i);
                above = _mm256_max_epi32(above, score);
                below = _mm256_max_epu32(below, score);
                __m256 total = _mm256_castsi256_ps(_mm256_max_epi32(score, _mm256_setzero_si256())) * weight;
                if (!kFirst) total += _mm256_loadu_ps(totals + i);
                _mm256_storeu_ps(totals + i, total);
            }
        }
        const __m256i most = _mm256_set1_epi32(std::bit_cast<int32_t>(kMostScore));
        const __m256i least = _mm256_set1_epi32(std::bit_cast<int32_t>(kLeastScore));
        const __m256i beyond = (_mm256_max_epi32(above, most) ^ most) | (_mm256_max_epu32(below, least) ^ least);
        return _mm256_testz_si256(beyond, beyond) != 0;
    }

    [[JOULIE_AVX2]] static void lead(uint64_t nodes, const float* scores, Leaders& leaders) {
        const __m256i lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
        __m256i most = load(&leaders);
#pragma GCC unroll 8
        for (int i = 0; i < static_cast<int>(kBlock); i += 8) {
            const __m256i half = _mm256_set1_epi32(static_cast<int32_t>(nodes >> (i & 32)));
            const __m256i at_top = _mm256_sllv_epi32(half, _mm256_sub_epi32(_mm256_set1_epi32(31 - i % 32), lanes));
            most = _mm256_max_epu32(most, load(scores + i) & _mm256_srai_epi32(at_top, 31));
        }
        _mm256_storeu_si256(reinterpret_cast<__m256i*>(&leaders), most);
    }

    [[JOULIE_AVX2]] static uint32_t least(uint64_t nodes, const uint8_t* bytes) {
        const __m256i both = _mm256_min_epu8(kept_32(nodes, bytes, 0), kept_32(nodes, bytes, 32));
        const __m128i half = _mm_min_epu8(_mm256_castsi256_si128(both), _mm256_extracti128_si256(both, 1));
        return static_cast<uint8_t>(_mm_cvtsi128_si32(_mm_minpos_epu16(_mm_min_epu8(half, _mm_srli_epi16(half, 8)))));
    }

    [[JOULIE_AVX2]] static uint32_t highest(std::span<const Leaders> blocks) {
        __m256i eight = _mm256_setzero_si256();
        for (const Leaders& leaders : blocks) eight = _mm256_max_epu32(eight, load(&leaders));
        __m128i four = _mm_max_epu32(_mm256_castsi256_si128(eight), _mm256_extracti128_si256(eight, 1));
        four = _mm_max_epu32(four, _mm_shuffle_epi32(four, 0b01001110));
        return static_cast<uint32_t>(_mm_cvtsi128_si32(_mm_max_epu32(four, _mm_shuffle_epi32(four, 0b10110001))));
    }

    [[JOULIE_AVX2]] static bool reaches(const Leaders& leaders, uint32_t bits) {
        return _mm256_movemask_epi8(
                   _mm256_cmpgt_epi32(_mm256_set1_epi32(static_cast<int32_t>(bits)), load(&leaders))) != -1;
    }

    [[JOULIE_AVX2]] static uint64_t at_least(const float* scores, uint32_t bits) {
        const __m256i wanted = _mm256_set1_epi32(static_cast<int32_t>(bits));
        return ~bits_of(less_32(scores, wanted), less_32(scores + 32, wanted));
    }

private:
    [[JOULIE_AVX2]] static __m256i load(const void* from) {
        return _mm256_loadu_si256(static_cast<const __m256i*>(from));
    }
    /// From the top bit of each byte.
    [[JOULIE_AVX2]] static uint64_t bits_of(__m256i low, __m256i high) {
        return static_cast<uint32_t>(_mm256_movemask_epi8(low)) |
               uint64_t{static_cast<uint32_t>(_mm256_movemask_epi8(high))} << 32U;
    }
    /// The outcomes of four comparisons of floats, in a byte each.
    [[JOULIE_AVX2]] static __m256i bytes_of(__m256i a, __m256i b, __m256i c, __m256i d) {
        const __m256i packed = _mm256_packs_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
        return _mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
    }

    // Each covers as many nodes as its name says.

    /// A byte for each, which is zero unless the node is in the set.
    [[JOULIE_AVX2]] static __m256i own_bits_32(uint64_t nodes, int64_t i) {
        constexpr int64_t kEach = 0x0101010101010101;
        const int64_t first = i / 8 * kEach;
        const __m256i spread =
            _mm256_shuffle_epi8(_mm256_set1_epi64x(static_cast<int64_t>(nodes)),
                                _mm256_setr_epi64x(first, first + kEach, first + 2 * kEach, first + 3 * kEach));
        return spread & _mm256_set1_epi64x(static_cast<int64_t>(0x8040201008040201U));
    }
    /// 255 for those that are not in the set.
    [[JOULIE_AVX2]] static __m256i kept_32(uint64_t nodes, const uint8_t* bytes, int64_t i) {
        return _mm256_cmpeq_epi8(own_bits_32(nodes, i), _mm256_setzero_si256()) | load(bytes + i);
    }
    [[JOULIE_AVX2]] static __m256i below_8(const float* room, float wanted) {
        return _mm256_castps_si256(_mm256_cmp_ps(_mm256_set1_ps(wanted), _mm256_loadu_ps(room), _CMP_NLE_UQ));
    }
    [[JOULIE_AVX2]] static __m256i lacks_8(const BlockRoom& room, Demand demand, size_t i) {
        return below_8(room.cpu_cores + i, demand.cpu_cores) | below_8(room.memory_gib + i, demand.memory_gib) |
               below_8(room.gpus + i, demand.gpus);
    }
    [[JOULIE_AVX2]] static __m256i lacks_32(const BlockRoom& room, Demand demand, size_t i) {
        return bytes_of(lacks_8(room, demand, i), lacks_8(room, demand, i + 8), lacks_8(room, demand, i + 16),
                        lacks_8(room, demand, i + 24));
    }
    /// Zero for the nodes that are not marked.
    [[JOULIE_AVX2]] static __m256i marked_8(const uint8_t* marks, const float* scores) {
        return _mm256_sign_epi32(load(scores), _mm256_cvtepu8_epi32(_mm_loadu_si64(marks)));
    }
    [[JOULIE_AVX2]] static __m256i less_32(const float* scores, __m256i wanted) {
        return bytes_of(_mm256_cmpgt_epi32(wanted, load(scores)), _mm256_cmpgt_epi32(wanted, load(scores + 8)),
                        _mm256_cmpgt_epi32(wanted, load(scores + 16)), _mm256_cmpgt_epi32(wanted, load(scores + 24)));
    }
};

#define JOULIE_AVX512 gnu::target("avx512f,avx512bw,avx2,bmi,bmi2,popcnt")

/// Its comparisons give sets at once.
struct Avx512Blocks : Avx2Blocks {
    using Floats = float __attribute__((vector_size(64)));

    static bool supported() { return __builtin_cpu_supports("avx512bw") && Avx2Blocks::supported(); }

    [[JOULIE_AVX512]] static void mark(uint64_t nodes, uint8_t* marks) {
        _mm512_storeu_si512(marks, _mm512_maskz_set1_epi8(nodes, 1));
    }

    [[JOULIE_AVX512]] static uint64_t marked(const uint8_t* marks) {
        return _mm512_test_epi8_mask(_mm512_loadu_si512(marks), _mm512_set1_epi8(1));
    }

    [[JOULIE_AVX512]] static void lead(uint64_t nodes, const float* scores, Leaders& leaders) {
        __m512i most = _mm512_maskz_mov_epi32(nodes, _mm512_loadu_si512(scores));
#pragma GCC unroll 4
        for (size_t i = 16; i < kBlock; i += 16)
            most = _mm512_mask_max_epu32(most, nodes >> i, most, _mm512_loadu_si512(scores + i));
        const __m256i eight = _mm256_max_epu32(_mm512_maskz_extracti64x4_epi64(0xff, most, 0),
                                               _mm512_maskz_extracti64x4_epi64(0xff, most, 1));
        auto* const all = reinterpret_cast<__m256i*>(&leaders);
        _mm256_storeu_si256(all, _mm256_max_epu32(_mm256_loadu_si256(all), eight));
    }

    [[JOULIE_AVX512]] static uint64_t at_least(const float* scores, uint32_t bits) {
        const __m512i wanted = _mm512_set1_epi32(static_cast<int32_t>(bits));
        uint64_t nodes = 0;
#pragma GCC unroll 4
        for (size_t i = 0; i < kBlock; i += 16)
            nodes |= uint64_t{_mm512_cmple_epi32_mask(wanted, _mm512_loadu_si512(scores + i))} << i;
        return nodes;
    }
};
// NOLINTEND(portability-simd-intrinsics)

}  // namespace joulie::core

#endif
