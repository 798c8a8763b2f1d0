#include "support/test.h"

#include <sched.h>
#include <string.h>

#include "privilege.h"

#define RECORD "rtfit record -n 1 --warmup 0 -o a.rtfit "
#define BESIDE "sqlite3 a.rtfit \"SELECT value FROM properties WHERE key = 'beside'\""
/* 4,096 lines, 50 times over. They fit in the model's cache and not in a core's own. */
#define REREADS "-- " WORKLOAD "-static reread 50"
#define REREAD_LINES (50 * 4096)
/* The thrasher is the first child of the rtfit whose keeper is this shell's parent. */
#define THRASHER                                                  \
    "r=$(cut -d\" \" -f4 /proc/$PPID/stat); t=$(cut -d\" \" -f1 " \
    "/proc/$r/task/$r/children); "

static void under_the_model_every_line_is_evicted_before_its_next_use(void **state)
{
    (void)state;
    assert_in_range(
        json_u64_at(expect_json(0, RECORD "--json --event model " REREADS), "runs.0.read_events"),
        4096, REREAD_LINES / 10);
    assert_string_equal(expect_status(0, BESIDE).out, "");
    assert_in_range(json_u64_at(expect_json(0, RECORD "--json --event model --beside " REREADS),
                                "runs.0.read_events"),
                    REREAD_LINES, REREAD_LINES + REREAD_LINES / 10);
    assert_contains(expect_status(0, BESIDE).out, "leaves 64 KiB of 2 MiB");
}

static void a_real_thrasher_runs_throughout_and_ends_with_rtfit(void **state)
{
    (void)state;
    test_needs_two_cpus();
    if (run_command("test -e /proc/$$/task/$$/children").status != 0)
        test_skip("this kernel does not list a process's children");
    struct outcome outcome = run_command(
        RECORD
        "--event load --beside -- sh -c '" THRASHER "echo $t >pid; "
        "grep -h ^State /proc/$t/task/*/status >states; rtfit load --size 4KiB --total 4KiB'");

    if (outcome.status == 2 && strstr(outcome.err, "shares its last-level cache"))
        test_skip("no two CPUs share a cache");
    assert_contains(outcome.out, "Beside:  a thrasher writing");
    expect_status(0, "grep running states && test -s pid && ! test -e /proc/$(cat pid)");

    expect_error(2, "the cache thrasher was ended",
                 RECORD
                 "--event load --beside -- sh -c '" THRASHER "kill -9 $t; "
                 "until test $(ls /proc/$t/task | wc -l) = 1 && grep -q zombie "
                 "/proc/$t/status; do sleep 0.01; done; rtfit load --size 4KiB --total 4KiB'");
}

static void where_it_could_do_nothing_it_is_refused(void **state)
{
    (void)state;
    expect_error(2, "needs an --event", RECORD "--beside --event none -- true");
    expect_error(2, "would evict nothing", RECORD "--beside --event model --cache 32KiB -- true");
    expect_error(2, "needs a free CPU", "taskset -c %d " RECORD "--beside --event load -- true",
                 sched_getcpu());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(under_the_model_every_line_is_evicted_before_its_next_use),
        cmocka_unit_test(a_real_thrasher_runs_throughout_and_ends_with_rtfit),
        cmocka_unit_test(where_it_could_do_nothing_it_is_refused),
    };

    return RUN_TESTS(tests);
}
