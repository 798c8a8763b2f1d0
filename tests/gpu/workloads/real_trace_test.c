/* The vector addition that Accel-Sim's authors traced on a real sm_80 GPU. */
#include "accesses.h"
#include "harness.h"

#define REAL_TRACE DATA_DIR "/gpu-traces/vectoradd-sm80.traceg"
#define SAME_LAUNCH PROGRAM " -n 50000 " WORKLOADS "/all.cuda13.sm_80.O3.cubin vector_add"

static struct trace real_trace(void)
{
    /* Where the first thread of that run read and wrote. */
    static const struct buffers buffers = {{0x7fb0fc400000, 0x7fb0fc430e00, 0x7fb0fc461c00}};

    test_needs_data();
    struct trace trace = read_traceg(REAL_TRACE, &buffers);

    assert_int_equal(trace.warps, 1568);
    return trace;
}

static void the_executor_does_what_the_gpu_did(void **state)
{
    struct trace real = real_trace();
    struct buffers buffers =
        buffers_in(expect_status(0, "STANDIN_CUDA_SM=80 STANDIN_CUDA_COUNTS=counts "
                                    "STANDIN_CUDA_ACCESSES=accesses " SAME_LAUNCH)
                       .out);
    struct trace own = read_executor_trace("accesses", &buffers);

    (void)state;
    assert_int_equal(json_u64_at(expect_json(0, "cat counts"), "warp_instructions"),
                     real.instructions);
    assert_same_trace(&own, &real);
}

static void mem_trace_reproduces_every_mask_and_address(void **state)
{
    struct trace real = real_trace();
    struct buffers buffers = buffers_in(
        expect_status(0, "STANDIN_CUDA_SM=80 rtfit gpu run --tool mem-trace --no-cache "
                         "--option format=accel-sim -o own.traceg -- " SAME_LAUNCH " 2>&1")
            .out);
    struct trace own = read_traceg("own.traceg", &buffers);

    (void)state;
    assert_same_trace(&own, &real);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_executor_does_what_the_gpu_did),
        cmocka_unit_test(mem_trace_reproduces_every_mask_and_address),
    };

    return RUN_TESTS(tests);
}
