/* Random trials shaped to the classes, so that every policy leaves its mark on them. */
#ifndef MEMORY_INFER_EVIDENCE_H
#define MEMORY_INFER_EVIDENCE_H

#include "memory/infer/found_class.h"

#define CLASS_TRIALS 25
/* The last of those is no random one: it fills four new pools, stirs them and empties them. */
#define DRAINING_TRIAL (CLASS_TRIALS - 1)
#define MIXED_TRIALS 8

/* The trials within one class come first. Start it zeroed. */
struct evidence {
    struct call_list trials[CLASS_TRIALS + MIXED_TRIALS];
    size_t count;
    /* How many calls at the start of each neither add a second pool nor empty the first. */
    size_t one_pool_calls[CLASS_TRIALS];
};

void evidence_add_class_trials(struct lab *lab, const struct found_classes *classes,
                               struct evidence *evidence);
void evidence_add_mixed_trials(struct lab *lab, const struct found_classes *classes,
                               struct evidence *evidence);
void evidence_free(struct evidence *evidence);

#endif
