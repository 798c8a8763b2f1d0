/* Which programs get the hooks, and that one which does not is never passed over in silence. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "trace/traced.h"

#define LAUNCHER "\"$PROGRAMS/launcher\" "
#define CLIENT "\"$PROGRAMS/heap-client\" "
#define STATIC_CLIENT "\"$PROGRAMS/host-client-static\" "
#define HOOKS BUILD_DIR "/lib/rtfit/rtfit-hooks.so"

static const char *const launches[] = {
    "execve", "execv",  "execvp",  "execvpe",     "execl",
    "execle", "execlp", "fexecve", "posix_spawn", "posix_spawnp",
};

static void a_program_is_traced_however_it_is_started(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(launches); i++) {
        const struct trace *trace = trace_cleanly(LAUNCHER "%s " CLIENT "own", launches[i]);

        assert_int_equal(trace_count(trace, ALLOCATION_MADE, 100), 1);
    }
    const struct trace *trace = trace_cleanly("sh -c '" CLIENT "own | cat; (" CLIENT "own &)'");

    assert_int_equal(trace_count(trace, ALLOCATION_MADE, 100), 2);
}

static void a_static_program_is_a_gap_however_it_is_started(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(launches); i++) {
        assert_contains(trace_with("", LAUNCHER "%s " STATIC_CLIENT "brief", launches[i])->gaps,
                        "host-client-static did not load the hooks");
    }
    assert_contains(trace_with("", STATIC_CLIENT "brief")->gaps, "did not load the hooks");
}

static void a_static_program_still_has_its_host_memory(void **state)
{
    (void)state;
    assert_in_range(trace_with("", STATIC_CLIENT "heap")->host_peak_bytes, 64 * MIB, 72 * MIB);
}

static void a_cleared_environment_is_a_gap(void **state)
{
    (void)state;
    assert_contains(trace_with("", "env -i " CLIENT "own")->gaps,
                    "heap-client did not load the hooks");
    assert_contains(trace_with("", "env -u RTFIT_TRACE " CLIENT "own")->gaps,
                    "heap-client did not load the hooks");
    assert_contains(trace_with("", LAUNCHER "bare_system - -")->gaps, "ran a shell command");
}

static void a_channel_that_is_not_there_changes_nothing(void **state)
{
    static const char *const values[] = {"", "0:0", "-1:5", "99999999999999:1", "words"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        struct outcome outcome =
            expect_status(0, "LD_PRELOAD='" HOOKS "' RTFIT_TRACE='%s' " CLIENT "own", values[i]);

        assert_string_equal(outcome.out, "ran to the end\n");
        assert_string_equal(outcome.err, "");
    }
}

static void the_users_preload_is_kept(void **state)
{
    (void)state;
    struct outcome outcome =
        expect_status(0, "LD_PRELOAD=libm.so.6 ASAN_OPTIONS=verify_asan_link_order=0 rtfit record "
                         "--event none --show-output -o kept.rtfit -- printenv LD_PRELOAD");

    assert_contains(outcome.out, "rtfit-hooks.so:libm.so.6\n");
}

static void rtfit_may_be_in_a_folder_with_a_space(void **state)
{
    (void)state;
    expect_status(0,
                  "mkdir 'my tools' && cp -r '" BUILD_DIR "/rtfit' '" BUILD_DIR "/lib' 'my tools' "
                  "&& 'my tools/rtfit' record --event none -o spaced.rtfit -- " CLIENT "own");
    assert_string_equal(expect_status(0, "sqlite3 spaced.rtfit 'SELECT count(*) FROM gaps; SELECT "
                                         "count(*) FROM allocations WHERE bytes = 200'")
                            .out,
                        "0\n1\n");
}

static void an_ordinary_user_gets_the_same(void **state)
{
    (void)state;
    if (geteuid() != 0)
        test_skip("the other tests have already run as an ordinary user");
    struct outcome outcome = expect_status(
        0, "home=$(mktemp -d) && trap 'rm -rf \"$home\"' EXIT && chmod 777 \"$home\" && "
           "cp -r '" BUILD_DIR "/rtfit' '" BUILD_DIR "/lib' " CLIENT "\"$home\" && cd \"$home\" && "
           "setpriv --reuid 65534 --regid 65534 --clear-groups ./rtfit record --event none "
           "-o user.rtfit -- ./heap-client own >/dev/null && sqlite3 user.rtfit "
           "'SELECT count(*) FROM gaps; SELECT count(*) FROM allocations WHERE bytes = 200; "
           "SELECT max(library_bytes) > 500000 FROM host_memory'");

    assert_string_equal(outcome.out, "0\n1\n1\n");
}

static void nothing_is_left_behind_even_when_rtfit_is_killed(void **state)
{
    (void)state;
    expect_status(0, "mkdir temporary; TMPDIR=$PWD/temporary rtfit record --event none --warmup 0 "
                     "-o killed.rtfit -- sh -c 'echo ${RTFIT_TRACE%%%%:*} >id.part; mv id.part id; "
                     "exec sleep 1' & "
                     "until test -e id; do sleep 0.05; done; kill -KILL $!; "
                     "has_segment() { ipcs -m | cut -d' ' -f2 | grep -qx \"$(cat id)\"; }; "
                     "while has_segment; do sleep 0.05; done; rmdir temporary");
}

static void a_missing_temporary_folder_is_a_clear_error(void **state)
{
    (void)state;
    expect_error(2, "set TMPDIR", "TMPDIR=/no/such rtfit record --event none -o t.rtfit -- true");
}

static void the_hooks_need_only_libc_and_export_only_what_they_intercept(void **state)
{
    (void)state;
    assert_string_equal(
        expect_status(0, "objdump -p '" HOOKS "' | awk '$1 == \"NEEDED\" { print $2 }'").out,
        "libc.so.6\n");
    assert_string_equal(
        expect_status(0, "nm -D --defined-only -j '" HOOKS "' | grep -vE '^(cu|cl|vk)[A-Z]|exec' | "
                         "LC_ALL=C sort | xargs")
            .out,
        "_Exit _exit aligned_alloc dlclose dlopen dlsym memalign popen posix_memalign posix_spawn "
        "posix_spawnp rtfit_trace_report system\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_is_traced_however_it_is_started),
        cmocka_unit_test(a_static_program_is_a_gap_however_it_is_started),
        cmocka_unit_test(a_static_program_still_has_its_host_memory),
        cmocka_unit_test(a_cleared_environment_is_a_gap),
        cmocka_unit_test(a_channel_that_is_not_there_changes_nothing),
        cmocka_unit_test(the_users_preload_is_kept),
        cmocka_unit_test(rtfit_may_be_in_a_folder_with_a_space),
        cmocka_unit_test(an_ordinary_user_gets_the_same),
        cmocka_unit_test(nothing_is_left_behind_even_when_rtfit_is_killed),
        cmocka_unit_test(a_missing_temporary_folder_is_a_clear_error),
        cmocka_unit_test(the_hooks_need_only_libc_and_export_only_what_they_intercept),
    };

    return RUN_TESTS(tests);
}
