#include "batch_source.hpp"

#include <array>
#include <cmath>
#include <ctime>
#include <joulie/text.hpp>

#include "lib/slurm/host_list.hpp"

namespace joulie::trace {
namespace {

/// An account's name only tells it from others, so one in an unknown encoding can be kept with its bytes as "%E9".
std::string account_text(const std::string& bytes) {
    if (is_utf8(bytes)) return bytes;
    constexpr std::string_view kDigits = "0123456789ABCDEF";
    std::string text;
    for (const char c : bytes) {
        const auto byte = static_cast<unsigned char>(c);
        text += byte < 0x80 ? std::string{c} : std::string{'%', kDigits[byte / 16], kDigits[byte % 16]};
    }
    return text;
}

/// With commas between them. A list that was cut short, or is in another notation, names none.
std::string node_names(std::string_view list) try {
    constexpr size_t kMostNodes = 100'000;
    std::vector<std::string> names;
    for (const std::string_view word : slurm::split_words(list, ", ;")) {
        const slurm::NamePattern pattern(word);
        if (names.size() + pattern.size() > kMostNodes) return "";
        pattern.expand(names);
    }
    std::string text;
    for (const std::string& name : names) text.append(text.empty() ? "" : ",").append(name);
    return is_utf8(text) ? text : "";
} catch (const InputError&) {
    return "";
}

}  // namespace

void BatchSource::declare_batch(Parameters& parameters) {
    parameters.optional<Path>(
        "usage", "Each job's load over time: a table of id, duration, cpu_utilization and gpu_utilization");
    parameters.optional<List>("performance_queues",
                              "Jobs in these queues, partitions or QOS are performance jobs; the rest are standard");
    parameters.optional<double>("cpu_utilization", 0.95, "Of a job whose row does not show it (assumed)").range(0, 1);
    parameters.optional<double>("gpu_utilization", 0.8, "Of a job whose row does not show it (assumed)").range(0, 1);
    parameters.optional<double>("sensitivity", 1, "Share of a cut in speed that a job feels (assumed)").range(0, 1);
    parameters.optional<bool>("ignore_memory", false, "Place jobs by their processors and GPUs alone");
    declare_window(parameters);
}

BatchSource::BatchSource(const Settings& settings)
    : SpooledSource(settings),
      host_(settings.host()),
      path_(settings.get<std::string>("path")),
      cpu_utilization_(settings.get<double>("cpu_utilization")),
      gpu_utilization_(settings.get<double>("gpu_utilization")),
      sensitivity_(settings.get<double>("sensitivity")),
      ignore_memory_(settings.get<bool>("ignore_memory")) {
    for (const Value queue : settings["performance_queues"].items()) {
        performance_queues_.insert(lower_case(queue.as<std::string>()));
    }
}

bool BatchSource::is_performance_queue(std::string_view name) const {
    return performance_queues_.contains(lower_case(name));
}

void BatchSource::read_usage(const Settings& settings, double bare_s) {
    if (settings["usage"]) usage_.emplace(settings.get<std::string>("usage"), bare_s);
}

void BatchSource::add_phases(Job& job, Duration time_run) {
    if (usage_) usage_->add_phases(job, time_run);
}

void BatchSource::add_row(const BatchRow& row, uint64_t line) {
    if (row.run_s <= 0) return skip("no run time", path_, line);
    if (row.processors <= 0) return skip("no processors", path_, line);
    if (row.processors > 1e9 || row.gpus > 1e9 || row.nodes > 1e9 || row.run_s > 1e10 || row.memory_bytes > 1e30) {
        throw InputError(path_ + ":" + std::to_string(line) + ": the job's size or run time is beyond any machine");
    }
    Job job = default_job();
    job.id = row.id.c_str();
    job.submit = from_seconds(row.submit_s);
    job.workload_class = row.performance ? JOULIE_PERFORMANCE : JOULIE_STANDARD;
    job.class_is_stated = row.class_is_stated || !performance_queues_.empty() ? 1 : 0;
    job.priority = row.priority;
    job.divisible = 1;
    // No node of a job has less than one processor.
    if (row.nodes > 0) job.nodes = static_cast<uint32_t>(std::min(row.nodes, std::ceil(row.processors)));
    const std::string account = account_text(row.account);
    if (!account.empty()) job.namespace_name = account.c_str();
    if (!row.partition.empty()) job.partition = row.partition.c_str();
    if (!row.node_selector.empty()) job.node_selector = row.node_selector.c_str();
    const std::string logged_nodes = node_names(row.node_list);
    if (!logged_nodes.empty()) job.logged_nodes = logged_nodes.c_str();
    if (row.logged_wait_s >= 0) job.logged_wait = from_seconds(row.logged_wait_s);
    job.cpu_cores = row.processors;
    job.cpu_units = row.processors * row.run_s;
    job.cpu_utilization = row.cpu_utilization >= 0 ? std::min(row.cpu_utilization, 1.0) : cpu_utilization_;
    job.cpu_sensitivity = sensitivity_;
    if (row.gpus > 0) {
        // A job has a part of one board or whole boards, so slices beyond one board use whole ones less fully.
        job.gpus = row.gpus > 1 ? std::ceil(row.gpus - 1e-9) : row.gpus;
        job.gpu_units = job.gpus * row.run_s;
        job.gpu_utilization = row.gpu_utilization >= 0 ? row.gpu_utilization : gpu_utilization_;
        job.gpu_utilization *= std::min(1.0, row.gpus / job.gpus);
        job.gpu_sensitivity = sensitivity_;
    }
    if (row.cpu_utilization < 0) job.assumed |= JOULIE_CPU_READING;
    if (row.gpus > 0 && row.gpu_utilization < 0) job.assumed |= JOULIE_GPU_READING;
    if (usage_) usage_->claim(job, row.cpu_capacity, row.gpus > 0 ? std::min(1.0, row.gpus / job.gpus) : 1);
    assumed_a_utilization_ = assumed_a_utilization_ || job.assumed != 0;
    if (row.memory_bytes > 0 && !ignore_memory_) job.memory_bytes = std::round(row.memory_bytes);
    if (row.walltime_s > 0) job.walltime = from_seconds(row.walltime_s);
    job.file = path_.c_str();
    job.line = line;
    add(job);
}

void BatchSource::finish_log(Time zero) {
    if (usage_) usage_->check(host_);
    finish(zero);
}

void BatchSource::finish_dated() {
    if (earliest_submit() != kNever) {
        set_zero_date(to_seconds(earliest_submit()));
        const std::time_t zero = earliest_submit() / kSecond;
        std::tm date{};
        std::array<char, 32> text{};
        std::strftime(text.data(), text.size(), "%FT%T", gmtime_r(&zero, &date));
        host_.info(path_ + ": the log's times count from its first submission, at " + text.data());
    }
    finish_log(earliest_submit());
}

}  // namespace joulie::trace
