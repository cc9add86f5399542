// A node's weight, by which Slurm chooses among nodes.
#pragma once

#include <joulie/cluster.hpp>
#include <joulie/units.hpp>

#include "lib/slurm/labels.hpp"

namespace joulie::slurm {

inline double weight_of(Node node) {
    const std::string_view text = node.label(kWeightLabel).value_or("1");
    if (const auto weight = parse_number(text)) return *weight;
    throw InputError("node " + quote(node.name()) + ": the label " + kWeightLabel + " must be a number, not " +
                     quote(text));
}

}  // namespace joulie::slurm
