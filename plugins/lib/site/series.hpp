// A quantity over calendar time, such as a price, as steps.
#pragma once

#include <cstdint>
#include <joulie/facility.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace joulie::site {

struct Reading {
    Time unix_time = 0;
    double value = 0;  // NaN if the file has none
    uint64_t line = 0;
    /// The end of its interval, if the file states both ends.
    Time until = kNever;
};

/// Two rows disagree about one time. The message does not say what to do about it.
class TwoValues : public InputError {
public:
    TwoValues(const std::string& message, uint64_t first, uint64_t second)
        : InputError(message), first_line(first), second_line(second) {}

    uint64_t first_line, second_line;
};

struct SeriesOptions {
    /// The file's dates stand for the same dates of any year.
    bool any_year = false;
    /// Its year is only a placeholder, so messages name none.
    bool typical_year = false;
    /// A value lasts until the next, however far off that is.
    bool fill_gaps = false;
    /// A reading's time is the end of its interval, and not the start.
    bool times_are_ends = false;
    /// Of the calendar in which dates are matched.
    Duration utc_offset = 0;
};

class Series {
public:
    /// `readings` come in any order.
    Series(std::string path, std::vector<Reading> readings, const SeriesOptions& options);

    /// A copy, with the same steps, whose time zero is the run's. Fails at once if it is known not to cover the run.
    Series for_run(const Host& host) const;
    uint64_t bytes() const { return steps_->size() * sizeof(Step); }

    /// The mean over a span of simulated time, or the value at `begin` if the span has no length.
    double mean(Time begin, Time end) const;
    /// Gives the time until which the value at `now` is sure to hold, or nothing if the file does not reach `now`.
    std::optional<Time> end_of_value(Time now) const;

private:
    struct Step {
        Time begin, end;
        double value;
        uint64_t line;
    };

    void sort_without_repeats(std::vector<Reading>& readings) const;
    bool spans(Time file_time) const { return file_time >= steps_->front().begin && file_time < steps_->back().end; }
    std::string date_text(Time unix_time) const;
    Time in_file_year(Time unix_time) const;
    const Step& step_at(Time file_time) const;

    std::string path_;
    SeriesOptions options_;
    Time start_ = 0;
    std::shared_ptr<const std::vector<Step>> steps_;
};

}  // namespace joulie::site
