#include "report/record.h"

#include <inttypes.h>
#include <stdlib.h>

#include "bandwidth/budget.h"
#include "recording/jobs.h"
#include "recording/run_flags.h"
#include "report/printable.h"
#include "report/table.h"
#include "report/traffic.h"

/* Fills one summary for each run, and says whether any has jobs. */
static bool summarise_jobs(struct recording *recording, struct job_summary *summaries,
                           bool *has_jobs, struct rtfit_error *error)
{
    bool ok = true;

    for (size_t i = 0; ok && i < recording_run_count(recording); i++) {
        struct jobs jobs = {0};

        ok = recording_read_jobs(recording, recording_run(recording, i), &jobs, error) &&
             jobs_summarise(&jobs, &summaries[i], error);
        *has_jobs |= jobs.count > 0;
        free(jobs.items);
    }
    return ok;
}

static void add_row(struct table *table, const struct run_info *run, const struct job_summary *jobs,
                    const struct traffic_source *source)
{
    struct rtfit_error flags = {0};

    table_cell(table, "%" PRIu64, run->id);
    table_cell(table, "%s", format_duration(run->wall_ns).text);
    table_cell(table, "%s", format_duration(run->cpu_ns).text);
    if (source->evidence != EVIDENCE_NONE) {
        table_cell(table, "%s", format_count(run->reads).text);
        table_cell(table, "%s", format_count(run->writes).text);
        table_cell(
            table, "%s",
            format_bandwidth(bandwidth_of(run->reads, source->event_bytes, run->wall_ns)).text);
    }
    if (jobs) {
        table_cell(table, "%s", format_count(jobs->count).text);
        table_cell(table, "%s", jobs->count > 0 ? format_duration(jobs->median_ns).text : "");
        table_cell(table, "%s", jobs->count > 0 ? format_duration(jobs->longest_ns).text : "");
    }
    for (const struct run_flag_description *flag = run_flag_descriptions; flag->name; flag++) {
        if (run->flags & flag->flag)
            error_append(&flags, "%s%s", *flags.message ? ", " : "", flag->name);
    }
    table_cell(table, "%s", flags.message);
}

/* `jobs` is NULL where no run has any. */
static bool print_text(const struct recording *recording, const struct traffic_source *source,
                       const struct job_summary *jobs, FILE *out, struct rtfit_error *error)
{
    bool counted = source->evidence != EVIDENCE_NONE;
    const char *const alignments[] = {"rrrl", "rrrrrrl", "rrrrrrrrrl"};
    struct table table = {.alignment = alignments[counted + (jobs != NULL)]};
    size_t runs = recording_run_count(recording);

    fprintf(out, "File:    %s, with %zu run%s on CPU %s\n",
            printable(recording_name(recording)).text, runs, plural(runs),
            recording_text(recording, "cpus"));
    print_evidence(source, out);
    if (recording_text(recording, "beside"))
        fprintf(out, "Beside:  %s\n", recording_text(recording, "beside"));
    fputc('\n', out);
    table_headings(&table, "run|wall time|CPU time");
    if (counted)
        table_headings(&table, "reads|writes|read rate");
    table_headings(&table, jobs ? "jobs|median job|longest|" : "");
    for (size_t i = 0; i < runs; i++)
        add_row(&table, recording_run(recording, i), jobs ? &jobs[i] : NULL, source);
    return table_print(&table, out, error);
}

static json_t *json_run(const struct run_info *run, const struct job_summary *jobs)
{
    json_t *flags = json_array();

    for (const struct run_flag_description *flag = run_flag_descriptions; flag->name; flag++) {
        if (run->flags & flag->flag)
            flags = json_with(flags, json_string(flag->name));
    }
    return json_pack(
        "{s:o s:o s:o s:o s:o s:o s:o s:o s:o}", "wall_ns", json_quantity(run->wall_ns), "cpu_ns",
        json_quantity(run->cpu_ns), "preempted_ns", json_quantity(run->preempted_ns), "read_events",
        json_quantity(run->reads), "write_events", json_quantity(run->writes), "flags", flags,
        "job_count", json_quantity(jobs->count), "median_job_ns",
        json_quantity(jobs->count > 0 ? jobs->median_ns : NOT_RECORDED), "longest_job_ns",
        json_quantity(jobs->count > 0 ? jobs->longest_ns : NOT_RECORDED));
}

static json_t *json_recording(const struct recording *recording,
                              const struct traffic_source *source, const struct job_summary *jobs)
{
    json_t *runs = json_array();

    for (size_t i = 0; i < recording_run_count(recording); i++)
        runs = json_with(runs, json_run(recording_run(recording, i), &jobs[i]));
    json_t *object = json_pack("{s:o s:o s:o}", "file", json_text(recording_name(recording)),
                               "cpus", json_text(recording_text(recording, "cpus")), "runs", runs);

    return json_with_evidence(object, source);
}

bool report_recording(struct recording *recording, bool as_json, FILE *out,
                      struct rtfit_error *error)
{
    struct traffic_source source = recording_traffic_source(recording);
    struct job_summary *jobs = calloc(recording_run_count(recording) + 1, sizeof(*jobs));
    bool has_jobs = false;
    bool ok = (jobs || FAIL_NO_MEMORY(error)) &&
              summarise_jobs(recording, jobs, &has_jobs, error) &&
              (as_json ? json_print(json_recording(recording, &source, jobs), out, error)
                       : print_text(recording, &source, has_jobs ? jobs : NULL, out, error));

    free(jobs);
    return ok;
}
