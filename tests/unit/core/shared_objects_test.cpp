#include "config/shared_objects.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <thread>

namespace joulie::core {
namespace {

constexpr uint64_t kMib = uint64_t{1} << 20U;

class SharedObjectsTest : public testing::Test {
protected:
    std::shared_ptr<const SharedObject> get(const std::string& key, uint64_t mib) {
        return objects.get(key, [&] { return SharedObject{std::make_shared<int>(++made), mib * kMib}; });
    }

    SharedObjects objects{10 * kMib};
    std::atomic<int> made = 0;
};

TEST_F(SharedObjectsTest, ThreadsThatAskTogetherGetOneObject) {
    std::vector<std::shared_ptr<const SharedObject>> got(8);
    {
        std::vector<std::jthread> threads;
        threads.reserve(got.size());
        for (auto& each : got) threads.emplace_back([this, own = &each] { *own = get("a", 1); });
    }
    EXPECT_EQ(made, 1);
    for (const auto& each : got) EXPECT_EQ(each, got[0]);
}

TEST_F(SharedObjectsTest, TheOldestIdleObjectsGoWhenAnotherIsMade) {
    const auto held = get("held", 100);
    const std::weak_ptr<const SharedObject> a = get("a", 4), b = get("b", 4), c = get("c", 4);
    get("a", 4);
    get("d", 4);
    EXPECT_FALSE(a.expired());
    EXPECT_TRUE(b.expired());
    EXPECT_FALSE(c.expired());
    EXPECT_EQ(get("held", 100), held);
}

TEST_F(SharedObjectsTest, AnObjectOverTheBudgetStaysWhileNoOtherIsMade) {
    get("large", 100);
    get("large", 100);
    EXPECT_EQ(made, 1);
}

TEST_F(SharedObjectsTest, AFailureIsNotKept) {
    EXPECT_THROW(objects.get("a", []() -> SharedObject { throw std::runtime_error("no"); }), std::runtime_error);
    const auto first = get("a", 1);
    EXPECT_EQ(get("a", 1), first);
}

}  // namespace
}  // namespace joulie::core
