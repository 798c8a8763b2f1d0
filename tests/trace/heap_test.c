/* Tracing malloc and a program's own allocator, and the call sites of both. */
#include <string.h>

#include "trace/traced.h"

#define CLIENT "\"$PROGRAMS/heap-client\" "
#define OWN_EVENTS "made device 100\nmade heap 200\nfreed device 100\nfreed device 0\n"

static void malloc_is_traced_only_on_request(void **state)
{
    const struct trace *trace = trace_with("--trace-malloc", CLIENT "family");

    (void)state;
    assert_int_equal(trace->outcome.status, 0);
    assert_string_equal(trace->gaps, "");
    assert_contains(recording_text(trace->recording, PROPERTY_TRACED_APIS), "malloc");
    assert_contains(trace_summary(trace, API_MALLOC),
                    "made heap 100001\nfreed heap 100001\nmade heap 100000\nfreed heap 100000\n"
                    "made heap 3000\nmade heap 100003\nmade heap 6400\nmade heap 100005\n"
                    "made heap 100006\nrefused heap 1152921504606846976\nfreed heap 100003\n");
    assert_contains(trace_stack(trace, trace_made(trace, 3000)), "family at heap_client.c:");

    trace = trace_cleanly(CLIENT "family");
    assert_int_equal(trace->events.count, 0);
    assert_null(strstr(recording_text(trace->recording, PROPERTY_TRACED_APIS), "malloc"));
}

static void fork_among_busy_threads_neither_hangs_nor_loses_events(void **state)
{
    const struct trace *trace = trace_with("--trace-malloc", CLIENT "forks_among_threads");

    (void)state;
    assert_int_equal(trace->outcome.status, 0);
    assert_string_equal(trace->gaps, "");
    assert_int_equal(trace_count(trace, ALLOCATION_MADE, 100002), 20);
    assert_int_equal(trace_count(trace, ALLOCATION_FREED, 77), 20000);
    /* The children freed only their copies of the parent's block. */
    assert_int_equal(trace_count(trace, ALLOCATION_FREED, 100001), 0);
    assert_int_equal(trace_count(trace, ALLOCATION_FREED, 0), 0);
}

static void a_program_reports_its_own_allocator(void **state)
{
    const struct trace *trace = trace_cleanly(CLIENT "own");

    (void)state;
    /* The last is the free of an address that was never allocated. */
    assert_string_equal(trace_summary(trace, API_CUSTOM), OWN_EVENTS);
    assert_int_equal(trace_made(trace, 100)->device, 3);
    trace = trace_cleanly("\"$PROGRAMS/heap-client-fixed\" own");
    assert_string_equal(trace_summary(trace, API_CUSTOM), OWN_EVENTS);
    assert_contains(trace_stack(trace, trace_made(trace, 100)), "own at heap_client.c:");
    assert_contains(expect_status(0, CLIENT "own").out, "ran to the end");
}

static void the_public_header_is_plain_c_and_cpp(void **state)
{
    (void)state;
    expect_status(0, "check() { echo '#include <rtfit/trace.h>' | \"$@\" -I\"$SOURCE/include\" "
                     "-Wall -Wextra -Wpedantic -Wconversion -Werror -fsyntax-only -; } && "
                     "check cc -std=c99 -xc && check c++ -std=c++11 -xc++");
}

/* The names of the stack's functions, without what the compiler appends to those it clones. */
static const char *functions_of(const struct trace *trace, uint64_t bytes)
{
    static char names[4096];
    size_t used = 0;

    for (const char *line = trace_stack(trace, trace_made(trace, bytes)); line;
         line = strchr(line + 1, '\n')) {
        size_t length = strcspn(line, " .");

        memcpy(names + used, line, length);
        used += length;
    }
    names[used] = '\0';
    return names;
}

static void assert_starts_with(const char *text, const char *start)
{
    if (strstr(text, start) != text)
        test_fail("this does not start with\n%s:\n%s", start, text);
}

static void assert_stacks(const struct trace *trace)
{
    assert_starts_with(functions_of(trace, 1),
                       "inlined\ninnermost\nwith_alloca\nwith_large_frame\nstacks\n");
    assert_contains(functions_of(trace, 1), "\nmain\n");
    assert_starts_with(functions_of(trace, 2), "inlined\ninnermost\ncompare_once\n");
    assert_contains(functions_of(trace, 2), "\nstacks\n");
    assert_starts_with(functions_of(trace, 3),
                       "inlined\ninnermost\nwith_alloca\nwith_large_frame\nin_thread\n");
    assert_starts_with(functions_of(trace, 10), "inlined\ninnermost\non_signal");
    assert_starts_with(functions_of(trace, 5), "inlined\ninnermost");
    assert_starts_with(functions_of(trace, 6), "inlined\ninnermost\nrecurse\nrecurse\n");
}

static void stacks_are_walked_without_frame_pointers(void **state)
{
    (void)state;
    assert_stacks(trace_cleanly(CLIENT "stacks"));
}

static void the_hooks_work_on_aarch64(void **state)
{
    (void)state;
    expect_status(0, "hooks=\"$SOURCE/inject/hooks\" && compile() { aarch64-linux-gnu-gcc -O2 -g "
                     "-Wall -Wextra -Wconversion -Wno-missing-field-initializers -Werror "
                     "-D_GNU_SOURCE -mbranch-protection=standard -I\"$SOURCE\" -I\"$SOURCE/src\" "
                     "-I\"$SOURCE/include\" -idirafter /usr/include \"$@\"; } && "
                     "compile -shared -fPIC -fvisibility=hidden -DTRACE_MALLOC -o arm-hooks.so "
                     "\"$hooks\"/*.c && "
                     "compile -o arm-client \"$SOURCE/tests/trace/programs/heap_client.c\"");
    const struct trace *trace =
        trace_with("", "qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_PRELOAD=./arm-hooks.so "
                       "./arm-client stacks");

    assert_int_equal(trace->outcome.status, 0);
    assert_stacks(trace);
}

static void a_program_built_with_a_sanitizer_still_runs(void **state)
{
    static const char *const compilers[] = {"gcc -fsanitize=address", "clang -fsanitize=address"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        expect_status(0,
                      "%s -D_GNU_SOURCE -I\"$SOURCE/include\" -o sanitized "
                      "\"$SOURCE/tests/trace/programs/heap_client.c\"",
                      compilers[i]);
        assert_string_equal(trace_summary(trace_cleanly("./sanitized own"), API_CUSTOM),
                            OWN_EVENTS);
        assert_int_equal(trace_with("--trace-malloc", "./sanitized own")->outcome.status, 0);
    }
    /* clang links its runtime, with a malloc, into the program. */
    assert_contains(trace_with("--trace-malloc", "./sanitized own")->gaps, "a malloc of its own");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(malloc_is_traced_only_on_request),
        cmocka_unit_test(fork_among_busy_threads_neither_hangs_nor_loses_events),
        cmocka_unit_test(a_program_reports_its_own_allocator),
        cmocka_unit_test(the_public_header_is_plain_c_and_cpp),
        cmocka_unit_test(stacks_are_walked_without_frame_pointers),
        cmocka_unit_test(the_hooks_work_on_aarch64),
        cmocka_unit_test(a_program_built_with_a_sanitizer_still_runs),
    };

    return RUN_TESTS(tests);
}
