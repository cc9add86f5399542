// The hardware that one NodeName line describes.
#pragma once

#include <set>

#include "conf_file.hpp"

namespace joulie::slurm {

struct Machine {
    /// Of its line.
    std::string place;
    /// What jobs may use. Memory is 0 if the line does not say.
    double cpus = 1;
    double memory_mib = 0;
    /// These are kept for the system.
    double reserved_cpus = 0;
    /// 0 if the line does not show how many processors there are.
    double sockets = 0;
    double threads_per_core = 1;
    double weight = 1;

    /// Boards, however they are sliced.
    double gpus = 0;
    /// The names of the boards in its types, the most numerous first: "a100" for both a100 and a100_3g.20gb.
    std::vector<std::string> gpu_boards;
    /// In lower case, as the features are.
    std::set<std::string> gpu_types;
    std::set<std::string> features;
};

/// `values` include the line's defaults. `settings` are the cluster's.
Machine machine_of(const std::string& place, const ConfValues& values, const ConfValues& settings);

}  // namespace joulie::slurm
