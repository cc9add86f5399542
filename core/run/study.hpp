// A study: every sweep point, seed and chosen variant of a scenario.
#pragma once

#include "run/publication.hpp"

namespace joulie::core {

struct Shard {
    size_t index = 1;
    size_t count = 0;  ///< 0: the study is not split.
};

struct Study {
    const Scenario& scenario;
    std::vector<std::string> variants;
    std::vector<uint64_t> seeds;
    size_t threads = 0;  ///< 0: one for each processor.
    Shard shard = {};
    std::vector<std::string> explained_pods = {};
};

/// From text such as "1-10" or "1,5,7-9".
std::vector<uint64_t> parse_seeds(const Tree& given);

/// Runs it, or what an interrupted attempt left of it, and publishes the results in `out`, or else in the default
/// folder. They do not depend on the number of threads. Throws `Interrupted`.
void run_study(const Study& study, const std::string& out, const Registry& registry, Log& log);

/// Studies that a command chooses as it goes. They work in one results folder, where only the last can be published.
class StudySeries {
public:
    StudySeries(const std::string& out, const Registry& registry, Log& log);
    StudySeries(const StudySeries&) = delete;
    StudySeries& operator=(const StudySeries&) = delete;
    ~StudySeries();

    /// Plays studies with no sweep side by side, and gives a list of their summaries, each with its `rows`. Unless
    /// it `keeps_files`, which is for a single study, it plays no run a second time. Throws `Interrupted`.
    Tree run(const std::vector<Study>& studies, bool keeps_files);
    /// Gives the folder.
    const std::string& publish(const std::string& key, Tree section);

private:
    const Registry& registry_;
    Log& log_;
    Publisher publisher_;
    ResultsFolder folder_;
    std::optional<InputHashes> hashes_;
    std::map<std::string, std::pair<Tree, std::exception_ptr>> ended_;  ///< Each run's summary, or its failure.
    std::pair<Tree, Tree> last_;                                        ///< The scenario and summary to publish.
};

}  // namespace joulie::core
