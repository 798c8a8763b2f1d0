/* What the driver's handles stand for: modules, libraries, CUfunctions and CUkernels. */
#ifndef GPU_RUNTIME_HANDLES_H
#define GPU_RUNTIME_HANDLES_H

#include "inject/gpu-runtime/names.h"
#include "inject/gpu-runtime/sources.h"

struct handle {
    void *value;
    /* The context that it goes with, or NULL for a library and its CUkernels. */
    CUcontext context;
    /* NULL where its loading was not seen. */
    struct source *source;
    /* NULL for a module or a library. */
    struct kernel_name *name;
};

/* One that cannot be stored is later unknown, which the summary says. */
void handles_add(const struct handle *handle);
/* Forgets those of a source, or of a context. */
void handles_forget(const struct source *source, CUcontext context);

/* What a launch was given. It asks the driver about one that it has not seen, and has a name. */
struct handle handles_identify(void *function);

call_handler on_get_by_name, on_get_alias, on_get_reference;

#endif
