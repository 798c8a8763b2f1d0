#include "report/gpu_check.h"

#include <inttypes.h>

#include "report/printable.h"

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

void print_gpu_findings(const struct rtfit_gpu_check *check, const struct rtfit_gpu_image *image,
                        FILE *out)
{
    const struct rtfit_gpu_finding *before = NULL;
    const struct rtfit_gpu_finding *finding;

    for (size_t i = 0; (finding = rtfit_gpu_check_finding_at(check, i)); i++, before = finding) {
        if (!before || before->function != finding->function) {
            fprintf(out, "%sImage %zu, %s: ", before ? "\n" : "", image->index, image->arch);
            print_printable(finding->function ? finding->function->name : "the cubin", out);
            fputc('\n', out);
        }
        if (finding->offset != RTFIT_GPU_NO_OFFSET)
            fprintf(out, "  /*%04" PRIx32 "*/ %s\n      ", finding->offset, finding->instruction);
        fprintf(out, "  %s: ", rtfit_gpu_rule_name(finding->rule));
        print_printable(finding->message, out);
        fputc('\n', out);
    }
    if (before)
        fputc('\n', out);
}

void print_gpu_check_totals(const struct gpu_check_totals *totals, FILE *out)
{
    const struct rtfit_gpu_check_info *sums = &totals->sums;

    if (sums->finding_count == 0)
        fputs("No faults", out);
    else
        fprintf(out, "%zu fault%s", sums->finding_count, plural(sums->finding_count));
    fprintf(out, " in %" PRIu64 " instruction%s of %zu function%s", sums->instruction_count,
            plural(sums->instruction_count), sums->function_count, plural(sums->function_count));
    if (totals->has_original)
        fprintf(out, ", %zu of them rewritten", sums->changed_count);
    fputs(".\n", out);
    if (totals->unchecked_count > 0)
        fprintf(out, "%zu of %zu cubins could not be checked.\n", totals->unchecked_count,
                totals->cubin_count);
}

static json_t *json_of_finding(const struct rtfit_gpu_finding *finding,
                               const struct rtfit_gpu_image *image)
{
    bool placed = finding->offset != RTFIT_GPU_NO_OFFSET;

    return json_pack("{s:I, s:o, s:o, s:o, s:s, s:o}", "image", (json_int_t)image->index,
                     "function", json_text(finding->function ? finding->function->name : NULL),
                     "offset_bytes", placed ? json_integer(finding->offset) : json_null(),
                     "instruction", json_text(placed ? finding->instruction : NULL), "rule",
                     rtfit_gpu_rule_name(finding->rule), "message", json_text(finding->message));
}

json_t *json_with_gpu_findings(json_t *findings, const struct rtfit_gpu_check *check,
                               const struct rtfit_gpu_image *image)
{
    for (size_t i = 0; i < rtfit_gpu_check_info(check)->finding_count; i++)
        findings =
            json_with(findings, json_of_finding(rtfit_gpu_check_finding_at(check, i), image));
    return findings;
}

json_t *json_of_gpu_check(json_t *findings, const struct gpu_check_totals *totals)
{
    const struct rtfit_gpu_check_info *sums = &totals->sums;

    return json_pack("{s:b, s:o, s:o, s:o, s:o, s:o}", "holds",
                     sums->finding_count == 0 && totals->unchecked_count == 0, "functions",
                     json_quantity(sums->function_count), "rewritten_functions",
                     totals->has_original ? json_quantity(sums->changed_count) : json_null(),
                     "instructions", json_quantity(sums->instruction_count), "unchecked_cubins",
                     json_quantity(totals->unchecked_count), "findings", findings);
}
