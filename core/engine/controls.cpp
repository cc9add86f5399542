#include "engine/controls.hpp"

#include <joulie/cluster.hpp>

namespace joulie::core {

void Controls::add_node() {
    first_devices_.push_back(first_devices_.back() + 1 + table_.spec(table_.size() - 1).info.gpu_count);
    nodes_.push_back({table_.now()});
}

Outcome Controls::cap(const std::string& writer, const Control& control, uint32_t first, uint32_t last) {
    if (!(control.value > 0)) return {Result::kInvalid};
    const PartModel& model = physics_.node(control.node).type().model(first);
    Outcome outcome;
    const bool lifts = control.value == kNoCap;
    const double cap_w = lifts ? control.value : std::clamp(control.value, model.part.min_cap_w, model.part.max_cap_w);
    outcome.value = lifts ? model.default_cap_w : cap_w;
    Limits* own = held_by(writer, control.node);
    for (uint32_t device = first; device <= last; ++device) {
        if (device > 0) outcome.gpu_mask |= uint64_t{1} << (device - 1);
        if (std::exchange(own[device].cap_w, cap_w) == cap_w) continue;
        outcome.changed = true;
        const double lowest = tightest(control.node, device).cap_w;
        has_limited_a_cpu_ |= device == 0 && lowest < model.part.max_w;
        physics_.set_cap(control.node, device, lowest == kNoCap ? model.default_cap_w : lowest);
    }
    return outcome;
}

Outcome Controls::throttle(const std::string& writer, const Control& control, uint32_t first, uint32_t last) {
    if (std::isnan(control.value)) return {Result::kInvalid};
    const double least_pct = first == 0 ? 0 : 100 * physics_.node(control.node).type().gpu->part.min_frequency;
    Outcome outcome{.value = std::clamp(control.value, least_pct, 100.0)};
    const double throttle = first == 0 ? outcome.value / 100 : 1 - outcome.value / 100;
    Limits* own = held_by(writer, control.node);
    for (uint32_t device = first; device <= last; ++device) {
        if (device > 0) outcome.gpu_mask |= uint64_t{1} << (device - 1);
        outcome.changed |= std::exchange(own[device].throttle, throttle) != throttle;
        const double deepest = tightest(control.node, device).throttle;
        has_limited_a_cpu_ |= device == 0 && deepest > 0;
        physics_.set_throttle(control.node, device, deepest);
    }
    return outcome;
}

Outcome Controls::set_power_state(uint32_t node, uint8_t state) {
    if (table_.power_state[node] == state) return {};
    settle(node);
    if (state == JOULIE_DOWN || table_.power_state[node] == JOULIE_DOWN) ++failures_and_repairs_;
    physics_.set_power_state(node, state);
    return {Result::kApplied, true};
}

Controls::Limits* Controls::held_by(const std::string& writer, uint32_t node) {
    const auto found = std::ranges::find(held_, &writer, &Held::writer);
    Held& own = found != held_.end() ? *found : held_.emplace_back(Held{&writer});
    for (Held& held : held_) held.devices.resize(first_devices_.back());
    return &own.devices[first_devices_[node]];
}

Controls::Limits Controls::tightest(uint32_t node, uint32_t device) const {
    Limits result;
    for (const Held& held : held_) {
        const Limits& limits = held.devices[first_devices_[node] + device];
        result = {std::min(result.cap_w, limits.cap_w), std::max(result.throttle, limits.throttle)};
    }
    return result;
}

Outcome Controls::set_label(const std::string& writer, const Control& control) {
    const std::string key(or_empty(control.label));
    if (key.empty()) return {Result::kInvalid};
    if (key != factory_.profile_label()) return {Result::kApplied, relabel(control.node, key, control.text)};
    const auto* profile = std::ranges::find(kProfileNames, or_empty(control.text));
    if (profile == kProfileNames.end()) return {Result::kInvalid};
    set_profile(writer, control.node, static_cast<uint32_t>(profile - kProfileNames.begin()), control.reason);
    return {};
}

bool Controls::relabel(uint32_t node, const std::string& key, const char* value) {
    const bool changed = factory_.set_label(node, key, value);
    if (changed) constraints_.label_changed(node, key);
    table_.on_opened(node);
    return changed;
}

void Controls::set_profile(const std::string& writer, uint32_t node, uint32_t profile, const char* reason) {
    environment_.check_node(node);
    if (profile >= kProfileNames.size()) throw std::runtime_error("set a profile that does not exist");
    if (table_.profile[node] == profile) return;
    settle(node);
    table_.profile[node] = static_cast<uint8_t>(profile);
    ++table_.view.twin_version;
    // A draining node is labelled eco already, or pods that avoid eco nodes would keep it from draining.
    relabel(node, factory_.profile_label(), kProfileNames[std::min<uint32_t>(profile, JOULIE_PROFILE_ECO)]);
    environment_.publish(
        {.kind = "profile", .actor = writer.c_str(), .node = node, .detail = reason, .action = kProfileNames[profile]});
}

void Controls::settle(uint32_t node) {
    joulie_node_state state{};
    read(node, state);
    std::ranges::copy(state.time_in_profile, nodes_[node].in_profile.begin());
    nodes_[node].asleep = state.time_asleep;
    nodes_[node].since = table_.now();
}

void Controls::read(uint32_t node, joulie_node_state& out) const {
    const Duration elapsed = table_.now() - nodes_[node].since;
    std::ranges::copy(nodes_[node].in_profile, out.time_in_profile);
    out.time_in_profile[table_.profile[node]] += elapsed;
    out.time_asleep = nodes_[node].asleep + (table_.power_state[node] == JOULIE_ASLEEP ? elapsed : 0);
}

}  // namespace joulie::core
