#include "spooled_source.hpp"

#include <bit>
#include <cmath>
#include <unordered_set>
#include <utility>

namespace joulie::trace {
namespace {

uint64_t hash_of(std::string_view id) { return std::hash<std::string_view>()(id) | 1U; }

std::string place_of(const Job& job) { return std::string(job.file) + ":" + std::to_string(job.line); }

/// Adds to `repeated` what occurs twice in `hashes`, none of which is 0.
void find_repeats(const std::vector<uint64_t>& hashes, std::unordered_set<uint64_t>& repeated) {
    std::vector<uint64_t> slots(std::bit_ceil(3 * hashes.size()));
    const size_t mask = slots.size() - 1;
    for (const uint64_t hash : hashes) {
        size_t slot = (hash >> 1U) & mask;
        while (slots[slot] != 0 && slots[slot] != hash) slot = (slot + 1) & mask;
        // A few are enough to find a true repeat among them.
        if (slots[slot] == hash && repeated.size() < 100'000) repeated.insert(hash);
        slots[slot] = hash;
    }
}

/// When the job started on the real cluster, or else when it was submitted.
Time logged_start(const Job& job) { return job.submit + (job.logged_wait != kNever ? job.logged_wait : 0); }

/// Takes off the work that the job does in this time at full speed.
void run_for(Job& job, Duration time) {
    job.cpu_units = std::max(0.0, job.cpu_units - job.cpu_cores * to_seconds(time));
    job.gpu_units = std::max(0.0, job.gpu_units - job.gpus * to_seconds(time));
}

void shorten(Duration& span, Duration by) {
    if (span != kNever) span = std::max<Duration>(0, span - by);
}

}  // namespace

void SpooledSource::declare_window(Parameters& parameters) {
    parameters.optional<Period>(
        "window_start", "The time in the trace that becomes time zero. Jobs that had ended by then are left out");
    parameters.optional<Period>("window_end", "Leave out jobs submitted at or after this time in the trace");
    parameters
        .optional<double>("arrival_scale", "Multiplies the gaps between arrivals (by default 1): 0.5 doubles the load")
        .range(0, 1e6);
}

SpooledSource::SpooledSource(const Settings& settings)
    : host_(settings.host()),
      path_(settings.get<std::string>("path", "")),
      window_start_s_(settings.get("window_start", 0.0)),
      window_start_(std::min(from_seconds(window_start_s_), kNever / 4)),
      window_end_(std::min(from_seconds(settings.get("window_end", 1e12)), kNever / 2)),
      arrival_scale_(settings.get("arrival_scale", 1.0)) {
    if (window_end_ <= window_start_) settings["window_end"].fail("must be later than window_start");
}

void SpooledSource::add(const Job& job) {
    if (job.submit == kNever) throw InputError(place_of(job) + ": the submit time is out of range");
    if (ids_ascend_) {
        const std::string_view id = job.id;
        ids_ascend_ = id.size() != last_id_.size() ? id.size() > last_id_.size() : id > last_id_;
        last_id_ = id;
    }
    if (job.gang_size > 0) ++gang_sizes_[job.workload_id];
    earliest_ = std::min(earliest_, job.submit);
    const std::string& file = spool_.add(job);
    if (jobs_++ == 0 || job.submit > latest_.submit) {
        latest_.submit = job.submit;
        latest_.line = job.line;
        latest_.file = file.c_str();
    }
}

void SpooledSource::skip(const std::string& reason, const std::string& file, uint64_t line) {
    Skipped& skipped = skipped_[reason];
    if (skipped.rows++ == 0) skipped.first_place = file + ":" + std::to_string(line);
}

void SpooledSource::finish(Time zero) {
    if (!ids_ascend_) refuse_repeated_ids();
    if (jobs_ > 0) {
        window_start_ += zero;
        window_end_ += zero;
        if (earliest_ < window_start_ || latest_.submit >= window_end_) apply_window();
        if (latest_.submit < window_end_ && arrival(latest_) > kLongestRun) {
            throw InputError(place_of(latest_) + ": the job arrives over 10 years after time zero; if its time is a " +
                             "date, set window_start to the trace's first time");
        }
    }
    for (const auto& [reason, skipped] : skipped_) {
        host_.info(std::to_string(skipped.rows) + (skipped.rows == 1 ? " row" : " rows") + " left out: " + reason +
                   " (first at " + skipped.first_place + ")");
    }
    if (jobs_ == 0) host_.warn(path_ + ": there is no job to run");
    spool_.rewind(running_at_start_ > 0 ? Spool::Pass::kNotLast : Spool::Pass::kLast);
}

void SpooledSource::refuse_repeated_ids() {
    // By their top byte, so that each list is checked within the processor's cache.
    std::vector<std::vector<uint64_t>> id_hashes(256);
    spool_.rewind();
    for (Job job = default_job(); spool_.next(job); job.id = "") {
        const uint64_t hash = hash_of(job.id);
        id_hashes[hash >> 56U].push_back(hash);
    }
    std::unordered_set<uint64_t> repeated;
    for (const auto& hashes : id_hashes) find_repeats(hashes, repeated);
    if (repeated.empty()) return;

    // Equal hashes do not prove equal ids.
    std::unordered_map<std::string, std::pair<std::string_view, uint64_t>> seen;
    spool_.rewind();
    for (Job job = default_job(); spool_.next(job); job = default_job()) {
        if (!repeated.contains(hash_of(job.id))) continue;
        const std::pair<std::string_view, uint64_t> here{job.file, job.line};
        const auto [other, fresh] = seen.emplace(job.id, here);
        if (fresh) continue;
        const auto [first, second] = std::minmax(here, other->second);
        throw InputError(std::string(second.first) + ":" + std::to_string(second.second) + ": duplicate job id " +
                         quote(job.id) + ", first used at " + std::string(first.first) + ":" +
                         std::to_string(first.second) + "; give each job its own");
    }
}

void SpooledSource::apply_window() {
    const std::string reason = "outside the window";
    const std::string none;
    spool_.rewind();
    for (Job job = default_job(); spool_.next(job); job = default_job()) {
        running_at_start_ += in_window(job) && was_running(job) ? 1 : 0;
        if (in_window(job)) continue;
        skip(reason, skipped_.contains(reason) ? none : job.file, job.line);
        if (job.gang_size > 0) --gang_sizes_[job.workload_id];
        --jobs_;
    }
}

bool SpooledSource::in_window(Job job) const {
    if (!was_running(job)) return job.submit < window_end_;
    run_for(job, window_start_ - logged_start(job));
    return job.cpu_units > 0 || job.gpu_units > 0;
}

bool SpooledSource::was_running(const Job& job) const { return logged_start(job) < window_start_; }

Time SpooledSource::arrival(const Job& job) const {
    const Duration offset = std::max<Duration>(0, job.submit - window_start_);
    return scaled_arrival(offset, arrival_scale_);
}

void SpooledSource::move_into_window(Job& job) {
    const Duration time_run = std::max<Duration>(0, window_start_ - logged_start(job));
    add_phases(job, time_run);
    if (job.submit < window_start_) {
        run_for(job, time_run);
        shorten(job.walltime, time_run);
        shorten(job.deadline, window_start_ - job.submit);
        shorten(job.logged_wait, window_start_ - job.submit);
    }
    job.submit = arrival(job);
    if (job.gang_size > 0) job.gang_size = gang_sizes_[job.workload_id];
}

/// The jobs that were running come first, in a pass of their own, so that none that was waiting takes their room.
bool SpooledSource::next(Job& job) {
    if (running_at_start_ == 0 && std::exchange(in_first_pass_, false)) spool_.rewind(Spool::Pass::kLast);
    in_first_pass_ = running_at_start_ > 0;
    for (; spool_.next(job) && job.submit < window_end_; job = default_job()) {
        if (was_running(job) != in_first_pass_ || (in_first_pass_ && !in_window(job))) continue;
        running_at_start_ -= in_first_pass_ ? 1 : 0;
        move_into_window(job);
        return true;
    }
    return false;
}

uint64_t SpooledSource::skipped() const {
    uint64_t rows = 0;
    for (const auto& entry : skipped_) rows += entry.second.rows;
    return rows;
}

}  // namespace joulie::trace
