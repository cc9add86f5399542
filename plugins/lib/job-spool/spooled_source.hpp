// The base of every source that reads a file of jobs.
#pragma once

#include <joulie/source.hpp>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "spool.hpp"

namespace joulie::trace {

inline constexpr Duration kLongestRun = 3653 * kDay;

inline Time scaled_arrival(Time arrival, double scale) {
    return scale == 1 ? arrival : from_seconds(to_seconds(arrival) * scale);
}

/// A reader's constructor calls `add` or `skip` for each row, in any order, and then `finish`. So every fault shows
/// before the run starts. This class sorts the jobs, refuses repeated ids, counts gangs and applies the time window.
class SpooledSource : public Source {
public:
    /// Declares `window_start`, `window_end` and `arrival_scale`.
    static void declare_window(Parameters& parameters);

    bool next(Job& job) final;
    uint64_t skipped() const final;
    /// For a caller of `next` that applies `arrival_scale` by itself.
    void leave_arrivals_unscaled() { arrival_scale_ = 1; }

protected:
    explicit SpooledSource(const Settings& settings);

    /// `job` has its id, file and line. A `gang_size` above 0 marks a member of the gang `workload_id`.
    void add(const Job& job);
    /// Leaves a row out. The reason goes on from "3 rows left out: ".
    void skip(const std::string& reason, const std::string& file, uint64_t line);
    /// `zero` is the submit time that the trace starts from.
    void finish(Time zero = 0);

    /// For phases that a reader keeps apart. The job, which is about to be given out, had run for so long at time zero.
    virtual void add_phases(Job& /*job*/, Duration /*time_run*/) {}

    Host host() const { return host_; }
    double window_start_s() const { return window_start_s_; }
    /// Of the jobs so far; `kNever` if there is none.
    Time earliest_submit() const { return earliest_; }

private:
    struct Skipped {
        uint64_t rows = 0;
        std::string first_place;
    };

    void refuse_repeated_ids();
    void apply_window();
    /// Whether it is submitted in the window, or is still waiting or running when that starts.
    bool in_window(Job job) const;
    /// Whether it had started before the window.
    bool was_running(const Job& job) const;
    Time arrival(const Job& job) const;
    void move_into_window(Job& job);

    Host host_;
    std::string path_;
    double window_start_s_;  ///< As stated: from the trace's time zero.
    Time window_start_;
    Time window_end_;
    double arrival_scale_;

    Spool spool_;
    uint64_t jobs_ = 0;
    uint64_t running_at_start_ = 0;  ///< Of the window, and not given yet.
    bool in_first_pass_ = false;
    Time earliest_ = kNever;
    /// By length and then by bytes, as counted ids do. They then need no other check.
    bool ids_ascend_ = true;
    std::string last_id_;
    std::unordered_map<std::string, uint32_t> gang_sizes_;
    std::map<std::string, Skipped> skipped_;
    Job latest_ = default_job();
};

}  // namespace joulie::trace
