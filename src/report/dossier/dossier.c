#include "report/dossier/assembly.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/parallel.h"

static const char *keep_text(struct dossier *dossier, const char *format, va_list arguments)
{
    struct rtfit_error error;
    char *text;

    if (vasprintf(&text, format, arguments) < 0) {
        dossier->out_of_memory = true;
        return "";
    }
    bool kept = word_list_add(&dossier->texts, &error, "%s", text);

    free(text);
    dossier->out_of_memory |= !kept;
    return kept ? dossier->texts.items[dossier->texts.count - 1] : "";
}

const char *dossier_text(struct dossier *dossier, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const char *text = keep_text(dossier, format, arguments);

    va_end(arguments);
    return text;
}

void dossier_remark(struct dossier *dossier, enum remark_kind kind, const char *subject,
                    const char *format, ...)
{
    struct rtfit_error error;
    va_list arguments;

    va_start(arguments, format);
    struct remark remark = {kind, subject, keep_text(dossier, format, arguments)};

    va_end(arguments);
    /* A subject's remarks are added together. */
    for (size_t i = dossier->remarks.count; i-- > 0;) {
        if (dossier->remarks.items[i].subject != subject)
            break;
        if (strcmp(dossier->remarks.items[i].text, remark.text) == 0)
            return;
    }
    dossier->out_of_memory |= !ARRAY_PUSH(&dossier->remarks, remark, &error);
}

void dossier_require(struct dossier *dossier, struct requirement requirement)
{
    struct rtfit_error error;

    if (requirement.figure != NOT_RECORDED && requirement.figure > requirement.limit)
        requirement.standing = STANDING_VIOLATED;
    if (requirement.figure == NOT_RECORDED && requirement.standing < STANDING_NOT_SHOWN)
        requirement.standing = STANDING_NOT_SHOWN;
    if (!requirement.detail)
        requirement.detail = "";
    if (requirement.standing > dossier->standing)
        dossier->standing = requirement.standing;
    dossier->out_of_memory |= !ARRAY_PUSH(&dossier->requirements, requirement, &error);
}

struct studied_program *dossier_add_program(struct dossier *dossier, const char *name,
                                            struct rtfit_error *error)
{
    struct studied_program *program = calloc(1, sizeof(*program));

    if (!(program || FAIL_NO_MEMORY(error)) || !ARRAY_PUSH(&dossier->programs, program, error)) {
        free(program);
        return NULL;
    }
    program->name = dossier_text(dossier, "%s", name);
    return program;
}

struct listening {
    struct dossier *dossier;
    const char *subject;
};

/* Whatever the analyses tell the terminal, the reader of the report is told too. */
static void keep_logged(enum log_level level, const char *message, void *context)
{
    const struct listening *listening = context;

    dossier_remark(listening->dossier, level == LOG_WARNING ? REMARK_WARNING : REMARK_ASSUMPTION,
                   listening->subject, "%s", message);
}

static bool compute(size_t task, void *program, struct rtfit_error *error)
{
    return task == 0 ? compute_traffic(program, error) : compute_memory(program, error);
}

static bool study(struct dossier *dossier, const struct dossier_request *request,
                  struct studied_program *program, struct rtfit_error *error)
{
    if (!prepare_traffic(dossier, request, program, error) ||
        !prepare_memory(dossier, request, program, error) ||
        !parallel_each(2, has_traffic(program), compute, program, error))
        return false;
    judge_traffic(dossier, program);
    judge_memory(dossier, program);
    return study_kernels(dossier, program, error);
}

bool dossier_make(const struct dossier_request *request, struct dossier *dossier,
                  struct rtfit_error *error)
{
    struct listening listening = {dossier, "files"};

    *dossier = (struct dossier){0};
    log_set_listener(keep_logged, &listening);
    bool ok = dossier_open_files(dossier, request, error);

    for (size_t i = 0; ok && i < dossier->programs.count; i++) {
        struct studied_program *program = dossier->programs.items[i];

        listening.subject = program->name;
        ok = study(dossier, request, program, error);
    }
    log_set_listener(NULL, NULL);
    if (ok && dossier->plan)
        judge_plan(dossier);
    return ok && judge_measurements(dossier, error) &&
           (!dossier->out_of_memory || FAIL_NO_MEMORY(error));
}

static void release_program(struct studied_program *program)
{
    if (program->has_footprint)
        footprint_release(&program->footprint);
    for (size_t i = 0; i < program->recordings.count; i++)
        recording_close(program->recordings.items[i]);
    free(program->recordings.items);
    free(program->traced.items);
    workload_release(&program->workload);
    budget_curve_release(&program->curve);
    free(program->measured.items);
    free(program->timeline.columns);
    tallies_release(&program->kernels);
    tallies_release(&program->buffers);
    free(program);
}

void dossier_release(struct dossier *dossier)
{
    for (size_t i = 0; i < dossier->programs.count; i++)
        release_program(dossier->programs.items[i]);
    for (size_t i = 0; i < dossier->measurements.count; i++)
        measurements_release(&dossier->measurements.items[i]);
    if (dossier->plan)
        plan_release(dossier->plan);
    free(dossier->plan);
    free(dossier->programs.items);
    free(dossier->measurements.items);
    free(dossier->requirements.items);
    free(dossier->remarks.items);
    word_list_release(&dossier->texts);
    *dossier = (struct dossier){0};
}
