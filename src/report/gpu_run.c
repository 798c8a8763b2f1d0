#include "report/gpu_run.h"

#include <stdlib.h>

#include "base/units.h"
#include "report/json.h"
#include "report/printable.h"

static void print_left_out(uint64_t launches, const char *why, FILE *out)
{
    if (launches > 0)
        fprintf(out, "; %s %s", format_count(launches).text, why);
}

static void print_unpatched(const struct unpatched_kernel *kernel, FILE *out)
{
    char *name = rtfit_demangle(kernel->kernel);

    fprintf(out, "rtfit: warning: not instrumented, %s launch%s of %s: %s\n",
            format_count(kernel->launches).text, kernel->launches == 1 ? "" : "es",
            printable(name ? name : kernel->kernel).text, printable(kernel->reason).text);
    free(name);
}

void report_gpu_run_text(const struct gpu_summary *summary, FILE *out)
{
    const char *why_nothing = gpu_summary_why_nothing(summary);

    for (size_t i = 0; i < summary->warnings.count; i++)
        fprintf(out, "rtfit: warning: %s\n", printable(summary->warnings.items[i]).text);
    for (size_t i = 0; i < summary->unpatched.count; i++)
        print_unpatched(&summary->unpatched.items[i], out);
    if (summary->lost_records > 0)
        fprintf(out,
                "rtfit: warning: the results are too low: %s record%s found the channel full; "
                "raise --channel or --patience\n",
                format_count(summary->lost_records).text, plural(summary->lost_records));
    if (why_nothing) {
        fprintf(out, "rtfit: warning: nothing was instrumented: %s\n", why_nothing);
        return;
    }
    fprintf(out, "rtfit: instrumented %s of %s launch%s", format_count(summary->instrumented).text,
            format_count(summary->launches).text, summary->launches == 1 ? "" : "es");
    print_left_out(summary->filtered, "filtered out", out);
    print_left_out(summary->sampled_out, "not sampled", out);
    print_left_out(summary->declined, "left out by the tool", out);
    fputc('\n', out);
}

static bool add_result(uint64_t process, json_t *result, void *results, struct rtfit_error *error)
{
    if (json_is_object(result))
        json_object_set_new(result, "process", json_quantity(process));
    return json_array_append(results, result) == 0 || FAIL_NO_MEMORY(error);
}

bool report_gpu_run_json(const struct gpu_summary *summary, const struct gpu_session *session,
                         int status, FILE *out, struct rtfit_error *error)
{
    json_t *results = json_array();

    if (!gpu_session_each_result(session, add_result, results, error)) {
        json_decref(results);
        return false;
    }
    json_t *unpatched = json_array();
    json_t *warnings = json_array();

    for (size_t i = 0; i < summary->unpatched.count; i++) {
        const struct unpatched_kernel *kernel = &summary->unpatched.items[i];

        unpatched =
            json_with(unpatched, json_pack("{s:o s:o s:o}", "kernel", json_text(kernel->kernel),
                                           "reason", json_text(kernel->reason), "launches",
                                           json_quantity(kernel->launches)));
    }
    for (size_t i = 0; i < summary->warnings.count; i++)
        warnings = json_with(warnings, json_text(summary->warnings.items[i]));
    return json_print(json_pack("{s:i s:o s:o s:o s:o s:o s:o s:o s:o s:o s:o}", "status", status,
                                "launches", json_quantity(summary->launches),
                                "instrumented_launches", json_quantity(summary->instrumented),
                                "filtered_launches", json_quantity(summary->filtered),
                                "unsampled_launches", json_quantity(summary->sampled_out),
                                "declined_launches", json_quantity(summary->declined),
                                "lost_records", json_quantity(summary->lost_records), "why_nothing",
                                json_text(gpu_summary_why_nothing(summary)), "unpatched", unpatched,
                                "warnings", warnings, "results", results),
                      out, error);
}

void report_gpu_tool(const char *name, const struct rtfit_tool *tool, FILE *out)
{
    fprintf(out, "%s: %s\n", name, tool->summary ? tool->summary : "a GPU tool");
    for (const struct rtfit_tool_option *option = tool->options; option && option->name; option++) {
        fprintf(out, "  --option %s=%s\n      %s", option->name,
                option->choices ? option->choices : "TEXT", option->help ? option->help : "");
        if (*option->value)
            fprintf(out, " (default %s)", *option->value);
        fputc('\n', out);
    }
}
