/* Sets what `verify` measured beside what it was measured against. */
#include "report/dossier/assembly.h"

#include <inttypes.h>

static bool was_verified(const struct studied_program *program, const struct measurements *file)
{
    return program->has_forecast && program->workload.runs.count == file->run_count &&
           program->forecast.isolated_ns == file->isolated_ns &&
           program->forecast.median_events[READS] == file->read_events;
}

/* Results alone still have a picture: their own predictions. */
static bool add_results_alone(struct dossier *dossier, const struct measurements *file,
                              struct studied_program **program, struct rtfit_error *error)
{
    *program = dossier_add_program(dossier, file->path, error);
    if (!*program)
        return false;
    (*program)->request.period_ns = file->period_ns;
    (*program)->workload.source =
        (struct traffic_source){EVIDENCE_NONE, file->emulated, .event_bytes = file->event_bytes};
    for (size_t i = 0; i < file->budgets.count; i++) {
        if (!budget_curve_add(&(*program)->curve, file->budgets.items[i].predicted, error))
            return false;
    }
    return true;
}

static bool find_program(struct dossier *dossier, const struct measurements *file,
                         struct studied_program **found, struct rtfit_error *error)
{
    bool has_recordings = false;

    for (size_t i = 0; i < dossier->programs.count; i++) {
        struct studied_program *program = dossier->programs.items[i];
        uint64_t write_events = program->forecast.terms.write_budget_events;

        has_recordings |= program->recordings.count > 0;
        if (!was_verified(program, file))
            continue;
        *found = program;
        if (file->period_ns != program->request.period_ns)
            return FAIL(error, "%s was measured with a period of %s; give that as --period",
                        file->path, format_duration(file->period_ns).text);
        if (file->write_budget_events !=
            (write_events == UNLIMITED_EVENTS ? NOT_RECORDED : write_events))
            return FAIL(error, "%s was measured with another --write-budget; give the same",
                        file->path);
        return true;
    }
    if (has_recordings)
        return FAIL(error,
                    "%s was measured against other recordings (%" PRIu64 " runs, of %s at the "
                    "median); give those, or verify these",
                    file->path, file->run_count, format_duration(file->isolated_ns).text);
    return add_results_alone(dossier, file, found, error);
}

/* The report's own bound counts too, since it may have a narrower margin than verify's had. */
static uint64_t lowest_bound_ns(const struct studied_program *program,
                                const struct prediction *verified)
{
    for (size_t i = 0; i < program->curve.points.count; i++) {
        const struct prediction *point = &program->curve.points.items[i];

        if (point->budget_events == verified->budget_events)
            return min_u64(point->bound_ns, verified->bound_ns);
    }
    return verified->bound_ns;
}

static bool judge_budgets(struct dossier *dossier, const struct measurements *file,
                          struct rtfit_error *error)
{
    struct studied_program *program;

    if (!find_program(dossier, file, &program, error))
        return false;
    for (size_t i = 0; i < file->budgets.count; i++) {
        const struct measured_budget *measured = &file->budgets.items[i];
        struct formatted budget = format_bandwidth(
            bandwidth_of(measured->predicted.budget_events, file->event_bytes, file->period_ns));

        dossier_require(
            dossier,
            (struct requirement){
                "measured-bound", program->name,
                dossier_text(dossier, "Longest of %s run%s at %s, against the bound",
                             format_count(measured->runs).text, plural(measured->runs),
                             budget.text),
                MEASURE_NS, measured->longest_ns, lowest_bound_ns(program, &measured->predicted),
                measured->over_bound ? STANDING_VIOLATED : STANDING_HOLDS, EVIDENCE_MEASURED,
                file->emulated,
                measured->over_bound
                    ? dossier_text(dossier,
                                   "%s broke the bound: the input or the machine differs from the "
                                   "recorded runs, or the margin is too small.",
                                   format_count(measured->over_bound).text)
                    : ""});
        if (!ARRAY_PUSH(&program->measured, *measured, error))
            return false;
    }
    return true;
}

/* Responses under the plan's budgets are points of the task's picture. */
static bool plot_responses(struct dossier *dossier, const struct plan_task *planned,
                           const struct measured_task *task, struct rtfit_error *error)
{
    struct studied_program *program = dossier->programs.items[planned - dossier->plan->tasks.items];
    struct measured_budget point = {program->forecast.predictions[0], task->jobs, task->median_ns,
                                    task->longest_ns};

    return !program->has_forecast || program->request.budgets.count == 0 ||
           task->longest_ns == NOT_RECORDED || ARRAY_PUSH(&program->measured, point, error);
}

static bool judge_task(struct dossier *dossier, const struct measurements *file,
                       const struct measured_task *task, struct rtfit_error *error)
{
    const struct plan_task *planned =
        dossier->plan ? plan_find_task(dossier->plan, task->name) : NULL;
    struct formatted jobs = format_count(task->jobs);

    if (dossier->plan && (!planned || planned->deadline_ns != task->deadline_ns))
        return FAIL(error, "%s is of another plan: %s has no task %s with a deadline of %s",
                    file->path, dossier->plan->file, task->name,
                    format_duration(task->deadline_ns).text);
    dossier_require(
        dossier, (struct requirement){
                     "measured-deadline", task->name,
                     dossier_text(dossier, "Longest response of %s job%s%s", jobs.text,
                                  plural(task->jobs), file->unregulated ? ", with no budgets" : ""),
                     MEASURE_NS, task->jobs ? task->longest_ns : NOT_RECORDED, task->deadline_ns,
                     task->misses ? STANDING_VIOLATED : STANDING_HOLDS,
                     task->jobs ? EVIDENCE_MEASURED : EVIDENCE_NONE, file->emulated,
                     task->misses ? dossier_text(dossier, "%s missed the deadline.",
                                                 format_count(task->misses).text)
                                  : ""});
    if (max_recorded(task->outside_envelope, 0) > 0)
        dossier_remark(dossier, REMARK_WARNING, task->name,
                       "of the %s measured jobs, those that left their envelope: %s", jobs.text,
                       format_count(task->outside_envelope).text);
    return !planned || file->unregulated || plot_responses(dossier, planned, task, error);
}

static bool has_failure_from(const struct dossier *dossier, size_t first)
{
    for (size_t i = first; i < dossier->requirements.count; i++) {
        if (dossier->requirements.items[i].standing > STANDING_HOLDS)
            return true;
    }
    return false;
}

bool judge_measurements(struct dossier *dossier, struct rtfit_error *error)
{
    for (size_t i = 0; i < dossier->measurements.count; i++) {
        const struct measurements *file = &dossier->measurements.items[i];
        size_t first = dossier->requirements.count;

        if (file->budgets.count > 0 && !judge_budgets(dossier, file, error))
            return false;
        for (size_t j = 0; j < file->tasks.count; j++) {
            if (!judge_task(dossier, file, &file->tasks.items[j], error))
                return false;
        }
        for (size_t j = 0; j < json_array_size(file->warnings); j++) {
            const char *warning = json_string_value(json_array_get(file->warnings, j));

            dossier_remark(dossier, REMARK_WARNING, file->path, "%s", warning ? warning : "");
        }
        if (!file->holds && !has_failure_from(dossier, first))
            dossier_require(
                dossier, (struct requirement){"evidence", file->path, "The verdict of verify",
                                              MEASURE_COUNT, NOT_RECORDED, NOT_RECORDED,
                                              STANDING_VIOLATED, EVIDENCE_MEASURED, file->emulated,
                                              "verify did not pass these runs."});
    }
    return true;
}
