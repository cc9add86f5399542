// Watts summed up the tree and held against its limits. A change costs the depth of its node, not the whole tree.
#pragma once

#include <span>
#include <utility>

#include "topology.hpp"

namespace joulie::power {

/// What an entity carries for each watt of a node: its share of the node's feeds, over the factors on the way.
struct Hop {
    Index entity;
    double weight;
};
using Route = std::vector<Hop>;

/// Rounded down to 2^-20 W. Sums of these are exact up to 8 GW, so totals never drift, whatever the order of changes.
inline double carried_w(double node_w, double weight) {
    const double units = node_w * weight * 0x1p20;
    return (units < 0x1p62 ? static_cast<double>(static_cast<int64_t>(units)) : units) * 0x1p-20;
}

/// Works out routes on demand, so that to try the loss of one feed costs only what hangs on it.
class Router {
public:
    Router(const Topology& topology, std::span<const Index> lost);

    /// For a watt that the entity passes on, or that a node demands. Empty if all of its feeds are lost.
    Route route(Index index);

private:
    Route through_parents(const Entity& entity);

    const Topology& topology_;
    std::unordered_map<Index, Route> known_;
};

/// The route of every node and static load, while the `lost` entities carry nothing. Nodes with the same parents share
/// a circuit.
class Wiring {
public:
    explicit Wiring(const Topology& topology, std::span<const Index> lost = {});

    /// Empty if every feed of the node is lost.
    std::span<const Hop> route(Index node) const {
        return {hops_.data() + circuits_[node].first, circuits_[node].count};
    }

private:
    struct Circuit {
        uint32_t first = 0, count = 0;  ///< in `hops_`
    };

    std::vector<Circuit> circuits_;  ///< by entity
    std::vector<Hop> hops_;
};

struct Shortfall {
    Index entity = kNone;
    double demand_w = 0;
    double limit_w = 0;
    bool is_cooling = false;
    Index lost_feed = kNone;  ///< the feed whose loss would cause it

    double deficit_w() const { return demand_w - limit_w; }
    /// "site is short by 2,500 W (demand 25,500 W, limit 23,000 W)".
    std::string describe(const Topology& topology) const;
};

/// What the loss of each feed in turn would do.
struct Contingencies {
    size_t feeds = 0;  ///< entities whose loss moves some load elsewhere
    std::vector<Shortfall> shortfalls;
    std::vector<Index> unprotected_nodes;  ///< those that the loss of one such entity leaves without power
};

class Ledger {
public:
    struct Change {
        Index node;
        double power_w;
    };

    /// Every node starts at 0 W, and static loads always count. The topology must outlive the ledger.
    explicit Ledger(const Topology& topology);

    void set(Index node, double power_w);
    /// Calls `visit` with each entity above the node, once that has its new total.
    template <class Visit>
    void set(Index node, double power_w, Visit visit) {
        const double before_w = std::exchange(node_w_[node], power_w);
        ++version_;
        for (const Hop hop : wiring_.route(node)) {
            accounts_[hop.entity].total_w += carried_w(power_w, hop.weight) - carried_w(before_w, hop.weight);
            visit(hop.entity);
        }
    }
    void rewire(Wiring wiring);
    /// Replaces the electrical limit, and keeps `reserve`, a share of both limits, out of reach.
    void set_limit(Index entity, double limit_w, double reserve = 0);
    /// The entity may carry any load from now on.
    void lift_limit(Index entity) {
        accounts_[entity].limit_w = kUnlimited;
        ++version_;
    }

    /// It changes whenever the room of any node may have.
    uint64_t version() const { return version_; }
    const Wiring& wiring() const { return wiring_; }
    const std::vector<Index>& roots() const { return roots_; }
    double node_w(Index node) const { return node_w_[node]; }
    double total_w(Index entity) const {
        return is_metered_[entity] != 0 ? accounts_[entity].total_w : node_w_[entity];
    }
    /// The part of its total that is static loads, its own and those below it.
    double static_w(Index entity) const { return accounts_[entity].static_w; }
    /// The lower of its electrical and cooling limits.
    double limit_w(Index entity) const { return accounts_[entity].limit_w; }

    /// How many more watts the node could take; below 0 if something above it is over its limit.
    double room_w(Index node) const { return room_w(wiring_.route(node)); }
    double room_w(std::span<const Hop> route) const {
        double room_w = kUnlimited;
        for (const Hop hop : route) {
            const Account& account = accounts_[hop.entity];
            room_w = std::min(room_w, (account.limit_w + kToleranceW - account.total_w) / hop.weight);
        }
        return room_w;
    }

    /// The most that all nodes together could still take.
    double room_at_roots_w() const;

    /// The largest deficit above these nodes if the changes were made. Each node may appear once.
    std::optional<Shortfall> shortfall_after(std::span<const Change> changes) const;

    /// From the top down.
    std::vector<Shortfall> violations() const;
    Contingencies contingencies() const;

private:
    struct Account {
        double total_w = 0;
        double static_w = 0;
        double limit_w = kUnlimited;
        mutable double trial_w = 0;  ///< on top of the total, until `end_trial`
        mutable bool on_trial = false;
        bool is_cooling = false;
    };

    void count_static_loads();
    void try_adding(std::span<const Hop> route, double from_w, double to_w) const;
    template <class Visit>
    void end_trial(Visit on_shortfall) const;

    const Topology& topology_;
    Wiring wiring_;
    std::vector<double> node_w_;
    std::vector<Account> accounts_;
    std::vector<uint8_t> is_metered_;
    std::vector<Index> roots_;
    uint64_t version_ = 0;
    mutable std::vector<Index> on_trial_;
};

}  // namespace joulie::power
