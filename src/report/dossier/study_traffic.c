/* A program's traffic and run time, and the deadline that is asked of it. */
#include "report/dossier/assembly.h"

#include "recording/gpu.h"
#include "report/predict.h"
#include "report/traffic.h"

static bool has_finished_run(const struct recording *recording)
{
    for (size_t i = 0; i < recording_run_count(recording); i++) {
        if (!(recording_run(recording, i)->flags & RUN_FAILED))
            return true;
    }
    return false;
}

/* Why traffic that was counted is no evidence, or NULL. What is left would then be too low. */
static const char *why_unusable(struct dossier *dossier, const struct studied_program *program)
{
    for (size_t i = 0; i < program->recordings.count; i++) {
        const struct recording *recording = program->recordings.items[i];
        const char *missing = recording_text(recording, PROPERTY_MISSING_TRAFFIC);

        if (missing)
            return dossier_text(dossier, "%s: a prediction would be too low, because %s",
                                recording_name(recording), missing);
        if (recording_traffic_source(recording).evidence != EVIDENCE_NONE &&
            !has_finished_run(recording))
            return dossier_text(dossier, "%s has no run that finished", recording_name(recording));
    }
    return NULL;
}

static bool load_workload(const struct dossier_request *request, struct studied_program *program,
                          struct rtfit_error *error)
{
    const struct recording *first = NULL;

    for (size_t i = 0; i < program->recordings.count; i++) {
        struct recording *recording = program->recordings.items[i];

        if (recording_traffic_source(recording).evidence == EVIDENCE_NONE)
            continue;
        first = first ? first : recording;
        if (!add_forecast_input(&request->forecast.import, recording, first, &program->workload,
                                error))
            return false;
    }
    return true;
}

static void require_deadline(struct dossier *dossier, const struct studied_program *program,
                             const char *title, uint64_t figure_ns, const char *detail)
{
    const struct traffic_source *source = &program->workload.source;
    enum verdict verdict = program->forecast.verdict;
    bool sound = verdict == VERDICT_HOLDS || verdict == VERDICT_BUDGET_TOO_SMALL;

    dossier_require(dossier,
                    (struct requirement){"deadline", program->name, title, MEASURE_NS, figure_ns,
                                         program->request.deadline_ns,
                                         sound ? STANDING_HOLDS : STANDING_NOT_SHOWN,
                                         has_traffic(program) ? source->evidence : EVIDENCE_NONE,
                                         source->emulated, detail});
}

static void judge_deadline(struct dossier *dossier, const struct studied_program *program)
{
    const struct forecast *forecast = &program->forecast;
    const char *verdict = dossier_text(dossier, "%s", describe_verdict(forecast).message);
    const char *figure = program->request.basis == BASIS_BOUND ? "Bound" : "Envelope";

    if (program->request.budgets.count == 0)
        require_deadline(dossier, program,
                         dossier_text(dossier, "%s on run time, with no limit on reads", figure),
                         forecast->unlimited_ns, verdict);
    for (size_t i = 0; i < program->request.budgets.count; i++) {
        const struct prediction *prediction = &forecast->predictions[i];
        uint64_t figure_ns = forecast_figure(forecast, prediction);
        bool of_another = forecast->verdict == VERDICT_BUDGET_TOO_SMALL &&
                          figure_ns <= program->request.deadline_ns;
        struct formatted budget = format_bandwidth(
            bandwidth_of(prediction->budget_events, program->workload.source.event_bytes,
                         program->request.period_ns));

        require_deadline(dossier, program,
                         dossier_text(dossier, "%s on run time at %s", figure, budget.text),
                         figure_ns, of_another ? "" : verdict);
    }
}

static bool want_measured_budgets(const struct dossier *dossier, struct studied_program *program,
                                  struct rtfit_error *error)
{
    for (size_t i = 0; i < dossier->measurements.count; i++) {
        const struct measurements *file = &dossier->measurements.items[i];

        for (size_t j = 0;
             file->run_count == program->workload.runs.count && j < file->budgets.count; j++) {
            if (!ARRAY_PUSH(&program->curve.wanted, file->budgets.items[j].predicted.budget_events,
                            error))
                return false;
        }
    }
    return true;
}

bool prepare_traffic(struct dossier *dossier, const struct dossier_request *request,
                     struct studied_program *program, struct rtfit_error *error)
{
    const char *board_path = request->forecast.board_path;
    const char *unusable = why_unusable(dossier, program);

    program->request = request->forecast.request;
    if (program->task)
        task_forecast_request(dossier->plan, program->task, &program->request);
    program->request.curve = &program->curve;
    program->workload.whole_runs = request->forecast.whole_runs;
    if ((board_path && !board_load(board_path, &program->request.board, error)) ||
        (!unusable && !load_workload(request, program, error)))
        return false;
    if (unusable)
        dossier_remark(dossier, REMARK_MISSING, program->name, "%s", unusable);
    if (!has_traffic(program) && program->request.deadline_ns > 0)
        require_deadline(dossier, program, "Bound on run time", NOT_RECORDED,
                         unusable ? unusable
                                  : "Memory traffic was not recorded: record with a counter.");
    program->has_forecast = has_traffic(program) && !(program->task && program->task->accelerator);
    return want_measured_budgets(dossier, program, error);
}

bool compute_traffic(struct studied_program *program, struct rtfit_error *error)
{
    /* The picture is of the runs as recorded, and a forecast lengthens them by contention. */
    if (has_traffic(program))
        traffic_profile_make(&program->workload, &program->profile);
    return !program->has_forecast ||
           forecast_make(&program->workload, &program->request, &program->forecast, error);
}

void judge_traffic(struct dossier *dossier, const struct studied_program *program)
{
    const char *caveat = verdict_caveat(&program->workload.source);

    if (!has_traffic(program))
        return;
    if (*caveat)
        dossier_remark(dossier, REMARK_WARNING, program->name, "%s", caveat + 1);
    dossier_remark(dossier, REMARK_ASSUMPTION, program->name,
                   "bounds hold for the inputs and the speeds that were recorded");
    if (!program->has_forecast)
        return;
    warn_of_forecast(&program->forecast);
    if (!forecast_margin_is_sound(&program->forecast))
        dossier_remark(dossier, REMARK_WARNING, program->name,
                       "the margin is the runs' spread, which says little with fewer than %d",
                       MIN_RUNS_FOR_MARGIN);
    if (program->request.deadline_ns > 0)
        judge_deadline(dossier, program);
}

bool study_kernels(struct dossier *dossier, struct studied_program *program,
                   struct rtfit_error *error)
{
    uint64_t uncounted = 0;

    for (size_t i = 0; i < program->recordings.count; i++) {
        struct recording *recording = program->recordings.items[i];

        for (size_t run = 0; run < recording_run_count(recording); run++) {
            uint64_t id = recording_run(recording, run)->id;

            if (!recording_tally_kernels(recording, id, &program->kernels, error) ||
                !recording_tally_buffers(recording, id, &program->buffers, error))
                return false;
        }
    }
    tallies_keep_largest(&program->kernels);
    tallies_keep_largest(&program->buffers);
    for (size_t i = 0; i < program->kernels.count; i++)
        uncounted += program->kernels.items[i].uncounted_launches > 0;
    if (uncounted > 0)
        dossier_remark(dossier, REMARK_MISSING, program->name,
                       "accesses of %s kernel%s were not counted, so the traffic is too low",
                       format_count(uncounted).text, plural(uncounted));
    return true;
}
