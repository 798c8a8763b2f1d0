#include "inject/hooks/libraries.h"

#include <link.h>

#include "inject/hooks/emit.h"

static _Atomic bool deep_binding;
/* A bit for each API. */
static _Atomic unsigned reported;

static int report_object(struct dl_phdr_info *info, size_t size, void *context)
{
    static _Atomic bool said;
    unsigned api = trace_api_of_library(info->dlpi_name);

    (void)size;
    (void)context;
    if (!api)
        return 0;
    if (!(atomic_fetch_or(&reported, 1U << api) & (1U << api)))
        emit(&(struct trace_record){.type = TRACE_API_LOADED, .api = (uint8_t)api});
    if (deep_binding)
        emit_gap(&said, "opened a library with RTLD_DEEPBIND, whose GPU calls bypass the hooks");
    return 0;
}

void libraries_report(void)
{
    if (emit_channel())
        dl_iterate_phdr(report_object, NULL);
}

void libraries_note_deep_binding(void)
{
    deep_binding = true;
}

bool libraries_bind_deeply(void)
{
    return deep_binding;
}
