#include "admission.hpp"

#include <cmath>

namespace joulie::power {
namespace {

/// The part of the maximum power of the node's devices that belongs to what the pod takes.
double share_of(Node node, const Pod& pod) {
    return (pod.cpu_cores / node.cpu_cores() * node.cpu_max_w() + pod.gpus * node.gpu_max_w()) /
           (node.cpu_max_w() + node.gpu_count() * node.gpu_max_w());
}

/// Clears the nodes that are not open, and gives the position of the first that was feasible, or `kNone`.
JOULIE_VECTORISED uint32_t clear_closed(uint8_t* __restrict feasible, const uint8_t* __restrict open, uint32_t count) {
    uint8_t any = 0;
    for (uint32_t i = 0; i < count; ++i) any |= static_cast<uint8_t>(feasible[i] & ~open[i]);
    if (any == 0) return kNone;
    uint32_t first = 0;
    while (feasible[first] <= open[first]) ++first;
    for (uint32_t i = 0; i < count; ++i) feasible[i] &= open[i];
    return first;
}

}  // namespace

Admission::Admission(const Site& site, const Budget& budget, Rules rules)
    : site_(site),
      tree_(site.tree()),
      budget_(budget),
      rules_(rules),
      lowest_rungs_(tree_.fleet().kinds.size() * tree_.node_defaults()),
      never_needs_power_(tree_.node_defaults() + 1),
      ample_w_(never_needs_power_.size()) {
    request_.strict = rules.strict;
}

Index Admission::requested_policy(const char* name, const char* job_id) const {
    if (name == nullptr || *name == '\0') return rules_.default_policy;
    const Index policy = tree_.find_policy(name);
    if (policy != kNone) return policy;
    throw InputError(fmt::format("the job {}: powerPolicy: {}", quote(job_id), tree_.topology().unknown_policy(name)));
}

uint32_t Admission::filter(const Cluster& cluster, const Pod& pod, const Candidates& candidates) {
    const Index policy = requested_policy(pod);
    if (rules_.measured) return filter_by_draw(cluster, pod, policy, candidates);
    if (candidates.first >= site_.cluster_size() || (joining_is_free() && never_needs_power(policy))) return kNone;
    const uint32_t count = std::min(candidates.count, site_.cluster_size() - candidates.first);
    const uint8_t* open = open_nodes(policy).marks(site_, budget_.ledger(), candidates.first, count);
    const uint32_t closed = clear_closed(candidates.feasible, open, count);
    return closed == kNone ? kNone : candidates.first + closed;
}

uint32_t Admission::filter_by_draw(const Cluster& cluster, const Pod& pod, Index policy, const Candidates& candidates) {
    const auto fits = [&](uint32_t cluster_node, double room_w) {
        const Index node = site_.node_of(cluster_node);
        const Index least = least_policy(node, policy);
        if (least == kNone) return false;
        const Claim claim{node, share_of(cluster.node(cluster_node), pod)};
        return budget_.counted_w(claim, least) - budget_.ledger().node_w(node) <= room_w;
    };
    const double enough_w = ample_w(policy);
    uint32_t cleared = kNone;
    site_.each_circuit(candidates.first, candidates.first + candidates.count,
                       [&](uint32_t from, uint32_t to, Index node) {
                           const double room_w = budget_.ledger().room_w(node);
                           if (room_w > enough_w) return;
                           for (uint32_t index = from; index < to; ++index) {
                               uint8_t& feasible = candidates.feasible[index - candidates.first];
                               if (feasible == 0 || fits(index, room_w)) continue;
                               feasible = 0;
                               cleared = std::min(cleared, index);
                           }
                       });
    return cleared;
}

/// No node counts at more than the demand of its policy. A strict request can be refused whatever the room.
double Admission::ample_w(Index policy) {
    std::optional<double>& most_w = ample_w_[policy];
    if (most_w) return *most_w;
    most_w = rules_.strict ? kUnlimited : 0;
    for (const Index node : tree_.topology().nodes) {
        for (Index other = 0; other <= tree_.node_defaults(); ++other) {
            const double demand_w = tree_.demand_w(node, other);
            if (other == policy || demand_w != kUnlimited) most_w = std::max(*most_w, demand_w);
        }
    }
    return *most_w;
}

OpenNodes& Admission::open_nodes(Index policy) {
    const auto [found, is_new] = open_nodes_.try_emplace(policy, site_.cluster_size());
    if (!is_new) return found->second;
    for (const Index node : tree_.topology().nodes)
        found->second.set_extra(site_.cluster_node_of(node), extra_w(node, policy));
    return found->second;
}

void Admission::policy_changed(Index node) {
    for (auto& [policy, open] : open_nodes_) open.set_extra(site_.cluster_node_of(node), extra_w(node, policy));
}

std::string Admission::why_filtered(const Cluster& cluster, Pod pod, uint32_t cluster_node) {
    pod.node = cluster_node;
    const Pod* placed = &pod;
    return refusal(request(cluster, {&placed, 1}));
}

Index Admission::least_policy(Index node, Index policy) {
    if (rules_.strict && gets_less_than(node, policy)) return kNone;
    const Index rung = budget_.is_grouped(node) ? budget_.policy_of(node)
                       : rules_.strict          ? policy
                                                : lowest_rung(node, policy);
    return tree_.demand_w(node, rung) == kUnlimited ? kNone : rung;
}

double Admission::extra_w(Index node, Index policy) {
    if (joining_is_free() && budget_.is_grouped(node)) return -kUnlimited;
    const Index least = least_policy(node, policy);
    return least == kNone ? std::nan("") : budget_.counted_w({node}, least) - budget_.ledger().node_w(node);
}

bool Admission::gets_less_than(Index node, Index policy) const {
    return budget_.is_grouped(node) && tree_.demand_w(node, budget_.policy_of(node)) < tree_.demand_w(node, policy);
}

/// The policy itself if the node cannot be given it.
Index Admission::lowest_rung(Index node, Index policy) {
    policy = tree_.on_node(node, policy);
    std::optional<Index>& lowest = lowest_rungs_[size_t{tree_.fleet().kind_of[node]} * tree_.node_defaults() + policy];
    if (!lowest) {
        const std::vector<Index> rungs = tree_.rungs({&node, 1}, policy);
        lowest = rungs.empty() ? policy : rungs.back();
    }
    return *lowest;
}

/// Whether the policy's ladder goes as low as any node can rest, so that it ends in a rung that costs nothing.
bool Admission::never_needs_power(Index policy) {
    std::optional<bool>& answer = never_needs_power_[policy];
    if (!answer) {
        const std::vector<Index>& nodes = tree_.topology().nodes;
        answer = std::all_of(nodes.begin(), nodes.end(), [&](Index node) {
            return tree_.demand_w(node, lowest_rung(node, policy)) <=
                   tree_.demand_w(node, lowest_rung(node, tree_.node_defaults()));
        });
    }
    return *answer;
}

const Request& Admission::request(const Cluster& cluster, Pods pods) {
    request_.policy = requested_policy(*pods.front());
    std::vector<Claim>& claims = request_.claims;
    claims.clear();
    for (const Pod* pod : pods) {
        const Index node = site_.node_of(pod->node);
        if (node != kNone) claims.push_back({node, rules_.measured ? share_of(cluster.node(pod->node), *pod) : 0});
    }
    if (claims.size() < 2) return request_;
    std::stable_sort(claims.begin(), claims.end(), [](Claim a, Claim b) { return a.node < b.node; });
    size_t last = 0;
    for (size_t i = 1; i < claims.size(); ++i) {
        if (claims[i].node == claims[last].node) {
            claims[last].share += claims[i].share;
        } else {
            claims[++last] = claims[i];
        }
    }
    claims.resize(last + 1);
    return request_;
}

std::string Admission::refusal(const Request& request) const {
    for (const Claim claim : request.claims) {
        if (request.strict && gets_less_than(claim.node, request.policy)) {
            return fmt::format("{} is in a group with the lower policy {}", tree_.topology().entities[claim.node].name,
                               tree_.policy(budget_.policy_of(claim.node)).name);
        }
        if (!budget_.is_grouped(claim.node) && tree_.demand_w(claim.node, request.policy) == kUnlimited) {
            return tree_.why_unusable(claim.node, request.policy);
        }
    }
    const Grant grant = budget_.request(request);
    return grant.applied != kNone ? "" : grant.attempts.back().describe(tree_);
}

}  // namespace joulie::power
