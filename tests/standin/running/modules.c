/* Modules, which belong to one context, and their functions and variables. */
#include <stdlib.h>
#include <string.h>

#include "running.h"

#define DEFAULT_SHARED_BYTES (48 << 10)
#define MOST_SHARED_BYTES (163 << 10)

CUresult count_load(void)
{
    static _Atomic uint64_t loads;

    return ++loads == settings.reject_load ? CUDA_ERROR_INVALID_IMAGE : CUDA_SUCCESS;
}

static bool allocate_variables(void *owner, uint64_t bytes, struct extent *extent)
{
    CUmodule module = owner;
    CUdeviceptr address;
    struct rtfit_error error;

    if (cuMemAlloc_v2(&address, bytes) != CUDA_SUCCESS ||
        !ARRAY_PUSH(&module->allocations, address, &error) || !contents_find(address, NULL, extent))
        return false;
    memset(extent->contents, 0, bytes);
    return true;
}

CUresult module_create(CUmodule *module, const struct image *cubin)
{
    CUresult result = context_charge(current_context(), (int64_t)settings.module_bytes);
    struct rtfit_error error;

    if (result != CUDA_SUCCESS)
        return result;
    CUmodule made = must_allocate(sizeof(*made));
    struct global_memory memory = {allocate_variables, worker_find_memory, made};

    made->context = current_context();
    if (!program_load(cubin->bytes, cubin->size, &memory, &made->program, &error)) {
        cuModuleUnload(made);
        return refuse(CUDA_ERROR_INVALID_IMAGE, "%s", error.message);
    }
    size_t count = rtfit_cubin_function_count(program_cubin(made->program));

    made->functions = must_allocate(count * sizeof(*made->functions));
    for (size_t i = 0; i < count; i++) {
        const struct rtfit_cubin_function *code =
            rtfit_cubin_function_at(program_cubin(made->program), i);

        made->functions[i] = (struct cuda_function){HANDLE_FUNCTION, made, code,
                                                    DEFAULT_SHARED_BYTES - (int)code->shared_bytes};
    }
    *module = made;
    return CUDA_SUCCESS;
}

static CUresult load(CUmodule *module, CUresult result, struct image *cubin)
{
    if (result != CUDA_SUCCESS)
        return result;
    result = count_load();
    if (result == CUDA_SUCCESS)
        result = module_create(module, cubin);
    free(cubin->bytes);
    return result;
}

CUresult cuModuleLoad(CUmodule *module, const char *path)
{
    struct image cubin;

    return load(module, image_from_file(path, &cubin), &cubin);
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    struct image cubin;

    return load(module, image_for_device(image, &cubin), &cubin);
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values)
{
    return count && (!options || !values) ? CUDA_ERROR_INVALID_VALUE
                                          : cuModuleLoadData(module, image);
}

CUresult cuModuleLoadFatBinary(CUmodule *module, const void *image)
{
    return cuModuleLoadData(module, image);
}

CUresult cuModuleUnload(CUmodule module)
{
    device_finish();
    if (module->context->active) {
        for (size_t i = 0; i < module->allocations.count; i++)
            cuMemFree_v2(module->allocations.items[i]);
        context_charge(module->context, -(int64_t)settings.module_bytes);
    }
    program_free(module->program);
    free(module->allocations.items);
    free(module->functions);
    free(module);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    const struct rtfit_cubin_function *code =
        rtfit_cubin_find_function(program_cubin(module->program), name);

    if (!code || !code->is_kernel)
        return CUDA_ERROR_NOT_FOUND;
    *function = &module->functions[code->index];
    return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *bytes, CUmodule module,
                              const char *name)
{
    struct extent extent;

    if (!program_find_variable(module->program, name, &extent))
        return CUDA_ERROR_NOT_FOUND;
    if (address)
        *address = extent.address;
    if (bytes)
        *bytes = extent.bytes;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetModule(CUmodule *module, CUfunction function)
{
    if (function->kind != HANDLE_FUNCTION)
        return CUDA_ERROR_INVALID_HANDLE;
    *module = function->module;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetName(const char **name, CUfunction function)
{
    if (function->kind != HANDLE_FUNCTION)
        return CUDA_ERROR_INVALID_HANDLE;
    *name = function->code->name;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function)
{
    if (function->kind != HANDLE_FUNCTION)
        return CUDA_ERROR_INVALID_HANDLE;
    const int values[] = {
        [CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = function_thread_limit(function),
        [CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = (int)function->code->shared_bytes,
        [CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES] = (int)function->code->local_bytes,
        [CU_FUNC_ATTRIBUTE_NUM_REGS] = (int)function->code->registers,
        [CU_FUNC_ATTRIBUTE_BINARY_VERSION] = (int)rtfit_cubin_info(function->code->cubin)->sm,
        [CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = function->dynamic_shared_limit,
        [CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT] = -1,
    };

    if (attribute >= COUNT_OF(values))
        return CUDA_ERROR_INVALID_VALUE;
    *value = values[attribute];
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value)
{
    if (function->kind != HANDLE_FUNCTION)
        return CUDA_ERROR_INVALID_HANDLE;
    if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)
        return CUDA_SUCCESS;
    if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value > MOST_SHARED_BYTES)
        return CUDA_ERROR_INVALID_VALUE;
    function->dynamic_shared_limit = value;
    return CUDA_SUCCESS;
}
