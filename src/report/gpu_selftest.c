#include "report/gpu_selftest.h"

#include <string.h>

#include "report/printable.h"

#define NAME_WIDTH 10

static void print_row(const char *name, const struct selftest_case *cases, size_t count, FILE *out)
{
    fprintf(out, "%-*s", NAME_WIDTH, name);
    for (size_t i = 0; i < count; i++) {
        const char *heading = selftest_probes[i].name;
        const char *verdict = cases && cases[i].passed ? "ok" : "FAIL";
        int width = i + 1 < count ? (int)strlen(heading) + 2 : 0;

        fprintf(out, " %-*s", width, cases ? verdict : heading);
    }
    fputc('\n', out);
}

static const char *why_no_calls(const struct selftest *selftest)
{
    return selftest->probe_count < SELFTEST_PROBE_COUNT ? selftest->why_no_calls.message : NULL;
}

void print_selftest(const struct selftest *selftest, FILE *out)
{
    size_t run_count = SELFTEST_KERNEL_COUNT * selftest->probe_count;

    print_printable(selftest->device.name, out);
    fprintf(out, ", %s\n\n", selftest->arch);
    print_row("Kernel", NULL, selftest->probe_count, out);
    for (size_t i = 0; i < SELFTEST_KERNEL_COUNT; i++)
        print_row(selftest_kernels[i].name, selftest->cases[i], selftest->probe_count, out);
    fputc('\n', out);
    for (size_t probe = 0; probe < selftest->probe_count; probe++) {
        for (size_t i = 0; i < SELFTEST_KERNEL_COUNT; i++) {
            if (!selftest->cases[i][probe].passed)
                fprintf(out, "%s, %s: %s\n", selftest_kernels[i].name, selftest_probes[probe].name,
                        selftest->cases[i][probe].why.message);
        }
    }
    if (why_no_calls(selftest))
        fprintf(out, "Calls of device functions were not tried: %s\n", why_no_calls(selftest));
    if (selftest->failed_count == 0)
        fprintf(out, "All %zu runs gave the CPU's results.\n", run_count);
    else
        fprintf(
            out,
            "%zu of %zu runs failed. Do not rely on 'rtfit gpu run' with this GPU and driver.\n",
            selftest->failed_count, run_count);
}

json_t *json_of_selftest(const struct selftest *selftest)
{
    json_t *runs = json_array();

    for (size_t probe = 0; probe < selftest->probe_count; probe++) {
        for (size_t i = 0; i < SELFTEST_KERNEL_COUNT; i++) {
            const struct selftest_case *result = &selftest->cases[i][probe];

            runs = json_with(
                runs, json_pack("{s:s, s:s, s:b, s:o}", "kernel", selftest_kernels[i].name, "probe",
                                selftest_probes[probe].name, "holds", result->passed, "reason",
                                json_text(result->passed ? NULL : result->why.message)));
        }
    }
    return json_pack("{s:b, s:o, s:s, s:o, s:o}", "holds", selftest->failed_count == 0, "device",
                     json_text(selftest->device.name), "arch", selftest->arch, "runs", runs,
                     "why_no_calls", json_text(why_no_calls(selftest)));
}
