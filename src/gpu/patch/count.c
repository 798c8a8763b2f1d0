/*
 * Counts. One thread of the warp adds to the counter for all of them.
 *
 * Where a kernel counts whole warps in one counter at many sites, each warp keeps a tally in
 * uniform registers that the kernel never names. A site then costs one instruction, which runs once
 * for the warp however few threads are active. Threads that exit together with all those beside
 * them move the tally to the counter, and the last to exit always do.
 */
#include "gpu/patch/probes.h"

/* The highest pair and the register after it. */
#define TALLY_FIRST_CHOICE 60
#define TALLY_LAST_CHOICE 4

static bool counts_whole_warps(const struct request *request)
{
    return request->probe.kind == RTFIT_PROBE_COUNT && request->unit == RTFIT_COUNT_WARPS &&
           request->probe.site.threads == RTFIT_THREADS_ACTIVE;
}

/* The first counter of whole warps, where another site adds to it too. */
static bool find_shared_counter(const struct rtfit_patch *patch, uint32_t *counter)
{
    size_t sites = 0;

    for (size_t i = 0; i < patch->requests.count; i++) {
        const struct request *request = &patch->requests.items[i];

        if (request->probe.kind == RTFIT_PROBE_CALL)
            return false;
        if (!counts_whole_warps(request))
            continue;
        if (sites == 0)
            *counter = request->probe.counter;
        sites += request->probe.counter == *counter;
    }
    return sites > 1;
}

/* Other code could use the registers, or exit. */
void tally_plan(struct rtfit_patch *patch)
{
    const uint64_t three_registers = 7;
    uint32_t counter = 0;

    if (!patch->function->is_kernel || patch->survey.calls_out ||
        !find_shared_counter(patch, &counter))
        return;
    for (unsigned pair = TALLY_FIRST_CHOICE; pair >= TALLY_LAST_CHOICE; pair -= 2) {
        if (!(patch->survey.named.uniform & three_registers << pair)) {
            patch->tally = (struct tally){true, counter, pair, pair + 2};
            return;
        }
    }
}

static void tally_clear(struct assembler *code, const struct tally *tally)
{
    asm_uniform_multiply_wide(code, tally->sum_pair, RTFIT_SASS_URZ, 0, RTFIT_SASS_URZ);
}

void tally_start(struct rtfit_patch *patch)
{
    asm_uniform_move(&patch->result.code, patch->tally.one, 1);
    tally_clear(&patch->result.code, &patch->tally);
}

static void add_tally_to_counter(struct assembler *code, const struct tally *tally,
                                 const struct scratch *scratch)
{
    unsigned address = scratch->pairs[0];
    unsigned sum = scratch->pairs[1];

    asm_ballot(code, sum, PT);
    unsigned leader = elect_lowest(code, PT, sum, sum + 1, scratch->predicates[0]);

    asm_move_address(code, address, SLOT_COUNTER_LOW, tally->counter);
    asm_read_uniform_pair(code, sum, tally->sum_pair);
    tally_clear(code, tally);
    asm_reduce(when(code, leader), REDUCE_ADD, address, 0, sum);
}

void tally_flush(struct site *site)
{
    const struct effects *effects = &site->patch->liveness->effects[site->index];
    unsigned guard = guard_operand(&site->patch->flow->instructions[site->index]);
    struct assembler *code = site->code;
    struct scratch scratch;
    size_t skip = 0;

    if (!scratch_take(&scratch, site, (struct scratch_wanted){.pairs = 2, .predicates = 1},
                      &effects->reads))
        return;
    if (guard != PT) {
        asm_vote(code, scratch.predicates[0], VOTE_ALL, guard);
        skip = asm_branch(when(code, NOT | scratch.predicates[0]));
    }
    add_tally_to_counter(code, &site->patch->tally, &scratch);
    if (guard != PT)
        assembler_link(code, skip, assembler_here(code));
    scratch_release(&scratch, site);
}

static void add_to_counter(const struct inline_probe *probe)
{
    const struct rtfit_probe *wanted = &probe->request->probe;
    struct assembler *code = probe->code;
    unsigned address = probe->scratch.pairs[0];
    unsigned sum = probe->scratch.pairs[1];

    asm_ballot(code, sum, probe->selected);
    unsigned leader = elect_lowest(code, probe->selected, sum, sum + 1, probe->reader.spare);

    if (probe->request->unit == RTFIT_COUNT_THREADS) {
        asm_count_bits(code, sum, sum);
        asm_multiply_wide(code, sum, sum, wanted->weight);
    } else {
        asm_move(code, sum, from_literal(wanted->weight));
        asm_move(code, sum + 1, from_register(RZ));
    }
    asm_move_address(code, address, SLOT_COUNTER_LOW, wanted->counter);
    asm_reduce(when(code, leader), REDUCE_ADD, address, 0, sum);
}

void emit_count(struct site *site, const struct request *request)
{
    const struct tally *tally = &site->patch->tally;
    struct inline_probe probe;

    if (tally->used && counts_whole_warps(request) && request->probe.counter == tally->counter) {
        asm_uniform_multiply_wide(site->code, tally->sum_pair, tally->one, request->probe.weight,
                                  tally->sum_pair);
        return;
    }
    if (!inline_probe_begin(&probe, site, request,
                            (struct scratch_wanted){.pairs = 2, .predicates = 1}))
        return;
    add_to_counter(&probe);
    inline_probe_end(&probe);
}
