// Finds the classes of waiting pods that may start now that some nodes have gained room, and visits no others.
#pragma once

#include <unordered_map>

#include "scheduler/capacity.hpp"
#include "scheduler/waiting_tree.hpp"

namespace joulie::core {

struct EquivalenceClass;

/// A class cannot start until the nodes that match `constraint` have places for this demand.
struct Need {
    const Constraint* constraint = nullptr;
    Demand demand;
    bool reclaimed = false;
    bool one_per_node = false;

    bool operator==(const Need&) const = default;
};

class WakeIndex {
public:
    struct Area;

    /// The classes of one area whose needs are of like size.
    struct Group {
        /// The area has at most `places` for the demand, which are too few.
        struct Shortage {
            Demand demand;
            uint32_t places;
        };

        const Area* area;
        bool reclaimed, one_per_node;
        WaitingTree<EquivalenceClass> classes = {};
        std::vector<Shortage> shortages = {};
    };

    /// The nodes that match any of some constraints, which have the same first node and the same number of nodes.
    struct Area {
        uint32_t first_block = 0;
        std::vector<uint64_t> words;  ///< They start at `first_block`.
        std::vector<uint32_t> opened;
        std::map<std::array<int, 6>, Group> groups;
    };

    WakeIndex(const NodeTable& table, Capacity& capacity) : table_(table), capacity_(capacity) {}

    /// Forgets all classes. It must be called when the nodes that match a constraint have changed.
    void clear();
    /// Gives how many constraints it has met since then.
    size_t constraints() const { return area_of_.size(); }

    /// Gives the group into whose `classes` a class with this need belongs.
    Group& group_for(const Need& need);

    /// Starts a pass. Gives the groups that may use an `opened` node, or with `anywhere` all groups.
    const std::vector<Group*>& open(std::span<const uint32_t> opened, bool anywhere);
    /// Gives the group's first class behind `after` whose need may be met, or null.
    const WaitingTree<EquivalenceClass>::Item* first(Group& group, std::optional<Turn> after);
    bool may_be_met(Group& group, const Demand& demand) { return may_be_met(group, demand, room_for(group)); }

    /// Tells whether the need cannot be met now.
    bool lacks(const Need& need);

private:
    Area& area_for(const Constraint& constraint);
    /// Gives no less than the number of pods with this request that the node could take.
    uint32_t places_on(uint32_t node, const Demand& demand, bool reclaimed, bool one_per_node) const;
    /// Adds that up over the nodes of `words`, which start at `block`, until there are enough.
    uint32_t places(uint32_t block, std::span<const uint64_t> words, const Demand& demand, bool reclaimed,
                    bool one_per_node);
    /// Gives the most that any opened node of the group's area has of each resource.
    ColumnResources room_for(const Group& group) const;
    bool may_be_met(Group& group, const Demand& demand, const ColumnResources& room);
    bool is_short(Group& group, const Demand& demand);

    const NodeTable& table_;
    Capacity& capacity_;
    std::map<std::pair<uint32_t, uint32_t>, Area> areas_;
    std::unordered_map<uint64_t, Area*> area_of_;  ///< The key is a constraint's number.
    std::vector<std::vector<Area*>> by_block_;     ///< These are the areas with a node in each block.
    std::vector<Area*> opened_areas_;
    std::vector<Group*> opened_groups_;
    bool anywhere_ = false;
};

}  // namespace joulie::core
