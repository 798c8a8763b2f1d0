/*
 * The one result of `report`: the requirements and how each stands, what limits the evidence, and
 * the figures of each program. Every form of the report is rendered from it (docs/report.md).
 */
#ifndef REPORT_DOSSIER_DOSSIER_H
#define REPORT_DOSSIER_DOSSIER_H

#include "bandwidth/profile.h"
#include "base/units.h"
#include "import/forecast_inputs.h"
#include "memory/timeline.h"
#include "plan/plan.h"
#include "recording/tallies.h"
#include "report/dossier/measurements.h"
#include "report/standing.h"

/* No text of a dossier is NULL. */
struct requirement {
    /* As docs/report.md lists them: "deadline". */
    const char *kind;
    /* The program or task, or "system". */
    const char *subject;
    const char *title;
    enum measure measure;
    /* The figure must be at most the limit. Either may be NOT_RECORDED. */
    uint64_t figure;
    uint64_t limit;
    enum standing standing;
    enum evidence evidence;
    bool emulated;
    /* Sentences, or "". */
    const char *detail;
};

enum remark_kind {
    REMARK_MISSING,
    REMARK_WARNING,
    REMARK_ASSUMPTION,
};

struct remark {
    enum remark_kind kind;
    const char *subject;
    const char *text;
};

struct recordings {
    struct recording **items;
    size_t count;
    size_t capacity;
};

struct studied_program {
    const char *name;
    /* Its task in the plan, or NULL. */
    const struct plan_task *task;
    /* It owns them all. Those that are `traced` give its memory. */
    struct recordings recordings;
    struct recordings traced;

    /* Where the workload has a run. A task on an accelerator has no forecast. */
    struct workload workload;
    struct traffic_profile profile;
    bool has_forecast;
    struct forecast_request request;
    struct forecast forecast;
    struct budget_curve curve;
    ARRAY_OF(struct measured_budget) measured;

    bool has_footprint;
    struct footprint footprint;
    /* Where the footprint explains a run. */
    struct memory_timeline timeline;

    struct tallies kernels;
    struct tallies buffers;
};

struct dossier_request {
    char *const *paths;
    size_t path_count;
    struct forecast_settings forecast;
    /* Without recordings. */
    struct footprint_request footprint;
};

struct dossier {
    /* NULL without one. */
    struct plan *plan;
    ARRAY_OF(struct measurements) measurements;
    ARRAY_OF(struct studied_program *) programs;
    ARRAY_OF(struct requirement) requirements;
    ARRAY_OF(struct remark) remarks;
    /* The worst of the requirements'. */
    enum standing standing;

    /* Where the texts live. Adding to a dossier sets the flag in place of failing. */
    struct word_list texts;
    bool out_of_memory;
};

/* The request outlives the dossier. Release that whether or not this succeeds. */
bool dossier_make(const struct dossier_request *request, struct dossier *dossier,
                  struct rtfit_error *error);
void dossier_release(struct dossier *dossier);

/* As JSON and CSV have it: "assumption". */
const char *remark_kind_name(enum remark_kind kind);

/* False where the requirement has none: its figure is missing, or is too low to rest one on. */
bool requirement_margin(const struct requirement *requirement, int64_t *margin);
/* "+12 ms (15.0%)", or "not recorded". */
struct formatted format_margin(const struct requirement *requirement);
/* "modelled, emulated times". */
struct formatted format_evidence(enum evidence evidence, bool emulated);
/* "1 of 3 requirements is violated". */
struct rtfit_error describe_standing(const struct dossier *dossier);

/* Utilisation comes from the board's model, so it is never better than modelled. */
static inline enum evidence dram_evidence(const struct plan *plan)
{
    return plan->evidence > EVIDENCE_MODELLED ? plan->evidence : EVIDENCE_MODELLED;
}

static inline bool has_traffic(const struct studied_program *program)
{
    return program->workload.runs.count > 0;
}

#endif
