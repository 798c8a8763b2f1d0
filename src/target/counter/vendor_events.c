#include "target/counter/vendor_events.h"

#include <dlfcn.h>
#include <perfmon/pfmlib_perf_event.h>

static bool encode(void *library, const char *name, pfm_perf_encode_arg_t *encoding)
{
    __typeof__(pfm_initialize) *initialize = dlsym(library, "pfm_initialize");
    __typeof__(pfm_get_os_event_encoding) *find = dlsym(library, "pfm_get_os_event_encoding");
    __typeof__(pfm_terminate) *terminate = dlsym(library, "pfm_terminate");

    if (!initialize || !find || !terminate || initialize() != PFM_SUCCESS)
        return false;
    int result = find(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, encoding);

    terminate();
    return result == PFM_SUCCESS;
}

bool vendor_event_find(const char *name, struct vendor_event *event)
{
    /* Loaded only here: relocating its tables would double the start-up of every command. */
    void *library = dlopen("libpfm.so.4", RTLD_NOW | RTLD_LOCAL);
    struct perf_event_attr attr = {0};
    pfm_perf_encode_arg_t encoding = {.attr = &attr, .size = sizeof(encoding)};

    if (!library)
        return false;
    bool found = encode(library, name, &encoding);

    dlclose(library);
    *event = (struct vendor_event){attr.type, attr.config, attr.config1};
    return found;
}
