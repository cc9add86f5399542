// The scheduler's short cuts against the plain loops: ladders for amounts, levels for points, AVX2 and AVX-512.

#include <gtest/gtest.h>

#include <joulie/random.hpp>
#include <set>

#include "scheduler/ladder.hpp"
#include "scheduler/levels.hpp"
#include "scheduler/x86_blocks.hpp"

namespace joulie::core {
namespace {

TEST(Ladder, HoldsTheNodesWithEachAmountAsRoomChangesAndNodesAndRungsAreAdded) {
    Random random(1);
    // From 1/256 to 65,536, with up to six significant bits: on both sides of every rung.
    const auto amount = [&] {
        return std::ldexp(static_cast<float>(random.below(64)), static_cast<int>(random.below(19)) - 8);
    };
    LargeVector<float> room(size_t{3} * kBlock);
    Ladder ladder(room);
    std::set<float> rungs;
    uint32_t nodes = 0;
    for (int round = 0; round < 8000; ++round) {
        if (round % 50 == 0) ladder.add_node(nodes++);
        const std::array rooms{amount(), std::nextafter(amount(), -1.0F), -1 - amount(), 1e30F};
        ladder.set(static_cast<uint32_t>(random.below(nodes)), rooms[random.below(rooms.size())]);

        const float asked = amount();
        const Ladder::Rung& rung = ladder.rung_for(asked);
        rungs.insert(rung.amount);
        ASSERT_LE(rung.amount, asked);
        ASSERT_TRUE(asked < 0.0625F || asked > 3712 || asked < rung.amount * 1.5F) << asked;
        ASSERT_EQ(rung.nodes.size(), (nodes + kBlock - 1) / kBlock);
        for (uint32_t node = 0; node < rung.nodes.size() * kBlock; ++node)
            ASSERT_EQ((rung.nodes[node / kBlock] & bit_of(node)) != 0, node < nodes && room[node] >= rung.amount);
    }
    EXPECT_EQ(rungs.size(), 255U);
    for (const float exact : {0.0F, 0.0625F, 12.0F, 96.0F, 3712.0F}) EXPECT_EQ(ladder.rung_for(exact).amount, exact);
}

TEST(Levels, LieJustBelowTheirPointsOrSayNothing) {
    BlockLevels block{};
    for (int thousandths = 0; thousandths < 110'000; ++thousandths) {
        const float points = static_cast<float>(thousandths) / 1000;
        block.set(0, points);
        const float rounded = BlockLevels::points_at(block.levels[0]);
        ASSERT_EQ(std::isnan(rounded), points >= 102) << points;
        ASSERT_FALSE(rounded > points + 1e-4F || rounded < points - BlockLevels::kMostError + 1e-4F) << points;
    }
    for (const auto& [points, level] : {std::pair(-3.0F, 255), {NAN, 255}, {1e30F, 0}, {INFINITY, 0}}) {
        block.set(0, points);
        EXPECT_EQ(block.levels[0], level);
    }
}

#ifdef __x86_64__

template <class T>
using Block = std::array<T, kBlock>;

template <class T, class Draw>
Block<T> block_of(Draw draw) {
    Block<T> block;
    for (T& each : block) each = static_cast<T>(draw());
    return block;
}

template <class Kind>
class Blocks : public testing::Test {
protected:
    void SetUp() override {
        if (!Kind::supported()) GTEST_SKIP() << "this processor lacks these instructions";
    }
};

using Kinds = testing::Types<Avx2Blocks, Avx512Blocks>;
TYPED_TEST_SUITE(Blocks, Kinds);

TYPED_TEST(Blocks, FindTheNodesWithRoom) {
    Random random(1);
    const auto amount = [&] { return static_cast<float>(random.below(9)) / 2; };
    size_t found = 0;
    for (int round = 0; round < 500; ++round) {
        const auto cpu = block_of<float>([&] { return amount() - 0.5F; });
        const auto memory = block_of<float>(amount), gpus = block_of<float>(amount);
        const BlockRoom room{cpu.data(), memory.data(), gpus.data()};
        const Demand demand{amount(), amount(), amount()};
        uint64_t nodes = 0;
        for (uint32_t i = 0; i < kBlock; ++i) nodes |= demand.within({cpu[i], memory[i], gpus[i]}) ? bit_of(i) : 0;
        ASSERT_EQ(PlainBlocks::with_room(room, demand), nodes);
        ASSERT_EQ(TypeParam::with_room(room, demand), nodes);
        found += static_cast<size_t>(std::popcount(nodes));
    }
    EXPECT_GT(found, 1000U);
}

template <class Kind>
void expect_marks_and_places(uint64_t nodes) {
    Block<uint8_t> marks;
    Kind::mark(nodes, marks.data());
    EXPECT_EQ(Kind::marked(marks.data()), nodes);
    uint32_t rank = 0;
    for (uint32_t place = 0; place < kBlock; ++place) {
        ASSERT_EQ(marks[place], nodes >> place & 1U);
        if (marks[place] == 0) continue;
        ASSERT_EQ(Kind::place_of(nodes, rank++), place);
    }
}

TYPED_TEST(Blocks, MarkAndCountTheNodesOfASet) {
    Random random(1);
    for (int round = 0; round < 500; ++round) {
        const uint64_t nodes = random.bits();
        expect_marks_and_places<PlainBlocks>(nodes);
        expect_marks_and_places<TypeParam>(nodes);
    }
}

TYPED_TEST(Blocks, FindTheLeastByteOfASet) {
    Random random(1);
    for (int round = 0; round < 2000; ++round) {
        const auto levels = block_of<uint8_t>([&] { return random.below(256); });
        uint64_t nodes = random.bits();
        for (int thinned = round % 8; thinned > 0; --thinned) nodes &= random.bits();
        uint8_t least = UINT8_MAX;
        for (uint32_t i = 0; i < kBlock; ++i) least = (nodes & bit_of(i)) != 0 ? std::min(least, levels[i]) : least;
        ASSERT_EQ(PlainBlocks::least(nodes, levels.data()), least);
        ASSERT_EQ(TypeParam::least(nodes, levels.data()), least);
    }
}

/// The highest bits of a marked node's score, the leaders, and the nodes that have those bits.
template <class Kind>
auto best_of(const Block<uint8_t>& marks, const Block<float>& scores) {
    Leaders leaders{};
    Kind::lead(Kind::marked(marks.data()), scores.data(), leaders);
    const uint32_t highest = Kind::highest({&leaders, 1});
    EXPECT_TRUE(Kind::reaches(leaders, highest));
    Leaders raised = leaders;
    Kind::lead(0, scores.data(), raised);
    EXPECT_EQ(raised, leaders);
    // A negative score has the highest bits, but the others reach it.
    if (!std::signbit(std::bit_cast<float>(highest))) {
        EXPECT_TRUE(Kind::reaches(leaders, highest / 2));
        EXPECT_FALSE(Kind::reaches(leaders, highest + 1));
    }
    return std::tuple(highest, leaders, Kind::at_least(scores.data(), highest));
}

/// What two scorers' scores come to, if each is in range.
template <class Kind>
auto ranked(const Block<uint8_t>& marks, const Block<float>& first, const Block<float>& second) {
    Block<float> totals{};
    const bool tame = Kind::template add<true>(1, marks.data(), first.data(), 0.3F, totals.data()) &&
                      Kind::template add<false>(1, marks.data(), second.data(), 5, totals.data());
    return tame ? std::optional(std::pair(totals, best_of<Kind>(marks, totals))) : std::nullopt;
}

TYPED_TEST(Blocks, GiveTheSameTotalsAndRefuseTheSameScores) {
    Random random(1);
    constexpr std::array kEdges{-1.0F, -1.001F, -0.0F, 101.0F, 101.001F, INFINITY, -INFINITY, NAN, -NAN};
    const auto score = [&] {
        return random.chance(0.02) ? kEdges[random.below(kEdges.size())] : 12.3F * static_cast<float>(random.below(9));
    };
    int refused = 0;
    for (int round = 0; round < 1000; ++round) {
        const auto marks = block_of<uint8_t>([&] { return random.below(2); });
        const auto first = block_of<float>(score), second = block_of<float>(score);
        const auto plain = ranked<PlainBlocks>(marks, first, second);
        ASSERT_EQ(ranked<TypeParam>(marks, first, second), plain);
        ASSERT_EQ(best_of<TypeParam>(marks, first), best_of<PlainBlocks>(marks, first));
        refused += plain ? 0 : 1;
    }
    EXPECT_GT(refused, 200);
    EXPECT_LT(refused, 800);
}

#endif

}  // namespace
}  // namespace joulie::core
