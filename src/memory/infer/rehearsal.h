/* The calls of a trial, made again to a model. */
#ifndef MEMORY_INFER_REHEARSAL_H
#define MEMORY_INFER_REHEARSAL_H

#include "memory/infer/lab.h"
#include "memory/model.h"

enum likeness {
    /* The same bytes reserved after every call. */
    LIKE_IN_BYTES,
    /* And every block at the same place in its pool, counted from the low end or the high. */
    LIKE_IN_PLACES,
    LIKE_IN_MIRRORED_PLACES,
};

/* Whether a model with no unknown policy behaves as the subject did. Errors fail the lab. */
bool rehearsal_agrees(struct lab *lab, const struct allocator_model *model,
                      const struct call_list *calls, enum likeness likeness);

/* Replaces what the subject reserved after each call by what the model does. */
void rehearsal_overwrite(struct lab *lab, const struct allocator_model *model,
                         struct call_list *calls);

/*
 * Gives for each call the peak so far, with the context, as `footprint` would predict it: the
 * highest of the model's variants. `peaks` has room for every call.
 */
bool rehearsal_peaks(const struct allocator_model *model, const struct call_list *calls,
                     uint64_t *peaks, struct rtfit_error *error);

#endif
