/* Which of the driver's functions the runtime follows. A row stands for all of a name's forms. */
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "inject/gpu-runtime/buffers.h"
#include "inject/gpu-runtime/contexts.h"
#include "inject/gpu-runtime/graphs.h"
#include "inject/gpu-runtime/handles.h"
#include "inject/gpu-runtime/launch_calls.h"
#include "inject/gpu-runtime/sources.h"

static CUresult on_look_up(struct call *call)
{
    void **function = call_pointer(call, 1);
    bool per_thread = call->seen.arguments[3] & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
    CUresult result = call_pass_on(call);

    if (result == CUDA_SUCCESS && *function)
        *function = call_wrap(call_pointer(call, 0), *function, per_thread);
    return result;
}

static const struct row {
    const char *name;
    call_handler *handler;
} rows[] = {
    {"cuGetProcAddress", on_look_up},

    {"cuCtxCreate", on_context_create},
    {"cuCtxDestroy", on_context_destroy},
    {"cuDevicePrimaryCtxRetain", on_primary_retain},
    {"cuDevicePrimaryCtxRelease", on_primary_release},
    {"cuDevicePrimaryCtxReset", on_primary_reset},

    {"cuModuleLoad", on_load_file},
    {"cuModuleLoadData", on_load_image},
    {"cuModuleLoadDataEx", on_load_image},
    {"cuModuleLoadFatBinary", on_load_image},
    {"cuLibraryLoadFromFile", on_load_file},
    {"cuLibraryLoadData", on_load_image},
    {"cuModuleUnload", on_unload},
    {"cuLibraryUnload", on_unload},

    {"cuModuleGetFunction", on_get_by_name},
    {"cuLibraryGetKernel", on_get_by_name},
    {"cuKernelGetFunction", on_get_alias},
    {"cuLibraryGetModule", on_get_alias},
    {"cuModuleGetTexRef", on_get_reference},
    {"cuModuleGetSurfRef", on_get_reference},

    {"cuLaunchKernel", on_launch},
    {"cuLaunchCooperativeKernel", on_launch},
    {"cuLaunchKernelEx", on_extended_launch},
    {"cuLaunch", on_old_launch},
    {"cuLaunchGrid", on_old_launch},
    {"cuLaunchGridAsync", on_old_launch},
    {"cuLaunchCooperativeKernelMultiDevice", on_old_launch},

    {"cuGraphInstantiate", on_graph_instantiate},
    {"cuGraphInstantiateWithFlags", on_graph_instantiate},
    {"cuGraphInstantiateWithParams", on_graph_instantiate},
    {"cuGraphExecUpdate", on_graph_update},
    {"cuGraphExecKernelNodeSetParams", on_graph_set_kernel},
    {"cuGraphExecDestroy", on_graph_destroy},
    {"cuGraphNodeSetEnabled", on_graph_other_change},
    {"cuGraphLaunch", on_graph_launch},

    {"cuMemAlloc", on_allocate},
    {"cuMemAllocAsync", on_allocate},
    {"cuMemAllocFromPoolAsync", on_allocate},
    {"cuMemAllocHost", on_allocate},
    {"cuMemAllocManaged", on_allocate},
    {"cuMemHostAlloc", on_allocate},
    {"cuMemAllocPitch", on_allocate_pitched},
    {"cuMemHostRegister", on_map},
    {"cuMemMap", on_map},
    {"cuMemFree", on_free},
    {"cuMemFreeAsync", on_free},
    {"cuMemFreeHost", on_free},
    {"cuMemHostUnregister", on_free},
    {"cuMemUnmap", on_free},
};

call_handler *handler_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (strcmp(rows[i].name, name) == 0)
            return rows[i].handler;
    }
    if (text_starts_with(name, "cuGraphExec") && strstr(name, "NodeSet"))
        return on_graph_other_change;
    return NULL;
}
