// The load of each job over time, from a table of a site's telemetry.
#pragma once

#include <joulie/host.hpp>
#include <joulie/job.hpp>
#include <string>
#include <unordered_map>
#include <vector>

#include "lib/job-spool/spill.hpp"

namespace joulie::trace {

/// The rows wait in temporary files until their job arrives, so memory follows the jobs and not the rows.
class Usage {
public:
    /// Reads the whole table. `bare_s` is the unit of a duration whose cell and header state none.
    Usage(std::string path, double bare_s);

    /// Gives a job of the log the mean utilisations of its rows. `cpu_capacity` is what the column cpu_usage counts
    /// against, or 0. `gpu_share` is the part of its boards that the job holds.
    void claim(Job& job, double cpu_capacity, double gpu_share);
    /// Call it after the last job. It fails, or warns, if the two files do not go together.
    void check(const Host& host) const;

    /// Points the job to its phases, from `time_run` into it on. They live until the next call.
    void add_phases(Job& job, Duration time_run);

private:
    /// A utilisation is NaN if the row has none.
    struct Row {
        double seconds, cpu, gpu;
    };
    /// Rows of one job that lie together in the spill.
    struct Extent {
        uint64_t offset, rows;
    };
    struct Mean {
        double sum = 0, seconds = 0;

        void add(double value, double for_s);
    };
    struct History {
        std::vector<Extent> extents;
        size_t batched = SIZE_MAX;  ///< The place of its latest row in the batch.
        size_t phases = 0;
        double seconds = 0;
        Mean cpu, gpu;
        double cpu_scale = 1, gpu_scale = 1;
    };

    void add(History& history, const Row& row);
    void write_batch();
    std::vector<Row> rows_of(const History& history);
    void start_phases_at(double seconds);

    std::string path_;
    bool counts_against_capacity_ = false;
    std::unordered_map<std::string, History> histories_;
    std::vector<std::pair<History*, Row>> batch_;
    Spill spill_{uint64_t{64} << 20U};
    std::vector<JobPhase> phases_;

    uint64_t claimed_ = 0, jobs_without_rows_ = 0;
    double claimed_rows_s_ = 0, claimed_run_s_ = 0;
    std::string job_without_rows_;
};

}  // namespace joulie::trace
