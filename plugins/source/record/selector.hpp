// Kubernetes node requirements and tolerations as the strings of a `Job`.
#pragma once

#include <joulie/selector.hpp>
#include <string>
#include <vector>

namespace joulie::trace {

/// One of `terms` must hold. Throws `InputError` for what Kubernetes would refuse.
std::string selector_text(const std::vector<SelectorTerm>& terms);

/// Throws `InputError` for what Kubernetes would refuse.
std::string tolerations_text(const std::vector<Toleration>& tolerations);

/// Whether every term has `joulie.io/power-profile NotIn [eco]`, which is how Joulie marks a performance pod.
bool avoids_eco(const std::vector<SelectorTerm>& terms);

}  // namespace joulie::trace
