/* Libraries and their kernels, which belong to no context and become a module in each that asks. */
#include <pthread.h>
#include <stdlib.h>

#include "running.h"

struct cuda_kernel {
    enum handle_kind kind;
    CUlibrary library;
    const char *name;
};

struct cuda_library {
    struct image image;
    struct rtfit_cubin *cubin;
    struct cuda_kernel *kernels;
    ARRAY_OF(CUmodule) modules;
};

static CUresult load(CUlibrary *library, CUresult result, struct image *image)
{
    struct rtfit_cubin *cubin = NULL;
    struct rtfit_error error;

    if (result != CUDA_SUCCESS)
        return result;
    if (count_load() != CUDA_SUCCESS ||
        !rtfit_cubin_open(image->bytes, image->size, &cubin, &error)) {
        free(image->bytes);
        return CUDA_ERROR_INVALID_IMAGE;
    }
    size_t count = rtfit_cubin_function_count(cubin);

    *library = must_allocate(sizeof(**library));
    **library =
        (struct cuda_library){*image, cubin, must_allocate(count * sizeof(struct cuda_kernel))};
    for (size_t i = 0; i < count; i++)
        (*library)->kernels[i] =
            (struct cuda_kernel){HANDLE_KERNEL, *library, rtfit_cubin_function_at(cubin, i)->name};
    return CUDA_SUCCESS;
}

CUresult cuLibraryLoadData(CUlibrary *library, const void *image, CUjit_option *jit_options,
                           void **jit_values, unsigned jit_count, CUlibraryOption *options,
                           void **values, unsigned count)
{
    struct image cubin;

    if ((jit_count && (!jit_options || !jit_values)) || (count && (!options || !values)))
        return CUDA_ERROR_INVALID_VALUE;
    return load(library, image_for_device(image, &cubin), &cubin);
}

CUresult cuLibraryLoadFromFile(CUlibrary *library, const char *path, CUjit_option *jit_options,
                               void **jit_values, unsigned jit_count, CUlibraryOption *options,
                               void **values, unsigned count)
{
    struct image cubin;

    if ((jit_count && (!jit_options || !jit_values)) || (count && (!options || !values)))
        return CUDA_ERROR_INVALID_VALUE;
    return load(library, image_from_file(path, &cubin), &cubin);
}

CUresult cuLibraryUnload(CUlibrary library)
{
    for (size_t i = 0; i < library->modules.count; i++)
        cuModuleUnload(library->modules.items[i]);
    rtfit_cubin_close(library->cubin);
    free(library->modules.items);
    free(library->kernels);
    free(library->image.bytes);
    free(library);
    return CUDA_SUCCESS;
}

static CUresult find_or_load(CUmodule *module, CUlibrary library)
{
    struct rtfit_error error;

    for (size_t i = 0; i < library->modules.count; i++) {
        *module = library->modules.items[i];
        if ((*module)->context == current_context())
            return CUDA_SUCCESS;
    }
    CUresult result = module_create(module, &library->image);

    if (result == CUDA_SUCCESS && !ARRAY_PUSH(&library->modules, *module, &error))
        abort();
    return result;
}

CUresult cuLibraryGetModule(CUmodule *module, CUlibrary library)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&lock);
    CUresult result = find_or_load(module, library);

    pthread_mutex_unlock(&lock);
    return result;
}

CUresult cuLibraryGetKernel(CUkernel *kernel, CUlibrary library, const char *name)
{
    const struct rtfit_cubin_function *code = rtfit_cubin_find_function(library->cubin, name);

    if (!code || !code->is_kernel)
        return CUDA_ERROR_NOT_FOUND;
    *kernel = &library->kernels[code->index];
    return CUDA_SUCCESS;
}

CUresult cuLibraryGetGlobal(CUdeviceptr *address, size_t *bytes, CUlibrary library,
                            const char *name)
{
    CUmodule module;
    CUresult result = cuLibraryGetModule(&module, library);

    return result == CUDA_SUCCESS ? cuModuleGetGlobal_v2(address, bytes, module, name) : result;
}

CUresult cuKernelGetFunction(CUfunction *function, CUkernel kernel)
{
    CUmodule module;

    if (kernel->kind != HANDLE_KERNEL)
        return CUDA_ERROR_INVALID_HANDLE;
    CUresult result = cuLibraryGetModule(&module, kernel->library);

    return result == CUDA_SUCCESS ? cuModuleGetFunction(function, module, kernel->name) : result;
}

CUresult resolve_function(CUfunction handle, CUfunction *function)
{
    if (!handle)
        return CUDA_ERROR_INVALID_HANDLE;
    *function = handle;
    return handle->kind == HANDLE_FUNCTION ? CUDA_SUCCESS
                                           : cuKernelGetFunction(function, (CUkernel)handle);
}

CUresult cuKernelGetLibrary(CUlibrary *library, CUkernel kernel)
{
    if (kernel->kind != HANDLE_KERNEL)
        return CUDA_ERROR_INVALID_HANDLE;
    *library = kernel->library;
    return CUDA_SUCCESS;
}

CUresult cuKernelGetName(const char **name, CUkernel kernel)
{
    if (kernel->kind != HANDLE_KERNEL)
        return CUDA_ERROR_INVALID_HANDLE;
    *name = kernel->name;
    return CUDA_SUCCESS;
}

/* These two act on the current context, whatever the device. */
CUresult cuKernelGetAttribute(int *value, CUfunction_attribute attribute, CUkernel kernel,
                              CUdevice device)
{
    CUfunction function;
    CUresult result = cuKernelGetFunction(&function, kernel);

    (void)device;
    return result == CUDA_SUCCESS ? cuFuncGetAttribute(value, attribute, function) : result;
}

CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel,
                              CUdevice device)
{
    CUfunction function;
    CUresult result = cuKernelGetFunction(&function, kernel);

    (void)device;
    return result == CUDA_SUCCESS ? cuFuncSetAttribute(function, attribute, value) : result;
}
