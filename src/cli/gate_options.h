/* The launch gate of `run`: its options, as rows for the table, and its life. */
#ifndef CLI_GATE_OPTIONS_H
#define CLI_GATE_OPTIONS_H

#include <limits.h>

#include "cli/option_types.h"
#include "target/gate/gate.h"

/* clang-format off */

/* For settings with a `struct gate_options gate`. */
#define GATE_OPTIONS(settings)                                                                     \
    {"gate-budget", 0, "BANDWIDTH", option_bandwidth, offsetof(settings, gate.bytes_per_s),        \
     "gate its CUDA or OpenCL commands: reads and writes together"},                               \
    {"gate-recording", 0, "FILE", option_texts, offsetof(settings, gate.recordings),               \
     "the recording that has their traffic; may be repeated"},                                     \
    {"gate", 0, "FILE", option_text, offsetof(settings, gate.path),                                \
     "a gate that programs share; those two make or change it"}

/* clang-format on */

struct gate_options {
    const char *path;
    uint64_t bytes_per_s;
    struct option_list recordings;
};

/* Zero is no gate, which may be left. */
struct gate_visit {
    char path[PATH_MAX];
    /* Of a gate that is for this run alone, or empty. */
    char folder[PATH_MAX / 2];
    struct word_list environment;
    struct gate_counts before;
    /* From gate_visit_count: the counts are those since `before`. */
    struct gate_state state;
};

bool gate_is_requested(const struct gate_options *options);
/* Makes or finds the gate, if one is requested. Leave it whether or not this succeeds. */
bool gate_visit_begin(const struct gate_options *options, uint64_t period_ns,
                      struct gate_visit *visit, struct rtfit_error *error);
/* Once the program has ended. It warns of what was not gated. */
bool gate_visit_count(struct gate_visit *visit, struct rtfit_error *error);
void gate_visit_leave(struct gate_visit *visit);

#endif
