/* The names in the CPU makers' manuals, through libpfm, whose header clashes with the kernel's. */
#ifndef TARGET_COUNTER_VENDOR_EVENTS_H
#define TARGET_COUNTER_VENDOR_EVENTS_H

#include <stdbool.h>
#include <stdint.h>

struct vendor_event {
    uint32_t type;
    uint64_t config;
    uint64_t config1;
};

/* False where this CPU has no event of that name, or libpfm is not installed. */
bool vendor_event_find(const char *name, struct vendor_event *event);

#endif
