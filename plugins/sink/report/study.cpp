#include "study.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace joulie::report {
namespace {

using summary::is_of_empty_class;
using summary::value_at;

std::string settings_of(Value sweep) {
    std::string text;
    for (const Value value : sweep.items())
        text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", value.key(), brief(value));
    return text;
}

bool broke_more(const Variant& variant, const Variant& baseline) {
    return std::ranges::any_of(variant.limits, [&](Value limit) {
        return severity_of(limit) > severity_of(baseline.limit(limit.get<std::string>("name")));
    });
}

}  // namespace

std::tuple<double, double, double> severity_of(Value limit) {
    return {limit.get<double>("time_over_s", 0), limit.get<double>("breaches", 0),
            limit.get<double>("largest_excess", 0)};
}

double Variant::mean(std::string_view path) const {
    double sum = 0;
    double count = 0;
    bool found = false;
    for (const Value run : runs) {
        if (is_of_empty_class(run, path)) continue;
        ++count;
        const Value value = value_at(run, path);
        if (!value) continue;
        sum += value.as<double>();
        found = true;
    }
    return found ? sum / count : NAN;
}

double Variant::worst(std::string_view path) const {
    double largest = NAN;
    for (const Value run : runs) {
        if (const Value value = value_at(run, path)) largest = std::fmax(largest, value.as<double>());
    }
    return largest;
}

Change Variant::change(std::string_view key) const {
    Change result{comparison.get<double>(key, NAN)};
    if (const auto ends = comparison["intervals_95"][key].items(); ends.size() == 2) {
        result.low = ends[0].as<double>();
        result.high = ends[1].as<double>();
    }
    return result;
}

std::vector<Work> Variant::work() const {
    std::vector<Work> kinds;
    for (const auto& [key, kind] :
         {std::pair<std::string, std::string>{"cpu_work_pct", "CPU work"}, {"gpu_work_pct", "GPU work"}}) {
        if (comparison["service_" + key] && comparison["batch_" + key]) {
            kinds.push_back({kind + " in services", change("service_" + key)});
            kinds.push_back({kind + " in batch jobs", change("batch_" + key)});
        } else {
            kinds.push_back({kind, change(key)});
        }
    }
    return kinds;
}

Value Variant::limit(std::string_view limit_name) const {
    const auto found =
        std::ranges::find_if(limits, [&](Value each) { return each.get<std::string>("name") == limit_name; });
    return found != limits.end() ? *found : Value();
}

bool Variant::broke_a_limit() const {
    return std::ranges::any_of(limits, [](Value each) { return !each.get<bool>("kept"); });
}

bool Variant::did_less() const {
    return other_workloads ||
           std::ranges::any_of(work(), [](const Work& each) { return each.change.pct < -kWorkTolerancePct; });
}

bool Point::end_together() const {
    return std::ranges::all_of(variants, [&](const Variant& variant) {
        return variant.mean("simulated_s") == variants.front().mean("simulated_s");
    });
}

std::string Point::common_text(std::string_view key) const {
    const std::string first = variants.front().text(key);
    return std::ranges::all_of(variants, [&](const Variant& each) { return each.text(key) == first; }) ? first : "";
}

bool Point::any(std::string_view path) const {
    return std::ranges::any_of(variants, [&](const Variant& variant) { return std::abs(variant.mean(path)) > 0; });
}

Study::Study(const Host& host, std::string folder)
    : directory(std::move(folder)), summary(host.read_document(directory + "/summary.json")) {
    if (summary.get<double>("format") != 1) summary["format"].fail("this version reads only results of format 1");
    if (summary["shard"])
        throw InputError(directory + ": these results are one shard; join the shards with merge, and report on that");
    std::map<std::string, size_t> indices;
    for (const Value name : summary.require("variants").items()) {
        if (indices.empty()) baseline = name.as<std::string>();
        indices.emplace(name.as<std::string>(), indices.size());
    }

    std::map<std::pair<size_t, size_t>, Variant> variants;
    const auto variant_of = [&](Value entry) -> Variant& {
        const auto index = indices.find(entry.get<std::string>("variant"));
        if (index == indices.end()) entry.fail("its variant is not one of the study's");
        const auto point = entry.get<size_t>("point", 0);
        Variant& variant = variants[{point, index->second}];
        variant.name = index->first;
        variant.index = index->second;
        variant.point = point;
        return variant;
    };
    for (const Value run : summary["runs"].items()) variant_of(run).runs.push_back(run);
    for (const Value row : summary["comparison"].items()) variant_of(row).comparison = row;
    for (const Value limit : summary["limits"].items()) variant_of(limit).limits.push_back(limit);

    for (auto& [key, variant] : variants) {
        if (variant.runs.empty()) continue;
        if (points.empty() || points.back().number != variant.point)
            points.push_back({variant.point, settings_of(variant.runs.front()["sweep"]), {}});
        std::vector<Variant>& beside = points.back().variants;
        if (!beside.empty()) {
            variant.other_workloads = beside.front().text("workloads_xxh128") != variant.text("workloads_xxh128");
            variant.breaks_more = broke_more(variant, beside.front());
        }
        beside.push_back(std::move(variant));
    }
    if (points.empty()) throw InputError(directory + ": its summary.json has no run that ended, so nothing to report");
}

std::vector<const Variant*> Study::all_variants() const {
    std::vector<const Variant*> all;
    for (const Point& point : points) {
        for (const Variant& variant : point.variants) all.push_back(&variant);
    }
    return all;
}

const Point& Study::point_of(const Variant& variant) const {
    return *std::ranges::lower_bound(points, variant.point, {}, &Point::number);
}

std::string Study::title_of(const Variant& variant) const {
    if (!is_sweep()) return variant.name;
    return fmt::format("{}point {} ({})", compares_variants() ? variant.name + " at " : "", variant.point,
                       point_of(variant).settings);
}

std::string figure(double value) {
    if (std::isnan(value)) return "–";
    const double size = std::abs(value);
    if (size < 5e-6) return "0";
    std::string digits =
        fmt::format("{:.{}f}", size, std::clamp(3 - static_cast<int>(std::floor(std::log10(size))), 0, 5));
    for (size_t end = std::min(digits.find('.'), digits.size()); end > 3; end -= 3) digits.insert(end - 3, ",");
    return (value < 0 ? "−" : "") + digits;
}

std::string percent(double pct) { return fmt::format("{:.{}f}%", std::abs(pct), std::abs(pct) < 1 ? 2 : 1); }

std::string capitalized(std::string text) {
    text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
    return text;
}

std::string readable_date(const std::string& date) {
    const size_t time = date.find('T');
    return time == std::string::npos ? date : date.substr(0, time) + " " + date.substr(time + 1, 5) + " UTC";
}

std::string brief(Value value) {
    constexpr size_t kLongEnough = 120;
    if (!value) return "null";
    if (!value.is_list() && !value.is_map()) return value.as<std::string>();
    std::string text;
    for (const Value item : value.items()) {
        if (!text.empty()) text += ", ";
        if (text.size() > kLongEnough) {
            text += fmt::format("… {} in all", value.size());
            break;
        }
        text += (value.is_map() ? std::string(item.key()) + ": " : "") + brief(item);
    }
    return value.is_map() ? "{" + text + "}" : "[" + text + "]";
}

}  // namespace joulie::report
