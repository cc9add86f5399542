// What the physics keeps for each node.
#pragma once

#include <boost/container/small_vector.hpp>
#include <optional>

#include "physics/device.hpp"

namespace joulie::core {

struct PodState;

/// The models of a node type's devices.
struct NodeModel {
    explicit NodeModel(const NodeType& node_type) : type(node_type), cpu(*type.cpu) {
        if (type.gpu) gpu.emplace(*type.gpu);
    }

    const NodeType& type;
    DeviceModel cpu;
    std::optional<DeviceModel> gpu;

    /// Device 0 is the CPU, and the rest are the GPUs.
    DeviceModel& of(uint32_t device) { return device == 0 ? cpu : *gpu; }
};

/// A pod on a node, with what spares an update from reading the pod itself.
struct RunningPod {
    /// As a `next_change`, this says that the pod's rates have yet to be worked out.
    static constexpr Time kStale = -1;

    PodState* pod = nullptr;
    uint64_t gpu_mask = 0;
    Time next_change = kStale;
};

struct NodeState {
    static constexpr size_t kInlinePods = 8;

    NodeModel* model = nullptr;
    uint32_t gpu_count = 0;

    // The next update evaluates the devices that are stale.
    bool cpu_is_stale = true;
    bool loads_changed = true;  ///< A pod has come or gone, or wants something else of the node.
    uint64_t stale_gpus = 0;
    uint64_t stepping_gpus = 0;  ///< These have a next step.

    Time appointment = kNever;  ///< At this time its CPU time must be divided again.
    Time wake_at = kNever;
    Time caps_rest_at = 0;  ///< By this time its caps have settled.
    double capped_w = 0;    ///< This is the sum of its devices' lower of target cap and maximum.

    int64_t microwatts = 0;
    int64_t platform_microwatts = 0;  ///< This is a part of `microwatts`.
    Time updated_at = 0;
    double peak_w = 0;  ///< It holds for the time before `updated_at`.

    Device cpu;
    Lags gpus;            ///< This is the sum over its GPUs.
    Consumer platform;    ///< It lags as the CPU does.
    RunningPod next_pod;  ///< This is a copy of the entry in `pods` that changes first. It serves only to prefetch.
    boost::container::small_vector<RunningPod, kInlinePods> pods;

    const NodeType& type() const { return model->type; }
    bool has_platform() const { return platform.power_w > 0 || platform.energy_j > 0; }
    double power_w() const { return static_cast<double>(microwatts) / 1e6; }
};

}  // namespace joulie::core
