#include "report/gpu_selftest.h"

#include <string.h>

#include "report/printable.h"

#define NAME_WIDTH 10
#define CASE_COUNT (SELFTEST_KERNEL_COUNT * SELFTEST_PROBE_COUNT)

static void print_row(const char *name, const struct selftest_case *cases, FILE *out)
{
    fprintf(out, "%-*s", NAME_WIDTH, name);
    for (size_t i = 0; i < SELFTEST_PROBE_COUNT; i++) {
        const char *heading = selftest_probes[i].name;
        const char *verdict = cases && cases[i].passed ? "ok" : "FAIL";
        int width = i + 1 < SELFTEST_PROBE_COUNT ? (int)strlen(heading) + 2 : 0;

        fprintf(out, " %-*s", width, cases ? verdict : heading);
    }
    fputc('\n', out);
}

void print_selftest(const struct selftest *selftest, FILE *out)
{
    print_printable(selftest->device.name, out);
    fprintf(out, ", %s\n\n", selftest->arch);
    print_row("Kernel", NULL, out);
    for (size_t i = 0; i < SELFTEST_KERNEL_COUNT; i++)
        print_row(selftest_kernels[i].name, selftest->cases[i], out);
    fputc('\n', out);
    for (size_t probe = 0; probe < SELFTEST_PROBE_COUNT; probe++) {
        for (size_t i = 0; i < SELFTEST_KERNEL_COUNT; i++) {
            if (!selftest->cases[i][probe].passed)
                fprintf(out, "%s, %s: %s\n", selftest_kernels[i].name, selftest_probes[probe].name,
                        selftest->cases[i][probe].why.message);
        }
    }
    if (selftest->failed_count == 0)
        fprintf(out, "All %d runs gave the CPU's results.\n", CASE_COUNT);
    else
        fprintf(out,
                "%zu of %d runs failed. Do not rely on 'rtfit gpu run' with this GPU and driver.\n",
                selftest->failed_count, CASE_COUNT);
}

json_t *json_of_selftest(const struct selftest *selftest)
{
    json_t *runs = json_array();

    for (size_t probe = 0; probe < SELFTEST_PROBE_COUNT; probe++) {
        for (size_t i = 0; i < SELFTEST_KERNEL_COUNT; i++) {
            const struct selftest_case *result = &selftest->cases[i][probe];

            runs = json_with(
                runs, json_pack("{s:s, s:s, s:b, s:o}", "kernel", selftest_kernels[i].name, "probe",
                                selftest_probes[probe].name, "holds", result->passed, "reason",
                                json_text(result->passed ? NULL : result->why.message)));
        }
    }
    return json_pack("{s:b, s:o, s:s, s:o}", "holds", selftest->failed_count == 0, "device",
                     json_text(selftest->device.name), "arch", selftest->arch, "runs", runs);
}
