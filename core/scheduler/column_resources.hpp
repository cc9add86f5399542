// Resources in the units of the node table's columns, in which requests are compared with what is free.
#pragma once

#include <algorithm>
#include <joulie/job.hpp>
#include <joulie/resources.hpp>

namespace joulie::core {

struct ColumnResources {
    float cpu_cores = 0;
    float memory_gib = 0;
    float gpus = 0;

    static ColumnResources of(const Resources& exact) {
        return {static_cast<float>(static_cast<double>(exact.millicores) / 1000),
                static_cast<float>(static_cast<double>(exact.memory_bytes) / kBytesPerGib),
                static_cast<float>(static_cast<double>(exact.gpu_millionths) / Resources::kWholeGpu)};
    }
    bool operator==(const ColumnResources&) const = default;
    bool fits_in(const ColumnResources& free) const {
        return cpu_cores <= free.cpu_cores && memory_gib <= free.memory_gib && gpus <= free.gpus;
    }
    ColumnResources min(const ColumnResources& other) const {
        return {std::min(cpu_cores, other.cpu_cores), std::min(memory_gib, other.memory_gib),
                std::min(gpus, other.gpus)};
    }
    ColumnResources max(const ColumnResources& other) const {
        return {std::max(cpu_cores, other.cpu_cores), std::max(memory_gib, other.memory_gib),
                std::max(gpus, other.gpus)};
    }
};

}  // namespace joulie::core
