/*
 * What the program has loaded, as a module or a library. The driver is given it unchanged, so the
 * original is always there to run. Nothing is read or rewritten before a kernel is launched.
 */
#ifndef GPU_RUNTIME_SOURCES_H
#define GPU_RUNTIME_SOURCES_H

#include "base/array.h"
#include "inject/gpu-runtime/call.h"

struct source {
    /* A CUmodule or a CUlibrary. */
    void *handle;
    bool is_library;
    /* A module's, or NULL. */
    CUcontext context;
    /* A cubin, a fatbin or PTX. `copy` is the same where the source owns it. */
    const void *image;
    size_t image_bytes;
    void *copy;
    /* Why none of its kernels can be patched, or NULL. */
    const char *problem;
    /* One for each architecture that it has been launched on. */
    struct code *codes;
    struct source *next;
};

/* In the current context. 0 where the source has no such variable. */
uint64_t source_find_variable(const struct source *source, const char *name, size_t *bytes);
void sources_forget_context(CUcontext context);

call_handler on_load_file, on_load_image, on_unload;

#endif
