// The cluster's load as an operator sees it, and the caps and suspensions that fit it under a budget.
#pragma once

#include <joulie/policy.hpp>
#include <map>
#include <optional>
#include <tuple>

#include "cap_plan.hpp"

namespace joulie::response {

struct Budget {
    double now_w;
    Time until;     ///< This is the latest time of the next plan.
    double goal_w;  ///< The budget will have fallen to this at `goal_at`.
    Time goal_at;
    bool has_event;  ///< An event is on, or has been announced.
};

/// All powers here are the facility's, with platforms and cooling. The models of the parts give only differences from
/// the meter's present reading, so their errors do not add up.
class Load {
public:
    static void declare(Parameters& parameters);
    explicit Load(const Settings& settings);

    /// Reads every node. Call it before each `hold`.
    void observe(const Cluster& cluster);
    /// Gives what the facility would draw at its jobs' peaks, with nothing capped or suspended.
    double demand_w() const { return demand_w_; }
    /// Sets caps, and suspends or resumes jobs. It gives the time at
    /// which a job that is to be suspended ends its checkpoint, or `kNever`.
    Time hold(const Cluster& cluster, const Budget& budget, Plan& plan);
    /// Tells whether anything is capped or suspended.
    bool is_held() const { return is_held_; }

    /// Tells whether these pods can start under the lowest caps, within `slack_w` above the budget. If they cannot,
    /// the next plan may leave room for them.
    bool has_room(const Cluster& cluster, Pods pods, double slack_w);
    void started(const Cluster& cluster, Pods pods, Plan& plan);
    /// Forgets what it knew of the pod's slot.
    void forget(const Pod& pod);

    uint64_t suspensions = 0, suspensions_at_checkpoint = 0;

private:
    /// What is remembered of a running pod.
    struct Seen {
        std::array<double, 2> peak{};  ///< Its highest utilisation of its node's CPU, and of each of its GPUs.
        bool suspended = false;        ///< By this policy.
        bool is_off = false;           ///< It does no work until the next plan.
    };
    /// The pods of a gang, or one pod.
    struct RunningJob {
        const Pod* first;
        int32_t priority;
        bool was_suspended;  ///< By this policy.
        uint32_t size = 0;
        size_t last_member = kNoMember;
        double floor_w = 0;  ///< This is what it adds under the lowest caps.
    };
    /// A pod of such a job, in a list that goes from the last to the first.
    struct Member {
        const Pod* pod;
        size_t previous;
    };
    static constexpr size_t kNoMember = SIZE_MAX;
    /// What the pods that work ask of one device.
    struct Use {
        double utilization = 0;
        int32_t priority = INT32_MIN;
        double sensitivity = 0;
        bool may_cap = false;
        bool last_is_off = false;  ///< This is about the last of all its pods.
    };
    /// For the devices that share a cap: their curve, priority and sensitivity, and their group in the present plan.
    using Likeness = std::tuple<const CapCurve*, int32_t, double>;
    using Likenesses = std::map<Likeness, std::optional<size_t>>;
    /// What a plan has worked out for one device, so that only `observe` has to ask the host.
    struct Device {
        double cap_w = kNoCap;  ///< This is the cap that this policy has set.
        Use use = {};
        double demand_w = 0, least_w = 0;         ///< Its power above rest, under no cap and under the lowest.
        Likenesses::value_type* alike = nullptr;  ///< It is kept from plan to plan, since it seldom changes.
    };

    Seen& seen(const Pod& pod) {
        if (pod.slot >= seen_.size()) seen_.resize(size_t{pod.slot} + 1);
        return seen_[pod.slot];
    }
    const CapCurve& curve(Node node, uint32_t device, double utilization);
    /// Gives what the device draws while its pods do no work.
    double resting_w(Node node, uint32_t device);
    double weight(Node node, uint32_t device) const;
    /// Device 0 of a node is its CPU, and the rest are its GPUs.
    std::span<Device> devices_of(uint32_t node) {
        return {devices_.data() + first_devices_[node], devices_.data() + first_devices_[node + 1]};
    }
    void follow_nodes(const Cluster& cluster);
    void set_cap(Node node, uint32_t device, double watts, Plan& plan);
    void add_use(Use& use, const Pod& pod, uint32_t device);
    Use use_of(Node node, uint32_t device);
    /// Gives a device's power above rest, under no cap or under the lowest that it may get.
    double active_w(Node node, uint32_t device, const Use& use, bool capped);
    void observe_devices(Node node, Pods pods);
    void weigh_devices(Node node, Pods pods);
    Pods pods_on(uint32_t node) const {
        return {pods_.data() + first_pods_[node], pods_.data() + first_pods_[node + 1]};
    }
    std::vector<RunningJob> find_jobs();
    void turn_off(const Pod& pod);
    /// Gives what the pod adds to its node's CPU, under no cap or under the lowest that it may get.
    double added_cpu_w(Node node, const Pod& pod, bool has_started, bool capped);
    double added_w(const Cluster& cluster, Pods pods, bool has_started);
    Time choose_suspensions(const Cluster& cluster, const Budget& budget, Plan& plan);
    void set_suspended(const RunningJob& job, bool suspended, Plan& plan);
    void choose_caps(const Cluster& cluster, double budget_w, bool may_fall, Plan& plan);

    int64_t protected_priority_;
    bool may_suspend_;
    CapCurves curves_;
    std::vector<Seen> seen_;
    std::vector<Device> devices_;
    std::vector<size_t> first_devices_{0};  ///< By node, and then the end.
    Likenesses likenesses_;

    Time observed_at_ = 0;
    double overhead_ = 1;  ///< This is facility power over IT power.
    double idle_w_ = 0;    ///< This is what the facility would draw if no pod worked.
    double demand_w_ = 0, floor_w_ = 0;
    std::vector<const Pod*> pods_;     ///< These run, in the order of their nodes.
    std::vector<size_t> first_pods_;   ///< By node, and then the end.
    std::vector<const Pod*> pausing_;  ///< These are in a pause, and are not suspended.
    bool has_suspended_ = false;       ///< Some pod is suspended by this policy.
    std::vector<Member> members_;
    std::vector<uint32_t> to_weigh_;  ///< On these nodes, the present plan has turned pods off.

    double budget_w_ = 0;
    bool budget_moves_ = false, is_held_ = false, has_event_ = false;
    double room_w_ = 0, wanted_w_ = 0;
    int64_t lowest_to_start_ = INT32_MIN;  ///< A job of a lower priority would take power from a higher one.
};

}  // namespace joulie::response
