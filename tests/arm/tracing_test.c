/* Allocations and their call sites, traced on aarch64 and read back on this machine. */
#include "arm/guest.h"
#include "trace/traced.h"

static const struct trace *trace_in(const char *name)
{
    struct recording *recording;
    struct rtfit_error error;

    assert_ok(recording_open(guest_path(name), &recording, &error), error);
    return trace_of_recording(recording);
}

static void malloc_is_traced_with_its_call_sites(void **state)
{
    (void)state;
    guest_status(0, "tracing/family");
    const struct trace *trace = trace_in("tracing/family.rtfit");

    assert_string_equal(trace->gaps, "");
    assert_contains(trace_summary(trace, API_MALLOC),
                    "made heap 100001\nfreed heap 100001\nmade heap 100000\nfreed heap 100000\n"
                    "made heap 3000\nmade heap 100003\nmade heap 6400\nmade heap 100005\n");
    assert_contains(trace_stack(trace, trace_made(trace, 3000)), "family at heap_client.c:");
    assert_true(trace->host_peak_bytes > 0);
}

static void stacks_lead_through_large_frames_the_c_library_and_threads(void **state)
{
    (void)state;
    guest_status(0, "tracing/stacks");
    const struct trace *trace = trace_in("tracing/stacks.rtfit");

    assert_contains(trace_stack(trace, trace_made(trace, 1)), "\nwith_alloca");
    assert_contains(trace_stack(trace, trace_made(trace, 1)), "\nmain at heap_client.c:");
    assert_contains(trace_stack(trace, trace_made(trace, 2)), "\ncompare_once at heap_client.c:");
    assert_contains(trace_stack(trace, trace_made(trace, 2)), "\nstacks at heap_client.c:");
    assert_contains(trace_stack(trace, trace_made(trace, 3)), "\nin_thread at heap_client.c:");
}

static void footprint_is_the_same_on_both_machines(void **state)
{
    (void)state;
    json_t *there = json_incref(guest_json(0, "tracing/footprint"));
    json_t *here =
        expect_json(0, "cp '%s' . && rtfit footprint --json --allocator tx2 stacks.rtfit",
                    guest_path("tracing/stacks.rtfit"));

    assert_int_equal(json_u64_at(there, "peak_requested_bytes"), 1 + 2 + 3 + 10 + 5 + 6);
    assert_true(json_equal(there, here));
    json_decref(there);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(malloc_is_traced_with_its_call_sites),
        cmocka_unit_test(stacks_lead_through_large_frames_the_c_library_and_threads),
        cmocka_unit_test(footprint_is_the_same_on_both_machines),
    };

    return RUN_TESTS(tests);
}
