/* Turns the stacks that the hooks send into the recording's call sites. */
#ifndef TARGET_TRACE_SITES_H
#define TARGET_TRACE_SITES_H

#include "base/map.h"
#include "target/trace/spool.h"
#include "target/trace/symbols.h"

/* What the processes of a run have in common. Zero is empty. */
struct site_names {
    struct symbols symbols;
    /* From a file and an address in it to its place in `frames`. */
    struct map frame_index;
    ARRAY_OF(char *) frames;
};

/* One process's. Zero is empty. */
struct sites {
    ARRAY_OF(struct placed_object) objects;
    /* From a stack's hash to the recording's site. */
    struct map ids;
};

/* These take a TRACE_MODULE and a TRACE_STACK. */
bool sites_add_object(struct sites *sites, struct site_names *names,
                      const struct trace_message *message, struct rtfit_error *error);
bool sites_add_stack(struct sites *sites, struct site_names *names,
                     const struct trace_message *message, struct recording *recording,
                     struct rtfit_error *error);

/* 0 for a stack that is not known. */
uint64_t sites_find(const struct sites *sites, uint64_t stack);

/* Leaves it empty. */
void sites_free(struct sites *sites);
void site_names_free(struct site_names *names);

#endif
