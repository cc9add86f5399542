/* A scorer with the bugs that an author meets. It misbehaves from the second minute on, as its `bug` says. */
#include <joulie/c/scorer.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static joulie_status create(const joulie_host* host, const joulie_settings* settings, void** self,
                            const joulie_error* error) {
    (void)host;
    (void)error;
    *self = (void*)settings->value->items[0].text;
    return JOULIE_OK;
}

static void destroy(void* self) { (void)self; }

static int shows(const void* self, const joulie_cluster* cluster, const char* bug) {
    return cluster->now >= 60 * JOULIE_SECOND && strcmp(self, bug) == 0;
}

static size_t recurse(size_t depth) { /* NOLINT(misc-no-recursion) */
    volatile char frame[1024] = {0};
    return depth == SIZE_MAX ? 0 : recurse(depth + 1) + (size_t)frame[depth % sizeof frame];
}

static joulie_status score(void* self, const joulie_cluster* cluster, const joulie_pod* pod,
                           const joulie_candidates* candidates, float* scores, const joulie_error* error) {
    (void)pod;
    if (shows(self, cluster, "fault")) raise(SIGSEGV);
    if (shows(self, cluster, "abort")) abort();
    if (shows(self, cluster, "overflow")) scores[0] = (float)recurse(0);
    if (shows(self, cluster, "error")) {
        error->report(error->context, "no luck");
        return JOULIE_FAILED;
    }
    for (uint32_t i = 0; i < candidates->count; ++i) scores[i] = candidates->first + i == 0 ? 100 : 0;
    return JOULIE_OK;
}

/* The first node is best if it is feasible, and otherwise all tie. */
static joulie_status find_best(void* self, const joulie_cluster* cluster, const joulie_pod* pod,
                               const joulie_feasible_nodes* feasible, uint64_t* best, const joulie_error* error) {
    (void)pod;
    (void)error;
    int all_tie = 1;
    for (uint32_t i = 0; i < feasible->block_count; ++i) {
        best[i] = feasible->blocks[i].first == 0 ? feasible->blocks[i].nodes & 1U : 0;
        if (best[i] != 0 && !shows(self, cluster, "ties")) all_tie = 0;
    }
    for (uint32_t i = 0; all_tie && i < feasible->block_count; ++i) best[i] = feasible->blocks[i].nodes;
    return JOULIE_OK;
}

/* Always the second GPU, whether it has room or not. */
static joulie_status choose_gpus(void* self, const joulie_cluster* cluster, const joulie_pod* pod, uint32_t node,
                                 uint64_t* gpu_mask, const joulie_error* error) {
    (void)pod;
    (void)node;
    (void)error;
    if (shows(self, cluster, "gpu")) *gpu_mask = 2;
    return JOULIE_OK;
}

static const joulie_parameter bug = {
    .size = sizeof bug, .type = JOULIE_PARAMETER_STRING, .name = "bug", .help = "Which", .required = 1};
static const joulie_parameter* const parameters[] = {&bug, NULL};
static const joulie_factory factory = {
    .size = sizeof factory, .help = "Has bugs.", .parameters = parameters, .create = create, .destroy = destroy};
static const joulie_scorer scorer = {
    .size = sizeof scorer, .factory = &factory, .score = score, .choose_gpus = choose_gpus, .find_best = find_best};

static const void* table(const char* id) { return strcmp(id, JOULIE_SCORER_ID) == 0 ? &scorer : NULL; }

const joulie_descriptor* joulie_plugin(void) {
    static const joulie_descriptor descriptor = {sizeof descriptor, JOULIE_INTERFACE_VERSION, "buggy", "1.0.0", table};
    return &descriptor;
}
