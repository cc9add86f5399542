#include "series.hpp"

#include <cctz/civil_time.h>
#include <cctz/time_zone.h>

#include <algorithm>
#include <cmath>

namespace joulie::site {
namespace {

constexpr cctz::civil_day kEpoch(1970, 1, 1);

Duration since_midnight(Time time) { return (time % kDay + kDay) % kDay; }
cctz::civil_day day_of(Time time) { return kEpoch + (time - since_midnight(time)) / kDay; }

/// In a year that has no 29 February, the 28th stands in.
cctz::civil_day same_day_in(cctz::year_t year, cctz::civil_day day) {
    const cctz::civil_day moved(year, day.month(), day.day());
    return moved.month() == day.month() ? moved : moved - 1;
}

/// The median time between readings.
Duration usual_spacing(const std::vector<Reading>& readings) {
    std::vector<Duration> spacings;
    for (size_t i = 1; i < readings.size(); ++i) spacings.push_back(readings[i].unix_time - readings[i - 1].unix_time);
    if (spacings.empty()) return kHour;
    const auto middle = spacings.begin() + static_cast<ptrdiff_t>((spacings.size() - 1) / 2);
    std::nth_element(spacings.begin(), middle, spacings.end());
    return *middle;
}

/// Each reading then starts where the one before it ends, unless that is over `longest` ago.
void move_to_starts(std::vector<Reading>& readings, Duration usual, Duration longest) {
    for (size_t i = 0; i < readings.size(); ++i) {
        Reading& reading = readings[i];
        reading.until = reading.unix_time;
        const bool follows = i > 0 && reading.until - readings[i - 1].until <= longest;
        reading.unix_time = follows ? readings[i - 1].until : reading.until - usual;
    }
}

}  // namespace

std::string Series::date_text(Time unix_time) const {
    const cctz::time_point<cctz::seconds> instant(cctz::seconds(unix_time / kSecond));
    return cctz::format(options_.typical_year ? "%d %b %H:%M UTC" : "%Y-%m-%d %H:%M UTC", instant,
                        cctz::utc_time_zone());
}

Series::Series(std::string path, std::vector<Reading> readings, const SeriesOptions& options)
    : path_(std::move(path)), options_(options) {
    sort_without_repeats(readings);
    const Duration usual = usual_spacing(readings);
    // Days and months vary in length, and markets mix hours with quarter hours. None of that is a gap.
    const Duration longest = std::max(usual + usual / 2, kHour);
    if (options.times_are_ends) move_to_starts(readings, usual, options.fill_gaps ? kNever : longest);
    std::vector<Step> steps;
    steps.reserve(readings.size());
    for (size_t i = 0; i < readings.size(); ++i) {
        const auto [begin, value, line, until] = readings[i];
        const Time next = i + 1 < readings.size() ? readings[i + 1].unix_time : kNever;
        Time end = next != kNever && next - begin <= longest ? next : begin + usual;
        // Some files end an hour at 00:59.
        if (until != kNever && (until > end || until < end - kMinute)) end = until < next - kMinute ? until : next;
        const bool fills = options.fill_gaps && !steps.empty();
        if (fills) steps.back().end = begin;
        steps.push_back({begin, end, fills && std::isnan(value) ? steps.back().value : value, line});
    }
    if (steps.empty()) throw InputError(path_ + ": no row follows the header");
    steps_ = std::make_shared<const std::vector<Step>>(std::move(steps));
}

Series Series::for_run(const Host& host) const {
    Series series = *this;
    series.start_ = from_seconds(host.start_unix_s());
    series.mean(0, host.duration() == kNever ? 0 : host.duration());
    return series;
}

void Series::sort_without_repeats(std::vector<Reading>& readings) const {
    // A row with no value yields to another for the same time.
    std::ranges::stable_sort(readings, {},
                             [](const Reading& at) { return std::pair(at.unix_time, std::isnan(at.value)); });
    const auto repeats = [&](const Reading& a, const Reading& b) {
        if (a.unix_time != b.unix_time) return false;
        if (a.value == b.value || std::isnan(b.value)) return true;
        throw TwoValues(path_ + ":" + std::to_string(b.line) + ": line " + std::to_string(a.line) +
                            " has another value for " + date_text(a.unix_time),
                        a.line, b.line);
    };
    readings.erase(std::unique(readings.begin(), readings.end(), repeats), readings.end());
}

Time Series::in_file_year(Time unix_time) const {
    if (!options_.any_year || spans(unix_time)) return unix_time;
    const cctz::civil_day day = day_of(unix_time + options_.utc_offset);
    const cctz::year_t middle = day_of((steps_->front().begin + steps_->back().end) / 2).year();
    for (const cctz::year_t year : {middle, middle - 1, middle + 1}) {
        const Time moved = unix_time + (same_day_in(year, day) - day) * kDay;
        if (spans(moved)) return moved;
    }
    return unix_time;
}

const Series::Step& Series::step_at(Time file_time) const {
    if (!spans(file_time)) {
        throw InputError(path_ + ": the run needs a value for " + date_text(file_time) + ", but the file covers " +
                         date_text(steps_->front().begin) + " to " + date_text(steps_->back().end) +
                         "; change the scenario's start or duration" +
                         (options_.any_year ? "" : ", or set any_year: true to use the same dates of the file's year"));
    }
    const auto next = std::upper_bound(steps_->begin(), steps_->end(), file_time,
                                       [](Time time, const Step& step) { return time < step.begin; });
    const Step& step = *(next - 1);
    if (std::isnan(step.value)) {
        throw InputError(path_ + ":" + std::to_string(step.line) + ": the value for " + date_text(step.begin) +
                         " is missing; add it, or set fill_gaps: true to hold an earlier one");
    }
    if (file_time >= step.end) {
        throw InputError(path_ + ":" + std::to_string(step.line) + ": no value follows from " + date_text(step.end) +
                         " to " + date_text(next->begin) + "; add the rows, or set fill_gaps: true to hold this one");
    }
    return step;
}

std::optional<Time> Series::end_of_value(Time now) const {
    const Time file_time = in_file_year(start_ + now);
    if (!spans(file_time)) return std::nullopt;
    return now +
           std::min(step_at(file_time).end - file_time, kDay - since_midnight(start_ + now + options_.utc_offset));
}

double Series::mean(Time begin, Time end) const {
    if (end <= begin) return step_at(in_file_year(start_ + begin)).value;
    double sum = 0;
    for (Time now = start_ + begin; now < start_ + end;) {
        const Time file_time = in_file_year(now);
        const Step& step = step_at(file_time);
        // The match of dates may change at midnight.
        const Duration length =
            std::min({step.end - file_time, start_ + end - now, kDay - since_midnight(now + options_.utc_offset)});
        sum += step.value * (static_cast<double>(length) / static_cast<double>(end - begin));
        now += length;
    }
    return sum;
}

}  // namespace joulie::site
