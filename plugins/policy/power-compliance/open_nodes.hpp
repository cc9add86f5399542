// The nodes on which a request for one policy fits, under a budget that goes by caps. The answer is the same for every
// pod, so a backlog of any size asks the tree once after each change.
#pragma once

#include "lib/power-tree/ledger.hpp"
#include "site.hpp"

namespace joulie::power {

class OpenNodes {
public:
    explicit OpenNodes(size_t cluster_size)
        : extra_w_(cluster_size), marks_(cluster_size, 1), versions_(cluster_size / kBlock + 1, kStale) {}

    /// Sets what the request would add to the node's demand. With NaN, no room is enough.
    void set_extra(uint32_t cluster_node, double extra_w) {
        extra_w_[cluster_node] = extra_w;
        versions_[cluster_node / kBlock] = kStale;
    }

    /// Gives a 1 for each open node of the cluster from `first` on, and a 0 for each other.
    const uint8_t* marks(const Site& site, const Ledger& ledger, uint32_t first, uint32_t count) {
        for (uint32_t block = first / kBlock; block * kBlock < first + count; ++block) {
            if (std::exchange(versions_[block], ledger.version()) == ledger.version()) continue;
            site.each_circuit(block * kBlock, (block + 1) * kBlock, [&](uint32_t from, uint32_t to, Index node) {
                const double room_w = ledger.room_w(node);
                for (uint32_t index = from; index < to; ++index) marks_[index] = extra_w_[index] <= room_w ? 1 : 0;
            });
        }
        return &marks_[first];
    }

private:
    static constexpr uint32_t kBlock = 64;
    static constexpr uint64_t kStale = UINT64_MAX;

    std::vector<double> extra_w_;
    std::vector<uint8_t> marks_;
    std::vector<uint64_t> versions_;  ///< the ledger's, when each block of nodes was marked
};

}  // namespace joulie::power
