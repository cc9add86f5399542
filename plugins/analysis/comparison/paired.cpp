#include "paired.hpp"

#include <boost/math/distributions/students_t.hpp>

namespace joulie::comparison {
namespace {

using summary::is_of_empty_class;

double number_at(Value run, std::string_view path) {
    const Value value = summary::value_at(run, path);
    return value ? number_of(value) : NAN;
}

/// Costs must be in one currency. A plugin's figure must have one label in the table, since that states its unit.
bool have_one_unit(Value a, Value b, std::string_view path) {
    if (path == "cost") return text_of(a["currency"]) == text_of(b["currency"]);
    if (!path.starts_with("plugins.")) return true;
    path.remove_prefix(path.find('.') + 1);
    const size_t dot = path.find('.');
    const auto label = [&](Value run) { return table_label(run, path.substr(0, dot), path.substr(dot + 1)); };
    return label(a) == label(b);
}

}  // namespace

void Runs::add(Value run) {
    if (!front_) front_ = run;
    by_variant_[text_of(run["variant"])].push_back(run);
}

std::span<const Value> Runs::of(const std::string& variant) const {
    const auto found = by_variant_.find(variant);
    if (found == by_variant_.end()) return {};
    return found->second;
}

std::vector<std::string> variants_of(Value summary) {
    std::vector<std::string> names;
    for (const Value name : summary["variants"].items()) names.push_back(text_of(name));
    return names;
}

std::vector<Runs> points_of(Value summary) {
    std::vector<Runs> points;
    for (const Value run : summary["runs"].items()) {
        if (points.empty() || number_of(points.back().front()["point"]) != number_of(run["point"]))
            points.emplace_back();
        points.back().add(run);
    }
    return points;
}

std::string table_label(Value run, std::string_view plugin, std::string_view figure) {
    return text_of(member(run["plugins"][plugin]["table_rows"], figure));
}

double mean_of(const Runs& runs, const std::string& variant, std::string_view path) {
    double sum = 0;
    double count = 0;
    for (const Value run : runs.of(variant)) {
        if (is_of_empty_class(run, path)) continue;
        sum += number_at(run, path);
        ++count;
    }
    return sum / count;
}

double largest_of(const Runs& runs, const std::string& variant, std::string_view path) {
    double largest = NAN;
    for (const Value run : runs.of(variant)) largest = std::fmax(largest, number_at(run, path));
    return largest;
}

PairedChange paired_change(const Runs& runs, const std::string& variant, const std::string& baseline,
                           std::string_view path) {
    std::map<double, Value> base_by_seed;
    for (const Value run : runs.of(baseline)) {
        if (!is_of_empty_class(run, path)) base_by_seed[number_of(run["seed"])] = run;
    }
    std::vector<std::pair<double, double>> pairs;  // The baseline's value, and the difference from it.
    double base_sum = 0;
    double difference_sum = 0;
    for (const Value run : runs.of(variant)) {
        const auto base = base_by_seed.find(number_of(run["seed"]));
        if (is_of_empty_class(run, path) || base == base_by_seed.end()) continue;
        if (!have_one_unit(run, base->second, path)) continue;
        const double base_value = number_at(base->second, path);
        base_sum += base_value;
        difference_sum += pairs.emplace_back(base_value, number_at(run, path) - base_value).second;
    }
    const auto share = [&](double amount) { return amount == 0 ? 0 : amount / std::abs(base_sum); };
    const double change = share(difference_sum);
    PairedChange result{pairs.size(), !pairs.empty() && std::isfinite(change) ? 100 * change : NAN, NAN};
    if (pairs.size() < 2 || std::isnan(result.mean_pct)) return result;

    // The standard error of a ratio of means comes from what the ratio leaves unexplained in each pair.
    const auto count = static_cast<double>(pairs.size());
    double squares = 0;
    for (const auto& [base, difference] : pairs)
        squares += std::pow(difference - change * std::copysign(1, base_sum) * base, 2);
    result.margin_pct =
        quantile(boost::math::students_t(count - 1), 0.975) * 100 * share(std::sqrt(squares * count / (count - 1)));
    return result;
}

}  // namespace joulie::comparison
