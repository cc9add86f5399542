// Parsers of a word or a line. Each line of an input is a case.
#include <fmt/core.h>

#include <array>
#include <ctime>
#include <joulie/time.hpp>
#include <joulie/units.hpp>

#include "cluster/selector.hpp"
#include "command/power/job_comment.hpp"
#include "lib/job-record/selector.hpp"
#include "lib/table/spelling.hpp"
#include "targets.hpp"

namespace joulie::fuzz {
namespace {

void units(const std::string& text) {
    for (const auto parse : {parse_number, parse_duration_s, parse_quantity}) {
        const auto value = parse(text);
        require(parse(" " + text + "\r\n") == value, "outer blanks do not matter", text);
        if (!value) continue;
        require(std::isfinite(*value), "a value is finite", text);
        require(parse == parse_number || *value >= 0, "an amount is not negative", text);
        require(*value > 1e30 || parse(fmt::format("{}", *value)) == value, "a value reads back", text);
        const Duration span = from_seconds(*value);
        require(span == kNever || std::abs(to_seconds(span) - *value) < 1e-3, "a duration keeps its length", text);
    }
}

std::string iso_date(double unix_s) {
    const auto whole_s = static_cast<std::time_t>(std::floor(unix_s));
    std::tm date{};
    std::array<char, 32> text{};
    std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&whole_s, &date));
    return text.data();
}

void spelling(const std::string& text) {
    std::string swapped = text;
    for (char& c : swapped) c = c == '.' ? ',' : c == ',' ? '.' : c;
    const auto number = table::parse_decimal(text, '.');
    require(!number || std::isfinite(*number), "a number is finite", text);
    require(number == table::parse_decimal(swapped, ','), "a decimal comma reads as a decimal point does", text);
    require(!parse_number(text) || number == parse_number(text), "a plain number keeps its value", text);

    for (const bool day_first : {true, false}) {
        const auto stamp = table::parse_timestamp(text, day_first);
        if (!stamp) continue;
        require(stamp->unix_s > -3.1e10 && stamp->unix_s < 2.6e11, "a date is in the years 1000 to 9999", text);
        // A zone may move a date out of those years.
        const auto again = table::parse_timestamp(iso_date(stamp->unix_s), day_first);
        require(again ? again->unix_s == std::floor(stamp->unix_s) : std::abs(stamp->unix_s) > 3e10,
                "a date reads back", text);
    }

    if (const auto span_s = table::parse_clock_span_s(text); span_s && *span_s < 1e14) {
        const auto s = static_cast<int64_t>(*span_s);
        const std::string slurm = fmt::format("{}-{:02}:{:02}:{:02}", s / 86400, s / 3600 % 24, s / 60 % 60, s % 60);
        require(s >= 0 && table::parse_clock_span_s(slurm) == std::floor(*span_s), "a span reads back", text);
    }
}

/// What the plugins write for Kubernetes must mean to the host what it meant before.
void selector(const std::string& text) {
    const core::Selector stated(text);
    const core::Selector rewritten = [&] {
        const std::string again = trace::selector_text(parse_selector(text));
        require(accepts([&] { static_cast<void>(core::Selector(again)); }), "the host takes a written selector", text);
        return core::Selector(again);
    }();
    constexpr std::array<joulie_label, 4> kLabels{{{"a", "b"}, {"c", ""}, {"n", "8"}, {"in", "in"}}};
    for (size_t count = 0; count <= kLabels.size(); ++count) {
        const core::Labels labels(kLabels.data(), count);
        require(stated.matches(labels, {"profile", "eco"}) == rewritten.matches(labels, {"profile", "eco"}),
                "a selector keeps its meaning", text);
    }
}

void tolerations(const std::string& text) {
    require(!core::is_taint(text) || core::tolerates("*", text), "* tolerates any taint", text);
    const std::string again = trace::tolerations_text(parse_tolerations(text));
    for (const char* taint : {"a=b:NoSchedule", "a:NoSchedule", "c=d:NoExecute"}) {
        require(core::tolerates(text, taint) == core::tolerates(again, taint), "tolerations keep their meaning", text);
    }
}

void host_list(const std::string& text) {
    size_t count = 0;
    for (const std::string_view pattern : slurm::split_words(text, ", \t\r\n")) {
        count += slurm::NamePattern(pattern).size();
    }
    // Longer lists take the same paths, and seconds.
    if (count > 500) return;
    const std::vector<std::string> names = slurm::expand_host_list(text);
    require(names.size() == count, "a list has as many names as its patterns count", text);
    std::string plain;
    for (const std::string& name : names) {
        require(!name.empty() && name.size() <= slurm::kLongestName, "a name has 1 to 255 characters", text);
        require(name.find_first_of("[]") == std::string::npos, "no bracket is left in a name", text);
        plain += name + ",";
    }
    require(slurm::expand_host_list(plain) == names, "the names read back", text);
}

void job_comment(const std::string& text) {
    power::Topology topology;
    topology.policies = {{"Low", {}}, {"Node Max", {}}};
    const power::JobComment comment = power::read_job_comment(text, topology);
    require(text.find(comment.policy) != std::string::npos, "the policy is named in the comment", text);
    require(!comment.strict || !comment.policy.empty(), "strict goes with a policy", text);
    require(power::read_job_comment(text + " power-policy=Other", topology).policy == "Other",
            "free text hides no request", text);
}

}  // namespace

std::vector<Target> word_targets() {
    return {{"units", each_line<units>},         {"spelling", each_line<spelling>},
            {"selector", each_line<selector>},   {"tolerations", each_line<tolerations>},
            {"host-list", each_line<host_list>}, {"job-comment", each_line<job_comment>}};
}

}  // namespace joulie::fuzz
