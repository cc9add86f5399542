#include "spool.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <system_error>
#include <utility>

namespace joulie::trace {
namespace {

/// A record is this, then the words of the job that it lists, and then the texts that it lists.
struct Header {
    Time submit;
    uint32_t size;
    uint32_t file;
    uint32_t words;  // a bit for each
    uint16_t texts;
} __attribute__((packed));

constexpr std::array kTexts{
    &Job::id,          &Job::power_policy,  &Job::node_selector, &Job::tolerations, &Job::namespace_name,
    &Job::workload_id, &Job::workload_type, &Job::pod_role,      &Job::pod_template};
constexpr size_t kReadBytes = size_t{32} << 10U;

// A job's numbers are copied as they lie in its memory, in words.
constexpr size_t kWord = sizeof(uint64_t);
constexpr size_t kWords = sizeof(Job) / kWord;
static_assert(kWords * kWord == sizeof(Job) && kWords <= 32);

template <class Word = uint64_t>
Word word_of(const Job& job, size_t index) {
    Word word;
    std::memcpy(&word, reinterpret_cast<const char*>(&job) + index * kWord, sizeof word);
    return word;
}

template <class Visit>
void each_bit(uint32_t bits, Visit visit) {
    for (; bits != 0; bits &= bits - 1) visit(static_cast<size_t>(std::countr_zero(bits)));
}

Header header_at(const char* record) {
    Header header;
    std::memcpy(&header, record, sizeof header);
    return header;
}

void decode(const char* record, Job& job) {
    const Header header = header_at(record);
    job.submit = header.submit;
    const char* in = record + sizeof header;
    each_bit(header.words, [&](size_t word) {
        std::memcpy(reinterpret_cast<char*>(&job) + word * kWord, std::exchange(in, in + kWord), kWord);
    });
    each_bit(header.texts, [&](size_t text) {
        job.*kTexts[text] = in;
        if (header.texts >> text > 1) in += std::strlen(in) + 1;
    });
}

std::string temporary_folder() {
    const char* folder = std::getenv("TMPDIR");
    return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

[[noreturn]] void fail_on_file() {
    const int fault = errno;
    throw std::runtime_error("cannot keep the trace's jobs in a temporary file in " + temporary_folder() + ": " +
                             std::generic_category().message(fault) + "; set TMPDIR to a folder with room");
}

/// It has no name, so nothing is left behind however the process ends.
int open_temporary_file() {
    std::string name = temporary_folder() + "/joulie-spool-XXXXXX";
    const int file = mkostemp(name.data(), O_CLOEXEC);
    if (file < 0) fail_on_file();
    unlink(name.c_str());
    return file;
}

constexpr auto kEarlier = [](const auto& a, const auto& b) {
    return a.submit != b.submit ? a.submit < b.submit : a.offset < b.offset;
};
constexpr auto kLater = [](const auto& a, const auto& b) { return kEarlier(b, a); };

}  // namespace

Spool::~Spool() {
    if (file_ >= 0) close(file_);
}

Spool::Spool(size_t batch_bytes) : batch_bytes_(batch_bytes) {
    std::memset(&watched_, ~0, sizeof watched_);
    for (const auto text : kTexts) watched_.*text = nullptr;
    watched_.submit = 0;
    watched_.file = nullptr;
    watched_.service = nullptr;
}

const std::string& Spool::add(const Job& job) {
    const char* file = job.file != nullptr ? job.file : "";
    if (files_.empty() || std::strcmp(files_.back().c_str(), file) != 0) files_.emplace_back(file);
    if (batch_used_ >= batch_bytes_) write_batch();
    if (batch_.empty()) batch_.reserve(batch_bytes_ + 2 * kReadBytes);
    entries_.push_back({job.submit, batch_used_});
    note_words_in_use(job);
    batch_used_ += encode(job);
    return files_.back();
}

void Spool::note_words_in_use(const Job& job) {
    const auto departure = [&](size_t i) { return (word_of(job, i) ^ word_of(default_, i)) & word_of(watched_, i); };
    using Two = uint64_t __attribute__((vector_size(2 * kWord)));
    Two any{departure(kWords - 1), 0};
#pragma GCC unroll 16
    for (size_t i = 0; i + 1 < kWords; i += 2)
        any |= (word_of<Two>(job, i) ^ word_of<Two>(default_, i)) & word_of<Two>(watched_, i);
    for (size_t i = 0; (any[0] | any[1]) != 0 && i < kWords; ++i) {
        if (departure(i) == 0) continue;
        words_in_use_ |= 1U << i;
        std::memset(reinterpret_cast<char*>(&watched_) + i * kWord, 0, kWord);
    }
}

size_t Spool::encode(const Job& job) {
    Header header{job.submit, 0, static_cast<uint32_t>(files_.size() - 1), words_in_use_, 0};
    std::array<size_t, kTexts.size()> lengths;
    size_t room = batch_used_ + sizeof header + sizeof job;
#pragma GCC unroll 16
    for (size_t i = 0; i < kTexts.size(); ++i) {
        const char* text = job.*kTexts[i];
        if (text == nullptr || *text == '\0') continue;
        room += lengths[i] = std::strlen(text) + 1;
        header.texts |= 1U << i;
    }
    if (batch_.size() < room) batch_.resize(room + kReadBytes);

    char* const record = batch_.data() + batch_used_;
    char* out = record + sizeof header;
    each_bit(header.words, [&](size_t word) {
        std::memcpy(std::exchange(out, out + kWord), reinterpret_cast<const char*>(&job) + word * kWord, kWord);
    });
    each_bit(header.texts, [&](size_t text) { out = std::copy_n(job.*kTexts[text], lengths[text], out); });
    header.size = static_cast<uint32_t>(out - record);
    std::memcpy(record, &header, sizeof header);
    return header.size;
}

void Spool::sort_batch() {
    if (std::is_sorted(entries_.begin(), entries_.end(), kEarlier)) return;
    std::sort(entries_.begin(), entries_.end(), kEarlier);
    std::vector<char> sorted(batch_.size());
    char* out = sorted.data();
    for (const Entry& entry : entries_) {
        const char* record = batch_.data() + entry.offset;
        out = std::copy_n(record, header_at(record).size, out);
    }
    batch_.swap(sorted);
}

void Spool::write_batch() {
    sort_batch();
    if (file_ < 0) file_ = open_temporary_file();
    for (size_t done = 0; done < batch_used_;) {
        const ssize_t count = write(file_, batch_.data() + done, batch_used_ - done);
        if (count < 0 && errno != EINTR) fail_on_file();
        done += static_cast<size_t>(std::max<ssize_t>(count, 0));
    }
    if (runs_.empty() || entries_.front().submit < last_written_) runs_.push_back({.begin = file_size_});
    runs_.back().end = file_size_ += batch_used_;
    last_written_ = entries_.back().submit;
    entries_.clear();
    batch_used_ = 0;
}

void Spool::rewind() {
    if (!entries_.empty() && file_ >= 0) {
        write_batch();
    } else if (!entries_.empty()) {
        sort_batch();
        runs_.push_back({.buffer = std::move(batch_), .filled = batch_used_});
    }
    batch_ = std::vector<char>();
    entries_ = std::vector<Entry>();
    heads_.clear();
    lent_ = kNoRun;
    for (size_t i = 0; i < runs_.size(); ++i) {
        Run& run = runs_[i];
        run.unread = run.begin;
        run.head = 0;
        if (file_ >= 0) run.filled = 0;
        queue(i);
    }
}

bool Spool::load(Run& run) const {
    for (;;) {
        const size_t held = run.filled - run.head;
        const size_t needed = held < sizeof(Header) ? sizeof(Header) : header_at(run.buffer.data() + run.head).size;
        if (held >= needed) return true;
        if (run.unread == run.end) return false;
        if (held > 0) std::memmove(run.buffer.data(), run.buffer.data() + run.head, held);
        run.buffer.resize(std::max({run.buffer.size(), needed, kReadBytes}));
        const size_t wanted = std::min<uint64_t>(run.buffer.size() - held, run.end - run.unread);
        const ssize_t count = pread(file_, run.buffer.data() + held, wanted, static_cast<off_t>(run.unread));
        if (count <= 0) fail_on_file();
        run.head = 0;
        run.filled = held + static_cast<size_t>(count);
        run.unread += static_cast<uint64_t>(count);
    }
}

void Spool::queue(size_t run) {
    if (!load(runs_[run])) return;
    heads_.push_back({header_at(runs_[run].buffer.data() + runs_[run].head).submit, run});
    std::push_heap(heads_.begin(), heads_.end(), kLater);
}

bool Spool::next(Job& job) {
    // The last run, which is all of a sorted trace, needs no merging.
    if (lent_ == kNoRun || !heads_.empty() || !load(runs_[lent_])) {
        if (lent_ != kNoRun) queue(std::exchange(lent_, kNoRun));
        if (heads_.empty()) return false;
        std::pop_heap(heads_.begin(), heads_.end(), kLater);
        lent_ = heads_.back().offset;
        heads_.pop_back();
    }

    Run& run = runs_[lent_];
    const char* record = run.buffer.data() + run.head;
    const Header header = header_at(record);
    decode(record, job);
    job.file = files_[header.file].c_str();
    run.head += header.size;
    return true;
}

}  // namespace joulie::trace
