/* A libFuzzer target: any bytes as a container, and all that can be asked of what is in it. */
#include <rtfit/liveness.h>
#include <rtfit/source_lines.h>
#include <stdlib.h>

#include "gpu/binary/inventory.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void analyse(const struct rtfit_cubin_function *function)
{
    const struct rtfit_cubin_function **related = NULL;
    struct rtfit_liveness *liveness = NULL;
    struct rtfit_flow *flow = NULL;
    struct rtfit_error error;
    size_t count = 0;

    if (rtfit_flow_open(function, &flow, &error))
        rtfit_liveness_open(flow, &liveness, &error);
    rtfit_liveness_close(liveness);
    rtfit_flow_close(flow);
    if (function->index == 0)
        rtfit_related_functions(function, &related, &count, &error);
    free(related);
}

static void examine(const struct rtfit_cubin *cubin)
{
    struct rtfit_source_lines *lines = NULL;
    struct rtfit_error error;

    rtfit_source_lines_open(cubin, &lines, &error);
    for (size_t i = 0; i < rtfit_cubin_function_count(cubin); i++) {
        analyse(rtfit_cubin_function_at(cubin, i));
        if (lines)
            rtfit_source_lines_find(lines, rtfit_cubin_function_at(cubin, i), 16);
    }
    rtfit_source_lines_close(lines);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct gpu_selection everything = {.image = EVERY_IMAGE};
    struct rtfit_gpu_binary *binary = NULL;
    struct rtfit_error error;

    if (!rtfit_gpu_binary_open_memory(bytes, size, &binary, &error))
        return 0;
    for (size_t i = 0; i < rtfit_gpu_binary_image_count(binary); i++) {
        struct inventory inventory;

        inventory_take(binary, rtfit_gpu_binary_image_at(binary, i), &everything, &inventory,
                       &error);
        if (inventory.cubin)
            examine(inventory.cubin);
        inventory_release(&inventory);
    }
    rtfit_gpu_binary_close(binary);
    return 0;
}
