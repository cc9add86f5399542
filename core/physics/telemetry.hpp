// Readings of nodes, and the twins that hold them. Reading never changes the physics.
#pragma once

#include "physics/physics.hpp"

namespace joulie::core {

/// It visits only the nodes that have changed, or are still warming or cooling, so idle time costs little.
class Telemetry {
public:
    Telemetry(EventQueue& events, NodeTable& table, Physics& physics, uint64_t noise_seed, Duration twin_interval);

    /// These fill in what the physics knows, as of now.
    void read(uint32_t node, joulie_node_state& out) const;
    void read(uint32_t node, uint32_t index, joulie_device_state& out) const;

    /// Gives the mean of the nodes' cooling stress, weighted by their devices' maximum power.
    double cooling_stress();

    /// It is called after a refresh that has changed any twin.
    std::function<void()> on_twins_changed = [] {};

private:
    struct Reading {
        double average_w = 0;
        double capped_w = 0;
        double cooling_stress = 0;
        bool is_at_rest = true;
    };

    /// The sums of a node's lagging readings at one time.
    struct Lagged {
        Time at = -1;
        double average_w = 0;
        double stress_w = 0;        ///< This is its cooling stress, as a share of its devices' maximum power.
        double final_stress_w = 0;  ///< In this one, the devices that rest count as if they had come to their balance.
        bool devices_rest = true;
        bool platform_rests = true;
    };

    const Lagged& lagged(uint32_t node) const;
    Reading reading(uint32_t node) const;
    /// Gives a copy of the device, as of now.
    Device settled(uint32_t node, uint32_t index) const;
    double capped_w(uint32_t node) const;
    void refresh_twins();
    void update_trends();

    NodeTable& table_;
    const Physics& physics_;
    uint64_t noise_seed_;
    Duration interval_;
    Timer timer_;

    mutable std::vector<Lagged> lagged_;

    NodeSet stale_twins_;
    /// This is a ring of the measured power at each refresh over the trend's span.
    std::vector<std::vector<float>> history_;
    size_t oldest_ = 0;
    size_t quiet_refreshes_ = 0;

    NodeSet stale_heat_;
    std::vector<double> heat_w_;  ///< This is each node's cooling stress, as a share of its maximum power.
    double total_heat_w_ = 0;
    double total_max_w_ = 0;
};

}  // namespace joulie::core
