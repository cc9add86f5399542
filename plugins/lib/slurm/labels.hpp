// The labels that the `slurm` inventory gives nodes, and by which the `sacct` source's jobs choose them.
#pragma once

#include <string>
#include <string_view>

namespace joulie::slurm {

/// Names with commas between them.
inline constexpr const char* kPartitionLabel = "partition";

/// A number. Slurm fills the nodes of the lowest weight first.
inline constexpr const char* kWeightLabel = "slurm/weight";

/// A node has the label `list` with all its names of one kind, and one more label for each name. A job does not ask
/// this of a node that lacks `list`, so a log also runs on nodes that were described in another way.
struct NameLabels {
    const char* list;
    const char* prefix;

    std::string of(std::string_view name) const { return std::string(prefix).append(name); }
};

inline constexpr NameLabels kFeatureLabels{"slurm/features", "slurm/feature."};
inline constexpr NameLabels kGpuTypeLabels{"slurm/gpu-types", "slurm/gpu-type."};

}  // namespace joulie::slurm
