#include <joulie/analysis.hpp>

namespace {

class LeastEnergy : public joulie::Analysis {
public:
    static void declare(joulie::Parameters& parameters) {
        parameters.about("Names the run that used the least IT energy.");
    }

    /// What this writes is added to summary.json.
    void analyse(joulie::Value summary, joulie::Writer& out) override {
        const auto energy_j = [](joulie::Value run) { return run["energy_j"].get<double>("it"); };
        joulie::Value best;
        for (const joulie::Value run : summary["runs"].items()) {
            if (!best || energy_j(run) < energy_j(best)) best = run;
        }
        if (best) out.set("least_energy", best["directory"]);
    }

    /// This is printed in place of the comparison table.
    std::string describe(joulie::Value summary) override {
        return "Least IT energy: " + summary.get<std::string>("least_energy", "no run has ended") + "\n";
    }
};

}  // namespace

JOULIE_PLUGIN("@NAME@", "0.1.0", LeastEnergy)
