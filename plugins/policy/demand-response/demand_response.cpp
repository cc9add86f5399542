// Holds grid power under a ceiling that ramps down to each event's target, and back up.
#include <algorithm>
#include <utility>

#include "event.hpp"
#include "load.hpp"

namespace joulie::response {
namespace {

constexpr size_t kMaxEvents = 1000;
/// With more events than this, the table has one verdict for all.
constexpr size_t kMaxVerdicts = 10;
/// The ceiling moves at this share of the ramp limit, which leaves the rest to the jobs' own swings.
constexpr double kUsualRamp = 0.5;
/// It falls this fast if the notice is short.
constexpr double kSteepestRamp = 0.95;
/// The ceiling reaches a target so long before it must, so that the caps can settle and be corrected.
constexpr Duration kLead = 20 * kSecond;
constexpr Duration kPlanInterval = 10 * kSecond;
constexpr Duration kRampStep = kSecond;

/// The events that the site has heard of, and that have not ended.
using Known = std::vector<const Event*>;

/// Compares the meter's consecutive readings with the ramp limit.
class RampWatch {
public:
    void read(Time now, double energy_j, double limit_w_per_s) {
        const double length_s = to_seconds(now - read_at_);
        const double power_w = (energy_j - std::exchange(energy_j_, energy_j)) / length_s;
        if (readings_ >= 2) {
            const double ramp_w_per_s = std::abs(power_w - power_w_) / length_s;
            steepest_w_per_s = std::max(steepest_w_per_s, ramp_w_per_s);
            excess.add(ramp_w_per_s, limit_w_per_s, length_s);
        }
        ++readings_;
        read_at_ = now;
        power_w_ = power_w;
    }
    void restart() { readings_ = 0; }

    Excess excess;
    double steepest_w_per_s = 0;

private:
    uint64_t readings_ = 0;
    Time read_at_ = -1;
    double energy_j_ = 0, power_w_ = 0;
};

class DemandResponse : public Policy {
public:
    static void declare(Parameters& parameters) {
        parameters.about(
            "Holds grid power to the utility's target in each event, and gives a verdict on it.\n"
            "It uses a battery first, then caps by priority and sensitivity, and then suspends jobs.");
        Event::declare(parameters.required<List>("events", "The utility's requests; they may overlap").fields());
        parameters.optional<double>("ramp_w_per_s", "The fastest that grid power may fall or rise around an event")
            .unit("W/s")
            .range(1e-3, 1e10);
        parameters.optional<Period>("meter_interval", "10s", "The verdicts go by the mean power of each such span")
            .range(1, 3600);
        parameters.optional<double>("margin_pct", 1.5, "Caps aim this far below the target").unit("%").range(0, 50);
        Load::declare(parameters);
    }

    explicit DemandResponse(const Settings& settings)
        : host_(settings.host()),
          ramp_w_per_s_(settings.get<double>("ramp_w_per_s", INFINITY)),
          meter_interval_(settings.duration("meter_interval")),
          margin_(settings.get<double>("margin_pct") / 100),
          load_(settings),
          column_(host_.add_column(JOULIE_SAMPLE_COLUMN, "grid_target_w", "The target of the events that are on")) {
        if (settings["events"].size() > kMaxEvents) settings["events"].fail("list at most 1,000 events");
        for (const Value entry : settings["events"].items()) {
            events_.emplace_back(entry);
            if (events_.back().end > host_.duration())
                entry.fail("the event ends after the run does; lengthen the scenario's duration");
        }
    }

    void reconcile(const Cluster& cluster, Plan& plan) override {
        const Time now = cluster.now();
        const GridState grid = cluster.grid();
        Time next = kNever;
        double target_w = NAN;
        Known known;
        for (Event& event : events_) {
            event.read_meter(now, grid.grid_energy_j, meter_interval_);
            next = std::min(next, event.next_reading(now, meter_interval_));
            if (now >= event.notice_at && now < event.end) known.push_back(&event);
            if (now >= event.at && now < event.end) target_w = std::fmin(target_w, event.target_w);
        }
        column_.set(0, target_w);
        if (is_active_ || !known.empty()) next = std::min(next, respond(cluster, grid, known, plan));
        plan.call_at(std::min(next, watch_ramp(now, grid)));
    }

    std::string admit(const Cluster& cluster, Pods pods) override {
        if (std::isinf(ceiling_w_) || load_.has_room(cluster, pods, margin_ / 2 * ceiling_w_)) return {};
        has_refused_ = true;
        return "grid power is curtailed";
    }

    void started(const Cluster& cluster, Pods pods, Plan& plan) override {
        if (is_active_) load_.started(cluster, pods, plan);
    }

    void ended(const Cluster& /*cluster*/, const Pod& pod, Plan& /*plan*/) override { load_.forget(pod); }

    void summarize(Time end, Writer& out) override {
        out.list("events", [&] {
            for (const Event& event : events_) out.map("", [&] { event.write(end, out); });
        });
        Excess all;
        double met = 0, uncovered = 0, used_w = 0, allowed_w = 0;
        for (const Event& event : events_) {
            met += event.is_met(end) ? 1 : 0;
            if (event.end > end) {
                ++uncovered;
                host_.warn("the run ended before the " + event.name() + (end > event.at ? " was over" : "") +
                           "; give the scenario a duration");
            }
            if (!event.was_read()) continue;
            all.add(event.excess);
            used_w += event.mean_w();
            allowed_w += event.target_w;
        }
        out.set("events_met", met);
        out.set("events_missed", static_cast<double>(events_.size()) - met);
        out.set("events_not_covered", uncovered);
        out.set("time_over_s", all.time_s);
        if (allowed_w > 0) out.set("used_pct", 100 * used_w / allowed_w);
        out.set("largest_ramp_w_per_s", ramp_.steepest_w_per_s);
        out.set("suspensions", load_.suspensions);
        out.set("suspensions_at_checkpoint", load_.suspensions_at_checkpoint);
        out.map("table_rows", [&] {
            out.set("events_not_covered", "Events not met as the run ended first");
            out.set("used_pct", "Allowed power used in events (%)");
            out.set("largest_ramp_w_per_s", "Steepest ramp around events (W/s)");
            out.set("suspensions", "Jobs suspended for events");
        });
        out.list("limits", [&] { write_limits(all, end, uncovered, out); });
    }

private:
    void write_limits(const Excess& all, Time end, double uncovered, Writer& out) const {
        if (events_.size() > kMaxVerdicts) {
            all.write("curtailment targets", "W", out, uncovered > 0 ? "the run did not cover every event" : "");
        } else {
            for (const Event& event : events_) event.write_limit(end, out);
        }
        if (std::isfinite(ramp_w_per_s_) && std::ranges::any_of(events_, &Event::was_read))
            ramp_.excess.write("ramp limit", "W/s", out);
    }

    /// Gives the highest that grid power may be at `time`, if it is to reach every target at the usual ramp.
    double envelope_w(const Known& known, Time time) const {
        double lowest_w = INFINITY;
        for (const Event* event : known) {
            const double left_s = to_seconds(event->at - kLead - time);
            lowest_w = std::min(lowest_w, event->target_w + (left_s > 0 ? kUsualRamp * ramp_w_per_s_ * left_s : 0));
        }
        return lowest_w;
    }

    /// Gives the ceiling above which the site would feel nothing.
    double unfelt_w(const GridState& grid) const {
        return std::max((load_.demand_w() - grid.generation_w) / (1 - margin_), grid.grid_w);
    }

    void move_ceiling(double wanted_w, double unfelt_w, double length_s) {
        // Above the load, the ceiling may fall at any rate.
        const double from_w = std::min(ceiling_w_, std::max(wanted_w, unfelt_w));
        ceiling_w_ = std::isinf(ramp_w_per_s_) ? wanted_w
                                               : std::clamp(wanted_w, from_w - kSteepestRamp * ramp_w_per_s_ * length_s,
                                                            from_w + kUsualRamp * ramp_w_per_s_ * length_s);
    }

    /// Stored energy is spread over all the time for which the load will be above the ceiling, since a shallow cap
    /// costs less for each watt than a deep one.
    Budget budget_of(const GridState& grid, const Known& known, Time now) const {
        double goal_w = ceiling_w_;
        Time goal_at = now, first_at = known.empty() ? now : kNever, last_end = now;
        for (const Event* event : known) {
            if (event->target_w < goal_w) std::tie(goal_w, goal_at) = std::pair(event->target_w, event->at);
            first_at = std::min(first_at, event->at - kLead);
            last_end = std::max(last_end, event->end);
        }
        const double cut_w = std::max(0.0, load_.demand_w() - grid.generation_w - goal_w);
        const double ramps_s = (first_at > now ? 2 : 1) * cut_w / (kUsualRamp * ramp_w_per_s_);
        const double span_s = to_seconds(last_end - std::max(now, first_at) + kPlanInterval) + ramps_s / 2;
        const double storage_w = std::min(grid.max_storage_w, grid.stored_j / span_s);
        // A battery that covers the whole cut also takes up the errors, so the margin is not needed.
        const double share = storage_w > 0 && storage_w >= cut_w ? 1 : 1 - margin_;
        const double supplied_w = grid.generation_w + storage_w;
        return {share * ceiling_w_ + supplied_w, now + kPlanInterval, share * goal_w + supplied_w, goal_at,
                !known.empty()};
    }

    /// Moves the ceiling, and fits the load under it. It gives the time of the next plan.
    Time respond(const Cluster& cluster, const GridState& grid, const Known& known, Plan& plan) {
        const Time now = cluster.now();
        load_.observe(cluster);
        const double before_w = ceiling_w_;
        move_ceiling(envelope_w(known, now), unfelt_w(grid),
                     to_seconds(std::min(kRampStep, now - std::exchange(planned_at_, now))));
        const Time checkpoint_end = load_.hold(cluster, budget_of(grid, known, now), plan);

        // It is over once the ceiling holds back neither a job nor a battery that charges.
        const bool is_free = !load_.is_held() && ceiling_w_ > std::max(unfelt_w(grid), grid.grid_w + 2 * rise_w());
        is_active_ = !known.empty() || !is_free;
        if (!is_active_) ceiling_w_ = INFINITY;
        plan.limit_grid(ceiling_w_);
        if (std::exchange(has_refused_, false)) plan.retry();
        if (!is_active_) return kNever;

        const bool is_near = envelope_w(known, now + kPlanInterval + meter_interval_) < unfelt_w(grid);
        if (is_near || load_.is_held() || known.empty()) watch_until_ = now + kPlanInterval + 2 * meter_interval_;
        const double coming_w = envelope_w(known, now + kPlanInterval);
        const bool moves = ceiling_w_ != before_w || ceiling_w_ != coming_w;
        if (moves && std::min(coming_w, ceiling_w_) < unfelt_w(grid) + 2 * rise_w()) moved_at_ = now;
        return std::min(checkpoint_end, now + (now - moved_at_ < kPlanInterval ? kRampStep : kPlanInterval));
    }

    /// Gives how far the ceiling rises in one step.
    double rise_w() const { return std::isinf(ramp_w_per_s_) ? 0 : kUsualRamp * ramp_w_per_s_ * to_seconds(kRampStep); }

    /// Reads the meter from just before the ceiling meets the load until just after it has left it, and gives the time
    /// of its next reading.
    Time watch_ramp(Time now, const GridState& grid) {
        if (now < watch_until_ && next_reading_ == kNever) {
            ramp_.restart();
            next_reading_ = now;
        }
        if (now != next_reading_) return next_reading_;
        ramp_.read(now, grid.grid_energy_j, ramp_w_per_s_);
        next_reading_ = now < watch_until_ ? now + meter_interval_ : kNever;
        return next_reading_;
    }

    Host host_;
    double ramp_w_per_s_;
    Duration meter_interval_;
    double margin_;
    Load load_;
    Column column_;
    std::vector<Event> events_;

    bool is_active_ = false;  ///< It is so from a notice until the recovery.
    bool has_refused_ = false;
    double ceiling_w_ = INFINITY;
    Time planned_at_ = -kRampStep, moved_at_ = 0;
    RampWatch ramp_;
    Time next_reading_ = kNever, watch_until_ = 0;
};

}  // namespace
}  // namespace joulie::response

JOULIE_PLUGIN("demand-response", "1.0.0", joulie::response::DemandResponse)
