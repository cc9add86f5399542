// Finds nodes for pods as kube-scheduler does: filter, stop at enough feasible nodes, and take the best score.
#pragma once

#include <joulie/c/scorer.h>

#include "config/options.hpp"
#include "plugin/instance.hpp"
#include "scheduler/explanation.hpp"
#include "scheduler/feasible_nodes.hpp"

namespace joulie::core {

struct ScorerEntry : InstanceOf<joulie_scorer> {
    using InstanceOf::InstanceOf;
    float weight = 1;
};

/// `entries` is the scenario's checked list.
std::list<ScorerEntry> make_scorers(Environment& environment, const Tree& entries);

/// Gives how many feasible nodes are enough. A `percentage` of 0 adapts to the cluster's size.
uint32_t nodes_to_score(uint32_t nodes, double percentage);

class Placer {
public:
    using Filter = std::function<void(const Pod&, const joulie_candidates&)>;
    /// `kAsLogged` takes the first fit from a pod's logged node on, or the best score if it has none.
    enum class Choice : uint8_t { kBestScore, kFirstFit, kAsLogged };

    Placer(Environment& environment, const Tree& scorers, const Options& options, const NodeTable& table,
           Capacity& capacity);

    /// With `by_size`, a node that it refuses to one pod is also refused to every like pod that asks for more.
    void add_filter(Filter filter, bool by_size);
    /// A policy's filter may count the pods that it refuses, so it must see a gang even if that cannot fit as a whole.
    bool has_policy_filter = false;
    /// If it is set, it may refuse pods the nodes that they were given.
    std::function<bool(PodGroup)> admit;
    /// Tells whether any plugin filters or admits pods.
    bool may_refuse() const { return admit || !filters_.empty(); }

    /// Takes resources for all of the pods that start with `lead`, or for none. `commit` or `cancel` must follow a
    /// success.
    bool reserve(const PodState& lead, Choice choice = Choice::kBestScore);
    PodGroup commit() {
        if (!explanations_.empty()) tell_explanations();
        return std::exchange(in_hand_, {});
    }
    void cancel() { give_back(std::exchange(in_hand_, {})); }
    /// Gives the pods that it is placing or has reserved for.
    PodGroup in_hand() const { return in_hand_; }

    /// Tells whether a plugin turned the pods of the last `reserve` away from a node with room.
    bool was_refused() const { return feasible_.filtered || not_admitted_; }
    /// Tells whether the last `reserve` may have failed for a reason that says nothing about any other pod.
    bool refused_only_those() const { return not_admitted_ || (feasible_.filtered && !filters_go_by_size_); }
    /// It becomes true when a `reserve` fails after a refusal.
    bool has_refused = false;

private:
    bool reserve_each(PodGroup pods, Choice choice);
    uint32_t choose_node(const PodState& pod, Choice choice);
    uint32_t best_node(const PodState& pod, Explanation* explanation);
    /// Each of these two sets the best of the feasible nodes.
    void ask_for_best(const PodState& pod, Explanation* explanation);
    void score_all(const PodState& pod, Explanation* explanation);
    uint64_t choose_gpus(const PodState& pod, uint32_t node);
    void give_back(PodGroup pods);
    void tell_explanations();

    Environment& environment_;
    const NodeTable& table_;
    Capacity& capacity_;
    std::list<ScorerEntry> scorers_;
    std::vector<ScorerEntry*> gpu_choosers_;
    bool finds_best_ = false;  ///< The only scorer's `find_best` stands in for its scores.
    uint64_t pods_asked_ = 0;
    std::vector<Filter> filters_;
    bool filters_go_by_size_ = true;
    double percentage_;
    std::optional<uint64_t> tie_seed_;  ///< Without it, the first of equal nodes wins.

    PodGroup in_hand_;
    const PodState* placing_ = nullptr;
    uint32_t cursor_ = 0;  ///< The next search starts here.
    uint32_t cursor_before_ = 0;
    bool not_admitted_ = false;
    NodeBits excluded_;  ///< These are closed to the pods in hand.
    FeasibleNodes feasible_;
    std::map<const PodState*, Explanation> explanations_;  ///< These are of pods in hand.
};

}  // namespace joulie::core
