#include "row_times.hpp"

#include <cctz/civil_time.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "lib/table/headings.hpp"
#include "lib/time-zone/stated_zone.hpp"

namespace joulie::site {
namespace {

using table::Table;
using table::Timestamp;
using table::Words;
using Lookup = cctz::time_zone::civil_lookup;

constexpr const char* kTimeColumns =
    "datetime*utc*|time*utc*|date*utc*|utc*|*start*gmt*|*start*utc*|mtu*|datetime*|timestamp*|*start*|*beginning*|"
    "date*|time*|datum*|*time|from*|period*|hour*|*ending*|*gmt*|*utc*|interval*|*date|opr_dt|day|end*|until*";
constexpr const char* kClockColumns =
    "*start*|*beginning*|from*|von*|time|time*|*hour*|he|hr|opr_hr|uhrzeit*|stunde*|heure*|hora*|*ending*|end*";
constexpr double kHourS = 3600;
constexpr double kDayS = 86400;

bool names_start(std::string_view name) {
    const std::string plain = table::plain_name(name);
    return Words(name).has("from|von|hb") || plain.find("start") != std::string::npos ||
           plain.find("begin") != std::string::npos;
}

/// "HE" is "hour ending", and so is CAISO's OPR_HR.
bool names_end(std::string_view name) {
    const std::string plain = table::plain_name(name);
    const auto holds = [&](const char* part) { return plain.find(part) != std::string::npos; };
    return !names_start(name) &&
           (Words(name).has("end|ends|ended|ending|ende|to|until|bis|he") ||
            std::ranges::any_of(
                std::array{"intervalend", "periodend", "hourend", "timeend", "endtime", "enddate", "oprhr"}, holds));
}

bool title_names_end(std::string_view title) {
    const std::string plain = table::plain_name(title);
    return std::ranges::any_of(std::array{"hourending", "intervalending", "periodending"},
                               [&](const char* part) { return plain.find(part) != std::string::npos; });
}

/// When a row was written says nothing of when its value holds.
bool names_revision(std::string_view name) { return Words(name).has("update|updated|created|published|modified"); }

bool holds_times(const Table& table, size_t column) {
    const std::vector<std::string> cells = table.sample(column);
    return table.holds_dates(column) || (!cells.empty() && parse_number(cells.front()) >= 1e8);
}

bool holds_only_days(const Table& table, size_t column) {
    return std::ranges::all_of(table.sample(column), [](const std::string& cell) {
        auto stamp = table::parse_timestamp(cell, true);
        if (!stamp) stamp = table::parse_timestamp(cell, false);
        return stamp && std::fmod(stamp->unix_s, kDayS) == 0;
    });
}

bool is_time_of_day(const std::string& cell) {
    return table::parse_timestamp("1970-01-01 " + std::string(table::split_range(cell).first), true).has_value();
}

/// Whether the column changes between two neighbouring rows of one day.
bool varies_within_a_day(const Table& table, size_t column, size_t date_column) {
    const std::vector<std::string> cells = table.sample(column);
    const std::vector<std::string> days = table.sample(date_column);
    for (size_t i = 1; cells.size() == days.size() && i < days.size(); ++i) {
        if (days[i] == days[i - 1] && cells[i] != cells[i - 1]) return true;
    }
    return false;
}

/// Removes the "(CET)" or "(CEST)" with which ENTSO-E marks the times around a change of clocks, and returns it.
std::string take_season(std::string_view& text) {
    const size_t open = text.rfind('(');
    std::string mark = open == std::string_view::npos ? "" : table::plain_name(text.substr(open));
    if (!table::is_one_of(mark, "cet|cest|eet|eest|wet|west")) return "";
    text = trim(text.substr(0, open));
    return mark;
}

/// A spreadsheet's timestamps may be a few milliseconds off.
cctz::civil_second wall_clock(double unix_s) { return cctz::civil_second(1970) + std::llround(unix_s); }

Time unix_time(cctz::time_point<cctz::seconds> instant) { return instant.time_since_epoch().count() * kSecond; }

/// The first instant after `begin` at which the clock shows `until`, or `kNever` if there is none.
Time end_after(Time begin, const Timestamp& until, const cctz::time_zone& local) {
    const Lookup found = (until.has_zone ? cctz::utc_time_zone() : local).lookup(wall_clock(until.unix_s));
    if (unix_time(found.pre) > begin) return unix_time(found.pre);
    return unix_time(found.post) > begin ? unix_time(found.post) : kNever;
}

/// How a file numbers the hours of one day.
struct NumberedDay {
    int last_hour = 0;
    /// CAISO calls the repeated hour 25, and leaves the others their numbers.
    bool repeat_is_25 = false;

    /// The start of an hour, where the numbers do not follow the clock on a day on which it changes.
    std::optional<Time> start_of(int hour, cctz::civil_day day, const cctz::time_zone& zone) const {
        const Time midnight = unix_time(cctz::convert(day, zone));
        const Duration length = unix_time(cctz::convert(day + 1, zone)) - midnight;
        if (length == kDay || length != last_hour * kHour) return std::nullopt;
        if (!repeat_is_25) return midnight + (hour - 1) * kHour;
        for (cctz::civil_hour at = day; hour == 25 && at < day + 1; ++at) {
            if (const Lookup found = zone.lookup(at); found.kind == Lookup::REPEATED) return unix_time(found.post);
        }
        return std::nullopt;
    }
};

}  // namespace

std::string RowTimes::pattern(const Settings& settings, const std::string& file) {
    const auto name = settings.get<std::string>(file + "_time_column", "");
    return name.empty() ? kTimeColumns : name + "|" + name + "*";
}

RowTimes::RowTimes(const Table& table, const Settings& settings, const std::string& file)
    : table_(table),
      settings_(settings),
      pattern_(pattern(settings, file)),
      zone_key_(file + "_timezone"),
      column_(choose_column()),
      clock_(choose_clock()),
      end_column_(choose_end_column()),
      is_mtu_(Words(heading()).has("mtu")),
      are_ends_(names_end(heading()) ||
                (!names_start(heading()) && std::ranges::any_of(table.titles(), title_names_end))) {
    // A filter may leave one period of each day.
    if (has_only_days() && !settings[file + "_where"]) refuse_numbered_periods();
}

bool RowTimes::has_only_days() const { return !clock_ && holds_only_days(table_, column_); }

/// Markets' periods last 5, 15, 30 or 60 minutes, and a file does not say which.
void RowTimes::refuse_numbered_periods() const {
    for (size_t column = 0; column < table_.names().size(); ++column) {
        const bool names_periods = Words(table_.names()[column]).has("period|periodo|interval|quarter|slot|sp|isp|ptu");
        if (!names_periods || !varies_within_a_day(table_, column, column_)) continue;
        if (!parse_number(table_.sample(column).front())) continue;
        throw InputError(table_.path() + ": the column " + quote(table_.heading(column)) +
                         " numbers the periods of a day, and does not say how long they are; add a column "
                         "\"Start time\" with times such as 14:30");
    }
}

size_t RowTimes::choose_column() const {
    std::vector<size_t> columns = table_.find_all(pattern_);
    // A meter's column of dates may have a name such as "ts", which elsewhere means a count of seconds.
    for (size_t column = 0; columns.empty() && column < table_.names().size(); ++column) {
        if (table_.holds_dates(column)) return column;
    }
    const size_t named = columns.empty() ? table_.column(pattern_) : columns.front();
    if (pattern_ != kTimeColumns) return named;
    std::erase_if(columns, [&](size_t at) { return names_revision(table_.names()[at]) || !holds_times(table_, at); });
    if (columns.empty()) return named;
    size_t best = columns.front();
    for (const size_t other : columns) {
        const std::string& name = table_.names()[other];
        const std::string& best_name = table_.names()[best];
        const bool is_finer = holds_only_days(table_, best) && !holds_only_days(table_, other);
        const bool is_its_start = names_end(best_name) && names_start(name) && names_utc(name) == names_utc(best_name);
        const bool is_its_end = names_start(best_name) && names_end(name);
        if ((is_finer && !is_its_end) || is_its_start) best = other;
    }
    return best;
}

std::optional<size_t> RowTimes::choose_clock() const {
    if (!holds_only_days(table_, column_)) return std::nullopt;
    for (const size_t column : table_.find_all(kClockColumns)) {
        const std::vector<std::string> cells = table_.sample(column);
        if (column == column_ || cells.empty() || holds_times(table_, column)) continue;
        // Numbers are hours only under such a name, and not under "Price per kilowatt hour" or "Time zone".
        const Words name(table_.names()[column]);
        const bool names_hours =
            name.has("hour|hours|hourending|he|hr|stunde|heure|heures|hora") && !name.has("per|/|kilowatt|megawatt");
        const bool has_digit = cells.front().find_first_of("0123456789") == 0;
        if (has_digit && (names_hours || is_time_of_day(cells.front()))) return column;
    }
    // Times of day that tell a day's rows apart are its clock, in whatever language they are named.
    for (size_t column = 0; column < table_.names().size(); ++column) {
        const auto is_clock = [](const std::string& cell) { return cell.find(':') <= 2 && is_time_of_day(cell); };
        if (!names_revision(table_.names()[column]) && varies_within_a_day(table_, column, column_) &&
            std::ranges::all_of(table_.sample(column), is_clock))
            return column;
    }
    return std::nullopt;
}

std::optional<size_t> RowTimes::choose_end_column() const {
    const std::string& start = table_.names()[column_];
    if (clock_ || !names_start(start)) return std::nullopt;
    for (size_t column = 0; column < table_.names().size(); ++column) {
        const std::string& name = table_.names()[column];
        if (names_end(name) && names_utc(name) == names_utc(start) && holds_times(table_, column)) return column;
    }
    return std::nullopt;
}

std::string RowTimes::heading() const {
    return table_.heading(column_) + (clock_ ? " " + table_.heading(*clock_) : "");
}

void RowTimes::add(double value) {
    auto [start, end] = table::split_range(table_.text(column_));
    const std::string season = take_season(start);
    take_season(end);
    Row row{.stamp = table_.timestamp(column_, start, is_mtu_), .value = value, .line = table_.line()};
    if (!season.empty()) row.pass = season.ends_with("st") ? Pass::kFirst : Pass::kSecond;
    size_t end_column = column_;
    if (!end.empty()) {
        are_ends_ = false;
    } else if (end_column_ && !table_.missing(*end_column_)) {
        end_column = *end_column_;
        end = table_.text(end_column);
    }
    // An end that is only a time of day, as in "2024-01-15 14:00 - 15:00", is left to the next row's start.
    if (end.size() >= 8 && end.find(':') > 2) {
        row.until = table_.timestamp(end_column, end, is_mtu_);
        // "Until 31 January" includes that day. Where it does not, the next row's start cuts it short.
        if (end.find(':') == std::string_view::npos && !row.until->has_zone) row.until->unix_s += kDayS;
    }
    if (clock_) read_clock(row);
    rows_.push_back(row);
}

void RowTimes::read_clock(Row& row) {
    const size_t column = clock_.value_or(0);
    const auto [start, end] = table::split_range(table_.text(column));
    if (!end.empty()) are_ends_ = false;
    // ISO New England calls the repeated hour "02X".
    const auto hour =
        table::parse_decimal(start.substr(0, start.find_first_of("Xx*")), start.find(',') < start.size() ? ',' : '.');
    if (hour && *hour >= 0 && *hour <= 25 && *hour == std::floor(*hour)) {
        hours_are_numbers_ = true;
        row.clock_s = *hour * kHourS;
        return;
    }
    const auto clock = table::parse_timestamp("1970-01-01 " + std::string(start), true);
    if (!clock) table_.fail(column, "expected a time of day such as 14:00, not " + quote(table_.text(column)));
    row.clock_s = clock->unix_s;
    row.stamp.has_zone = clock->has_zone;
}

void RowTimes::join_clocks() {
    const auto any_at = [&](double clock_s) {
        return std::ranges::any_of(rows_, [&](const Row& row) { return row.clock_s == clock_s; });
    };
    if (!are_ends_ && !names_start(heading()) && !any_at(0)) {
        // Days that run from 1 to 24 are stamped with the ends of their hours.
        are_ends_ = any_at(kDayS);
        if (!are_ends_ && hours_are_numbers_) {
            throw InputError(table_.path() + ": the numbers under " + quote(table_.names()[clock_.value_or(0)]) +
                             " may mark the start or the end of each hour; rename the column to \"Hour beginning\" or "
                             "\"Hour ending\"");
        }
    }
    const bool whole_hours =
        std::ranges::all_of(rows_, [](const Row& row) { return std::fmod(row.clock_s, kHourS) == 0; });
    hours_are_numbers_ =
        whole_hours && (hours_are_numbers_ || (are_ends_ && Words(heading()).has("hour|hourending|he")));
    for (Row& row : rows_) {
        if (hours_are_numbers_ && are_ends_) row.clock_s -= kHourS;
        if (hours_are_numbers_) row.hour = static_cast<int>(row.clock_s / kHourS) + 1;
        row.stamp.unix_s += row.clock_s;
    }
    are_ends_ = are_ends_ && !hours_are_numbers_;
}

bool RowTimes::is_in_local_time() const {
    const auto zone_column = table_.find("time_zone|tz");
    const auto is_utc = [](const std::string& cell) { return zone_of_heading(cell) == cctz::utc_time_zone(); };
    // Markets number the hours of their own day.
    return heading_is_local(heading()) || hours_are_numbers_ || std::ranges::any_of(table_.titles(), text_is_local) ||
           (zone_column && !std::ranges::all_of(table_.sample(*zone_column), is_utc)) ||
           std::ranges::any_of(rows_, [](const Row& row) { return row.pass != Pass::kUnsaid; });
}

/// For timestamps that name none.
cctz::time_zone RowTimes::zone() const {
    const Value setting = settings_[zone_key_];
    const auto given = setting ? std::optional(load_zone(setting)) : std::nullopt;
    if (const auto stated = zone_of_heading(heading())) return *stated;
    if (given) return *given;
    if (is_in_local_time()) {
        throw InputError(table_.path() + ": the column " + quote(table_.names()[column_]) + " is in local time; set " +
                         zone_key_ + " to a zone such as Europe/Berlin or UTC-7");
    }
    settings_.host().warn(table_.path() + ": its timestamps name no time zone and are read as UTC; set " + zone_key_ +
                          " to confirm or change that");
    return cctz::utc_time_zone();
}

std::vector<Reading> RowTimes::readings() {
    if (clock_ && !rows_.empty()) join_clocks();
    if (!rows_.empty() && rows_.front().stamp.unix_s > rows_.back().stamp.unix_s) std::ranges::reverse(rows_);
    const bool all_zoned = std::ranges::all_of(rows_, [](const Row& row) { return row.stamp.has_zone; });
    return in_utc(all_zoned && !settings_[zone_key_] ? cctz::utc_time_zone() : zone());
}

std::vector<Reading> RowTimes::in_utc(const cctz::time_zone& local) const {
    const auto day_of = [](const Row& row) { return cctz::civil_day(wall_clock(row.stamp.unix_s - row.clock_s)); };
    std::map<cctz::civil_day, NumberedDay> days;
    const bool is_caiso = Words(heading()).has("opr");
    for (size_t i = 0; hours_are_numbers_ && i < rows_.size(); ++i) {
        NumberedDay& day = days[day_of(rows_[i])];
        day.last_hour = std::max(day.last_hour, rows_[i].hour);
        if (rows_[i].hour == 25) day.repeat_is_25 = is_caiso || (i + 1 < rows_.size() && rows_[i + 1].hour == 3);
    }
    std::set<cctz::civil_second> repeated;
    std::vector<Reading> readings;
    readings.reserve(rows_.size());
    for (const Row& row : rows_) {
        const auto fail = [&](const std::string& message) {
            throw InputError(table_.path() + ":" + std::to_string(row.line) + ": " + message);
        };
        if (hours_are_numbers_) {
            if (const auto start = days[day_of(row)].start_of(row.hour, day_of(row), local)) {
                readings.push_back({*start, row.value, row.line});
                continue;
            }
            if (row.hour > 24)
                fail("that day has no 25th hour in " + local.name() + "; set " + zone_key_ + " to the market's zone");
        }
        const cctz::civil_second wall = wall_clock(row.stamp.unix_s);
        const Lookup found = (row.stamp.has_zone ? cctz::utc_time_zone() : local).lookup(wall);
        bool is_later = false;
        if (found.kind == Lookup::REPEATED) {
            is_later = row.pass == Pass::kUnsaid ? !repeated.insert(wall).second : row.pass == Pass::kSecond;
        } else if (found.kind == Lookup::SKIPPED) {
            if (std::isnan(row.value)) continue;
            // The interval before the change may be named by its end on either clock.
            is_later = hours_are_numbers_;
            if (!is_later && (!are_ends_ || found.pre != found.trans)) {
                fail("clocks in " + local.name() + " skip this time; if the file ignores summer time, set " +
                     zone_key_ + " to an offset such as UTC+1");
            }
        }
        const Time time = unix_time(is_later ? found.post : found.pre);
        readings.push_back({time, row.value, row.line, row.until ? end_after(time, *row.until, local) : kNever});
    }
    return readings;
}

}  // namespace joulie::site
