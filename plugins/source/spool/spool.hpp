// Jobs in any order go in, and come out in order of submit time: a merge sort over a temporary file.
#pragma once

#include <cstdint>
#include <deque>
#include <joulie/job.hpp>
#include <string>
#include <vector>

namespace joulie::trace {

/// Memory does not grow with the jobs, beyond a small buffer for each batch that arrived out of order.
/// Jobs with equal submit times keep their order.
class Spool {
public:
    /// Jobs are sorted in batches of this size. A spool that holds less makes no file.
    explicit Spool(size_t batch_bytes = size_t{2} << 20U);
    Spool(const Spool&) = delete;
    Spool& operator=(const Spool&) = delete;
    ~Spool();

    /// Gives its own copy of the job's `file`.
    const std::string& add(const Job& job);

    /// Ends the adding, and starts a pass over the jobs. May be called again.
    void rewind();
    /// Fills in `job`, which holds the defaults, or returns false at the end. Strings live until the next call.
    bool next(Job& job);

private:
    struct Entry {
        Time submit;
        size_t offset;
    };

    /// A sorted stretch of the file, and the reading of it.
    struct Run {
        uint64_t begin = 0;
        uint64_t end = 0;
        uint64_t unread = 0;
        std::vector<char> buffer = {};
        size_t head = 0;
        size_t filled = 0;
    };

    void note_words_in_use(const Job& job);
    /// Appends the job's record to the batch, and gives its size.
    size_t encode(const Job& job);
    void sort_batch();
    void write_batch();
    /// Brings the run's next record into its buffer, or returns false at its end.
    bool load(Run& run) const;
    void queue(size_t run);

    // A record holds every word of the job in which any job so far has differed from the default. So records are
    // alike, and the loops over them take branches that can be predicted.
    Job default_ = default_job();
    Job watched_{};  ///< All ones in the words of numbers that are not yet in use.
    uint32_t words_in_use_ = 0;

    size_t batch_bytes_;
    std::deque<std::string> files_;
    std::vector<char> batch_;
    size_t batch_used_ = 0;
    std::vector<Entry> entries_;

    int file_ = -1;
    uint64_t file_size_ = 0;
    Time last_written_ = 0;
    std::vector<Run> runs_;

    /// The runs that have jobs left, as a heap by their next submit time. `offset` is the run's index.
    std::vector<Entry> heads_;
    /// The run whose buffer holds the strings of the job last given out.
    size_t lent_ = kNoRun;
    static constexpr size_t kNoRun = SIZE_MAX;
};

}  // namespace joulie::trace
