// A node's settings: its caps, throttle, power state, labels and profile.
#pragma once

#include <joulie/control.hpp>

#include "cluster/constraints.hpp"
#include "physics/physics.hpp"

namespace joulie::core {

/// What became of an action.
struct Outcome {
    Result result = Result::kApplied;
    bool changed = false;
    double value = NAN;  ///< This is the value as it was held to the part's range.
    uint64_t gpu_mask = 0;
};

/// Each writer holds its own cap and throttle, and the tightest applies. The address of a writer's name identifies it.
class Controls {
public:
    Controls(const Environment& environment, NodeTable& table, NodeFactory& factory, Constraints& constraints,
             Physics& physics)
        : environment_(environment), table_(table), factory_(factory), constraints_(constraints), physics_(physics) {}

    /// Call it for the table's newest row.
    void add_node();

    /// Caps the devices from `first` to `last`. Device 0 is the CPU, and the rest are the GPUs.
    Outcome cap(const std::string& writer, const Control& control, uint32_t first, uint32_t last);
    /// The value is a CPU's throttle, or a GPU's clock limit, in percent.
    Outcome throttle(const std::string& writer, const Control& control, uint32_t first, uint32_t last);
    Outcome set_power_state(uint32_t node, uint8_t state);
    Outcome set_label(const std::string& writer, const Control& control);
    void set_profile(const std::string& writer, uint32_t node, uint32_t profile, const char* reason);

    /// Fills in the time in each profile, and asleep.
    void read(uint32_t node, joulie_node_state& out) const;
    /// Tells whether any CPU has had a throttle, or a cap below its maximum power.
    bool has_limited_a_cpu() const { return has_limited_a_cpu_; }

    uint64_t failures_and_repairs() const { return failures_and_repairs_; }

private:
    struct Limits {
        double cap_w = kNoCap, throttle = 0;
    };
    struct Held {
        const std::string* writer;
        std::vector<Limits> devices = {};  ///< These are all nodes' devices, end to end.
    };
    struct NodeControls {
        Time since = 0;
        std::array<Duration, 3> in_profile{};
        Duration asleep = 0;
    };

    /// Gives the writer's limits on the node's first device, which those on its others follow.
    Limits* held_by(const std::string& writer, uint32_t node);
    Limits tightest(uint32_t node, uint32_t device) const;
    bool relabel(uint32_t node, const std::string& key, const char* value);
    /// Brings the node's times up to now, before its profile or its power state changes.
    void settle(uint32_t node);

    const Environment& environment_;
    NodeTable& table_;
    NodeFactory& factory_;
    Constraints& constraints_;
    Physics& physics_;
    std::vector<NodeControls> nodes_;
    std::vector<uint32_t> first_devices_{0};  ///< It has an entry for each node, and then the number of devices.
    std::vector<Held> held_;
    bool has_limited_a_cpu_ = false;
    uint64_t failures_and_repairs_ = 0;
};

}  // namespace joulie::core
