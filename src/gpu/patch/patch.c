/* Takes one function from a tool's requests to its new code. */
#include "gpu/patch/patch.h"

#include <stdlib.h>
#include <string.h>

#include "gpu/patch/probes.h"
#include "gpu/sass/form.h"

/* A removed instruction ends the life of no register, just like one whose guard never holds. */
static void find_liveness(struct rtfit_patch *patch)
{
    struct rtfit_sass_instruction *instructions = patch->flow->instructions;
    struct rtfit_error error;

    for (size_t i = 0; i < patch->removals.count; i++) {
        struct rtfit_sass_instruction *removed = &instructions[patch->removals.items[i]];

        if (removed->guard == PT)
            removed->guard_inverted = true;
    }
    if (!rtfit_liveness_open(patch->flow, &patch->liveness, &error))
        patch_refuse(patch, "%s", error.message);
    for (size_t i = 0; i < patch->removals.count; i++) {
        struct rtfit_sass_instruction *removed = &instructions[patch->removals.items[i]];

        removed->guard_inverted = removed->bits[0] >> GUARD_INVERTED_AT & 1;
    }
}

/* Products have a fixed latency, and from sm_90 on so has double precision. */
static bool has_variable_latency(const struct rtfit_patch *patch,
                                 const struct rtfit_sass_instruction *instruction)
{
    if (!(instruction->properties & RTFIT_SASS_ASYNCHRONOUS))
        return false;
    unsigned sm = rtfit_cubin_info(patch->function->cubin)->sm;
    const char *opcode = rtfit_sass_opcode(instruction);

    if (opcode[0] == 'D')
        return sm < 90;
    if (strcmp(opcode, "R2UR") == 0)
        return sm < 90;
    /* The compiler never gives these two a scoreboard, and NANOSLEEP with one is illegal. */
    if (strcmp(opcode, "NANOSLEEP") == 0 || strcmp(opcode, "LEPC") == 0)
        return false;
    return !strstr(opcode, "MMA");
}

/* The compiler leaves out a scoreboard where a later instruction in the same queue has one. */
static void add_missing_scoreboard(struct rtfit_patch *patch, size_t index)
{
    const struct rtfit_sass_instruction *instruction = &patch->flow->instructions[index];
    struct word *word = &patch->result.code.words.items[patch->result.moved[index]];
    struct effects effects = patch->liveness->effects[index];

    if (!has_variable_latency(patch, instruction) ||
        instruction->control.write_scoreboard != RTFIT_SASS_NO_SCOREBOARD)
        return;
    effects.writes.barriers = 0;
    effects.reads.barriers = 0;
    effects.reads.predicates = 0;
    effects.reads.uniform_predicates = 0;
    if (!set_is_empty(&effects.writes))
        word_set_scoreboard(word, LATENCY_RESULT, patch->survey.scoreboard);
    else if (!set_is_empty(&effects.reads) &&
             instruction->control.read_scoreboard == RTFIT_SASS_NO_SCOREBOARD)
        word_set_scoreboard(word, LATENCY_SOURCES, patch->survey.scoreboard);
}

void patch_build(struct rtfit_patch *patch)
{
    static void (*const steps[])(struct rtfit_patch *) = {
        find_liveness, patch_survey,   patch_anchor_requests,
        tally_plan,    residents_plan, patch_lay_out,
    };

    if (patch->requests.count == 0 && patch->removals.count == 0)
        return;
    patch->result.changes_program = patch->removals.count > 0;
    for (size_t i = 0; i < COUNT_OF(steps) && !patch->refused; i++)
        steps[i](patch);
    for (size_t i = 0; i < patch->flow->info.instruction_count; i++) {
        if (patch->drains && !patch->refused)
            add_missing_scoreboard(patch, i);
    }
}

void patched_code_free(struct patched_code *result)
{
    assembler_free(&result->code);
    free(result->moved);
    *result = (struct patched_code){0};
}

void patch_free(struct rtfit_patch *patch)
{
    patched_code_free(&patch->result);
    rtfit_liveness_close(patch->liveness);
    rtfit_flow_close(patch->flow);
    free(patch->regions.items);
    free(patch->requests.items);
    free(patch->values.items);
    free(patch->removals.items);
    free(patch->calls.items);
}
