/* Takes down what a tool asks for: see rtfit/gpu_patch.h. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "gpu/patch/device_code.h"
#include "gpu/patch/patch.h"
#include "gpu/patch/values.h"

/* Their offsets in bytes must fit a slot's addend. */
#define MAX_COUNTERS (UINT32_C(1) << 28)
#define MAX_ARGUMENTS 64

void patch_refuse(struct rtfit_patch *patch, const char *format, ...)
{
    va_list arguments;

    if (patch->refused)
        return;
    patch->refused = true;
    va_start(arguments, format);
    vsnprintf(patch->reason.message, sizeof(patch->reason.message), format, arguments);
    va_end(arguments);
}

void patch_refuse_at(struct rtfit_patch *patch, size_t index, const char *format, ...)
{
    char text[sizeof(patch->reason.message)];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    patch_refuse(patch, "%s at 0x%zx: %s", rtfit_sass_opcode(&patch->flow->instructions[index]),
                 index * WORD_BYTES, text);
}

void rtfit_patch_refuse(struct rtfit_patch *patch, const char *reason)
{
    patch_refuse(patch, "%s", reason);
}

static bool check_offset(struct rtfit_patch *patch, uint32_t offset)
{
    if (!flow_has_instruction_at(patch->flow, offset))
        patch_refuse(patch, "the tool names offset 0x%" PRIx32 ", where no instruction starts",
                     offset);
    return !patch->refused;
}

static bool check_site(struct rtfit_patch *patch, struct rtfit_site site)
{
    if ((unsigned)site.side > RTFIT_AFTER || (unsigned)site.threads > RTFIT_THREADS_LOCAL)
        patch_refuse(patch, "the tool names a side or a choice of threads that does not exist");
    return check_offset(patch, site.offset);
}

static void add_request(struct rtfit_patch *patch, struct request request,
                        const struct rtfit_value *values, size_t value_count)
{
    struct rtfit_error error;
    bool ok = true;

    request.probe.function = (uint32_t)patch->function->index;
    request.number = (uint32_t)patch->ledger->probes.count;
    request.first_value = (uint32_t)patch->values.count;
    request.value_count = (uint32_t)value_count;
    for (size_t i = 0; ok && i < value_count; i++) {
        if (!value_check(patch, &request, &values[i]))
            return;
        ok = ARRAY_PUSH(&patch->values, values[i], &error);
    }
    if (!ok || !ARRAY_PUSH(&patch->requests, request, &error) ||
        !ARRAY_PUSH(&patch->ledger->probes, request.probe, &error))
        patch_refuse(patch, "%s", error.message);
}

uint32_t rtfit_patch_add_counters(struct rtfit_patch *patch, uint32_t count)
{
    uint32_t first = patch->ledger->counter_count;

    if (count > MAX_COUNTERS - first)
        patch_refuse(patch, "the tool wants more than %" PRIu32 " counters", MAX_COUNTERS);
    else
        patch->ledger->counter_count += count;
    return first;
}

void rtfit_patch_count(struct rtfit_patch *patch, struct rtfit_site site,
                       enum rtfit_count_unit unit, uint32_t counter, uint32_t weight)
{
    struct request request = {
        .probe = {.kind = RTFIT_PROBE_COUNT, .site = site, .counter = counter, .weight = weight},
        .unit = unit,
    };

    if (counter >= patch->ledger->counter_count)
        patch_refuse(patch, "the tool did not reserve counter %" PRIu32, counter);
    if ((unsigned)unit > RTFIT_COUNT_THREADS)
        patch_refuse(patch, "the tool counts in a unit that does not exist");
    if (check_site(patch, site))
        add_request(patch, request, NULL, 0);
}

void rtfit_patch_sum_accesses(struct rtfit_patch *patch, struct rtfit_site site)
{
    struct request request = {.probe = {.kind = RTFIT_PROBE_SUM, .site = site}};
    size_t operand = 0;

    if (!check_site(patch, site))
        return;
    const struct rtfit_sass_instruction *instruction = request_instruction(patch, &request);

    if (!rtfit_address_operand(instruction, &operand) || instruction->access_bytes == 0) {
        patch_refuse_at(patch, request_index(&request), "it has no address and size to sum");
        return;
    }
    struct rtfit_value address = {.kind = RTFIT_VALUE_ADDRESS, .number = operand};

    request.probe.counter =
        rtfit_patch_add_counters(patch, sizeof(struct rtfit_access_sums) / sizeof(uint64_t));
    add_request(patch, request, &address, 1);
}

void rtfit_patch_trace(struct rtfit_patch *patch, struct rtfit_site site,
                       const struct rtfit_value *values, size_t value_count)
{
    struct request request = {.probe = {.kind = RTFIT_PROBE_TRACE, .site = site}};

    if (!check_site(patch, site))
        return;
    if (values_words(values, value_count) > RTFIT_RECORD_MAX_WORDS)
        patch_refuse_at(patch, request_index(&request), "a record holds at most %d words a thread",
                        RTFIT_RECORD_MAX_WORDS);
    else
        add_request(patch, request, values, value_count);
}

void rtfit_patch_call(struct rtfit_patch *patch, struct rtfit_site site, const char *function,
                      const struct rtfit_value *values, size_t value_count)
{
    struct request request = {.probe = {.kind = RTFIT_PROBE_CALL, .site = site}};
    struct rtfit_error error;

    request.probe.site.threads = RTFIT_THREADS_ACTIVE;
    if (!check_site(patch, request.probe.site))
        return;
    if (value_count > MAX_ARGUMENTS)
        patch_refuse(patch, "a call takes at most %d values", MAX_ARGUMENTS);
    else if (!device_code_find(patch->ledger->device_code, function, &request.callee, &error))
        patch_refuse(patch, "%s", error.message);
    else
        add_request(patch, request, values, value_count);
}

void rtfit_patch_remove(struct rtfit_patch *patch, uint32_t offset)
{
    uint32_t index = offset / WORD_BYTES;
    struct rtfit_error error;

    if (!check_offset(patch, offset))
        return;
    const struct rtfit_sass_instruction *instruction = &patch->flow->instructions[index];

    if (instruction->flow != RTFIT_SASS_FLOW_NEXT && !rtfit_sass_is_conditional(instruction))
        patch_refuse_at(patch, index, "removing it would open a path that the code does not have");
    else if (!ARRAY_PUSH(&patch->removals, index, &error))
        patch_refuse(patch, "%s", error.message);
}
