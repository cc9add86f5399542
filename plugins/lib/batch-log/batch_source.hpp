// The base of the readers of batch logs, whose rows give a run time and a size in place of work.
#pragma once

#include <cmath>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "lib/job-spool/shared_trace.hpp"
#include "usage.hpp"

namespace joulie::trace {

/// What a row does not say stays as it is here.
struct BatchRow {
    std::string id;
    double submit_s = 0;
    double run_s = 0;
    double processors = 0;
    /// Slices of boards may add up to any number.
    double gpus = 0;
    double memory_bytes = 0;
    double walltime_s = 0;
    double cpu_utilization = JOULIE_UNSET;
    double gpu_utilization = JOULIE_UNSET;
    int32_t priority = 0;
    bool performance = false;
    /// Whether the row itself names its class. With `performance_queues`, every row's class counts as stated.
    bool class_is_stated = false;
    /// The nodes that it ran on.
    double nodes = 0;
    /// Their names, as Slurm lists them: "node[01-03],gpu7".
    std::string node_list;
    /// What the column cpu_usage of a usage table counts against.
    double cpu_capacity = 0;
    /// One name, or several with commas.
    std::string partition;
    /// Who is charged for it. It becomes the job's namespace.
    std::string account;
    std::string node_selector;
    /// From `submit_s` to its start on the real cluster. A negative wait is taken as unknown.
    double logged_wait_s = -1;
};

class BatchSource : public SpooledSource {
public:
    /// Declares what is assumed of the jobs, and the window.
    static void declare_batch(Parameters& parameters);

    double start_unix_s() const final { return zero_unix_s_ + window_start_s(); }
    const char* assumption() const {
        return assumed_a_utilization_ ? "the utilisation of jobs whose log lacks it" : nullptr;
    }

protected:
    explicit BatchSource(const Settings& settings);

    /// Call it before the first row. `bare_s` is the unit of the table's durations, unless it states one.
    void read_usage(const Settings& settings, double bare_s = 1);
    /// Its work is run time x processors. A row that lacks either is left out.
    void add_row(const BatchRow& row, uint64_t line);
    /// In place of `finish`, for a log whose times count from its own time zero.
    void finish_log(Time zero = 0);
    /// For a log of dates: time zero is the first submission.
    void finish_dated();
    /// For a log whose times count from a date that it states. Call it before `finish_log`.
    void set_zero_date(double unix_s) { zero_unix_s_ = unix_s; }

    bool is_performance_queue(std::string_view name) const;

private:
    void add_phases(Job& job, Duration time_run) final;

    std::optional<Usage> usage_;
    Host host_;
    std::string path_;
    std::set<std::string> performance_queues_;
    double cpu_utilization_, gpu_utilization_, sensitivity_;
    bool ignore_memory_;
    double zero_unix_s_ = NAN;
    bool assumed_a_utilization_ = false;
};

}  // namespace joulie::trace
