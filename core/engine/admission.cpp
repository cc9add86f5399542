#include "engine/admission.hpp"

#include <boost/range/adaptor/indirected.hpp>
#include <joulie/first_fit.hpp>
#include <tuple>

#include "cluster/job_pieces.hpp"
#include "cluster/job_spec.hpp"

namespace joulie::core {
namespace {

/// Each node then has a constraint, with two bits for every node.
constexpr uint32_t kMaxSpreadNodes = 20'000;

/// Pods are placed one by one, so those with the fewest nodes to choose from go first, and then the largest.
PodState* form_gang(std::vector<PodState*> pods, bool one_job, bool apart) {
    std::ranges::stable_sort(pods, std::greater(), [](const PodState* pod) {
        int64_t choice = 0;
        for (const Constraint::Size& size : pod->constraint->sizes) choice += static_cast<int64_t>(size.nodes);
        return std::tuple(-choice, pod->request.gpu_millionths, pod->request.millicores, pod->request.memory_bytes);
    });
    const auto gang = std::make_shared<Gang>(Gang{pods, pods.size(), one_job, apart});
    for (PodState* pod : pods) {
        pod->gang = gang;
        pod->view.gang_size = static_cast<uint32_t>(pods.size());
    }
    return pods.front();
}

}  // namespace

Admission::Admission(Environment& environment, const Tree& config, SimulatedCluster& cluster)
    : cluster_(cluster),
      nodes_come_later_(config["cluster"]["nodes"].items.empty() && config["cluster"]["inventories"].items.empty()),
      columns_(environment.columns),
      classifier_(environment, kClassifier, config["classifier"]) {}

PodState* Admission::receive(const Job& job, size_t workload) {
    const ConstraintPtr& constraint = constraint_of(job);
    const bool in_gang = job.gang_size > 1;
    PodState* const first_piece = job.divisible != 0 && !in_gang ? make_pieces(job, workload, constraint) : nullptr;
    PodState& pod = first_piece != nullptr ? *first_piece : make_pod(job, workload, constraint);
    if (job.logged_nodes != nullptr) cluster_.speeds.follow_log(job.logged_nodes, pod.job());
    return in_gang ? join_gang(job, pod) : &pod;
}

/// A job keeps the number of nodes that it states, unless this cluster cannot give it so many.
PodState* Admission::make_pieces(const Job& job, size_t workload, const ConstraintPtr& constraint) {
    std::vector<Job> pieces = job.nodes > 1 ? spread_over_its_nodes(job, *constraint) : std::vector<Job>();
    const bool apart = !pieces.empty();
    if (!apart && !constraint->could_hold(request_of(job))) pieces = divide(job, *constraint);
    if (pieces.empty()) return nullptr;
    std::vector<PodState*> pods;
    pods.reserve(pieces.size());
    for (const Job& piece : pieces)
        pods.push_back(&make_pod(piece, workload, constraint, pods.empty() ? nullptr : pods[0]));
    return form_gang(std::move(pods), true, apart);
}

std::vector<PodState*> Admission::spread(const Job& job, size_t workload) {
    const NodeTable& table = cluster_.table;
    if (table.size() > kMaxSpreadNodes) refuse_job(job, "a pod on every node is limited to clusters of 20,000 nodes");
    const ConstraintPtr constraint = constraint_of(job);
    std::vector<PodState*> pods;
    for (uint32_t node = 0; node < table.size(); ++node) {
        if (!constraint->allowed.contains(node)) continue;
        const std::string id = std::string(job.id) + "-" + table.view.nodes[node]->name;
        Job one = job;
        one.id = id.c_str();
        pods.push_back(&make_pod(one, workload, cluster_.constraints.only(node)));
    }
    return pods;
}

const Job& Admission::as_scheduled(const Job& job) {
    if (!cluster_.options.performance_affinity || job.workload_class != JOULIE_PERFORMANCE) return job;
    scheduled_selector_ =
        with_requirement(or_empty(job.node_selector), cluster_.factory.profile_label() + " notin (eco)");
    scheduled_ = job;
    scheduled_.node_selector = scheduled_selector_.c_str();
    return scheduled_;
}

const ConstraintPtr& Admission::constraint_of(const Job& job) {
    try {
        return cluster_.constraints.of(as_scheduled(job));
    } catch (const InputError& fault) {
        refuse_job(job, fault.what());
    }
}

PodState& Admission::make_pod(const Job& job, size_t workload, const ConstraintPtr& constraint,
                              const PodState* other_piece) {
    PodState& pod = cluster_.pods.acquire();
    columns_.open_slot(pod.view.slot);
    describe_pod(pod, job, cluster_.options.base_speed, other_piece);
    const PartSpeeds measured_on = cluster_.speeds.of_workload(workload);
    pod.cpu.rate_per_speed = measured_on[JOULIE_CPU];
    pod.gpu.rate_per_speed = measured_on[JOULIE_GPU];
    pod.constraint = constraint;
    pod.sequence = next_sequence_++;
    uint32_t answer = JOULIE_NONE;
    classifier_.call(classifier_->classify, &pod.view, pod.trace_class, &answer);
    if (answer > JOULIE_PERFORMANCE)
        classifier_.report_error("gave pod " + quote(job.id) + " a class that does not exist");
    pod.view.workload_class = answer;
    return pod;
}

PodState* Admission::join_gang(const Job& job, PodState& pod) {
    const auto found = assembling_.try_emplace(job.workload_id).first;
    found->second.push_back(&pod);
    if (found->second.size() < job.gang_size) return nullptr;
    return form_gang(std::move(assembling_.extract(found).mapped()), false, false);
}

bool Admission::schedulable(PodGroup pods) const {
    if (nodes_come_later_) return true;
    if (!std::ranges::all_of(pods, [](const PodState* pod) { return pod->constraint->could_hold(pod->request); }))
        return false;
    // A pod that could have a node to itself, wherever the others go, needs no search.
    const auto has_choice = [&](const PodState* pod) {
        return pod->constraint->nodes_for(pod->request) >= pods.size();
    };
    if (pods.size() == 1 || std::ranges::all_of(pods, has_choice)) return true;
    const auto members = boost::adaptors::indirect(boost::make_iterator_range(pods.data(), pods.data() + pods.size()));
    const auto allows = [](const PodState& pod, uint32_t node) { return pod.constraint->allowed.contains(node); };
    const auto capacity = [&](uint32_t node) { return capacity_of(cluster_.table.spec(node)); };
    return first_fit(members, pods[0]->keeps_apart(), cluster_.table.size(), allows, capacity);
}

}  // namespace joulie::core
