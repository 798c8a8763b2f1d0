#include "tools.h"

#include <string.h>

static const struct rtfit_flow_info *info_of(const struct rtfit_patch *patch)
{
    return rtfit_flow_info(rtfit_patch_flow(patch));
}

static struct rtfit_site site_of(size_t index, enum rtfit_side side, enum rtfit_threads threads)
{
    uint32_t offset = (uint32_t)index * RTFIT_SASS_INSTRUCTION_BYTES;

    return (struct rtfit_site){offset, side, threads, offset};
}

static bool can_run(const struct rtfit_patch *patch, size_t index)
{
    uint32_t offset = (uint32_t)index * RTFIT_SASS_INSTRUCTION_BYTES;

    return rtfit_flow_find_block(rtfit_patch_flow(patch), offset)->reachable;
}

static void count_runs(struct rtfit_patch *patch, enum rtfit_count_unit unit)
{
    uint32_t counter = rtfit_patch_add_counters(patch, 1);

    for (size_t i = 0; i < info_of(patch)->instruction_count;) {
        struct rtfit_site site = site_of(i, RTFIT_BEFORE, RTFIT_THREADS_ACTIVE);
        uint32_t length = rtfit_patch_run_length(patch, site.offset);

        if (can_run(patch, i))
            rtfit_patch_count(patch, site, unit, counter, length);
        i += length;
    }
}

void tool_count_warps(struct rtfit_patch *patch, void *user)
{
    (void)user;
    count_runs(patch, RTFIT_COUNT_WARPS);
}

void tool_count_threads(struct rtfit_patch *patch, void *user)
{
    (void)user;
    count_runs(patch, RTFIT_COUNT_THREADS);
}

static bool is_access(const struct rtfit_sass_instruction *instruction, size_t *operand)
{
    return (instruction->space == RTFIT_SASS_SPACE_GLOBAL ||
            instruction->space == RTFIT_SASS_SPACE_GENERIC) &&
           instruction->access_bytes > 0 && rtfit_address_operand(instruction, operand);
}

void tool_sum_accesses(struct rtfit_patch *patch, void *user)
{
    size_t operand = 0;

    (void)user;
    for (size_t i = 0; i < info_of(patch)->instruction_count; i++) {
        if (is_access(&info_of(patch)->instructions[i], &operand))
            rtfit_patch_sum_accesses(patch, site_of(i, RTFIT_BEFORE, RTFIT_THREADS_GLOBAL));
    }
}

void tool_trace_addresses(struct rtfit_patch *patch, void *user)
{
    size_t operand = 0;

    (void)user;
    for (size_t i = 0; i < info_of(patch)->instruction_count; i++) {
        if (!is_access(&info_of(patch)->instructions[i], &operand))
            continue;
        struct rtfit_value address = {.kind = RTFIT_VALUE_ADDRESS, .number = operand};

        rtfit_patch_trace(patch, site_of(i, RTFIT_BEFORE, RTFIT_THREADS_GLOBAL), &address, 1);
    }
}

void tool_trace_results(struct rtfit_patch *patch, void *user)
{
    (void)user;
    for (size_t i = 0; i < info_of(patch)->instruction_count; i++) {
        const struct rtfit_sass_instruction *instruction = &info_of(patch)->instructions[i];
        const struct rtfit_sass_operand *result = &instruction->operands[0];
        struct rtfit_value value = {.kind = RTFIT_VALUE_REGISTER, .number = result->number};

        if (instruction->operand_count > 0 && result->kind == RTFIT_SASS_REGISTER &&
            (result->flags & RTFIT_SASS_WRITTEN) && !strstr(rtfit_sass_opcode(instruction), "GMMA"))
            rtfit_patch_trace(patch, site_of(i, RTFIT_AFTER, RTFIT_THREADS_ACTIVE), &value, 1);
    }
}

void tool_call_before(struct rtfit_patch *patch, void *user)
{
    struct rtfit_value counter = {RTFIT_VALUE_COUNTER, 0, rtfit_patch_add_counters(patch, 1)};

    (void)user;
    for (size_t i = 0; i < info_of(patch)->instruction_count; i++) {
        if (can_run(patch, i))
            rtfit_patch_call(patch, site_of(i, RTFIT_BEFORE, 0), "count_threads", &counter, 1);
    }
}

void tool_call_after(struct rtfit_patch *patch, void *user)
{
    struct rtfit_value counter = {RTFIT_VALUE_COUNTER, 0, rtfit_patch_add_counters(patch, 1)};

    (void)user;
    for (size_t i = 0; i < info_of(patch)->instruction_count; i++) {
        if (can_run(patch, i))
            rtfit_patch_call(patch, site_of(i, RTFIT_AFTER, 0), "churn", &counter, 1);
    }
}

void tool_call_with_state(struct rtfit_patch *patch, void *user)
{
    const struct rtfit_value state = {.kind = RTFIT_VALUE_THREAD_STATE};
    size_t operand = 0;

    (void)user;
    for (size_t i = 0; i < info_of(patch)->instruction_count; i++) {
        if (is_access(&info_of(patch)->instructions[i], &operand))
            rtfit_patch_call(patch, site_of(i, RTFIT_BEFORE, 0), "keep_state", &state, 1);
    }
}
