#include "run/runner.hpp"

#include <fmt/core.h>

#include <condition_variable>
#include <functional>
#include <thread>

#include "run/crashes.hpp"
#include "run/signals.hpp"

namespace joulie::core {
namespace {

Time duration_of(const Task& task) {
    const Tree& duration = task.variant->config["duration"];
    return duration ? duration.duration() : kNever;
}

/// As many of `count` as the system allows, since results do not depend on their number.
std::vector<std::jthread> start_threads(size_t count, const std::function<void()>& work) {
    std::vector<std::jthread> threads;
    threads.reserve(count);
    try {
        while (threads.size() < count) threads.emplace_back(work);
    } catch (const std::system_error& fault) {
        if (threads.empty()) {
            throw std::runtime_error(fmt::format(
                "cannot start a thread: {}; allow more memory or processes (see ulimit -v and -u)", fault.what()));
        }
    }
    return threads;
}

class Runner {
public:
    Runner(const std::vector<Task*>& tasks, const RunnerSettings& settings) : tasks_(tasks), settings_(settings) {}

    void run() {
        std::atomic<size_t> next = 0;
        std::mutex mutex;
        std::condition_variable finished;
        size_t done = 0;
        const auto work = [&] {
            for (size_t i = next++; i < tasks_.size(); i = next++) attempt(*tasks_[i]);
            const std::lock_guard lock(mutex);
            ++done;
            finished.notify_one();
        };
        {
            const size_t wanted =
                settings_.threads > 0 ? settings_.threads : std::max(1U, std::thread::hardware_concurrency());
            const std::vector<std::jthread> threads = start_threads(std::min(wanted, tasks_.size()), work);
            std::unique_lock lock(mutex);
            while (!finished.wait_for(lock, std::chrono::milliseconds(100), [&] { return done == threads.size(); })) {
                if (pending_signal() != 0) stop_all();
                settings_.log.progress(progress());
            }
        }
        settings_.log.progress("");
        if (pending_signal() != 0) throw Interrupted{pending_signal()};
        if (cause_) std::rethrow_exception(cause_);
    }

private:
    void open(std::unique_ptr<Simulation>& simulation, Task& task, RunInputs& inputs) const {
        simulation =
            std::make_unique<Simulation>(settings_.registry, settings_.log, *task.variant, task.seed, false, &inputs);
        simulation->watch(task.monitor);
        simulation->explain(settings_.explained_pods);
        simulation->start(settings_.folder.begin_run(run_path(*task.variant, task.seed)));
    }

    /// Plays to the end of the duration or, without one, until the run's own last job has ended.
    Tree simulate(std::unique_ptr<Simulation>& simulation, Task& task, RunInputs& inputs) const try {
        open(simulation, task, inputs);
        const Time end = duration_of(task) == kNever ? simulation->drain() : duration_of(task);
        // A run that waited in vain for a pod to start has gone past its end. It plays the same way a second time.
        if (simulation->now() > end) {
            simulation.reset();
            inputs.read_again();
            open(simulation, task, inputs);
        }
        simulation->advance(end);
        return simulation->finish();
    } catch (const std::exception&) {
        // If an input has changed, that is the fault to report: the run may have read half of it.
        inputs.require_unchanged();
        throw;
    }

    /// If a plugin fails or crashes, what the run has written is kept for the plugin's author.
    Tree simulate_or_rescue(Task& task, RunInputs& inputs) const {
        const auto keep_files = [&] {
            if (settings_.keeps_failed_runs) settings_.folder.keep_failed_run(run_path(*task.variant, task.seed));
        };
        const CrashWatch watch(keep_files);
        std::unique_ptr<Simulation> simulation;
        try {
            return simulate(simulation, task, inputs);
        } catch (const PluginFailure&) {
            try {
                if (simulation) simulation->flush();
                simulation.reset();
                keep_files();
            } catch (const std::exception& fault) {
                settings_.log.warn(fault.what());
            }
            throw;
        }
    }

    void attempt(Task& task) {
        if (task.monitor.stop) return;
        try {
            RunInputs inputs(settings_.hashes, task.variant->config);
            Tree summary = simulate_or_rescue(task, inputs);
            settings_.folder.end_run(run_path(*task.variant, task.seed), {summary, inputs.checked_hashes()});
            task.summary = std::move(summary);
            ++ended_;
            return;
        } catch (const Stopped&) {
        } catch (const InputChanged&) {
            give_up(std::current_exception());
        } catch (const InputError&) {
            task.failure = std::current_exception();
            if (settings_.bad_input_stops_all) give_up(task.failure);
        } catch (...) {
            task.failure = std::current_exception();
        }
        abandon(task);
    }

    /// Whatever failed the run may fail this too, as on a disk that has become read-only. The study then stops, since
    /// the run's unfinished files must not be published.
    void abandon(const Task& task) noexcept {
        try {
            settings_.folder.discard_run(run_path(*task.variant, task.seed));
        } catch (...) {
            give_up(task.failure ? task.failure : std::current_exception());
        }
    }

    void give_up(const std::exception_ptr& cause) {
        if (given_up_.exchange(true)) return;
        cause_ = cause;
        stop_all();
    }

    void stop_all() {
        for (Task* task : tasks_) task->monitor.stop = true;
    }

    std::string progress() const {
        double simulated_s = 0;
        double whole_s = 0;
        for (const Task* task : tasks_) {
            simulated_s += to_seconds(task->monitor.now);
            whole_s += duration_of(*task) == kNever ? INFINITY : to_seconds(duration_of(*task));
        }
        const std::string runs = fmt::format("{} of {} runs done", ended_.load(), tasks_.size());
        if (simulated_s == 0) return "Reading the inputs, " + runs;
        if (std::isinf(whole_s)) return fmt::format("Simulated {:.1f} h, {}", simulated_s / 3600, runs);
        return fmt::format("Simulated {:.0f}%, {}", 100 * simulated_s / whole_s, runs);
    }

    const std::vector<Task*>& tasks_;
    const RunnerSettings& settings_;
    std::atomic<size_t> ended_ = 0;
    std::atomic<bool> given_up_ = false;
    std::exception_ptr cause_;
};

}  // namespace

void run_tasks(const std::vector<Task*>& tasks, const RunnerSettings& settings) { Runner(tasks, settings).run(); }

}  // namespace joulie::core
