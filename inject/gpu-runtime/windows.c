/* Where shared and local memory lie among generic addresses. Only a kernel can find that out. */
#include "inject/gpu-runtime/batch.h"

static const char finder[] = ".version 7.0\n.target sm_80\n.address_size 64\n"
                             ".entry find_windows(.param .u64 found) {\n"
                             ".reg .u64 at, zero, shared_base, local_base;\n"
                             "ld.param.u64 at, [found];\n"
                             "mov.u64 zero, 0;\n"
                             "cvta.shared.u64 shared_base, zero;\n"
                             "cvta.local.u64 local_base, zero;\n"
                             "st.global.u64 [at], shared_base;\n"
                             "st.global.u64 [at+8], local_base;\n"
                             "ret; }\n";

static bool run_finder(CUmodule module, CUstream stream, CUdeviceptr found, uint64_t bases[2],
                       struct rtfit_error *error)
{
    CUfunction function = NULL;

    return DRIVER_OK(error, cuModuleGetFunction, &function, module, "find_windows") &&
           DRIVER_OK(error, cuLaunchKernel, function, 1, 1, 1, 1, 1, 1, 0, stream,
                     (void *[]){&found}, NULL) &&
           DRIVER_OK(error, cuMemcpyDtoHAsync_v2, bases, found, 2 * sizeof(*bases), stream) &&
           DRIVER_OK(error, cuStreamSynchronize, stream);
}

/* The module and the memory go with the context: freeing either would wait for the whole GPU. */
static bool find_bases(struct context *context, struct rtfit_error *error)
{
    CUstreamCaptureMode mode = capture_mode_relax();
    CUmodule module = NULL;
    CUstream stream = NULL;
    CUdeviceptr found = 0;

    context->knows_windows = DRIVER_OK(error, cuModuleLoadData, &module, finder) &&
                             DRIVER_OK(error, cuMemAlloc_v2, &found, sizeof(context->windows)) &&
                             DRIVER_OK(error, cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING) &&
                             run_finder(module, stream, found, context->windows, error);
    if (stream)
        DRIVER(cuStreamDestroy_v2, stream);
    capture_mode_restore(mode);
    return context->knows_windows;
}

bool rtfit_tool_find_windows(uint64_t *shared_base, uint64_t *local_base, struct rtfit_error *error)
{
    struct context *context;

    if (!context_current(&context, error) ||
        (!context->knows_windows && !find_bases(context, error)))
        return FAIL_AT(error, "cannot find the addresses of shared and local memory");
    *shared_base = context->windows[0];
    *local_base = context->windows[1];
    return true;
}
