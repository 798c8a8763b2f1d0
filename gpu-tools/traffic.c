/*
 * The sectors and bytes that each launch reads and writes, by buffer. These are the kernel's
 * requests to the cache, and not DRAM transactions.
 */
#include "traffic.h"

#include <stdlib.h>

#define SUMS_COUNTERS (sizeof(struct rtfit_access_sums) / sizeof(uint64_t))

static const char *attribution = "ranges";
static const char *path = "inline";

static const struct rtfit_tool_option options[] = {
    {"attribution", &attribution, "ranges|exact",
     "by the range of each instruction's addresses, or more slowly by each address"},
    PATH_OPTION(path),
    {0},
};

static void call_for_access(struct rtfit_patch *patch, struct rtfit_site site,
                            const struct rtfit_sass_instruction *instruction,
                            struct rtfit_value address)
{
    site.tag = rtfit_patch_add_counters(patch, SUMS_COUNTERS);
    struct rtfit_value values[] = {
        {RTFIT_VALUE_COUNTER, .number = site.tag},
        address,
        {RTFIT_VALUE_GUARD},
        {RTFIT_VALUE_LITERAL32, .number = instruction->space == RTFIT_SASS_SPACE_GENERIC},
        {RTFIT_VALUE_LITERAL32, .number = instruction->access_bytes},
    };

    rtfit_patch_call(patch, site, "sum_access", values, sizeof(values) / sizeof(values[0]));
}

static void instrument_access(struct rtfit_patch *patch,
                              const struct rtfit_sass_instruction *instruction)
{
    struct rtfit_site site = site_before(instruction, RTFIT_THREADS_GLOBAL);
    struct rtfit_value address;

    if (!find_address(instruction, &address))
        count_access(patch, instruction);
    else if (strcmp(attribution, "exact") == 0)
        rtfit_patch_trace(patch, site, &address, 1);
    else if (strcmp(path, "call") == 0)
        call_for_access(patch, site, instruction, address);
    else
        rtfit_patch_sum_accesses(patch, site);
}

/* The stack and spilled registers lie in device memory too, in a layout of the hardware's. */
static bool is_local_access(const struct rtfit_sass_instruction *instruction)
{
    return instruction->space == RTFIT_SASS_SPACE_LOCAL;
}

/* One count for each run of instructions that has any, which is cheaper than one for each. */
static void count_local_accesses(struct rtfit_patch *patch)
{
    uint64_t run_end = 0;

    EACH_INSTRUCTION (instruction, patch) {
        struct rtfit_site site = site_before(instruction, RTFIT_THREADS_ACTIVE);

        if (!is_local_access(instruction) || site.offset < run_end)
            continue;
        site.tag = rtfit_patch_run_length(patch, site.offset);
        run_end = site.offset + site.tag * RTFIT_SASS_INSTRUCTION_BYTES;
        rtfit_patch_count(patch, site, RTFIT_COUNT_WARPS, rtfit_patch_add_counters(patch, 1), 1);
    }
}

static void instrument(struct rtfit_patch *patch, void *user)
{
    (void)user;
    count_local_accesses(patch);
    EACH_INSTRUCTION (instruction, patch) {
        if (may_access_global(instruction))
            instrument_access(patch, instruction);
    }
}

/* A copy's other side is shared memory, so it is the address that says which way it goes. */
static void add(struct amounts *amounts, const struct rtfit_sass_instruction *instruction,
                uint64_t sectors, uint64_t bytes)
{
    size_t operand = 0;

    rtfit_address_operand(instruction, &operand);
    if (instruction->operands[operand].flags & RTFIT_SASS_READ) {
        amounts->read_sectors += sectors;
        amounts->read_bytes += bytes;
    }
    if (instruction->operands[operand].flags & RTFIT_SASS_WRITTEN) {
        amounts->written_sectors += sectors;
        amounts->written_bytes += bytes;
    }
}

static struct amounts *amounts_of(struct traffic *traffic, const struct rtfit_buffer *buffer)
{
    size_t at = 0;

    if (!buffer)
        return &traffic->elsewhere;
    while (at < traffic->share_count && traffic->shares[at].buffer->number < buffer->number)
        at++;
    if (at < traffic->share_count && traffic->shares[at].buffer == buffer)
        return &traffic->shares[at].amounts;
    struct share *shares = reallocarray(traffic->shares, traffic->share_count + 1, sizeof(*shares));

    if (!shares)
        return &traffic->mixed;
    memmove(shares + at + 1, shares + at, (traffic->share_count++ - at) * sizeof(*shares));
    shares[at] = (struct share){buffer};
    traffic->shares = shares;
    return &shares[at].amounts;
}

static void add_sums(struct traffic *traffic, const struct rtfit_sass_instruction *instruction,
                     const uint64_t *counters)
{
    struct rtfit_access_sums sums;

    memcpy(&sums, counters, sizeof(sums));
    if (sums.sectors == 0)
        return;
    const struct rtfit_buffer *lowest = rtfit_tool_find_buffer(sums.lowest - RTFIT_SECTOR_SEEN);
    const struct rtfit_buffer *highest = rtfit_tool_find_buffer(sums.highest - RTFIT_SECTOR_SEEN);

    add(&traffic->total, instruction, sums.sectors, sums.bytes);
    add(lowest == highest ? amounts_of(traffic, lowest) : &traffic->mixed, instruction,
        sums.sectors, sums.bytes);
}

static void add_uncounted(struct traffic *traffic, const struct rtfit_sass_instruction *instruction,
                          uint64_t warps)
{
    const char *opcode = rtfit_sass_opcode(instruction);
    size_t at = 0;

    while (at < traffic->uncounted_count && strcmp(traffic->uncounted[at].opcode, opcode) != 0)
        at++;
    if (warps == 0 || at == MOST_UNCOUNTED)
        return;
    traffic->uncounted_count += at == traffic->uncounted_count;
    traffic->uncounted[at].opcode = opcode;
    traffic->uncounted[at].warps += warps;
}

static void add_probe(struct traffic *traffic, const struct rtfit_launch_code *code,
                      const struct rtfit_probe *probe)
{
    const struct rtfit_sass_instruction *instruction = instruction_of(code, probe);

    if (probe->kind == RTFIT_PROBE_SUM)
        add_sums(traffic, instruction, counters_of(code, probe->counter));
    if (probe->kind == RTFIT_PROBE_CALL)
        add_sums(traffic, instruction, counters_of(code, probe->site.tag));
    if (probe->kind != RTFIT_PROBE_COUNT)
        return;
    add_uncounted(traffic, instruction, *counters_of(code, probe->counter));
    for (uint32_t i = 1; i < probe->site.tag; i++) {
        if (is_local_access(instruction + i))
            add_uncounted(traffic, instruction + i, *counters_of(code, probe->counter));
    }
}

static void launch_begin(struct rtfit_launch *launch)
{
    launch->user = calloc(1, sizeof(struct traffic));
    launch->instrumented = launch->instrumented && launch->user;
}

static void trace(const struct rtfit_launch *launch, const struct rtfit_trace *access)
{
    struct traffic *traffic = launch->user;
    const struct rtfit_sass_instruction *instruction = access->instruction;
    uint64_t addresses[WARP_THREADS];
    unsigned count = addresses_of(access, addresses);

    for (unsigned i = 0; i < count; i++) {
        bool is_new = begins_piece(addresses, i, RTFIT_SECTOR_BYTES);

        add(&traffic->total, instruction, is_new, instruction->access_bytes);
        add(amounts_of(traffic, rtfit_tool_find_buffer(addresses[i])), instruction, is_new,
            instruction->access_bytes);
    }
}

static void launch_end(const struct rtfit_launch *launch)
{
    struct traffic *traffic = launch->user;

    if (!traffic)
        return;
    for (size_t i = 0; i < launch->code_count; i++) {
        for (size_t j = 0; j < launch->code[i]->probe_count; j++)
            add_probe(traffic, launch->code[i], &launch->code[i]->probes[j]);
    }
    for (size_t i = 0; i < traffic->uncounted_count; i++)
        warn_of_access(launch, traffic->uncounted[i].opcode, "counted");
    if (launch->instrumented)
        traffic_print(launch, traffic, rtfit_tool_output());
    free(traffic->shares);
    free(traffic);
}

const struct rtfit_tool rtfit_gpu_tool = {
    .size = sizeof(struct rtfit_tool),
    .summary = "the sectors and bytes that each launch asks of the cache, by buffer",
    .options = options,
    .device_code = DEVICE_CODE,
    .instrument = instrument,
    .launch_begin = launch_begin,
    .trace = trace,
    .launch_end = launch_end,
};
