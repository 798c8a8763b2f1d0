/* The result of `gpu check`. */
#ifndef REPORT_GPU_CHECK_H
#define REPORT_GPU_CHECK_H

#include <rtfit/gpu_binary.h>
#include <rtfit/gpu_check.h>

#include "report/json.h"

struct gpu_check_totals {
    /* Of all the cubins that were checked. */
    struct rtfit_gpu_check_info sums;
    size_t cubin_count;
    size_t unchecked_count;
    bool has_original;
};

void print_gpu_findings(const struct rtfit_gpu_check *check, const struct rtfit_gpu_image *image,
                        FILE *out);
void print_gpu_check_totals(const struct gpu_check_totals *totals, FILE *out);

/* Both take `findings`, an array, as json_with does. */
json_t *json_with_gpu_findings(json_t *findings, const struct rtfit_gpu_check *check,
                               const struct rtfit_gpu_image *image);
json_t *json_of_gpu_check(json_t *findings, const struct gpu_check_totals *totals);

#endif
