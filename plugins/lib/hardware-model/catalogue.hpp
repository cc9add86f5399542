// Parts as a catalogue file states them. docs/reference/hardware.md describes the format.
#pragma once

#include <joulie/job.hpp>
#include <joulie/value.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lib/hardware-model/cpu_power.hpp"
#include "lib/hardware-model/gpu_power.hpp"
#include "lib/sharing/kept_value.hpp"

namespace joulie::hardware {

inline constexpr double kMostWatts = 1e6;
inline constexpr size_t kMostParts = 10000;

/// A GPU's idle power over its limit, where nothing says (assumed: about that of the built-in parts).
inline constexpr double kAssumedIdleShare = 0.15;

struct PartEntry {
    std::string name;
    std::vector<std::string> aliases;
    /// Its numbers are placeholders, so the host takes it only if no other plugin knows the part. Each alias then
    /// starts with "?", and its name is among them.
    bool stands_in = false;
    std::string provenance;
    std::string source;
    std::string proxy_from;
    uint32_t vendor = JOULIE_ANY_VENDOR;
    std::string resource;  ///< It is empty unless its vendor names one.
    double speed = 1;
    std::optional<std::string> server;  ///< This is the `server` of a `joulie_part`.
    /// What is absent keeps the host's default.
    std::optional<double> min_cap_w;
    std::optional<double> cap_tau_s;
    std::optional<double> ambient_c;
    std::optional<double> thermal_tau_s;
    /// 0 leaves it to the host, which puts full power just under the throttle. An analytic part has none.
    std::optional<double> watts_per_c = 0;
};

/// A whole node with `sockets` of one CPU.
struct CpuEntry : PartEntry {
    uint32_t sockets = 0;           ///< 0: its power does not depend on the node's sockets.
    uint32_t cores_per_socket = 0;  ///< 0: unknown.
    double tdp_w = 0;               ///< Of one socket. 0: unknown.
    uint32_t year = 0;              ///< When such servers went on sale. 0: unknown.
    uint32_t servers = 1;           ///< How many measured servers the curve stands for.
    CpuModel model;
};

struct GpuEntry : PartEntry {
    GpuModel model;
};

/// A whole node. The host checks its keys, as it does those of any node.
struct ServerEntry : PartEntry {
    std::shared_ptr<const sharing::KeptValue> keys;  ///< This is its entry in the catalogue.
};

struct Catalogue {
    std::vector<CpuEntry> cpus;
    std::vector<GpuEntry> gpus;
    std::vector<ServerEntry> servers;

    size_t size() const { return cpus.size() + gpus.size() + servers.size(); }
    uint64_t bytes() const { return 1024 * (size() + 4 * servers.size()); }
};

/// Adds the parts of a document in our format or in Joulie's.
void read_catalogue(Value document, Catalogue& catalogue);

/// From a list of maps with a load in percent and watts, in any order.
Curve read_curve(Value points, const char* load_key, const char* power_key);

const FittedBoard& read_fitted_board(Value name);

/// Where nothing says which board a part resembles: of the two families, the one nearer in power.
const FittedBoard& likeliest_board(double max_w);

/// Makes the part a proxy of the board.
void borrow_response(GpuEntry& gpu, const FittedBoard& board);

/// From a name in lower case.
uint32_t vendor_of(const std::string& name);

/// A number, for a message.
std::string shown(double number);

template <class Entry>
const Entry* find_part(const std::vector<Entry>& entries, std::string_view name) {
    const auto found =
        std::find_if(entries.begin(), entries.end(), [&](const Entry& entry) { return entry.name == name; });
    return found != entries.end() ? &*found : nullptr;
}

/// For "did you mean".
template <class Entries>
std::vector<std::string> names_of(const Entries& entries) {
    std::vector<std::string> names;
    names.reserve(entries.size());
    for (const auto& entry : entries) names.emplace_back(entry.name);
    return names;
}

}  // namespace joulie::hardware
