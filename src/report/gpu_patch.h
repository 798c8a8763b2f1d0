/* The result of `gpu patch`. */
#ifndef REPORT_GPU_PATCH_H
#define REPORT_GPU_PATCH_H

#include <rtfit/gpu_rewrite.h>

#include "report/json.h"

struct gpu_patch_result {
    const struct rtfit_cubin *original;
    const struct rtfit_cubin *patched;
    const struct rtfit_rewrite_info *rewrite;
    const char *output;
};

size_t gpu_patch_kernel_count(const struct gpu_patch_result *result,
                              enum rtfit_rewrite_state state);

void print_gpu_patch(const struct gpu_patch_result *result, FILE *out);
json_t *json_of_gpu_patch(const struct gpu_patch_result *result);

#endif
