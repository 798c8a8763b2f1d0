#include "target/trace/coverage.h"

#define GPU_APIS (1U << API_CUDA | 1U << API_OPENCL | 1U << API_VULKAN)

bool coverage_add_untraced(const char *name, struct gaps *gaps, struct rtfit_error *error)
{
    return gaps_add(gaps, error,
                    "%s did not load the hooks, so its allocations were not traced and a brief "
                    "peak may be missing: it is static or setuid, or was started as another user, "
                    "in a sandbox or without LD_PRELOAD and RTFIT_TRACE",
                    name[0] ? name : "the program");
}

bool coverage_find_gaps(const struct coverage *coverage, bool samples_host, struct gaps *gaps,
                        struct rtfit_error *error)
{
    const char *name = coverage->name;

    for (enum allocation_api api = API_CUDA; api <= API_VULKAN; api++) {
        if ((coverage->loaded_apis & ~coverage->reached_apis & (1U << api)) &&
            !gaps_add(gaps, error,
                      "%s loaded the %s library, but no call of it reached the hooks: either it "
                      "made none or they bypassed the hooks",
                      name, allocation_api_name(api)))
            return false;
    }
    if (coverage->device[0] && !(coverage->reached_apis & GPU_APIS) &&
        !gaps_add(gaps, error, "%s maps memory of %s through an API that is not traced", name,
                  coverage->device))
        return false;
    return coverage->left || !samples_host ||
           gaps_add(gaps, error,
                    "%s was killed or crashed, so a peak of host memory in its last moments may "
                    "be missing",
                    name);
}
