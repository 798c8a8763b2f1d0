/* What `verify` measured, read back from its JSON. */
#ifndef REPORT_DOSSIER_MEASUREMENTS_H
#define REPORT_DOSSIER_MEASUREMENTS_H

#include <jansson.h>

#include "bandwidth/predictor.h"

/* One program's runs under one budget. */
struct measured_budget {
    /* As `verify` had it. */
    struct prediction predicted;
    uint64_t runs;
    uint64_t median_ns;
    uint64_t longest_ns;
    uint64_t over_bound;
};

/* One task's jobs, with the plan in force. The times are responses, or NOT_RECORDED. */
struct measured_task {
    const char *name;
    uint64_t jobs;
    uint64_t median_ns;
    uint64_t longest_ns;
    uint64_t deadline_ns;
    uint64_t misses;
    uint64_t outside_envelope;
};

/* It has budgets or tasks. */
struct measurements {
    /* Borrowed. */
    const char *path;
    /* Where the texts live. */
    json_t *root;
    bool holds;
    bool emulated;
    /* The tasks ran with no budget in force. */
    bool unregulated;
    /* An array of sentences, or NULL. */
    const json_t *warnings;
    ARRAY_OF(struct measured_task) tasks;

    ARRAY_OF(struct measured_budget) budgets;
    uint64_t event_bytes;
    uint64_t period_ns;
    uint64_t write_budget_events;
    /* Of the recordings that were verified, which these tell from any others. */
    uint64_t run_count;
    uint64_t isolated_ns;
    uint64_t read_events;
};

bool measurements_recognise(const char *text);
/* Release them whether or not this succeeds. */
bool measurements_read(const char *path, const char *text, struct measurements *measurements,
                       struct rtfit_error *error);
void measurements_release(struct measurements *measurements);

#endif
