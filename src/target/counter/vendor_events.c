#include "target/counter/vendor_events.h"

#include <perfmon/pfmlib_perf_event.h>

bool vendor_event_find(const char *name, struct vendor_event *event)
{
    struct perf_event_attr attr = {0};
    pfm_perf_encode_arg_t encoding = {.attr = &attr, .size = sizeof(encoding)};

    if (pfm_initialize() != PFM_SUCCESS)
        return false;
    int result = pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &encoding);

    pfm_terminate();
    *event = (struct vendor_event){attr.type, attr.config, attr.config1};
    return result == PFM_SUCCESS;
}
