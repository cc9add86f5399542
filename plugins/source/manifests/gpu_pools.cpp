#include "gpu_pools.hpp"

#include <joulie/selector.hpp>

namespace joulie::manifests {
namespace {

/// This only narrows the choice of sizes, and the scheduler has the last word. So the rare Gt and Lt count as met.
bool may_match(const std::vector<SelectorTerm>& terms, const kube::Texts& labels) {
    const auto is_met = [&](const LabelRequirement& rule) {
        const auto label = labels.find(rule.key);
        const bool present = label != labels.end();
        const bool listed = present && std::ranges::count(rule.values, label->second) > 0;
        if (rule.relation == "In" || rule.relation == "NotIn") return listed == (rule.relation == "In");
        return present == (rule.relation != "DoesNotExist");
    };
    return terms.empty() ||
           std::ranges::any_of(terms, [&](const SelectorTerm& term) { return std::ranges::all_of(term, is_met); });
}

bool may_tolerate(const std::vector<Toleration>& tolerations, const std::vector<std::string>& taints) {
    return std::ranges::all_of(taints, [&](const std::string& text) {
        const Toleration taint = parse_tolerations(text).front();
        return taint.effect == "PreferNoSchedule" || std::ranges::any_of(tolerations, [&](const Toleration& each) {
                   return each.key.empty() || (each.key == taint.key && (each.any_value || each.value == taint.value));
               });
    });
}

/// For how many pods with these requests the node has units.
double room_for(const kube::NodeGpus& gpus, const kube::Amounts& requests) {
    double room = INFINITY;
    for (const auto& [resource, units] : requests) {
        const auto offer = gpus.offers.find(resource);
        room = std::min(room, offer != gpus.offers.end() ? offer->second.units / units : 0);
    }
    return room;
}

/// With no node to go by, the labels that the pod selects describe one, as they do on GKE.
double boards_by_selector(const GpuWish& wish, bool knows_nodes) {
    const kube::Texts labels = texts_of(wish.node_selector);
    kube::NodeGpus imagined;
    for (const auto& [resource, units] : wish.requests) {
        const double replicas = kube::labelled_replicas(resource, labels);
        if (replicas == 0 && kube::is_always_shared(resource) && !knows_nodes) {
            wish.spec.fail("only its node can say how much of a GPU " + quote(resource) +
                           " is; add the output of kubectl get nodes -o yaml to the manifests");
        }
        imagined.offers[resource].share = kube::partition_share(resource, labels) / std::max(1.0, replicas);
    }
    return imagined.boards_for(wish.requests);
}

}  // namespace

void GpuPools::add(const Objects& objects) {
    objects.each_node([&](const Object& object) {
        const kube::NodeGpus gpus = advertised(object).gpus;
        if (gpus.boards == 0) return;
        GpuNode node{gpus, texts_of(object.value["metadata"]["labels"]), taints_of(object), gpu_pool_of(gpus)};
        node.labels.emplace(kHostLabel, object.name());
        pools_.insert(node.pool);
        nodes_.emplace(object.name(), std::move(node));
    });
}

/// The pod's own node; else those that offer what it asks for and suit it. The host gives a node labels beyond its
/// manifest's, so if none seems to suit, all that make the offer count.
std::vector<const GpuPools::GpuNode*> GpuPools::candidates(const GpuWish& wish) const {
    const auto own = nodes_.find(wish.node);
    if (own != nodes_.end() && room_for(own->second.gpus, wish.requests) > 0) return {&own->second};
    const std::vector<SelectorTerm> terms = parse_selector(wish.selector);
    const std::vector<Toleration> tolerations = parse_tolerations(wish.tolerations);
    std::vector<const GpuNode*> offering;
    std::vector<const GpuNode*> suiting;
    for (const auto& [name, node] : nodes_) {
        if (room_for(node.gpus, wish.requests) == 0) continue;
        offering.push_back(&node);
        if (may_match(terms, node.labels) && may_tolerate(tolerations, node.taints)) suiting.push_back(&node);
    }
    return suiting.empty() ? offering : suiting;
}

std::vector<GpuGrant> GpuPools::work_out(const GpuWish& wish) const {
    struct Size {
        double room = 0;
        std::set<std::string> pools;
    };
    std::map<double, Size> sizes;
    for (const GpuNode* node : candidates(wish)) {
        Size& size = sizes[node->gpus.boards_for(wish.requests)];
        size.room += room_for(node->gpus, wish.requests);
        size.pools.insert(node->pool);
    }
    if (sizes.empty()) sizes[boards_by_selector(wish, !nodes_.empty())].room = 1;

    // The requirement names the other pools, so that the scenario's own nodes, which are in none, still match.
    std::vector<GpuGrant> grants;
    for (const auto& [boards, size] : sizes) {
        std::string others;
        for (const std::string& pool : pools_) {
            if (!size.pools.contains(pool)) others += (others.empty() ? "" : ",") + pool;
        }
        grants.push_back({boards, others.empty() ? "" : kGpuPoolLabel + (" notin (" + others + ")"), size.room});
    }
    return grants;
}

const std::vector<GpuGrant>& GpuPools::grants(const GpuWish& wish) {
    std::vector<GpuGrant>& known = grants_[{wish.requests, wish.node, wish.selector, wish.tolerations}];
    if (known.empty()) known = work_out(wish);
    return known;
}

size_t GpuPools::deal(const std::vector<GpuGrant>& grants) {
    const auto emptiest = std::ranges::min_element(
        grants, {}, [&](const GpuGrant& grant) { return (dealt_[grant.boards] + 1) / grant.room; });
    ++dealt_[emptiest->boards];
    return static_cast<size_t>(emptiest - grants.begin());
}

}  // namespace joulie::manifests
