/* Tracing OpenCL, on PoCL. */
#include "trace/traced.h"

static void an_unmodified_program_shows_its_buffers_and_their_sites(void **state)
{
    const struct trace *trace = trace_cleanly("clFFT-client -x 1024 -p 1");

    (void)state;
    /* 1024 complex floats. */
    assert_contains(trace_summary(trace, API_OPENCL), "made device 8192\n");
    assert_contains(trace_summary(trace, API_OPENCL), "freed device 8192\n");
    assert_contains(trace_stack(trace, trace_made(trace, 8192)), "clFFT-client+0x");
    assert_contains(trace_stack(trace, trace_made(trace, 8192)), "__libc_start_main");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unmodified_program_shows_its_buffers_and_their_sites),
    };

    return RUN_TESTS(tests);
}
