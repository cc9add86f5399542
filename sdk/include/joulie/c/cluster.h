/* The cluster as policies, scorers and sinks read it. Reading changes no result.
 * Nodes may be added between calls, but are never removed: keep indices, not pointers. */
#pragma once

#include "hardware.h"
#include "job.h"

enum { JOULIE_PROFILE_PERFORMANCE, JOULIE_PROFILE_ECO, JOULIE_PROFILE_DRAINING };

enum { JOULIE_AWAKE, JOULIE_ASLEEP, JOULIE_WAKING, JOULIE_DOWN /* it has failed */ };

enum { JOULIE_HAS_RAPL = 1, JOULIE_HAS_DVFS = 2, JOULIE_HAS_GPU_CAP = 4, JOULIE_HAS_GPU_CLOCK = 8 };

/* A device of a node is a GPU's index, or one of these. */
enum { JOULIE_CPU_DEVICE = -1, JOULIE_ALL_GPUS = -2 };

/* What never changes about a node, except for its labels. */
typedef struct joulie_node {
    uint32_t size;
    uint32_t type; /* equal for nodes with the same hardware; counts from 0 */
    const char* name;
    const char* class_name; /* "" if no class matched */
    const joulie_part* cpu;
    const joulie_part* gpu; /* NULL if it has none */
    uint32_t gpu_count;
    uint32_t controls; /* JOULIE_HAS_ flags */
    uint32_t threads_per_core;
    uint32_t numa_nodes;
    double sleep_w;
    joulie_time wake_time;
    double psu_capacity_w;
    const joulie_label* labels;
    uint32_t label_count;
    const char* taints; /* "key=value:NoSchedule,key:NoExecute" */
    uint32_t max_pods;  /* the most pods that it runs at once, or JOULIE_NONE */
    joulie_platform platform;
} joulie_node;

typedef struct joulie_device_state {
    uint32_t size;
    uint32_t work_class;
    double power_w;
    double average_w; /* over the telemetry window */
    double energy_j;
    double allocated; /* the share that pods hold */
    double utilization;
    double memory_intensity;
    double io_intensity;
    double cpu_feed_intensity;
    double speed; /* a CPU's frequency scale, or a GPU's throughput */
    double cap_w; /* as far as it has settled */
    double target_cap_w;
    double throttle_pct;
    double target_throttle_pct;
    double temperature_c;
    double thermal_throttle; /* 0 to 1 */
    uint32_t cap_saturated;
} joulie_device_state;

typedef struct joulie_node_state {
    uint32_t size;
    double power_w;
    double average_w; /* what telemetry exports, noise included */
    double capped_w;  /* the sum of each device's lower of cap and maximum, and the platform at that power */
    double energy_j;
    double peak_w;
    double psu_stress;
    double cooling_stress;
    joulie_time time_in_profile[3];
    joulie_time time_asleep;
} joulie_node_state;

/* The site's meters. The supplies answer a change of load at the end of its instant, so until then only `facility_w`
 * shows that change. */
typedef struct joulie_grid_state {
    uint32_t size;
    double facility_w;
    double grid_w;        /* facility power, less what the supplies give, plus what they take */
    double grid_energy_j; /* the integral of `grid_w` since time zero */
    double generation_w;  /* what the supplies that store nothing give */
    double stored_j;      /* what the others could give before they are empty */
    double max_storage_w; /* the most that those can give */
} joulie_grid_state;

typedef struct joulie_cluster {
    uint32_t size;
    uint32_t node_count;
    void* context;
    joulie_time now;

    double it_power_w;
    uint64_t pending_pods[2]; /* by the classifier's answer */
    uint64_t running_pods[2];

    /* From the facility's last period. Carbon and price are NaN if it has none. */
    double pue;
    double outdoor_c;
    double carbon_g_per_kwh;
    double price_per_mwh;

    /* Columns, with a row for each node. First what never changes. */
    const joulie_node* const* nodes;
    const float* cpu_cores;
    const float* memory_gib;
    const float* gpus;
    const float* cpu_max_w;
    const float* gpu_max_w; /* of one GPU */

    /* What is current. */
    const float* free_cpu_cores;
    const float* free_memory_gib;
    const float* free_gpus;  /* with the free fractions of shared ones */
    const float* empty_gpus; /* that no pod uses */
    const uint32_t* pods;
    const uint32_t* performance_pods;
    const uint8_t* profile;
    const uint8_t* power_state;
    const double* power_w;

    /* The twins, as of `twin_time`. A node whose `capped_w` is 0 has no twin yet. */
    joulie_time twin_time;
    uint64_t twin_version; /* changes when a twin, a profile or the node count does */
    double total_trend_w_per_min;
    const float* measured_w;
    const float* capped_w;
    const float* trend_w_per_min;
    const float* headroom_pct;
    const float* psu_stress;
    const float* cooling_stress;

    /* The caller sets `out->size`. These return 0 if there is no such node or device. */
    int32_t (*node_state)(void* context, uint32_t node, joulie_node_state* out);
    int32_t (*device_state)(void* context, uint32_t node, int32_t device, joulie_device_state* out);

    /* What the node's JOULIE_CPU, or one JOULIE_GPU, does at this load and cap when cool and unthrottled. */
    int32_t (*predict)(void* context, uint32_t node, uint32_t kind, double utilization, double cap_w, double* power_w,
                       double* speed);

    /* NULL once `index` reaches `pods[node]`. */
    const joulie_pod* (*running_pod)(void* context, uint32_t node, uint32_t index);

    /* Visits queued pods, in no promised order, for as long as `visit` returns other than 0. */
    void (*each_pending)(void* context, int32_t (*visit)(void* user, const joulie_pod* pod), void* user);

    /* JOULIE_NONE if no node has this name. */
    uint32_t (*find_node)(void* context, const char* name);

    /* 1 if this live pod could run on the node were it empty and awake: by size, vendor, selector and taints. */
    int32_t (*suits)(void* context, const joulie_pod* pod, uint32_t node);

    /* The caller sets `out->size`. */
    void (*grid_state)(void* context, joulie_grid_state* out);

    double fixed_load_w; /* the part of it_power_w that is in no node */
    /* By the facility's last period, cooling takes the first plus the second times it_power_w. */
    double cooling_fixed_w;
    double cooling_per_it_w;

    /* [optional] The `utilization` of `device_state`, at a small part of its cost. 0 if there is no such device. */
    double (*utilization)(void* context, uint32_t node, int32_t device);
} joulie_cluster;

/* The nodes `first` to `first + count - 1`, as places for one pod. */
typedef struct joulie_candidates {
    uint32_t size;
    uint32_t first;
    uint32_t count;
    uint8_t* feasible; /* 1 or 0 for each; a filter may only clear */
} joulie_candidates;
