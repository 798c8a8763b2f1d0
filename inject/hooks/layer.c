#include "inject/hooks/layer.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "inject/hooks/libraries.h"
#include "target/gpu/protocol.h"

static const char *runtime_path(void)
{
    static const char *_Atomic path;

    if (!path) {
        const char *variable = getenv(GPU_RUNTIME_VARIABLE);

        path = variable ? variable : "";
    }
    return path;
}

bool layer_wants(const char *symbol)
{
    return symbol && is_driver_name(symbol) && runtime_path()[0];
}

/* The runtime's own libraries stay out of the program's scope. */
static __typeof__(rtfit_internal_wrap) *load_runtime(void)
{
    static void *_Atomic wrap;
    static _Atomic bool failed;

    if (wrap || failed)
        return wrap;
    void *runtime = NEXT(dlopen)(runtime_path(), RTLD_NOW | RTLD_LOCAL);

    wrap = runtime ? loader_dlsym()(runtime, "rtfit_internal_wrap") : NULL;
    if (!wrap && !atomic_exchange(&failed, true))
        fprintf(stderr, "rtfit: warning: no kernel is instrumented: %s\n", dlerror());
    return wrap;
}

void *layer_wrap(const char *symbol, void *real)
{
    if (!real || !layer_wants(symbol))
        return real;
    int saved_errno = errno;
    __typeof__(rtfit_internal_wrap) *wrap = load_runtime();
    struct layer_host host = {loader_dlsym(), loader_find_object, libraries_bind_deeply};
    void *function = wrap ? wrap(&host, symbol, real) : real;

    /* The program must not read our failures as its own. */
    dlerror();
    errno = saved_errno;
    return function;
}
