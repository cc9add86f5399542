// A Pod, or a controller's template for its pods, as a job.
#pragma once

#include <joulie/host.hpp>
#include <joulie/job.hpp>
#include <map>
#include <set>
#include <unordered_set>

#include "gpu_pools.hpp"
#include "hints.hpp"
#include "lib/job-record/record_parser.hpp"

namespace joulie::manifests {

struct PodSpec {
    Job job = default_job();  ///< Without an id, a time, work, or the GPUs of `gpu_wish`.
    double cpu_limit = 0;     ///< Infinite if there is none.
    bool pinned = false;
    GpuWish gpu_wish;
    /// What only one pod on a node can have: each of its host ports, and its anti-affinity group.
    std::set<std::string> claims;
};

/// Pods have many texts in common, so each is kept once.
using TextPool = std::unordered_set<std::string>;

/// Its jobs' strings lie in `texts`.
class PodReader {
public:
    PodReader(const Host& host, bool keep_nodes, TextPool& texts);

    void define_priority_class(const std::string& name, Value object);

    /// `pod` has `metadata` and `spec`, and `space` is its namespace.
    PodSpec read(Value pod, const std::string& space, const Hints& hints);

    const char* keep(const std::string& text) { return texts_.insert(text).first->c_str(); }

private:
    struct PriorityClass {
        int32_t value = 0;
        std::string preemption_policy;
    };

    PriorityClass priority_of(Value spec) const;
    void read_placement(Value spec, PodSpec& pod);
    void read_pod_affinity(Value pod, const std::string& space, PodSpec& result);
    void read_class(const Hints& hints, Job& job) const;
    void read_marks(Value labels, const Hints& hints, Job& job);

    Host host_;
    bool keep_nodes_;
    trace::RecordParser parser_;
    std::map<std::string, PriorityClass> classes_;  ///< The default one is also under "".
    std::set<std::string> unknown_annotations_;
    TextPool& texts_;
};

}  // namespace joulie::manifests
