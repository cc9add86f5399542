// What the scheduler does with blocks of nodes, in plain C++ and for AVX2. Both give the same bits.
// A set of a block's nodes is a word, with a bit for each.
#pragma once

#include <cstring>

#include "scheduler/grades.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace joulie::core {

// These point at a block's first node.
struct BlockRoom {
    const float *cpu_cores, *memory_gib, *gpus;
};
struct Access {
    const uint8_t *open, *allowed;
};

/// The highest bits of a block's scores, among every eighth node.
using Leaders = std::array<uint32_t, 8>;

/// Scores may stray this far outside 0 to 100.
inline constexpr float kLeastScore = -1;
inline constexpr float kMostScore = 101;

struct PlainBlocks {
    static uint64_t feasible(const BlockRoom& room, Demand demand, Access access) {
        return where([&](size_t i) {
            return both(both(room.cpu_cores[i] >= demand.cpu_cores, room.memory_gib[i] >= demand.memory_gib),
                        both(room.gpus[i] >= demand.gpus, (access.open[i] & access.allowed[i]) != 0));
        });
    }

    static uint64_t feasible(const BlockGrades& room, Grades demand, Access access) {
        return where([&](size_t i) {
            return both(both(room.cpu[i] >= demand.cpu, room.memory[i] >= demand.memory),
                        both(room.gpus[i] >= demand.gpus, (access.open[i] & access.allowed[i]) != 0));
        });
    }

    /// As plugins take a set: a byte of 1 or 0 for each node.
    static void mark(uint64_t nodes, uint8_t* marks) {
        for (size_t i = 0; i < kBlock; i += 8, nodes >>= 8U) {
            const uint64_t own_bits = (nodes & 0xffU) * kEachByte & 0x8040201008040201U;
            const uint64_t bytes = (own_bits + 0x7f * kEachByte) >> 7U & kEachByte;
            std::memcpy(marks + i, &bytes, sizeof bytes);
        }
    }

    static uint64_t marked(const uint8_t* marks) {
        static_assert(std::endian::native == std::endian::little);
        uint64_t nodes = 0;
        for (size_t i = 0; i < kBlock; i += 8) {
            uint64_t bytes = 0;
            std::memcpy(&bytes, marks + i, sizeof bytes);
            nodes |= (bytes & kEachByte) * 0x0102040810204080U >> 56U << i;
        }
        return nodes;
    }

    /// The place of the node that has `rank` others before it.
    static uint32_t place_of(uint64_t nodes, uint32_t rank) {
        for (; rank > 0; --rank) nodes &= nodes - 1;
        return static_cast<uint32_t>(std::countr_zero(nodes));
    }

    /// Adds the marked nodes' weighted scores to their totals, or with `kFirst` to zero. False if such a score is out
    /// of range.
    template <bool kFirst>
    static bool add(size_t blocks, const uint8_t* __restrict marks, const float* __restrict scores, float weight,
                    float* __restrict totals) {
        int wild = 0;
        for (size_t i = 0; i < blocks * kBlock; ++i) {
            const auto score = std::bit_cast<float>(std::bit_cast<int32_t>(scores[i]) & -marks[i]);
            wild |= static_cast<int>(!(score >= kLeastScore && score <= kMostScore));
            totals[i] = weight * (score > 0 ? score : 0) + (kFirst ? 0 : totals[i]);
        }
        return wild == 0;
    }

    /// The highest bits of a marked node's score, over all blocks. Floats that are not negative order as their bits do,
    /// and the others have higher bits.
    static uint32_t highest(size_t blocks, const uint8_t* marks, const float* scores, Leaders* leaders) {
        uint32_t most = 0;
        for (size_t block = 0; block < blocks; ++block, marks += kBlock, scores += kBlock) {
            Leaders own{};
            for (size_t i = 0; i < kBlock; i += own.size()) {
                for (size_t lane = 0; lane < own.size(); ++lane)
                    own[lane] =
                        std::max(own[lane], std::bit_cast<uint32_t>(scores[i + lane]) & -uint32_t{marks[i + lane]});
            }
            leaders[block] = own;
            most = std::max(most, std::ranges::max(own));
        }
        return most;
    }

    static bool holds(const Leaders& leaders, uint32_t bits) { return std::ranges::count(leaders, bits) > 0; }

    static uint64_t equal_to(const float* scores, uint32_t bits) {
        return where([&](size_t i) { return std::bit_cast<uint32_t>(scores[i]) == bits; });
    }

private:
    static constexpr uint64_t kEachByte = 0x0101010101010101U;

    /// Without a branch, so that loops vectorise.
    static bool both(bool a, bool b) { return (static_cast<int>(a) & static_cast<int>(b)) != 0; }

    template <class Test>
    static uint64_t where(Test test) {
        std::array<uint8_t, kBlock> marks;
        for (size_t i = 0; i < kBlock; ++i) marks[i] = test(i) ? 1 : 0;
        return marked(marks.data());
    }
};

#ifdef __x86_64__

#define JOULIE_AVX2 gnu::target("avx2,bmi,bmi2,popcnt")

// NOLINTBEGIN(portability-simd-intrinsics): compilers need twice the instructions to go between floats and bits.
struct Avx2Blocks {
    static bool supported() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"); }

    template <class Room, class Wanted>
    [[JOULIE_AVX2]] static uint64_t feasible(const Room& room, Wanted demand, Access access) {
        return ~bits_of(lacks_32(room, demand, 0) | shut_32(access, 0),
                        lacks_32(room, demand, 32) | shut_32(access, 32));
    }

    [[JOULIE_AVX2]] static void mark(uint64_t nodes, uint8_t* marks) {
        constexpr int64_t kEach = 0x0101010101010101;
        const __m256i word = _mm256_set1_epi64x(static_cast<int64_t>(nodes));
        const __m256i own_bit = _mm256_set1_epi64x(static_cast<int64_t>(0x8040201008040201U));
        const __m256i one = _mm256_set1_epi8(1);
        const __m256i low = _mm256_shuffle_epi8(word, _mm256_setr_epi64x(0, kEach, 2 * kEach, 3 * kEach));
        const __m256i high = _mm256_shuffle_epi8(word, _mm256_setr_epi64x(4 * kEach, 5 * kEach, 6 * kEach, 7 * kEach));
        _mm256_storeu_si256(reinterpret_cast<__m256i*>(marks), _mm256_min_epu8(low & own_bit, one));
        _mm256_storeu_si256(reinterpret_cast<__m256i*>(marks + 32), _mm256_min_epu8(high & own_bit, one));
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

    [[JOULIE_AVX2]] static uint32_t highest(size_t blocks, const uint8_t* marks, const float* scores,
                                            Leaders* leaders) {
        __m256i most = _mm256_setzero_si256();
        for (size_t block = 0; block < blocks; ++block, marks += kBlock, scores += kBlock) {
            __m256i own = marked_8(marks, scores);
#pragma GCC unroll 8
            for (size_t i = 8; i < kBlock; i += 8) own = _mm256_max_epu32(own, marked_8(marks + i, scores + i));
            _mm256_storeu_si256(reinterpret_cast<__m256i*>(leaders + block), own);
            most = _mm256_max_epu32(most, own);
        }
        __m128i four = _mm_max_epu32(_mm256_castsi256_si128(most), _mm256_extracti128_si256(most, 1));
        four = _mm_max_epu32(four, _mm_shuffle_epi32(four, 0b01001110));
        return static_cast<uint32_t>(_mm_cvtsi128_si32(_mm_max_epu32(four, _mm_shuffle_epi32(four, 0b10110001))));
    }

    [[JOULIE_AVX2]] static bool holds(const Leaders& leaders, uint32_t bits) {
        return _mm256_movemask_epi8(
                   _mm256_cmpeq_epi32(_mm256_set1_epi32(static_cast<int32_t>(bits)), load(&leaders))) != 0;
    }

    [[JOULIE_AVX2]] static uint64_t equal_to(const float* scores, uint32_t bits) {
        const __m256i wanted = _mm256_set1_epi32(static_cast<int32_t>(bits));
        return bits_of(equal_32(scores, wanted), equal_32(scores + 32, wanted));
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

    [[JOULIE_AVX2]] static __m256i shut_32(Access access, size_t i) {
        return _mm256_cmpeq_epi8(load(access.open + i) & load(access.allowed + i), _mm256_setzero_si256());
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
    [[JOULIE_AVX2]] static __m256i lacks_32(const BlockGrades& room, Grades demand, size_t i) {
        return _mm256_cmpgt_epi8(_mm256_set1_epi8(demand.cpu), load(&room.cpu[i])) |
               _mm256_cmpgt_epi8(_mm256_set1_epi8(demand.memory), load(&room.memory[i])) |
               _mm256_cmpgt_epi8(_mm256_set1_epi8(demand.gpus), load(&room.gpus[i]));
    }
    /// Zero for the nodes that are not marked.
    [[JOULIE_AVX2]] static __m256i marked_8(const uint8_t* marks, const float* scores) {
        return _mm256_sign_epi32(load(scores), _mm256_cvtepu8_epi32(_mm_loadu_si64(marks)));
    }
    [[JOULIE_AVX2]] static __m256i equal_32(const float* scores, __m256i wanted) {
        return bytes_of(_mm256_cmpeq_epi32(wanted, load(scores)), _mm256_cmpeq_epi32(wanted, load(scores + 8)),
                        _mm256_cmpeq_epi32(wanted, load(scores + 16)), _mm256_cmpeq_epi32(wanted, load(scores + 24)));
    }
};
// NOLINTEND(portability-simd-intrinsics)

#endif

}  // namespace joulie::core
