/* The faults that a rewriter might make, planted in what ours has made. */
#include <stdlib.h>
#include <string.h>

#include "mutant.h"

#define SOURCES "memory warp"
#define STACK_POINTER 1
#define DAMAGED_CUBINS 200
#define DAMAGED_BITS 24

/* The rewriter never inserts these. */
static bool is_surely_original(const instruction *at)
{
    return is(at, "FADD") || is(at, "FFMA") || is(at, "FMUL") || is(at, "LDS") || is(at, "STS") ||
           is(at, "BAR");
}

static bool is_programs(const instruction *at)
{
    return is_surely_original(at) && !rtfit_sass_is_conditional(at);
}

static bool lose_instruction(struct mutant *mutant, const instruction *at)
{
    if (!is_programs(at))
        return false;
    mutant_erase(mutant, at);
    return true;
}

static bool switch_off(struct mutant *mutant, const instruction *at)
{
    instruction changed = *at;

    if (!is_programs(at))
        return false;
    changed.guard_inverted = true;
    mutant_write(mutant, &changed);
    mutant->named = at;
    return true;
}

static bool lose_wait(struct mutant *mutant, const instruction *at)
{
    instruction changed = *at;

    if (!is_programs(at) || at->control.wait_mask == 0)
        return false;
    changed.control.wait_mask = 0;
    mutant_write(mutant, &changed);
    mutant->named = at;
    return true;
}

static bool lose_branch(struct mutant *mutant, const instruction *at)
{
    instruction changed = *at;

    /* Only the program has barriers to wait at, and branches that end at one. */
    int64_t target = at->operand_count > 0 ? at->operands[at->operand_count - 1].value : 0;

    if (!is(at, "BSSY") && !(is(at, "BRA") && rtfit_sass_is_conditional(at) &&
                             is(&mutant->code[target / RTFIT_SASS_INSTRUCTION_BYTES], "BSYNC")))
        return false;
    changed.operands[at->operand_count - 1].value = (int64_t)at[1].offset;
    mutant_write(mutant, &changed);
    return true;
}

/* The end of a call's frame, and then an access of the program's. */
static bool closes_frame(const instruction *at)
{
    return is(at, "IADD3") && at->operands[0].number == STACK_POINTER &&
           (is(at + 1, "LDG") || is(at + 1, "STG"));
}

/* The last to restore a register that the access then reads. */
static const instruction *needed_restore(const instruction *at)
{
    const instruction *restore = at - 1;

    if (!closes_frame(at))
        return NULL;
    while (is(restore, "LDL") && !reads_register(at + 1, restore->operands[0].number))
        restore--;
    return is(restore, "LDL") ? restore : NULL;
}

static bool lose_restore(struct mutant *mutant, const instruction *at)
{
    const instruction *restore = needed_restore(at);

    /* R4 and R5 carry the argument. Others are saved for the thread's state, and may be intact. */
    if (!restore || restore->operands[0].number / 2 != 2)
        return false;
    mutant_erase(mutant, restore);
    mutant->named = at + 1;
    return true;
}

static bool restore_from_wrong_slot(struct mutant *mutant, const instruction *at)
{
    const instruction *restore = needed_restore(at);

    if (!restore)
        return false;
    instruction changed = *restore;

    changed.operands[1].value ^= 4;
    mutant_write(mutant, &changed);
    mutant->named = at + 1;
    return true;
}

static bool lose_wait_for_restore(struct mutant *mutant, const instruction *at)
{
    instruction changed = *at;

    if (needed_restore(at) != at - 1 || at[1].control.wait_mask != 0)
        return false;
    changed.control.wait_mask = 0;
    mutant_write(mutant, &changed);
    return true;
}

static bool unbalance_stack(struct mutant *mutant, const instruction *at)
{
    if (!closes_frame(at))
        return false;
    mutant_erase(mutant, at);
    return true;
}

/* A trace probe puts its place in the channel into the address of the load that it stands before.
 */
static bool take_live_register(struct mutant *mutant, const instruction *at)
{
    const instruction *access = at + 1;
    instruction changed = *at;

    if (!is(at, "ATOMG") || !rtfit_sass_is_conditional(at) || at->access_bytes != 8)
        return false;
    while (access + 1 < mutant->code + mutant->count && !is(access, "EXIT") && !is(access, "LDL") &&
           !is(access, "RET") && !(is(access, "LDG") && !rtfit_sass_has_modifier(access, "STRONG")))
        access++;
    if (!is(access, "LDG"))
        return false;
    changed.operands[1].number = access->operands[2].number;
    for (const instruction *between = at; between < access; between++) {
        if (writes_register(between, changed.operands[1].number))
            return false;
    }
    mutant_write(mutant, &changed);
    return true;
}

static bool return_elsewhere(struct mutant *mutant, const instruction *at)
{
    instruction changed = *at;

    if (!is(at, "MOV") || at->operands[0].number != 20 || !is(at + 1, "MOV") ||
        !is(at + 2, "CALL") || at->operands[1].value != (int64_t)at[3].offset)
        return false;
    changed.operands[1].value += RTFIT_SASS_INSTRUCTION_BYTES;
    mutant_write(mutant, &changed);
    return true;
}

static void catches_changes_to_the_program(void **state)
{
    (void)state;
    assert_caught(lose_instruction, RULE(ORIGINAL) | RULE(BRANCH), tool_count_warps, SOURCES);
    assert_caught(switch_off, RULE(ORIGINAL), tool_count_warps, SOURCES);
    assert_caught(lose_branch, RULE(BRANCH) | RULE(ORIGINAL), tool_count_warps, SOURCES);
    assert_caught(lose_wait, RULE(SCOREBOARD), tool_trace_addresses, SOURCES);
}

static void catches_clobbered_registers(void **state)
{
    (void)state;
    assert_caught(take_live_register, RULE(CLOBBER), tool_trace_addresses, "warp");
    assert_caught(lose_restore, RULE(CLOBBER), tool_call_with_state, "warp");
    assert_caught(restore_from_wrong_slot, RULE(CLOBBER), tool_call_with_state, "warp");
}

static void catches_broken_calls(void **state)
{
    (void)state;
    assert_caught(lose_wait_for_restore, RULE(SCOREBOARD), tool_call_with_state, "warp");
    assert_caught(unbalance_stack, RULE(ORIGINAL) | RULE(BRANCH), tool_call_with_state, "warp");
    assert_caught(return_elsewhere, RULE(BRANCH), tool_call_with_state, "warp");
}

/* Also tries it as the original, which is as likely to be damaged. */
static bool is_rejected(const uint8_t *image, size_t bytes, const struct rtfit_cubin *original)
{
    struct rtfit_cubin *damaged;
    struct rtfit_error error;
    size_t finding_count = 0;

    if (!rtfit_cubin_open(image, bytes, &damaged, &error))
        return true;
    const struct rtfit_cubin *cubins[] = {original, damaged};

    for (size_t i = 0; i < 2; i++) {
        struct rtfit_gpu_check_options options = {sizeof(options), cubins[1 - i]};
        struct rtfit_gpu_check *check;

        bool checked = rtfit_gpu_check_open(cubins[i], &options, &check, &error);

        finding_count = checked ? rtfit_gpu_check_info(check)->finding_count : 1;
        rtfit_gpu_check_close(check);
    }
    rtfit_cubin_close(damaged);
    return finding_count > 0;
}

/* Whatever it finds, it has to end, within its memory. The sanitizers are the judge of that. */
static void survives_random_damage(void **state)
{
    struct sample sample = sample_open(BUILD_DIR "/corpus/control.cuda13.sm_90.O3.cubin");
    struct rtfit_rewrite *rewrite =
        sample_rewrite(&sample, (struct rtfit_rewrite_options){.instrument = tool_call_with_state});
    const struct rtfit_rewrite_info *info = rtfit_rewrite_info(rewrite);
    uint8_t *image = malloc(info->image_bytes);
    size_t rejected = 0;

    (void)state;
    assert_non_null(image);
    for (size_t round = 1; round <= DAMAGED_CUBINS; round++) {
        memcpy(image, info->image, info->image_bytes);
        for (size_t i = 1; i <= DAMAGED_BITS; i++)
            image[(round * DAMAGED_BITS + i) * 2654435761U % info->image_bytes] ^=
                (uint8_t)(1U << (round + i) % 8);
        rejected += is_rejected(image, info->image_bytes, sample.cubin);
    }
    assert_true(rejected > DAMAGED_CUBINS / 2);
    free(image);
    rtfit_rewrite_close(rewrite);
    sample_close(&sample);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(catches_changes_to_the_program),
        cmocka_unit_test(catches_clobbered_registers),
        cmocka_unit_test(catches_broken_calls),
        cmocka_unit_test(survives_random_damage),
    };

    return RUN_TESTS(tests);
}
