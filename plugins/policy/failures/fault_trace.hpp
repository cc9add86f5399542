// Reads when the servers of a real cluster were down.
#pragma once

#include <joulie/host.hpp>
#include <map>
#include <string>
#include <vector>

namespace joulie::failures {

struct Outage {
    Time start = 0;
    Time end = kNever;
};

struct FaultTrace {
    /// Each server's outages are in no order, and may overlap.
    std::map<std::string, std::vector<Outage>> servers;
    Time last_event = 0;
    bool is_dated = false;
    /// The first fault begins and the last one ends so long after the run's start, also if they are left out.
    Outage extent{kNever, -kNever};

    uint64_t bytes() const {
        uint64_t sum = 0;
        for (const auto& [name, outages] : servers) sum += 128 + outages.capacity() * sizeof(Outage);
        return sum;
    }
};

/// Takes a JSON or YAML list of events, or a table of events or of outages. An outage that the file does not end lasts
/// for `repair_time`.
FaultTrace read_fault_trace(const Host& host, const std::string& path, Duration repair_time);

}  // namespace joulie::failures
