// The last step of a study.
#pragma once

#include <joulie/c/analysis.h>

#include "config/inputs.hpp"
#include "config/scenario.hpp"
#include "plugin/instance.hpp"
#include "results/results_folder.hpp"

namespace joulie::core {

/// The keys that say what a study is. The first variant is the baseline.
Tree summary_head(const Scenario& scenario, InputHashes& hashes, const std::vector<std::string>& variants,
                  const std::vector<uint64_t>& seeds);

class Publisher {
public:
    /// Creates the analysis plugin. Make it before the runs, so that a study that could not be compared never starts.
    Publisher(const Registry& registry, Log& log);

    /// Adds the analysis's keys to a head with its runs and any failures.
    void analyse(Tree& summary);

    /// Analyses such a summary, writes it and the resolved `scenario` beside the runs' files, publishes them all, and
    /// prints the analysis if it `prints`. Then throws if any run failed.
    void publish(const Tree& scenario, Tree summary, ResultsFolder& folder, bool prints = true);

private:
    std::string describe(const Tree& summary);

    Environment environment_;
    InstanceOf<joulie_analysis> analysis_;
};

}  // namespace joulie::core
