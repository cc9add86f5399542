#include <joulie/scorer.hpp>

namespace {

/// Scores all nodes the same, and clears the marks of all but the first few as it does.
class Picky : public joulie::Scorer {
public:
    static void declare(joulie::Parameters& parameters) { parameters.required<double>("kept", "Nodes to keep"); }
    explicit Picky(const joulie::Settings& settings) : kept_(settings.get<double>("kept")) {}

    void score(const joulie::Cluster& /*cluster*/, const joulie::Pod& /*pod*/, const joulie::Candidates& candidates,
               std::span<float> scores) override {
        for (uint32_t i = 0; i < candidates.count; ++i) {
            scores[i] = 50;
            if (candidates.first + i >= kept_) candidates.feasible[i] = 0;
        }
    }

private:
    double kept_;
};

}  // namespace

JOULIE_PLUGIN("picky", "1.0.0", Picky)
