#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "standin.h"

struct settings settings;

static uint64_t setting(const char *name, uint64_t otherwise)
{
    const char *text = getenv(name);

    return text ? strtoull(text, NULL, 0) : otherwise;
}

__attribute__((constructor)) static void read_settings(void)
{
    settings = (struct settings){
        .pool_bytes = setting("STANDIN_CUDA_POOL_BYTES", 2 << 20),
        .granule_bytes = setting("STANDIN_CUDA_GRANULE_BYTES", 512),
        .total_bytes = setting("STANDIN_CUDA_TOTAL_BYTES", UINT64_C(16) << 30),
        .context_bytes = setting("STANDIN_CUDA_CONTEXT_BYTES", 32 << 20),
        .module_bytes = setting("STANDIN_CUDA_MODULE_BYTES", 3 << 20),
        .integrated = setting("STANDIN_CUDA_INTEGRATED", 0),
        .lazy = setting("STANDIN_CUDA_LAZY", 0),
        .version = setting("STANDIN_CUDA_VERSION", 13000),
        .log = setting("STANDIN_CUDA_LOG", 0),
        .sm = setting("STANDIN_CUDA_SM", 87),
        .reject_load = setting("STANDIN_CUDA_REJECT_LOAD", 0),
        .reject_launch = setting("STANDIN_CUDA_REJECT_LAUNCH", 0),
        .claimed_sm = setting("STANDIN_CUDA_CLAIMED_SM", setting("STANDIN_CUDA_SM", 87)),
        .instruction_limit = setting("STANDIN_CUDA_INSTRUCTION_LIMIT", 50000000),
    };
}

void log_call(const char *name, int version, const void *caller)
{
    Dl_info place;

    if (settings.log && dladdr(caller, &place))
        fprintf(stderr, "%s %d from %s\n", name, version, place.dli_fname);
}
