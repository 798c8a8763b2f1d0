#include "inject/gpu-runtime/senders.h"

#include <rtfit/gpu_sender.h>
#include <rtfit/gpu_tool.h>

#define MOST_VALUES 63

void rtfit_patch_call_sender(struct rtfit_patch *patch, struct rtfit_site site,
                             const char *function, const struct rtfit_value *values,
                             size_t value_count)
{
    uint32_t counter =
        rtfit_patch_add_counters(patch, sizeof(struct rtfit_sender) / sizeof(uint64_t));
    struct rtfit_value all[1 + MOST_VALUES] = {{RTFIT_VALUE_COUNTER, .number = counter}};

    if (value_count > MOST_VALUES) {
        rtfit_patch_refuse(patch, "the tool passes too many values to a device function");
        return;
    }
    for (size_t i = 0; i < value_count; i++)
        all[1 + i] = values[i];
    site.tag = SENDER_TAG | counter;
    rtfit_patch_call(patch, site, function, all, 1 + value_count);
}
