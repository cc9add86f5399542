// Pods that did not fit wait in equivalence classes of like pods, and each class sleeps in the `WakeIndex` until it may
// have room. A woken class offers its first pod that the opened nodes could hold, and a failure rules out every pod of
// the class that asks for as much. A plugin's refusal rules out no other pod, unless the plugin goes by size alone.

#include <fmt/core.h>

#include <map>

#include "scheduler/queue.hpp"
#include "scheduler/wake_index.hpp"

namespace joulie::core {

struct ClassKey {
    const Constraint* constraint = nullptr;
    uint32_t workload_class = 0;
    uint32_t gpu_devices = 0;
    /// Pods of like size share a class, or small ones with much memory would hide among large ones with little.
    std::pair<int, int> magnitudes;
    size_t gang_size = 1;
    bool apart = false;
    bool reclaimed = false;
    uint64_t group = 0;
    std::string power_policy;
    /// The pods of a gang that differ from its first, exactly. Only what the first asks for varies within a class.
    std::string others = {};

    auto operator<=>(const ClassKey&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm in clang-tidy 14
};

struct EquivalenceClass {
    const ClassKey* key = nullptr;
    WaitingTree<PodState> waiting;
    std::vector<ColumnResources> failed;  ///< These requests found no room in this pass.
    std::optional<Turn> refused;          ///< This is the last pod that was refused alone in this pass.
    /// A gang of unlike pods has none if there seem to be places for all of them. It is then tried in every pass.
    std::optional<Need> need;

    // It sleeps in this group, if in any, under this turn and this need.
    WakeIndex::Group* group = nullptr;
    Turn filed_turn{};
    Need filed_need;
};

namespace {

/// Above this many opened nodes, trying pods costs less than working out the room.
constexpr size_t kMaxOpenedNodes = 64;

/// It is a pod that has just arrived, a pod of a woken class, or a sleeping class of a group.
struct Candidate {
    Turn turn;
    PodState* lead = nullptr;
    EquivalenceClass* like = nullptr;
    WakeIndex::Group* group = nullptr;
};

ClassKey key_of(PodGroup pods) {
    const PodState& lead = *pods[0];
    const auto bits = [](int64_t amount) { return static_cast<int>(std::bit_width(static_cast<uint64_t>(amount))); };
    const std::pair magnitudes{bits(lead.request.millicores), bits(lead.request.memory_bytes >> 30U) / 2};
    ClassKey key{lead.constraint.get(), lead.view.workload_class, lead.request.gpu_devices(), magnitudes,
                 pods.size(),           lead.keeps_apart(),       lead.terms.reclaimed,       lead.terms.group,
                 lead.view.power_policy};
    for (size_t i = 1; i < pods.size(); ++i) {
        const PodState& pod = *pods[i];
        if (pod.alike(lead)) continue;
        key.others +=
            fmt::format("|{} {} {} {} {} {} {} {} {}", i, static_cast<const void*>(pod.constraint.get()),
                        pod.view.workload_class, pod.request.millicores, pod.request.memory_bytes,
                        pod.request.gpu_millionths, pod.terms.reclaimed, pod.terms.group, pod.view.power_policy);
    }
    return key;
}

Need need_of(const PodState& pod, const Demand& demand) {
    return {pod.constraint.get(), demand, pod.terms.reclaimed, pod.keeps_apart() || pod.constraint->peers != nullptr};
}

class DefaultQueue : public Queue {
public:
    DefaultQueue(const NodeTable& table, const Constraints& constraints, Capacity& capacity, Placer& placer,
                 Start start)
        : table_(table),
          constraints_(constraints),
          capacity_(capacity),
          placer_(placer),
          start_(std::move(start)),
          index_(table, capacity) {}

    void push(PodState& lead) override { arrived_.push_back(&lead); }

    void schedule(std::span<const uint32_t> opened, bool retry) override {
        // Most events are the arrival of one pod, or an end that no pod waits for.
        if (arrived_.size() > 1 || (!classes_.empty() && (retry || !opened.empty()))) {
            attempt_in_turn(opened, retry);
        } else if (!arrived_.empty() && !try_to_start(arrived_.front())) {
            wait(arrived_.front());
        }
        arrived_.clear();
    }

private:
    static constexpr auto kLater = [](const Candidate& a, const Candidate& b) { return b.turn < a.turn; };

    bool try_to_start(const PodState* lead) {
        if (!placer_.reserve(*lead)) return false;
        start_(placer_.commit());
        return true;
    }

    void wait(PodState* lead) {
        const auto [entry, is_new] = classes_.try_emplace(key_of(lead->group()));
        EquivalenceClass& like = entry->second;
        like.key = &entry->first;
        const auto places = static_cast<uint32_t>(placer_.has_policy_filter ? 1 : lead->group().size());
        like.waiting.insert(*lead, Turn::of(*lead), {ColumnResources::of(lead->request), places});
        if (!is_new && like.group == nullptr) return;
        like.need = find_need(like);
        file(like);
    }

    /// For a gang of unlike pods, it looks for like pods that lack places now, or for pods that lack them together.
    std::optional<Need> find_need(const EquivalenceClass& like) {
        const PodState& lead = *like.waiting.head().waiter;
        if (like.key->others.empty()) return need_of(lead, like.waiting.least());
        if (placer_.has_policy_filter) return {};
        const PodGroup pods = lead.group();
        Demand together;
        for (size_t first = 0, end = 0; first < pods.size(); first = end) {
            const PodState& pod = *pods[first];
            while (end < pods.size() && pods[end]->alike(pod)) ++end;
            const auto shares_nodes = [&](size_t i) {
                return i < pods.size() && pods[i]->constraint == pod.constraint &&
                       pods[i]->terms.reclaimed == pod.terms.reclaimed;
            };
            const Demand own{pod.alike(lead) ? like.waiting.least().request : ColumnResources::of(pod.request),
                             static_cast<uint32_t>(end - first)};
            if (index_.lacks(need_of(pod, own))) return need_of(pod, own);
            together = first > 0 && shares_nodes(first - 1)
                           ? Demand{together.request.min(own.request), together.count + own.count}
                           : own;
            // The pods are sorted by their GPUs, so there are few such counts however much the pods differ.
            const bool is_last = !shares_nodes(end) || pods[end]->request.gpu_devices() != pod.request.gpu_devices();
            if (is_last && together != own && index_.lacks(need_of(pod, together))) return need_of(pod, together);
        }
        return {};
    }

    /// Puts the class where its need and its first pod belong, or drops it if it is empty.
    void file(EquivalenceClass& like) {
        const bool sleeps = !like.waiting.empty() && like.need;
        if (like.group != nullptr) {
            if (sleeps && like.need == like.filed_need && like.waiting.head().turn.sequence == like.filed_turn.sequence)
                return;
            std::exchange(like.group, nullptr)->classes.erase(like.filed_turn);
        }
        if (sleeps) {
            like.filed_need = *like.need;
            like.filed_turn = like.waiting.head().turn;
            like.group = &index_.group_for(like.filed_need);
            like.group->classes.insert(like, like.filed_turn, like.filed_need.demand);
        } else if (like.waiting.empty()) {
            classes_.erase(classes_.find(*like.key));
        } else {
            awake_.push_back(&like);
        }
    }

    /// Files all classes anew if labels have changed, or if most constraints in the index have no waiting pod any more.
    void refresh_index() {
        const bool is_valid =
            std::exchange(version_, constraints_.matching_version()) == constraints_.matching_version();
        if (is_valid && index_.constraints() < 2 * classes_.size() + 1000) return;
        index_.clear();
        for (auto& [key, like] : classes_) {
            if (std::exchange(like.group, nullptr) != nullptr) file(like);
        }
    }

    void attempt_in_turn(std::span<const uint32_t> opened, bool retry) {
        for (PodState* lead : arrived_) add_candidate({Turn::of(*lead), lead});
        opened_ = opened;
        anywhere_ = retry || opened.size() > kMaxOpenedNodes;
        if (anywhere_ || !opened.empty()) {
            refresh_index();
            for (EquivalenceClass* like : std::exchange(awake_, {})) wake(*like);
            for (WakeIndex::Group* group : index_.open(opened, anywhere_)) offer_next(*group, {});
        }
        while (!candidates_.empty()) {
            std::ranges::pop_heap(candidates_, kLater);
            const Candidate next = candidates_.back();
            candidates_.pop_back();
            attempt(next);
        }
        for (EquivalenceClass* like : woken_) file(*like);
        woken_.clear();
        for (PodState* lead : newly_waiting_) wait(lead);
        newly_waiting_.clear();
    }

    void add_candidate(const Candidate& candidate) {
        candidates_.push_back(candidate);
        std::ranges::push_heap(candidates_, kLater);
    }

    void attempt(const Candidate& candidate) {
        if (candidate.like == nullptr) {
            if (!try_to_start(candidate.lead)) newly_waiting_.push_back(candidate.lead);
            return;
        }
        EquivalenceClass& like = *candidate.like;
        // An earlier candidate may have taken the room that this one was offered for.
        if (candidate.group != nullptr) {
            if (index_.may_be_met(*candidate.group, like.filed_need.demand)) wake(like);
            return offer_next(*candidate.group, candidate.turn);
        }
        const ColumnResources request = ColumnResources::of(candidate.lead->request);
        if (request.fits_in(room_for(*like.key))) {
            if (placer_.reserve(*candidate.lead)) {
                like.waiting.erase(candidate.turn);
                start_(placer_.commit());
            } else if (placer_.refused_only_those()) {
                like.refused = candidate.turn;
            } else {
                like.failed.push_back(request);
            }
        }
        offer_next(like);
    }

    /// Gives the most that any opened node has of each resource.
    ColumnResources room_for(const ClassKey& key) const {
        // A gang may be waiting for room for any of its other pods.
        if (anywhere_ || !key.others.empty()) return {INFINITY, INFINITY, INFINITY};
        ColumnResources room{-1, -1, -1};
        for (const uint32_t node : opened_) {
            if (!table_.open().contains(node) || !key.constraint->matching.contains(node)) continue;
            room = room.max(capacity_.largest_request(node, key.reclaimed));
        }
        return room;
    }

    void wake(EquivalenceClass& like) {
        woken_.push_back(&like);
        like.failed.clear();
        like.refused.reset();
        offer_next(like);
    }

    void offer_next(WakeIndex::Group& group, std::optional<Turn> after) {
        if (const auto* item = index_.first(group, after)) add_candidate({item->turn, nullptr, item->waiter, &group});
    }

    void offer_next(EquivalenceClass& like) {
        if (like.waiting.empty()) return;
        const ColumnResources room = room_for(*like.key);
        const auto may_fit = [&](const Demand& demand) {
            const auto rules_out = [&](const ColumnResources& failed) { return failed.fits_in(demand.request); };
            return demand.request.fits_in(room) && std::ranges::none_of(like.failed, rules_out);
        };
        if (const auto* item = like.waiting.first(may_fit, like.refused))
            return add_candidate({item->turn, item->waiter, &like});
        // By the end of the pass more will be lacking, which would hide what has stopped this class.
        like.need = find_need(like);
    }

    const NodeTable& table_;
    const Constraints& constraints_;
    const Capacity& capacity_;
    Placer& placer_;
    Start start_;
    std::map<ClassKey, EquivalenceClass> classes_;
    WakeIndex index_;
    uint64_t version_ = 0;                  ///< The index is of this version of the constraints.
    std::vector<EquivalenceClass*> awake_;  ///< These have no need, and so are not in the index.
    std::vector<EquivalenceClass*> woken_;  ///< These take part in this pass.
    std::vector<PodState*> arrived_;
    std::vector<Candidate> candidates_;  ///< This is a heap.
    std::vector<PodState*> newly_waiting_;
    std::span<const uint32_t> opened_;
    bool anywhere_ = false;
};

}  // namespace

std::unique_ptr<Queue> make_default_queue(const NodeTable& table, const Constraints& constraints, Capacity& capacity,
                                          Placer& placer, Queue::Start start) {
    return std::make_unique<DefaultQueue>(table, constraints, capacity, placer, std::move(start));
}

}  // namespace joulie::core
