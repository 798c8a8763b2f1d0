/* Live and pending registers in kernels that are small enough to work out on paper. */
#include "gpu/flow/program.h"

#define EVERYTHING " R0-R254 P0-P6 UR0-UR62 UP0-UP6 B0-B15"

static void a_guarded_write_keeps_the_old_value_live(void **state)
{
    const struct word code[] = {op_mov(6, 8), if_p0(op_mov(4, 8)), op_store(4, 6), op_exit()};

    (void)state;
    ANALYSE(code, .is_kernel = true);
    assert_string_equal(live_before(0), " R1 R4 R8 P0");
    assert_string_equal(live_before(2), " R1 R4 R6");
    assert_string_equal(live_before(3), " R1");
}

static void a_value_lives_round_a_loop(void **state)
{
    const struct word code[] = {op_mov(4, 8), op_mov(6, 4), op_mov(10, 6), if_p0(op_branch(-2)),
                                op_exit()};

    (void)state;
    ANALYSE(code, .is_kernel = true);
    assert_string_equal(live_before(0), " R1 R8 P0");
    assert_string_equal(live_before(3), " R1 R4 P0");
}

static void every_target_of_a_jump_table_counts(void **state)
{
    const struct word code[] = {op_branch_through(4), op_mov(0, 8), op_exit(), op_mov(0, 10),
                                op_exit()};
    const struct rtfit_cubin_jump_table table = {0, 3, (uint32_t[]){0x10, 0x30, 0x10}};

    (void)state;
    const struct rtfit_flow *flow =
        ANALYSE(code, .is_kernel = true, .jump_tables = &table, .jump_table_count = 1);

    assert_true(rtfit_flow_info(flow)->complete);
    assert_int_equal(rtfit_flow_block_at(flow, 0)->successor_count, 2);
    assert_int_equal(rtfit_flow_block_at(flow, 2)->predecessors[0].kind,
                     RTFIT_FLOW_EDGE_JUMP_TABLE);
    assert_string_equal(live_before(0), " R1 R4-R5 R8 R10");
    assert_false(rtfit_flow_info(ANALYSE(code, .is_kernel = true))->complete);
    assert_string_equal(live_before(0), EVERYTHING);
}

static void what_cannot_be_followed_leaves_nothing_free(void **state)
{
    const struct word unknown[] = {op_mov(4, 1), op_unknown(), op_exit()};
    const struct word outside[] = {op_mov(4, 1), op_branch(100), op_exit()};
    const struct word padding[] = {op_mov(4, 1), op_exit(), op_unknown()};

    (void)state;
    assert_false(rtfit_flow_info(ANALYSE(unknown, .is_kernel = true))->complete);
    assert_string_equal(live_before(1), EVERYTHING);
    assert_string_equal(in_use(2), EVERYTHING);
    assert_true(rtfit_flow_block_at(ANALYSE(outside, .is_kernel = true), 0)->escapes);
    assert_string_equal(in_use(0), EVERYTHING);
    assert_false(rtfit_flow_block_at(ANALYSE(padding, .is_kernel = true), 1)->reachable);
    assert_string_equal(in_use(0), " R1");
}

/* Calls also read R0, and returns keep R2. */
static void a_subroutine_keeps_what_each_caller_needs(void **state)
{
    const struct word code[] = {
        op_call(6),    op_mov(12, 8), op_mov(10, 1), op_call(3),
        op_mov(0, 10), op_exit(),     op_mov(12, 6), op_return(4),
    };
    const struct rtfit_cubin_subroutine callee = {"callee", 0x60, 0x20};

    (void)state;
    ANALYSE(code, .is_kernel = true, .subroutines = &callee, .subroutine_count = 1);
    assert_string_equal(live_before(0), " R0-R1 R4-R6 R8");
    assert_string_equal(live_before(3), " R0-R1 R4-R6 R10");
    assert_string_equal(live_before(7), " R0-R2 R4-R6 R8 R10");
}

static void a_call_that_is_a_long_branch_reaches_the_return(void **state)
{
    const struct word code[] = {
        op_call(3), op_mov(0, 8), op_exit(), if_p0(op_call(2)), op_exit(), op_return(4),
    };
    const struct rtfit_cubin_subroutine callee = {"callee", 0x30, 0x30};

    (void)state;
    ANALYSE(code, .is_kernel = true, .subroutines = &callee, .subroutine_count = 1);
    assert_string_equal(live_before(3), " R0-R2 R4-R5 R8 P0");
}

static void unseen_callers_and_callees_may_need_anything(void **state)
{
    const struct word caller[] = {op_mov(6, 1), op_call_through(4), op_exit()};
    const struct word callee[] = {op_mov(6, 1), op_return(4)};

    (void)state;
    ANALYSE(caller, .is_kernel = true);
    assert_string_equal(live_before(0), " R0-R5 R7-R15 P0-P6 UR0-UR62 UP0-UP6 B0-B15");
    ANALYSE(callee, .is_kernel = false);
    assert_string_equal(live_before(1), EVERYTHING);
}

static void an_access_is_pending_until_its_scoreboard_is_waited_for(void **state)
{
    const struct word code[] = {
        reads_under(1, writes_under(2, op_load(4, 6))),
        waits_for(3, op_mov(8, 1)),
        waits_for(1, op_mov(8, 1)),
        waits_for(2, op_mov(8, 1)),
        op_exit(),
    };

    (void)state;
    ANALYSE(code, .is_kernel = true);
    assert_string_equal(live_before(2), " R1");
    assert_string_equal(in_use(2), " R1 R4 R6");
    assert_string_equal(pending_reads(2), " R6");
    assert_string_equal(pending_reads(3), "");
    assert_string_equal(pending_writes(3), " R4");
    assert_string_equal(pending_writes(4), "");
}

static void a_wait_on_one_path_is_not_enough(void **state)
{
    const struct word code[] = {
        op_mov(8, 1),
        if_p0(writes_under(0, op_load(4, 6))),
        if_p0(op_branch(-2)),
        if_p0(op_branch(2)),
        waits_for(0, op_mov(8, 1)),
        op_exit(),
    };

    (void)state;
    ANALYSE(code, .is_kernel = true);
    assert_string_equal(pending_writes(0), " R4");
    assert_string_equal(pending_writes(5), " R4");
    assert_string_equal(pending_reads(5), " R6");
}

static void only_a_depbar_that_leaves_none_open_releases(void **state)
{
    const struct word code[] = {writes_under(3, op_load(4, 6)), op_depbar(3, 1), op_depbar(2, 0),
                                op_depbar(3, 0), op_exit()};

    (void)state;
    ANALYSE(code, .is_kernel = true);
    assert_string_equal(pending_writes(3), " R4");
    assert_string_equal(pending_writes(4), "");
}

static void an_access_without_a_scoreboard_lasts_until_the_program_relies_on_it(void **state)
{
    const struct word code[] = {
        op_load(4, 6), waits_for(0, if_p0(op_mov(6, 4))), op_mov(8, 4), op_mov(6, 1), op_exit(),
    };

    (void)state;
    ANALYSE(code, .is_kernel = true);
    assert_string_equal(pending_writes(2), " R4");
    assert_string_equal(pending_writes(3), "");
    assert_string_equal(pending_reads(3), " R6");
    assert_string_equal(pending_reads(4), "");
}

static void accesses_stay_pending_into_and_out_of_a_subroutine(void **state)
{
    const struct word code[] = {writes_under(0, op_load(8, 1)), op_call(2), op_exit(),
                                reads_under(1, op_store(10, 12)), op_return(4)};
    const struct rtfit_cubin_subroutine callee = {"callee", 0x30, 0x20};

    (void)state;
    ANALYSE(code, .is_kernel = true, .subroutines = &callee, .subroutine_count = 1);
    assert_string_equal(pending_writes(3), " R8");
    assert_string_equal(pending_reads(2), " R1 R10 R12");
}

static void a_uniform_register_is_in_use_for_threads_on_another_path(void **state)
{
    const struct word code[] = {op_set_uniform(4), if_p0(op_branch(2)), op_exit(),
                                op_get_uniform(6, 4), op_exit()};

    (void)state;
    ANALYSE(code, .is_kernel = true);
    assert_string_equal(live_before(2), " R1");
    assert_string_equal(in_use(2), " R1 UR4");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_guarded_write_keeps_the_old_value_live),
        cmocka_unit_test(a_value_lives_round_a_loop),
        cmocka_unit_test(every_target_of_a_jump_table_counts),
        cmocka_unit_test(what_cannot_be_followed_leaves_nothing_free),
        cmocka_unit_test(a_subroutine_keeps_what_each_caller_needs),
        cmocka_unit_test(a_call_that_is_a_long_branch_reaches_the_return),
        cmocka_unit_test(unseen_callers_and_callees_may_need_anything),
        cmocka_unit_test(an_access_is_pending_until_its_scoreboard_is_waited_for),
        cmocka_unit_test(a_wait_on_one_path_is_not_enough),
        cmocka_unit_test(only_a_depbar_that_leaves_none_open_releases),
        cmocka_unit_test(an_access_without_a_scoreboard_lasts_until_the_program_relies_on_it),
        cmocka_unit_test(accesses_stay_pending_into_and_out_of_a_subroutine),
        cmocka_unit_test(a_uniform_register_is_in_use_for_threads_on_another_path),
    };

    return RUN_TESTS(tests);
}
