/* A source's machine code for one architecture, and its rewrites. Failures are remembered. */
#ifndef GPU_RUNTIME_CODE_H
#define GPU_RUNTIME_CODE_H

#include "base/word_list.h"
#include "inject/gpu-runtime/cache.h"
#include "inject/gpu-runtime/sources.h"

enum variant {
    VARIANT_FAST,
    /* With no more registers than the original, for a launch that has none to spare. */
    VARIANT_LEAN,
    VARIANTS,
};

struct rewrite {
    bool tried;
    struct rtfit_error failure;
    /* It points into one of the two below. */
    struct rtfit_rewrite_info info;
    struct rtfit_rewrite *made;
    struct cache_entry stored;
};

struct code {
    struct source *source;
    unsigned sm;
    struct rtfit_error failure;
    struct file_contents bytes;
    struct rtfit_cubin *cubin;
    /* For each function, once it has run. */
    struct rtfit_flow **flows;
    /* The names of its __constant__ variables. */
    struct word_list constants;
    /* Why the tool has no device code for it, or empty. */
    struct rtfit_error no_device_code;
    struct rewrite rewrites[VARIANTS];
    struct code *next;
};

bool code_get(struct source *source, unsigned sm, struct code **code, struct rtfit_error *error);
bool code_rewrite(struct code *code, enum variant variant, const struct rtfit_rewrite_info **info,
                  struct rtfit_error *error);
bool code_flow(struct code *code, const struct rtfit_cubin_function *function,
               const struct rtfit_flow **flow, struct rtfit_error *error);
/* Frees a list. */
void codes_free(struct code *code);

#endif
