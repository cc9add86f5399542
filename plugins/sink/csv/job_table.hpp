// jobs.csv
#pragma once

#include <joulie/sink.hpp>

#include "lib/csv-file/csv_file.hpp"

namespace joulie::csv {

class JobTable {
public:
    JobTable(Run run, const std::string& path) : run_(run), file_(path), published_(run.columns(JOULIE_JOB_COLUMN)) {
        for (const char* title :
             {"job_id", "class", "classified_as", "node", "submit_s", "start_s", "end_s", "state", "energy_j"})
            file_.text(title);
        for (const uint32_t column : published_) file_.text(run.column(column).name);
        file_.end_row();
        for (const char* name : kClassNames) classes_.push_back(cell_of(name));
        for (const char* name : kJobStateNames) states_.push_back(cell_of(name));
    }

    void add(const JobRecord& job) {
        const Pod& pod = *job.pod;
        file_.text(pod.id).cell(classes_.at(job.trace_class)).cell(classes_.at(pod.workload_class));
        file_.cell(pod.node != kNone ? name_of(pod.node) : "");
        file_.seconds(pod.submit).seconds(pod.start).seconds(job.end);
        file_.cell(states_.at(job.state)).millionths(job.energy_j);
        for (const uint32_t column : published_) {
            const joulie_cell cell = run_.cell(column, pod.slot);
            cell.text != nullptr ? file_.text(cell.text) : file_.number(cell.number);
        }
        file_.end_row();
    }

    void flush() { file_.flush(); }
    void close() { file_.close(); }

private:
    /// The host's own copies lie far apart in memory, and would take longer to fetch than a row takes to write.
    std::string_view name_of(uint32_t node) {
        while (name_starts_.size() <= node + 1) {
            names_ += cell_of(run_.cluster().node(static_cast<uint32_t>(name_starts_.size() - 1)).name());
            name_starts_.push_back(static_cast<uint32_t>(names_.size()));
        }
        return {&names_[name_starts_[node]], name_starts_[node + 1] - name_starts_[node]};
    }

    Run run_;
    CsvFile file_;
    std::vector<uint32_t> published_;
    std::vector<std::string> classes_, states_;  ///< These are cells.
    std::string names_;                          ///< It holds the cells of the nodes' names, end to end.
    std::vector<uint32_t> name_starts_{0};
};

}  // namespace joulie::csv
