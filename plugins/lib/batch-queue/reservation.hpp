// The promise to a blocked job: the time at which the running pods will have left room for it.
#pragma once

#include "forecast.hpp"

namespace joulie::batch {

/// It holds for one pass over the queue.
class Reservation {
public:
    /// Its time is `earliest` or later.
    Reservation(Forecast& forecast, const QueuedJob& job, const Shape& shape, const AllowedNodes& allowed,
                Time earliest);

    Time time() const { return time_; }
    /// Tells whether the job has room at that time, beside the jobs that `take` was told of.
    bool holds() const { return shape_.pods.size() == 1 ? spare_slots_ >= 0 : gang_fits(); }
    /// Counts a job that will still run at that time, on the nodes that are reserved for it. `sign` -1 undoes that.
    void take(const QueuedJob& other, int sign);

    /// No more pods than these can start, whichever nodes the host chooses for them.
    struct Room {
        int64_t now = 0;
        int64_t beside = 0;  ///< This is if they will still run at the reserved time.
    };
    /// For a later job. The pods of each job must be alike. It stops counting once there is room for all of `other`.
    Room room_for(const Shape& shape, const QueuedJob& other, const QueuePlan& plan);
    /// Call it when a job has started, since less room may rule out more jobs.
    void forget_room() { counted_.clear(); }

private:
    /// It holds for larger pods too.
    struct CountedRoom {
        Resources request;
        uint64_t constraint;
        bool apart;
        Room room;
    };

    Room count_room(const Shape& shape, const uint64_t* nodes) const;
    /// Gives what the node will have free at the reserved time.
    Resources free_then(uint32_t node) const;
    /// Gives the part of that which can be taken without costing the job a slot.
    Resources unneeded(uint32_t node) const;
    void count_slots(const Forecast::Slots& slots);
    void search_times();
    bool gang_fits() const;

    const Forecast& forecast_;
    const QueuedJob& job_;
    const Shape& shape_;
    const AllowedNodes& allowed_;
    Time time_;
    int64_t spare_slots_ = 0;             ///< If the pods are alike: for how many more of them there is room.
    std::map<uint32_t, Resources> free_;  ///< For the nodes that `take` has touched.
    std::vector<CountedRoom> counted_;
};

}  // namespace joulie::batch
