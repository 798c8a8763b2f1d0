#include "report/gpu_patch.h"

#include <stdlib.h>

#include "recording/recording.h"
#include "report/printable.h"

size_t gpu_patch_kernel_count(const struct gpu_patch_result *result, enum rtfit_rewrite_state state)
{
    size_t count = 0;

    for (size_t i = 0; i < result->rewrite->outcome_count; i++)
        count += rtfit_cubin_function_at(result->original, i)->is_kernel &&
                 result->rewrite->outcomes[i].state == state;
    return count;
}

/* Those that can run. */
static size_t probe_count(const struct gpu_patch_result *result)
{
    size_t count = 0;

    for (size_t i = 0; i < result->rewrite->outcome_count; i++) {
        if (result->rewrite->outcomes[i].state == RTFIT_REWRITE_PATCHED)
            count += result->rewrite->outcomes[i].probe_count;
    }
    return count;
}

static void print_refusal(const struct rtfit_cubin_function *kernel, const char *reason, FILE *out)
{
    char *name = rtfit_demangle(kernel->name);

    fputs("refused: ", out);
    print_printable(name ? name : kernel->name, out);
    fputs(": ", out);
    print_printable(reason, out);
    fputc('\n', out);
    free(name);
}

void print_gpu_patch(const struct gpu_patch_result *result, FILE *out)
{
    size_t patched = gpu_patch_kernel_count(result, RTFIT_REWRITE_PATCHED);
    size_t refused = gpu_patch_kernel_count(result, RTFIT_REWRITE_REFUSED);

    for (size_t i = 0; i < result->rewrite->outcome_count; i++) {
        const struct rtfit_cubin_function *function = rtfit_cubin_function_at(result->original, i);

        if (function->is_kernel && result->rewrite->outcomes[i].state == RTFIT_REWRITE_REFUSED)
            print_refusal(function, result->rewrite->outcomes[i].reason, out);
    }
    fprintf(out, "%s: %zu of %zu kernels for %s patched and checked, with %zu probes\n",
            printable(result->output).text, patched, patched + refused,
            rtfit_cubin_info(result->original)->arch, probe_count(result));
    if (patched > 0 && probe_count(result) == 0)
        fputs("The tool asked for no probe in any of them.\n", out);
}

static json_t *json_of_resources(const struct rtfit_cubin_function *function)
{
    bool known = function->stack_bytes != RTFIT_SIZE_UNKNOWN;

    return json_pack("{sososo}", "registers", json_quantity(function->registers), "stack_bytes",
                     json_quantity(known ? function->stack_bytes : NOT_RECORDED), "code_bytes",
                     json_quantity(function->code_bytes));
}

static json_t *json_of_function(const struct gpu_patch_result *result, size_t index)
{
    const struct rtfit_cubin_function *function = rtfit_cubin_function_at(result->original, index);
    const struct rtfit_rewrite_outcome *outcome = &result->rewrite->outcomes[index];
    bool patched = outcome->state == RTFIT_REWRITE_PATCHED;

    return json_pack(
        "{sosbsbsosososo}", "name", json_text(function->name), "kernel", function->is_kernel,
        "patched", patched, "reason", json_text(patched ? NULL : outcome->reason), "probes",
        json_quantity(patched ? outcome->probe_count : 0), "before", json_of_resources(function),
        "after", json_of_resources(rtfit_cubin_function_at(result->patched, index)));
}

json_t *json_of_gpu_patch(const struct gpu_patch_result *result)
{
    json_t *functions = json_array();

    for (size_t i = 0; i < result->rewrite->outcome_count; i++) {
        if (result->rewrite->outcomes[i].state != RTFIT_REWRITE_NOT_SELECTED)
            functions = json_with(functions, json_of_function(result, i));
    }
    return json_pack("{sosososososo}", "output", json_text(result->output), "arch",
                     json_text(rtfit_cubin_info(result->original)->arch), "patched_kernels",
                     json_quantity(gpu_patch_kernel_count(result, RTFIT_REWRITE_PATCHED)),
                     "refused_kernels",
                     json_quantity(gpu_patch_kernel_count(result, RTFIT_REWRITE_REFUSED)), "probes",
                     json_quantity(probe_count(result)), "functions", functions);
}
