#include "cluster/job_pieces.hpp"

#include <cmath>

#include "cluster/job_spec.hpp"

namespace joulie::core {
namespace {

constexpr std::array kResources{&Resources::millicores, &Resources::memory_bytes, &Resources::gpu_millionths};

double ratio(int64_t a, int64_t b) { return static_cast<double>(a) / static_cast<double>(b); }

/// How many pieces no larger than `capacity` the job needs; infinite if none would do.
double pieces_needed(const Resources& asked, const Resources& capacity) {
    double count = 1;
    for (const auto resource : kResources) {
        if (asked.*resource > 0) count = std::max(count, std::ceil(ratio(asked.*resource, capacity.*resource)));
    }
    return count;
}

/// How many pieces of the size `piece` a node with `capacity` holds.
double pieces_held(const Resources& asked, const Resources& piece, const Resources& capacity) {
    double count = INFINITY;
    for (const auto resource : kResources) {
        if (asked.*resource > 0) count = std::min(count, std::floor(ratio(capacity.*resource, piece.*resource)));
    }
    return count;
}

/// What the piece at `position` gets of an amount that is dealt out in whole units. The first pieces get the rest.
double dealt(double amount, double position, double pieces) {
    return std::max(0.0, std::ceil((amount - position) / pieces));
}

/// `cores_of(position)` gives each piece its cores. Its memory and its CPU work follow them.
template <class Cores>
std::vector<Job> cut(const Job& job, size_t count, bool in_proportion, Cores cores_of) {
    const auto pieces = static_cast<double>(count);
    std::vector<Job> result(count, job);
    double position = 0;
    for (Job& piece : result) {
        piece.cpu_cores = cores_of(position);
        const double share = in_proportion ? piece.cpu_cores / job.cpu_cores : 1 / pieces;
        piece.cpu_units = job.cpu_units * share;
        piece.memory_bytes = std::floor(job.memory_bytes * share);
        piece.gpus = job.gpus < 1 ? (position == 0 ? job.gpus : 0) : dealt(job.gpus, position, pieces);
        piece.gpu_units = job.gpus > 0 ? job.gpu_units * piece.gpus / job.gpus : 0;
        ++position;
    }
    return result;
}

/// A job that is bound by cores alone fills whole nodes, as on a batch system. Any other is spread evenly.
std::vector<Job> cut_to_size(const Job& job, const Resources& capacity, size_t count) {
    const double node_cores = ratio(capacity.millicores, 1000);
    const auto pieces = static_cast<double>(count);
    const bool fills = job.gpus == 0 && job.cpu_cores > (pieces - 1) * node_cores &&
                       job.memory_bytes * node_cores / job.cpu_cores <= static_cast<double>(capacity.memory_bytes);
    return cut(job, count, fills, [&](double position) {
        return fills ? std::min(node_cores, job.cpu_cores - position * node_cores) : job.cpu_cores / pieces;
    });
}

}  // namespace

std::vector<Job> spread_over_its_nodes(const Job& job, const Constraint& constraint) {
    const double count = job.nodes;
    const bool whole_cores = job.cpu_cores >= count && job.cpu_cores == std::floor(job.cpu_cores);
    std::vector<Job> pieces = cut(job, job.nodes, whole_cores, [&](double position) {
        return whole_cores ? dealt(job.cpu_cores, position, count) : job.cpu_cores / count;
    });
    // No piece is larger than the one before it, so each needs one more node than that one did.
    size_t nodes_needed = 0;
    const auto finds_node = [&](const Job& piece) { return constraint.nodes_for(request_of(piece)) >= ++nodes_needed; };
    return std::ranges::all_of(pieces, finds_node) ? pieces : std::vector<Job>();
}

std::vector<Job> divide(const Job& job, const Constraint& constraint) {
    const Resources asked = request_of(job);
    const Resources* best = nullptr;
    double fewest = kMaxGangSize + 1.0;
    for (const Constraint::Size& size : constraint.sizes) {
        const double count = pieces_needed(asked, size.capacity);
        if (count >= fewest) continue;
        double places = 0;
        for (const Constraint::Size& other : constraint.sizes)
            places += pieces_held(asked, size.capacity, other.capacity) * static_cast<double>(other.nodes);
        if (count > places) continue;
        fewest = count;
        best = &size.capacity;
    }
    return best != nullptr ? cut_to_size(job, *best, static_cast<size_t>(fewest)) : std::vector<Job>();
}

}  // namespace joulie::core
