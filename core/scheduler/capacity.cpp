#include "scheduler/capacity.hpp"

#include <utility>

namespace joulie::core {

void Capacity::add_node() {
    const auto node = static_cast<uint32_t>(nodes_.size());
    const Resources all = capacity_of(table_.spec(node));
    nodes_.push_back({all, lowest_bits(all.gpu_devices()), 0, static_cast<uint32_t>(free_gpu_millionths_.size())});
    free_gpu_millionths_.insert(free_gpu_millionths_.end(), all.gpu_devices(), Resources::kWholeGpu);
    largest_gpu_request_.resize(table_.padded_size());
    for (FreeResourceIndex* index : {&cores_, &memory_, &gpus_}) index->add_node();
    publish(node);
}

void Capacity::take(PodState& pod, uint32_t node, uint64_t gpu_mask) {
    pod.view.node = node;
    pod.view.gpu_mask = gpu_mask != 0 ? gpu_mask : choose_gpus(nodes_[node], pod.request);
    account_for(pod, 1);
}

bool Capacity::gpus_fit(uint32_t node, uint64_t gpu_mask, const Resources& request) const {
    const FreeResources& own = nodes_[node];
    if (static_cast<uint32_t>(std::popcount(gpu_mask)) != request.gpu_devices()) return false;
    if ((gpu_mask & ~own.empty_gpus) == 0) return true;
    return request.is_gpu_fraction() && (gpu_mask & own.shared_gpus) != 0 &&
           free_gpu_millionths_[own.first_gpu + static_cast<uint32_t>(std::countr_zero(gpu_mask))] >=
               request.gpu_millionths;
}

uint64_t Capacity::choose_gpus(const FreeResources& node, const Resources& request) const {
    uint64_t fullest = 0;
    int64_t least = Resources::kWholeGpu;
    for_each_bit(request.is_gpu_fraction() ? node.shared_gpus : 0, [&](uint32_t gpu) {
        const int64_t free = free_gpu_millionths_[node.first_gpu + gpu];
        if (free < request.gpu_millionths || free >= least) return;
        least = free;
        fullest = uint64_t{1} << gpu;
    });
    if (fullest != 0) return fullest;
    uint64_t left = node.empty_gpus;
    for (uint32_t needed = request.gpu_devices(); needed > 0; --needed) left &= left - 1;
    return node.empty_gpus ^ left;
}

void Capacity::account_for(const PodState& pod, int sign) {
    const uint32_t node = pod.view.node;
    FreeResources& own = nodes_[node];
    if (pod.terms.reclaimed) {
        own.free.gpu_millionths -= sign * pod.request.gpu_millionths;
        reclaimed_[node].taken.add(pod.request, sign);
        publish_reclaimed(node);
    } else {
        own.free.add(pod.request, -sign);
    }
    account_for_gpus(own, pod, sign);

    const auto step = static_cast<uint32_t>(sign);
    active_nodes_ -= table_.pods[node] > 0 ? 1 : 0;
    table_.pods[node] += step;
    active_nodes_ += table_.pods[node] > 0 ? 1 : 0;
    table_.performance_pods[node] += is_performance(pod.view) ? step : 0;
    table_.update_open(node);
    if (pod.constraint->peers) pod.constraint->peers->set(node, sign > 0);
    publish(node);
    if (on_change) on_change(pod, sign);
}

void Capacity::account_for_gpus(FreeResources& node, const PodState& pod, int sign) {
    const uint64_t mask = pod.view.gpu_mask;
    if (pod.request.is_gpu_fraction()) {
        int32_t& free = free_gpu_millionths_[node.first_gpu + static_cast<uint32_t>(std::countr_zero(mask))];
        const bool was_empty = free == Resources::kWholeGpu;
        free -= sign * static_cast<int32_t>(pod.request.gpu_millionths);
        if (!was_empty && free != Resources::kWholeGpu) return;
        node.shared_gpus ^= mask;
    }
    node.empty_gpus ^= mask;
}

void Capacity::publish(uint32_t node) {
    const FreeResources& own = nodes_[node];
    const ColumnResources free = ColumnResources::of(own.free);
    table_.free_cpu_cores[node] = free.cpu_cores;
    table_.free_memory_gib[node] = std::max(0.0F, free.memory_gib);
    table_.free_gpus[node] = free.gpus;
    float& largest = largest_gpu_request_[node];
    largest = table_.empty_gpus[node] = static_cast<float>(std::popcount(own.empty_gpus));
    for_each_bit(own.shared_gpus, [&](uint32_t gpu) {
        largest = std::max(largest, ColumnResources::of({0, 0, free_gpu_millionths_[own.first_gpu + gpu]}).gpus);
    });
    for (FreeResourceIndex* index : {&cores_, &memory_, &gpus_}) index->update(node);
    changed.insert(node);
}

Capacity::MayFit Capacity::may_fit(const ColumnResources& request, bool reclaimed) {
    const auto& gpus = gpus_.threshold_for(request.gpus);
    // The indexes know only the nodes' own resources, and GPUs are never reclaimed.
    if (reclaimed) return {{gpus.nodes.words(), gpus.nodes.words(), gpus.nodes.words()}, false};
    const auto& cores = cores_.threshold_for(request.cpu_cores);
    const auto& memory = memory_.threshold_for(request.memory_gib);
    return {{cores.nodes.words(), memory.nodes.words(), gpus.nodes.words()},
            request.fits_in({cores.amount, memory.amount, gpus.amount})};
}

bool Capacity::reclaim(uint32_t node, const Resources& lent) {
    reclaimed_.resize(table_.padded_size());
    reclaimed_cores_.resize(table_.padded_size());
    reclaimed_gib_.resize(table_.padded_size());
    const bool grew = !lent.fits_in(std::exchange(reclaimed_[node].lent, lent));
    publish_reclaimed(node);
    return grew;
}

void Capacity::publish_reclaimed(uint32_t node) {
    Resources left = reclaimed_[node].lent;
    left.add(reclaimed_[node].taken, -1);
    const ColumnResources free = ColumnResources::of(left);
    reclaimed_cores_[node] = std::max(0.0F, free.cpu_cores);
    reclaimed_gib_[node] = std::max(0.0F, free.memory_gib);
}

}  // namespace joulie::core
