#include "plugin/hooks.hpp"

#include <joulie/c/allocator.h>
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

#include <array>
#include <cstring>

namespace joulie::core {
namespace {

struct Field {
    const Kind* kind;
    size_t offset;
    const char* name;
};

// clang-format off
#define HOOK(kind, table, name) Field{&(kind), offsetof(joulie_##table, name), #name}
constexpr std::array kFields{
    HOOK(kAllocator, allocator, claim), HOOK(kAllocator, allocator, filter),
    HOOK(kAllocator, allocator, bind), HOOK(kAllocator, allocator, unbind),
    HOOK(kAllocator, allocator, share), HOOK(kAllocator, allocator, preempt),
    HOOK(kClassifier, classifier, classify),
    HOOK(kCluster, cluster_backend, start), HOOK(kCluster, cluster_backend, arrive),
    HOOK(kCluster, cluster_backend, sync), HOOK(kCluster, cluster_backend, ended),
    HOOK(kCluster, cluster_backend, cap_wanted), HOOK(kCluster, cluster_backend, finish),
    HOOK(kCommand, command, run),
    HOOK(kComponent, component, power),
    HOOK(kFacility, facility, step),
    HOOK(kHardware, hardware, names), HOOK(kHardware, hardware, open),
    HOOK(kHardware, hardware, evaluate), HOOK(kHardware, hardware, server),
    HOOK(kInventory, inventory, nodes),
    HOOK(kPolicy, policy, start), HOOK(kPolicy, policy, reconcile),
    HOOK(kPolicy, policy, hold), HOOK(kPolicy, policy, filter),
    HOOK(kPolicy, policy, admit), HOOK(kPolicy, policy, started),
    HOOK(kPolicy, policy, ended), HOOK(kPolicy, policy, power_changed),
    HOOK(kPolicy, policy, check_job),
    HOOK(kQueue, queue, push), HOOK(kQueue, queue, schedule),
    HOOK(kQueue, queue, left),
    HOOK(kScorer, scorer, filter), HOOK(kScorer, scorer, score),
    HOOK(kScorer, scorer, explain), HOOK(kScorer, scorer, choose_gpus),
    HOOK(kScorer, scorer, find_best),
    HOOK(kSink, sink, start), HOOK(kSink, sink, sample),
    HOOK(kSink, sink, job), HOOK(kSink, sink, event),
    HOOK(kSink, sink, finish), HOOK(kSink, sink, conclude),
    HOOK(kSink, sink, flush),
    HOOK(kSource, source, next),
    HOOK(kSupply, supply, step),
};
#undef HOOK
// clang-format on

}  // namespace

const char* name_of(Hook hook, const Kind& kind, const joulie_table& table) {
    if (hook == nullptr) return "";
    const joulie_factory& factory = *table.factory;
    if (hook == reinterpret_cast<Hook>(factory.create)) return "create";
    if (hook == reinterpret_cast<Hook>(factory.destroy)) return "destroy";
    if (hook == reinterpret_cast<Hook>(factory.summarize)) return "summarize";
    if (hook == reinterpret_cast<Hook>(factory.metrics)) return "metrics";
    for (const Field& field : kFields) {
        if (field.kind != &kind || field.offset + sizeof hook > table.size) continue;
        if (std::memcmp(reinterpret_cast<const char*>(&table) + field.offset, &hook, sizeof hook) == 0)
            return field.name;
    }
    return "";
}

}  // namespace joulie::core
