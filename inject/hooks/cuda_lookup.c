/* cuGetProcAddress, through which the runtime and most bindings reach the driver. */
#include <stdio.h>

#include "base/array.h"
#include "inject/hooks/cuda_call.h"
#include "inject/hooks/layer.h"

/* From this version on, a name may stand for a form with other parameters than any known here. */
#define FIRST_UNKNOWN_VERSION 13010

/* The forms of each name that has several, newest first. */
static const struct form {
    const char *name;
    int since;
    const char *symbol;
} forms[] = {
    {"cuArray3DCreate", 3020, "cuArray3DCreate_v2"},
    {"cuArrayCreate", 3020, "cuArrayCreate_v2"},
    {"cuCtxCreate", 12050, "cuCtxCreate_v4"},
    {"cuCtxCreate", 11040, "cuCtxCreate_v3"},
    {"cuCtxCreate", 3020, "cuCtxCreate_v2"},
    {"cuCtxDestroy", 4000, "cuCtxDestroy_v2"},
    {"cuDevicePrimaryCtxRelease", 11000, "cuDevicePrimaryCtxRelease_v2"},
    {"cuDevicePrimaryCtxReset", 11000, "cuDevicePrimaryCtxReset_v2"},
    {"cuGetProcAddress", 12000, "cuGetProcAddress_v2"},
    {"cuGraphAddNode", 12030, "cuGraphAddNode_v2"},
    {"cuMemAlloc", 3020, "cuMemAlloc_v2"},
    {"cuMemAllocHost", 3020, "cuMemAllocHost_v2"},
    {"cuMemAllocPitch", 3020, "cuMemAllocPitch_v2"},
    {"cuMemFree", 3020, "cuMemFree_v2"},
    {"cuMemHostRegister", 4000, "cuMemHostRegister_v2"},
};

static struct hook *find_hook(const char *name, int version, uint64_t flags)
{
    char per_thread[64];

    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (version >= forms[i].since && strcmp(forms[i].name, name) == 0)
            return hook_find(forms[i].symbol);
    }
    if (!(flags & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM))
        return hook_find(name);
    snprintf(per_thread, sizeof(per_thread), "%s_ptsz", name);
    struct hook *hook = hook_find(per_thread);

    return hook ? hook : hook_find(name);
}

/* Whether the driver gives the same function to a caller of the newest version that is known. */
static bool is_known_form(const char *name, void *function, uint64_t flags)
{
    __typeof__(cuGetProcAddress) *look_up = IMPORT(cuGetProcAddress);
    void *known;

    return look_up && look_up(name, &known, FIRST_UNKNOWN_VERSION - 10, flags) == CUDA_SUCCESS &&
           (known == function || layer_wrap(name, known) == function);
}

static CUresult wrap_answer(CUresult result, const char *name, void **function, int version,
                            uint64_t flags)
{
    static _Atomic bool said;
    struct hook *hook =
        result == CUDA_SUCCESS && *function ? find_hook(name, version, flags) : NULL;

    if (!hook)
        return result;
    if (version < FIRST_UNKNOWN_VERSION || is_known_form(name, *function, flags))
        *function = hook_wrap(hook, *function);
    else
        emit_gap(&said, "looked up a newer form of a CUDA memory function than this rtfit knows, "
                        "so its calls were not traced");
    return result;
}

static CUresult trace_look_up(__typeof__(cuGetProcAddress) *real, const char *name, void **function,
                              int version, uint64_t flags)
{
    return wrap_answer(real(name, function, version, flags), name, function, version, flags);
}
INTERCEPT_CUDA(cuGetProcAddress, trace_look_up,
               (const char *name, void **function, int version, uint64_t flags),
               (name, function, version, flags));

static CUresult trace_look_up_v2(__typeof__(cuGetProcAddress_v2) *real, const char *name,
                                 void **function, int version, uint64_t flags,
                                 CUdriverProcAddressQueryResult *status)
{
    return wrap_answer(real(name, function, version, flags, status), name, function, version,
                       flags);
}
INTERCEPT_CUDA(cuGetProcAddress_v2, trace_look_up_v2,
               (const char *name, void **function, int version, uint64_t flags,
                CUdriverProcAddressQueryResult *status),
               (name, function, version, flags, status));

/* Every CUDA program calls this, which shows that its calls do reach the hooks. */
static CUresult trace_init(__typeof__(cuInit) *real, unsigned flags)
{
    struct call call;

    call_begin(&call, API_CUDA);
    CUresult result = real(flags);

    call_end(&call);
    return result;
}
INTERCEPT_CUDA(cuInit, trace_init, (unsigned flags), (flags));
