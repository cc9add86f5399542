#include "engine/actions.hpp"

namespace joulie::core {
namespace {

Result applied_if(bool holds) { return holds ? Result::kApplied : Result::kBlocked; }

bool is_running(const PodState* pod) { return pod != nullptr && pod->status == PodStatus::kRunning; }

/// A service follows its own load curve, so only a batch job can be suspended or given a load.
bool is_running_batch_job(const PodState* pod) { return is_running(pod) && !pod->service; }

bool is_share(double value) { return value >= 0 && value <= 1; }

}  // namespace

Actions::Actions(const Environment& environment, SimulatedCluster& cluster, Lifecycle& lifecycle)
    : environment_(environment),
      cluster_(cluster),
      lifecycle_(lifecycle),
      timer_(cluster.events, Stage::kActions, [this] { carry_out_deferred(); }) {}

const Actions::Action& Actions::action(uint32_t number) {
    static constexpr auto kHas = [](const Actions& self, const Order& order, uint32_t control) {
        return applied_if((self.cluster_.physics.node(order.control.node).type().info.controls & control) != 0);
    };
    static constexpr auto kState = [](const Actions& self, const Order& order) {
        return self.cluster_.table.power_state[order.control.node];
    };
    static constexpr auto kEnter = [](Actions& self, const Order& order, uint8_t from, uint8_t to) {
        return kState(self, order) == from ? self.cluster_.controls.set_power_state(order.control.node, to) : Outcome{};
    };
    static constexpr auto kSetSuspended = [](Actions& self, const Order& order, bool suspended) {
        const bool changes = (order.pod->view.suspended != 0) != suspended;
        self.lifecycle_.set_suspended(*order.pod, suspended);
        return Outcome{Result::kApplied, changes};
    };
    static constexpr auto kAlways = [](const Actions& /*self*/, const Order& /*order*/) { return Result::kApplied; };
    static constexpr auto kOnBatchJob = [](const Actions& /*self*/, const Order& order) {
        return is_share(order.control.value) ? applied_if(is_running_batch_job(order.pod)) : Result::kInvalid;
    };

    static constexpr auto kTable = [] {
        std::array<Action, kActionNames.size()> table{};
        table[JOULIE_SET_CPU_CAP] = {
            [](const Actions& self, const Order& order) { return kHas(self, order, JOULIE_HAS_RAPL); },
            [](Actions& self, const Order& order) {
                return self.cluster_.controls.cap(*order.writer, order.control, 0, 0);
            }};
        table[JOULIE_SET_THROTTLE] = {
            [](const Actions& self, const Order& order) { return kHas(self, order, JOULIE_HAS_DVFS); },
            [](Actions& self, const Order& order) {
                return self.cluster_.controls.throttle(*order.writer, order.control, 0, 0);
            }};
        table[JOULIE_SET_GPU_CAP] = {
            [](const Actions& self, const Order& order) { return kHas(self, order, JOULIE_HAS_GPU_CAP); },
            [](Actions& self, const Order& order) { return self.limit_gpus(order); }};
        table[JOULIE_SET_GPU_CLOCK] = {
            [](const Actions& self, const Order& order) { return kHas(self, order, JOULIE_HAS_GPU_CLOCK); },
            [](Actions& self, const Order& order) { return self.limit_gpus(order); }};
        table[JOULIE_SLEEP] = {[](const Actions& self, const Order& order) {
                                   return applied_if(self.cluster_.table.pods[order.control.node] == 0 &&
                                                     kState(self, order) != JOULIE_DOWN);
                               },
                               [](Actions& self, const Order& order) {
                                   return self.cluster_.controls.set_power_state(order.control.node, JOULIE_ASLEEP);
                               }};
        table[JOULIE_WAKE] = {
            [](const Actions& self, const Order& order) { return applied_if(kState(self, order) != JOULIE_DOWN); },
            [](Actions& self, const Order& order) { return kEnter(self, order, JOULIE_ASLEEP, JOULIE_WAKING); }};
        table[JOULIE_FAIL] = {[](const Actions& self, const Order& /*order*/) { return applied_if(self.may_evict); },
                              [](Actions& self, const Order& order) { return self.fail(order); }, true};
        table[JOULIE_REPAIR] = {
            kAlways, [](Actions& self, const Order& order) { return kEnter(self, order, JOULIE_DOWN, JOULIE_AWAKE); },
            true};
        table[JOULIE_SET_LABEL] = {kAlways, [](Actions& self, const Order& order) {
                                       return self.cluster_.controls.set_label(*order.writer, order.control);
                                   }};
        table[JOULIE_SUSPEND] = {
            kOnBatchJob, [](Actions& self, const Order& order) { return kSetSuspended(self, order, true); }, true};
        table[JOULIE_RESUME] = {
            kOnBatchJob, [](Actions& self, const Order& order) { return kSetSuspended(self, order, false); }, true};
        table[JOULIE_EVICT] = {
            [](const Actions& self, const Order& order) {
                return is_share(order.control.value) ? applied_if(self.may_evict && is_running(order.pod))
                                                     : Result::kInvalid;
            },
            [](Actions& self, const Order& order) { return self.evict(order, *order.pod, order.control.value); }, true};
        table[JOULIE_SET_CPU_UTILIZATION] = {kOnBatchJob, [](Actions& self, const Order& order) {
                                                 return self.set_utilization(order, &JobPhase::cpu_utilization);
                                             }};
        table[JOULIE_SET_GPU_UTILIZATION] = {kOnBatchJob, [](Actions& self, const Order& order) {
                                                 return self.set_utilization(order, &JobPhase::gpu_utilization);
                                             }};
        table[JOULIE_FINISH] = {
            [](const Actions& /*self*/, const Order& order) {
                return applied_if(is_running_batch_job(order.pod) && order.pod->view.service != nullptr);
            },
            [](Actions& self, const Order& order) {
                for (Progress* work : {&order.pod->cpu, &order.pod->gpu})
                    *work = {.end = self.cluster_.now(), .done = false};
                self.cluster_.physics.load_changed(*order.pod);
                return Outcome{Result::kApplied, true};
            },
            true};
        return table;
    }();
    return kTable[number];
}

Result Actions::apply(const std::string& writer, const Control& given) {
    Order order{&writer, completed(given, make_control(0, JOULIE_NONE)), nullptr};
    if (order.control.action >= kActionNames.size()) return Result::kInvalid;
    if (acts_on_pod(order.control.action)) {
        order.pod = cluster_.pods.find(order.control.pod);
        if (order.pod == nullptr) return Result::kInvalid;
        order.control.node = order.pod->view.node;
    } else if (order.control.node >= cluster_.table.size()) {
        return Result::kInvalid;
    }
    const Action& kind = action(order.control.action);
    if (!kind.is_deferred || kind.judge(*this, order) != Result::kApplied) return carry_out(order);
    deferred_.push_back(
        {order, std::string(or_empty(order.control.reason)), order.pod != nullptr ? order.pod->sequence : 0});
    timer_.at = cluster_.now();
    return Result::kApplied;
}

uint32_t Actions::apply_for(Instance& plugin, const Control& given) {
    Result result = Result::kInvalid;
    plugin.handle_callback([&] {
        result = divert && divert(plugin.name(), given) ? Result::kApplied : apply(plugin.name(), given);
        if (result != Result::kInvalid) return;
        if (given.action >= kActionNames.size())
            throw std::runtime_error(fmt::format("sent the unknown action {}", given.action));
        const char* name = kActionNames[given.action];
        if (acts_on_pod(given.action))
            throw std::runtime_error(fmt::format(
                "sent {} with the value {}; it needs a live pod, and a value from 0 to 1", name, given.value));
        environment_.check_node(given.node);
        const char* node = cluster_.table.view.nodes[given.node]->name;
        if (given.action == JOULIE_SET_LABEL)
            throw std::runtime_error(
                fmt::format("sent {} to {} with no label, or with a profile that does not exist", name, node));
        throw std::runtime_error(
            fmt::format("sent {} with the value {} to {}; a cap must be above 0, and no value may be NaN", name,
                        given.value, node));
    });
    return static_cast<uint32_t>(result);
}

Result Actions::carry_out(const Order& order) {
    const Control& control = order.control;
    const Action& kind = action(control.action);
    const Result verdict = kind.judge(*this, order);
    const Outcome outcome = verdict == Result::kApplied ? kind.run(*this, order) : Outcome{verdict};
    if (outcome.changed || outcome.result != Result::kApplied) {
        environment_.publish({"control", order.writer->c_str(), control.node,
                              order.pod != nullptr ? order.pod->view.id : nullptr, control.reason, outcome.gpu_mask,
                              kActionNames[control.action], kResultNames[static_cast<size_t>(outcome.result)],
                              outcome.value});
    }
    return outcome.result;
}

void Actions::carry_out_deferred() {
    for (auto& [order, reason, sequence] : std::exchange(deferred_, {})) {
        // An earlier order may have taken the pod's whole gang off its nodes.
        if (order.pod != nullptr && (order.pod->sequence != sequence || !is_running(order.pod))) continue;
        order.control.reason = reason.c_str();
        carry_out(order);
    }
    cluster_.physics.flush();
}

Outcome Actions::limit_gpus(const Order& order) {
    const Control& control = order.control;
    const uint32_t count = cluster_.physics.node(control.node).gpu_count;
    const auto limit = control.action == JOULIE_SET_GPU_CAP ? &Controls::cap : &Controls::throttle;
    if (control.device == JOULIE_ALL_GPUS) return (cluster_.controls.*limit)(*order.writer, control, 1, count);
    const auto gpu = static_cast<uint32_t>(control.device);
    return gpu < count ? (cluster_.controls.*limit)(*order.writer, control, 1 + gpu, 1 + gpu)
                       : Outcome{Result::kBlocked};
}

Outcome Actions::fail(const Order& order) {
    const uint32_t node = order.control.node;
    const auto& running = cluster_.physics.node(node).pods;
    const Outcome outcome = cluster_.controls.set_power_state(node, JOULIE_DOWN);
    while (!running.empty()) evict(order, *running.front().pod, 0);
    return outcome;
}

Outcome Actions::evict(const Order& order, const PodState& pod, double kept_share) {
    const std::string reason = order.control.action == JOULIE_FAIL ? "its node failed" : order.control.reason;
    const Duration delay = pod.view.start == cluster_.now() ? Lifecycle::kRequeueDelay : 0;
    lifecycle_.evict(pod, {*order.writer, reason, kept_share, delay});
    return {Result::kApplied, true, kept_share};
}

Outcome Actions::set_utilization(const Order& order, double JobPhase::*share) {
    cluster_.physics.release(order.control.node);
    JobPhase phase = order.pod->phase;
    const bool changes = std::exchange(phase.*share, order.control.value) != order.control.value;
    order.pod->set_phase(phase);
    cluster_.physics.load_changed(*order.pod);
    return {Result::kApplied, changes, order.control.value};
}

}  // namespace joulie::core
