// The Standard Workload Format of the Parallel Workloads Archive.
#include <array>
#include <cmath>
#include <joulie/text.hpp>
#include <joulie/units.hpp>

#include "lib/batch-log/batch_source.hpp"
#include "lib/table/lines.hpp"
#include "lib/table/spelling.hpp"

namespace {

using joulie::table::Lines;

// clang-format off
constexpr std::array kFieldNames{
    "job number", "submit time", "wait time", "run time", "allocated processors", "average CPU time", "used memory",
    "requested processors", "requested time", "requested memory", "status", "user", "group", "executable", "queue",
    "partition", "preceding job", "think time"};
enum Field : size_t {
    kNumber = 0, kSubmit = 1, kWait = 2, kRunTime = 3, kAllocated = 4, kCpuTime = 5, kUsedMemory = 6,
    kRequested = 7, kRequestedTime = 8, kRequestedMemory = 9, kStatus = 10, kUser = 11, kQueue = 14, kPartition = 15
};
// clang-format on

std::string whole_text(double number) { return std::to_string(std::llround(number)); }

double number_in(std::string_view text, const char* name, const Lines& lines) {
    const auto value = joulie::parse_number(text);
    if (value && std::abs(*value) < 1e15) return *value;
    lines.fail(std::string(name) + ": " +
               (joulie::is_utf8(text) ? "expected a number, not " + joulie::quote(text) : joulie::kNotUtf8));
}

class Swf : public joulie::trace::BatchSource {
public:
    static void declare(joulie::Parameters& parameters) {
        parameters.about("Replays a batch log in the Standard Workload Format.");
        parameters.required<joulie::Path>("path", "The log, which may be gzipped");
        parameters.optional<std::string>("processors", "allocated", "Which count gives a job's size")
            .choices("allocated|requested");
        declare_batch(parameters);
    }

    explicit Swf(const joulie::Settings& settings)
        : BatchSource(settings),
          processors_(settings.get<std::string>("processors") == "allocated" ? kAllocated : kRequested) {
        read_usage(settings);
        Lines lines(settings.get<std::string>("path"), host());
        for (std::string_view line; lines.next(line);) {
            const auto fields = joulie::table::split_at(line.substr(0, line.find_first_of(";#")), " \t");
            if (fields.empty()) {
                read_comment(line, lines);
            } else {
                read_job(fields, lines);
            }
        }
        finish_log();
    }

private:
    /// The header's comment "; UnixStartTime: 843480031" dates the log's time zero.
    void read_comment(std::string_view line, const Lines& lines) {
        const auto words = joulie::table::split_at(line, ";#: \t");
        if (words.size() < 2 || joulie::lower_case(words[0]) != "unixstarttime") return;
        const double unix_s = number_in(words[1], "UnixStartTime", lines);
        if (unix_s > 1e10) lines.fail("UnixStartTime: expected seconds since 1970, not " + joulie::quote(words[1]));
        if (unix_s > 0) set_zero_date(unix_s);
    }

    void read_job(const std::vector<std::string_view>& fields, const Lines& lines) {
        if (fields.size() < kFieldNames.size()) {
            lines.fail("expected 18 fields with blanks between them, not " + std::to_string(fields.size()) +
                       "; a comment starts with \";\"");
        }
        // -1 is unknown.
        const auto number = [&](Field field) { return number_in(fields[field], kFieldNames[field], lines); };
        // Statuses 2 to 4 mark the parts of a job that was swapped out. Another line sums them up.
        if (number(kStatus) >= 2 && number(kStatus) <= 4)
            return skip("part of another job", lines.path(), lines.number());
        if (number(kSubmit) < 0) return skip("no submit time", lines.path(), lines.number());

        joulie::trace::BatchRow row;
        row.id = whole_text(number(kNumber));
        row.submit_s = number(kSubmit);
        row.logged_wait_s = number(kWait);
        // Some converters leave a user's name in place of a number.
        if (!joulie::parse_number(fields[kUser])) {
            row.account = fields[kUser];
        } else if (number(kUser) >= 0) {
            row.account = whole_text(number(kUser));
        }
        if (number(kPartition) >= 0) row.partition = whole_text(number(kPartition));
        row.run_s = number(kRunTime);
        row.processors = number(processors_);
        row.walltime_s = number(kRequestedTime);
        const double kib_each = number(kRequestedMemory) > 0 ? number(kRequestedMemory) : number(kUsedMemory);
        row.memory_bytes = 1024 * kib_each * row.processors;
        if (number(kCpuTime) > 0 && row.run_s > 0) row.cpu_utilization = number(kCpuTime) / row.run_s;
        row.performance = is_performance_queue(fields[kQueue]);
        add_row(row, lines.number());
    }

    Field processors_;
};

}  // namespace

JOULIE_PLUGIN("swf", "1.0.0", joulie::trace::SharedTrace<Swf>)
