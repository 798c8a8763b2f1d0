#include "target/selftest/probes.h"

#include <string.h>

#include "base/array.h"

#define SUM_COUNTERS (sizeof(struct rtfit_access_sums) / sizeof(uint64_t))

typedef void access_probe(struct rtfit_patch *patch, struct rtfit_site site, size_t operand);

static void probe_accesses(struct rtfit_patch *patch, access_probe *probe)
{
    const struct rtfit_flow_info *flow = rtfit_flow_info(rtfit_patch_flow(patch));

    for (size_t i = 0; i < flow->instruction_count; i++) {
        const struct rtfit_sass_instruction *instruction = &flow->instructions[i];
        struct rtfit_site site = {(uint32_t)instruction->offset, RTFIT_BEFORE,
                                  RTFIT_THREADS_GLOBAL};
        bool global = instruction->space == RTFIT_SASS_SPACE_GLOBAL ||
                      instruction->space == RTFIT_SASS_SPACE_GENERIC;
        size_t operand = 0;

        if (global && rtfit_address_operand(instruction, &operand))
            probe(patch, site, operand);
    }
}

static void count_one(struct rtfit_patch *patch, struct rtfit_site site, size_t operand)
{
    (void)operand;
    rtfit_patch_count(patch, site, RTFIT_COUNT_THREADS, rtfit_patch_add_counters(patch, 1), 1);
}

static void sum_one(struct rtfit_patch *patch, struct rtfit_site site, size_t operand)
{
    (void)operand;
    rtfit_patch_sum_accesses(patch, site);
}

static void trace_one(struct rtfit_patch *patch, struct rtfit_site site, size_t operand)
{
    struct rtfit_value address = {.kind = RTFIT_VALUE_ADDRESS, .number = operand};

    rtfit_patch_trace(patch, site, &address, 1);
}

static void call_for_one(struct rtfit_patch *patch, struct rtfit_site site, size_t operand)
{
    const struct rtfit_sass_instruction *instruction =
        &rtfit_flow_info(rtfit_patch_flow(patch))
             ->instructions[site.offset / RTFIT_SASS_INSTRUCTION_BYTES];
    struct rtfit_value values[] = {
        {RTFIT_VALUE_COUNTER, .number = rtfit_patch_add_counters(patch, SUM_COUNTERS)},
        {RTFIT_VALUE_ADDRESS, .number = operand},
        {RTFIT_VALUE_GUARD},
        {RTFIT_VALUE_LITERAL32, .number = instruction->space == RTFIT_SASS_SPACE_GENERIC},
    };

    rtfit_patch_call(patch, site, "sum_access", values, COUNT_OF(values));
}

static void call_for_accesses(struct rtfit_patch *patch, void *user)
{
    (void)user;
    probe_accesses(patch, call_for_one);
}

static void count_accesses(struct rtfit_patch *patch, void *user)
{
    (void)user;
    probe_accesses(patch, count_one);
}

static void sum_accesses(struct rtfit_patch *patch, void *user)
{
    (void)user;
    probe_accesses(patch, sum_one);
}

static void trace_accesses(struct rtfit_patch *patch, void *user)
{
    (void)user;
    probe_accesses(patch, trace_one);
}

static uint64_t words_counted(const struct selftest_device *device,
                              const struct selftest_memory *memory)
{
    uint64_t words = 0;

    (void)device;
    for (size_t i = 0; i < SELFTEST_COUNTERS; i++)
        words += memory->counters[i];
    return words;
}

static uint64_t words_summed(const struct selftest_device *device,
                             const struct selftest_memory *memory)
{
    struct rtfit_access_sums sums;
    uint64_t words = 0;

    (void)device;
    for (size_t i = 0; i < SELFTEST_COUNTERS; i += SUM_COUNTERS) {
        memcpy(&sums, &memory->counters[i], sizeof(sums));
        words += sums.threads;
    }
    return words;
}

/* Only an address in one of the two buffers counts. */
static uint64_t words_traced(const struct selftest_device *device,
                             const struct selftest_memory *memory)
{
    const uint64_t *ring = (const uint64_t *)(device->ring + 1);
    uint64_t words = 0;

    for (size_t at = 0; at < memory->control.reserved_bytes && at < device->ring->limit;) {
        const struct rtfit_record *record = (const void *)&ring[at / sizeof(*ring)];
        const uint64_t *addresses = &ring[(at + sizeof(*record)) / sizeof(*ring)];

        for (int i = 0; i < __builtin_popcount(record->mask); i++)
            words +=
                addresses[i] - device->memory_address < offsetof(struct selftest_memory, counters);
        at += rtfit_record_bytes(record);
    }
    return words;
}

const struct selftest_probe selftest_probes[SELFTEST_PROBE_COUNT] = {
    {"unpatched"},
    {"count", count_accesses, words_counted},
    {"sum", sum_accesses, words_summed},
    {"trace", trace_accesses, words_traced},
    {"trace-compact", trace_accesses, words_traced, true},
    {"call", call_for_accesses, words_summed, .calls = true},
};
