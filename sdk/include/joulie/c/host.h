/* What the host does for any instance. Valid from `create` until `destroy` returns. */
#pragma once

#include "value.h"

enum { JOULIE_LOG_INFO, JOULIE_LOG_WARNING, JOULIE_LOG_DEBUG };

/* A column's rows: the one current sample (row 0), pods (by slot) or nodes (by index). */
enum { JOULIE_SAMPLE_COLUMN, JOULIE_JOB_COLUMN, JOULIE_NODE_COLUMN };

/* An object that the runs of a study share. They read it from several threads, so it never changes. It outlives the
 * instance that made it, so it points to nothing of that instance, its settings, its host or its parsed documents. */
typedef struct joulie_shared {
    void* object;
    uint64_t bytes; /* about how much it holds, in memory and in temporary files */
    void (*destroy)(void* object);
} joulie_shared;

typedef struct joulie_host {
    uint32_t size;
    void* context;
    const char* plugin_dir; /* the folder of the plugin's shared object, for its data files */
    double start_unix_s;    /* the date of time zero */
    joulie_time duration;   /* JOULIE_NEVER if the scenario sets none */

    /* The seed of the stream for this purpose: the same in every variant, and different for each seed. */
    uint64_t (*random_seed)(void* context, const char* purpose);

    /* [any thread] To standard error, under the plugin's name. A repeated note or warning shows once.
     * JOULIE_LOG_DEBUG shows only under --log-level debug. */
    void (*log)(void* context, uint32_t level, const char* message);

    /* [any thread] Parses YAML or JSON into a list of its documents: the file `path` if `text` is NULL, else
     * `text`, which messages call `path`. The list lives until `release` or `destroy`. */
    joulie_status (*parse)(void* context, const char* path, const char* text, const joulie_value** documents,
                           const joulie_error* error);
    void (*release)(void* context, const joulie_value* documents);

    /* [in create] Publishes a column, which sinks show. A cell keeps its value until it is set again. */
    uint32_t (*add_column)(void* context, uint32_t scope, const char* name, const char* help);
    void (*set_number)(void* context, uint32_t column, uint32_t row, double value);
    void (*set_text)(void* context, uint32_t column, uint32_t row, const char* value);

    /* Publishes an event at the current time. `node` may be JOULIE_NONE and `job_id` NULL. */
    void (*event)(void* context, const char* kind, uint32_t node, const char* job_id, const char* detail);

    const char* const* plugin_path; /* the folders that the host searches for plugins, ending in NULL */

    /* 0 while no sink takes events, so that their text need not be made. */
    int32_t (*wants_events)(void* context);

    const void* reserved[2]; /* NULL */

    /* [in create] Shows the bytes at `offset` of an input file, exactly as they were read. The host hashes every input
     * and watches it for changes. It cannot read a pipe a second time, and it knows of no file that an input includes.
     */
    void (*show_input)(void* context, const char* path, uint64_t offset, const char* bytes, uint64_t count);

    /* [any thread] 0 unless debug messages show, so that their text need not be made. */
    int32_t (*wants_debug)(void* context);

    /* [in create; NULL if no other run could use it] Gives the object that an instance of this plugin has made under
     * `key`, or else calls `make` while the other runs that want it wait. It lives at least until `destroy` returns.
     * `key` must state all that the object depends on, apart from what its files hold. The inputs that `make` shows or
     * parses count as inputs of every run that gets the object. */
    joulie_status (*share)(void* context, const char* key, joulie_status (*make)(void* maker, joulie_shared* made),
                           void* maker, const void** object, const joulie_error* error);
} joulie_host;
