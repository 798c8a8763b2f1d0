/* The figures, what they rest on, and the verdict. */
#include "report/footprint.h"

#include <inttypes.h>

#include "base/units.h"
#include "report/paragraph.h"
#include "report/printable.h"
#include "report/table.h"

const char *step_action_name(enum step_action action)
{
    static const char *const names[] = {
        [STEP_ALLOCATE] = "allocate", [STEP_FREE] = "free",
        [STEP_LEAK] = "leak",         [STEP_TRIM] = "trim",
        [STEP_END] = "end",           [STEP_POOL_FOUND] = "pool-found",
        [STEP_FOUND] = "found",       [STEP_HOLE_FOUND] = "hole-found",
    };

    return names[action];
}

static bool print_call(const struct footprint_call *call, void *context, struct rtfit_error *error)
{
    (void)error;
    fprintf(context, "  %12.6f %8" PRIu64 "  %-10s  %-14s %14s %15s %15s\n",
            (double)call->step->time_ns / 1e9, call->process, step_action_name(call->step->action),
            memory_kind_name(call->group->kind), format_count(call->step->bytes).text,
            format_count(call->requested_bytes).text, format_count(call->reserved_bytes).text);
    return true;
}

/* The columns are fixed, so that a long run is never in memory as a whole. */
static bool print_calls(const struct footprint *footprint, FILE *out, struct rtfit_error *error)
{
    fprintf(out, "After each call, in bytes\n  %12s %8s  %-10s  %-14s %14s %15s %15s\n", "Seconds",
            "Process", "Call", "Memory", "Size", "Requested", "Reserved");
    bool ok = footprint_each_call(footprint, print_call, out, error);

    fputc('\n', out);
    return ok;
}

static void print_title(const struct footprint *footprint, FILE *out)
{
    const struct footprint_request *request = &footprint->request;
    uint64_t runs = footprint->survey.traced_runs;

    fputs("Peak memory of ", out);
    print_printable(recording_name(request->recordings[0]), out);
    if (request->recording_count > 1)
        fprintf(out, " and %zu more", request->recording_count - 1);
    if (runs > 1)
        fprintf(out, " (%" PRIu64 " runs)", runs);
    fputs("\nAllocator model: ", out);
    print_printable(footprint->estimates[0].model.name, out);
    fputs(request->model_count ? "\n\n" : " (the default; see --allocator)\n\n", out);
}

static void add_figure(struct table *table, const char *name, uint64_t bytes, const char *remark)
{
    table_cell(table, "%s", name);
    table_cell(table, "%s", format_bytes(bytes).text);
    if (bytes == NOT_RECORDED) {
        table_headings(table, "|");
        return;
    }
    table_cell(table, "%s B", format_count(bytes).text);
    table_cell(table, "%s", remark);
}

static struct formatted times_the_request(const struct estimate *estimate)
{
    struct formatted out = {""};

    if (estimate->reserved_bytes != NOT_RECORDED && estimate->requested_bytes > 0)
        snprintf(out.text, sizeof(out.text), "%.2f×",
                 (double)estimate->reserved_bytes / (double)estimate->requested_bytes);
    return out;
}

static bool print_figures(const struct footprint *footprint, FILE *out, struct rtfit_error *error)
{
    const struct estimate *estimate = &footprint->estimates[0];
    const struct survey *survey = &footprint->survey;
    struct formatted times = times_the_request(estimate);
    struct table table = {.alignment = "lrrl"};
    char remark[96];

    snprintf(remark, sizeof(remark), *times.text ? "modelled, %s the request" : "modelled",
             times.text);
    add_figure(&table, "Requested", estimate->requested_bytes, "measured");
    add_figure(&table, "Reserved", estimate->reserved_bytes, remark);
    if (survey->observed_peak_bytes != NOT_RECORDED)
        add_figure(&table, "Reserved as recorded", survey->observed_peak_bytes,
                   "measured, on the device that ran it");
    if (estimate->peaks.sums.measured_bytes > 0)
        add_figure(&table, "Contexts and modules", estimate->peaks.sums.measured_bytes, "measured");
    if (estimate->counts_host || survey->host_peak_bytes != NOT_RECORDED)
        add_figure(&table, "Host memory", survey->host_peak_bytes,
                   estimate->counts_host ? "measured" : "measured, not in the total");
    add_figure(&table, "Total", estimate->total_bytes,
               estimate->counts_host ? "in the DRAM that host and device share"
                                     : "in the device's own memory");
    return table_print(&table, out, error);
}

static bool print_comparison(const struct footprint *footprint, FILE *out,
                             struct rtfit_error *error)
{
    struct table table = {.alignment = "lrrrrl"};

    if (footprint->estimate_count < 2)
        return true;
    fputs("\nAllocator models compared\n", out);
    table_headings(&table, "Model|Requested|Reserved|Ratio|Total|");
    for (size_t i = 0; i < footprint->estimate_count; i++) {
        const struct estimate *estimate = &footprint->estimates[i];

        table_cell(&table, "%s", estimate->model.name);
        table_cell(&table, "%s", format_bytes(estimate->requested_bytes).text);
        table_cell(&table, "%s", format_bytes(estimate->reserved_bytes).text);
        table_cell(&table, "%s", times_the_request(estimate).text);
        table_cell(&table, "%s", format_bytes(estimate->total_bytes).text);
        table_cell(&table, "%s", estimate->counts_host ? "with host memory" : "device only");
    }
    return table_print(&table, out, error);
}

/* `heading` is printed before the first, and then set to NULL. */
static void print_item(const char **heading, const char *text, FILE *out)
{
    if (*heading)
        fprintf(out, "\n%s\n", *heading);
    *heading = NULL;
    print_paragraph("  - ", text, out);
}

static void print_list(const struct caveats *caveats, enum caveat_kind kind, const char **heading,
                       FILE *out)
{
    for (size_t i = 0; i < caveats->list.count; i++) {
        if (caveats->list.items[i].kind == kind)
            print_item(heading, caveats->list.items[i].text, out);
    }
}

static void print_caveats(const struct footprint *footprint, enum caveat_kind kind,
                          const char *heading, FILE *out)
{
    bool counts_host = false;

    for (size_t i = 0; i < footprint->estimate_count; i++)
        counts_host |= footprint->estimates[i].counts_host;
    print_list(&footprint->survey.caveats, kind, &heading, out);
    if (counts_host)
        print_list(&footprint->survey.host_caveats, kind, &heading, out);
    for (size_t i = 0; i < footprint->estimate_count; i++)
        print_list(&footprint->estimates[i].caveats, kind, &heading, out);
}

void print_limit_verdict(const struct estimate *estimate, uint64_t limit_bytes, FILE *out)
{
    uint64_t counted_bytes = estimate->counted_bytes;

    fprintf(out, "The limit of %s ", format_bytes(limit_bytes).text);
    if (estimate->verdict == LIMIT_EXCEEDED)
        fprintf(out, "is EXCEEDED by %s%s", estimate->evidence_missing ? "at least " : "",
                format_bytes(counted_bytes - limit_bytes).text);
    else if (estimate->verdict == LIMIT_HOLDS)
        fprintf(out, "holds with %s to spare", format_bytes(limit_bytes - counted_bytes).text);
    else
        fputs("is NOT SHOWN to hold", out);
    fputs(" under ", out);
    print_printable(estimate->model.name, out);
    if (estimate->verdict == LIMIT_UNPROVEN)
        fputs(estimate->reserved_bytes == NOT_RECORDED || counted_bytes == 0
                  ? ": evidence is missing"
                  : ": evidence is missing; --accept-missing judges the rest",
              out);
    else if (estimate->verdict == LIMIT_HOLDS && estimate->evidence_missing)
        fputs(", not counting what is missing", out);
    else if (estimate->verdict == LIMIT_HOLDS && estimate->lacks_context)
        fputs(", not counting the driver's context", out);
    fputs(".\n", out);
}

bool footprint_print_text(const struct footprint *footprint, bool calls, FILE *out,
                          struct rtfit_error *error)
{
    if (calls && !print_calls(footprint, out, error))
        return false;
    print_title(footprint, out);
    if (!print_figures(footprint, out, error) || !print_comparison(footprint, out, error) ||
        !footprint_print_details(footprint, out, error))
        return false;
    print_caveats(footprint, CAVEAT_NOTE, "Notes", out);
    print_caveats(footprint, CAVEAT_MISSING, "Missing evidence: the figures may be too low", out);
    if (footprint->verdict == LIMIT_NONE)
        return true;
    fputc('\n', out);
    for (size_t i = 0; i < footprint->estimate_count; i++)
        print_limit_verdict(&footprint->estimates[i], footprint->request.limit.bytes, out);
    return true;
}
