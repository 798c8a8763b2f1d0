/*
 * The sectors and bytes that each launch reads and writes, by buffer. These are the kernel's
 * requests to the cache, and not DRAM transactions.
 */
#include "traffic.h"

#include <stdlib.h>

#define BULK_UNIT_BYTES 16
#define LINE_BYTES 128

/* A copy's other side is shared memory, so it is the address that says which way it goes. A
 * prefetch reads. */
static void add(struct amounts *amounts, const struct rtfit_sass_instruction *instruction,
                uint64_t sectors, uint64_t bytes)
{
    size_t operand = 0;

    rtfit_address_operand(instruction, &operand);
    if (instruction->operands[operand].flags & RTFIT_SASS_READ ||
        !(instruction->operands[operand].flags & RTFIT_SASS_WRITTEN)) {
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
    uint64_t bytes = sums.threads * instruction->access_bytes;

    add(&traffic->total, instruction, sums.sectors, bytes);
    add(lowest == highest ? amounts_of(traffic, lowest) : &traffic->mixed, instruction,
        sums.sectors, bytes);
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

static uint64_t local_words(const struct rtfit_sass_instruction *instruction)
{
    return (instruction->access_bytes + sizeof(uint32_t) - 1) / sizeof(uint32_t);
}

static void add_local_sums(struct traffic *traffic, const struct rtfit_sass_instruction *first,
                           uint32_t reach, const uint64_t *counters)
{
    struct rtfit_access_sums sums;

    memcpy(&sums, counters, sizeof(sums));
    for (const struct rtfit_sass_instruction *at = first; sums.sectors && at < first + reach;
         at++) {
        if (at != first && !groups_alike(first, at))
            continue;
        uint64_t sectors = sums.sectors / local_words(first) * local_words(at);
        uint64_t bytes = sums.threads * at->access_bytes;

        add(&traffic->total, at, sectors, bytes);
        add(&traffic->local, at, sectors, bytes);
    }
}

static void add_probe(struct traffic *traffic, const struct rtfit_launch_code *code,
                      const struct rtfit_probe *probe)
{
    const struct rtfit_sass_instruction *instruction = instruction_of(code, probe);

    if (probe->kind == RTFIT_PROBE_SUM && probe->site.threads == RTFIT_THREADS_LOCAL)
        add_local_sums(traffic, instruction, probe->site.tag, counters_of(code, probe->counter));
    else if (probe->kind == RTFIT_PROBE_SUM)
        add_sums(traffic, instruction, counters_of(code, probe->counter));
    else if (probe->kind == RTFIT_PROBE_CALL)
        add_sums(traffic, instruction, counters_of(code, probe->site.tag));
    else if (probe->kind == RTFIT_PROBE_COUNT)
        add_uncounted(traffic, instruction, *counters_of(code, probe->counter));
}

static void launch_begin(struct rtfit_launch *launch)
{
    launch->user = calloc(1, sizeof(struct traffic));
    launch->instrumented = launch->instrumented && launch->user;
}

static void add_at(struct traffic *traffic, const struct rtfit_sass_instruction *instruction,
                   uint64_t address, uint64_t sectors, uint64_t bytes)
{
    add(&traffic->total, instruction, sectors, bytes);
    add(amounts_of(traffic, rtfit_tool_find_buffer(address)), instruction, sectors, bytes);
}

/* It is made once for the warp. In a copy's size, the upper half names the blocks that get it. */
static void add_bulk(struct traffic *traffic, const struct rtfit_trace *access)
{
    uint64_t address = (uint64_t)access->values[1] << 32 | access->values[0];
    uint64_t units =
        prefetches(access->instruction) ? access->values[2] : access->values[2] & 0xffff;
    uint64_t bytes = units * BULK_UNIT_BYTES;
    uint64_t last = address + bytes - 1;

    if (bytes > 0)
        add_at(traffic, access->instruction, address,
               last / RTFIT_SECTOR_BYTES - address / RTFIT_SECTOR_BYTES + 1, bytes);
}

static void trace(const struct rtfit_launch *launch, const struct rtfit_trace *access)
{
    struct traffic *traffic = launch->user;
    const struct rtfit_sass_instruction *instruction = access->instruction;
    uint64_t addresses[WARP_THREADS];
    unsigned count = addresses_of(access, addresses);

    if (access->words == 3 && access->record->mask)
        add_bulk(traffic, access);
    for (unsigned i = 0; i < count; i++) {
        if (instruction->access_bytes > 0)
            add_at(traffic, instruction, addresses[i],
                   begins_piece(addresses, i, RTFIT_SECTOR_BYTES), instruction->access_bytes);
        else if (begins_piece(addresses, i, LINE_BYTES))
            add_at(traffic, instruction, addresses[i], LINE_BYTES / RTFIT_SECTOR_BYTES, LINE_BYTES);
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
    .options = traffic_options,
    .device_code = DEVICE_CODE,
    .instrument = traffic_instrument,
    .launch_begin = launch_begin,
    .trace = trace,
    .launch_end = launch_end,
};
