/* Tracing CUDA's driver API, on the stand-in driver. */
#include <string.h>

#include "base/map.h"
#include "base/text.h"
#include "trace/traced.h"

#define CLIENT "\"$PROGRAMS/cuda-client\" "
#define FINDER "\"$PROGRAMS/cuda-finder\" "
#define CONTEXT_MADE "made context 33554432\n"

static void assert_events(const char *scenario, const char *expected)
{
    const char *summary = trace_summary(trace_cleanly(CLIENT "%s", scenario), API_CUDA);

    assert_memory_equal(summary, CONTEXT_MADE, strlen(CONTEXT_MADE));
    assert_string_equal(summary + strlen(CONTEXT_MADE), expected);
}

static void each_kind_of_linear_memory_is_traced(void **state)
{
    (void)state;
    /* The stand-in's pitch for 600 bytes is 1024. */
    assert_events("linear", "made device 100\nfreed device 100\n"
                            "made device 3072\nfreed device 3072\n"
                            "made managed 300\nfreed managed 300\n"
                            "made pinned 400\nfreed pinned 400\n"
                            "made pinned 500\nfreed pinned 500\n"
                            "made registered 700\nfreed registered 700\n"
                            "made device 5368709120\n");
}

static void an_event_has_its_site_and_what_the_driver_held(void **state)
{
    const struct trace *trace = trace_cleanly(
        "env STANDIN_CUDA_CONTEXT_BYTES=5000 STANDIN_CUDA_POOL_BYTES=65536 " CLIENT "linear");
    const struct allocation_event *event = trace_made(trace, 100);

    (void)state;
    assert_int_equal(trace_made(trace, 5000)->kind, MEMORY_CONTEXT);
    assert_int_equal(event->observed_reserved_bytes, 5000 + 65536);
    assert_int_equal(event->thread, event->process);
    assert_in_range(event->time_ns, 1, recording_run(trace->recording, 0)->wall_ns * 2);
    assert_true(text_starts_with(trace_stack(trace, event), "take"));
    assert_contains(trace_stack(trace, event), "\nlinear at cuda_client.c:");
    assert_int_equal(trace_made(trace_with("--no-stacks", CLIENT "linear"), 100)->site, 0);
}

static void stream_ordered_memory_has_its_stream_and_outlives_the_context(void **state)
{
    (void)state;
    assert_events("ordered", "made stream-ordered 100\nfreed stream-ordered 100\n"
                             "made stream-ordered 200\nfreed stream-ordered 200\n"
                             "trimmed stream-ordered 0\nmade stream-ordered 300\n"
                             "freed context 33554432\n");
    const struct trace *trace = trace_cleanly(CLIENT "ordered");

    assert_int_equal(trace_made(trace, 100)->stream, 0x77);
    assert_int_equal(trace_made(trace, 200)->stream, 2);
    assert_int_equal(trace_made(trace, 300)->stream, 0);
}

static void virtual_memory_lasts_until_it_is_released_and_unmapped(void **state)
{
    (void)state;
    assert_events("mapped",
                  "made virtual 2097152\nmade device 1\nmade device 2\nfreed virtual 2097152\n");
    assert_int_equal(trace_made(trace_cleanly(CLIENT "mapped"), 2 * MIB)->device, 1);
}

static void arrays_are_sized_by_their_elements(void **state)
{
    (void)state;
    /* 10 x 20 x 16; 4 x 5 x 6 x 8; and 3 layers of (8 x 4 + 4 x 2 + 2 x 1 + 1) x 2. */
    assert_events("arrays", "made image 3200\nfreed image 3200\nmade image 960\n"
                            "made image 258\nfreed image 258\n");
}

static void modules_and_limits_are_weighed(void **state)
{
    (void)state;
    assert_events("modules", "made module 3145728\nmade module 3145728\n"
                             "freed module 3145728\nfreed module 3145728\nmade context 8388608\n");
    assert_int_equal(trace_made(trace_cleanly(CLIENT "modules"), 8 * MIB)->observed_reserved_bytes,
                     (32 + 8) * MIB);
}

static void the_last_release_of_a_primary_context_frees_only_what_it_held(void **state)
{
    const struct trace *trace = trace_cleanly(CLIENT "primary");

    (void)state;
    assert_string_equal(trace_summary(trace, API_CUDA),
                        CONTEXT_MADE CONTEXT_MADE "made device 100\nmade device 200\n"
                                                  "freed device 100\nfreed context 33554432\n");
    assert_int_equal(trace_made(trace, 100)->device, 1);
    assert_int_equal(trace_made(trace, 200)->device, 0);
}

static void failed_calls_are_passed_on_untouched(void **state)
{
    (void)state;
    assert_events("mistakes", "refused device 1125899906842624\n");
}

static void on_shared_dram_the_drivers_figure_is_not_believed(void **state)
{
    const struct trace *trace = trace_cleanly("env STANDIN_CUDA_INTEGRATED=1 " CLIENT "leak");

    (void)state;
    assert_int_equal(trace_made(trace, 300)->observed_reserved_bytes, NOT_RECORDED);
    assert_int_equal(trace->events.items[0].kind, MEMORY_CONTEXT);
    assert_int_not_equal(trace->events.items[0].bytes, 0);
}

static void threads_that_reuse_each_others_addresses_stay_in_order(void **state)
{
    const struct trace *trace = trace_cleanly(CLIENT "threads");
    struct rtfit_error error;
    struct map live = {0};

    (void)state;
    for (size_t i = 0; i < trace->events.count; i++) {
        const struct allocation_event *event = &trace->events.items[i];
        size_t held = map_take(&live, (struct map_key){event->address});

        assert_int_equal(held, event->action == ALLOCATION_FREED ? event->bytes : MAP_ABSENT);
        if (event->action == ALLOCATION_MADE)
            assert_ok(map_put(&live, (struct map_key){event->address}, event->bytes, &error),
                      error);
    }
    free(live.entries);
    for (uint64_t bytes = 1; bytes <= 4; bytes++) {
        assert_int_equal(trace_count(trace, ALLOCATION_MADE, bytes), 20000);
        assert_int_equal(trace_count(trace, ALLOCATION_FREED, bytes), 20000);
        assert_int_not_equal(trace_made(trace, bytes)->thread, trace_made(trace, 512)->thread);
    }
    assert_int_equal(trace_count(trace, ALLOCATION_FREED, 0), 0);
}

static void fork_and_exec_each_end_a_process(void **state)
{
    const struct trace *trace = trace_cleanly(CLIENT "family");
    const struct allocation_event *parent = trace_made(trace, 100);
    const struct allocation_event *child = trace_made(trace, 200);

    (void)state;
    assert_int_not_equal(child->process, parent->process);
    assert_contains(trace_stack(trace, child), "family at cuda_client.c:");
    assert_int_equal(child[1].action, ALLOCATION_PROCESS_ENDED);
    assert_int_equal(child[1].process, child->process);
    assert_int_equal(child[2].action, ALLOCATION_PROCESS_ENDED);
    assert_int_equal(child[2].process, parent->process);
    assert_int_equal(trace_made(trace, 300)->process, parent->process);
}

static void a_killed_program_keeps_its_events(void **state)
{
    const struct trace *trace = trace_with("", CLIENT "crash");

    (void)state;
    assert_string_equal(trace_summary(trace, API_CUDA),
                        CONTEXT_MADE "made device 100\nmade device 200\n");
    assert_contains(trace_stack(trace, trace_made(trace, 200)), "crash at cuda_client.c:");
    assert_int_equal(trace_made(trace, 200)[1].action, ALLOCATION_PROCESS_ENDED);
    assert_contains(trace->gaps, "cuda-client was killed or crashed");
}

static void every_way_to_the_driver_is_traced_once(void **state)
{
    static const char *const ways[] = {"by_handle", "by_default", "by_next", "by_plugin",
                                       "by_cuda_11"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        assert_string_equal(trace_summary(trace_cleanly(FINDER "%s", ways[i]), API_CUDA),
                            CONTEXT_MADE "made device 1234\n");
    }
    assert_int_equal(trace_count(trace_cleanly(FINDER "reloaded"), ALLOCATION_MADE, 1234), 2);
}

static void a_look_up_gets_the_form_of_its_version_and_flags(void **state)
{
    static const char *const ways[] = {"by_cuda_13", "by_cuda_99"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        const struct trace *trace = trace_cleanly(FINDER "%s", ways[i]);

        assert_int_equal(trace_made(trace, 32 * MIB)->device, 1);
        assert_int_equal(trace_made(trace, 1234)->stream, 2);
    }
}

static void an_absent_driver_stays_absent(void **state)
{
    (void)state;
    assert_int_equal(trace_cleanly(FINDER "absent")->events.count, 0);
}

static void what_cannot_be_traced_is_a_gap(void **state)
{
    (void)state;
    assert_contains(trace_with("", FINDER "deeply_bound")->gaps, "RTLD_DEEPBIND");
    assert_contains(trace_with("", FINDER "by_dlvsym")->gaps,
                    "cuda-finder loaded the cuda library, but no call");
    assert_contains(trace_with("", FINDER "hidden_context")->gaps, "creation was not seen");
    assert_contains(trace_with("", "env STANDIN_CUDA_LAZY=1 " CLIENT "modules")->gaps,
                    "CUDA_MODULE_LOADING=EAGER");
    assert_contains(trace_with("", "env ALLOCATES=1 " CLIENT "graph")->gaps, "allocation node");
    assert_string_equal(trace_with("", CLIENT "graph")->gaps, "");
    const struct trace *trace = trace_with("", CLIENT "unknowable");

    assert_contains(trace->gaps, "array whose size is not known");
    assert_contains(trace->gaps, "allocation node");
}

static void pinned_pages_are_not_host_memory_too(void **state)
{
    (void)state;
    assert_in_range(trace_cleanly(CLIENT "pinned")->host_peak_bytes, MIB, 16 * MIB);
    const struct trace *trace = trace_cleanly("env LINGER=1 " CLIENT "pinned");

    assert_in_range(trace->host_peak_bytes, MIB, 16 * MIB);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_linear_memory_is_traced),
        cmocka_unit_test(an_event_has_its_site_and_what_the_driver_held),
        cmocka_unit_test(stream_ordered_memory_has_its_stream_and_outlives_the_context),
        cmocka_unit_test(virtual_memory_lasts_until_it_is_released_and_unmapped),
        cmocka_unit_test(arrays_are_sized_by_their_elements),
        cmocka_unit_test(modules_and_limits_are_weighed),
        cmocka_unit_test(the_last_release_of_a_primary_context_frees_only_what_it_held),
        cmocka_unit_test(failed_calls_are_passed_on_untouched),
        cmocka_unit_test(on_shared_dram_the_drivers_figure_is_not_believed),
        cmocka_unit_test(threads_that_reuse_each_others_addresses_stay_in_order),
        cmocka_unit_test(fork_and_exec_each_end_a_process),
        cmocka_unit_test(a_killed_program_keeps_its_events),
        cmocka_unit_test(every_way_to_the_driver_is_traced_once),
        cmocka_unit_test(a_look_up_gets_the_form_of_its_version_and_flags),
        cmocka_unit_test(an_absent_driver_stays_absent),
        cmocka_unit_test(what_cannot_be_traced_is_a_gap),
        cmocka_unit_test(pinned_pages_are_not_host_memory_too),
    };

    return RUN_TESTS(tests);
}
