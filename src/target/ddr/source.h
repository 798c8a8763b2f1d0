/* What an event "ddr:MAP,KEY=VALUE,..." stands for (docs/sampler.md). */
#ifndef TARGET_DDR_SOURCE_H
#define TARGET_DDR_SOURCE_H

#include <limits.h>

#include "base/error.h"
#include "base/number.h"
#include "firmware/ring.h"

#define DDR_EVENT_PREFIX "ddr:"
/* A controller's registers are within this much of its address. */
#define DDR_CONTROLLER_BYTES 0x10000
#define MIN_DDR_INTERVAL_NS 1000

struct ddr_source {
    /* The registers' part of it, with physical addresses. */
    struct ring_order order;
    /* The soonest that a counter comes round. */
    uint64_t wrap_ns;
    /* The chip, as the device tree names it, or "". */
    char compatible[128];
    /* Physical memory. */
    char memory[PATH_MAX];
    /* Of the bare-metal sampler's ring, or NOT_RECORDED where a thread samples. */
    uint64_t ring_address;
    uint64_t ring_bytes;
    /* The thread's, or NOT_RECORDED to choose. */
    uint64_t cpu;
};

bool is_ddr_event(const char *event);
bool ddr_source_parse(const char *event, struct ddr_source *source, struct rtfit_error *error);

/* Fills in the registers from a shipped map or a file, and the filter of `master` unless NULL. */
bool ddr_map_load(const char *name_or_path, const char *master, struct ddr_source *source,
                  struct rtfit_error *error);
/* The filter register's value. Each half has 16 bits. */
bool ddr_filter(uint64_t id, uint64_t mask, uint64_t *filter, struct rtfit_error *error);

#endif
