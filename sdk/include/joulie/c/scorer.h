/* Scorer: which nodes may take a pod, and how good each is. Calls cover runs of nodes, so loops vectorise. */
#pragma once

#include "cluster.h"
#include "plugin.h"

#define JOULIE_SCORER_ID "joulie.scorer/1"

/* A flag that makes a long queue cheap. It promises that a node which `filter` refuses to one pod is also refused to
 * every pod of the same class and power policy that asks for at least as much, so those are not asked about. */
enum { JOULIE_SCORER_FILTERS_BY_SIZE = 1 };

/* 64 nodes, from a multiple of 64 on. Bit i is node `first + i`. */
typedef struct joulie_node_block {
    uint64_t nodes;
    uint32_t first;
} joulie_node_block;

/* All the nodes that may take one pod. The cluster's columns may be read to the end of each of these blocks. */
typedef struct joulie_feasible_nodes {
    uint32_t size;
    uint32_t block_count;
    const joulie_node_block* blocks; /* in no promised order; two may have the same `first`, but no node in common */
    /* Every node that is new since the last `find_best`, or whose free resources, load or power have changed. */
    const uint32_t* changed;
    uint32_t changed_count;
} joulie_feasible_nodes;

typedef struct joulie_scorer {
    uint32_t size;
    const joulie_factory* factory;

    /* [optional] Clears the nodes that the pod may not use. A refused pod is tried again when a node or a twin changes.
     */
    joulie_status (*filter)(void* self, const joulie_cluster* cluster, const joulie_pod* pod,
                            const joulie_candidates* candidates, const joulie_error* error);

    /* A score from 0 to 100 for each candidate. Those of nodes that are not feasible are ignored. */
    joulie_status (*score)(void* self, const joulie_cluster* cluster, const joulie_pod* pod,
                           const joulie_candidates* candidates, float* scores, const joulie_error* error);

    /* [optional] Writes the terms of one node's score into a map. It must change nothing. */
    joulie_status (*explain)(void* self, const joulie_cluster* cluster, const joulie_pod* pod, uint32_t node,
                             const joulie_writer* terms, const joulie_error* error);

    const void* reserved; /* NULL */
    uint32_t flags;

    /* [optional] Chooses the GPUs of a pod that asks for some, on the node that it is about to take: bit i is GPU i.
     * They must be as many as it asks for, and have room for it. Leaving `gpu_mask` at 0 passes the choice to the next
     * scorer, and then to the host. The placement may still be called off, so this must change nothing. */
    joulie_status (*choose_gpus)(void* self, const joulie_cluster* cluster, const joulie_pod* pod, uint32_t node,
                                 uint64_t* gpu_mask, const joulie_error* error);

    /* [optional] A short cut, which the host takes in place of `score` if this is the only scorer and its weight is 1.
     * For each of the blocks, it sets `best[i]` to those of its nodes to which `score` would give the highest score of
     * all. The host calls both for some pods, and stops the run if they disagree. */
    joulie_status (*find_best)(void* self, const joulie_cluster* cluster, const joulie_pod* pod,
                               const joulie_feasible_nodes* feasible, uint64_t* best, const joulie_error* error);
} joulie_scorer;
