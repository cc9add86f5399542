#include "job_codec.hpp"

#include <algorithm>
#include <tuple>

namespace joulie::trace {
namespace {

constexpr std::tuple kNumbers{&Job::workload_class,     &Job::cpu_cores,
                              &Job::memory_bytes,       &Job::gpus,
                              &Job::gpu_vendor,         &Job::priority,
                              &Job::cpu_units,          &Job::gpu_units,
                              &Job::cpu_work_class,     &Job::gpu_work_class,
                              &Job::cpu_utilization,    &Job::gpu_utilization,
                              &Job::cpu_sensitivity,    &Job::gpu_sensitivity,
                              &Job::memory_intensity,   &Job::io_intensity,
                              &Job::cpu_feed_intensity, &Job::walltime,
                              &Job::deadline,           &Job::gang_size,
                              &Job::divisible,          &Job::line,
                              &Job::class_is_stated,    &Job::nodes,
                              &Job::logged_wait,        &Job::assumed,
                              &Job::phase_count,        &Job::checkpoint_interval,
                              &Job::checkpoint_time,    &Job::restart_time};
static_assert(sizeof(Job) == offsetof(Job, restart_time) + sizeof(Job::restart_time),
              "list the job's new member above");

/// Calls `visit(member, bit)`.
template <class Visit>
void each_number(Visit visit) {
    uint64_t bit = 1;
    std::apply([&](auto... member) { ((visit(member, bit), bit <<= 1U), ...); }, kNumbers);
}

constexpr uint64_t text_bit(size_t index) { return uint64_t{1} << (std::tuple_size_v<decltype(kNumbers)> + index); }

}  // namespace

size_t JobCodec::encode(const Job& job, std::vector<char>& bytes, size_t offset) {
    if (files_.empty() || files_.back() != or_empty(job.file)) files_.emplace_back(or_empty(job.file));
    Header header{job.submit, sizeof header, static_cast<uint32_t>(files_.size() - 1), 0};
    const auto make_room = [&](size_t size) {
        constexpr size_t kGrowth = size_t{16} << 10U;
        if (bytes.size() < offset + header.size + size) bytes.resize(offset + header.size + size + kGrowth);
    };
    const auto append = [&](const void* data, size_t size) {
        std::memcpy(bytes.data() + offset + header.size, data, size);
        header.size += static_cast<uint32_t>(size);
    };

    make_room(sizeof job);
    each_number([&](auto member, uint64_t bit) {
        static constexpr Job kDefault = default_job();
        if (job.*member == kDefault.*member) return;
        header.members |= bit;
        append(&(job.*member), sizeof(job.*member));
    });
    for (size_t i = 0; i < kJobTexts.size(); ++i) {
        const std::string_view text = or_empty(job.*kJobTexts[i]);
        if (text.empty()) continue;
        header.members |= text_bit(i);
        make_room(text.size() + 1);
        append(text.data(), text.size() + 1);
    }
    if (job.phase_count > 0) {
        make_room(phases_of(job).size_bytes());
        append(job.phases, phases_of(job).size_bytes());
    }
    std::memcpy(bytes.data() + offset, &header, sizeof header);
    return header.size;
}

void JobCodec::decode(const char* record, Job& job) {
    const Header header = header_at(record);
    job.submit = header.submit;
    job.file = files_[header.file].c_str();
    const char* in = record + sizeof header;
    each_number([&](auto member, uint64_t bit) {
        if ((header.members & bit) == 0) return;
        std::memcpy(&(job.*member), in, sizeof(job.*member));
        in += sizeof(job.*member);
    });
    for (size_t i = 0; header.members >= text_bit(i); ++i) {
        if ((header.members & text_bit(i)) == 0) continue;
        job.*kJobTexts[i] = in;
        in += std::strlen(in) + 1;
    }
    if (job.phase_count == 0) return;
    phases_.resize(job.phase_count);
    std::memcpy(phases_.data(), in, std::span(phases_).size_bytes());
    job.phases = phases_.data();
}

}  // namespace joulie::trace
