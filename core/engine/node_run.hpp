// What the physics keeps for each node. It is laid out so that an event touches few cache lines.
#pragma once

#include <boost/container/small_vector.hpp>
#include <optional>

#include "cluster/branchless.hpp"
#include "engine/device.hpp"
#include "engine/heat_sum.hpp"

namespace joulie::core {

struct PodState;

/// The models of a node type's devices.
struct NodeModel {
    explicit NodeModel(const NodeType& node_type)
        : cpu(*node_type.cpu),
          gpu(node_type.gpu ? std::make_optional<DeviceModel>(*node_type.gpu) : std::nullopt),
          type(node_type),
          heat(cpu, gpu ? *gpu : cpu) {}

    DeviceModel cpu;
    std::optional<DeviceModel> gpu;
    const NodeType& type;
    HeatSum::Cohort heat;

    /// Device 0 is the CPU, and the rest are the GPUs.
    DeviceModel& of(uint32_t device) { return device == 0 ? cpu : *gpu; }
};

/// A pod on a node, with what spares an update from reading the pod itself.
struct Resident {
    /// For `end`: the pod's pace has yet to be worked out.
    static constexpr Time kUnpaced = -1;

    PodState* pod;
    uint64_t gpu_mask;
    Time end = kUnpaced;  ///< Of the first of its parts to end.
};

/// A longer list of residents lies outside the node.
inline constexpr size_t kResidentsInNode = 22;
/// The room of so many is fetched with the node.
inline constexpr size_t kUsualResidents = 6;

struct NodeRun {
    NodeModel* model = nullptr;
    uint32_t first_gpu = 0;
    uint8_t gpu_count = 0;
    uint8_t power_state = 0;
    bool caps_changed = false;
    bool cpu_stale = false;  ///< To be evaluated at the next update.
    uint64_t stale_gpus = 0;
    uint64_t stepping_gpus = 0;  ///< Those that have a next step.
    uint64_t uneven_gpus = 0;    ///< Those whose speed is not 1.

    // Residents from `first_unpaced` on may lack a pace. Of the others, `first_to_end` ends at `first_end`.
    uint32_t first_unpaced = 0;
    uint32_t first_to_end = 0;
    Time first_end = kNever;

    Time timer = kNever;

    Time updated_at = 0;
    double peak_w = 0;  ///< Before `updated_at`.

    Lags gpus;              ///< Their sum.
    double capped_w = 0;    ///< Once its caps have settled.
    Time caps_rest_at = 0;  ///< By when they have.

    Device cpu;
    int64_t microwatts = 0;
    bool has_been_hot = false;        ///< Some device has been at or heading for a temperature that throttles.
    PodState* next_to_end = nullptr;  ///< The pod of `first_to_end`, whose place in the list may not be in the cache.
    boost::container::small_vector<Resident, kResidentsInNode> residents;

    const NodeType& type() const { return model->type; }
    double power_w() const { return cpu.power_w + gpus.power_w; }
    /// The same without the sum's rounding.
    double metered_w() const { return static_cast<double>(microwatts) / 1e6; }
    Pair powers_w() const { return Pair{cpu.power_w, gpus.power_w}; }

    /// Calls `visit` with those of the CPU and then of the GPUs, as of `now`.
    template <class Visit>
    [[gnu::always_inline]] void each_lags(Time now, Visit visit) const {
        const auto show = [&](Lags lags, const DeviceModel& of) {
            lags.settle(of, now);
            visit(lags, of);
        };
        show(cpu, model->cpu);
        if (gpu_count > 0) show(gpus, *model->gpu);
    }

    void forget_ends() {
        first_unpaced = 0;
        first_end = kNever;
        next_to_end = nullptr;
    }
    /// Moves `first_unpaced` on, without a branch.
    void note_next_end() {
        const Time end = residents[first_unpaced].end;
        next_to_end = pick(end < first_end, residents[first_unpaced].pod, next_to_end);
        first_to_end = pick(end < first_end, first_unpaced, first_to_end);
        first_end = pick(end < first_end, end, first_end);
        ++first_unpaced;
    }
    /// Once all have a pace.
    void find_first_end() {
        for (forget_ends(); first_unpaced < residents.size();) note_next_end();
    }

    /// The same, without the first to end. Where that stands cannot be predicted, so no branch depends on it.
    void remove_first_to_end() {
        Resident* const list = residents.data();
        const size_t count = residents.size() - 1;
        const size_t gone = first_to_end;
        Time least = kNever;
        size_t first = 0;
        for (size_t to = 0; to < count; ++to) {
            const Resident moved = list[to - mask_of<size_t>(to >= gone)];
            list[to] = moved;
            first = pick(moved.end < least, to, first);
            least = pick(moved.end < least, moved.end, least);
        }
        residents.pop_back();
        first_unpaced = static_cast<uint32_t>(count);
        first_to_end = static_cast<uint32_t>(first);
        first_end = least;
        next_to_end = pick<PodState>(least != kNever, list[first].pod, nullptr);
    }
};

}  // namespace joulie::core
