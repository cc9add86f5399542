// The live pods, by slot.
#pragma once

#include <ranges>

#include "cluster/large_pages.hpp"
#include "engine/pod.hpp"

namespace joulie::core {

/// Slots are used again, so memory follows the number of live pods. A pod never moves.
class PodPool {
public:
    PodState& acquire() {
        if (free_.empty()) [[unlikely]]
            add_slot();
        PodState& pod = *free_.back();
        free_.pop_back();
        if (!free_.empty()) prefetch(free_.back());
        pod.phase = Phase::kAssembling;
        return pod;
    }

    void release(PodState& pod) {
        pod.phase = Phase::kFree;
        pod.constraint.reset();
        if (pod.gang || pod.tenure) [[unlikely]] {
            pod.gang.reset();
            pod.tenure.reset();
        }
        free_.push_back(&pod);
    }

    /// Null if there is no such slot. It may be free.
    PodState* at(uint32_t slot) { return slot < slots_.size() ? slots_[slot] : nullptr; }
    /// By slot, free ones included.
    PodGroup all() const { return slots_; }
    size_t live() const { return slots_.size() - free_.size(); }

private:
    static constexpr size_t kFirstChunk = 64;
    static constexpr size_t kLargestChunk = (size_t{4} << 20U) / sizeof(PodState);

    [[gnu::noinline]] void add_slot() {
        if (chunks_.empty() || chunks_.back().size() == chunks_.back().capacity()) {
            chunks_.emplace_back().reserve(slots_.size() < kLargestChunk / 8 ? kFirstChunk : kLargestChunk);
        }
        PodState& pod = chunks_.back().emplace_back();
        pod.view.slot = static_cast<uint32_t>(slots_.size());
        slots_.push_back(&pod);
        free_.push_back(&pod);
    }

    std::vector<LargeVector<PodState>> chunks_;
    std::vector<PodState*> slots_;
    std::vector<PodState*> free_;
};

}  // namespace joulie::core
