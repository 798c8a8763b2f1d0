/* What the stand-in driver does while a kernel is running. */
#include <unistd.h>

#include "harness.h"
#include "target/api/cuda_launch.h"

#define CALL(call) assert_int_equal(call, CUDA_SUCCESS)

static CUfunction load_kernel(CUcontext *context, const char *name)
{
    CUmodule module;
    CUfunction function;

    CALL(cuCtxCreate_v2(context, 0, 0));
    CALL(cuModuleLoad(&module, WORKLOADS "/all.fatbin"));
    CALL(cuModuleGetFunction(&function, module, name));
    return function;
}

static void unload_kernel(CUcontext context, CUfunction function)
{
    CUmodule module;

    CALL(cuFuncGetModule(&module, function));
    CALL(cuModuleUnload(module));
    CALL(cuCtxDestroy_v2(context));
}

static void the_host_talks_to_a_running_kernel_through_mapped_memory(void **state)
{
    CUcontext context;
    CUfunction function = load_kernel(&context, "handshake");
    CUevent start, end;
    CUdeviceptr mapped;
    float milliseconds;
    void *memory;

    (void)state;
    CALL(cuMemHostAlloc(&memory, 3 * sizeof(unsigned), CU_MEMHOSTALLOC_DEVICEMAP));
    CALL(cuMemHostGetDevicePointer_v2(&mapped, memory, 0));
    CALL(cuEventCreate(&start, 0));
    CALL(cuEventCreate(&end, 0));
    CALL(cuEventRecord(start, NULL));
    CALL(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&mapped}, NULL));
    CALL(cuEventRecord(end, NULL));
    _Atomic unsigned *mailbox = memory;

    while (mailbox[0] != 7 && cuStreamQuery(NULL) == CUDA_ERROR_NOT_READY)
        usleep(100);
    assert_int_equal(cuEventQuery(end), CUDA_ERROR_NOT_READY);
    assert_int_equal(cuEventElapsedTime(&milliseconds, start, end), CUDA_ERROR_NOT_READY);
    mailbox[1] = 41;
    CALL(cuEventSynchronize(end));
    assert_int_equal(mailbox[2], 42);
    CALL(cuEventElapsedTime(&milliseconds, start, end));
    assert_true(milliseconds > 0);
    CALL(cuEventDestroy_v2(start));
    CALL(cuEventDestroy_v2(end));
    unload_kernel(context, function);
}

static void a_cooperative_launch_has_all_its_blocks_resident(void **state)
{
    CUcontext context;
    CUfunction function = load_kernel(&context, "grid_meeting");
    CUdeviceptr counter;
    unsigned arrived;

    (void)state;
    CALL(cuMemAlloc_v2(&counter, sizeof(arrived)));
    CALL(cuMemsetD32_v2(counter, 0, 1));
    CALL(cuLaunchCooperativeKernel(function, 20, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&counter}));
    CALL(cuMemcpyDtoH_v2(&arrived, counter, sizeof(arrived)));
    assert_int_equal(arrived, 20);
    unload_kernel(context, function);
}

static void a_launch_beyond_its_bounds_or_in_another_context_is_refused(void **state)
{
    CUcontext context, other;
    CUfunction function = load_kernel(&context, "cub_block_sort");

    (void)state;
    assert_int_equal(cuLaunchKernel(function, 1, 1, 1, 65, 1, 1, 0, NULL, NULL, NULL),
                     CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
    CALL(cuCtxCreate_v2(&other, 0, 0));
    assert_int_equal(cuLaunchKernel(function, 1, 1, 1, 64, 1, 1, 0, NULL, NULL, NULL),
                     CUDA_ERROR_INVALID_HANDLE);
    CALL(cuCtxDestroy_v2(other));
    unload_kernel(context, function);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_host_talks_to_a_running_kernel_through_mapped_memory),
        cmocka_unit_test(a_cooperative_launch_has_all_its_blocks_resident),
        cmocka_unit_test(a_launch_beyond_its_bounds_or_in_another_context_is_refused),
    };

    return RUN_TESTS(tests);
}
