/* A plan's deadlines, saturation and memory limit, as requirements. */
#include "report/dossier/assembly.h"

#include <stdio.h>
#include <string.h>

#include "bandwidth/envelope.h"
#include "base/shipped.h"

void task_forecast_request(const struct plan *plan, const struct plan_task *task,
                           struct forecast_request *request)
{
    const struct plan_cpu *cpu = task->cpus.count ? plan_find_cpu(plan, task->cpus.items[0]) : NULL;

    *request = (struct forecast_request){
        .period_ns = plan->period_ns, .basis = plan->basis, .margin_ppm = plan->margin_ppm};
    request->board.line_bytes = plan->event_bytes;
    request->board.contention_latency_ns = max_recorded(plan->contention_latency_ns, 0);
    request->board.has_overhead = plan->overhead.time_ns != NOT_RECORDED;
    request->board.overhead = plan->overhead;
    if (!cpu)
        return;
    request->budgets = (struct budget_list){{{cpu->budget_events, true}}, 1};
    if (cpu->write_budget_events != NOT_RECORDED)
        request->write_budget = (struct budget){cpu->write_budget_events, true};
}

void task_footprint_request(const struct plan_task *task, struct footprint_request *request)
{
    char shipped[128];

    snprintf(shipped, sizeof(shipped), "allocators/%s.yaml",
             task->allocator ? task->allocator : "");
    request->model_names = task->allocator_file ? &task->allocator_file : &task->allocator;
    request->model_count = task->allocator_file || shipped_text(shipped);
    request->context_bytes = task->context_bytes;
}

static bool is_about(const struct plan_violation *violation, const struct requirement *requirement)
{
    if (strcmp(constraint_kind_names[violation->kind], requirement->kind) != 0)
        return false;
    return violation->kind != CONSTRAINT_DEADLINE ||
           (violation->task && strcmp(violation->task, requirement->subject) == 0);
}

static const char *with_violation(struct dossier *dossier, const char *text,
                                  const struct plan_violation *violation)
{
    text = dossier_text(dossier, "%s%s%s", text, *text ? " " : "", violation->problem);
    for (size_t i = 0; i < violation->cures.count; i++)
        text =
            dossier_text(dossier, "%s %s %s", text, i ? "Or:" : "Cure:", violation->cures.items[i]);
    return text;
}

static void require_of_plan(struct dossier *dossier, struct requirement requirement)
{
    const struct plan *plan = dossier->plan;

    requirement.standing = STANDING_HOLDS;
    requirement.detail = "";
    for (size_t i = 0; i < plan->violations.count; i++) {
        const struct plan_violation *violation = &plan->violations.items[i];

        if (is_about(violation, &requirement)) {
            requirement.standing = STANDING_VIOLATED;
            requirement.detail = with_violation(dossier, requirement.detail, violation);
        }
    }
    dossier_require(dossier, requirement);
}

static void require_evidence(struct dossier *dossier, const char *subject, const char *detail)
{
    dossier_require(dossier,
                    (struct requirement){"evidence", subject, "Evidence for the plan",
                                         MEASURE_COUNT, NOT_RECORDED, NOT_RECORDED,
                                         STANDING_NOT_SHOWN, EVIDENCE_NONE, false, detail});
}

static void judge_task(struct dossier *dossier, const struct studied_program *program)
{
    const struct plan_task *task = program->task;
    bool emulated =
        has_traffic(program) ? program->workload.source.emulated : dossier->plan->emulated;

    require_of_plan(dossier,
                    (struct requirement){"deadline", program->name, "Response time", MEASURE_NS,
                                         task->response_ns, task->deadline_ns,
                                         .evidence = task->evidence, .emulated = emulated});
}

/* Recordings that take more than the plan allows for are not those that it was made from. */
static bool outgrew_plan(const struct studied_program *program)
{
    const struct plan_task *task = program->task;

    for (size_t i = 0; program->has_forecast && i < program->workload.runs.count; i++) {
        if (last_sample(&program->workload.runs.items[i])->reads > task->most_reads)
            return true;
    }
    return (program->has_forecast && program->request.budgets.count > 0 &&
            program->forecast.predictions[0].typical_ns > task->alone_ns) ||
           (program->has_footprint && max_recorded(program->footprint.estimates[0].requested_bytes,
                                                   0) > task->footprint_bytes);
}

static void compare_with_plan(struct dossier *dossier, const struct studied_program *program)
{
    const struct plan_task *task = program->task;
    const struct estimate *estimate = program->footprint.estimates;

    if (outgrew_plan(program))
        require_evidence(dossier, program->name,
                         "Its recordings take more than the plan allows for, so they have changed "
                         "since it was made: plan again.");
    if (program->has_footprint && task->footprint_bytes != NOT_RECORDED &&
        estimate->counted_bytes != task->footprint_bytes)
        dossier_remark(dossier, REMARK_WARNING, program->name,
                       "the plan counts %s for it, and the total of its recordings under %s is %s: "
                       "the system file gave a figure, or the recordings changed",
                       format_bytes(task->footprint_bytes).text, estimate->model.name,
                       format_bytes(estimate->total_bytes).text);
}

void judge_plan(struct dossier *dossier)
{
    const struct plan *plan = dossier->plan;

    for (size_t i = 0; i < dossier->programs.count; i++)
        judge_task(dossier, dossier->programs.items[i]);
    require_of_plan(
        dossier, (struct requirement){"dram", SYSTEM_SUBJECT, "DRAM utilisation", MEASURE_PPM,
                                      plan->utilization_ppm, plan->saturation_ppm,
                                      .evidence = dram_evidence(plan), .emulated = plan->emulated});
    if (plan->memory_limit_bytes != NOT_RECORDED)
        require_of_plan(dossier, (struct requirement){"memory", SYSTEM_SUBJECT,
                                                      "Sum of the footprints", MEASURE_BYTES,
                                                      plan->memory_bytes, plan->memory_limit_bytes,
                                                      .evidence = plan->memory_bytes == NOT_RECORDED
                                                                      ? EVIDENCE_NONE
                                                                      : EVIDENCE_MODELLED});
    for (size_t i = 0; i < plan->violations.count; i++) {
        const struct plan_violation *violation = &plan->violations.items[i];

        if (violation->kind == CONSTRAINT_EVIDENCE)
            require_evidence(dossier, violation->task ? violation->task : SYSTEM_SUBJECT,
                             with_violation(dossier, "", violation));
    }
    for (size_t i = 0; i < dossier->programs.count; i++)
        compare_with_plan(dossier, dossier->programs.items[i]);
    if (!plan->holds && dossier->standing == STANDING_HOLDS)
        require_evidence(dossier, SYSTEM_SUBJECT, "The plan says that it does not hold.");
    for (size_t i = 0; i < plan->assumptions.count; i++)
        dossier_remark(dossier, REMARK_ASSUMPTION, SYSTEM_SUBJECT, "%s",
                       plan->assumptions.items[i]);
}
