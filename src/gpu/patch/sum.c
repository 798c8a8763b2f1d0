/*
 * Sums an instruction's accesses. The threads of a warp find out which of them share a sector, and
 * one of each such group adds for all. An access is aligned to its size, so it lies in one sector.
 */
#include "gpu/patch/probes.h"

#define LOCAL_WORD_BYTES 4
#define LANES_IN_A_SECTOR (RTFIT_SECTOR_BYTES / LOCAL_WORD_BYTES)

/* Local memory interleaves the words of a warp's threads, so a wide access has a sector for each.
 */
static void find_local_sector(const struct inline_probe *probe, unsigned sector)
{
    const struct rtfit_value *value = request_value(probe->site->patch, probe->request, 0);
    unsigned address = value_locate(&probe->reader, value, sector);

    asm_logic(probe->code, sector, address, from_literal(~(uint32_t)(LOCAL_WORD_BYTES - 1)),
              LOGIC_A_AND_B);
    asm_special(probe->code, sector + 1, SPECIAL_LANE);
    asm_logic(probe->code, sector + 1, sector + 1, from_literal(~(uint32_t)(LANES_IN_A_SECTOR - 1)),
              LOGIC_A_AND_B);
}

/* With its top bit set a sector is negative, so that a counter of 0 is above it and below it. */
static void find_sector(const struct inline_probe *probe, unsigned sector)
{
    const struct rtfit_value *value = request_value(probe->site->patch, probe->request, 0);
    unsigned address = value_locate(&probe->reader, value, sector);

    asm_logic(probe->code, sector, address, from_literal(~(uint32_t)(RTFIT_SECTOR_BYTES - 1)),
              LOGIC_A_AND_B);
    asm_logic(probe->code, sector + 1, address + 1, from_literal(RTFIT_SECTOR_SEEN >> 32),
              LOGIC_A_OR_B);
}

static void add_to_sums(const struct inline_probe *probe)
{
    struct assembler *code = probe->code;
    unsigned sector = probe->scratch.pairs[0];
    unsigned sums = probe->scratch.pairs[1];
    unsigned group = probe->scratch.pairs[2];
    unsigned bytes = probe->reader.instruction->access_bytes;
    bool is_local = probe->request->probe.site.threads == RTFIT_THREADS_LOCAL ||
                    probe->reader.instruction->space == RTFIT_SASS_SPACE_LOCAL;

    if (is_local)
        find_local_sector(probe, sector);
    else
        find_sector(probe, sector);
    asm_match(code, group, sector);
    if (probe->selected != PT) {
        asm_ballot(code, sums, probe->selected);
        asm_logic(code, group, group, from_register(sums), LOGIC_A_AND_B);
    }
    /* This leaves 0 in the high half of a leader's `group`. */
    unsigned leader = elect_lowest(code, probe->selected, group, group + 1, probe->reader.spare);

    asm_move_address(code, sums, SLOT_COUNTER_LOW, probe->request->probe.counter);
    if (!is_local) {
        asm_reduce(when(code, leader), REDUCE_SIGNED_MIN, sums,
                   offsetof(struct rtfit_access_sums, lowest), sector);
        asm_reduce(when(code, leader), REDUCE_MAX, sums,
                   offsetof(struct rtfit_access_sums, highest), sector);
    }
    asm_count_bits(code, group, group);
    asm_reduce(when(code, leader), REDUCE_ADD, sums, offsetof(struct rtfit_access_sums, threads),
               group);
    asm_move(code, group, from_literal(is_local ? at_least(bytes / LOCAL_WORD_BYTES, 1) : 1));
    asm_reduce(when(code, leader), REDUCE_ADD, sums, offsetof(struct rtfit_access_sums, sectors),
               group);
}

void emit_sum(struct site *site, const struct request *request)
{
    struct inline_probe probe;

    if (!inline_probe_begin(&probe, site, request,
                            (struct scratch_wanted){.pairs = 3, .predicates = 1}))
        return;
    add_to_sums(&probe);
    inline_probe_end(&probe);
}
