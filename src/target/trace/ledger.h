/*
 * One process's live allocations. It turns the calls that the hooks saw into events that say when
 * memory was really taken and given back: at the last reference, or with its context.
 */
#ifndef TARGET_TRACE_LEDGER_H
#define TARGET_TRACE_LEDGER_H

#include "target/trace/backing_map.h"

/* Zero is empty. */
struct ledger {
    ARRAY_OF(struct ledger_entry) entries;
    /* From an api and address to its place in `entries`. */
    struct map index;
    /* CUDA's address ranges that are mapped by hand. */
    ARRAY_OF(struct ledger_mapping) mappings;
    struct backing_map backing;
    /* Frees that were taken as done when their address was given out again, and are yet to come. */
    uint64_t overtaken_frees;
    bool has_events;
};

/*
 * Takes a record from TRACE_MADE to TRACE_UNBACKED, and adds the events that follow from it to the
 * recording. `when` has their time, process, thread and site.
 */
bool ledger_apply(struct ledger *ledger, const struct trace_record *record,
                  const struct allocation_event *when, struct recording *recording,
                  struct rtfit_error *error);

bool ledger_has(const struct ledger *ledger, enum allocation_api api, uint64_t address);

/* Leaves it empty. */
void ledger_free(struct ledger *ledger);

#endif
