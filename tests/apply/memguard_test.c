#include "machine.h"

#define LIMITS(file) "awk '/^CPU/ {printf \"%s %s \", $2, $NF}' " MEMGUARD "/" file

static void set_up(const char *plan)
{
    make_machine();
    add_memguard(4);
    write_plan(plan);
}

static void assert_refused(const char *message)
{
    remember_machine();
    expect_error(2, message, APPLY "plan.yaml");
    assert_nothing_applied();
}

static void both_files_are_set_and_other_cpus_keep_their_limits(void **state)
{
    (void)state;
    set_up("cpus: [{cpu: 0, budget: 3000ev, write_budget: 700ev}, {cpu: 2, budget: 1000ev}]\n");
    remember_machine();
    json_t *result = expect_json(0, APPLY "plan.yaml --json");

    assert_string_equal(json_string_at(result, "limits.0.enforcer"), "memguard");
    assert_string_equal(json_string_at(result, "limits.0.state"), "confirmed");
    assert_int_equal(json_u64_at(result, "limits.0.in_force_bytes_per_s"), 192000000);
    assert_output(LIMITS("read_limit"), "3000 No 16384 No 1000 No 16384 No ");
    /* The plan does not limit CPU 2's writes, so the module's own 500 MiB/s must go. */
    assert_output(LIMITS("write_limit"), "700 No 8192 No 9999000 No 8192 No ");
    assert_contains(expect_status(0, APPLY "--status").out, "leaves CPU 1,3 no bandwidth");
    expect_status(0, APPLY "--restore");
    assert_nothing_applied();
}

static void what_lets_a_cpu_past_its_budget_is_turned_off_and_watched(void **state)
{
    (void)state;
    set_up(TWO_CPUS);
    expect_status(0,
                  "cd " MEMGUARD "; sed -i 's/reclaim: 0/reclaim: 1/; s/sive: 0/sive: 5/' control; "
                  "sed -i '/CPU[12]/s/No/Yes/' *_limit");
    remember_machine();
    expect_status(0, APPLY "plan.yaml");
    assert_output("head -2 " MEMGUARD "/control", "reclaim: 0\nexclusive: 0\n");
    assert_output(LIMITS("read_limit"), "3000 No 16384 Yes 1000 No 16384 No ");
    assert_contains(expect_status(1, "sed -i 's/reclaim: 0/reclaim: 1/' " MEMGUARD
                                     "/control; " APPLY "--status")
                        .out,
                    "'reclaim' mode is on");
    expect_status(0, APPLY "--restore");
    assert_nothing_applied();
}

static void a_limit_that_was_changed_or_a_module_that_was_unloaded_shows(void **state)
{
    (void)state;
    set_up(TWO_CPUS);
    expect_status(0,
                  APPLY "plan.yaml && sed -i 's/CPU2: 1000/CPU2: 1001/' " MEMGUARD "/read_limit");
    json_t *status = expect_json(1, APPLY "--status --json");

    assert_string_equal(json_string_at(status, "state"), "broken");
    assert_string_equal(json_string_at(status, "limits.0.state"), "confirmed");
    assert_contains(json_string_at(status, "limits.1.remark"), "reads back as 1,001ev");
    assert_true(json_is_null(json_at(status, "limits.1.in_force_bytes_per_s")));
    expect_status(1, "rm -r " MEMGUARD "; " APPLY "--status");
    /* With debugfs unmounted the limits still hold, so the journal must stay. */
    expect_error(2, "not everything could be undone", APPLY "--restore");
    expect_status(0, "test -e " JOURNAL " && rm -r root/sys/module && " APPLY
                     "--restore && test ! -e " JOURNAL);
}

static void an_older_module_has_one_file_and_no_limit_on_writes(void **state)
{
    (void)state;
    set_up("cpus: [{cpu: 1, budget: 3000ev, write_budget: 700ev}]\n");
    expect_status(0, "cd " MEMGUARD "; mv read_limit limit; rm write_limit");
    assert_refused("plan.yaml:7: this version of MemGuard cannot limit writes");
    write_plan(TWO_CPUS);
    expect_status(0, APPLY "plan.yaml");
    assert_output(LIMITS("limit"), "3000 No 16384 No 1000 No 16384 No ");
}

static void what_the_module_would_get_wrong_in_silence_is_refused(void **state)
{
    (void)state;
    set_up("cpus: [{cpu: 0, budget: 2147483648ev}]\n");
    assert_refused("plan.yaml:7: memguard cannot express the budget of CPU 0");
    write_plan("cpus: [{cpu: 4, budget: 9ev}]\n");
    assert_refused("plan.yaml:7: CPU 4 is not online");
    write_plan(TWO_CPUS);
    expect_status(0, "sed -i s/measured/proxy/ plan.yaml");
    assert_refused("not the memory traffic that memguard limits");
    expect_status(0, "sed -i 's/proxy/measured/; s/r17/r2a/' plan.yaml");
    assert_refused("with g_read_counter_id=0x2a");
    expect_status(0, "sed -i 's/r2a/r17/; s/1ms/250us/' plan.yaml");
    assert_refused("with g_period_us=250");
    expect_status(0, "sed -i s/250us/1500ns/ plan.yaml");
    assert_refused("whole microseconds");
    write_plan(TWO_CPUS);
    add_memguard(44);
    assert_refused("reads 256 bytes at most");
    expect_error(2, "mount debugfs", "rm -r " MEMGUARD "; " APPLY "plan.yaml --enforcer memguard");
}

/* 42 CPUs of "16384 " and one of "999\n" are 256 bytes. */
static void the_last_byte_of_its_buffer_is_usable(void **state)
{
    (void)state;
    set_up("cpus: [{cpu: 42, budget: 999ev, write_budget: 9ev}]\n");
    add_memguard(43);
    expect_status(0, "sed -i 's/CPU42: 16384/CPU42: 100/' " MEMGUARD "/read_limit; " APPLY
                     "plan.yaml");
    assert_output("grep -o 'CPU42: [0-9]*' " MEMGUARD "/read_limit", "CPU42: 999\n");
}

static void a_budget_in_other_events_becomes_lines(void **state)
{
    (void)state;
    set_up("cpus: [{cpu: 0, budget: 3001ev, smallest_budget: 3000ev}]\n");
    expect_status(0, "sed -i 's/64B/32B/; s/r17/model/' plan.yaml");
    json_t *result = expect_json(0, APPLY "plan.yaml --json");

    assert_int_equal(json_u64_at(result, "limits.0.planned_bytes_per_s"), 96032000);
    assert_int_equal(json_u64_at(result, "limits.0.in_force_bytes_per_s"), 96000000);
    assert_output(LIMITS("read_limit"), "1500 No 16384 No 16384 No 16384 No ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_files_are_set_and_other_cpus_keep_their_limits),
        cmocka_unit_test(what_lets_a_cpu_past_its_budget_is_turned_off_and_watched),
        cmocka_unit_test(a_limit_that_was_changed_or_a_module_that_was_unloaded_shows),
        cmocka_unit_test(an_older_module_has_one_file_and_no_limit_on_writes),
        cmocka_unit_test(what_the_module_would_get_wrong_in_silence_is_refused),
        cmocka_unit_test(the_last_byte_of_its_buffer_is_usable),
        cmocka_unit_test(a_budget_in_other_events_becomes_lines),
    };

    return RUN_TESTS(tests);
}
