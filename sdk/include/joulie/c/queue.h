/* Queue: which waiting job is offered to the scheduler next. A scenario names it in `scheduler.discipline`.
 *
 * The queue only orders jobs. The host finds their nodes, with the scorers and the policies. */
#pragma once

#include "control.h"
#include "plugin.h"

#define JOULIE_QUEUE_ID "joulie.queue/1"

/* Amounts in exact units. A whole GPU is a million. */
typedef struct joulie_resources {
    int64_t millicores;
    int64_t memory_bytes;
    int64_t gpu_millionths;
} joulie_resources;

typedef struct joulie_queued_pod {
    const joulie_pod* pod;    /* valid until `left` is called for it */
    joulie_resources request; /* what it takes of its node's own resources */
    uint64_t constraint;      /* pods with the same number may use the same nodes */
} joulie_queued_pod;

/* One pod, or a gang, which starts whole or not at all. Its first pod stands for it. */
typedef struct joulie_queued_job {
    uint32_t size;
    uint32_t count;
    const joulie_queued_pod* pods;
    uint64_t sequence;       /* its place in the order of arrival, which an evicted job keeps */
    const char* partition;   /* "" if it is bound to none */
    uint32_t apart;          /* not 0: each pod needs a node of its own */
    joulie_time logged_wait; /* as in joulie_job */
} joulie_queued_job;

enum {
    JOULIE_RESERVED,
    JOULIE_NO_ROOM, /* and there will be none until a node that could hold one of its pods is among `opened` */
    JOULIE_REFUSED  /* a policy or a scorer turned it away from a node that had room */
};

typedef struct joulie_queue_plan {
    uint32_t size;
    uint32_t opened_count;
    void* context;
    const uint32_t* opened; /* the nodes that have gained room while a job waited, since the last call */
    uint64_t nodes_version; /* changes when a node is added, fails or is repaired, or `allowed_nodes` changes */
    joulie_time next_call;  /* JOULIE_NEVER on entry; a time after now asks for a call then */

    /* Finds and holds nodes for a waiting job, and sets each pod's `node`. `start` then starts the job there. `cancel`
     * gives the nodes back, as do the next `reserve` and the end of the call. */
    uint32_t (*reserve)(void* context, const joulie_pod* first);
    void (*start)(void* context);
    void (*cancel)(void* context);

    /* The nodes whose labels, taints and GPU vendor allow a waiting pod: bit n % 64 of word n / 64 is node n. */
    const uint64_t* (*allowed_nodes)(void* context, const joulie_pod* pod);
    /* All that a node has. */
    joulie_resources (*capacity)(void* context, uint32_t node);

    /* As a policy's. */
    uint32_t (*control)(void* context, const joulie_control* control);

    /* As `reserve`, but a pod takes the node that its job's `logged_nodes` name for it. If that has no room, it takes
     * the next node of the cluster's list that has. */
    uint32_t (*reserve_as_logged)(void* context, const joulie_pod* first);

    /* The nodes that may have room now for a waiting pod's `request`, in the form of `allowed_nodes`. It lives until
     * the next call. `reserve` takes no other node, so a queue can leave out attempts that must fail. It is NULL in a
     * run whose plugins filter or admit pods, since those take note of each attempt. */
    const uint64_t* (*nodes_with_room)(void* context, const joulie_pod* pod);
} joulie_queue_plan;

typedef struct joulie_queue {
    uint32_t size;
    const joulie_factory* factory;

    /* A job has begun to wait: it has arrived, a policy has stopped holding it, or it was evicted. */
    joulie_status (*push)(void* self, const joulie_cluster* cluster, const joulie_queued_job* job,
                          const joulie_error* error);

    /* Starts the jobs whose turn it is. It is called when a job has come, when a node has gained room while jobs wait,
     * when a refusal may no longer hold, and at `next_call`. */
    joulie_status (*schedule)(void* self, const joulie_cluster* cluster, joulie_queue_plan* plan,
                              const joulie_error* error);

    /* [optional] A pod has left its node: it has completed, or it was evicted. */
    joulie_status (*left)(void* self, const joulie_cluster* cluster, const joulie_pod* pod, const joulie_error* error);
} joulie_queue;
