/* Analysis: what a study's runs show when they are set side by side. The key `analysis` of defaults.yaml names the one
 * that the host asks, once the runs have ended. */
#pragma once

#include "plugin.h"

#define JOULIE_ANALYSIS_ID "joulie.analysis/1"

typedef struct joulie_analysis {
    uint32_t size;
    const joulie_factory* factory;

    /* `summary` is what summary.json is to hold, with its runs in order of sweep point, seed and variant. The keys
     * that this writes are added to it. A summary that has the key `shard` holds only some of its study's runs. */
    joulie_status (*analyse)(void* self, const joulie_value* summary, const joulie_writer* out,
                             const joulie_error* error);

    /* The lines that the host prints for a summary that has those keys. They live until the next call. */
    joulie_status (*describe)(void* self, const joulie_value* summary, const char** text, const joulie_error* error);
} joulie_analysis;
