/* The inside of a rewrite, shared by the files that each take one step of it. */
#ifndef GPU_PATCH_REWRITE_H
#define GPU_PATCH_REWRITE_H

#include "gpu/patch/device_code.h"
#include "gpu/patch/image.h"

struct rtfit_rewrite {
    struct rtfit_rewrite_info info;
    struct image image;
    struct ledger ledger;
    struct rtfit_rewrite_outcome *outcomes;
};

/* What is known of a function before it is patched. */
struct plan {
    bool selected;
    struct ceilings ceilings;
    /* For a kernel, the other functions that it may run. */
    const struct rtfit_cubin_function **related;
    size_t related_count;
};

/* What is needed only while a rewrite is made. Each array has an entry for each function. */
struct job {
    const struct rtfit_cubin *cubin;
    struct rtfit_rewrite_options options;
    struct rtfit_rewrite *rewrite;
    struct device_code device_code;
    bool has_device_functions;
    struct plan *plans;
    struct attribute_facts *facts;
    struct patched_code *results;
};

/* Drops its code, so that the image has the original. Only the first reason is kept. */
void job_refuse(struct job *job, size_t function, const char *format, ...) PRINTF_LIKE(3);

/* Writes the image and checks it, again and again without the functions that fail. */
bool job_finish(struct job *job, struct rtfit_error *error);

#endif
