#include "recording.hpp"

#include <utility>

namespace joulie::trace {

void Recording::add(Job job) {
    constexpr size_t kBlockBytes = size_t{256} << 10U;
    if (tail_used_ >= kBlockBytes) {
        spill_.append({tail_.data(), std::exchange(tail_used_, 0)});
        block_starts_.push_back(spill_.size());
    }
    // The codec keeps a name for each change of file, and the sorted jobs of a folder change files all the time.
    const std::string_view name = std::exchange(job.file, nullptr);
    const auto known = files_.find(name);
    FileName file = (known != files_.end() ? known : files_.emplace(name).first)->c_str();
    const size_t size = codec_.encode(job, tail_, tail_used_ + sizeof(FileName));
    std::memcpy(tail_.data() + tail_used_, &file, sizeof(FileName));
    tail_used_ += sizeof(FileName) + size;
    last_submit_ = job.submit;
}

bool Recording::Player::load_block() {
    const std::vector<uint64_t>& starts = recording_.block_starts_;
    if (next_block_ == starts.size()) return false;
    const uint64_t start = starts[next_block_++];
    if (next_block_ == starts.size()) {
        unread_ = {recording_.tail_.data(), recording_.tail_used_};
        return !unread_.empty();
    }
    buffer_.resize(starts[next_block_] - start);
    for (size_t done = 0; done < buffer_.size();)
        done += recording_.spill_.read(start + done, std::span(buffer_).subspan(done), false);
    unread_ = buffer_;
    return true;
}

bool Recording::Player::next(Job& job) {
    if (unread_.empty() && !load_block()) return false;
    const char* record = unread_.data() + sizeof(FileName);
    codec_.decode(record, job);
    std::memcpy(&job.file, unread_.data(), sizeof(FileName));
    unread_ = unread_.subspan(sizeof(FileName) + JobCodec::header_at(record).size);
    return true;
}

}  // namespace joulie::trace
