// The shipped scorers, through their C tables, on columns that the test owns.
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <joulie/scorer.hpp>
#include <map>

namespace {

/// Three blocks of 64, and more than two AVX2 vectors, so that both the vector loop and its remainder run.
constexpr uint32_t kNodes = 3 * 64 + 21;

/// Half-free nodes of 20 cores and 100 GiB, whose twins say: capped 600 W, measured 300 W, cooling stress 20.
struct Columns {
    using Floats = std::vector<float>;

    Columns() {
        view.node_count = kNodes;
        view.cpu_cores = cores.data();
        view.memory_gib = memory.data();
        view.gpus = gpus.data();
        view.cpu_max_w = cpu_max_w.data();
        view.gpu_max_w = gpu_max_w.data();
        view.free_cpu_cores = free_cores.data();
        view.free_memory_gib = free_memory.data();
        view.free_gpus = free_gpus.data();
        view.profile = profile.data();
        view.measured_w = measured_w.data();
        view.capped_w = capped_w.data();
        view.trend_w_per_min = trend.data();
        view.headroom_pct = headroom.data();
        view.cooling_stress = cooling.data();
    }

    static Floats all(float value) { return Floats(kNodes, value); }

    Floats cores = all(20), memory = all(100), gpus = all(0), cpu_max_w = all(1000 / 1.4F), gpu_max_w = all(0);
    Floats free_cores = all(10), free_memory = all(50), free_gpus = all(0);
    Floats measured_w = all(300), capped_w = all(600), trend = all(0), headroom = all(50), cooling = all(20);
    std::vector<uint8_t> profile = std::vector<uint8_t>(kNodes, JOULIE_PROFILE_PERFORMANCE);
    joulie_cluster view = joulie::sized<joulie_cluster>();
};

class Loaded {
public:
    explicit Loaded(const std::string& name) {
        void* library = dlopen((PLUGIN_DIR "/" + name + ".so").c_str(), RTLD_NOW);
        if (library == nullptr) throw std::runtime_error(dlerror());
        const auto describe = reinterpret_cast<decltype(&joulie_plugin)>(dlsym(library, "joulie_plugin"));
        table_ = static_cast<const joulie_scorer*>(describe()->table(JOULIE_SCORER_ID));
        const joulie_settings settings{sizeof settings, "{}", nullptr};
        joulie::call(table_->factory->create, nullptr, &settings, &self_);
    }
    ~Loaded() { table_->factory->destroy(self_); }

    std::vector<float> scores(const Columns& cluster, const joulie::Pod& pod, uint32_t first = 0) const {
        std::vector<uint8_t> feasible(cluster.view.node_count - first, 1);
        const joulie::Candidates run{sizeof(run), first, cluster.view.node_count - first, feasible.data()};
        std::vector<float> result(run.count);
        joulie::call(table_->score, self_, &cluster.view, &pod, &run, result.data());
        return result;
    }

    std::vector<uint8_t> feasible(const Columns& cluster, const joulie::Pod& pod, std::vector<uint8_t> so_far) const {
        const joulie::Candidates run{sizeof(run), 0, static_cast<uint32_t>(so_far.size()), so_far.data()};
        joulie::call(table_->filter, self_, &cluster.view, &pod, &run);
        return so_far;
    }

    std::map<std::string, double> terms(const Columns& cluster, const joulie::Pod& pod, uint32_t node) const {
        std::map<std::string, double> result;
        auto writer = joulie::sized<joulie_writer>();
        writer.context = &result;
        writer.number = [](void* map, const char* key, double value) {
            (*static_cast<decltype(result)*>(map))[key] = value;
        };
        writer.boolean = [](void* map, const char* key, int32_t value) {
            (*static_cast<decltype(result)*>(map))[key] = value;
        };
        joulie::call(table_->explain, self_, &cluster.view, &pod, node, &writer);
        return result;
    }

private:
    const joulie_scorer* table_;
    void* self_ = nullptr;
};

/// With no memory or GPUs, its marginal power on a node of `Columns` is 50 W.
joulie::Pod two_cores(uint32_t workload_class, double memory_gib = 0, double gpus = 0) {
    joulie::Pod pod = joulie::default_pod();
    pod.workload_class = workload_class;
    pod.cpu_cores = 2;
    pod.memory_gib = memory_gib;
    pod.gpus = gpus;
    return pod;
}

constexpr double kExample = 0.7 * 250 / 6 + 12;

TEST(Allocated, AreMeanSharesAfterPlacement) {
    Columns cluster;
    cluster.gpus[20] = 4;
    cluster.free_gpus[20] = 4;
    cluster.memory[19] = cluster.free_memory[19] = 0;
    const joulie::Pod pod = two_cores(JOULIE_STANDARD, 30, 1);
    const std::vector<float> least = Loaded("least-allocated").scores(cluster, pod, 2);
    const std::vector<float> most = Loaded("most-allocated").scores(cluster, pod, 2);
    EXPECT_NEAR(least[0], (40 + 20) / 2.0, 1e-3);
    EXPECT_NEAR(least[17], 40, 1e-3);
    EXPECT_NEAR(least[18], (40 + 20) / 2.0, 1e-3);
    EXPECT_NEAR(most[0], (60 + 80) / 2.0, 1e-3);
    EXPECT_NEAR(most[18], (60 + 80 + 25) / 3.0, 1e-3);
}

TEST(Allocated, TellOneLargerNodeFromTheRestOfItsBlock) {
    Columns cluster;
    cluster.cores[150] = 40;
    for (const uint32_t first : {0U, 64U, 70U}) {
        std::vector<float> expected(kNodes - first, (40 + 50) / 2.0F);
        expected[150 - first] = (20 + 50) / 2.0F;
        EXPECT_EQ(Loaded("least-allocated").scores(cluster, two_cores(JOULIE_STANDARD), first), expected);
    }
}

TEST(Scorers, TakeNodesThatAreAddedLater) {
    for (const char* name : {"least-allocated", "most-allocated", "joulie"}) {
        Columns cluster;
        const Loaded scorer(name);
        cluster.view.node_count = 1;
        const float first = scorer.scores(cluster, two_cores(JOULIE_STANDARD))[0];
        cluster.view.node_count = kNodes;
        ++cluster.view.twin_version;
        EXPECT_EQ(scorer.scores(cluster, two_cores(JOULIE_STANDARD)), Columns::all(first)) << name;
    }
}

TEST(Joulie, GivesTheWorkedExample) {
    for (const float score : Loaded("joulie").scores(Columns(), two_cores(JOULIE_PERFORMANCE))) {
        EXPECT_NEAR(score, 41.2, 0.05);
    }
}

TEST(Joulie, SteersStandardPodsToEcoNodes) {
    Columns cluster;
    cluster.profile[1] = JOULIE_PROFILE_ECO;
    cluster.profile[2] = JOULIE_PROFILE_DRAINING;
    cluster.headroom[1] = cluster.headroom[2] = 0;
    const std::vector<float> scores = Loaded("joulie").scores(cluster, two_cores(JOULIE_STANDARD));
    EXPECT_NEAR(scores[0], kExample - 0.3 * 50, 1e-3);
    EXPECT_NEAR(scores[1], kExample + 10, 1e-3);
    EXPECT_NEAR(scores[2], kExample, 1e-3);
}

TEST(Joulie, KeepsOnlyPerformancePodsOffEcoAndDrainingNodes) {
    Columns cluster;
    cluster.profile[1] = JOULIE_PROFILE_ECO;
    cluster.profile[2] = JOULIE_PROFILE_DRAINING;
    const Loaded scorer("joulie");
    using Flags = std::vector<uint8_t>;
    EXPECT_EQ(scorer.feasible(cluster, two_cores(JOULIE_PERFORMANCE), {1, 1, 1, 0}), (Flags{1, 0, 0, 0}));
    EXPECT_EQ(scorer.feasible(cluster, two_cores(JOULIE_STANDARD), {1, 1, 1, 0}), (Flags{1, 1, 1, 0}));
}

TEST(Joulie, WeighsATrendMoreWhileTheClusterMovesFast) {
    Columns cluster;
    cluster.trend[0] = 30;
    cluster.trend[1] = -900;
    const Loaded scorer("joulie");
    EXPECT_NEAR(scorer.scores(cluster, two_cores(JOULIE_PERFORMANCE))[0], kExample - 5, 1e-3);
    cluster.view.total_trend_w_per_min = -870;
    ++cluster.view.twin_version;
    EXPECT_NEAR(scorer.scores(cluster, two_cores(JOULIE_PERFORMANCE))[0], kExample - 15, 1e-3);
    EXPECT_NEAR(scorer.scores(cluster, two_cores(JOULIE_PERFORMANCE))[1], kExample + 25, 1e-3);
}

TEST(Joulie, ScoresFiftyWithoutAFreshTwin) {
    Columns cluster;
    cluster.capped_w[3] = 0;
    cluster.measured_w[4] = 2000;
    cluster.view.now = 5 * joulie::kMinute;
    const Loaded scorer("joulie");
    EXPECT_EQ(scorer.scores(cluster, two_cores(JOULIE_STANDARD))[3], 50);
    EXPECT_EQ(scorer.scores(cluster, two_cores(JOULIE_STANDARD))[4], 0);
    ++cluster.view.now;
    EXPECT_EQ(scorer.scores(cluster, two_cores(JOULIE_STANDARD)), Columns::all(50));
    EXPECT_EQ(scorer.terms(cluster, two_cores(JOULIE_STANDARD), 0).at("stale"), 1);
}

TEST(Joulie, ExplainsAScoreByTermsThatAddUp) {
    Columns cluster;
    cluster.gpu_max_w[5] = 100;
    cluster.trend[5] = -12;
    const Loaded scorer("joulie");
    for (const auto& [workload_class, gpu_w] : {std::pair{JOULIE_STANDARD, 65}, std::pair{JOULIE_PERFORMANCE, 85}}) {
        const joulie::Pod pod = two_cores(workload_class, 64, 1);
        const auto terms = scorer.terms(cluster, pod, 5);
        EXPECT_NEAR(terms.at("marginal_w"), 50 * 1.3 + gpu_w, 1e-3);
        EXPECT_NEAR(
            terms.at("headroom_term") + terms.at("cooling_term") + terms.at("trend_term") + terms.at("profile_term"),
            scorer.scores(cluster, pod)[5], 1e-3);
    }
}

}  // namespace
