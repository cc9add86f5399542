// A run that a command drives. It cannot be played again, so its rows are deleted only if the command asks.
#pragma once

#include <thread>

#include "run/publication.hpp"
#include "run/simulation.hpp"

namespace joulie::core {

class LiveRun {
public:
    /// Starts the scenario's first variant. With `out` empty, the results go to the default folder.
    LiveRun(Scenario scenario, const std::string& out, const Registry& registry, Log& log);
    LiveRun(const LiveRun&) = delete;
    LiveRun& operator=(const LiveRun&) = delete;
    /// Keeps the rows of a run that did not finish.
    ~LiveRun();

    const joulie_run& table() const { return simulation_.table(); }
    const Simulation& simulation() const { return simulation_; }

    /// Ends the run where it stands, publishes its results and, if it `prints`, shows its table.
    void finish(bool prints = true);
    /// Has the destructor delete the rows.
    void discard();

private:
    void save_rows() noexcept;
    void save_rows_until(const std::stop_token& stop);

    Log& log_;
    Publisher publisher_;
    Scenario scenario_;
    InputHashes hashes_;
    RunInputs inputs_;
    ResultsFolder folder_;
    Simulation simulation_;
    Tree summary_;
    std::jthread saver_;
    bool has_rows_to_save_ = true;
};

}  // namespace joulie::core
