#include "config/kinds.hpp"

#include <joulie/c/allocator.h>
#include <joulie/c/analysis.h>
#include <joulie/c/classifier.h>
#include <joulie/c/cluster_backend.h>
#include <joulie/c/command.h>
#include <joulie/c/component.h>
#include <joulie/c/facility.h>
#include <joulie/c/hardware.h>
#include <joulie/c/inventory.h>
#include <joulie/c/policy.h>
#include <joulie/c/queue.h>
#include <joulie/c/scorer.h>
#include <joulie/c/sink.h>
#include <joulie/c/source.h>
#include <joulie/c/supply.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace joulie::core {
namespace {

/// Null also if the table is too old to have the field.
Hook hook_at(const joulie_table& table, size_t offset) {
    Hook hook = nullptr;
    if (offset + sizeof hook <= table.size)
        std::memcpy(&hook, reinterpret_cast<const char*>(&table) + offset, sizeof hook);
    return hook;
}

}  // namespace

// clang-format off
#define HOOK(table, name) {#name, offsetof(joulie_##table, name), false}
#define REQUIRED(table, name) {#name, offsetof(joulie_##table, name), true}
#define UP_TO(table, last) (offsetof(joulie_##table, last) + sizeof(Hook))

const Kind kHardware{"hardware", JOULIE_HARDWARE_ID, UP_TO(hardware, evaluate),
    {REQUIRED(hardware, names), REQUIRED(hardware, open), REQUIRED(hardware, evaluate), HOOK(hardware, server)}};
const Kind kPolicy{"policy", JOULIE_POLICY_ID, UP_TO(policy, power_changed),
    {HOOK(policy, start), REQUIRED(policy, reconcile), HOOK(policy, hold), HOOK(policy, filter), HOOK(policy, admit),
     HOOK(policy, started), HOOK(policy, ended), HOOK(policy, power_changed), HOOK(policy, check_job)}};
const Kind kClassifier{"classifier", JOULIE_CLASSIFIER_ID, UP_TO(classifier, classify),
    {REQUIRED(classifier, classify)}};
const Kind kScorer{"scorer", JOULIE_SCORER_ID, UP_TO(scorer, explain),
    {HOOK(scorer, filter), REQUIRED(scorer, score), HOOK(scorer, explain), HOOK(scorer, choose_gpus),
     HOOK(scorer, find_best)}};
const Kind kSource{"source", JOULIE_SOURCE_ID, UP_TO(source, skipped), {REQUIRED(source, next)}};
const Kind kInventory{"inventory", JOULIE_INVENTORY_ID, UP_TO(inventory, nodes), {REQUIRED(inventory, nodes)}};
const Kind kFacility{"facility", JOULIE_FACILITY_ID, UP_TO(facility, step), {REQUIRED(facility, step)}};
const Kind kSink{"sink", JOULIE_SINK_ID, UP_TO(sink, conclude),
    {HOOK(sink, start), HOOK(sink, sample), HOOK(sink, job), HOOK(sink, event), HOOK(sink, finish),
     HOOK(sink, conclude), HOOK(sink, flush)}};
const Kind kAllocator{"allocator", JOULIE_ALLOCATOR_ID, UP_TO(allocator, preempt),
    {REQUIRED(allocator, claim), HOOK(allocator, filter), HOOK(allocator, bind), HOOK(allocator, unbind),
     REQUIRED(allocator, share), HOOK(allocator, preempt)}};
const Kind kCluster{"cluster", JOULIE_CLUSTER_ID, UP_TO(cluster_backend, finish),
    {HOOK(cluster_backend, start), HOOK(cluster_backend, arrive), REQUIRED(cluster_backend, sync),
     HOOK(cluster_backend, ended), HOOK(cluster_backend, cap_wanted), HOOK(cluster_backend, finish)}};
const Kind kCommand{"command", JOULIE_COMMAND_ID, UP_TO(command, run), {REQUIRED(command, run)}};
const Kind kQueue{"queue", JOULIE_QUEUE_ID, UP_TO(queue, left),
    {REQUIRED(queue, push), REQUIRED(queue, schedule), HOOK(queue, left)}};
const Kind kComponent{"component", JOULIE_COMPONENT_ID, UP_TO(component, power), {REQUIRED(component, power)}};
const Kind kSupply{"supply", JOULIE_SUPPLY_ID, UP_TO(supply, step), {REQUIRED(supply, step)}};
const Kind kAnalysis{"analysis", JOULIE_ANALYSIS_ID, UP_TO(analysis, describe),
    {REQUIRED(analysis, analyse), REQUIRED(analysis, describe)}};

#undef HOOK
#undef REQUIRED
#undef UP_TO
// clang-format on

bool Kind::is_complete(const joulie_table& table) const {
    const auto lacks = [&](const Field& field) { return field.required && hook_at(table, field.offset) == nullptr; };
    return table.size >= least_size && std::ranges::none_of(hooks, lacks);
}

const char* Kind::name_of(Hook hook, const joulie_table& table) const {
    if (hook == nullptr) return "";
    const joulie_factory& factory = *table.factory;
    if (hook == reinterpret_cast<Hook>(factory.create)) return "create";
    if (hook == reinterpret_cast<Hook>(factory.destroy)) return "destroy";
    if (hook == reinterpret_cast<Hook>(factory.summarize)) return "summarize";
    if (hook == reinterpret_cast<Hook>(factory.metrics)) return "metrics";
    for (const Field& field : hooks) {
        if (hook_at(table, field.offset) == hook) return field.name;
    }
    return "";
}

std::span<const Kind* const> all_kinds() {
    static constexpr std::array kAll{&kHardware, &kComponent, &kPolicy,    &kClassifier, &kScorer,
                                     &kQueue,    &kSource,    &kInventory, &kFacility,   &kSupply,
                                     &kSink,     &kAllocator, &kCluster,   &kAnalysis,   &kCommand};
    return kAll;
}

}  // namespace joulie::core
