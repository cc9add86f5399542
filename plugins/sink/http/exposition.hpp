// The metrics of one scrape, gathered for prometheus-cpp's serialiser. Nothing is kept between scrapes.
#pragma once

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <algorithm>
#include <cmath>
#include <joulie/text.hpp>
#include <map>
#include <sstream>

namespace joulie::live {

using Labels = std::vector<prometheus::ClientMetric::Label>;

/// `list` and then `pairs`. The serialiser escapes a value, but one byte that is not UTF-8 would fail the scrape.
inline Labels labels(std::initializer_list<std::pair<std::string_view, std::string_view>> pairs, Labels list = {}) {
    for (const auto& [key, value] : pairs) list.push_back({std::string(key), valid_utf8(value)});
    return list;
}

struct Histogram {
    std::vector<double> bounds;
    std::vector<uint64_t> counts = std::vector<uint64_t>(bounds.size() + 1);  // not cumulative
    double sum = 0;

    void observe(double value) {
        ++counts[static_cast<size_t>(std::ranges::lower_bound(bounds, value) - bounds.begin())];
        sum += value;
    }
};

struct Family : prometheus::MetricFamily {
    /// A value that is not known, NaN, makes no series.
    void add(Labels list, double value) {
        if (std::isnan(value)) return;
        prometheus::ClientMetric& series = metric.emplace_back();
        series.label = std::move(list);
        series.counter.value = series.gauge.value = value;  // The family's type says which is written.
    }

    void add(Labels list, const Histogram& histogram) {
        type = prometheus::MetricType::Histogram;
        prometheus::ClientMetric& series = metric.emplace_back();
        series.label = std::move(list);
        auto& [count, sum, buckets] = series.histogram;
        sum = histogram.sum;
        for (size_t i = 0; i < histogram.counts.size(); ++i) {
            count += histogram.counts[i];
            buckets.push_back({count, i < histogram.bounds.size() ? histogram.bounds[i] : HUGE_VAL});
        }
    }
};

class Exposition {
public:
    /// `name` gets the prefix that all our metrics have, unless it has it. One that ends in "_total" is a counter.
    Family& family(std::string_view name, std::string_view help) {
        constexpr std::string_view kPrefix = "joulie_sim_";
        const std::string full = std::string(name.starts_with(kPrefix) ? "" : kPrefix).append(name);
        const auto type = full.ends_with("_total") ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge;
        return families_.try_emplace(full, Family{{full, escaped(help), type, {}}}).first->second;
    }

    /// This is most of a scrape's time, so call it without the run's lock. Each family is freed once it is text.
    std::string take_text() {
        std::ostringstream text;
        text.exceptions(std::ios::badbit);  // A stream would otherwise hide a failed allocation.
        for (auto& [name, family] : families_) {
            std::vector<prometheus::MetricFamily> one;
            one.push_back(std::move(family));
            prometheus::TextSerializer().Serialize(text, one);
        }
        families_.clear();
        return text.str();
    }

private:
    /// The serialiser writes a help text as it is, and a plugin's may have any characters.
    static std::string escaped(std::string_view help) {
        std::string text;
        for (const char c : valid_utf8(help)) {
            if (c == '\\' || c == '\n') text.push_back('\\');
            text.push_back(c == '\n' ? 'n' : c);
        }
        return text;
    }

    std::map<std::string, Family> families_;
};

}  // namespace joulie::live
