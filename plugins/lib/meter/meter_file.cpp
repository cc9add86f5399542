#include "meter_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <joulie/format.hpp>

#include "lib/sharing/key.hpp"
#include "lib/table/headings.hpp"
#include "meter_rows.hpp"

namespace joulie::meter {
namespace {

using Rows = std::vector<MeterRows::Row>;

/// The time to the next row is a gap if it is this much longer than those around it.
constexpr double kGapFactor = 1.5;
/// A reading that is this far from both its neighbours is a mark for a fault, such as 65535.
constexpr double kSpikeFactor = 5;
/// Units are a factor of 1,000 apart, and a scenario's hardware may be well off before it is calibrated.
constexpr double kFarFactor = 30;

/// A counter of energy only rises, but for the odd reset.
bool is_counter(const Rows& rows, const std::string& column) {
    size_t rises = 0;
    size_t falls = 0;
    for (size_t i = 1; i < rows.size(); ++i) {
        rises += rows[i].value > rows[i - 1].value ? 1 : 0;
        falls += rows[i].value < rows[i - 1].value ? 1 : 0;
    }
    const bool says_so = table::Words(column).has("cumulative|counter|register|accumulated");
    return says_so || (rises >= 10 && 20 * falls <= rises);
}

/// A counter also tells the mean power over a gap, and over a time in which it stood still and then caught up.
Readings counted_power(const Rows& rows) {
    Readings readings;
    const MeterRows::Row* last = nullptr;
    for (const MeterRows::Row& row : rows) {
        if (!(row.value > 0 || (row.value == 0 && last == nullptr)) || (last != nullptr && row.value == last->value))
            continue;
        if (last != nullptr && row.value > last->value)
            readings.push_back({last->time_s, row.time_s, (row.value - last->value) / (row.time_s - last->time_s)});
        last = &row;
    }
    return readings;
}

/// The length of the interval between the row at `first` and the next, where `first` may be before the first row.
double interval_s(const Rows& rows, ptrdiff_t first) {
    const auto last = std::ssize(rows) - 2;
    std::vector<double> around;
    for (ptrdiff_t i = std::max<ptrdiff_t>(0, first - 3); i <= std::min(last, first + 3); ++i)
        around.push_back(rows[i + 1].time_s - rows[i].time_s);
    const double usual_s = median(std::move(around));
    const double own_s = first >= 0 && first <= last ? rows[first + 1].time_s - rows[first].time_s : usual_s;
    return own_s <= kGapFactor * usual_s ? own_s : usual_s;
}

Readings interval_power(const MeterRows& file) {
    Readings readings;
    for (ptrdiff_t i = 0; i < std::ssize(file.rows); ++i) {
        const auto [time_s, until_s, value, line] = file.rows[i];
        if (std::isnan(value)) continue;
        Reading reading{time_s, until_s, value};
        if (std::isnan(until_s) && file.times_are_ends) {
            reading = {time_s - interval_s(file.rows, i - 1), time_s, value};
        } else if (std::isnan(until_s)) {
            reading.end_s = time_s + interval_s(file.rows, i);
        }
        if (file.is_energy) reading.power_w /= reading.end_s - reading.begin_s;
        readings.push_back(reading);
    }
    return readings;
}

std::string from_time_zero(double seconds) { return (seconds < 0 ? "-" : "") + format_span(std::abs(seconds)); }

std::string counted(size_t count, const char* noun) { return format_count(static_cast<double>(count), noun); }

}  // namespace

double median(std::vector<double> numbers) {
    const auto middle = numbers.begin() + (std::ssize(numbers) - 1) / 2;
    std::ranges::nth_element(numbers, middle);
    return *middle;
}

void MeterFile::declare(Parameters& parameters) {
    parameters.optional<List>("meter_column", "The meter's column of power or energy. Several are added up");
    parameters.optional<std::string>("meter_unit", "Its unit: W, kW, MW, Wh, kWh, MWh or J. By default, the header's");
    parameters.optional<std::string>("meter_time_column", "The meter's column of times, if it has no usual name");
    parameters.optional<std::string>("meter_timezone",
                                     "The zone of its dates, such as `Europe/Berlin`. By default, UTC");
    parameters.optional<double>("meter_shift_s", "Added to the meter's times").unit("s").range(-1e9, 1e9);
    parameters.optional<bool>("includes_cooling",
                              "The meter covers cooling too, as the scenario's `facility` models it");
    parameters.optional<double>("pue", "The meter covers cooling too, and reads this many times the IT power")
        .range(1, 5);
}

MeterFile::MeterFile(const Settings& settings, std::string path, double start_unix_s)
    : host_(settings.host()), path_(std::move(path)), unit_is_given_(settings["meter_unit"]) {
    if (settings["pue"] && settings.get("includes_cooling", false))
        settings["pue"].fail("includes_cooling takes the PUE from the facility model; give only one of the two");
    const auto matters = [](std::string_view name) { return name.starts_with("meter_") && name != "meter_shift_s"; };
    const std::string key = fmt::format("{} {} {}", start_unix_s, sharing::key_of(settings, matters), path_);
    const auto shared = host_.shared<MeterRows>(key, [&] { return read_rows(settings, path_, start_unix_s); });
    const MeterRows& file = *shared;
    column_ = file.column;
    states_unit_ = file.states_unit;
    if (file.rows.size() < 2) throw InputError(path_ + ": it needs at least two readings");
    may_be_instants_ = !file.is_energy && !file.times_are_ends && std::isnan(file.rows.front().until_s);
    const table::Words name(column_);
    const bool counts_up = (file.is_energy || !states_unit_) && is_counter(file.rows, column_);
    if (!states_unit_ && (counts_up || name.has("energy|consumption"))) {
        throw InputError(
            fmt::format("{}: the column {} seems to hold energy, and names no unit; set meter_unit to Wh, "
                        "kWh, MWh or J, or else to a unit of power",
                        path_, quote(column_)));
    }
    if (name.has("facility|cooling|building|mains") && !settings["pue"] && !settings["includes_cooling"]) {
        host_.warn(
            fmt::format("{}: by its name, the column {} covers more than IT power; if so, set includes_cooling or pue",
                        path_, quote(column_)));
    }
    readings_ = counts_up ? counted_power(file.rows) : interval_power(file);
    drop_faults();
    if (readings_.empty()) throw InputError(path_ + ": the column " + quote(column_) + " has no reading above 0");

    std::vector<double> lengths_s;
    const double shift_s = settings.get("meter_shift_s", 0.0);
    const double pue = settings.get("pue", 1.0);
    for (Reading& reading : readings_) {
        lengths_s.push_back(reading.end_s - reading.begin_s);
        reading = {reading.begin_s + shift_s, reading.end_s + shift_s, reading.power_w / pue};
    }
    step_s_ = median(std::move(lengths_s));
    note_gaps();
}

void MeterFile::drop_faults() {
    size_t faults = std::erase_if(
        readings_, [](const Reading& reading) { return !(reading.power_w > 0 && std::isfinite(reading.power_w)); });
    Readings kept;
    for (size_t i = 0; i < readings_.size(); ++i) {
        const bool is_inner = i > 0 && i + 1 < readings_.size();
        const double power_w = readings_[i].power_w;
        const auto [low_w, high_w] =
            std::minmax({readings_[is_inner ? i - 1 : i].power_w, readings_[is_inner ? i + 1 : i].power_w});
        if (power_w <= kSpikeFactor * high_w && kSpikeFactor * power_w >= low_w) kept.push_back(readings_[i]);
    }
    faults += readings_.size() - kept.size();
    readings_ = std::move(kept);
    if (faults > 0) host_.info(path_ + ": " + counted(faults, "reading") + " left out: zero, negative or a lone spike");
}

void MeterFile::note_gaps() const {
    size_t gaps = 0;
    double gaps_s = 0;
    for (size_t i = 1; i < readings_.size(); ++i) {
        const double gap_s = readings_[i].begin_s - readings_[i - 1].end_s;
        if (gap_s < step_s_ / 4) continue;
        ++gaps;
        gaps_s += gap_s;
    }
    if (gaps > 0)
        host_.info(
            fmt::format("{}: {} of {} in all left out: no readings", path_, counted(gaps, "gap"), format_span(gaps_s)));
}

void MeterFile::check_unit(const Cluster& cluster) {
    double most_w = 0;
    for (const Node node : cluster.nodes()) most_w += node.max_w();
    const double usual_w = std::max(cluster.it_power_w(), most_w / 3);
    if (usual_w == 0 || unit_is_given_) return;
    std::vector<double> powers_w;
    for (const Reading& reading : readings_) powers_w.push_back(reading.power_w);
    const double read_w = median(std::move(powers_w));
    if (!states_unit_) {
        const int thousands = std::clamp(static_cast<int>(std::lround(std::log10(usual_w / read_w) / 3)), -1, 2);
        for (Reading& reading : readings_) reading.power_w *= std::pow(1000, thousands);
        const char* unit = std::array{"mW", "W", "kW", "MW"}.at(thousands + 1);
        host_.warn(
            fmt::format("{}: the column {} names no unit, and is read as {}, which fits the cluster's size; set "
                        "meter_unit to confirm or change that",
                        path_, quote(column_), unit));
    } else if (read_w > kFarFactor * usual_w || kFarFactor * read_w < usual_w) {
        throw InputError(
            fmt::format("{}: the column {} reads about {:.4g} kW, and the scenario's cluster draws about {:.4g} "
                        "kW; if the unit is wrong, or to go on all the same, set meter_unit",
                        path_, quote(column_), read_w / 1000, usual_w / 1000));
    }
}

std::string MeterFile::extent() const {
    return fmt::format("from {} to {} after time zero", from_time_zero(readings_.front().begin_s),
                       from_time_zero(readings_.back().end_s));
}

}  // namespace joulie::meter
