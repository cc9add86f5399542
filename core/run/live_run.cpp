#include "run/live_run.hpp"

#include <condition_variable>

#include "config/formats.hpp"

namespace joulie::core {
namespace {

/// Of wall time. A kill or a power cut loses about this much of the run.
constexpr auto kSaveInterval = std::chrono::seconds(2);

}  // namespace

LiveRun::LiveRun(Scenario scenario, const std::string& out, const Registry& registry, Log& log)
    : log_(log),
      publisher_(registry, log),
      scenario_(std::move(scenario)),
      hashes_(scenario_.inputs, registry.own_folder()),
      inputs_(hashes_, scenario_.variants.front().config),
      folder_(out.empty() ? ResultsFolder::default_path(scenario_.name) + "-live" : out, log),
      simulation_(registry, log, scenario_.variants.front(), static_cast<uint64_t>(scenario_.resolved["seed"].number),
                  true, &inputs_),
      summary_(summary_head(scenario_, hashes_, {scenario_.variants.front().name}, {table().seed})) {
    folder_.mark_live();
    folder_.write(kScenarioFile, to_yaml(scenario_.resolved));
    simulation_.start(folder_.begin_run(run_path(scenario_.variants.front(), table().seed)));
    saver_ = std::jthread([this](const std::stop_token& stop) { save_rows_until(stop); });
}

LiveRun::~LiveRun() {
    saver_ = {};
    if (has_rows_to_save_) save_rows();
}

void LiveRun::save_rows() noexcept {
    try {
        simulation_.flush();
        folder_.sync();
    } catch (const std::exception& fault) {
        log_.warn(fault.what());
    }
}

void LiveRun::save_rows_until(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any timer;
    while (!timer.wait_for(lock, stop, kSaveInterval, [&] { return stop.stop_requested(); })) save_rows();
}

void LiveRun::discard() {
    saver_ = {};
    has_rows_to_save_ = false;
    folder_.unmark_live();
}

void LiveRun::finish(bool prints) {
    saver_ = {};
    // Finishing may fail, or be killed, with only some of the sinks closed.
    simulation_.flush();
    has_rows_to_save_ = false;
    summary_.set("runs", Tree::list()).items.push_back(simulation_.finish());
    publisher_.publish(scenario_.resolved, std::move(summary_), folder_, prints);
    // The results are whole, so it is no failure that the table found its terminal closed.
    std::fflush(stdout);
    std::clearerr(stdout);
}

}  // namespace joulie::core
