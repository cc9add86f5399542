// The keys of a scenario that are the host's own, declared as plugins declare theirs.
#pragma once

#include <joulie/c/plugin.h>

#include <span>
#include <string>
#include <vector>

#include "config/kinds.hpp"

namespace joulie::core {

using Keys = std::vector<const joulie_parameter*>;

inline constexpr double kMaxNodes = 2'000'000;
inline constexpr uint32_t kMaxGpusPerNode = 64;
inline constexpr double kMaxSimulatedS = 10 * 366 * 86400.0;
inline constexpr double kMaxSamples = 20'000'000;

/// From a C list that ends in null, and may itself be null.
Keys keys_of(const joulie_parameter* const* list);
Keys operator+(Keys first, const Keys& second);

/// Of a parameter that has them.
std::vector<std::string> choices_of(const joulie_parameter& key);

/// Top-level keys that hold for every variant.
const Keys& study_keys();
/// Top-level keys that a variant may replace, other than the slots.
const Keys& variant_keys();

const Keys& scheduler_keys();
/// The discipline of the built-in queue. Any other names a queue plugin.
inline constexpr const char* kDefaultDiscipline = "kubernetes";

/// A key that holds one plugin entry, or a list of them.
struct Slot {
    const char* key;
    const Kind* kind;
    bool many;
    const char* help;
};
std::span<const Slot> slots();

/// What an entry of this kind takes besides its plugin's parameters.
const Keys& entry_keys(const Kind& kind);

const Keys& node_keys();
/// Of a node's "cpu" or "gpu", and of its "profile" or "profile.gpu". `kind` is JOULIE_CPU or JOULIE_GPU.
const Keys& part_keys(uint32_t kind);
const Keys& profile_keys(uint32_t kind);
const Keys& class_file_keys();

/// The help of the profile keys that old class files hold.
inline constexpr const char* kNoEffect = "Accepted, with no effect";

}  // namespace joulie::core
