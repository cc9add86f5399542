// Any delimited log of jobs, through a map from our fields to its columns.
#include <cmath>
#include <joulie/text.hpp>
#include <joulie/units.hpp>
#include <map>

#include "job_columns.hpp"
#include "lib/batch-log/batch_source.hpp"
#include "lib/time-zone/stated_zone.hpp"

namespace joulie::job_table {
namespace {

using table::Dimension;
using table::Measure;

/// Submit times from here on are Unix times, since no run is so long.
constexpr double kTenYearsS = 3.16e8;
/// The Unix time of the year 2286.
constexpr double kBeyondAnyLogS = 1e10;

/// Loggers give a job that never started a start of 0 or less, which as a date is 1970 in some time zone.
bool never_started(double start_s, double submit_s) {
    return start_s < submit_s && start_s <= (submit_s >= kTenYearsS ? 86'400 : 0);
}

/// Loggers mark a job that has not ended with the largest time that they can hold: that of 31 bits, or a later one.
bool is_end_of_time(double unix_s) { return unix_s == INT32_MAX || unix_s > 4e9; }

bool is_number(std::string_view text) { return table::parse_decimal(text, '.') || table::parse_decimal(text, ','); }

std::optional<double> given_unit(Value setting, Dimension dimension) {
    return setting ? table::unit_factor(setting.as<std::string>(), dimension) : std::nullopt;
}

class Csv : public trace::BatchSource {
public:
    static void declare(Parameters& parameters) {
        parameters.about("Replays any delimited log that gives each job's submit time, run time and processors.");
        parameters.required<Path>("path", "The log, which may be gzipped");
        JobColumns::declare(parameters);
        parameters.optional<std::string>("time_unit", "Of times whose cell and header state none; by default s")
            .choices("us|ms|s|min|h|d");
        parameters.optional<std::string>("memory_unit", "Of memory whose cell and header state none")
            .choices("B|KB|KiB|MB|MiB|GB|GiB");
        parameters.optional<std::string>(
            "timezone",
            "The zone of dates, if neither they nor their header name one: `Europe/Berlin`. By default, UTC");
        declare_batch(parameters);
    }

    explicit Csv(const Settings& settings)
        : BatchSource(settings),
          table_(settings.get<std::string>("path"), JobColumns::layout(settings["columns"])),
          columns_(table_, settings["columns"], !settings.get<bool>("ignore_memory")),
          time_unit_s_(given_unit(settings["time_unit"], Dimension::kTime)),
          memory_unit_bytes_(given_unit(settings["memory_unit"], Dimension::kBytes)) {
        take_zones(settings["timezone"]);
        if (columns_.are_opendc() && !time_unit_s_) time_unit_s_ = 1e-3;
        read_usage(settings, time_unit_s_.value_or(1));
        while (table_.next()) read_job();
        refuse_day_counts();
        refuse_zero_among_dates();
        if (latest_s_ >= kTenYearsS) {
            finish_dated();
        } else {
            finish_log();
        }
    }

private:
    void take_zones(Value setting) {
        const auto given = setting ? std::optional(load_zone(setting)) : std::nullopt;
        for (const Field field : {kSubmit, kStart, kEnd}) {
            const std::optional<Measure>& at = columns_[field];
            if (!at) continue;
            const std::string& name = table_.names()[at->column()];
            std::optional<cctz::time_zone> zone = zone_of_heading(name);
            if (!zone) zone = given;
            // A log that names its zone over one column has it in the others too.
            if (!zone && !heading_is_local(name))
                zone = zones_.empty() ? cctz::utc_time_zone() : zones_.begin()->second;
            zones_[at->column()] = zone;
        }
    }

    /// The field's column, if this row fills it.
    const Measure* cell(Field field) const {
        const std::optional<Measure>& measure = columns_[field];
        return measure && !table_.missing(measure->column()) ? &*measure : nullptr;
    }

    std::string_view text(const Measure& at) const { return table_.text(at.column()); }

    [[noreturn]] void expected(const Measure& at, const std::string& what) const {
        table_.fail(at.column(), "expected " + what + ", not " + quote(text(at)));
    }

    /// A spreadsheet may save a date as its days since 1900: from 30,000 to 60,000 for the years 1982 to 2064.
    void refuse_day_counts() const {
        if (!bare_fractions_ || earliest_s_ < 30'000 || latest_s_ > 60'000) return;
        throw InputError(table_.path() +
                         ": the submit times look like a spreadsheet's day counts; save them as "
                         "YYYY-MM-DD HH:MM:SS, or if they are seconds, set time_unit to s");
    }

    /// Time zero would otherwise be in 1970, decades before any other job.
    void refuse_zero_among_dates() const {
        if (earliest_s_ > 86'400 || latest_s_ < 3 * kTenYearsS) return;
        throw InputError(table_.path() + ":" + std::to_string(earliest_line_) +
                         ": this job was submitted in 1970, decades before others; correct or empty its submit time");
    }

    void read_job() {
        ++rows_;
        const Measure* submit = cell(kSubmit);
        trace::BatchRow row;
        row.submit_s = submit != nullptr ? instant_s(*submit) : -1;
        if (submit == nullptr || row.submit_s < 0) return skip("no submit time", table_.path(), table_.line());
        if (row.submit_s < earliest_s_) earliest_line_ = table_.line();
        earliest_s_ = std::min(earliest_s_, row.submit_s);
        latest_s_ = std::max(latest_s_, row.submit_s);
        bare_fractions_ = bare_fractions_ || (!has_unit(*submit) && row.submit_s != std::floor(row.submit_s));
        const std::optional<Measure>& id = columns_[Field::kId];
        row.id = id ? table_.name(id->column()) : "job-" + std::to_string(rows_);
        read_times(row);
        read_size(row);
        read_class(row);
        if (const auto* at = cell(kPriority)) row.priority = priority(*at);
        if (const auto* at = cell(kCpuUtilization)) row.cpu_utilization = share(*at);
        if (const auto* at = cell(kGpuUtilization)) row.gpu_utilization = share(*at);
        add_row(row, table_.line());
    }

    void read_times(trace::BatchRow& row) const {
        const Measure* start = cell(kStart);
        const Measure* end = cell(kEnd);
        const bool uses_start = cell(kDuration) == nullptr || cell(kWait) == nullptr;
        if (start != nullptr && uses_start && never_started(instant_s(*start), row.submit_s)) start = nullptr;
        if (const auto* at = cell(kDuration)) {
            row.run_s = span_s(*at);
        } else if (start != nullptr && end != nullptr && !is_end_of_time(instant_s(*end))) {
            row.run_s = instant_s(*end) - instant_s(*start);
        }
        if (const auto* at = cell(kWait)) {
            row.logged_wait_s = span_s(*at);
        } else if (start != nullptr) {
            row.logged_wait_s = instant_s(*start) - row.submit_s;
        }
        if (const auto* at = cell(kWalltime)) row.walltime_s = span_s(*at);
    }

    void read_size(trace::BatchRow& row) const {
        const auto times = [&](Field field) {
            const std::optional<Field> each = columns_.multiplier(field);
            if (!each) return 1.0;
            return *each == kNodes ? std::max(row.nodes, 1.0) : *each == kCpus ? row.processors : row.gpus;
        };
        if (const auto* at = cell(kNodes)) row.nodes = static_cast<double>(table_.integer(at->column()));
        if (const auto* at = cell(kNodeList)) row.node_list = table_.bytes(at->column());
        if (const auto* at = cell(kCpuCapacity)) row.cpu_capacity = table_.amount(at->column());
        if (const auto* at = cell(kGpus)) row.gpus = gpus(*at) * times(kGpus);
        if (const auto* at = cell(kCpus)) row.processors = at->value(1) * times(kCpus);
        if (const auto* at = cell(kMemory)) row.memory_bytes = memory_bytes(*at) * times(kMemory);
    }

    void read_class(trace::BatchRow& row) const {
        for (const Field field : {kUser, kAccount}) {
            const std::optional<Measure>& at = columns_[field];
            if (!at) continue;
            const std::string_view name = table_.bytes(at->column());
            if (!is_utf8(name) || !table_.missing(at->column())) row.account = name;
        }
        if (const auto* at = cell(kPartition)) row.partition = text(*at);
        for (const Field field : {kQueue, kPartition}) {
            if (const auto* at = cell(field)) row.performance = row.performance || is_performance_queue(text(*at));
        }
        if (const auto* at = cell(kClass)) {
            const std::string word = lower_case(text(*at));
            if (word != "performance" && word != "standard") expected(*at, "performance or standard");
            row.performance = word == "performance";
        }
    }

    bool has_unit(const Measure& at) const { return time_unit_s_ || at.heading().factor; }
    double seconds(const Measure& at) const { return time_unit_s_ ? at.value_given(*time_unit_s_) : at.value(1); }

    double date_s(size_t column) const {
        const table::Timestamp stamp = table_.timestamp(column);
        if (stamp.has_zone) return stamp.unix_s;
        if (const auto& zone = zones_.at(column)) return unix_s_in(*zone, stamp.unix_s);
        table_.fail(column, "this is in local time; set timezone to a zone such as Europe/Berlin or UTC-7");
    }

    double instant_s(const Measure& at) const {
        // 20250304 is a date among other dates, unless the header gives it a unit.
        if (!is_number(text(at)) || (!at.heading().factor && table_.holds_dates(at.column()))) {
            return date_s(at.column());
        }
        const double instant = seconds(at);
        if (instant < kBeyondAnyLogS) return instant;
        table_.fail(at.column(), quote(text(at)) + " is centuries from now; state its unit in the header, as in " +
                                     "\"submit (ms)\", or set time_unit");
    }

    double span_s(const Measure& at) const {
        const std::string cell = lower_case(text(at));
        if (is_number(cell)) return seconds(at);
        if (cell == "unlimited") return 0;
        if (const auto span = parse_duration_s(text(at))) return *span;
        const auto colons = std::ranges::count(cell, ':');
        if (colons == 0) return seconds(at);
        // "1:30" may be minutes or hours, unless the header says.
        const std::string form = table::plain_name(at.heading().remark);
        const bool hours = table::is_one_of(form, "hhmm|hmm");
        const auto span = table::parse_clock_span_s(colons == 1 && hours ? cell + ":00" : cell);
        if (!span || (colons == 1 && !hours && !table::is_one_of(form, "mmss|mss"))) {
            expected(at, "a number, 1h30m or [D-]HH:MM:SS");
        }
        return *span;
    }

    double gpus(const Measure& at) const {
        const double count = at.value(1);
        if (count < 0 || (count > 1 && count != std::floor(count))) expected(at, "whole GPUs or a fraction of one");
        return count;
    }

    double memory_bytes(const Measure& at) const {
        const double bytes = at.value_given(memory_unit_bytes_.value_or(1));
        if (bytes == 0 || memory_unit_bytes_ || at.factor()) return bytes;
        table_.fail(at.column(), quote(text(at)) + " has no unit; set memory_unit, for example to MiB");
    }

    int32_t priority(const Measure& at) const {
        const int64_t number = table_.integer(at.column());
        if (number < INT32_MIN || number > INT32_MAX) expected(at, "a whole number of 32 bits");
        return static_cast<int32_t>(number);
    }

    double share(const Measure& at) const {
        const double number = at.value(1);
        if (number < 0 || number > 1) expected(at, "0 to 1, or 0 to 100 with a % in the cell or the header");
        return number;
    }

    table::Table table_;
    JobColumns columns_;
    std::optional<double> time_unit_s_;
    std::optional<double> memory_unit_bytes_;
    /// For each column of instants. Nothing if it is in a local time that nobody has named.
    std::map<size_t, std::optional<cctz::time_zone>> zones_;
    uint64_t rows_ = 0;
    double earliest_s_ = INFINITY;
    uint64_t earliest_line_ = 0;
    double latest_s_ = 0;
    bool bare_fractions_ = false;
};

}  // namespace
}  // namespace joulie::job_table

JOULIE_PLUGIN("csv", "1.0.0", joulie::trace::SharedTrace<joulie::job_table::Csv>)
