#include "gpu/patch/frame.h"

#define CARRIER_UNIFORM 4
#define SLOT_BYTES ((uint32_t)sizeof(uint32_t))

static uint32_t next_slot(struct frame *frame)
{
    frame->bytes += SLOT_BYTES;
    return frame->bytes - SLOT_BYTES;
}

static void place_compactly(struct frame *frame)
{
    frame->predicates_at = frame->has_predicates ? next_slot(frame) : NOT_SAVED;
    frame->uniform_predicates_at = frame->saved.uniform_predicates ? next_slot(frame) : NOT_SAVED;
    for (unsigned i = 0; i < RTFIT_SASS_URZ; i++)
        frame->uniform_at[i] = frame->saved.uniform >> i & 1 ? next_slot(frame) : NOT_SAVED;
    for (unsigned i = 0; i <= RZ; i++)
        frame->register_at[i] = set_has_general(&frame->saved, i) ? next_slot(frame) : NOT_SAVED;
}

static void place_as_thread_state(struct frame *frame)
{
    uint32_t start = frame->bytes;
    uint32_t uniforms = start + (uint32_t)offsetof(struct rtfit_thread_state, uniform_registers);
    uint32_t registers = start + (uint32_t)offsetof(struct rtfit_thread_state, registers);

    frame->predicates_at = start;
    frame->uniform_predicates_at =
        start + (uint32_t)offsetof(struct rtfit_thread_state, uniform_predicates);
    for (unsigned i = 0; i < RTFIT_SASS_URZ; i++)
        frame->uniform_at[i] =
            frame->saved.uniform >> i & 1 ? uniforms + i * SLOT_BYTES : NOT_SAVED;
    for (unsigned i = 0; i <= RZ; i++) {
        frame->register_at[i] = NOT_SAVED;
        if (set_has_general(&frame->saved, i)) {
            frame->register_at[i] = registers + i * SLOT_BYTES;
            frame->bytes = frame->register_at[i] + SLOT_BYTES;
        }
    }
}

/*
 * Threads on other paths may need any register that the warp shares. But in the prologue the warp
 * is still whole, and a barrier must not be read before that has prepared it.
 */
static struct rtfit_sass_registers needed_later(const struct site *site)
{
    const struct rtfit_patch *patch = site->patch;
    struct rtfit_sass_registers needed = site->live;

    if (site->index >= patch->survey.prologue_length)
        set_add(&needed, &patch->liveness->shared);
    return needed;
}

/* The stack pointer is saved only to be read. A product in flight is left alone. */
static void add_thread_state(struct frame *frame, const struct site *site)
{
    const struct survey *survey = &site->patch->survey;
    struct rtfit_sass_registers state = usable_registers(survey->registers);

    set_add(&state, &survey->named);
    set_keep(&state, &site->used);
    state.barriers = 0;
    set_remove(&state, &site->pending);
    set_add(&frame->restored, &state);
    set_add(&frame->saved, &state);
    set_add_general(&frame->saved, STACK_POINTER);
}

void frame_plan(struct frame *frame, const struct site *site, const struct request *request,
                const struct rtfit_sass_registers *clobbered, uint32_t start)
{
    struct request_reads reads = request_reads(site->patch, request);

    frame->saved = needed_later(site);
    set_keep(&frame->saved, clobbered);
    frame->saved.general[0] &= ~(UINT64_C(1) << STACK_POINTER);
    frame->restored = frame->saved;
    if (reads.thread_state)
        add_thread_state(frame, site);
    frame->restored.general[0] &= ~(UINT64_C(1) << STACK_POINTER);
    frame->has_predicates = frame->saved.predicates || reads.operands.predicates ||
                            reads.predicate_copy || reads.thread_state;
    frame->bytes = start;
    if (reads.thread_state)
        place_as_thread_state(frame);
    else
        place_compactly(frame);
    for (unsigned i = 0; i < BARRIER_COUNT; i++)
        frame->barrier_at[i] = frame->saved.barriers >> i & 1 ? next_slot(frame) : NOT_SAVED;
    frame->mask_at = next_slot(frame);
    frame->bytes = frame_aligned(frame->bytes);
}

/* They can only pass through a uniform register, which is given back before any other path runs. */
static void save_uniform_predicates(const struct frame *frame, struct assembler *code)
{
    asm_move(code, CARRIER_PAIR + 1, from_uniform(CARRIER_UNIFORM));
    asm_pack_uniform_predicates(code, CARRIER_UNIFORM, frame->saved.uniform_predicates);
    asm_move(code, CARRIER_PAIR, from_uniform(CARRIER_UNIFORM));
    asm_write_uniform(code, CARRIER_UNIFORM, CARRIER_PAIR + 1);
    asm_store_stack(code, frame->uniform_predicates_at, CARRIER_PAIR);
}

static void restore_uniform_predicates(const struct frame *frame, struct assembler *code)
{
    asm_load_stack(code, CARRIER_PAIR, frame->uniform_predicates_at);
    asm_move(code, CARRIER_PAIR + 1, from_uniform(CARRIER_UNIFORM));
    asm_write_uniform(code, CARRIER_UNIFORM, CARRIER_PAIR);
    asm_unpack_uniform_predicates(code, CARRIER_UNIFORM, frame->restored.uniform_predicates);
    asm_write_uniform(code, CARRIER_UNIFORM, CARRIER_PAIR + 1);
}

static void save_shared(const struct frame *frame, struct assembler *code)
{
    if (frame->saved.uniform_predicates)
        save_uniform_predicates(frame, code);
    for (uint64_t rest = frame->saved.uniform; rest; rest &= rest - 1) {
        unsigned number = (unsigned)__builtin_ctzll(rest);

        asm_move(code, CARRIER_PAIR, from_uniform(number));
        asm_store_stack(code, frame->uniform_at[number], CARRIER_PAIR);
    }
    for (unsigned rest = frame->saved.barriers; rest; rest &= rest - 1) {
        unsigned number = (unsigned)__builtin_ctz(rest);

        asm_take_barrier(code, CARRIER_PAIR, number);
        asm_store_stack(code, frame->barrier_at[number], CARRIER_PAIR);
    }
}

void frame_save(const struct frame *frame, struct assembler *code)
{
    for (unsigned i = 0; i < RZ; i++) {
        if (frame->register_at[i] != NOT_SAVED && i != STACK_POINTER)
            asm_store_stack(code, frame->register_at[i], i);
    }
    if (frame->register_at[STACK_POINTER] != NOT_SAVED) {
        asm_add(code, CARRIER_PAIR, STACK_POINTER, from_literal(frame->bytes));
        asm_store_stack(code, frame->register_at[STACK_POINTER], CARRIER_PAIR);
    }
    if (frame->has_predicates) {
        asm_read_predicates(code, CARRIER_PAIR, set_of_everything().predicates);
        asm_store_stack(code, frame->predicates_at, CARRIER_PAIR);
    }
    save_shared(frame, code);
    asm_ballot(code, CARRIER_PAIR, PT);
    asm_store_stack(code, frame->mask_at, CARRIER_PAIR);
}

static void restore_shared(const struct frame *frame, struct assembler *code)
{
    for (unsigned rest = frame->restored.barriers; rest; rest &= rest - 1) {
        unsigned number = (unsigned)__builtin_ctz(rest);

        asm_load_stack(code, CARRIER_PAIR, frame->barrier_at[number]);
        asm_write_barrier(code, number, CARRIER_PAIR);
    }
    for (uint64_t rest = frame->restored.uniform; rest; rest &= rest - 1) {
        unsigned number = (unsigned)__builtin_ctzll(rest);

        asm_load_stack(code, CARRIER_PAIR, frame->uniform_at[number]);
        asm_write_uniform(code, number, CARRIER_PAIR);
    }
    if (frame->restored.uniform_predicates)
        restore_uniform_predicates(frame, code);
}

/* The threads may have returned one by one, and the program expects them together. */
void frame_restore(const struct frame *frame, struct assembler *code)
{
    code->wait_mask = ALL_SCOREBOARDS;
    asm_load_stack(code, CARRIER_PAIR, frame->mask_at);
    asm_converge(code, CARRIER_PAIR);
    restore_shared(frame, code);
    if (frame->restored.predicates) {
        asm_load_stack(code, CARRIER_PAIR, frame->predicates_at);
        asm_write_predicates(code, CARRIER_PAIR, frame->restored.predicates);
    }
    for (unsigned i = 0; i < RZ; i++) {
        if (set_has_general(&frame->restored, i))
            asm_load_stack(code, i, frame->register_at[i]);
    }
}
