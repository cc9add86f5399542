// The jobs that a source gave, in their order, for any number of runs to play side by side.
#pragma once

#include <set>

#include "job_codec.hpp"
#include "spill.hpp"

namespace joulie::trace {

/// All but its last block lies in temporary files.
class Recording {
public:
    void add(Job job);

    uint64_t bytes() const { return spill_.size() + tail_.size(); }
    Time last_submit() const { return last_submit_; }

    /// One pass over a recording that is complete.
    class Player {
    public:
        explicit Player(const Recording& recording) : recording_(recording), codec_(recording.codec_) {}

        /// As `Source::next`.
        bool next(Job& job);

    private:
        bool load_block();

        const Recording& recording_;
        JobCodec codec_;
        size_t next_block_ = 0;
        std::vector<char> buffer_;
        std::span<const char> unread_;
    };

private:
    using FileName = const char*;

    /// A record is its job's `FileName`, and then what the codec writes. A block holds whole records.
    JobCodec codec_;
    /// Reading does not change it, unless it is told that the bytes are read for the last time.
    mutable Spill spill_{uint64_t{1} << 40U};
    std::vector<uint64_t> block_starts_{0};  ///< The last is the end of the spill.
    std::vector<char> tail_;
    size_t tail_used_ = 0;
    std::set<std::string, std::less<>> files_;
    Time last_submit_ = 0;
};

}  // namespace joulie::trace
