/*
 * The allocators that can be probed, each a table of operations. One is opened once in a worker
 * process and never closed, so its state is static.
 */
#ifndef TARGET_PROBE_SUBJECT_H
#define TARGET_PROBE_SUBJECT_H

#include "memory/infer/trial.h"
#include "memory/model.h"

/* What an opened subject says of itself. */
struct subject_facts {
    /* The library or device behind it. */
    char name[160];
    /* Where its reserved bytes are read. */
    char gauge[96];
    /* What that gauge cannot see, as a sentence, or "". */
    char unseen[160];
    enum answer shares_dram;
};

struct subject {
    const char *name;
    /* `argument` is what followed the name and a colon, or NULL. */
    bool (*open)(const char *argument, struct subject_facts *facts, struct rtfit_error *error);
    struct allocator_calls calls;
};

extern const struct subject cuda_subject;
extern const struct subject cuda_pinned_subject;
extern const struct subject cuda_managed_subject;
extern const struct subject cuda_async_subject;
extern const struct subject opencl_subject;
extern const struct subject vulkan_subject;
extern const struct subject malloc_subject;
extern const struct subject plugin_subject;

/* Reads "NAME" or "NAME:ARGUMENT". The argument points into `text`. */
bool subject_find(const char *text, const struct subject **subject, const char **argument,
                  struct rtfit_error *error);

void subject_set_gauge(struct subject_facts *facts, const char *gauge, const char *unseen);

/* The device that an argument picks among `count`: the first where there is no argument. */
bool subject_device_index(const char *argument, uint64_t count, uint64_t *index,
                          struct rtfit_error *error);

#endif
