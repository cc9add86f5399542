#include "scheduler/waiting_tree.hpp"

#include <gtest/gtest.h>

namespace joulie::core {
namespace {

struct Backlog {
    std::vector<PodState> pods;
    std::vector<ColumnResources> requests;
    WaitingTree<PodState> tree;

    Backlog(size_t size, Random& random) : pods(size) {
        for (PodState& pod : pods) {
            pod.sequence = requests.size();
            pod.view.priority = static_cast<int32_t>(random.below(5));
            requests.push_back(draw(random));
            tree.insert(pod, Turn::of(pod), {requests.back()});
        }
    }
    static ColumnResources draw(Random& random) {
        return {static_cast<float>(random.uniform()), static_cast<float>(random.uniform()), 0};
    }
};

TEST(WaitingTree, FindsTheFirstPodThatFits) {
    Random random(2);
    Backlog backlog(1000, random);
    for (int step = 0; step < 1500; ++step) {
        const ColumnResources free = Backlog::draw(random);
        PodState* expected = nullptr;
        for (PodState& pod : backlog.pods) {
            const bool fits = pod.status != PodStatus::kRunning && backlog.requests[pod.sequence].fits_in(free);
            if (fits && (expected == nullptr || Turn::of(pod) < Turn::of(*expected))) expected = &pod;
        }
        const auto* found = backlog.tree.first([&](const Demand& demand) { return demand.request.fits_in(free); });
        ASSERT_EQ(found != nullptr ? found->waiter : nullptr, expected);
        if (expected == nullptr) continue;
        backlog.tree.erase(Turn::of(*expected));
        expected->status = PodStatus::kRunning;
    }
}

TEST(WaitingTree, LooksAtLittleOfALargeBacklog) {
    Random random(3);
    const Backlog backlog(100'000, random);
    size_t looks = 0;
    for (const float size : {0.001F, 0.003F, 0.01F, 0.1F, 1.0F}) {
        backlog.tree.first([&](const Demand& demand) {
            return ++looks > 0 && demand.request.fits_in({size, size, 0});
        });
    }
    EXPECT_LT(looks, 10'000U);
}

}  // namespace
}  // namespace joulie::core
