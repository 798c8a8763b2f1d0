/*
 * The GPU runtime (inject/gpu-runtime), as a layer between the hooks and CUDA's driver. It is
 * loaded at the first use of the driver, and only where the environment names it.
 */
#ifndef HOOKS_LAYER_H
#define HOOKS_LAYER_H

#include "inject/hooks/loader.h"

/* What the hooks lend to the runtime. */
struct layer_host {
    dlsym_function *dlsym;
    bool (*find_object)(uintptr_t address, struct loaded_object *object);
    bool (*binds_deeply)(void);
};

/* The runtime exports this for the hooks alone. It gives `real`, or what to call in its place. */
void *rtfit_internal_wrap(const struct layer_host *lent, const char *symbol, void *real);

static inline bool is_driver_name(const char *symbol)
{
    return symbol[0] == 'c' && symbol[1] == 'u' && symbol[2] >= 'A' && symbol[2] <= 'Z';
}

/* Whether there is a runtime, and `symbol` is named like a function of the driver's. */
bool layer_wants(const char *symbol);
/* What to call in place of `real`, which may be NULL. */
void *layer_wrap(const char *symbol, void *real);

#endif
