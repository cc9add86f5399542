// The results that a folder shows, and the steps that change them without ever losing the earlier ones.
#pragma once

#include <string>

#include "plugin/log.hpp"

namespace joulie::core {

inline constexpr const char* kSummaryFile = "summary.json";
inline constexpr const char* kScenarioFile = "scenario.yaml";
/// This folder holds what failed runs had written. It is no part of the results.
inline constexpr const char* kFailedRuns = "failed-runs";

class PublishedResults {
public:
    /// Holds the folder, which must exist, against other processes. Puts right what a killed `replace` left.
    PublishedResults(std::string path, Log& log);
    PublishedResults(const PublishedResults&) = delete;
    PublishedResults& operator=(const PublishedResults&) = delete;
    ~PublishedResults();

    /// Refuses a folder that holds anything but results.
    void require_only_results() const;

    const std::string& path() const { return path_; }
    /// A folder that has a summary is whole.
    bool exist() const;

    /// The hidden folder for unfinished work, and the folder in it where new results gather.
    const std::string& work() const { return work_; }
    const std::string& staging() const { return staging_; }
    /// Returns once the disk has all of `work`.
    void sync_work() const;
    /// Empties `work`. The rows of a live run are kept, and the log says where.
    void discard_work() const;

    /// Says that `staging` is for a live run, which cannot be played again. Neither its rows nor the results that it
    /// replaces are then deleted: they move to the folder "earlier-runs".
    void mark_live() const;
    void unmark_live() const;
    bool is_live() const;

    /// Shows what `staging` holds instead of the earlier results, or else changes nothing. It is on the disk first.
    void replace() const;
    /// Adds one file, or replaces one of ours.
    void add(const std::string& name, std::string_view text) const;

private:
    void put_back() const;
    void drop_earlier() const;
    void keep_unfinished_rows() const;
    /// Moves `folder` to the earlier runs, named after the time at which `dated` was written. Gives its new path.
    std::string keep(const std::string& folder, const std::string& dated, const char* suffix) const;

    Log& log_;
    std::string path_, work_, staging_;
    std::string aside_;  ///< Holds the earlier results while `replace` is under way.
    std::string live_mark_;
    int lock_;
};

}  // namespace joulie::core
