#include "ledger.hpp"

#include <algorithm>
#include <utility>

namespace joulie::power {
namespace {

constexpr size_t kLongestRoute = 256;
/// The largest demands, times this, still have a finite sum.
constexpr double kMostWeight = 1e280;

}  // namespace

Router::Router(const Topology& topology, std::span<const Index> lost) : topology_(topology) {
    for (const Index entity : lost) known_[entity] = {};
}

Route Router::route(Index index) {
    if (const auto found = known_.find(index); found != known_.end()) return found->second;
    const Entity& entity = topology_.entities[index];
    Route hops = through_parents(entity);
    if (hops.empty() && !entity.parents.empty()) return {};
    if (entity.is_metered()) hops.push_back({index, 1});
    for (Hop& hop : hops) hop.weight /= entity.factor;
    if (std::ranges::any_of(hops, [](Hop hop) { return hop.weight > kMostWeight; })) {
        throw InputError(fmt::format("{}: the factors down to {} multiply to less than {}; 0.95 means a loss of 5%",
                                     topology_.file, quote(entity.name), 1 / kMostWeight));
    }
    if (hops.size() > kLongestRoute) {
        throw InputError(
            fmt::format("{}: more than {} entities stand above {}", topology_.file, kLongestRoute, quote(entity.name)));
    }
    return hops;
}

/// Split evenly among the parents that have power.
Route Router::through_parents(const Entity& entity) {
    Route all;
    double live_parents = 0;
    for (const Index parent : entity.parents) {
        auto found = known_.find(parent);
        if (found == known_.end()) found = known_.emplace(parent, route(parent)).first;
        live_parents += found->second.empty() ? 0 : 1;
        all.insert(all.end(), found->second.begin(), found->second.end());
    }
    if (live_parents <= 1) return all;
    std::stable_sort(all.begin(), all.end(), [](Hop a, Hop b) { return a.entity < b.entity; });
    Route merged;
    for (const Hop hop : all) {
        if (merged.empty() || merged.back().entity != hop.entity) merged.push_back({hop.entity, 0});
        merged.back().weight += hop.weight / live_parents;
    }
    return merged;
}

Wiring::Wiring(const Topology& topology, std::span<const Index> lost) : circuits_(topology.entities.size()) {
    Router router(topology, lost);
    const auto add_circuit = [&](Index entity) {
        const Route route = router.route(entity);
        circuits_[entity] = {static_cast<uint32_t>(hops_.size()), static_cast<uint32_t>(route.size())};
        hops_.insert(hops_.end(), route.begin(), route.end());
    };
    for (const Index entity : topology.static_loads) {
        if (!topology.entities[entity].is_node()) add_circuit(entity);
    }
    std::map<std::vector<Index>, Index> by_parents;
    for (const Index node : topology.nodes) {
        const Entity& entity = topology.entities[node];
        const Index same = entity.is_metered() ? node : by_parents.try_emplace(entity.parents, node).first->second;
        if (same != node) {
            circuits_[node] = circuits_[same];
        } else {
            add_circuit(node);
        }
    }
}

std::string Shortfall::describe(const Topology& topology) const {
    return fmt::format("{}{} is short by {} (demand {}, {}limit {})",
                       lost_feed == kNone ? "" : "with " + topology.entities[lost_feed].name + " lost, ",
                       topology.entities[entity].name, watts(deficit_w()), watts(demand_w),
                       is_cooling ? "cooling " : "", watts(limit_w));
}

Ledger::Ledger(const Topology& topology)
    : topology_(topology),
      wiring_(topology),
      node_w_(topology.entities.size()),
      accounts_(topology.entities.size()),
      is_metered_(topology.entities.size()) {
    for (const Index entity : topology.top_down) {
        is_metered_[entity] = topology.entities[entity].is_metered() ? 1 : 0;
        if (topology.entities[entity].parents.empty()) roots_.push_back(entity);
        set_limit(entity, topology.entities[entity].limit_w);
    }
    count_static_loads();
}

/// It leaves the totals with nothing else.
void Ledger::count_static_loads() {
    for (Account& account : accounts_) account.static_w = 0;
    for (const Index entity : topology_.static_loads) {
        for (const Hop hop : wiring_.route(entity))
            accounts_[hop.entity].static_w += carried_w(topology_.entities[entity].static_w, hop.weight);
    }
    for (Account& account : accounts_) account.total_w = account.static_w;
}

void Ledger::set(Index node, double power_w) {
    if (node_w_[node] != power_w) set(node, power_w, [](Index /*entity*/) {});
}

double Ledger::room_at_roots_w() const {
    double room_w = 0;
    for (const Index root : roots_)
        room_w += std::max(0.0, accounts_[root].limit_w + kToleranceW - accounts_[root].total_w);
    return room_w;
}

void Ledger::rewire(Wiring wiring) {
    wiring_ = std::move(wiring);
    ++version_;
    count_static_loads();
    for (const Index node : topology_.nodes) set(node, std::exchange(node_w_[node], 0));
}

void Ledger::set_limit(Index entity, double limit_w, double reserve) {
    const double cooling_limit_w = topology_.entities[entity].cooling_limit_w;
    accounts_[entity].is_cooling = cooling_limit_w < limit_w;
    accounts_[entity].limit_w = std::min(limit_w, cooling_limit_w) * (1 - reserve);
    ++version_;
}

void Ledger::try_adding(std::span<const Hop> route, double from_w, double to_w) const {
    for (const Hop hop : route) {
        const Account& account = accounts_[hop.entity];
        if (!std::exchange(account.on_trial, true)) on_trial_.push_back(hop.entity);
        account.trial_w += carried_w(to_w, hop.weight) - carried_w(from_w, hop.weight);
    }
}

template <class Visit>
void Ledger::end_trial(Visit on_shortfall) const {
    for (const Index entity : on_trial_) {
        const Account& account = accounts_[entity];
        const double demand_w = account.total_w + std::exchange(account.trial_w, 0);
        account.on_trial = false;
        if (demand_w > account.limit_w + kToleranceW) {
            on_shortfall(Shortfall{entity, demand_w, account.limit_w, account.is_cooling});
        }
    }
    on_trial_.clear();
}

std::optional<Shortfall> Ledger::shortfall_after(std::span<const Change> changes) const {
    for (const Change change : changes) try_adding(wiring_.route(change.node), node_w_[change.node], change.power_w);
    std::optional<Shortfall> worst;
    end_trial([&](const Shortfall& found) {
        if (!worst || found.deficit_w() > worst->deficit_w()) worst = found;
    });
    return worst;
}

std::vector<Shortfall> Ledger::violations() const {
    std::vector<Shortfall> found;
    on_trial_ = topology_.top_down;
    end_trial([&](const Shortfall& shortfall) { found.push_back(shortfall); });
    return found;
}

Contingencies Ledger::contingencies() const {
    std::vector<std::vector<Index>> nodes_under(accounts_.size());
    for (const Index node : topology_.nodes) {
        for (const Hop hop : wiring_.route(node)) nodes_under[hop.entity].push_back(node);
    }
    std::vector<std::vector<Index>> loads_under(accounts_.size());
    for (const Index load : topology_.static_loads) {
        for (const Hop hop : wiring_.route(load)) loads_under[hop.entity].push_back(load);
    }
    Contingencies result;
    for (const Index feed : topology_.top_down) {
        if (topology_.entities[feed].is_node()) continue;
        Router router(topology_, {&feed, 1});
        std::vector<Index> dark;
        for (const Index node : nodes_under[feed]) {
            const Route detour = router.route(node);
            if (detour.empty()) dark.push_back(node);
            try_adding(wiring_.route(node), node_w_[node], 0);
            try_adding(detour, 0, node_w_[node]);
        }
        for (const Index load : loads_under[feed]) {
            try_adding(wiring_.route(load), topology_.entities[load].static_w, 0);
            try_adding(router.route(load), 0, topology_.entities[load].static_w);
        }
        end_trial([&](Shortfall shortfall) {
            shortfall.lost_feed = feed;
            const bool is_worse = shortfall.demand_w > accounts_[shortfall.entity].total_w + kToleranceW;
            if (is_worse) result.shortfalls.push_back(shortfall);
        });
        if (dark.size() == nodes_under[feed].size()) continue;
        ++result.feeds;
        result.unprotected_nodes.insert(result.unprotected_nodes.end(), dark.begin(), dark.end());
    }
    std::vector<Index>& unprotected = result.unprotected_nodes;
    std::sort(unprotected.begin(), unprotected.end());
    unprotected.erase(std::unique(unprotected.begin(), unprotected.end()), unprotected.end());
    return result;
}

}  // namespace joulie::power
