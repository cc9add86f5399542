#include "scheduler/ladder.hpp"

namespace joulie::core {

void Ladder::add_node(uint32_t node) {
    nodes_ = node + 1;
    room_[node] = -1;
    if (node % kBlock != 0) return;
    for (Rung& rung : rungs_) rung.nodes.push_back(0);
}

[[gnu::noinline]] const Ladder::Rung& Ladder::add_rung(float amount) {
    std::vector<uint64_t> nodes(rungs_.front().nodes.size());
    for (uint32_t node = 0; node < nodes_; ++node) nodes[node / kBlock] |= room_[node] >= amount ? bit_of(node) : 0;
    for (uint32_t key = key_of(amount); key <= key_of(INFINITY); ++key) ++heights_[key];
    return *rungs_.insert(rungs_.begin() + heights_[key_of(amount)], {amount, std::move(nodes)});
}

}  // namespace joulie::core
