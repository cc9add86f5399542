// The partitions of a batch cluster. A node's label "partition" names those that it is in, with commas between them.
#pragma once

#include <set>

#include "cluster/selector.hpp"

namespace joulie::core {

class Partitions {
public:
    static constexpr const char* kLabel = "partition";

    /// Notes those of one more node.
    void add(Labels labels);

    /// Those of a job's partitions that bind it, which are none if no node has the label. Throws an `InputError` with
    /// no place if the cluster has partitions, but none of these.
    std::string_view binding(std::string_view wanted) const;

    /// Whether the node is in any of the partitions `wanted`, or that is empty.
    static bool holds(Labels labels, std::string_view wanted);

private:
    std::set<std::string, std::less<>> names_;
};

}  // namespace joulie::core
