#include "gpu/patch/site.h"

#include <string.h>

#include "gpu/patch/values.h"

struct rtfit_sass_registers usable_registers(uint32_t count)
{
    struct rtfit_sass_registers set = {0};
    uint32_t usable = at_least(count, RESERVED_REGISTERS) - RESERVED_REGISTERS;

    for (uint32_t i = 0; i < GENERAL_WORDS && i * 64 < usable; i++)
        set.general[i] = usable - i * 64 >= 64 ? UINT64_MAX : (UINT64_C(1) << usable % 64) - 1;
    set.general[0] &= ~(UINT64_C(1) << STACK_POINTER);
    return set;
}

void site_open(struct site *site, struct rtfit_patch *patch, size_t index, enum rtfit_side side,
               const struct request *requests, size_t count)
{
    const struct rtfit_liveness_point *point = &patch->liveness->points[index];
    bool has_next = index + 1 < patch->flow->info.instruction_count;
    const struct rtfit_liveness_point *gap = side == RTFIT_AFTER && has_next ? point + 1 : point;

    *site = (struct site){
        .patch = patch,
        .code = &patch->result.code,
        .index = index,
        .side = side,
        .live = side == RTFIT_BEFORE ? point->live_before : point->live_after,
        .arriving = gap->pending_writes,
        .pending = gap->pending_reads,
    };
    set_add(&site->pending, &site->arriving);
    set_add(&site->live, &patch->liveness->effects[index].reads);
    if (side == RTFIT_AFTER)
        set_add(&site->live, &patch->liveness->effects[index].writes);
    site->used = site->live;
    set_add(&site->used, &patch->liveness->effects[index].writes);
    for (size_t i = 0; i < count; i++) {
        const struct effects *own = &patch->liveness->effects[request_index(&requests[i])];
        struct request_reads reads = request_reads(patch, &requests[i]);

        set_add(&site->used, &own->reads);
        set_add(&site->used, &own->writes);
        set_add(&site->live, &reads.named);
        set_add(&site->live, &reads.operands);
    }
    assembler_clear_reuse(site->code);
}

/* Whether threads get here other than straight from the last word. */
static bool is_entered(const struct site *site)
{
    const struct rtfit_flow *flow = site->patch->flow;

    if (site->side == RTFIT_AFTER)
        return flow->instructions[site->index].flow != RTFIT_SASS_FLOW_NEXT;
    return block_begin(&flow->blocks.items[flow->block_of[site->index]]) == site->index ||
           flow->instructions[site->index - 1].flow != RTFIT_SASS_FLOW_NEXT;
}

/* A longer stall on the last word costs no instruction. */
void site_settle(struct site *site)
{
    struct assembler *code = site->code;
    struct word *last = code->words.count > 0 ? &code->words.items[code->words.count - 1] : NULL;

    if (site->settled)
        return;
    site->settled = true;
    if (last)
        word_raise_stall(last, LONGEST_STALL);
    if (!last || word_stall(last) != LONGEST_STALL || is_entered(site))
        asm_pause(code);
    if (site->side == RTFIT_BEFORE)
        code->wait_mask |= site->patch->flow->instructions[site->index].control.wait_mask;
}

void site_drain(struct site *site)
{
    site_settle(site);
    if (site->drained)
        return;
    site->drained = true;
    site->patch->drains = true;
    site->code->wait_mask = ALL_SCOREBOARDS;
    /* The slowest product of fixed latency takes under three of the longest stalls. */
    for (int i = 0; i < 2 && site->patch->survey.has_matrix_products; i++)
        asm_pause(site->code);
    set_keep(&site->pending, &site->patch->survey.warpgroup);
    set_keep(&site->arriving, &site->patch->survey.warpgroup);
}

/* Reading a register beyond the function's count faults, and a product in flight is undefined. */
static void check_readable(struct site *site, const struct rtfit_sass_registers *named)
{
    struct rtfit_patch *patch = site->patch;
    const struct effects *effects = &patch->liveness->effects[site->index];
    const char *opcode = rtfit_sass_opcode(&patch->flow->instructions[site->index]);
    struct rtfit_sass_registers absent = {0};
    struct rtfit_sass_registers products = patch->survey.warpgroup;

    memcpy(absent.general, named->general, sizeof(absent.general));
    set_remove(&absent, patch->survey.resizes_registers ? &site->used : &patch->survey.named);
    absent.general[0] &= ~(UINT64_C(1) << STACK_POINTER);
    if (!set_is_empty(&absent))
        patch_refuse_at(patch, site->index, "the probe reads a register that is not in use");
    set_keep(&products, &effects->writes);
    if (sets_meet(named, &products) && strcmp(opcode + 1, "GMMA") == 0)
        patch_refuse_at(patch, site->index, "the probe reads a product that is in flight");
}

/* Right before an instruction, its own waits cover its operands. */
void site_prepare(struct site *site, const struct request *request)
{
    struct request_reads reads = request_reads(site->patch, request);

    check_readable(site, &reads.named);
    site->patch->forgoes_reuse = true;
    site_settle(site);
    if (site->side == RTFIT_AFTER || site->index != request_index(request))
        set_add(&reads.named, &reads.operands);
    if (sets_meet(&reads.named, &site->arriving) ||
        (reads.predicate_copy && site->arriving.predicates))
        site_drain(site);
}

static bool stack_is_set(const struct site *site)
{
    int64_t index = (int64_t)site->index;

    return (site->side == RTFIT_AFTER ? index + 1 : index) > site->patch->survey.stack_set_at;
}

void site_push_frame(struct site *site, uint32_t bytes, uint32_t callee_bytes)
{
    struct needs *needs = &site->patch->result.needs;

    if (!site->patch->survey.has_stack)
        patch_refuse(site->patch, "it sets up no stack, so a probe has nowhere to save registers");
    site_drain(site);
    if (!stack_is_set(site))
        asm_load_constant(site->code, STACK_POINTER, 0, STACK_TOP_AT);
    asm_add(site->code, STACK_POINTER, STACK_POINTER, from_literal(0 - bytes));
    needs->stack_bytes = at_least(needs->stack_bytes, bytes + callee_bytes);
}

void site_pop_frame(struct site *site, uint32_t bytes)
{
    asm_add(site->code, STACK_POINTER, STACK_POINTER, from_literal(bytes));
}
