// Label selectors, taints and tolerations, in the text forms of sdk/include/joulie/c/job.h.
#pragma once

#include <joulie/c/base.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace joulie::core {

using Labels = std::span<const joulie_label>;

/// The one label that changes during a run.
inline constexpr std::string_view kProfileLabel = "joulie.io/power-profile";

/// Null if there is no such label.
const char* find_label(Labels labels, std::string_view key);

class Selector {
public:
    /// Empty text matches every node. Throws an `InputError` with no place.
    explicit Selector(std::string_view text);

    /// `profile` stands for the value of the profile label.
    bool matches(Labels labels, const char* profile) const;

private:
    enum class Test { kIn, kNotIn, kExists, kAbsent, kAbove, kBelow };
    struct Requirement {
        std::string key;
        Test test = Test::kExists;
        std::vector<std::string> values;
    };

    static bool holds(const Requirement& requirement, const char* value);

    std::vector<std::vector<Requirement>> alternatives_;
};

/// Whether `tolerations` cover every taint that forbids scheduling.
bool tolerates(std::string_view tolerations, std::string_view taints);

/// Whether `text` is one taint with a known effect.
bool is_taint(std::string_view text);

}  // namespace joulie::core
