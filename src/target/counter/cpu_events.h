/* Which events are a core's DRAM traffic, from models/cpu-events.yaml. */
#ifndef TARGET_COUNTER_CPU_EVENTS_H
#define TARGET_COUNTER_CPU_EVENTS_H

#include "recording/traffic.h"

struct cpu_events {
    char name[64];
    char reads[EVENT_NAME_SIZE];
    /* These two may be empty. */
    char writes[EVENT_NAME_SIZE];
    char caveat[256];
    /* 0 for a cache line. */
    uint64_t event_bytes;
};

/* `id` is like "arm-41-d03" or "GenuineIntel-6-85". Every id finds something. */
bool cpu_events_find(const char *id, struct cpu_events *events, struct rtfit_error *error);

#endif
