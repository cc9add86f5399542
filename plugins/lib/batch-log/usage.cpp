#include "usage.hpp"

#include <algorithm>
#include <cmath>
#include <joulie/format.hpp>
#include <joulie/units.hpp>

#include "lib/table/headings.hpp"

namespace joulie::trace {
namespace {

using table::Dimension;
using table::Measure;
using table::Table;

constexpr size_t kBatchRows = size_t{1} << 16U;
/// The host takes no shorter phase.
constexpr double kShortestPhaseS = 1e-3;
/// Nor does it take more for one job.
constexpr size_t kMaxPhases = 1'000'000;
/// Counters that are read a moment apart give a little over 100%.
constexpr double kLargestShare = 1.1;

constexpr const char* kIdColumn = "id|job_id|task_id|job";
constexpr const char* kDurationColumn = "duration|seconds|interval";

std::optional<Measure> measure(const Table& table, const char* names, Dimension dimension) {
    const auto column = table::find_measure(table, names, dimension);
    return column ? std::optional(Measure(table, *column, dimension)) : std::nullopt;
}

/// The columns of a usage table.
class UsageColumns {
public:
    UsageColumns(const Table& table, double bare_s)
        : table_(table),
          bare_s_(bare_s),
          duration_(require_duration()),
          cpu_(measure(table, "cpu_utilization|cpu_utilisation|cpu_util|cpu_usage|cpu", Dimension::kShare)),
          gpu_(measure(table, "gpu_utilization|gpu_utilisation|gpu_util|gpu_usage|gpu", Dimension::kShare)),
          is_cpu_usage_(cpu_ && table::plain_name(table.heading(cpu_->column())) == "cpuusage" &&
                        !cpu_->heading().factor) {
        if (!cpu_ && !gpu_) table.fail("no column is named cpu_utilization or gpu_utilization; rename one");
        refuse_unread("*cpu*", cpu_, "cpu_utilization");
        refuse_unread("*gpu*", gpu_, "gpu_utilization");
    }

    /// Whether the CPU's column is OpenDC's, which holds megahertz.
    bool is_cpu_usage() const { return is_cpu_usage_; }

    double seconds() const {
        const std::string_view text = table_.text(duration_.column());
        const auto clock_s = text.find(':') != text.rfind(':') ? table::parse_clock_span_s(text) : std::nullopt;
        const double span_s = clock_s ? *clock_s : duration_.value(bare_s_);
        if (span_s < 0 || span_s > 1e10) table_.fail(duration_.column(), "expected a span of time, not " + quote(text));
        return span_s;
    }
    double cpu() const {
        return is_cpu_usage_ && !table_.missing(cpu_->column()) ? table_.amount(cpu_->column()) : share(cpu_);
    }
    double gpu() const { return share(gpu_); }

private:
    Measure require_duration() const {
        if (const auto found = measure(table_, kDurationColumn, Dimension::kTime)) return *found;
        table_.fail("no column is named duration; each row needs the time for which its load lasted");
    }

    void refuse_unread(const char* pattern, const std::optional<Measure>& read, const std::string& name) const {
        if (read) return;
        for (const size_t column : table_.find_all(pattern)) {
            if (table::Words(table_.names()[column]).has("mem|memory|count|id|model|type|power|temp")) continue;
            table_.fail("the column " + quote(table_.heading(column)) + " is not read; rename it to " + name +
                        ", or remove it");
        }
    }

    double share(const std::optional<Measure>& at) const {
        if (!at || table_.missing(at->column())) return NAN;
        const double number = at->value(1);
        if (number >= 0 && number <= kLargestShare) return std::min(number, 1.0);
        table_.fail(at->column(), "expected 0 to 1, or 0 to 100 with a % in the cell or the header, not " +
                                      quote(table_.text(at->column())));
    }

    const Table& table_;
    double bare_s_;
    Measure duration_;
    std::optional<Measure> cpu_, gpu_;
    bool is_cpu_usage_;
};

bool same(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

double scaled(double value, double scale) { return std::isnan(value) ? JOULIE_UNSET : std::min(1.0, value * scale); }

}  // namespace

void Usage::Mean::add(double value, double for_s) {
    if (std::isnan(value)) return;
    sum += value * for_s;
    seconds += for_s;
}

Usage::Usage(std::string path, double bare_s) : path_(std::move(path)) {
    Table table(path_, {.needs = {kIdColumn}, .hints = {"duration*"}});
    const size_t id_column = table.column(kIdColumn);
    const UsageColumns columns(table, bare_s);
    counts_against_capacity_ = columns.is_cpu_usage();
    std::string id;
    History* history = nullptr;
    while (table.next()) {
        if (history == nullptr || table.bytes(id_column) != id) {
            history = &histories_[table.name(id_column)];
            id = table.bytes(id_column);
        }
        const Row row{columns.seconds(), columns.cpu(), columns.gpu()};
        if (row.seconds >= kShortestPhaseS) add(*history, row);
        if (history->phases > kMaxPhases)
            table.fail("the load of job " + quote(id) + " changes over a million times; give means over longer spans");
    }
    write_batch();
    batch_.shrink_to_fit();
}

void Usage::add(History& history, const Row& row) {
    history.seconds += row.seconds;
    history.cpu.add(row.cpu, row.seconds);
    history.gpu.add(row.gpu, row.seconds);
    // Each phase is an event of the run, so a load that stays the same makes only one.
    if (history.batched != SIZE_MAX) {
        Row& latest = batch_[history.batched].second;
        if (same(latest.cpu, row.cpu) && same(latest.gpu, row.gpu)) {
            latest.seconds += row.seconds;
            return;
        }
    }
    if (batch_.size() == kBatchRows) write_batch();
    ++history.phases;
    history.batched = batch_.size();
    batch_.emplace_back(&history, row);
}

/// Telemetry often lists all jobs for one time before the next time. Sorting leaves each job one extent of a batch.
void Usage::write_batch() {
    std::ranges::stable_sort(batch_, {}, [](const auto& entry) { return entry.first; });
    std::vector<Row> rows;
    rows.reserve(batch_.size());
    for (const auto& [history, row] : batch_) {
        if (std::exchange(history->batched, SIZE_MAX) != SIZE_MAX)
            history->extents.push_back({spill_.size() + rows.size() * sizeof(Row), 0});
        ++history->extents.back().rows;
        rows.push_back(row);
    }
    if (!rows.empty()) spill_.append({reinterpret_cast<const char*>(rows.data()), rows.size() * sizeof(Row)});
    batch_.clear();
}

void Usage::claim(Job& job, double cpu_capacity, double gpu_share) {
    const auto found = histories_.find(job.id);
    if (found == histories_.end() || found->second.seconds == 0) {
        if (jobs_without_rows_++ == 0) job_without_rows_ = job.id;
        return;
    }
    History& history = found->second;
    if (counts_against_capacity_ && !(cpu_capacity > 0)) {
        throw InputError(path_ +
                         ": cpu_usage counts against a job's cpu_capacity, which the log does not give for job " +
                         quote(job.id) + "; if it holds shares of the job's CPUs, rename it to cpu_utilization");
    }
    history.cpu_scale = counts_against_capacity_ ? 1 / cpu_capacity : 1;
    history.gpu_scale = gpu_share;
    if (history.cpu.seconds > 0) {
        job.cpu_utilization = scaled(history.cpu.sum / history.cpu.seconds, history.cpu_scale);
        job.assumed &= ~uint64_t{JOULIE_CPU_READING};
    }
    if (history.gpu.seconds > 0 && job.gpus > 0) {
        job.gpu_utilization = scaled(history.gpu.sum / history.gpu.seconds, history.gpu_scale);
        job.assumed &= ~uint64_t{JOULIE_GPU_READING};
    }
    ++claimed_;
    claimed_rows_s_ += history.seconds;
    claimed_run_s_ += job.cpu_units / job.cpu_cores;
}

void Usage::check(const Host& host) const {
    const auto jobs = [](uint64_t count) { return format_count(static_cast<double>(count), "job"); };
    if (claimed_ == 0 && jobs_without_rows_ > 0) {
        throw InputError(path_ + ": no row has the id of a job of the log, such as " + quote(job_without_rows_) +
                         "; give both files the same ids");
    }
    const std::string spans = path_ + ": its rows last " + format_span(claimed_rows_s_) +
                              " in all, and their jobs ran for " + format_span(claimed_run_s_);
    const std::string fix = "; if the durations are in another unit, state it in the header, as in \"duration (ms)\"";
    // The nearest units, seconds and minutes, are a factor of 60 apart.
    if (claimed_rows_s_ > 20 * claimed_run_s_) throw InputError(spans + fix);
    if (claimed_rows_s_ > 1.25 * claimed_run_s_) host.warn(spans + ", so the last rows of a job go unused" + fix);
    if (claimed_rows_s_ < 0.8 * claimed_run_s_) host.warn(spans + ", so a job's rows repeat until it ends" + fix);
    if (jobs_without_rows_ > 0) {
        host.info(path_ + ": no rows for " + jobs(jobs_without_rows_) + " (first " + quote(job_without_rows_) +
                  "), whose load stays constant");
    }
    if (histories_.size() > claimed_)
        host.info(path_ + ": the rows of " + jobs(histories_.size() - claimed_) + " left out: no such job runs");
}

std::vector<Usage::Row> Usage::rows_of(const History& history) {
    std::vector<Row> rows;
    for (auto [offset, count] : history.extents) {
        rows.resize(rows.size() + count);
        std::span bytes(reinterpret_cast<char*>(&rows[rows.size() - count]), count * sizeof(Row));
        while (!bytes.empty()) {
            const size_t read = spill_.read(offset, bytes, false);
            bytes = bytes.subspan(read);
            offset += read;
        }
    }
    return rows;
}

void Usage::add_phases(Job& job, Duration time_run) {
    const auto found = histories_.find(job.id);
    if (found == histories_.end() || found->second.extents.empty()) return;
    const History& history = found->second;
    phases_.clear();
    for (const Row& row : rows_of(history)) {
        JobPhase& phase = phases_.emplace_back(default_phase(row.seconds));
        phase.cpu_utilization = scaled(row.cpu, history.cpu_scale);
        if (job.gpus > 0) phase.gpu_utilization = scaled(row.gpu, history.gpu_scale);
    }
    // The load of a job with one row is its mean.
    if (phases_.size() == 1) return;
    if (time_run > 0) start_phases_at(std::fmod(to_seconds(time_run), history.seconds));
    job.phases = phases_.data();
    job.phase_count = phases_.size();
}

/// The list repeats, so what has gone by moves to its end.
void Usage::start_phases_at(double seconds) {
    auto first = phases_.begin();
    for (; first + 1 != phases_.end() && seconds > first->seconds - kShortestPhaseS; ++first) seconds -= first->seconds;
    std::rotate(phases_.begin(), first, phases_.end());
    if (seconds < kShortestPhaseS || phases_.front().seconds - seconds < kShortestPhaseS) return;
    JobPhase gone = phases_.front();
    gone.seconds = seconds;
    phases_.front().seconds -= seconds;
    phases_.push_back(gone);
}

}  // namespace joulie::trace
