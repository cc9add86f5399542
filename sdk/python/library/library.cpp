// The host as a library: one stepped simulation behind C functions, which joulie/_library.py calls through ctypes.
// They use nothing of Python's, so one build serves every version of it. They are not part of the SDK.

#include <joulie/run.hpp>
#include <mutex>

#include "lib/cluster-queries/queries.hpp"
#include "run/live_run.hpp"

namespace joulie::core {

/// Keeps the plugins loaded from one run to the next.
class SteppedRun {
public:
    SteppedRun(const char* const* plugin_path, const char* log_level)
        : log_(log_level), registry_(strings_of(plugin_path)) {}
    SteppedRun(const SteppedRun&) = delete;
    SteppedRun& operator=(const SteppedRun&) = delete;
    ~SteppedRun() { discard(); }

    void start(const char* file, const char* const* sets, const char* variant, const char* out) {
        Tree tree = read_scenario(file, strings_of(sets), registry_);
        if (tree["sweep"]) tree["sweep"].fail("a simulation takes no sweep; leave it out with set={\"sweep\": None}");
        Scenario alone = resolve_scenario(std::move(tree), registry_).alone(variant, {}, registry_);
        discard();
        const Tree& duration = alone.variants.front().config["duration"];
        duration_ = duration ? duration.duration() : kNever;
        live_.emplace(std::move(alone), out, registry_, log_);
    }

    void advance(double seconds) {
        const Run run(&live().table());
        const std::lock_guard lock(run);
        run.advance(run.cluster().now() + from_seconds(seconds));
    }

    const std::string& ask(std::string_view query) {
        const Run run(&live().table());
        const std::lock_guard lock(run);
        if (query == "totals") return reply_ = totals(run);
        if (query == "ended") return reply_ = queries::bytes_of(std::array{has_ended() ? 1.0 : 0.0});
        return reply_ = queries::answer(
                   run.cluster(), [&](const Control& control) { return run.control(control); }, query);
    }

    void finish() {
        LiveRun& run = live();
        is_finished_ = true;
        run.finish(false);
    }

private:
    LiveRun& live() {
        if (!live_ || is_finished_) throw InputError("the simulation is not running; call reset() to start it again");
        return *live_;
    }

    void discard() {
        if (live_ && !is_finished_) live_->discard();
        live_.reset();
        is_finished_ = false;
    }

    bool has_ended() {
        const Engine& engine = live().simulation().engine();
        if (duration_ != kNever) return engine.now() >= duration_;
        return engine.cluster().pods.live() == 0 && engine.arrivals().next_time() == kNever;
    }

    /// In the order of the fields of `Totals` in simulation.py.
    std::string totals(const Run& run) {
        const JobStats& ended = live().simulation().ended_jobs();
        const FacilityMeter::Totals& facility = live().simulation().engine().facility();
        double cpu_units = ended.cpu_units();
        double gpu_units = ended.gpu_units();
        run.each_job([&](const JobRecord& job) {
            cpu_units += job.cpu_units_done;
            gpu_units += job.gpu_units_done;
            return true;
        });
        return queries::bytes_of(std::array{run.sample().it_energy_j, facility.energy_j, cpu_units, gpu_units,
                                            static_cast<double>(ended.count(JOULIE_JOB_COMPLETED)), facility.cost,
                                            facility.carbon_kg});
    }

    Log log_;
    Registry registry_;
    std::optional<LiveRun> live_;
    bool is_finished_ = false;
    Duration duration_ = kNever;
    std::string reply_;
};

}  // namespace joulie::core

using joulie::guard;
using joulie::core::SteppedRun;

// Lists end in NULL. One thread at a time may use a run.
#pragma GCC visibility push(default)
extern "C" {

joulie_status joulie_open(SteppedRun** run, const char* const* plugin_path, const char* log_level,
                          const joulie_error* error) {
    return guard(error, [&] { *run = new SteppedRun(plugin_path, log_level); });
}

/// Discards the run that was under way, and plays time zero. A null `variant` is the first.
joulie_status joulie_start(SteppedRun* run, const char* scenario, const char* const* sets, const char* variant,
                           const char* out, const joulie_error* error) {
    return guard(error, [&] { run->start(scenario, sets, variant, out); });
}

joulie_status joulie_advance(SteppedRun* run, double seconds, const joulie_error* error) {
    return guard(error, [&] { run->advance(seconds); });
}

/// Takes "totals", "ended", or a query of lib/cluster-queries. The reply lives until the next call.
joulie_status joulie_ask(SteppedRun* run, const char* query, size_t query_size, const char** reply, size_t* reply_size,
                         const joulie_error* error) {
    return guard(error, [&] {
        const std::string& answer = run->ask({query, query_size});
        *reply = answer.data();
        *reply_size = answer.size();
    });
}

joulie_status joulie_finish(SteppedRun* run, const joulie_error* error) {
    return guard(error, [&] { run->finish(); });
}

void joulie_close(SteppedRun* run) { delete run; }
}
#pragma GCC visibility pop
