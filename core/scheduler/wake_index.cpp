#include "scheduler/wake_index.hpp"

namespace joulie::core {

void WakeIndex::clear() {
    opened_areas_.clear();
    by_block_.clear();
    area_of_.clear();
    areas_.clear();
}

WakeIndex::Area& WakeIndex::area_for(const Constraint& constraint) {
    Area*& area = area_of_[constraint.number];
    if (area != nullptr) return *area;
    const std::span words(constraint.matching.words(), constraint.matching.capacity() / kBlock);
    uint32_t first = 0, count = 0, end_block = 0;
    for (uint32_t block = 0; block < words.size(); ++block) {
        if (words[block] == 0) continue;
        if (count == 0) first = block * kBlock + static_cast<uint32_t>(std::countr_zero(words[block]));
        count += static_cast<uint32_t>(std::popcount(words[block]));
        end_block = block + 1;
    }
    area = &areas_[{first, count}];
    area->first_block = first / kBlock;
    area->words.resize(std::max<size_t>(area->words.size(), end_block - area->first_block));
    by_block_.resize(words.size());
    bool grew = false;
    for (uint32_t block = area->first_block; block < end_block; ++block) {
        uint64_t& word = area->words[block - area->first_block];
        if (word == 0 && words[block] != 0) by_block_[block].push_back(area);
        grew = grew || (words[block] & ~word) != 0;
        word |= words[block];
    }
    if (!grew) return *area;
    for (auto& [key, group] : area->groups) group.shortages.clear();
    return *area;
}

WakeIndex::Group& WakeIndex::group_for(const Need& need) {
    Area& area = area_for(*need.constraint);
    // If sizes were mixed, small requests with much memory would hide among large ones with little.
    const auto bits = [](auto amount) { return static_cast<int>(std::bit_width(static_cast<uint64_t>(amount))); };
    const auto& [request, count] = need.demand;
    const std::array key{bits(request.cpu_cores), bits(request.memory_gib) / 2, bits(request.gpus * 2), bits(count),
                         bits(need.reclaimed),    bits(need.one_per_node)};
    Group& group = area.groups.try_emplace(key, Group{&area, need.reclaimed, need.one_per_node}).first->second;
    // While nothing waits, nobody is told of opened nodes.
    if (group.classes.empty()) group.shortages.clear();
    return group;
}

const std::vector<WakeIndex::Group*>& WakeIndex::open(std::span<const uint32_t> opened, bool anywhere) {
    for (Area* area : opened_areas_) area->opened.clear();
    opened_areas_.clear();
    opened_groups_.clear();
    anywhere_ = anywhere;
    for (auto area = areas_.begin(); anywhere && area != areas_.end(); ++area) opened_areas_.push_back(&area->second);
    for (const uint32_t node : opened) {
        if (node / kBlock >= by_block_.size()) continue;
        for (Area* area : by_block_[node / kBlock]) {
            if (area->groups.empty() || (area->words[node / kBlock - area->first_block] >> node % kBlock & 1U) == 0)
                continue;
            if (area->opened.empty() && !anywhere) opened_areas_.push_back(area);
            area->opened.push_back(node);
        }
    }
    for (Area* area : opened_areas_) {
        std::erase_if(area->groups, [](const auto& entry) { return entry.second.classes.empty(); });
        for (auto& [key, group] : area->groups) opened_groups_.push_back(&group);
    }
    // A node has gained at most the places that it has now, so a large gang is counted again only when it may fit.
    for (Group* group : opened_groups_) {
        for (Group::Shortage& shortage : group->shortages) {
            for (const uint32_t node : group->area->opened) {
                if (shortage.places >= shortage.demand.count) break;
                shortage.places += places_on(node, shortage.demand, group->reclaimed, group->one_per_node);
            }
        }
        std::erase_if(group->shortages,
                      [](const Group::Shortage& known) { return known.places >= known.demand.count; });
    }
    return opened_groups_;
}

ColumnResources WakeIndex::room_for(const Group& group) const {
    if (anywhere_) return {INFINITY, INFINITY, INFINITY};
    ColumnResources room{-1, -1, -1};
    for (const uint32_t node : group.area->opened) {
        if (table_.open().contains(node)) room = room.max(capacity_.largest_request(node, group.reclaimed));
    }
    return room;
}

bool WakeIndex::may_be_met(Group& group, const Demand& demand, const ColumnResources& room) {
    return demand.request.fits_in(room) && ((demand.count == 1 && !anywhere_) || !is_short(group, demand));
}

const WaitingTree<EquivalenceClass>::Item* WakeIndex::first(Group& group, std::optional<Turn> after) {
    const ColumnResources room = room_for(group);
    return group.classes.first([&](const Demand& demand) { return may_be_met(group, demand, room); }, after);
}

bool WakeIndex::is_short(Group& group, const Demand& demand) {
    const auto proves_it = [&](const Group::Shortage& known) {
        return known.places < demand.count && known.demand.request.fits_in(demand.request);
    };
    if (std::ranges::any_of(group.shortages, proves_it)) return true;
    const uint32_t found =
        places(group.area->first_block, group.area->words, demand, group.reclaimed, group.one_per_node);
    if (found >= demand.count) return false;
    std::erase_if(group.shortages, [&](const Group::Shortage& known) {
        return found <= known.places && demand.request.fits_in(known.demand.request);
    });
    group.shortages.push_back({demand, found});
    return true;
}

bool WakeIndex::lacks(const Need& need) {
    const NodeBits& nodes = need.constraint->matching;
    return places(0, {nodes.words(), nodes.capacity() / kBlock}, need.demand, need.reclaimed, need.one_per_node) <
           need.demand.count;
}

uint32_t WakeIndex::places(uint32_t block, std::span<const uint64_t> words, const Demand& demand, bool reclaimed,
                           bool one_per_node) {
    const auto [cores, memory, gpus] = capacity_.may_fit(demand.request, reclaimed).sets;
    uint32_t found = 0;
    for (size_t i = 0; i < words.size() && found < demand.count; ++i, ++block) {
        uint64_t nodes = words[i] & cores[block] & memory[block] & gpus[block] & table_.open().words()[block];
        for (; nodes != 0 && found < demand.count; nodes &= nodes - 1)
            found += places_on(block * kBlock + static_cast<uint32_t>(std::countr_zero(nodes)), demand, reclaimed,
                               one_per_node);
    }
    return found;
}

uint32_t WakeIndex::places_on(uint32_t node, const Demand& demand, bool reclaimed, bool one_per_node) const {
    const ColumnResources& request = demand.request;
    const ColumnResources free = capacity_.largest_request(node, reclaimed);
    if (!table_.open().contains(node) || !request.fits_in(free)) return 0;
    if (one_per_node || demand.count == 1) return 1;
    // The margin covers the rounding of the columns, which are floats.
    const auto times = [](float amount, float each) {
        return each > 0 ? std::floor((amount + 1e-5) / each * 1.00001) : INFINITY;
    };
    const float empty = table_.empty_gpus[node];
    const double on_gpus = request.gpus > 0 && request.gpus < 1
                               ? empty * times(1, request.gpus) + times(table_.free_gpus[node] - empty, request.gpus)
                               : times(empty, request.gpus);
    const uint32_t pods = std::min(demand.count, table_.spec(node).info.max_pods - table_.pods[node]);
    return static_cast<uint32_t>(std::min<double>(
        {times(free.cpu_cores, request.cpu_cores), times(free.memory_gib, request.memory_gib), on_gpus, 1.0 * pods}));
}

}  // namespace joulie::core
