#include "run/runner.hpp"

#include <fmt/core.h>

#include <condition_variable>
#include <functional>
#include <thread>

#include "data/formats.hpp"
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
    Runner(const std::vector<TaskGroup>& groups, const RunnerSettings& settings)
        : groups_(groups), settings_(settings) {
        for (const TaskGroup& group : groups) all_.insert(all_.end(), group.begin(), group.end());
    }
    Runner(const Runner&) = delete;
    Runner& operator=(const Runner&) = delete;

    ~Runner() {
        for (Task* task : all_) {
            if (task->simulation) abandon(*task);
        }
    }

    /// Runs with no duration stay in memory until the last of their group has drained, so only as many go at once
    /// as keep the threads busy.
    void run() {
        for (size_t first = 0, last = 0; first < groups_.size(); first = last) {
            TaskGroup batch;
            TaskGroup open_ended;
            for (; last < groups_.size() && open_ended.size() < 2 * settings_.threads; ++last) {
                for (Task* task : groups_[last]) {
                    task->end = duration_of(*task);
                    batch.push_back(task);
                    if (task->end == kNever) open_ended.push_back(task);
                }
            }
            in_parallel(open_ended, &Runner::drain);
            for (const TaskGroup& group : std::span(groups_).subspan(first, last - first)) {
                Time end = 0;
                for (const Task* task : group) end = std::max(end, task->failure ? 0 : task->end);
                for (Task* task : group) task->end = end;
            }
            in_parallel(batch, &Runner::finish);
        }
    }

private:
    void open(Task& task) {
        task.simulation.reset();
        task.simulation = std::make_unique<Simulation>(settings_.registry, settings_.log, *task.variant, task.seed,
                                                       false, &settings_.hashes);
        task.simulation->watch(task.monitor);
        task.simulation->start(settings_.folder.begin_run(run_path(*task.variant, task.seed)));
    }

    void drain(Task& task) {
        open(task);
        task.end = task.simulation->drain();
    }

    void finish(Task& task) {
        // One that waited in vain for a pod to start has gone past the end. It plays the same way a second time.
        if (!task.simulation || task.simulation->now() > task.end) open(task);
        task.simulation->advance(task.end);
        Tree summary = task.simulation->finish();
        task.simulation.reset();
        settings_.folder.end_run(run_path(*task.variant, task.seed), to_json(summary));
        task.summary = std::move(summary);
        ++ended_;
    }

    /// Whatever failed the run may fail this too, as on a disk that has become read-only. The study then stops, since
    /// the run's unfinished files must not be published.
    void abandon(Task& task) noexcept {
        task.simulation.reset();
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

    void attempt(Task& task, void (Runner::*step)(Task&)) {
        try {
            if (!task.failure && !task.monitor.stop) (this->*step)(task);
            return;
        } catch (const Stopped&) {
            return;
        } catch (const InputError&) {
            task.failure = std::current_exception();
            if (settings_.bad_input_stops_all) give_up(task.failure);
        } catch (...) {
            task.failure = std::current_exception();
        }
        abandon(task);
    }

    void in_parallel(const TaskGroup& tasks, void (Runner::*step)(Task&)) {
        std::atomic<size_t> next = 0;
        std::mutex mutex;
        std::condition_variable finished;
        size_t done = 0;
        const auto work = [&] {
            for (size_t i = next++; i < tasks.size(); i = next++) attempt(*tasks[i], step);
            const std::lock_guard lock(mutex);
            ++done;
            finished.notify_one();
        };
        {
            const std::vector<std::jthread> threads = start_threads(std::min(settings_.threads, tasks.size()), work);
            std::unique_lock lock(mutex);
            while (!finished.wait_for(lock, std::chrono::milliseconds(100), [&] { return done == threads.size(); })) {
                if (pending_signal() != 0) stop_all();
                settings_.log.progress(progress(tasks));
            }
        }
        settings_.log.progress("");
        if (pending_signal() != 0) throw Interrupted{pending_signal()};
        if (cause_) std::rethrow_exception(cause_);
    }

    void stop_all() {
        for (Task* task : all_) task->monitor.stop = true;
    }

    std::string progress(const TaskGroup& tasks) const {
        double simulated_s = 0;
        double whole_s = 0;
        for (const Task* task : tasks) {
            simulated_s += to_seconds(task->monitor.now);
            whole_s += duration_of(*task) == kNever ? INFINITY : to_seconds(duration_of(*task));
        }
        const std::string runs = fmt::format("{} of {} runs done", ended_.load(), all_.size());
        if (simulated_s == 0) return "Reading the inputs, " + runs;
        if (std::isinf(whole_s)) return fmt::format("Simulated {:.1f} h, {}", simulated_s / 3600, runs);
        return fmt::format("Simulated {:.0f}%, {}", 100 * simulated_s / whole_s, runs);
    }

    const std::vector<TaskGroup>& groups_;
    const RunnerSettings& settings_;
    TaskGroup all_;
    std::atomic<size_t> ended_ = 0;
    std::atomic<bool> given_up_ = false;
    std::exception_ptr cause_;
};

}  // namespace

void run_tasks(const std::vector<TaskGroup>& groups, const RunnerSettings& settings) { Runner(groups, settings).run(); }

}  // namespace joulie::core
