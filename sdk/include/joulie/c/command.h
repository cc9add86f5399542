/* Command: a subcommand with the plugin's name. The host parses its command line: the parameter `mean_gap`
 * is the option --mean-gap or -mean-gap, a bool is a switch, and a list is an option that may repeat. */
#pragma once

#include "run.h"
#include "source.h"

#define JOULIE_COMMAND_ID "joulie.command/1"

/* Both lists hold "PATH=VALUE" as --set takes it, end in NULL, and may be NULL. */
typedef struct joulie_run_request {
    uint32_t size;
    const char* scenario;         /* a file; NULL starts from a cluster with no nodes */
    const char* const* sets;      /* applied to the file */
    const char* variant;          /* NULL: the first */
    const char* const* overrides; /* applied once the variant and the defaults are */
    const char* out;              /* the results folder; NULL: the default for the scenario's name */
} joulie_run_request;

/* The lists end in NULL, and may be NULL. A point is a list of "PATH=VALUE", which is applied after `sets`. */
typedef struct joulie_study_request {
    uint32_t size;
    uint32_t threads; /* 0: one for each processor */
    const char* scenario;
    const char* const* sets;
    const char* const* const* points; /* NULL: one point that changes nothing, whose results can be published */
    const char* const* variants;      /* those to run; NULL: all */
    const char* seeds;                /* as --seeds takes them; NULL: the scenario's */
    const char* out;                  /* NULL: a default. The first request chooses the folder for all */
} joulie_study_request;

/* What is still open when `run` returns is closed. Its results are discarded, but if `run` fails its rows are kept. */
typedef struct joulie_command_host {
    uint32_t size;
    void* context;

    /* [any thread] Other than 0 once SIGINT, SIGTERM or SIGHUP has come. A command that never asks is ended by them. */
    int32_t (*interrupted)(void* context);

    /* The variant as it would run, with every default filled in. It lives until `run` returns. */
    joulie_status (*resolve)(void* context, const joulie_run_request* request, const joulie_value** scenario,
                             const joulie_error* error);

    /* A live run, with its sinks started, that has played time zero. */
    joulie_status (*open_run)(void* context, const joulie_run_request* request, const joulie_run** run,
                              const joulie_error* error);
    /* Without the lock: ends the run where it stands, writes its results and prints its table. */
    joulie_status (*finish_run)(void* context, const joulie_run* run, const joulie_error* error);

    /* An instance of a source, from YAML or JSON like that of an entry under `workloads`. */
    joulie_status (*open_source)(void* context, const char* entry, uint64_t seed, const joulie_source** table,
                                 void** instance, const joulie_error* error);

    /* Keeps other processes from changing a folder of published results until `run` returns. Call it before reading. */
    joulie_status (*hold_results)(void* context, const char* folder, const joulie_error* error);
    /* Adds a file to the top of a held folder, whole or not at all. It replaces no file but a result, and a later run
     * replaces it with the rest. */
    joulie_status (*add_result)(void* context, const char* folder, const char* name, const char* bytes, uint64_t count,
                                const joulie_error* error);

    /* As `resolve`, but it gives the whole scenario, with its variants. */
    joulie_status (*resolve_study)(void* context, const joulie_study_request* request, const joulie_value** scenario,
                                   const joulie_error* error);
    /* Runs all points side by side, and gives a list that lives until the next call. For each point it has what
     * summary.json would hold, and `rows`: for each of its runs, a map of the numbers that runs.csv would have. A run
     * that fails is among the point's `failures`. A run that an earlier list of points had is not played again. */
    joulie_status (*run_study)(void* context, const joulie_study_request* request, const joulie_value** summaries,
                               const joulie_error* error);
    /* Publishes the last study, which must have had no `points`, and prints nothing. Its summary gains `json` under
     * the command's name. Gives the folder. */
    joulie_status (*publish_study)(void* context, const char* json, const char** folder, const joulie_error* error);

    /* What the host knows of "kinds", "scenario", "plugins", "parts" or "prefix". It lives until `run` returns. */
    joulie_status (*describe)(void* context, const char* topic, const joulie_value** description,
                              const joulie_error* error);

    /* Begins results for the folder `out` from runs that have been played already. The runs' folders go into `staging`.
     * The keys of summary.json go into `summary`, up to its `runs` and `failures`. Both live until they are published.
     */
    joulie_status (*open_results)(void* context, const char* out, const char** staging, const joulie_writer** summary,
                                  const joulie_error* error);
    /* Ends them as the command `run` does: compares the runs, publishes all, and prints the table. `scenario` is a
     * resolved one, such as a results folder holds. */
    joulie_status (*publish_results)(void* context, const joulie_value* scenario, const joulie_error* error);
} joulie_command_host;

typedef struct joulie_command {
    uint32_t size;
    const joulie_factory* factory;
    const char* usage; /* its arguments, as in "[SCENARIO]" */

    /* `arguments` are the words that are no options, ending in NULL. The status is the exit status. */
    joulie_status (*run)(void* self, const joulie_command_host* host, const char* const* arguments,
                         const joulie_error* error);
} joulie_command;
