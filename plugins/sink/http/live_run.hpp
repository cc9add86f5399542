// The run as the server's threads share it, with what the sink remembers of it. Every buffer has a limit.
#pragma once

#include <boost/circular_buffer.hpp>
#include <functional>
#include <joulie/host.hpp>
#include <joulie/run.hpp>
#include <mutex>
#include <optional>
#include <unordered_set>

#include "exposition.hpp"
#include "json_writer.hpp"

namespace joulie::live {

/// A copy of a cell that a plugin has published.
struct Cell {
    double number;
    std::optional<std::string> text;
};

/// The columns that plugins publish in one scope.
class Columns {
public:
    Columns(Run run, uint32_t scope);

    const std::vector<std::string>& names() const { return names_; }
    /// With the lock.
    std::vector<Cell> read(uint32_t row) const;
    /// As the map "columns".
    void write(JsonWriter& json, const std::vector<Cell>& cells) const;

private:
    Run run_;
    std::vector<uint32_t> ids_;
    std::vector<std::string> names_;
};

struct SampleRow {
    Sample sample;
    std::vector<Cell> cells;
};

struct JobRow {
    JobRecord record;  ///< Its pointers, and those of `pod`, are no longer valid.
    Pod pod;
    std::string id, node;
    std::vector<Cell> cells;
};

/// What a client was told of a node.
struct Reading {
    double average_w, power_w, gpu_power_w, gpu_cap_w, gpu_utilization;
    DeviceState cpu;
    uint32_t pods;
};

struct EventRow {
    Time time;
    std::string kind, node;
    std::string job_id = {}, actor = {}, action = {}, result = {}, detail = {};
    double value = NAN;
    uint64_t gpu_mask = 0;
    std::optional<Reading> reading = {};
    uint64_t number = 0;  ///< Its place among all events.
};

/// An index of `kActionNames`. A client may send those before `kUnknownAction`, which need only a node and a number.
using Action = uint32_t;
inline constexpr Action kUnknownAction = JOULIE_SET_LABEL;
Action find_action(std::string_view name);
const char* action_name(Action action);

/// The last control that reached a node.
struct LastControl {
    const char* action = "none";
    const char* result = "none";
    Time time = 0;
};

struct NodeHistory {
    LastControl last_control;
    std::array<std::array<uint64_t, kResultNames.size()>, kUnknownAction + 1> controls{};
    std::array<uint64_t, kClassNames.size()> completed{};
};

/// Lockable. Hold the lock to use anything but `run`, `host`, the columns' names and `date`.
class LiveRun {
public:
    LiveRun(Run run, const Settings& settings);

    /// A thread that waits has the lock next, even if the holder asks for it again at once.
    void lock() {
        const std::lock_guard next(turn_);
        run.lock();
    }
    void unlock() const { run.unlock(); }

    /// Without the lock. It takes the lock for a few nodes at a time, so a long report does not hold up controls.
    template <class Visit>
    void each_node(Visit visit) {
        constexpr uint32_t kNodesATurn = 16;
        for (uint32_t index = 0;;) {
            const std::lock_guard lock(*this);
            const Cluster cluster = run.cluster();
            const uint32_t end = std::min(index + kNodesATurn, cluster.size());
            for (; index < end; ++index) visit(cluster.node(index));
            if (index == cluster.size()) return;
        }
    }

    /// The same, or for the one node named `only`.
    template <class Visit>
    void each_node(const std::optional<std::string>& only, Visit visit) {
        if (!only) return each_node(visit);
        const std::lock_guard lock(*this);
        visit(node(*only));
    }

    /// Throws a `Refusal` if there is none.
    Node node(std::string_view name) const;
    Time now() const { return run.cluster().now(); }
    /// The simulated date, as in RFC 3339.
    std::string date(Time time) const;

    NodeHistory& history(uint32_t node);
    JobRow job_row(const JobRecord& job) const;

    void record(const Sample& sample);
    void record(const JobRecord& job);
    void record(const Event& event);
    void record(Node node, const Reading& reading);
    /// Sends a control to the run, and counts it.
    Result control(const Control& control);

    const Run run;
    const Host host;
    const Columns sample_columns, job_columns, node_columns;

    boost::circular_buffer_space_optimized<SampleRow> samples;
    boost::circular_buffer_space_optimized<JobRow> finished_jobs;
    /// Reads of telemetry are apart, so that an agent's polling does not push the other events out.
    boost::circular_buffer_space_optimized<EventRow> events, reads;
    /// If set, these see each row, with the lock.
    std::function<void(const SampleRow&)> on_sample;
    std::function<void(const EventRow&)> on_event;
    Histogram completion_seconds{{1, 2.5, 5, 10, 30, 60, 300, 900, 3600, 4 * 3600, 86400, 7 * 86400}};
    /// Ids of the jobs that came over HTTP and have not ended.
    std::unordered_set<std::string> posted_jobs;

private:
    void keep(EventRow event);
    void count_control(uint32_t node, Action action, Result result, Time time);

    std::mutex turn_;
    std::vector<NodeHistory> nodes_;
    uint64_t event_count_ = 0;
    bool logs_controls_;
    bool controlling_ = false;
};

}  // namespace joulie::live
