/* The launch calls. */
#include <string.h>

#include "running.h"

#define MOST_THREADS 1024
/* A multiprocessor has four register files, and gives a warp registers eight at a time. */
#define REGISTER_FILES 4
#define REGISTERS_PER_FILE 16384
#define MOST_COOPERATIVE_BLOCKS 64

int function_thread_limit(CUfunction function)
{
    uint32_t per_warp = (function->code->registers + 7) / 8 * 8 * 32;
    uint32_t limit = per_warp ? REGISTERS_PER_FILE / per_warp * REGISTER_FILES * 32 : MOST_THREADS;

    if (function->code->max_threads && function->code->max_threads < limit)
        limit = function->code->max_threads;
    return (int)(limit < MOST_THREADS ? limit : MOST_THREADS);
}

static void *extra_value(void **extra, const void *key)
{
    for (; extra && extra[0]; extra += 2) {
        if (extra[0] == key)
            return extra[1];
    }
    return NULL;
}

static CUresult copy_arguments(const CUDA_KERNEL_NODE_PARAMS *request, struct work *work)
{
    const struct rtfit_cubin_function *code = work->launch.kernel;
    const uint8_t *buffer = extra_value(request->extra, CU_LAUNCH_PARAM_BUFFER_POINTER);
    const size_t *size = extra_value(request->extra, CU_LAUNCH_PARAM_BUFFER_SIZE);
    bool packed = buffer && size && *size >= code->parameter_bytes;

    if (code->parameter_count && packed == (request->kernelParams != NULL))
        return refuse(CUDA_ERROR_INVALID_VALUE, "%s needs all its arguments, once", code->name);
    work->data_bytes = code->parameter_bytes;
    work->data = must_allocate(work->data_bytes);
    for (size_t i = 0; i < code->parameter_count; i++) {
        const struct rtfit_cubin_parameter *parameter = &code->parameters[i];

        memcpy((uint8_t *)work->data + parameter->offset,
               packed ? buffer + parameter->offset : request->kernelParams[i], parameter->bytes);
    }
    return CUDA_SUCCESS;
}

CUresult launch_prepare(const CUDA_KERNEL_NODE_PARAMS *request, struct work *work)
{
    uint64_t threads = (uint64_t)request->blockDimX * request->blockDimY * request->blockDimZ;
    CUfunction function;
    CUresult result =
        resolve_function(request->func ? request->func : (CUfunction)request->kern, &function);

    if (result != CUDA_SUCCESS)
        return result;
    if (function->module->context != current_context())
        return refuse(CUDA_ERROR_INVALID_HANDLE, "%s is of another context", function->code->name);
    if (!threads || !request->gridDimX || !request->gridDimY || !request->gridDimZ ||
        request->sharedMemBytes > (unsigned)function->dynamic_shared_limit)
        return CUDA_ERROR_INVALID_VALUE;
    if (threads > (unsigned)function_thread_limit(function))
        return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
    *work = (struct work){
        .type = CU_GRAPH_NODE_TYPE_KERNEL,
        .context = current_context(),
        .launch = {function->module->program,
                   function->code,
                   {request->gridDimX, request->gridDimY, request->gridDimZ},
                   {request->blockDimX, request->blockDimY, request->blockDimZ},
                   request->sharedMemBytes},
    };
    return copy_arguments(request, work);
}

static CUresult launch(const CUDA_KERNEL_NODE_PARAMS *request, bool cooperative, CUstream stream)
{
    static _Atomic uint64_t launches;
    struct work work;
    CUresult result = ++launches == settings.reject_launch ? CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES
                                                           : launch_prepare(request, &work);

    if (result != CUDA_SUCCESS)
        return result;
    work.launch.cooperative = cooperative;
    if (!stream_capture(stream))
        return stream_submit(stream, &work);
    graph_append(stream_capture(stream), &work, request);
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **parameters, void **extra)
{
    CUlaunchConfig config = {grid_x,  grid_y,  grid_z,       block_x,
                             block_y, block_z, shared_bytes, stream};

    return cuLaunchKernelEx(&config, function, parameters, extra);
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y,
                                   unsigned grid_z, unsigned block_x, unsigned block_y,
                                   unsigned block_z, unsigned shared_bytes, CUstream stream,
                                   void **parameters)
{
    CUDA_KERNEL_NODE_PARAMS request = {function, grid_x,  grid_y,       grid_z,    block_x,
                                       block_y,  block_z, shared_bytes, parameters};

    if ((uint64_t)grid_x * grid_y * grid_z > MOST_COOPERATIVE_BLOCKS)
        return CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
    return launch(&request, true, stream);
}

/* Its attributes are ignored. */
CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **parameters,
                          void **extra)
{
    CUDA_KERNEL_NODE_PARAMS request = {function,          config->gridDimX,
                                       config->gridDimY,  config->gridDimZ,
                                       config->blockDimX, config->blockDimY,
                                       config->blockDimZ, config->sharedMemBytes,
                                       parameters,        extra};

    return launch(&request, false, config->hStream);
}

CUresult cuFuncSetBlockShape(CUfunction function, int x, int y, int z)
{
    memcpy(function->block, (int[]){x, y, z}, sizeof(function->block));
    return CUDA_SUCCESS;
}

CUresult cuParamSetv(CUfunction function, int offset, void *data, unsigned bytes)
{
    if ((size_t)(unsigned)offset + bytes > sizeof(function->parameters))
        return CUDA_ERROR_INVALID_VALUE;
    memcpy(function->parameters + offset, data, bytes);
    return CUDA_SUCCESS;
}

CUresult cuLaunchGrid(CUfunction function, int grid_x, int grid_y)
{
    size_t bytes = sizeof(function->parameters);
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, function->parameters,
                     CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes, NULL};

    return cuLaunchKernel(function, (unsigned)grid_x, (unsigned)grid_y, 1, function->block[0],
                          function->block[1], function->block[2], 0, NULL, NULL, extra);
}

__typeof__(cuLaunchKernel) cuLaunchKernel_ptsz __attribute__((alias("cuLaunchKernel")));
__typeof__(cuLaunchKernelEx) cuLaunchKernelEx_ptsz __attribute__((alias("cuLaunchKernelEx")));
__typeof__(cuLaunchCooperativeKernel) cuLaunchCooperativeKernel_ptsz
    __attribute__((alias("cuLaunchCooperativeKernel")));
