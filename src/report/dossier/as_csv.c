/* One table, with a row for each figure, so that a spreadsheet can filter and pivot it. */
#include "report/dossier/forms.h"

#include <inttypes.h>

#include "report/escape.h"

/* What the rows of one item have in common. */
struct item {
    FILE *out;
    const char *section;
    const char *subject;
    const char *name;
    const char *evidence;
    const char *verdict;
};

/* `value` is a number or "not recorded", and so needs no quoting. */
static void print_row(const struct item *item, const char *figure, const char *value,
                      const char *unit)
{
    fprintf(item->out, "%s,", item->section);
    print_csv_text(item->subject, item->out);
    fputc(',', item->out);
    print_csv_text(item->name, item->out);
    fprintf(item->out, ",%s,%s,%s,", figure, value, unit);
    print_csv_text(item->evidence ? item->evidence : "", item->out);
    fprintf(item->out, ",%s\r\n", item->verdict ? item->verdict : "");
}

static void print_figure(const struct item *item, const char *figure, uint64_t value,
                         const char *unit)
{
    char text[24] = "not recorded";

    if (value != NOT_RECORDED)
        snprintf(text, sizeof(text), "%" PRIu64, value);
    print_row(item, figure, text, unit);
}

static void print_requirement(const struct requirement *row, FILE *out)
{
    struct formatted evidence = format_evidence(row->evidence, row->emulated);
    struct item item = {out,        "requirement", row->subject,
                        row->title, evidence.text, standing_name(row->standing)};
    const char *unit = measure_unit(row->measure);
    char text[24] = "not recorded";
    int64_t margin;

    if (requirement_margin(row, &margin))
        snprintf(text, sizeof(text), "%" PRId64, margin);
    print_figure(&item, "figure", row->figure, unit);
    print_figure(&item, "limit", row->limit, unit);
    print_row(&item, "margin", text, unit);
}

static void print_run_times(const struct studied_program *program, FILE *out)
{
    const struct traffic_source *source = &program->workload.source;
    struct formatted evidence = format_evidence(source->evidence, source->emulated);
    char budget[24];
    struct item item = {out, "prediction", program->name, budget, evidence.text};

    for (size_t i = 0; i < program->curve.points.count; i++) {
        const struct prediction *point = &program->curve.points.items[i];

        snprintf(budget, sizeof(budget), "%" PRIu64 "ev", point->budget_events);
        print_figure(
            &item, "budget",
            bandwidth_of(point->budget_events, source->event_bytes, program->request.period_ns),
            "bytes/s");
        print_figure(&item, "typical", point->typical_ns, "ns");
        print_figure(&item, "worst_run", point->worst_run_ns, "ns");
        print_figure(&item, "bound", point->bound_ns, "ns");
        print_figure(&item, "envelope", point->envelope_ns, "ns");
    }
    struct formatted timed = format_evidence(EVIDENCE_MEASURED, source->emulated);

    item = (struct item){out, "measurement", program->name, budget, timed.text};
    for (size_t i = 0; i < program->measured.count; i++) {
        const struct measured_budget *measured = &program->measured.items[i];

        snprintf(budget, sizeof(budget), "%" PRIu64 "ev", measured->predicted.budget_events);
        print_figure(&item, "runs", measured->runs, "count");
        print_figure(&item, "median", measured->median_ns, "ns");
        print_figure(&item, "longest", measured->longest_ns, "ns");
    }
}

static void print_memory(const struct studied_program *program, FILE *out)
{
    const struct footprint *footprint = &program->footprint;

    for (size_t i = 0; program->has_footprint && i < footprint->estimate_count; i++) {
        const struct estimate *estimate = &footprint->estimates[i];
        struct item item = {out, "memory", program->name, estimate->model.name, "measured"};

        print_figure(&item, "requested", estimate->requested_bytes, "bytes");
        print_figure(&item, "observed_reserved", footprint->survey.observed_peak_bytes, "bytes");
        print_figure(&item, "host", footprint->survey.host_peak_bytes, "bytes");
        item.evidence = "modelled";
        print_figure(&item, "reserved", estimate->reserved_bytes, "bytes");
        print_figure(&item, "total", estimate->total_bytes, "bytes");
    }
}

static void print_tallies(const char *subject, const struct tallies *tallies, FILE *out)
{
    for (size_t i = 0; i < tallies->count; i++) {
        const struct tally *tally = &tallies->items[i];
        char buffer[1024];
        struct item item = {out, tally->buffer ? "buffer" : "kernel", subject,
                            tally->buffer ? buffer : tally->name, evidence_name(tally->evidence)};

        snprintf(buffer, sizeof(buffer), "%" PRIu64 ": %s", tally->buffer, tally->name);
        print_figure(&item, "read", tally->read_bytes, "bytes");
        print_figure(&item, "written", tally->written_bytes, "bytes");
        item.evidence = "measured";
        if (tally->buffer) {
            print_figure(&item, "size", tally->size_bytes, "bytes");
            continue;
        }
        print_figure(&item, "launches", tally->launches, "count");
        print_figure(&item, "busy", tally->busy_ns, "ns");
    }
}

bool dossier_print_csv(const struct dossier *dossier, FILE *out, struct rtfit_error *error)
{
    const struct plan *plan = dossier->plan;

    (void)error;
    fputs("section,subject,item,figure,value,unit,evidence,verdict\r\n", out);
    for (size_t i = 0; i < dossier->requirements.count; i++)
        print_requirement(&dossier->requirements.items[i], out);
    for (size_t i = 0; plan && i < plan->masters.count; i++) {
        const struct plan_master *master = &plan->masters.items[i];
        struct item item = {out, "master", "system", master->name,
                            evidence_name(dram_evidence(plan))};

        print_figure(&item, "bandwidth", master->bytes_per_s, "bytes/s");
        print_figure(&item, "utilization", master->utilization_ppm, "ppm");
    }
    for (size_t i = 0; i < dossier->programs.count; i++) {
        const struct studied_program *program = dossier->programs.items[i];

        print_run_times(program, out);
        print_memory(program, out);
        print_tallies(program->name, &program->kernels, out);
        print_tallies(program->name, &program->buffers, out);
    }
    for (size_t i = 0; i < dossier->remarks.count; i++) {
        const struct remark *remark = &dossier->remarks.items[i];
        struct item item = {out, remark_kind_name(remark->kind), remark->subject, remark->text};

        print_row(&item, "", "", "");
    }
    return true;
}
