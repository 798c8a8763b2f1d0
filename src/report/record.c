#include "report/record.h"

#include <inttypes.h>

#include "bandwidth/budget.h"
#include "recording/run_flags.h"
#include "report/table.h"
#include "report/traffic.h"

static void add_row(struct table *table, const struct run_info *run,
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
    for (const struct run_flag_description *flag = run_flag_descriptions; flag->name; flag++) {
        if (run->flags & flag->flag)
            error_append(&flags, "%s%s", *flags.message ? ", " : "", flag->name);
    }
    table_cell(table, "%s", flags.message);
}

static bool print_text(const struct recording *recording, const struct traffic_source *source,
                       FILE *out, struct rtfit_error *error)
{
    bool counted = source->evidence != EVIDENCE_NONE;
    struct table table = {.alignment = counted ? "rrrrrrl" : "rrrl"};
    size_t runs = recording_run_count(recording);

    fprintf(out, "File:    %s, with %zu run%s on CPU %s\n", recording_name(recording), runs,
            plural(runs), recording_text(recording, "cpus"));
    print_evidence(source, out);
    fputc('\n', out);
    table_headings(&table, counted ? "run|wall time|CPU time|reads|writes|read rate|"
                                   : "run|wall time|CPU time|");
    for (size_t i = 0; i < runs; i++)
        add_row(&table, recording_run(recording, i), source);
    return table_print(&table, out, error);
}

static json_t *json_run(const struct run_info *run)
{
    json_t *flags = json_array();

    for (const struct run_flag_description *flag = run_flag_descriptions; flag->name; flag++) {
        if (run->flags & flag->flag)
            flags = json_with(flags, json_string(flag->name));
    }
    return json_pack("{s:o s:o s:o s:o s:o s:o}", "wall_ns", json_quantity(run->wall_ns), "cpu_ns",
                     json_quantity(run->cpu_ns), "preempted_ns", json_quantity(run->preempted_ns),
                     "read_events", json_quantity(run->reads), "write_events",
                     json_quantity(run->writes), "flags", flags);
}

bool report_recording(const struct recording *recording, bool as_json, FILE *out,
                      struct rtfit_error *error)
{
    struct traffic_source source = recording_traffic_source(recording);

    if (!as_json)
        return print_text(recording, &source, out, error);
    json_t *runs = json_array();

    for (size_t i = 0; i < recording_run_count(recording); i++)
        runs = json_with(runs, json_run(recording_run(recording, i)));
    json_t *object = json_pack("{s:o s:o s:o}", "file", json_text(recording_name(recording)),
                               "cpus", json_text(recording_text(recording, "cpus")), "runs", runs);

    return json_print(json_with_evidence(object, &source), out, error);
}
