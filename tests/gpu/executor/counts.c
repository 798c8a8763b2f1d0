/* The executor's own counts, which the tools' are compared with. */
#include <inttypes.h>
#include <jansson.h>

#include "machine.h"

#define SECTOR_BYTES 32

static uint32_t lanes_in(const struct warp *warp, size_t operand, uint32_t lanes,
                         enum rtfit_sass_space wanted)
{
    unsigned space = warp->step->instruction.operands[operand].space;

    if (space != RTFIT_SASS_SPACE_GENERIC)
        return space == wanted ? lanes : 0;
    EACH_LANE (lane, lanes) {
        if (generic_space(warp->values[lane][operand]) != wanted)
            lanes &= ~(1U << lane);
    }
    return lanes;
}

/* Word w of lane l lies at 4 * (32 * w + l) in the warp's local memory. */
static void count_local(struct warp *warp, size_t operand, uint32_t lanes, struct traffic *traffic)
{
    unsigned bytes = warp->step->instruction.access_bytes;
    uint64_t sectors[4 * LANES];
    unsigned count = 0;

    EACH_LANE (lane, lanes) {
        for (unsigned at = 0; at < bytes; at += 4) {
            uint64_t word = ((uint32_t)warp->values[lane][operand] + at) / 4;
            unsigned seen = 0;

            sectors[count] = 4 * (LANES * word + lane) / SECTOR_BYTES;
            while (sectors[seen] != sectors[count])
                seen++;
            count += seen == count;
        }
        traffic->threads++;
        traffic->bytes += bytes;
    }
    traffic->requests += lanes != 0;
    traffic->sectors += count;
}

static unsigned distinct_sectors(const struct warp *warp, size_t operand, uint32_t lanes)
{
    uint64_t sectors[LANES];
    unsigned count = 0;

    EACH_LANE (lane, lanes) {
        unsigned seen = 0;

        sectors[count] = warp->values[lane][operand] / SECTOR_BYTES;
        while (sectors[seen] != sectors[count])
            seen++;
        count += seen == count;
    }
    return count;
}

static void log_access(const struct warp *warp, size_t operand, uint32_t lanes)
{
    const struct launch *launch = warp->machine->launch;
    const struct rtfit_sass_instruction *instruction = &warp->step->instruction;
    const uint32_t *position = warp->block->position;

    fprintf(launch->accesses, "%s %u,%u,%u %u %04" PRIx64 " %s %08x", launch->kernel->name,
            position[0], position[1], position[2], warp->index, instruction->offset,
            warp->step->mnemonic, lanes);
    EACH_LANE (lane, lanes)
        fprintf(launch->accesses, " %#" PRIx64, warp->values[lane][operand]);
    fputc('\n', launch->accesses);
}

void count_access(struct warp *warp, size_t operand, uint32_t lanes)
{
    struct machine *machine = warp->machine;
    const struct rtfit_sass_instruction *instruction = &warp->step->instruction;
    bool writes = operand_has(warp->step, operand, RTFIT_SASS_WRITTEN);
    bool reads = operand_has(warp->step, operand, RTFIT_SASS_READ);
    struct traffic *traffic = !writes ? &machine->loads
                              : reads ? &machine->atomics
                                      : &machine->stores;

    count_local(warp, operand, lanes_in(warp, operand, lanes, RTFIT_SASS_SPACE_LOCAL),
                writes ? &machine->local_stores : &machine->local_loads);
    lanes = lanes_in(warp, operand, lanes, RTFIT_SASS_SPACE_GLOBAL);
    if (!lanes)
        return;
    traffic->requests++;
    traffic->threads += (unsigned)__builtin_popcount(lanes);
    traffic->sectors += distinct_sectors(warp, operand, lanes);
    traffic->bytes += (uint64_t)instruction->access_bytes * (unsigned)__builtin_popcount(lanes);
    if (machine->launch->accesses)
        log_access(warp, operand, lanes);
}

static void add_to(json_t *object, const char *key, uint64_t amount)
{
    json_int_t before = json_integer_value(json_object_get(object, key));

    json_object_set_new(object, key, json_integer(before + (json_int_t)amount));
}

static void add_step(json_t *object, const struct step *step)
{
    add_to(object, "warp_instructions", step->warps);
    add_to(object, "thread_instructions", step->threads);
    add_to(object, "enabled_thread_instructions", step->enabled_threads);
}

static void take_step(json_t *counts, json_t *opcodes, struct step *step)
{
    if (!json_object_get(opcodes, step->mnemonic))
        json_object_set_new(opcodes, step->mnemonic, json_object());
    add_step(json_object_get(opcodes, step->mnemonic), step);
    add_step(counts, step);
    step->warps = step->threads = step->enabled_threads = 0;
}

static json_t *traffic_json(const struct traffic *traffic)
{
    return json_pack("{sIsIsIsI}", "requests", (json_int_t)traffic->requests, "threads",
                     (json_int_t)traffic->threads, "sectors", (json_int_t)traffic->sectors, "bytes",
                     (json_int_t)traffic->bytes);
}

void counts_flush(struct machine *machine)
{
    const struct launch *launch = machine->launch;
    json_t *counts = json_pack("{sssi}", "kernel", launch->kernel->name, "registers",
                               (int)launch->kernel->registers);
    json_t *opcodes = json_object();

    for (const struct routine *routine = machine->program->routines; routine->function; routine++) {
        for (size_t i = 0; i < routine->function->code_bytes / RTFIT_SASS_INSTRUCTION_BYTES; i++) {
            if (routine->steps[i] && routine->steps[i]->warps)
                take_step(counts, opcodes, routine->steps[i]);
        }
    }
    json_object_set_new(counts, "loads", traffic_json(&machine->loads));
    json_object_set_new(counts, "stores", traffic_json(&machine->stores));
    json_object_set_new(counts, "atomics", traffic_json(&machine->atomics));
    json_object_set_new(counts, "local_loads", traffic_json(&machine->local_loads));
    json_object_set_new(counts, "local_stores", traffic_json(&machine->local_stores));
    json_object_set_new(counts, "opcodes", opcodes);
    if (launch->counts) {
        json_dumpf(counts, launch->counts, JSON_COMPACT);
        fputc('\n', launch->counts);
    }
    json_decref(counts);
}
