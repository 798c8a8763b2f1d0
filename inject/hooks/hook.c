#include "inject/hooks/hook.h"

#include "inject/hooks/layer.h"
#include "inject/hooks/opencl_command.h"

/* The linker gathers what each INTERCEPT puts in this section. */
extern struct hook *const __start_rtfit_hooks[];
extern struct hook *const __stop_rtfit_hooks[];

struct hook *hook_find(const char *name)
{
    /*
     * Every name is like cuXxx, clXxx or vkXxx. A sanitizer looks up libc's functions before its
     * strcmp works, so those have to be turned away without it.
     */
    if (!name || (name[0] != 'c' && name[0] != 'v') || !name[1] || name[2] < 'A' || name[2] > 'Z')
        return NULL;
    for (struct hook *const *hook = __start_rtfit_hooks; hook < __stop_rtfit_hooks; hook++) {
        if (strcmp((*hook)->linked.name, name) == 0)
            return *hook;
    }
    return NULL;
}

void *hook_linked(struct hook *hook)
{
    void *function = hook->layered;

    if (function)
        return function;
    function = import_resolve(&hook->linked);
    /* The runtime keeps the driver loaded, so its answer holds for good. */
    if (!layer_wants(hook->linked.name))
        return function;
    hook->layered = layer_wrap(hook->linked.name, function);
    return hook->layered;
}

void *hook_wrap(struct hook *hook, void *real)
{
    static _Atomic bool said;

    if (!hook || !hook->wrappers[0] || !real || loader_is_ours((uintptr_t)real))
        return real;
    if (!emit_channel() && !(hook->api == API_OPENCL && opencl_commands_watched()))
        return real;
    /* A loader that finds its drivers and layers will only pass on calls that are traced already.
     */
    if (call_in_progress(hook->api))
        return real;
    for (size_t i = 0; i < HOOK_TARGETS; i++) {
        void *target = NULL;

        if (atomic_compare_exchange_strong(&hook->targets[i], &target, real) || target == real)
            return hook->wrappers[i];
    }
    if (hook->api == API_OPENCL)
        opencl_commands_note_gap("one OpenCL function was looked up in too many libraries");
    emit_gap(&said, "looked up one GPU function in more libraries than the hooks can tell apart, "
                    "so the calls to some of them were not traced");
    return real;
}
