#include <joulie/random.hpp>

#include "test_run.hpp"

namespace joulie::core {
namespace {

constexpr const char* kTwoGpus = ", gpu: {count: 2}";

TEST(Placer, TakesTheNodeWithTheBestScore) {
    for (const auto& [scorer, shares_node] : {std::pair("least-allocated", false), {"most-allocated", true}}) {
        TestRun run(3, "", fmt::format(", scorers: [{}]", scorer));
        run.submit({job_of("a", 4, 100), job_of("b", 4, 100)});
        EXPECT_EQ(run.pod("a").view.node == run.pod("b").view.node, shares_node) << scorer;
    }
}

TEST(Placer, PutsAFractionOnTheFullestGpuThatItFits) {
    TestRun run(1, kTwoGpus);
    run.submit(
        {job_of("a", 1, 100, 0.5), job_of("b", 1, 100, 0.75), job_of("c", 1, 100, 0.25), job_of("whole", 1, 100, 1)});
    EXPECT_NE(run.pod("a").view.gpu_mask, run.pod("b").view.gpu_mask);
    EXPECT_EQ(run.pod("c").view.gpu_mask, run.pod("b").view.gpu_mask);
    EXPECT_EQ(run.pod("whole").status, PodStatus::kQueued);
}

TEST(Placer, HoldsNothingForAGangThatDoesNotFitWhole) {
    TestRun run(2);
    run.submit({job_of("first", 10, 100), member_of("gang", 2, job_of("a", 10, 10)),
                member_of("gang", 2, job_of("b", 10, 10)), job_of("later", 16, 10)});
    EXPECT_EQ(run.pod("later").status, PodStatus::kRunning);
    run.engine.drain();
    EXPECT_EQ(run.ended.at("a").start, 100 * kSecond);
}

TEST(Placer, FollowsALabelThatChanges) {
    TestRun run(3);
    Job picky = job_of("picky", 1, 100);
    picky.node_selector = "pool=fast";
    Control label = make_control(JOULIE_SET_LABEL, 2);
    label.label = "pool";
    label.text = "fast";
    run.control(label);
    run.submit({picky});
    EXPECT_EQ(run.pod("picky").view.node, 2U);
}

TEST(Placer, FindsTheNodesOfASelectorAsATestOfEachNodeDoes) {
    constexpr uint32_t kNodes = 150;
    constexpr std::array kValues{"1", "2", "3", "x", static_cast<const char*>(nullptr)};
    constexpr std::array kRequirements{"a=1",
                                       "a!=2",
                                       "b in (1,x,y)",
                                       "b notin (2,3)",
                                       "a",
                                       "!b",
                                       "a>1",
                                       "b<3",
                                       "kubernetes.io/hostname notin (n-7,n-149)",
                                       "joulie.io/power-profile=eco"};
    TestRun run(kNodes);
    Random random(1);
    const auto any = [&](const auto& choices) { return choices[random.below(choices.size())]; };
    for (int round = 0; round < 60; ++round) {
        for (int change = 0; change < 20; ++change) {
            Control label = make_control(JOULIE_SET_LABEL, static_cast<uint32_t>(random.below(kNodes)));
            label.label = change == 0 ? "joulie.io/power-profile" : change % 2 == 0 ? "a" : "b";
            label.text = change == 0 ? "eco" : any(kValues);
            run.control(label);
        }
        const std::string id = std::to_string(round);
        const std::string selector =
            fmt::format("{},{}|{}", any(kRequirements), any(kRequirements), any(kRequirements));
        Job job = job_of(id.c_str(), 1, 100);
        job.node_selector = selector.c_str();
        run.submit({job});
    }
    const SimulatedCluster& cluster = run.engine.cluster();
    ASSERT_GT(cluster.pods.live(), 50U);
    for (const PodState& pod : cluster.pods.all()) {
        if (!pod.constraint) continue;
        size_t allowed = 0;
        for (uint32_t node = 0; node < kNodes; ++node) {
            const NodeSpec& spec = cluster.table.spec(node);
            ASSERT_EQ(pod.constraint->matching.contains(node), pod.constraint->selector.matches(spec.labels));
            ASSERT_EQ(pod.constraint->allowed.contains(node),
                      pod.constraint->allows(spec, cluster.factory.profile_label()));
            allowed += pod.constraint->allowed.contains(node) ? 1 : 0;
        }
        EXPECT_EQ(pod.constraint->sizes.at(0).nodes, allowed);
    }
}

TEST(Placer, StartsAWaitingGangOnANodeThatGainsItsLabel) {
    TestRun run(3);
    Control label = make_control(JOULIE_SET_LABEL, 0);
    label.label = "pool";
    label.text = "fast";
    run.control(label);
    Job picky = job_of("first", 12, 100);
    picky.node_selector = "pool=fast";
    Job second = member_of("gang", 2, picky), third = second;
    second.id = "second";
    third.id = "third";
    second.cpu_cores = third.cpu_cores = 8;
    run.submit({picky, second, third});
    run.submit({job_of("brief", 1, 1)});
    run.advance_to(10);
    EXPECT_EQ(run.pod("second").status, PodStatus::kQueued);
    label.node = 2;
    run.control(label);
    EXPECT_EQ(run.pod("second").view.node, 2U);
}

TEST(Placer, PassesOverNodesThatAreAsleepOrDown) {
    TestRun run(3);
    run.control(JOULIE_SLEEP, 0U);
    run.control(JOULIE_FAIL, 2U);
    run.submit({job_of("a", 16, 100), job_of("b", 16, 100)});
    EXPECT_EQ(run.pod("a").view.node, 1U);
    EXPECT_EQ(run.pod("b").status, PodStatus::kQueued);
}

}  // namespace
}  // namespace joulie::core
