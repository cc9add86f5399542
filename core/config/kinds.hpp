// The kinds of plugin that this host knows, and the functions through which it calls each.
#pragma once

#include <joulie/c/plugin.h>

#include <span>
#include <vector>

namespace joulie::core {

/// Any function of a table or of its factory.
using Hook = void (*)();

struct Kind {
    struct Field {
        const char* name;
        size_t offset;
        bool required;
    };

    const char* name;
    const char* id;
    size_t least_size;  ///< That of the table's first version. A later field needs JOULIE_HAS where it is read.
    std::vector<Field> hooks;

    /// Whether a table has every function that the kind requires.
    bool is_complete(const joulie_table& table) const;
    /// Gives the name of the field that holds `hook`, or "" if none does. It is safe in a signal handler.
    const char* name_of(Hook hook, const joulie_table& table) const;
};

extern const Kind kHardware, kPolicy, kClassifier, kScorer, kSource, kInventory, kFacility, kSink, kAllocator, kCluster,
    kCommand, kQueue, kComponent, kSupply, kAnalysis;

std::span<const Kind* const> all_kinds();

}  // namespace joulie::core
