#include "report/dossier/forms.h"

#include "report/footprint.h"
#include "report/predict.h"

static json_t *json_requirement(const struct requirement *row)
{
    int64_t margin;

    return json_pack(
        "{ss so so ss ss so so so ss sb so}", "kind", row->kind, "subject", json_text(row->subject),
        "title", json_text(row->title), "verdict", standing_name(row->standing), "unit",
        measure_unit(row->measure), measure_key("figure", row->measure).text,
        json_quantity(row->figure), measure_key("limit", row->measure).text,
        json_quantity(row->limit), measure_key("margin", row->measure).text,
        requirement_margin(row, &margin) ? json_integer(margin) : json_null(), "evidence",
        evidence_name(row->evidence), "emulated", row->emulated, "detail", json_text(row->detail));
}

static json_t *json_tallies(const struct tallies *tallies)
{
    json_t *array = json_array();

    for (size_t i = 0; i < tallies->count; i++) {
        const struct tally *tally = &tallies->items[i];
        json_t *item = json_pack("{ss so so}", "evidence", evidence_name(tally->evidence),
                                 "read_bytes", json_quantity(tally->read_bytes), "written_bytes",
                                 json_quantity(tally->written_bytes));

        if (tally->buffer)
            item = json_merged(json_pack("{so so so}", "buffer", json_quantity(tally->buffer),
                                         "size_bytes", json_quantity(tally->size_bytes), "stack",
                                         json_text(*tally->name ? tally->name : NULL)),
                               item);
        else
            item =
                json_merged(json_pack("{so so so so}", "name", json_text(tally->name), "launches",
                                      json_quantity(tally->launches), "uncounted_launches",
                                      json_quantity(tally->uncounted_launches), "busy_ns",
                                      json_quantity(tally->busy_ns)),
                            item);
        array = json_with(array, item);
    }
    return array;
}

static json_t *json_curve(const struct budget_curve *curve)
{
    json_t *array = json_array();

    for (size_t i = 0; i < curve->points.count; i++) {
        const struct prediction *point = &curve->points.items[i];

        array = json_with(array, json_pack("{so so so so so}", "budget_events",
                                           json_quantity(point->budget_events), "typical_ns",
                                           json_quantity(point->typical_ns), "worst_run_ns",
                                           json_quantity(point->worst_run_ns), "bound_ns",
                                           json_quantity(point->bound_ns), "envelope_ns",
                                           json_quantity(point->envelope_ns)));
    }
    return array;
}

static json_t *json_program(const struct studied_program *program)
{
    json_t *files = json_array();
    uint64_t peak_rate = has_traffic(program)
                             ? scale_u64(program->profile.channels[READS].highest_rate,
                                         program->workload.source.event_bytes, 1)
                             : NOT_RECORDED;

    for (size_t i = 0; i < program->recordings.count; i++)
        files = json_with(files, json_text(recording_name(program->recordings.items[i])));
    return json_pack("{so so so so so so so so}", "name", json_text(program->name), "files", files,
                     "peak_read_bytes_per_s", json_quantity(peak_rate), "predict",
                     program->has_forecast ? json_forecast(&program->forecast) : json_null(),
                     "curve", json_curve(&program->curve), "footprint",
                     program->has_footprint ? json_footprint(&program->footprint) : json_null(),
                     "kernels", json_tallies(&program->kernels), "buffers",
                     json_tallies(&program->buffers));
}

static json_t *json_masters(const struct plan *plan)
{
    json_t *array = plan ? json_array() : json_null();

    for (size_t i = 0; plan && i < plan->masters.count; i++) {
        const struct plan_master *master = &plan->masters.items[i];

        array = json_with(array, json_pack("{so ss so so}", "name", json_text(master->name), "kind",
                                           master_kind_names[master->kind], "bytes_per_s",
                                           json_quantity(master->bytes_per_s), "utilization_ppm",
                                           json_quantity(master->utilization_ppm)));
    }
    return array;
}

bool dossier_print_json(const struct dossier *dossier, FILE *out, struct rtfit_error *error)
{
    json_t *requirements = json_array();
    json_t *remarks = json_array();
    json_t *programs = json_array();

    for (size_t i = 0; i < dossier->requirements.count; i++)
        requirements = json_with(requirements, json_requirement(&dossier->requirements.items[i]));
    for (size_t i = 0; i < dossier->remarks.count; i++) {
        const struct remark *remark = &dossier->remarks.items[i];

        remarks = json_with(remarks, json_pack("{ss so so}", "kind", remark_kind_name(remark->kind),
                                               "subject", json_text(remark->subject), "text",
                                               json_text(remark->text)));
    }
    for (size_t i = 0; i < dossier->programs.count; i++)
        programs = json_with(programs, json_program(dossier->programs.items[i]));
    return json_print(json_pack("{so ss so so so so}", "holds",
                                dossier->standing == STANDING_NONE
                                    ? json_null()
                                    : json_boolean(dossier->standing == STANDING_HOLDS),
                                "verdict", standing_name(dossier->standing), "requirements",
                                requirements, "remarks", remarks, "masters",
                                json_masters(dossier->plan), "programs", programs),
                      out, error);
}
