#include "load_curve.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "lib/table/table.hpp"

namespace joulie::manifests {
namespace {

constexpr Duration kDefaultStep = 5 * kMinute;
constexpr size_t kMostSteps = 2'000'000;

void refuse_settings(Value settings, std::initializer_list<const char*> keys, const char* why) {
    for (const char* key : keys) {
        if (settings[key]) settings[key].fail(why);
    }
}

LoadCurve day_cycle(Value settings, Duration step, double start_unix_s) {
    refuse_settings(settings, {"column", "unit"}, "this is for a curve from a file; add \"path\"");
    if (kDay % step != 0) settings["step"].fail("a day must be a whole number of steps");
    const double low = settings.get<double>("low_pct") / 100;
    const double high = settings.get<double>("high_pct") / 100;
    if (low > high) settings["low_pct"].fail("must not be above high_pct");
    const double day_s = to_seconds(kDay);
    const double peak_s = settings.get("peak_at", to_seconds(15 * kHour)) - std::fmod(start_unix_s, day_s);
    LoadCurve curve{{}, step};
    for (Time time = 0; time < kDay; time += step) {
        const double angle = 2 * std::numbers::pi * (to_seconds(time) - peak_s) / day_s;
        curve.shares.push_back(low + (high - low) * (1 + std::cos(angle)) / 2);
    }
    return curve;
}

bool is_percent(Value settings, const std::string& title, bool marked, double largest, const Host& host) {
    if (settings["unit"]) return settings.get<std::string>("unit") == "percent";
    const std::string name = lower_case(title);
    const auto has = [&](const char* word) { return name.find(word) != std::string::npos; };
    if (marked || has("percent") || has("pct") || has("%") || largest > 2) return true;
    if (largest > 1) settings["column"].fail("its values could be percent or fractions; add \"unit\"");
    host.info("no value of " + quote(title) + " is above 1, so they are read as fractions; \"unit\" overrides this");
    return false;
}

LoadCurve from_file(Value settings, Duration step, const Host& host) {
    refuse_settings(settings, {"low_pct", "high_pct", "peak_at"},
                    "this is for a day cycle; leave out either it or \"path\"");
    const auto title = settings.get<std::string>("column");
    table::Table rows(settings.get<std::string>("path"), {.needs = {title}});
    const size_t column = rows.column(title);
    if (!settings["step"] && rows.find("time*|date*|elapsed*|hour*"))
        settings.fail("the file's own times are not read; add \"step\", the time from one row to the next");
    LoadCurve curve{{}, step};
    bool marked = false;
    while (rows.next()) {
        std::string_view cell = rows.text(column);
        if (cell.ends_with('%')) {
            marked = true;
            cell = cell.substr(0, cell.find_last_not_of("% ") + 1);
        }
        const double value = rows.number(column, cell);
        if (value < 0 || value > 1e6) rows.fail(column, "a utilisation must be from 0 to 1e6");
        if (curve.shares.size() == kMostSteps) rows.fail("over the limit of 2,000,000 rows");
        curve.shares.push_back(value);
    }
    if (curve.shares.empty()) throw InputError(rows.path() + ": the file has no rows of load");
    if (is_percent(settings, rows.names()[column], marked, std::ranges::max(curve.shares), host)) {
        for (double& share : curve.shares) share /= 100;
    }
    return curve;
}

}  // namespace

void LoadCurve::declare(Parameters& fields) {
    fields.optional<double>("low_pct", "A day cycle: its trough, of a pod's CPU request").unit("%").range(0, 1e4);
    fields.optional<double>("high_pct", "Its peak").unit("%").range(0, 1e4);
    fields.optional<Period>("peak_at", "The peak's time of day in UTC; by default 15h").range(0, 86400);
    fields.optional<Path>("path", "Instead, a CSV file with a row for each step, which repeats when it ends");
    fields.optional<std::string>("column", "Its column of utilisation");
    fields.optional<std::string>("unit", "By default, what the column's name or values suggest")
        .choices("percent|fraction");
    fields.optional<Period>("step", "How long each value holds; by default 5m").range(1, 86400);
    fields.optional<double>("scale", 1, "Multiplies every value").range(0, 1e3);
}

LoadCurve LoadCurve::read(Value settings, const Host& host) {
    const Duration step = settings["step"] ? settings.duration("step") : kDefaultStep;
    LoadCurve curve =
        settings["path"] ? from_file(settings, step, host) : day_cycle(settings, step, host.start_unix_s());
    const double scale = settings.get("scale", 1.0);
    for (double& share : curve.shares) share *= scale;
    return curve;
}

std::optional<Autoscaler> Autoscaler::read(Value spec) {
    // Kubernetes aims for 80% where no metric is given.
    double target_pct = spec["metrics"].size() > 0 ? -1 : spec.get("targetCPUUtilizationPercentage", 80.0);
    for (const Value metric : spec["metrics"].items()) {
        if (metric["resource"].get<std::string>("name", "") == "cpu")
            target_pct = metric["resource"]["target"].get("averageUtilization", -1.0);
    }
    if (target_pct < 0) return std::nullopt;
    const Autoscaler scaler{spec.get<uint32_t>("minReplicas", 1), spec.get<uint32_t>("maxReplicas"), target_pct / 100};
    if (scaler.least < 1 || scaler.least > scaler.most || scaler.target == 0)
        spec.fail("minReplicas must be from 1 to maxReplicas, and the target above 0");
    return scaler;
}

uint32_t Autoscaler::replicas_for(double load) const {
    return static_cast<uint32_t>(std::clamp<double>(std::ceil(load / target - 1e-9), least, most));
}

LoadCurve Autoscaler::spread(const LoadCurve& curve, uint32_t replicas) const {
    LoadCurve each = curve;
    for (double& share : each.shares) share = share * replicas / replicas_for(share * replicas);
    return each;
}

std::vector<Autoscaler::Stint> Autoscaler::stints(const LoadCurve& curve, uint32_t replicas, Time start, Time end,
                                                  size_t limit) const {
    std::vector<Stint> all;
    std::vector<size_t> open;
    for (Time time = start; time < end && all.size() <= limit; time = next_multiple(time, curve.step)) {
        const size_t wanted =
            replicas_for(curve.shares[static_cast<size_t>(time / curve.step) % curve.shares.size()] * replicas);
        for (; open.size() > wanted; open.pop_back()) all[open.back()].end = time;
        while (open.size() < wanted && all.size() <= limit) {
            open.push_back(all.size());
            all.push_back({time, kNever});
        }
    }
    return all;
}

}  // namespace joulie::manifests
