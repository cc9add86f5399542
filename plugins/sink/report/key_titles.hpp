// Plain names for the keys that a search most often uses, since a report's reader may not be who typed them.
#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace joulie::report {

/// A key is a column of runs.csv, or its last steps, or a change against the baseline. An unknown key is its own title.
inline std::string title_of_key(const std::string& key) {
    static constexpr std::pair<std::string_view, std::string_view> kTitles[] = {
        {"energy_j.it", "IT energy (J)"},
        {"energy_j.facility", "facility energy (J)"},
        {"energy_j.grid", "grid energy (J)"},
        {"peak_it_power_w", "peak IT power (W)"},
        {"peak_facility_power_w", "peak facility power (W)"},
        {"peak_grid_power_w", "peak grid power (W)"},
        {"carbon_kg", "carbon (kg CO₂)"},
        {"work.cpu_units", "CPU work (core-s)"},
        {"work.gpu_units", "GPU work (GPU-s)"},
        {"jobs.completed", "count of completed jobs"},
        {"jobs.unschedulable", "count of jobs that fit no node"},
        {"performance.mean_wait_s", "mean wait of performance jobs (s)"},
        {"performance.mean_slowdown", "mean slowdown of performance jobs"},
        {"performance.p95_slowdown", "p95 slowdown of performance jobs"},
        {"standard.mean_wait_s", "mean wait of standard jobs (s)"},
        {"standard.mean_slowdown", "mean slowdown of standard jobs"},
        {"standard.p95_slowdown", "p95 slowdown of standard jobs"},
        {"excursions.count", "count of power limit breaches"},
        {"output_tokens", "output tokens"},
        {"joules_per_token", "GPU energy for each token (J)"},
        {"ttft_p99_s", "p99 time to the first token (s)"},
        {"tpot_p99_s", "p99 time for each token (s)"},
        {"it_energy_pct", "IT energy (% change)"},
        {"facility_energy_pct", "facility energy (% change)"},
        {"peak_it_power_pct", "peak IT power (% change)"},
        {"carbon_pct", "carbon (% change)"},
        {"cost_pct", "cost (% change)"},
        {"cpu_work_pct", "CPU work (% change)"},
        {"gpu_work_pct", "GPU work (% change)"},
        {"latency_pct", "latency (% change)"},
        {"performance_slowdown_pct", "slowdown of performance jobs (% change)"},
        {"standard_slowdown_pct", "slowdown of standard jobs (% change)"},
    };
    for (const auto& [ending, title] : kTitles) {
        if (key == ending || key.ends_with("." + std::string(ending))) return std::string(title);
    }
    return key;
}

}  // namespace joulie::report
