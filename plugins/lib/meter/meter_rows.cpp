#include "meter_rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <joulie/units.hpp>

#include "lib/site/row_times.hpp"
#include "lib/table/headings.hpp"

namespace joulie::meter {
namespace {

using table::Table;
using table::Words;

/// Two months of seconds, or ten years of minutes.
constexpr size_t kMostRows = 5'300'000;
/// Larger numbers are Unix times, from 1973 on.
constexpr double kFirstUnixS = 1e8;
constexpr double kTenYearsS = 3.16e8;
constexpr const char* kUnitChoices = "W, kW, MW, or for energy Wh, kWh, MWh, J";

struct Unit {
    double factor;
    bool is_energy;
};

/// The last unit that a text names. The letter case tells milliwatts from megawatts.
std::optional<Unit> unit_in(std::string_view text) {
    using Known = std::pair<std::string_view, Unit>;
    constexpr std::array kUnits{Known{"w|watt|watts", {1, false}},
                                Known{"kw|kilowatt|kilowatts", {1e3, false}},
                                Known{"mw|megawatt|megawatts", {1e6, false}},
                                Known{"milliwatt|milliwatts", {1e-3, false}},
                                Known{"wh|watthour|watthours", {3600, true}},
                                Known{"kwh", {3.6e6, true}},
                                Known{"mwh", {3.6e9, true}},
                                Known{"j|joule|joules", {1, true}},
                                Known{"kj", {1e3, true}},
                                Known{"mj", {1e6, true}}};
    const std::vector<std::string> words = Words(text).list();
    for (size_t i = words.size(); i-- > 0;) {
        const auto* known =
            std::ranges::find_if(kUnits, [&](const Known& each) { return table::is_one_of(words[i], each.first); });
        if (known == kUnits.end()) continue;
        Unit unit = known->second;
        // A capital starts a word, so "kWh" has two.
        if (i > 0 && words[i].size() <= 2 && table::is_one_of(words[i - 1], "k|m"))
            unit.factor *= words[i - 1] == "k" ? 1e3 : 1e-3;
        if (!unit.is_energy && i + 1 < words.size() && table::is_one_of(words[i + 1], "h|hour|hours"))
            unit = {3600 * unit.factor, true};
        return unit;
    }
    return std::nullopt;
}

/// The number and the unit of "12.5 kW", as a dashboard exports it.
std::pair<std::string_view, std::string_view> split_unit(std::string_view cell) {
    const size_t end = cell.find_last_of("0123456789") + 1;
    return {cell.substr(0, end), trim(cell.substr(end))};
}

std::optional<double> any_number(std::string_view text) {
    const auto number = table::parse_decimal(text, '.');
    return number ? number : table::parse_decimal(text, ',');
}

/// A spreadsheet may save a date as its days since 1900: from 30,000 to 60,000 for the years 1982 to 2064.
bool is_day_count(const std::string& cell) { return any_number(cell) > 30'000 && any_number(cell) < 60'000; }

bool has_fraction(const std::string& cell) { return std::fmod(any_number(cell).value_or(0), 1) != 0; }

/// The times of rows that count from time zero, or that are Unix times finer than milliseconds.
struct CountedTime {
    size_t column;
    double factor;
    bool is_unix;
};

class RowReader {
public:
    RowReader(const Settings& settings, const std::string& path, double start_unix_s)
        : settings_(settings),
          start_unix_s_(start_unix_s),
          table_(path, {.needs = {time_pattern()}}),
          counted_(find_counted_time()) {
        if (const Value unit = settings["meter_unit"]) {
            given_unit_ = unit_in(unit.as<std::string>());
            if (!given_unit_) unit.fail("unknown unit " + unit.shown() + "; write one of " + kUnitChoices);
        }
        for (const Value name : settings["meter_column"].items()) add_column(named_column(name.as<std::string>()));
        if (columns_.empty()) add_column(choose_column());
    }

    MeterRows read() {
        std::optional<site::RowTimes> dates;
        if (!counted_) dates.emplace(table_, settings_, "meter");
        if ((dates || counted_->is_unix) && std::isnan(start_unix_s_)) {
            throw InputError(table_.path() +
                             ": its rows have dates, and the jobs have none; give the scenario a start");
        }
        for (size_t rows = 1; table_.next(); ++rows) {
            if (rows > kMostRows) table_.fail(fmt::format("over {} rows; export longer intervals", kMostRows));
            const double sum = value();
            dates ? dates->add(sum) : result_.rows.push_back({counted_s(), NAN, sum, table_.line()});
        }
        if (dates) take_dates(*dates);
        if (counted_) result_.times_are_ends = Words(table_.names()[counted_->column]).has("end|ending|until");
        sort_without_repeats();
        return std::move(result_);
    }

private:
    struct ValueColumn {
        size_t index;
        std::optional<Unit> unit;
    };

    std::string time_pattern() const {
        const std::string dated = site::RowTimes::pattern(settings_, "meter");
        return settings_["meter_time_column"] ? dated : "elapsed*|seconds|t|ts|epoch*|unix*|" + dated;
    }

    std::optional<CountedTime> find_counted_time() const {
        const std::vector<size_t> columns = table_.find_all(time_pattern());
        // A logger's own count of seconds starts when it was switched on, so a date goes before any name but ours.
        const bool is_ours = table::plain_name(table_.names()[columns.front()]) == "elapsedsec";
        if (!is_ours && std::ranges::any_of(columns, [&](size_t at) { return table_.holds_dates(at); }))
            return std::nullopt;
        const size_t column = columns.front();
        const std::vector<std::string> cells = table_.sample(column);
        const auto first = cells.empty() ? 0 : any_number(cells.front());
        if (!first) {
            const bool has_dates =
                table_.holds_dates(column) || table_.find(site::RowTimes::pattern(settings_, "meter"));
            // Otherwise the first row is refused for not being a number.
            return has_dates ? std::nullopt : std::optional(CountedTime{column, 1, false});
        }
        const table::Heading heading(table_.names()[column], table::Dimension::kTime);
        if (*first < kFirstUnixS || heading.subject.starts_with("elapsed")) {
            if (!heading.factor && std::ranges::all_of(cells, is_day_count) && std::ranges::any_of(cells, has_fraction))
                table_.fail("the dates look like a spreadsheet's day counts; save them as YYYY-MM-DD HH:MM:SS");
            return CountedTime{column, heading.factor.value_or(1), false};
        }
        if (*first < 1e13 && table_.find(site::RowTimes::pattern(settings_, "meter"))) return std::nullopt;
        return CountedTime{column, *first < 1e10 ? 1 : *first < 1e13 ? 1e-3 : *first < 1e16 ? 1e-6 : 1e-9, true};
    }

    double counted_s() const {
        const auto [column, factor, is_unix] = counted_.value_or(CountedTime{});
        const double seconds = table_.number(column) * factor - (is_unix ? start_unix_s_ : 0);
        if (is_unix || std::abs(seconds) < kTenYearsS) return seconds;
        table_.fail(column,
                    "this is over 10 years from time zero; state its unit in the header, as in \"elapsed (ms)\"");
    }

    void take_dates(site::RowTimes& dates) {
        for (const site::Reading& row : dates.readings()) {
            const double until_s = row.until != kNever ? to_seconds(row.until) - start_unix_s_ : NAN;
            result_.rows.push_back({to_seconds(row.unix_time) - start_unix_s_, until_s, row.value, row.line});
        }
        result_.times_are_ends = dates.are_ends();
    }

    size_t named_column(const std::string& name) const { return table_.column(name + "|" + name + "*"); }

    /// Gives the columns that hold numbers or name a unit, and that are no time.
    std::vector<size_t> columns_of_values() const {
        const std::vector<size_t> times = table_.find_all(time_pattern());
        std::vector<size_t> columns;
        for (size_t column = 0; column < table_.names().size(); ++column) {
            const Words name(table_.names()[column]);
            const bool is_time =
                std::ranges::count(times, column) > 0 && !name.has("power|energy|consumption|kw|kwh|w|wh");
            if (is_time || name.has("factor|reactive|apparent|va|kva|var|kvar|kvarh|limit|cap|id|index")) continue;
            const std::vector<std::string> cells = table_.sample(column);
            const auto is_amount = [](const std::string& cell) {
                return any_number(split_unit(cell).first).has_value();
            };
            const bool has_amounts = std::ranges::any_of(cells, is_amount) && !table_.names()[column].empty();
            if (has_amounts || unit_in(table_.names()[column])) columns.push_back(column);
        }
        return columns;
    }

    /// The whole goes before its parts, a mean before an extreme, and power before energy.
    int rank_of(size_t column) const {
        const std::string& name = table_.names()[column];
        const Words words(name);
        const auto unit = unit_in(name);
        const bool is_energy = unit ? unit->is_energy : words.has("energy|consumption");
        if (!unit && !is_energy && !words.has("power|demand|draw")) return 0;
        const bool is_whole = table::plain_name(name) == "powerw" || words.has("total|sum|it");
        return 1 + (words.has("min|minimum|max|maximum|peak") ? 0 : 4) + (is_energy ? 0 : 2) + (is_whole ? 1 : 0);
    }

    size_t choose_column() const {
        std::vector<size_t> columns = columns_of_values();
        if (columns.empty()) table_.fail("no column holds readings of real power or of energy; name one power_w");
        const auto rank = [&](size_t column) { return rank_of(column); };
        const int best = rank(std::ranges::max(columns, {}, rank));
        std::erase_if(columns, [&](size_t column) { return rank(column) < best; });
        if (columns.size() == 1) return columns.front();
        throw InputError(fmt::format(
            "{}: either of the columns {} and {} could be meant; choose with meter_column, which adds up several",
            table_.path(), quote(table_.heading(columns[0])), quote(table_.heading(columns[1]))));
    }

    void add_column(size_t column) {
        const std::string& name = table_.heading(column);
        result_.column += (columns_.empty() ? "" : " + ") + name;
        columns_.push_back({column, given_unit_ ? given_unit_ : unit_in(name)});
        if (!columns_.back().unit) unit_column_ = table_.find("unit|units|uom");
    }

    std::optional<Unit> unit_of(const ValueColumn& column, std::string_view in_cell) const {
        if (in_cell.empty() && unit_column_ && !column.unit) in_cell = table_.text(*unit_column_);
        if (in_cell.empty()) return column.unit;
        if (const auto unit = unit_in(in_cell)) return unit;
        table_.fail(column.index,
                    fmt::format("{} is no unit that is known here; use {}", quote(in_cell), kUnitChoices));
    }

    /// The sum of the row's chosen cells. It is NaN if any of them is missing.
    double value() {
        double sum = 0;
        for (const ValueColumn& column : columns_) {
            if (table_.missing(column.index)) return NAN;
            const auto [number, in_cell] = split_unit(table_.text(column.index));
            if (number.empty()) table_.fail(column.index, "expected a number, not " + quote(in_cell));
            const std::optional<Unit> unit = unit_of(column, in_cell);
            const std::pair kind{unit.has_value(), unit && unit->is_energy};
            if (std::exchange(has_value_, true) && kind != std::pair(result_.states_unit, result_.is_energy))
                table_.fail(column.index, "this reading is not of the same kind as the others; give all in one unit");
            std::tie(result_.states_unit, result_.is_energy) = kind;
            sum += table_.number(column.index, number) * (unit ? unit->factor : 1);
        }
        return sum;
    }

    void sort_without_repeats() {
        std::vector<MeterRows::Row>& rows = result_.rows;
        std::ranges::stable_sort(rows, {}, &MeterRows::Row::time_s);
        size_t kept = 0;
        for (const MeterRows::Row& row : rows) {
            MeterRows::Row* last = kept > 0 && rows[kept - 1].time_s == row.time_s ? &rows[kept - 1] : nullptr;
            if (last == nullptr) {
                rows[kept++] = row;
            } else if (std::isnan(last->value)) {
                *last = row;
            } else if (!std::isnan(row.value) && row.value != last->value) {
                throw InputError(
                    fmt::format("{}:{}: line {} has another reading for the same time; add up the rows of "
                                "several meters, or set meter_timezone if the file's clock goes back here",
                                table_.path(), row.line, last->line));
            }
        }
        rows.resize(kept);
    }

    const Settings& settings_;
    double start_unix_s_;
    Table table_;
    std::optional<CountedTime> counted_;
    std::optional<Unit> given_unit_;
    std::vector<ValueColumn> columns_;
    std::optional<size_t> unit_column_;
    bool has_value_ = false;
    MeterRows result_;
};

}  // namespace

MeterRows read_rows(const Settings& settings, const std::string& path, double start_unix_s) {
    return RowReader(settings, path, start_unix_s).read();
}

}  // namespace joulie::meter
