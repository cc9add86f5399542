#include "record_shapes.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstddef>
#include <cstring>
#include <joulie/units.hpp>
#include <memory>
#include <span>

namespace joulie::trace {

/// A value that sets one member of the job and nothing else, if it is within the range.
struct RecordShapes::Field {
    enum Kind : uint8_t { kShare, kNumber, kTime, kName };

    std::string_view path;
    size_t offset;
    Kind kind;
    double least = 0;
    double most = 1;
};

namespace {

using Field = RecordShapes::Field;

constexpr std::string_view kRequests = "podTemplate|requests|";
constexpr std::array kFields{
    Field{"jobId", offsetof(Job, id), Field::kName},
    Field{"namespace", offsetof(Job, namespace_name), Field::kName},
    Field{"workloadId", offsetof(Job, workload_id), Field::kName},
    Field{"workloadType", offsetof(Job, workload_type), Field::kName},
    Field{"podRole", offsetof(Job, pod_role), Field::kName},
    Field{"submitTimeOffsetSec", offsetof(Job, submit), Field::kTime, 0, 1e10},
    Field{"walltimeSec", offsetof(Job, walltime), Field::kTime, 1, 1e10},
    Field{"deadlineSec", offsetof(Job, deadline), Field::kTime, 1, 1e10},
    Field{"podTemplate|requests|cpu", offsetof(Job, cpu_cores), Field::kNumber, 0, 1e15},
    Field{"podTemplate|requests|memory", offsetof(Job, memory_bytes), Field::kNumber, 0, 1e15},
    Field{"podTemplate|requests|gpu", offsetof(Job, gpus), Field::kNumber, 1e-6, 1e15},
    Field{"podTemplate|requests|nvidia.com/gpu", offsetof(Job, gpus), Field::kNumber, 1e-6, 1e15},
    Field{"podTemplate|requests|amd.com/gpu", offsetof(Job, gpus), Field::kNumber, 1e-6, 1e15},
    Field{"work|cpuUnits", offsetof(Job, cpu_units), Field::kNumber, 0, 1e15},
    Field{"work|gpuUnits", offsetof(Job, gpu_units), Field::kNumber, 0, 1e15},
    Field{"sensitivity|cpu", offsetof(Job, cpu_sensitivity), Field::kShare},
    Field{"sensitivity|gpu", offsetof(Job, gpu_sensitivity), Field::kShare},
    Field{"workloadProfile|cpuUtilization", offsetof(Job, cpu_utilization), Field::kShare},
    Field{"workloadProfile|gpuUtilization", offsetof(Job, gpu_utilization), Field::kShare},
    Field{"workloadProfile|memoryIntensity", offsetof(Job, memory_intensity), Field::kShare},
    Field{"workloadProfile|ioIntensity", offsetof(Job, io_intensity), Field::kShare},
    Field{"workloadProfile|cpuFeedIntensityGpu", offsetof(Job, cpu_feed_intensity), Field::kShare}};

// These bound what a trace of ever new shapes can cost.
constexpr size_t kMostShapes = 256;
constexpr size_t kLongestShape = 4096;

constexpr uint64_t kEach = 0x0101010101010101U;
constexpr std::array<int64_t, 8> kPowers{1, 10, 100, 1000, 10'000, 100'000, 1'000'000, 10'000'000};

template <class Word>
Word load(const char* text) {
    static_assert(std::endian::native == std::endian::little);
    Word word;
    std::memcpy(&word, text, sizeof word);
    return word;
}

/// How many bytes come before the first whose top bit is set.
size_t bytes_before(uint64_t flags) { return static_cast<size_t>(std::countr_zero(flags & 0x80 * kEach)) / 8; }

/// Up to eight digits.
struct Digits {
    size_t count;
    uint64_t value;
};

/// Reads eight bytes, and takes no branch: the lengths of numbers cannot be predicted.
[[gnu::always_inline]] inline Digits digits_at(const char* text) {
    uint64_t bytes = load<uint64_t>(text) ^ '0' * kEach;
    const size_t count = bytes_before((bytes + 0x76 * kEach) | bytes);
    bytes = bytes << (32 - 4 * count) << (32 - 4 * count);
    bytes = (bytes * (10 << 8 | 1) >> 8U) & 0x00ff00ff00ff00ffU;
    bytes = (bytes * (100 << 16 | 1) >> 16U) & 0x0000ffff0000ffffU;
    return {count, bytes * (10'000ULL << 32U | 1U) >> 32U};
}

/// A value, and its end, which is null if there is none.
using Number = std::pair<double, const char*>;

[[gnu::noinline]] Number long_number_at(const char* text, const char* end) {
    double number = 0;
    const auto [after, fault] = std::from_chars(text, end, number, std::chars_format::fixed);
    return {number, fault == std::errc() && after[-1] != '.' ? after : nullptr};
}

/// `whole` ends at a point.
[[gnu::always_inline]] inline Number decimal_at(const char* text, const char* end, Digits whole) {
    const Digits fraction = digits_at(text + whole.count + 1);
    if (fraction.count % 8 == 0) return long_number_at(text, end);
    // Both numbers are exact, so the one rounding gives the nearest double.
    const int64_t power = kPowers[fraction.count];
    const int64_t digits = static_cast<int64_t>(whole.value) * power + static_cast<int64_t>(fraction.value);
    return {static_cast<double>(digits) / static_cast<double>(power), text + whole.count + 1 + fraction.count};
}

constexpr auto kHundredths = [] {
    std::array<double, 100> values{};
    for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>(i) / 100;
    return values;
}();

/// `text` starts with "0.". Most shares are whole percentages.
[[gnu::always_inline]] inline Number share_at(const char* text, const char* end) {
    const auto digit = [&](size_t at) { return static_cast<unsigned char>(text[at]) - size_t{'0'}; };
    const size_t second = digit(3) < 10 ? 1 : 0;
    if (digit(2) >= 10 || digit(3 + second) < 10) return decimal_at(text, end, {1, 0});
    return {kHundredths[10 * digit(2) + second * digit(3)], text + 3 + second};
}

/// Digits with an optional fraction, as JSON allows them. They may run past `end`.
[[gnu::always_inline]] inline Number plain_number_at(const char* text, const char* end) {
    const Digits whole = digits_at(text);
    if (whole.count == 0 || (text[0] == '0' && whole.count > 1)) return {0, nullptr};
    if (whole.count == 8) return long_number_at(text, end);
    if (text[whole.count] == '.') return decimal_at(text, end, whole);
    return {static_cast<double>(static_cast<int64_t>(whole.value)), text + whole.count};
}

/// Copies printable ASCII without a quote or an escape, eight bytes at a time. Gives its end, which may be past `end`.
const char* copy_name(const char* text, const char* end, char* name) {
    const auto zeros = [](uint64_t bytes) { return (bytes - kEach) & ~bytes; };
    for (;; text += 8, name += 8) {
        const auto bytes = load<uint64_t>(text);
        std::memcpy(name, &bytes, sizeof bytes);
        const size_t count = bytes_before((bytes - ' ' * kEach) | (bytes + kEach) | bytes | zeros(bytes ^ '"' * kEach) |
                                          zeros(bytes ^ '\\' * kEach));
        if (count < 8 || end - text < 8) return text + count;
    }
}

/// Calls `visit(path, value, quoted)` for each scalar of valid JSON that has no escapes. `value` is without its quotes.
template <class Visit>
void each_scalar(std::string_view text, Visit visit) {
    std::vector<size_t> scopes;  // the length of `path` outside each open bracket
    std::string path;
    for (size_t at = 0; (at = text.find_first_not_of(" \t\r\n:,", at)) != std::string_view::npos;) {
        if (text[at] == '{' || text[at] == '[') {
            if (!scopes.empty()) path += '|';
            scopes.push_back(path.size());
            ++at;
        } else if (text[at] == '}' || text[at] == ']') {
            scopes.pop_back();
            path = path.substr(0, scopes.empty() ? 0 : scopes.back()) + '?';
            ++at;
        } else {
            const size_t quotes = text[at] == '"' ? 1 : 0;
            const size_t end = text.find_first_of(quotes > 0 ? "\"" : " \t\r\n,]}", at + quotes);
            const std::string_view token = text.substr(at + quotes, end - at - quotes);
            at = end + quotes;
            if (trim(text.substr(at)).starts_with(':')) {
                path.resize(scopes.back());
                // A key must not pass for a path.
                path += token.find('|') == std::string_view::npos ? token : "?";
            } else {
                visit(path, token, quotes > 0);
            }
        }
    }
}

}  // namespace

RecordShapes::Fixed::Fixed(std::string_view text) : size(text.copy(bytes.data(), kLongest)) {
    std::fill_n(mask.begin(), size, ~0);
}

[[gnu::always_inline]] inline bool RecordShapes::Fixed::starts(const char* text) const {
    using Words = uint64_t __attribute__((vector_size(16)));
    const auto own = [](const char* aligned) { return load<Words>(std::assume_aligned<sizeof(Words)>(aligned)); };
    const auto differing = [&](size_t at) { return (load<Words>(text + at) & own(&mask[at])) ^ own(&bytes[at]); };
    const Words both = differing(0) | differing(sizeof(Words));
    return (both[0] | both[1]) == 0;
}

[[gnu::always_inline]] inline const char* RecordShapes::take(const Blank& blank, const char* text, const char* end,
                                                             char*& names, Filled& filled) {
    const Field& field = *blank.field;
    filled.offset = field.offset;
    if (field.kind == Field::kShare && text[0] == '0' && text[1] == '.') {
        const auto [number, after] = share_at(text, end);
        filled.bits = std::bit_cast<uint64_t>(number);
        return after != nullptr && after < end && *after == blank.after ? after : nullptr;
    }
    if (field.kind == Field::kName) {
        const char* const after = copy_name(text, end, names);
        if (after == text || after >= end) return nullptr;
        filled.bits = reinterpret_cast<uintptr_t>(names);
        names += after - text;
        *names++ = '\0';
        return after;
    }
    auto [number, after] = plain_number_at(text, end);
    if (after == nullptr || after >= end || *after != blank.after) return nullptr;
    number *= blank.multiplier;
    if (blank.divisor != 1) number /= blank.divisor;
    filled.bits =
        field.kind == Field::kTime ? static_cast<uint64_t>(from_seconds(number)) : std::bit_cast<uint64_t>(number);
    return number >= field.least && number <= field.most ? after : nullptr;
}

void RecordShapes::learn(std::string_view text, const Job& job) {
    // A pod's template repeats its requests, so they could not be blanks.
    if (learnt_ == kMostShapes || text.size() > kLongestShape || job.pod_template != nullptr) return;
    if (text.find('\\') != std::string_view::npos) return;
    ++learnt_;
    names_.resize(kLongestShape + Fixed::kLongest);

    Step** link = &first_step_;
    const auto add_step = [&](const Fixed& fixed, const Blank& blank, bool last) -> Step& {
        const auto same = [&](const Step& step) {
            return step.fixed == fixed && step.blank == blank && (step.job != nullptr) == last;
        };
        while (*link != nullptr && !same(**link)) link = &(*link)->other;
        if (*link == nullptr) *link = &steps_.emplace_back(Step{fixed, blank});
        Step& step = **link;
        link = &step.next;
        return step;
    };
    const char* const line_end = text.data() + text.size();
    const char* fixed_from = text.data();
    const auto add_steps = [&](const char* fixed_to, const Blank& blank) -> Step& {
        std::string_view fixed(fixed_from, fixed_to);
        for (; fixed.size() > Fixed::kLongest; fixed.remove_prefix(Fixed::kLongest)) add_step(Fixed(fixed), {}, false);
        return add_step(Fixed(fixed), blank, blank.field == nullptr);
    };
    each_scalar(text, [&](const std::string& path, std::string_view value, bool quoted) {
        const auto* field = std::ranges::find(kFields, path, &Field::path);
        if (field == kFields.end()) return;
        const bool is_name = field->kind == Field::kName;
        if (quoted != (is_name || path.starts_with(kRequests))) return;
        Blank blank{field};
        // A quantity's suffix stays in the fixed text.
        const std::string suffix(
            is_name ? "" : value.substr(std::min(value.find_first_not_of("0123456789."), value.size())));
        if (suffix == "m") {
            blank.divisor = 1000;
        } else if (suffix == "Gi" || suffix == "Mi") {
            blank.multiplier = parse_quantity("1" + suffix).value_or(0);
        } else if (!suffix.empty()) {
            return;
        }
        const char* const end = value.data() + value.size() - suffix.size();
        blank.after = *end;
        Filled unused{};
        char* names = names_.data();
        if (take(blank, value.data(), line_end, names, unused) != end) return;
        add_steps(value.data(), blank);
        fixed_from = end;
    });
    add_steps(line_end, {}).job = keep(job);
}

const Job* RecordShapes::keep(Job job) {
    for (const auto text : {&Job::id, &Job::power_policy, &Job::node_selector, &Job::tolerations, &Job::namespace_name,
                            &Job::workload_id, &Job::workload_type, &Job::pod_role}) {
        if (job.*text != nullptr) job.*text = job_texts_.emplace_back(job.*text).c_str();
    }
    return &jobs_.emplace_back(job);
}

bool RecordShapes::match(std::string_view text, Job& job) {
    if (text.size() > kLongestShape) return false;
    // The parser refuses a repeated key, so each field comes at most once.
    std::array<Filled, kFields.size()> filled;
    Filled* unfilled = filled.data();
    char* names = names_.data();
    const char* at = text.data();
    const char* const end = at + text.size();
    for (const Step* step = first_step_; step != nullptr;) {
        const char* after = step->fixed.size <= static_cast<size_t>(end - at) && step->fixed.starts(at)
                                ? at + step->fixed.size
                                : nullptr;
        if (after != nullptr && step->blank.field != nullptr) {
            after = take(step->blank, after, end, names, *unfilled);
            unfilled += after != nullptr ? 1 : 0;
        } else if (step->job != nullptr) {
            if (after == end) {
                job = *step->job;
                for (const Filled& each : std::span(filled.data(), unfilled))
                    std::memcpy(reinterpret_cast<char*>(&job) + each.offset, &each.bits, sizeof each.bits);
                return true;
            }
            after = nullptr;
        }
        at = after != nullptr ? after : at;
        step = after != nullptr ? step->next : step->other;
    }
    return false;
}

}  // namespace joulie::trace
