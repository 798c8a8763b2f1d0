/*
 * Calls a tool's device function by nvcc's convention. Each argument takes the first free register
 * of R4 to R15, or for 64 bits the first free pair, or else the next aligned place on the stack.
 * The return address is in R20 and R21. Those for `...` lie together, and the function is given
 * their address as one more argument.
 */
#include "gpu/patch/device_code.h"
#include "gpu/patch/frame.h"
#include "gpu/patch/probes.h"

#define FIRST_ARGUMENT 4
#define ARGUMENTS_END 16
#define RETURN_ADDRESS 20
#define ON_STACK RZ

/* The places taken so far, and that of the last argument. */
struct argument_places {
    uint32_t taken;
    uint32_t stack_bytes;
    unsigned number;
    uint32_t stack_at;
    /* Where those for `...` begin, once that is past. */
    bool variadic;
    uint32_t variadic_at;
};

static void take_place(struct argument_places *places, const struct rtfit_value *value)
{
    unsigned words = value_words(value);
    uint32_t bytes = words * (uint32_t)sizeof(uint32_t);

    for (places->number = FIRST_ARGUMENT; !places->variadic && places->number < ARGUMENTS_END;
         places->number += words) {
        uint32_t registers = ((1U << words) - 1) << places->number;

        if (!(places->taken & registers)) {
            places->taken |= registers;
            return;
        }
    }
    places->number = ON_STACK;
    places->stack_at = (places->stack_bytes + bytes - 1) / bytes * bytes;
    places->stack_bytes = places->stack_at + bytes;
}

static void place_argument(struct argument_places *places, const struct rtfit_value *value)
{
    take_place(places, value);
    if (value->kind != RTFIT_VALUE_VARIADIC || places->variadic)
        return;
    places->variadic = true;
    places->stack_bytes = frame_aligned(places->stack_bytes);
    places->variadic_at = places->stack_bytes;
}

static struct argument_places place_arguments(const struct rtfit_patch *patch,
                                              const struct request *request)
{
    struct argument_places places = {0};

    for (size_t i = 0; i < request->value_count; i++)
        place_argument(&places, request_value(patch, request, i));
    return places;
}

/* Those for the stack pass through the carrier, so they must come before the others. */
static void load_arguments(const struct site *site, const struct request *request,
                           const struct value_reader *reader, bool on_stack)
{
    struct argument_places places = {0};

    for (size_t i = 0; i < request->value_count; i++) {
        const struct rtfit_value *value = request_value(site->patch, request, i);

        place_argument(&places, value);
        if ((places.number == ON_STACK) != on_stack)
            continue;
        value_load(reader, value, on_stack ? CARRIER_PAIR : places.number);
        for (uint32_t word = 0; on_stack && word < value_words(value); word++)
            asm_store_stack(site->code, places.stack_at + word * 4, CARRIER_PAIR + word);
    }
}

/* Such a barrier cannot be put aside: see device_code_mirror_barriers. */
static bool breaks_from(const struct rtfit_flow *flow, unsigned barriers)
{
    for (size_t i = 0; i < flow->info.instruction_count; i++) {
        const struct rtfit_sass_instruction *instruction = &flow->instructions[i];

        if (instruction->flow == RTFIT_SASS_FLOW_BREAK &&
            (barriers >> instruction->operands[1].number & 1))
            return true;
    }
    return false;
}

static void plan_frame(struct frame *frame, struct site *site, const struct request *request)
{
    struct rtfit_sass_registers clobbered = request->callee->writes;
    struct argument_places places = place_arguments(site->patch, request);

    clobbered.general[0] |= places.taken | 3U << CARRIER_PAIR | 3U << RETURN_ADDRESS;
    clobbered.predicates |= 1U << CARRIER_PREDICATE;
    /* The callee may yield to threads on another path, which the compiler did not expect here. */
    clobbered.uniform |= site->used.uniform & site->patch->survey.rewritten.uniform;
    clobbered.uniform_predicates |=
        site->used.uniform_predicates & site->patch->survey.rewritten.uniform_predicates;
    if (site->index < site->patch->survey.prologue_length)
        set_add(&clobbered, &request->callee->prologue_writes);
    if (sets_meet(&clobbered, &site->pending))
        patch_refuse_at(site->patch, site->index, "%s would overwrite a product that is in flight",
                        request->callee->function->name);
    frame_plan(frame, site, request, &clobbered, frame_aligned(places.stack_bytes));
    /* In the prologue the warp is still whole, so there is no other path. */
    if (frame->saved.barriers && site->index >= site->patch->survey.prologue_length &&
        breaks_from(site->patch->flow, frame->saved.barriers))
        patch_refuse_at(site->patch, site->index, "%s needs a barrier that threads may break from",
                        request->callee->function->name);
}

static void note_needs(struct rtfit_patch *patch, const struct request *request)
{
    const struct device_function *callee = request->callee;
    uint32_t registers = at_least(callee->registers, RETURN_ADDRESS + 2 + RESERVED_REGISTERS);
    uint32_t most =
        patch->survey.resizes_registers ? patch->survey.registers : patch->ceilings.launchable;

    if (registers > most)
        patch_refuse(patch, "%s needs %u registers, and its launches allow %u",
                     callee->function->name, registers, most);
    patch->result.needs.registers = at_least(patch->result.needs.registers, registers);
    patch->result.needs.reads_block_z = true;
    patch->result.changes_program |= request_reads(patch, request).thread_state;
}

static void jump_and_link(struct site *site, const struct device_function *callee)
{
    struct assembler *code = site->code;
    struct rtfit_error error;
    size_t after_call = assembler_here(code) + 3;

    asm_move(code, RETURN_ADDRESS, from_literal((uint32_t)(after_call * WORD_BYTES)));
    asm_move(code, RETURN_ADDRESS + 1, from_literal(0));
    struct pending_call call = {asm_call(code), callee};

    if (!ARRAY_PUSH(&site->patch->calls, call, &error))
        code->out_of_memory = true;
}

void emit_call(struct site *site, const struct request *request)
{
    struct frame frame;

    site_prepare(site, request);
    site_drain(site);
    plan_frame(&frame, site, request);
    note_needs(site->patch, request);
    struct value_reader reader = {
        .code = site->code,
        .instruction = request_instruction(site->patch, request),
        .frame_bytes = frame.bytes,
        .saved_at = frame.register_at,
        .predicate_copy = frame.predicates_at,
        .thread_state_at = frame.predicates_at,
        .variadic_at = place_arguments(site->patch, request).variadic_at,
        .spare = CARRIER_PREDICATE,
    };

    site_push_frame(site, frame.bytes, frame_aligned(request->callee->stack_bytes));
    frame_save(&frame, site->code);
    load_arguments(site, request, &reader, true);
    load_arguments(site, request, &reader, false);
    jump_and_link(site, request->callee);
    frame_restore(&frame, site->code);
    site_pop_frame(site, frame.bytes);
}
