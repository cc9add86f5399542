#include "scheduler/room_points.hpp"

#include <fmt/core.h>

#include <cmath>

namespace joulie::core {

void RoomPoints::add_node(InstanceOf<joulie_scorer>& scorer, const NodeTable& table, Capacity& capacity) {
    Points points{NAN, NAN};
    scorer.call(scorer->room_points, &table.view, known_, &points.per_core, &points.per_gib);
    for (float* each : {&points.per_core, &points.per_gib}) {
        if (!(*each >= 0 && *each < INFINITY))
            scorer.blame("gave node " + quote(table.view.nodes[known_]->name) +
                         " room points that are negative or not finite");
        // Scores are compared by their bits, so none may be a negative zero.
        *each = std::abs(*each);
    }
    per_core_.resize(table.padded_size());
    per_gib_.resize(table.padded_size());
    per_core_[known_] = points.per_core;
    per_gib_[known_] = points.per_gib;
    capacity.set_points(known_, points);
    if (known_++ % kBlock == 0) blocks_.push_back({Ends{INFINITY}, Ends{INFINITY}});
    const auto widen = [](Ends& ends, float own) { ends = Ends{std::min(ends[0], own), std::max(ends[1], own)}; };
    widen(blocks_.back().per_core, points.per_core);
    widen(blocks_.back().per_gib, points.per_gib);
}

void RoomPoints::check(InstanceOf<joulie_scorer>& scorer, const NodeTable& table, const Pod& pod, uint32_t node) const {
    // Whole blocks, as in any other call.
    const uint32_t first = node / kBlock * kBlock;
    alignas(kCacheLine) std::array<uint8_t, kBlock> marks{};
    alignas(kCacheLine) std::array<float, kBlock> scores{};
    marks[node - first] = 1;
    const joulie_candidates nodes{sizeof nodes, first, std::min(kBlock, table.size() - first), marks.data()};
    scorer.call(scorer->score, &table.view, &pod, &nodes, scores.data());
    const double points = std::min(100.0, (table.view.free_cpu_cores[node] - pod.cpu_cores) * per_core_[node] +
                                              (table.view.free_memory_gib[node] - pod.memory_gib) * per_gib_[node]);
    if (std::abs(scores[node - first] - points) <= 0.01) return;
    scorer.blame(fmt::format("gave pod {} a score of {:.2f} on node {}, but its room points come to {:.2f}",
                             quote(pod.id), scores[node - first], quote(table.view.nodes[node]->name), points));
}

}  // namespace joulie::core
