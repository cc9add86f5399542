// Power, heat and progress. It knows loads and caps, and never who set them.
#pragma once

#include <map>

#include "cluster/cache.hpp"
#include "cluster/event_queue.hpp"
#include "cluster/node_table.hpp"
#include "cluster/pod.hpp"
#include "physics/components.hpp"
#include "physics/lockstep.hpp"
#include "physics/node_state.hpp"
#include "physics/node_timers.hpp"

namespace joulie::core {

/// Divides a node's CPU time among its pods. Without one, every pod gets all the time that it wants.
class CpuSharePolicy {
public:
    /// This comes first in each update of a node, and sets the pods' loads and shares.
    virtual void divide(uint32_t node, PodGroup pods, bool loads_changed) = 0;
    /// This comes last, when the pods have their rates. It gives the time by which the node must be updated again.
    virtual Time observe(uint32_t node, PodGroup pods) = 0;
    /// Tells whether like nodes with like pods are sure to get the same answers.
    virtual bool is_uniform() const = 0;

protected:
    ~CpuSharePolicy() = default;
};

/// A change marks its node as stale, and `flush` then works out the node's new state once. It evaluates only the
/// devices that changed, and sets the rates of only those pods whose devices changed speed.
class Physics {
public:
    Physics(EventQueue& events, NodeTable& table, Components& components, double fixed_load_w = 0);

    /// Makes room for these nodes in one step, as a large cluster's devices would be slow to move again and again.
    void reserve(const std::deque<NodeSpec>& nodes);
    /// Call it for the table's newest row. The node starts idle, at its idle temperature.
    void add_node();

    /// Puts the pod's load on its `view.node`.
    void start(PodState& pod);
    /// Call it after a change of a running pod's phase, or of whether it is suspended.
    void load_changed(PodState& pod);
    /// Takes off a pod that has not completed.
    void stop(PodState& pod);

    /// Device 0 is the CPU, and the rest are the GPUs.
    void set_cap(uint32_t node, uint32_t index, double cap_w);
    /// A GPU's throttle is how far its clock limit is below its highest clock.
    void set_throttle(uint32_t node, uint32_t index, double throttle);
    void set_power_state(uint32_t node, uint8_t state);

    void flush() {
        if (!stale_.empty()) update_stale_nodes();
    }

    /// Like nodes advance in lockstep. Of a follower, only its type and its list of pods are current without a call of
    /// `catch_up`, which changes no result.
    void catch_up(uint32_t node) const { lockstep_.catch_up(node); }
    uint32_t leader_of(uint32_t node) const { return lockstep_.leader_of(node); }
    /// Call it before changing the phase of a running pod.
    void release(uint32_t node) { lockstep_.release(node); }

    const NodeState& node(uint32_t index) const { return nodes_[index]; }
    const Device& device(uint32_t node, uint32_t index) const {
        return index == 0 ? nodes_[node].cpu : gpus_[first_gpu_[node] + index - 1];
    }
    /// Gives what the node's platform and components would draw if its devices drew so much.
    double platform_w(uint32_t node, double cpu_w, double gpu_w) const {
        return components_.power_w(info_of(node), JOULIE_AWAKE, cpu_w, gpu_w);
    }

    const Meter& meter() const { return meter_; }
    /// It counts what the devices draw beyond their idle power.
    const Meter& above_idle() const { return above_idle_; }
    /// Gives the highest power since the last call.
    double take_peak_w() { return peak_.take_w(meter_, now()); }
    double max_power_w() const { return max_power_w_; }
    /// It also brings the pod up to date, if it follows another.
    double energy_j(const PodState& pod) const;
    /// Gives the busy share of all cores, or of all GPUs.
    double utilization(uint32_t kind) const { return capacity_[kind] > 0 ? busy_.power_w(kind) / capacity_[kind] : 0; }
    double mean_utilization(uint32_t kind) const;
    /// Tells whether any device has been at, or heading for, a temperature that throttles.
    bool has_been_hot() const { return has_been_hot_; }

    CpuSharePolicy* cpu_shares = nullptr;
    /// It gets the pods whose work has ended, once they are off their nodes and before the next `flush`.
    std::function<void(PodGroup)> on_completed;
    /// If it is set, it hears of each node whose power changes, and of each new node.
    std::function<void(uint32_t node)> on_power_changed;
    /// Each of these gets every node that is updated.
    std::vector<NodeSet*> watchers;

private:
    friend Lockstep;

    Time now() const { return table_.now(); }
    Device& device_at(uint32_t node, uint32_t index) { return const_cast<Device&>(device(node, index)); }
    /// Only a plugin can tell the nodes of a type apart, and the type is the likelier to be in the cache.
    const joulie_node& info_of(uint32_t node) const {
        return components_.has_plugins() ? table_.spec(node).info : nodes_[node].type().info;
    }

    // physics.cpp has the nodes' side.

    /// Settles the device, which the node's next update then evaluates.
    Device& touch(uint32_t node, uint32_t index);
    bool starts_now(const Device& device) const;
    void sum_caps(uint32_t node);
    void process_due_nodes();
    void prefetch_gpus(uint32_t node, uint64_t gpus) const;
    void prefetch_coming_events() const;
    void update_stale_nodes();
    void update(uint32_t node);
    /// Tells whether the device's speed has changed.
    bool evaluate(uint32_t node, uint32_t index);
    /// Gives the GPUs whose speed has changed.
    uint64_t evaluate_gpus(uint32_t node);
    void evaluate_platform(uint32_t node);
    void set_timer(uint32_t node);

    // physics_pods.cpp has the pods' side.

    /// Makes the pod's devices count its present load, or none if it is not `present`.
    void apply_loads(PodState& pod, bool present);
    /// Does the same, and has the node updated for it.
    void set_loads(PodState& pod, bool present);
    void apply_load(PodState& pod, uint32_t kind, const Load& load);
    void process_due_pods(NodeState& node);
    PodGroup divide_cpu_time(uint32_t node);
    void set_rates(PodState& pod, const NodeState& node);
    void set_rates(Gang& gang);
    void mark_stale(const std::shared_ptr<Gang>& gang);
    RunningPod& entry_of(const PodState& pod);
    Time next_change_of(const PodState& pod) const { return pod.done() ? now() : pod.next_change(); }

    NodeTable& table_;
    Components& components_;
    std::map<const NodeType*, NodeModel> models_;
    LargePages pages_;
    std::pmr::vector<NodeState> nodes_{&pages_};
    std::pmr::vector<Device> gpus_{&pages_};
    std::vector<uint32_t> first_gpu_;  ///< This is each node's index into `gpus_`.
    NodeTimers timers_;
    Timer timer_;
    NodeSet stale_;
    mutable Lockstep lockstep_{*this};
    std::vector<std::shared_ptr<Gang>> stale_gangs_;
    std::vector<PodState*> completed_, sharing_;

    Meter meter_;
    Peak peak_;
    Meter above_idle_;
    Meter busy_;  ///< It counts busy cores and GPUs as if they were watts.
    std::array<double, 2> capacity_{};
    double max_power_w_ = 0;
    bool has_been_hot_ = false;
};

}  // namespace joulie::core
