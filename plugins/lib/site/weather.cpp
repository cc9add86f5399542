#include "weather.hpp"

#include <cctz/civil_time.h>

#include <algorithm>
#include <cmath>

#include "lib/table/lines.hpp"
#include "lib/table/table.hpp"
#include "series_file.hpp"

namespace joulie::site {
namespace {

using table::Table;

/// A column of an EPW file, from 0, and its mark for a missing value.
struct EpwField {
    size_t column;
    double missing;
};

struct EpwHeader {
    uint64_t location_line = 0;
    uint64_t last_line = 0;
};

/// Nothing if the file has no LOCATION line near its top, and so is a plain table.
std::optional<EpwHeader> find_epw_header(const std::string& path) {
    constexpr uint64_t kSearched = 40;
    table::Lines lines(path);
    EpwHeader header;
    for (std::string_view line; lines.next(line) && lines.number() <= kSearched;) {
        const std::string first = table::plain_name(line.substr(0, line.find_first_of(",;\t|")));
        if (first == "location") header.location_line = lines.number();
        if (first == "dataperiods") header.last_line = lines.number();
    }
    if (header.location_line > 0 && header.last_line > 0) return header;
    if (lower_case(path).ends_with(".epw")) {
        throw InputError(path + ": an EPW file starts with a header from LOCATION to DATA PERIODS, which this lacks");
    }
    return std::nullopt;
}

/// How well the cells from `first` on serve as latitude, longitude, time zone and elevation. At 0 they cannot.
int location_fit(const Table& table, size_t first) {
    const auto number = [&](size_t offset) {
        const std::string_view cell = table.bytes(first + offset);
        return table::parse_decimal(cell, '.').value_or(table::parse_decimal(cell, ',').value_or(NAN));
    };
    const double hours = number(2);
    if (!(std::abs(number(0)) <= 90 && std::abs(number(1)) <= 180 && hours >= -12 && hours <= 14)) return 0;
    // No zone is more than about three hours from the sun's time.
    const bool suits_longitude = std::abs(std::remainder(hours - number(1) / 15, 24)) <= 3.5;
    return 1 + (suits_longitude ? 2 : 0) + (std::isnan(number(3)) ? 0 : 1);
}

Duration epw_utc_offset(const std::string& path, const EpwHeader& header) {
    Table table(path, {.headerless = {"", "city", "region", "country", "source", "station", "latitude", "longitude",
                                      "time zone", "elevation"},
                       .skip_lines = header.location_line - 1,
                       .extra_cells = true});
    table.next();
    // A comma in the city's name moves the four numbers, and some writers add cells after them.
    constexpr size_t kLatitude = 6;
    const auto fit = [&](size_t latitude) { return location_fit(table, latitude); };
    size_t best = kLatitude;
    for (size_t latitude = kLatitude - 1; latitude + 2 < table.width(); ++latitude) {
        if (fit(latitude) > fit(best)) best = latitude;
    }
    const double hours = table.number(best + 2);
    if (hours < -12 || hours > 14) table.fail(best + 2, "expected hours from UTC, from -12 to 14");
    return from_seconds(hours * 3600);
}

struct EpwRow {
    cctz::civil_hour start;  // in a leap year
    double value;
    uint64_t line;
};

std::vector<EpwRow> read_epw_rows(Table& table, const Quantity& quantity, EpwField field) {
    constexpr size_t kMostRows = size_t{366} * 24 * 60;
    std::vector<EpwRow> rows;
    for (size_t width = 0; table.next(); width = table.width()) {
        if (table.width() <= field.column + 1 && table.width() < width) {
            table.fail("the row stops after " + std::to_string(table.width()) +
                       " cells, as if the file was cut off; complete or remove it");
        }
        const int64_t month = table.integer(1), day = table.integer(2), hour = table.integer(3);
        const cctz::civil_hour start(2004, month, day, hour - 1);
        if (start.month() != month || start.day() != day || start.hour() != hour - 1) {
            table.fail("expected a month, a day and an hour from 1 to 24 in the second to fourth cells");
        }
        if (rows.size() == kMostRows) table.fail("more rows than a year has minutes");
        const double value = table.missing(field.column) ? field.missing : table.number(field.column);
        if (value != field.missing && (value < quantity.least || value > quantity.most)) {
            table.fail(field.column, quote(table.text(field.column)) + " is out of range for " + quantity.unit);
        }
        rows.push_back({start, value == field.missing ? NAN : value, table.line()});
    }
    return rows;
}

/// A typical year: the years in the file mean nothing. Hour 1 is the hour until 01:00, local standard time.
Series read_epw(const Settings& settings, const EpwHeader& header, const Quantity& quantity, EpwField field) {
    const auto path = settings.get<std::string>("weather");
    SeriesOptions options = series_options(settings);
    options.any_year = options.typical_year = true;
    options.utc_offset = epw_utc_offset(path, header);
    Table table(path, {.headerless = {"year", "month", "day", "hour", "minute", "flags", "dry-bulb temperature",
                                      "dew point", "relative humidity"},
                       .skip_lines = header.last_line,
                       .extra_cells = true});
    const std::vector<EpwRow> rows = read_epw_rows(table, quantity, field);
    const bool leap = std::any_of(rows.begin(), rows.end(),
                                  [](const EpwRow& row) { return row.start.month() == 2 && row.start.day() == 29; });
    std::vector<Reading> readings;
    for (auto first = rows.begin(); first != rows.end();) {
        // Several rows for one hour share it equally.
        const auto last = std::find_if(first, rows.end(), [&](const EpwRow& row) { return row.start != first->start; });
        const cctz::civil_hour start(leap ? 2004 : 2001, first->start.month(), first->start.day(), first->start.hour());
        const Time begin = (start - cctz::civil_hour(1970)) * kHour - options.utc_offset;
        for (auto row = first; row != last; ++row) {
            readings.push_back({begin + kHour * (row - first) / (last - first), row->value, row->line});
        }
        first = last;
    }
    return {path, std::move(readings), options};
}

Series read(const Settings& settings, const Quantity& quantity, EpwField field) {
    const auto read_file = [&] {
        const auto header = find_epw_header(settings.get<std::string>("weather"));
        if (!header) return read_table_of(settings, quantity);
        return SeriesFile{read_epw(settings, *header, quantity, field), "", ""};
    };
    return read_once(settings, quantity, read_file).series;
}

}  // namespace

/// Stull (2011), J. Appl. Meteor. Climatol. 50, 2267: within 1 °C at sea level, from 5 to 99% and -20 to 50 °C.
double Air::wet_bulb_c() const {
    const double t = dry_bulb_c;
    const double rh = std::clamp(humidity_pct, 5.0, 99.0);
    return std::min(t, t * std::atan(0.151977 * std::sqrt(rh + 8.313659)) + std::atan(t + rh) -
                           std::atan(rh - 1.676331) + 0.00391838 * std::pow(rh, 1.5) * std::atan(0.023101 * rh) -
                           4.686035);
}

void Weather::declare(Parameters& parameters) {
    declare_value_column(parameters, kTemperature);
    declare_value_column(parameters, kHumidity);
    declare_rows(parameters, "weather");
}

Weather::Weather(const Settings& settings, bool with_humidity)
    : temperature_c_(read(settings, kTemperature, {6, 99.9})) {
    if (with_humidity) humidity_pct_ = read(settings, kHumidity, {8, 999});
}

Air Weather::mean(Time begin, Time end) const {
    return {temperature_c_.mean(begin, end), humidity_pct_ ? humidity_pct_->mean(begin, end) : NAN};
}

}  // namespace joulie::site
