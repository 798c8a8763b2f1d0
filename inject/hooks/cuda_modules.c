/* What loading CUDA's modules and libraries costs. */
#include "inject/hooks/cuda_call.h"
#include "inject/hooks/cuda_gauge.h"

struct load {
    struct call call;
    uint64_t before;
};

static void begin(struct load *load)
{
    struct trace_record *record = &load->call.record;

    call_begin(&load->call, API_CUDA);
    cuda_locate(&load->call);
    record->kind = MEMORY_MODULE;
    load->before = record->owner ? cuda_gauge(record->device, NULL) : NOT_RECORDED;
}

static void check_loading_mode(void)
{
    static _Atomic bool said;
    __typeof__(cuModuleGetLoadingMode) *get_mode = IMPORT(cuModuleGetLoadingMode);
    CUmoduleLoadingMode mode;

    if (get_mode && get_mode(&mode) == CUDA_SUCCESS && mode == CU_MODULE_LAZY_LOADING)
        emit_gap(&said, "loads its CUDA kernels at their first launch, where their cost is not "
                        "measured; record it with CUDA_MODULE_LOADING=EAGER");
}

static CUresult finish(struct load *load, CUresult result, const void *handle, bool is_library)
{
    struct trace_record *record = &load->call.record;

    if (load->call.traced && result == CUDA_SUCCESS) {
        check_loading_mode();
        /* A library that is loaded before any context is part of the cost of each. */
        record->bytes = cuda_has_made_context() ? NOT_RECORDED : 0;
    }
    if (record->owner && result == CUDA_SUCCESS)
        cuda_gauge_charge(record, load->before, cuda_gauge(record->device, NULL));
    /* A library outlives the contexts. */
    if (is_library)
        record->owner = 0;
    return cuda_finish(&load->call, result, TRACE_MADE, (uintptr_t)handle ^ TRACE_MODULE_TAG);
}

static CUresult trace_file(__typeof__(cuModuleLoad) *real, CUmodule *module, const char *path)
{
    struct load load;

    begin(&load);
    CUresult result = real(module, path);

    return finish(&load, result, result ? NULL : *module, false);
}
INTERCEPT_CUDA(cuModuleLoad, trace_file, (CUmodule * module, const char *path), (module, path));

static CUresult trace_image(__typeof__(cuModuleLoadData) *real, CUmodule *module, const void *image)
{
    struct load load;

    begin(&load);
    CUresult result = real(module, image);

    return finish(&load, result, result ? NULL : *module, false);
}
INTERCEPT_CUDA(cuModuleLoadData, trace_image, (CUmodule * module, const void *image),
               (module, image));
INTERCEPT_CUDA(cuModuleLoadFatBinary, trace_image, (CUmodule * module, const void *image),
               (module, image));

static CUresult trace_image_with(__typeof__(cuModuleLoadDataEx) *real, CUmodule *module,
                                 const void *image, unsigned count, CUjit_option *options,
                                 void **values)
{
    struct load load;

    begin(&load);
    CUresult result = real(module, image, count, options, values);

    return finish(&load, result, result ? NULL : *module, false);
}
INTERCEPT_CUDA(cuModuleLoadDataEx, trace_image_with,
               (CUmodule * module, const void *image, unsigned count, CUjit_option *options,
                void **values),
               (module, image, count, options, values));

static CUresult trace_library(__typeof__(cuLibraryLoadData) *real, CUlibrary *library,
                              const void *image, CUjit_option *jit_options, void **jit_values,
                              unsigned jit_count, CUlibraryOption *options, void **values,
                              unsigned count)
{
    struct load load;

    begin(&load);
    CUresult result =
        real(library, image, jit_options, jit_values, jit_count, options, values, count);

    return finish(&load, result, result ? NULL : *library, true);
}
INTERCEPT_CUDA(cuLibraryLoadData, trace_library,
               (CUlibrary * library, const void *image, CUjit_option *jit_options,
                void **jit_values, unsigned jit_count, CUlibraryOption *options, void **values,
                unsigned count),
               (library, image, jit_options, jit_values, jit_count, options, values, count));

static CUresult trace_library_file(__typeof__(cuLibraryLoadFromFile) *real, CUlibrary *library,
                                   const char *path, CUjit_option *jit_options, void **jit_values,
                                   unsigned jit_count, CUlibraryOption *options, void **values,
                                   unsigned count)
{
    struct load load;

    begin(&load);
    CUresult result =
        real(library, path, jit_options, jit_values, jit_count, options, values, count);

    return finish(&load, result, result ? NULL : *library, true);
}
INTERCEPT_CUDA(cuLibraryLoadFromFile, trace_library_file,
               (CUlibrary * library, const char *path, CUjit_option *jit_options, void **jit_values,
                unsigned jit_count, CUlibraryOption *options, void **values, unsigned count),
               (library, path, jit_options, jit_values, jit_count, options, values, count));

static CUresult trace_unload(__typeof__(cuModuleUnload) *real, CUmodule module)
{
    struct call call;

    call_begin(&call, API_CUDA);
    return cuda_finish(&call, real(module), TRACE_FREED, (uintptr_t)module ^ TRACE_MODULE_TAG);
}
INTERCEPT_CUDA(cuModuleUnload, trace_unload, (CUmodule module), (module));

static CUresult trace_library_unload(__typeof__(cuLibraryUnload) *real, CUlibrary library)
{
    struct call call;

    call_begin(&call, API_CUDA);
    return cuda_finish(&call, real(library), TRACE_FREED, (uintptr_t)library ^ TRACE_MODULE_TAG);
}
INTERCEPT_CUDA(cuLibraryUnload, trace_library_unload, (CUlibrary library), (library));
