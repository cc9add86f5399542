// Label selectors, taints and tolerations, in the text forms of sdk/include/joulie/c/job.h.
#pragma once

#include <joulie/c/base.h>

#include <joulie/selector.hpp>
#include <span>

namespace joulie::core {

using Labels = std::span<const joulie_label>;

/// Gives null if there is no such label.
const char* find_label(Labels labels, std::string_view key);

/// `value` is null if the node lacks the label.
bool holds(const LabelRequirement& requirement, const char* value);

class Selector {
public:
    /// Empty text matches every node. Malformed text is an `InputError` with no source location.
    explicit Selector(std::string_view text) : alternatives_(parse_selector(text)) {}

    /// `instead` stands in for the node's own label of that key.
    bool matches(Labels labels, joulie_label instead = {"", ""}) const;
    bool reads(std::string_view key) const;
    const std::vector<SelectorTerm>& alternatives() const { return alternatives_; }

private:
    std::vector<SelectorTerm> alternatives_;
};

/// Gives a selector that matches what `selector` does, where `requirement` holds too.
std::string with_requirement(std::string_view selector, const std::string& requirement);

/// Tells whether `tolerations` cover every taint that forbids scheduling.
bool tolerates(std::string_view tolerations, std::string_view taints);

/// Tells whether `text` is one taint with a known effect.
bool is_taint(std::string_view text);

}  // namespace joulie::core
