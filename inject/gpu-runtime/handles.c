#include "inject/gpu-runtime/handles.h"

#include "base/map.h"
#include "base/text.h"
#include "inject/gpu-runtime/contexts.h"

/* A driver may give a library's one kernel, or its module, the library's own address. */
enum role {
    ROLE_CONTAINER,
    ROLE_KERNEL,
};

static ARRAY_OF(struct handle) handles;
static struct map places;

static struct map_key key_of(const struct handle *handle)
{
    return (struct map_key){(uintptr_t)handle->value, handle->name ? ROLE_KERNEL : ROLE_CONTAINER};
}

static struct handle find(const void *value, enum role role)
{
    size_t place = map_get(&places, (struct map_key){(uintptr_t)value, role});

    return place == MAP_ABSENT ? (struct handle){0} : handles.items[place];
}

void handles_add(const struct handle *handle)
{
    size_t place = map_get(&places, key_of(handle));
    struct rtfit_error unused;

    if (place != MAP_ABSENT)
        handles.items[place] = *handle;
    else if (ARRAY_PUSH(&handles, *handle, &unused) &&
             !map_put(&places, key_of(handle), handles.count - 1, &unused))
        handles.count--;
}

void handles_forget(const struct source *source, CUcontext context)
{
    struct rtfit_error unused;

    for (size_t i = handles.count; i-- > 0;) {
        struct handle *handle = &handles.items[i];

        if (source ? handle->source != source : handle->context != context)
            continue;
        map_take(&places, key_of(handle));
        *handle = handles.items[--handles.count];
        if (i < handles.count)
            map_put(&places, key_of(handle), i, &unused);
    }
}

/* A graph gives back a CUfunction for the CUkernel that it was given. */
static struct source *library_of(const struct handle *function)
{
    for (size_t i = 0; i < handles.count; i++) {
        const struct handle *kernel = &handles.items[i];
        CUfunction found = NULL;

        if (kernel->name == function->name && !kernel->context &&
            DRIVER(cuKernelGetFunction, &found, kernel->value) == CUDA_SUCCESS &&
            found == function->value)
            return kernel->source;
    }
    return NULL;
}

/* For one that came from an enumeration, or from where no hook sees. */
static struct handle ask_driver(void *function)
{
    struct handle handle = {function};
    const char *name = NULL;
    CUmodule module;
    CUlibrary library;

    if (DRIVER(cuFuncGetName, &name, function) == CUDA_SUCCESS) {
        handle.context = context_current_handle();
        if (DRIVER(cuFuncGetModule, &module, function) == CUDA_SUCCESS)
            handle.source = find(module, ROLE_CONTAINER).source;
    } else if (DRIVER(cuKernelGetName, &name, function) == CUDA_SUCCESS &&
               DRIVER(cuKernelGetLibrary, &library, function) == CUDA_SUCCESS) {
        handle.source = find(library, ROLE_CONTAINER).source;
    }
    handle.name = kernel_name_get(name);
    if (!handle.source && handle.context)
        handle.source = library_of(&handle);
    if (handle.source)
        handles_add(&handle);
    return handle;
}

struct handle handles_identify(void *function)
{
    struct handle handle = find(function, ROLE_KERNEL);

    return handle.value ? handle : ask_driver(function);
}

CUresult on_get_by_name(struct call *call)
{
    CUresult result = call_pass_on(call);
    struct handle handle = find(call_pointer(call, 1), ROLE_CONTAINER);

    if (result == CUDA_SUCCESS && handle.value) {
        handle.value = *(void **)call_pointer(call, 0);
        handle.name = kernel_name_get(call_pointer(call, 2));
        handles_add(&handle);
    }
    return result;
}

CUresult on_get_alias(struct call *call)
{
    CUresult result = call_pass_on(call);

    if (result != CUDA_SUCCESS)
        return result;
    void *of = call_pointer(call, 1);
    struct handle handle = text_starts_with(call->entry->name, "cuKernel")
                               ? handles_identify(of)
                               : find(of, ROLE_CONTAINER);

    handle.value = *(void **)call_pointer(call, 0);
    handle.context = context_current_handle();
    if (handle.source && handle.value != of)
        handles_add(&handle);
    return result;
}

CUresult on_get_reference(struct call *call)
{
    CUresult result = call_pass_on(call);
    struct source *source = find(call_pointer(call, 1), ROLE_CONTAINER).source;

    if (result == CUDA_SUCCESS && source)
        source->problem = "its module has texture or surface references, which a copy cannot share";
    return result;
}
