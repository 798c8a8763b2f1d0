/* The result of `diff`: what grew between two recordings, where, and the gate (docs/diff.md). */
#ifndef REPORT_DIFF_DIFF_H
#define REPORT_DIFF_DIFF_H

#include <stdio.h>

#include "import/forecast_inputs.h"
#include "memory/footprint.h"
#include "report/diff/change.h"
#include "report/standing.h"

/* What a threshold can be set for. */
enum aspect {
    ASPECT_FOOTPRINT,
    ASPECT_TRAFFIC,
    ASPECT_BOUND,
    ASPECTS
};

enum place_kind {
    PLACE_SITE,
    PLACE_KERNEL,
    PLACE_BUFFER,
    PLACE_STRETCH,
    PLACE_KINDS
};

extern const char *const aspect_names[ASPECTS];

/* Each is NOT_RECORDED where it is not given. An aspect's own comes before that for all. */
struct thresholds {
    uint64_t all_ppm;
    uint64_t own_ppm[ASPECTS];
};

struct diff_request {
    const char *paths[SIDES];
    struct thresholds thresholds;
    bool ignore_spread;
    /* With no deadline. */
    struct forecast_settings forecast;
    /* With one model at most, and no recordings. */
    struct footprint_request footprint;
    /* Of each kind. */
    uint64_t max_places;
};

struct diff_figure {
    enum aspect aspect;
    /* As docs/diff.md lists them: "reserved". */
    const char *name;
    enum measure measure;
    struct change change;
    enum evidence evidence;
    /* For a bound, else NOT_RECORDED. */
    uint64_t budget_bytes_per_s;
    /* STANDING_NONE without a threshold. */
    enum standing standing;
};

struct diff {
    const struct diff_request *request;
    struct recording *recordings[SIDES];
    bool emulated;
    /* Empty where memory was not compared. */
    char allocator[64];
    ARRAY_OF(struct diff_figure) figures;
    struct places places[PLACE_KINDS];
    /* Why an aspect cannot pass a threshold, or an empty message. */
    struct rtfit_error doubts[ASPECTS];
    enum standing standing;
};

/* "5%", or for one aspect "bound=10%". */
bool thresholds_parse(const char *text, struct thresholds *thresholds, struct rtfit_error *error);
uint64_t threshold_of(const struct thresholds *thresholds, enum aspect aspect);

/* The request outlives the diff. Release that whether or not this succeeds. */
bool diff_make(const struct diff_request *request, struct diff *diff, struct rtfit_error *error);
void diff_release(struct diff *diff);

/* The steps of diff_make. */
bool diff_memory(struct diff *diff, struct rtfit_error *error);
bool diff_traffic(struct diff *diff, struct rtfit_error *error);
bool diff_kernels(struct diff *diff, struct rtfit_error *error);
/* A figure that neither recording has is left out. */
bool diff_add_figure(struct diff *diff, struct diff_figure figure, struct rtfit_error *error);

bool diff_print_text(const struct diff *diff, FILE *out, struct rtfit_error *error);
bool diff_print_json(const struct diff *diff, FILE *out, struct rtfit_error *error);

#endif
