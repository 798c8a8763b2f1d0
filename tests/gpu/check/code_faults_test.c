/* Faults in the instructions of a cubin that is checked alone. */
#include <string.h>

#include "mutant.h"

#define SOURCES "control memory perception"

static bool is_plain(const instruction *at)
{
    return at->flow == RTFIT_SASS_FLOW_NEXT && !rtfit_sass_is_conditional(at) &&
           !is(at, "DEPBAR") && !is(at, "BAR");
}

/* The first instruction to touch the register, if nothing but plain ones come before it. */
static const instruction *first_user(const instruction *at, unsigned number)
{
    for (at++; is_plain(at); at++) {
        if (reads_register(at, number) || writes_register(at, number))
            return at;
    }
    return NULL;
}

static bool drop_waits(struct mutant *mutant, const instruction *at, const instruction *user)
{
    mutant->named = user;
    for (at++; at <= user; at++) {
        instruction changed = *at;

        /* That is a fault of its own, and a function reports only its first few. */
        if (at < user && at->control.wait_mask)
            mutant->named = NULL;
        changed.control.wait_mask = 0;
        mutant_write(mutant, &changed);
    }
    return true;
}

static const instruction *reader_of_load(const instruction *at)
{
    if (!(at->properties & RTFIT_SASS_LOADS) || !is_plain(at) ||
        (at->properties & RTFIT_SASS_STORES) || (at->properties & RTFIT_SASS_UNIFORM))
        return NULL;
    unsigned result = at->operands[at->operands[0].kind == RTFIT_SASS_PREDICATE].number;
    const instruction *user = first_user(at, result);

    return user && reads_register(user, result) ? user : NULL;
}

static bool drop_wait_for_result(struct mutant *mutant, const instruction *at)
{
    const instruction *reader = reader_of_load(at);

    return reader && drop_waits(mutant, at, reader);
}

static bool drop_write_scoreboard(struct mutant *mutant, const instruction *at)
{
    instruction changed = *at;

    if (!is(at, "LDG") || !(mutant->named = reader_of_load(at)))
        return false;
    changed.control.write_scoreboard = RTFIT_SASS_NO_SCOREBOARD;
    mutant_write(mutant, &changed);
    return true;
}

static bool drop_wait_for_source(struct mutant *mutant, const instruction *at)
{
    if (!(is(at, "STG") || is(at, "STS")) || !is_plain(at))
        return false;
    unsigned source = at->operands[1].number;
    const instruction *user = first_user(at, source);

    return user && writes_register(user, source) && !(user->properties & RTFIT_SASS_ASYNCHRONOUS) &&
           drop_waits(mutant, at, user);
}

static bool add_scoreboard(struct mutant *mutant, const instruction *at, bool for_writes)
{
    instruction changed = *at;

    *(for_writes ? &changed.control.write_scoreboard : &changed.control.read_scoreboard) = 5;
    mutant_write(mutant, &changed);
    mutant->named = at;
    return true;
}

static bool track_sleep(struct mutant *mutant, const instruction *at)
{
    return is(at, "NANOSLEEP") && add_scoreboard(mutant, at, false);
}

static bool track_own_address(struct mutant *mutant, const instruction *at)
{
    return is(at, "LEPC") && add_scoreboard(mutant, at, true);
}

static bool track_result_of_store(struct mutant *mutant, const instruction *at)
{
    return (is(at, "STG") || is(at, "STS")) && add_scoreboard(mutant, at, true);
}

static bool track_branch(struct mutant *mutant, const instruction *at)
{
    return (is(at, "BRA") || is(at, "WARPSYNC")) && add_scoreboard(mutant, at, false);
}

static bool set_stall(struct mutant *mutant, const instruction *at, unsigned cycles)
{
    instruction changed = *at;

    changed.control.stall_cycles = (uint8_t)cycles;
    mutant_write(mutant, &changed);
    mutant->named = at + 1;
    return true;
}

/* No unit is faster than four cycles. */
static bool hurry_result(struct mutant *mutant, const instruction *at)
{
    bool arithmetic = is(at, "IADD3") || is(at, "FFMA") || is(at, "FADD") || is(at, "FMUL") ||
                      is(at, "SHF") || is(at, "LEA") || is(at, "MOV") || is(at, "SEL");

    return arithmetic && !is(at + 1, "IMAD") && reads_register(at + 1, at->operands[0].number) &&
           set_stall(mutant, at, 3);
}

/* The compiler always leaves thirteen. */
static bool hurry_guard(struct mutant *mutant, const instruction *at)
{
    return (is(at, "ISETP") || is(at, "FSETP")) && at[1].guard == at->operands[0].number &&
           at[1].guard != RTFIT_SASS_PT && !(at[1].properties & RTFIT_SASS_UNIFORM) &&
           set_stall(mutant, at, 12);
}

static bool hurry_wait(struct mutant *mutant, const instruction *at)
{
    return at->flow == RTFIT_SASS_FLOW_NEXT &&
           at[1].control.wait_mask >> at->control.write_scoreboard & 1 && set_stall(mutant, at, 1);
}

static bool reuse_own_result(struct mutant *mutant, const instruction *at)
{
    const struct rtfit_sass_operand *source = &at->operands[1];
    instruction changed = *at;

    if (at->operand_count < 2 || source->kind != RTFIT_SASS_REGISTER || !source->reuse_bit ||
        !writes_register(at, source->number) || !at->control.yield)
        return false;
    changed.control.reuse |= source->reuse_bit;
    mutant_write(mutant, &changed);
    mutant->named = at;
    return true;
}

static bool retarget(struct mutant *mutant, const instruction *at, int64_t shift)
{
    instruction changed = *at;

    if (!is(at, "BRA") && !is(at, "BSSY"))
        return false;
    changed.operands[at->operand_count - 1].value += shift;
    mutant_write(mutant, &changed);
    mutant->named = at;
    return true;
}

static bool branch_outside(struct mutant *mutant, const instruction *at)
{
    return retarget(mutant, at, mutant->function->code_bytes);
}

static bool branch_between(struct mutant *mutant, const instruction *at)
{
    return retarget(mutant, at, 8);
}

static bool use_reserved_register(struct mutant *mutant, const instruction *at)
{
    instruction changed = *at;

    if (!is(at, "IADD3") && !is(at, "S2R"))
        return false;
    changed.operands[0].number = (uint8_t)(mutant->function->registers - 2);
    mutant_write(mutant, &changed);
    mutant->named = at;
    return true;
}

static bool garble(struct mutant *mutant, const instruction *at)
{
    if (!is(at, "IADD3"))
        return false;
    memset(mutant_bytes(mutant, mutant->function->code + at->offset), 0xff, 2);
    mutant->named = at;
    return true;
}

static void catches_missing_scoreboards(void **state)
{
    (void)state;
    assert_caught(drop_wait_for_result, RULE(SCOREBOARD), NULL, SOURCES);
    assert_caught(drop_write_scoreboard, RULE(SCOREBOARD), NULL, SOURCES);
    assert_caught(drop_wait_for_source, RULE(SCOREBOARD), NULL, SOURCES);
}

static void catches_scoreboards_where_none_may_be(void **state)
{
    (void)state;
    assert_caught(track_sleep, RULE(SCOREBOARD), NULL, "warp");
    assert_caught(track_sleep, RULE(SCOREBOARD), tool_call_with_state, "warp");
    assert_caught(track_own_address, RULE(SCOREBOARD), NULL, "control");
    assert_caught(track_result_of_store, RULE(SCOREBOARD), NULL, "memory");
    assert_caught(track_branch, RULE(SCOREBOARD), NULL, "control");
}

static void catches_stalls_one_cycle_short(void **state)
{
    (void)state;
    assert_caught(hurry_result, RULE(STALL), NULL, SOURCES);
    assert_caught(hurry_guard, RULE(STALL), NULL, SOURCES);
    assert_caught(hurry_wait, RULE(STALL), NULL, SOURCES);
}

static void catches_stale_reuse(void **state)
{
    (void)state;
    assert_caught(reuse_own_result, RULE(REUSE), NULL, SOURCES);
}

static void catches_bad_targets(void **state)
{
    (void)state;
    assert_caught(branch_outside, RULE(BRANCH), NULL, SOURCES);
    assert_caught(branch_between, RULE(BRANCH), NULL, SOURCES);
}

static void catches_registers_beyond_the_count(void **state)
{
    (void)state;
    assert_caught(use_reserved_register, RULE(REGISTERS), NULL, SOURCES);
}

static void does_not_pass_what_it_does_not_know(void **state)
{
    (void)state;
    assert_caught(garble, RULE(UNKNOWN), NULL, "control");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(catches_missing_scoreboards),
        cmocka_unit_test(catches_scoreboards_where_none_may_be),
        cmocka_unit_test(catches_stalls_one_cycle_short),
        cmocka_unit_test(catches_stale_reuse),
        cmocka_unit_test(catches_bad_targets),
        cmocka_unit_test(catches_registers_beyond_the_count),
        cmocka_unit_test(does_not_pass_what_it_does_not_know),
    };

    return RUN_TESTS(tests);
}
