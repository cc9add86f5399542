#include "scheduler/room_points.hpp"

#include <cmath>

namespace joulie::core {

void RoomPoints::add_node(InstanceOf<joulie_scorer>& scorer, const NodeTable& table) {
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
    if (known_++ % kBlock == 0) blocks_.push_back({points});
    if (blocks_.back().points != points) blocks_.back().alike = false;
}

}  // namespace joulie::core
