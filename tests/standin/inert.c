/* The device of the stand-in that runs nothing: modules only take room, and memory has no contents.
 */
#include <stdlib.h>

#include "standin.h"

struct cuda_module {
    CUcontext context;
};

const struct entry device_entries[] = {{0}};

void device_note_memory(enum heap heap, uint64_t address, uint64_t bytes)
{
    (void)heap;
    (void)address;
    (void)bytes;
}

void device_forget_memory(uint64_t address)
{
    (void)address;
}

void device_forget_context(CUcontext context)
{
    (void)context;
}

CUresult device_finish(void)
{
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    CUresult result = image ? context_charge(current_context(), (int64_t)settings.module_bytes)
                            : CUDA_ERROR_INVALID_VALUE;

    if (result != CUDA_SUCCESS)
        return result;
    *module = malloc(sizeof(**module));
    if (!*module)
        abort();
    (*module)->context = current_context();
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module)
{
    CUresult result = context_charge(module->context, -(int64_t)settings.module_bytes);

    free(module);
    return result;
}

CUresult cuLibraryLoadData(CUlibrary *library, const void *image, CUjit_option *jit_options,
                           void **jit_values, unsigned jit_count, CUlibraryOption *options,
                           void **values, unsigned count)
{
    if (jit_options || jit_values || jit_count || options || values || count)
        return CUDA_ERROR_NOT_SUPPORTED;
    return cuModuleLoadData((CUmodule *)library, image);
}

CUresult cuLibraryUnload(CUlibrary library)
{
    return cuModuleUnload((CUmodule)library);
}

CUresult cuStreamSynchronize(CUstream stream)
{
    (void)stream;
    return cuCtxSynchronize();
}

CUresult cuMemsetD8_v2(CUdeviceptr address, unsigned char value, size_t bytes)
{
    (void)value;
    if (!current_context())
        return CUDA_ERROR_INVALID_CONTEXT;
    return address && bytes ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
