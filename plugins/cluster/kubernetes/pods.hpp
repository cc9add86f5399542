// Keeps Pods in step with the simulated jobs, and turns other people's pods into load.
#pragma once

#include <set>

#include "nodes.hpp"
#include "progress.hpp"

namespace joulie::kube {

class Pods {
public:
    struct Counts {
        uint64_t created = 0, adopted = 0, recreated = 0, guests = 0, done_before = 0;
    };

    Pods(Host host, const Options& options, Api& api, const Nodes& nodes, Progress& progress);

    /// Adopts the pods that an earlier run has left.
    void start(Turn& turn);
    /// False for a job of the workload that an earlier run has completed, or left a pod for.
    bool arrive(const Cluster& cluster, const Job& job, const Pod& pod, uint64_t position);
    void ended(const Pod& pod);
    void sync(Turn& turn);
    /// Whether a waiting pod has room on a node, so that the scheduler is about to bind it.
    bool expect_binding(const Cluster& cluster);

    /// Writes to each running pod how much of its work is done.
    void save_work(Turn& turn, Lane lane, Clock::time_point bound_before);
    /// Creates no more pods.
    void close() { closed_ = true; }

    const Counts& counts() const { return counts_; }

private:
    /// A job's pod, from the job's arrival until the pod is deleted.
    struct Own {
        const Pod* pod = nullptr;  ///< Null once the job has completed.
        std::string manifest;
        uint64_t position = 0;
        std::string uid = {};  ///< Empty until the watch has shown it.
        bool creating = false;
        bool create_again = false;
        Clock::time_point bound = {};
        std::array<double, 2> units_done_before{};
        uint64_t revision = 0;  ///< Of the progress that has its completion.

        bool shuns_eco = false;   ///< Its affinity or an extender keeps it off nodes that are eco or draining.
        bool unexpected = false;  ///< The clock does not wait for it.
    };
    struct Binding {
        const Pod* pod;
        std::string node, path, uid;
        bool running;  ///< By its status.
    };

    Own& add(const Cluster& cluster, const Job& job, const Pod& pod, const std::string& name, const std::string& digest,
             uint64_t position);
    void create(const std::string& name);
    void create_again(const std::string& name);
    void created(const std::string& name, const Reply& reply);
    std::string manifest_of(const Cluster& cluster, const Job& job, const Pod& pod, const std::string& name,
                            const std::string& digest) const;
    void adopt(Turn& turn, const Object& object, const Progress::Leftover& leftover);
    void complete(const std::string& name);
    void own_changed(Turn& turn, const Object& object);
    void guest_changed(Turn& turn, const Object& object);
    void deleted(Turn& turn, const Object& object);
    void listed();
    void want_bound(const Pod& pod, const Object& object);
    bool bind(Turn& turn, const Binding& binding);
    void take_off(Turn& turn, const Pod& pod);
    bool has_room(const Cluster& cluster, const Pod& pod, bool shuns_eco) const;
    void delete_completed();
    std::string path_of(const std::string& name) const { return options_.path_of("pods/") + name; }

    Host host_;
    const Options& options_;
    Api& api_;
    const Nodes& nodes_;
    Progress& progress_;
    Counts counts_;

    std::map<std::string, Own> own_;            ///< By the pod's name.
    std::map<uint32_t, std::string> names_;     ///< Of live jobs' pods, by slot.
    std::map<std::string, const Pod*> guests_;  ///< By uid.
    std::map<uint32_t, Binding> bindings_;      ///< Made in the cluster and not yet in the run, by slot.
    std::map<std::string, Object> elsewhere_;   ///< Pods on nodes that are not simulated yet, by uid.
    uint32_t node_count_ = 0;
    std::vector<std::string> unborn_, over_quota_, completed_;
    size_t deleting_ = 0;            ///< Completed jobs' pods whose deletion is under way.
    std::set<std::string> adopted_;  ///< Their names, also once they have completed.
    bool open_ = false;
    bool closed_ = false;
    Metronome checkpoints_;
    Metronome quota_retries_{kSecond};
    std::optional<Clock::time_point> silent_since_;  ///< While a binding is expected.
};

}  // namespace joulie::kube
