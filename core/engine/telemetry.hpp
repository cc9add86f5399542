// Readings of nodes, and the twins that hold them. Reading never touches the physics.
#pragma once

#include "engine/physics.hpp"

namespace joulie::core {

class Telemetry {
public:
    Telemetry(NodeTable& table, Physics& physics, uint64_t noise_seed, Duration twin_interval);

    /// These fill what the physics knows, as of now.
    void read(uint32_t node, joulie_node_state& out) const;
    void read(uint32_t node, uint32_t index, joulie_device_state& out) const;

    Time next_twin_refresh() const { return next_refresh_; }
    /// True if any twin changed, or would have if they were kept.
    bool refresh_twins();
    bool keeps_twins = true;
    /// With this or with twins, a refresh reads the nodes. With neither, it reads none and gives false.
    bool tells_of_changes = true;

private:
    struct Reading {
        double average_w = 0;
        double capped_w = 0;
        double cooling_stress = 0;
        double gap = 0;  ///< As in `Lags`.
    };

    Reading reading(uint32_t node) const;
    /// A copy of the device, as of now.
    Device settled(uint32_t node, uint32_t index) const;
    double capped_w(uint32_t node) const;
    /// Reads the nodes that have changed, or are still warming or cooling. False if there is none.
    bool update_readings();
    void set_twin(uint32_t node, const Reading& now);
    void update_trends();

    NodeTable& table_;
    Physics& physics_;
    uint64_t noise_seed_;
    Duration interval_;
    Time next_refresh_ = 0;

    /// Measured power at each refresh over the trend's span, as a ring.
    std::vector<std::vector<float>> history_;
    size_t oldest_ = 0;
    size_t quiet_refreshes_ = 0;
};

}  // namespace joulie::core
