// The run as Prometheus scrapes it.
#include <joulie/units.hpp>
#include <set>

#include "node_reports.hpp"
#include "routes.hpp"
#include "site_gauges.hpp"

namespace joulie::live {
namespace {

/// Plugins' columns go in labels, where any name is valid and none can clash with a metric's.
class ColumnFamilies {
public:
    ColumnFamilies(Exposition& out, const std::string& name, const Columns& columns)
        : columns_(columns),
          numbers_(out.family(name, "A number that a plugin publishes.")),
          texts_(out.family(name + "_info", "Text that a plugin publishes.")) {}

    void add(uint32_t row, const Labels& row_labels) {
        const std::vector<Cell> cells = columns_.read(row);
        for (size_t i = 0; i < cells.size(); ++i) {
            const Labels list = labels({{"column", columns_.names()[i]}}, row_labels);
            const auto& [number, text] = cells[i];
            text ? texts_.add(labels({{"value", *text}}, list), 1) : numbers_.add(list, number);
        }
    }

private:
    const Columns& columns_;
    Family& numbers_;
    Family& texts_;
};

class NodeFamilies {
public:
    NodeFamilies(LiveRun& live, Exposition& out) : live_(live), out_(out) {}

    void add(Node node) {
        const Labels name = labels({{"node", node.name()}});
        const NodeState state = node.state();
        const DeviceState cpu = node.cpu_state();
        cap_.add(name, cpu.cap_w);
        rapl_cap_.add(name, cpu.cap_w);
        throttle_.add(name, cpu.throttle_pct);
        power_.add(name, state.average_w);
        utilization_.add(name, cpu.utilization);
        frequency_.add(name, cpu.speed);
        pods_.add(name, node.pod_count());
        class_.add(labels({{"class", class_of(node)}}, name), 1);
        psu_stress_.add(name, state.psu_stress);
        cooling_stress_.add(name, state.cooling_stress);
        energy_.add(name, state.energy_j);
        if (node.gpu_count() > 0) gpu_power_.add(name, state.power_w - cpu.power_w);
        add_counts(name, live_.history(node.index()));
        columns_.add(node.index(), name);
    }

private:
    void add_counts(const Labels& name, const NodeHistory& history) {
        for (Action action = 0; action < history.controls.size(); ++action) {
            double total = 0;
            for (size_t result = 0; result < kResultNames.size(); ++result) {
                const auto count = static_cast<double>(history.controls[action][result]);
                if (count == 0) continue;
                results_.add(labels({{"action", action_name(action)}, {"result", kResultNames[result]}}, name), count);
                total += count;
            }
            if (total > 0) controls_.add(labels({{"action", action_name(action)}}, name), total);
        }
        for (size_t i = 0; i < kClassNames.size(); ++i) {
            const auto count = static_cast<double>(history.completed[i]);
            if (count > 0) completed_.add(labels({{"class", kClassNames[i]}, {"node", name[0].value}}), count);
        }
    }

    LiveRun& live_;
    Exposition& out_;
    Family& cap_ = out_.family("node_cap_watts", "The CPU's power cap, as far as it has settled.");
    Family& rapl_cap_ = out_.family("node_rapl_cap_watts", "The same as joulie_sim_node_cap_watts.");
    Family& throttle_ = out_.family("node_throttle_pct", "The DVFS throttle, from 0 to 100.");
    Family& power_ = out_.family("node_power_watts", "The whole node's power, averaged over the telemetry window.");
    Family& utilization_ = out_.family("node_cpu_util", "CPU utilisation, from 0 to 1.");
    Family& frequency_ = out_.family("node_freq_scale", "CPU frequency over the highest.");
    Family& pods_ = out_.family("node_running_pods", "Pods on the node.");
    Family& class_ = out_.family("node_class_info", "The node's class.");
    Family& psu_stress_ = out_.family("node_psu_stress", "Power over the supply's capacity, times 100.");
    Family& cooling_stress_ = out_.family("node_cooling_stress", "Nearness to the thermal throttle, from 0 to 100.");
    Family& energy_ = out_.family("node_energy_joules_total", "The whole node's energy.");
    Family& gpu_power_ = out_.family("node_gpu_power_watts", "The power of all of the node's GPUs.");
    Family& controls_ = out_.family("controls_total", "Controls from clients and policies.");
    Family& results_ = out_.family("control_actions_total", "Controls from clients and policies, by result.");
    Family& completed_ = out_.family("job_completed_total", "Jobs completed, by their class in the trace.");
    ColumnFamilies columns_{out_, "node_column", live_.node_columns};
};

/// A plugin's name for a metric or label, with what Prometheus does not allow in one replaced.
std::string identifier(std::string name) {
    std::ranges::replace_if(
        name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    return name;
}

/// A label's name may not start with a digit, and those that start with two underscores are Prometheus's own.
std::string label_name(const char* key) {
    const std::string name = identifier(key);
    const bool is_fit = !name.empty() && (name[0] < '0' || name[0] > '9') && !name.starts_with("__");
    return is_fit ? name : "label_" + name;
}

/// One bad line fails a whole scrape, so what plugins give is made valid and unique.
struct PluginMetrics {
    Exposition& out;
    std::map<std::pair<std::string, Labels>, uint32_t> uses = {};  // of each series

    static void add(void* context, const char* given, const char* help, const joulie_label* pairs, uint32_t count,
                    double value) noexcept {
        auto& [out, uses] = *static_cast<PluginMetrics*>(context);
        Labels list;
        std::set<std::string> keys;
        const auto add_unique = [&](std::string key, std::string_view text) {
            while (!keys.insert(key).second) key.insert(0, "label_");
            list = labels({{key, text}}, std::move(list));
        };
        for (const joulie_label& pair : std::span(pairs, count)) add_unique(label_name(pair.key), pair.value);
        const std::string name = identifier(given);
        // As when a scenario lists one plugin twice.
        if (const uint32_t use = ++uses[{name, list}]; use > 1) add_unique("repeat", std::to_string(use));
        out.family(name, help != nullptr ? help : "").add(list, value);
    }
};

void write_totals(LiveRun& live, Exposition& out) {
    const std::lock_guard lock(live);
    const Sample sample = live.run.sample();
    for (const SiteGauge& gauge : kSiteGauges) out.family(gauge.name, gauge.help).add({}, sample.*gauge.value);
    out.family("facility_it_energy_joules_total", "The energy of all nodes.").add({}, sample.it_energy_j);
    out.family("elapsed_seconds", "Simulated time since the start.").add({}, to_seconds(sample.time));
    out.family("pending_pods", "Pods that wait for a node.").add({}, static_cast<double>(sample.pods_pending));
    Family& submitted = out.family("job_submitted_total", "Jobs submitted, by their class in the trace.");
    for (size_t i = 0; i < kClassNames.size(); ++i) {
        submitted.add(labels({{"class", kClassNames[i]}}), static_cast<double>(sample.jobs_submitted[i]));
    }
    out.family("job_completion_seconds", "Simulated time from a job's submission to its completion.")
        .add({}, live.completion_seconds);
    ColumnFamilies(out, "sample_column", live.sample_columns).add(0, {});

    PluginMetrics gathered{out};
    const joulie_metrics plugins{sizeof(joulie_metrics), &gathered, PluginMetrics::add};
    call(live.run.raw().metrics, live.run.raw().context, &plugins);
}

}  // namespace

void write_run_metrics(LiveRun& live, Exposition& out) {
    write_totals(live, out);
    NodeFamilies families(live, out);
    live.each_node([&](Node node) { families.add(node); });
}

}  // namespace joulie::live
