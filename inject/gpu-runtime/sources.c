#include "inject/gpu-runtime/sources.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "inject/gpu-runtime/code.h"
#include "inject/gpu-runtime/contexts.h"
#include "inject/gpu-runtime/flight.h"
#include "inject/gpu-runtime/handles.h"
#include "inject/gpu-runtime/image.h"
#include "inject/gpu-runtime/instances.h"
#include "inject/gpu-runtime/runtime.h"

static struct source *sources;

static struct source *add_source(const struct call *call)
{
    struct source *source = calloc(1, sizeof(*source));

    if (!source)
        return NULL;
    source->handle = *(void **)call_pointer(call, 0);
    source->is_library = text_starts_with(call->entry->name, "cuLibrary");
    source->context = source->is_library ? NULL : context_current_handle();
    source->next = sources;
    sources = source;
    handles_add(&(struct handle){source->handle, source->context, source});
    return source;
}

/* The program may reuse its memory once the call returns, unless that is part of a file. */
static void keep_image(struct source *source, const void *image)
{
    struct loaded_object object;

    source->image = image_unwrap(image);
    source->image_bytes = image_size(source->image);
    if (host.find_object((uintptr_t)source->image, &object) && object.is_constant)
        return;
    source->copy = malloc(source->image_bytes);
    if (source->copy)
        memcpy(source->copy, source->image, source->image_bytes);
    else
        source->problem = "there was no memory for a copy of its module";
    source->image = source->copy;
}

CUresult on_load_image(struct call *call)
{
    CUresult result = call_pass_on(call);
    struct source *source = result == CUDA_SUCCESS ? add_source(call) : NULL;

    if (source && !runtime_is_timing())
        keep_image(source, call_pointer(call, 1));
    return result;
}

CUresult on_load_file(struct call *call)
{
    CUresult result = call_pass_on(call);
    struct source *source = result == CUDA_SUCCESS ? add_source(call) : NULL;
    struct file_contents file;
    struct rtfit_error unused;

    if (!source || runtime_is_timing())
        return result;
    if (!file_read(call_pointer(call, 1), SIZE_MAX / 2, &file, &unused)) {
        source->problem = "the file of its module cannot be read a second time";
        return result;
    }
    source->copy = file.bytes;
    source->image = file.bytes;
    source->image_bytes = file.size + 1;
    return result;
}

static void remove_source(struct source **link)
{
    struct source *source = *link;

    *link = source->next;
    handles_forget(source, NULL);
    codes_free(source->codes);
    free(source->copy);
    free(source);
}

static struct source **link_to(const void *handle)
{
    struct source **link = &sources;

    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    return link;
}

CUresult on_unload(struct call *call)
{
    const struct source *source = *link_to(call_pointer(call, 0));

    if (source)
        flight_wait_for_source(source);
    CUresult result = call_invoke(call);
    struct source **link = link_to(call_pointer(call, 0));

    if (result == CUDA_SUCCESS && *link) {
        instances_unload(*link);
        remove_source(link);
    }
    return result;
}

void sources_forget_context(CUcontext context)
{
    instances_forget_context(context);
    handles_forget(NULL, context);
    for (struct source **link = &sources; *link;) {
        if ((*link)->context == context)
            remove_source(link);
        else
            link = &(*link)->next;
    }
}

uint64_t source_find_variable(const struct source *source, const char *name, size_t *bytes)
{
    CUdeviceptr address = 0;
    CUresult result = source->is_library
                          ? DRIVER(cuLibraryGetGlobal, &address, bytes, source->handle, name)
                          : DRIVER(cuModuleGetGlobal_v2, &address, bytes, source->handle, name);

    if (result != CUDA_SUCCESS && source->is_library)
        result = DRIVER(cuLibraryGetManaged, &address, bytes, source->handle, name);
    return result == CUDA_SUCCESS ? address : 0;
}
