/*
 * Lays out a patched function: a copy of all its instructions, with the probes between them.
 *
 * Return addresses, jump tables and function pointers hold original offsets as plain numbers. A
 * function that has any keeps its original range as a table of branches into the copy, which
 * follows. In any other function the copy takes the original's place.
 */
#include <stdlib.h>

#include "gpu/patch/device_code.h"
#include "gpu/patch/probes.h"
#include "gpu/sass/form.h"

/* Code sections are whole lines of the instruction cache. */
#define CODE_ALIGNMENT_WORDS 8
#define MAX_CODE_WORDS (UINT32_C(1) << 27)

struct layout {
    struct rtfit_patch *patch;
    struct assembler *code;
    size_t count;
    /* For each instruction, the first word of its probes, and the word after its copy. */
    uint32_t *starts;
    uint32_t *resumes;
    size_t next_request;
};

static void (*const emitters[])(struct site *, const struct request *) = {
    [RTFIT_PROBE_COUNT] = emit_count,
    [RTFIT_PROBE_SUM] = emit_sum,
    [RTFIT_PROBE_TRACE] = emit_trace,
    [RTFIT_PROBE_CALL] = emit_call,
};

/* Before sm_90, LEPC gives its own address, from which the code subtracts its original offset. */
static bool is_pinned(const struct rtfit_sass_instruction *instruction)
{
    int64_t target = 0;

    return (instruction->properties & RTFIT_SASS_PC_RELATIVE) &&
           !rtfit_sass_target(instruction, &target);
}

static struct word word_of(const struct rtfit_sass_instruction *instruction)
{
    return (struct word){instruction->bits[0], instruction->bits[1]};
}

static void emit_site(struct layout *layout, size_t index, enum rtfit_side side)
{
    struct rtfit_patch *patch = layout->patch;
    const struct request *requests = patch->requests.items;
    size_t first = layout->next_request;
    size_t end = first;
    bool flushes = patch->tally.used && side == RTFIT_BEFORE &&
                   patch->flow->instructions[index].flow == RTFIT_SASS_FLOW_EXIT;
    struct site site;

    while (end < patch->requests.count && requests[end].anchor == index &&
           requests[end].side == side)
        end++;
    if (end == first && !flushes)
        return;
    layout->next_request = end;
    site_open(&site, patch, index, side, &requests[first], end - first);
    for (size_t i = first; i < end; i++)
        emitters[requests[i].probe.kind](&site, &requests[i]);
    if (flushes)
        tally_flush(&site);
}

static void copy_instruction(struct layout *layout, size_t index)
{
    const struct rtfit_sass_instruction *instruction = &layout->patch->flow->instructions[index];
    struct assembler *code = layout->code;
    uint32_t *moved = &layout->patch->result.moved[index];

    layout->starts[index] = (uint32_t)assembler_here(code);
    emit_site(layout, index, RTFIT_BEFORE);
    if (is_pinned(instruction)) {
        *moved = (uint32_t)index;
        assembler_clear_reuse(code);
        assembler_link(code, asm_branch(code), index);
        if (!code->out_of_memory)
            code->words.items[index] = word_of(instruction);
    } else {
        *moved = (uint32_t)assembler_here(code);
        assembler_copy(code, word_of(instruction));
    }
    layout->resumes[index] = (uint32_t)assembler_here(code);
    emit_site(layout, index, RTFIT_AFTER);
}

/* Threads that meet at a target have not yet passed the probes after the instruction before it. */
static uint32_t new_target(const struct layout *layout, unsigned flow, size_t index)
{
    bool meets = flow == RTFIT_SASS_FLOW_DIVERGE || flow == RTFIT_SASS_FLOW_COLLECTIVE;

    return meets && index > 0 ? layout->resumes[index - 1] : layout->starts[index];
}

/* The other kinds of target are a base that an original offset is added to, and so they stay. */
static bool target_follows(const struct rtfit_sass_instruction *instruction)
{
    return instruction->flow == RTFIT_SASS_FLOW_BRANCH ||
           instruction->flow == RTFIT_SASS_FLOW_CALL ||
           instruction->flow == RTFIT_SASS_FLOW_DIVERGE ||
           instruction->flow == RTFIT_SASS_FLOW_COLLECTIVE;
}

static void retarget(struct layout *layout, size_t index)
{
    const uint64_t control = UINT64_MAX << STALL_AT % 64;
    struct rtfit_patch *patch = layout->patch;
    struct rtfit_sass_instruction instruction = patch->flow->instructions[index];
    struct word *word = &layout->code->words.items[patch->result.moved[index]];
    struct rtfit_error error;
    struct word encoded;

    instruction.offset = (uint64_t)patch->result.moved[index] * WORD_BYTES;
    for (size_t i = 0; i < instruction.operand_count && target_follows(&instruction); i++) {
        int64_t *target = &instruction.operands[i].value;

        if (instruction.operands[i].kind != RTFIT_SASS_TARGET)
            continue;
        if (!flow_has_instruction_at(patch->flow, *target)) {
            patch_refuse_at(patch, index, "its target is outside the function");
            return;
        }
        *target = (int64_t)new_target(layout, instruction.flow, (size_t)*target / WORD_BYTES) *
                  WORD_BYTES;
    }
    if (!rtfit_sass_encode(&instruction, &encoded, &error)) {
        patch_refuse(patch, "%s", error.message);
        return;
    }
    *word = (struct word){encoded.low, (encoded.high & ~control) | (word->high & control)};
}

static bool is_computed_target(const struct rtfit_patch *patch, size_t index)
{
    const struct rtfit_flow_block *block = &patch->flow->blocks.items[patch->flow->block_of[index]];

    for (size_t i = 0; i < block->predecessor_count && block_begin(block) == index; i++) {
        if (block->predecessors[i].kind == RTFIT_FLOW_EDGE_JUMP_TABLE)
            return true;
    }
    for (size_t i = 0; i < patch->function->subroutine_count; i++) {
        if (patch->function->subroutines[i].offset == index * WORD_BYTES)
            return true;
    }
    return false;
}

/* Writes over the table's trap at `index`. */
static void forward(struct layout *layout, size_t index, size_t to)
{
    struct assembler *code = layout->code;
    size_t branch = asm_branch(code);

    if (code->out_of_memory)
        return;
    code->words.items[index] = code->words.items[branch];
    code->words.count = branch;
    assembler_link(code, index, to);
}

static void fill_table(struct layout *layout)
{
    struct rtfit_patch *patch = layout->patch;
    const struct rtfit_flow *flow = patch->flow;

    forward(layout, 0, layout->count);
    for (size_t i = 1; i < layout->count; i++) {
        const struct rtfit_sass_instruction *previous = &flow->instructions[i - 1];
        bool resumes = is_call(previous) || is_pinned(previous);
        bool entered = is_computed_target(patch, i);

        if ((resumes || entered) && is_pinned(&flow->instructions[i]))
            patch_refuse_at(patch, i, "it can neither move nor stay, as it is also an entry");
        if (resumes && entered && layout->resumes[i - 1] != layout->starts[i])
            patch_refuse_at(patch, i - 1, "a probe after it would also catch a jump to the next");
        if (resumes || entered)
            forward(layout, i, resumes ? layout->resumes[i - 1] : layout->starts[i]);
    }
}

static void finish_instructions(struct layout *layout)
{
    struct rtfit_patch *patch = layout->patch;

    for (size_t i = 0; i < layout->count; i++) {
        const struct rtfit_sass_instruction *instruction = &patch->flow->instructions[i];

        if ((instruction->properties & RTFIT_SASS_PC_RELATIVE) && !is_pinned(instruction))
            retarget(layout, i);
        if (patch->forgoes_reuse)
            word_clear_reuse(&layout->code->words.items[patch->result.moved[i]]);
    }
    for (size_t i = 0; i < patch->removals.count; i++) {
        uint32_t moved = patch->result.moved[patch->removals.items[i]];

        word_set_guard(&layout->code->words.items[moved], NOT | PT);
    }
}

static void emit_all(struct layout *layout)
{
    struct rtfit_patch *patch = layout->patch;
    struct assembler *code = layout->code;

    for (size_t i = 0; patch->survey.has_computed_entries && i < layout->count; i++)
        asm_trap(code);
    if (patch->tally.used)
        tally_start(patch);
    if (patch->residents.used)
        residents_start(patch);
    for (size_t i = 0; i < layout->count && !patch->refused; i++)
        copy_instruction(layout, i);
    code->wait_mask = 0;
    device_code_append(patch);
    while (assembler_here(code) % CODE_ALIGNMENT_WORDS != 0 && !code->out_of_memory)
        asm_pause(code);
    if (assembler_here(code) > MAX_CODE_WORDS)
        patch_refuse(patch, "with its probes it would be larger than 2 GiB");
    if (patch->refused || code->out_of_memory)
        return;
    if (patch->survey.has_computed_entries)
        fill_table(layout);
    finish_instructions(layout);
}

void patch_lay_out(struct rtfit_patch *patch)
{
    size_t count = patch->flow->info.instruction_count;
    struct layout layout = {
        .patch = patch,
        .code = &patch->result.code,
        .count = count,
        .starts = calloc(count, sizeof(uint32_t)),
        .resumes = calloc(count, sizeof(uint32_t)),
    };

    assembler_start(layout.code, rtfit_cubin_info(patch->function->cubin)->sm,
                    patch->survey.scoreboard);
    patch->result.moved = calloc(count, sizeof(uint32_t));
    if (layout.starts && layout.resumes && patch->result.moved)
        emit_all(&layout);
    else
        layout.code->out_of_memory = true;
    if (layout.code->out_of_memory)
        patch_refuse(patch, "out of memory");
    free(layout.starts);
    free(layout.resumes);
}
