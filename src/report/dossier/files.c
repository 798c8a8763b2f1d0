/* Tells the files apart by their content, and sorts the recordings into programs. */
#include "report/dossier/assembly.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/shell_words.h"
#include "base/text.h"
#include "plan/plan_file.h"

/* Far above any plan or results, and small enough that a long log is not read twice. */
#define MAX_PEEKED_BYTES ((size_t)16 << 20)

/* The text of a file that may be a plan or results, or NULL. A pipe cannot be read twice. */
static char *peek(const char *path)
{
    struct file_contents contents = {0};
    struct rtfit_error ignored;
    struct stat status;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        (size_t)status.st_size > MAX_PEEKED_BYTES ||
        !file_read(path, MAX_PEEKED_BYTES, &contents, &ignored))
        return NULL;
    if (text_normalise(&contents, &ignored))
        return contents.bytes;
    free(contents.bytes);
    return NULL;
}

static bool add_recording(struct studied_program *program, struct recording *recording,
                          struct rtfit_error *error)
{
    if (program && ARRAY_PUSH(&program->recordings, recording, error))
        return true;
    recording_close(recording);
    return false;
}

static bool open_task(struct dossier *dossier, const struct dossier_request *request,
                      const struct plan_task *task, struct rtfit_error *error)
{
    struct studied_program *program = dossier_add_program(dossier, task->name, error);

    if (!program)
        return false;
    program->task = task;
    for (size_t i = 0; i < task->recordings.count; i++) {
        struct recording *recording;

        if (!import_open(task->recordings.items[i], &request->forecast.import, &recording, error) ||
            !add_recording(program, recording, error))
            return FAIL_AT(error, "%s:%zu: task %s", dossier->plan->file, task->line, task->name);
    }
    return true;
}

static bool open_plan(struct dossier *dossier, const struct dossier_request *request,
                      const char *path, struct rtfit_error *error)
{
    if (dossier->plan)
        return FAIL(error, "%s and %s are both plans; report on each by itself",
                    dossier->plan->file, path);
    dossier->plan = calloc(1, sizeof(*dossier->plan));
    if (!dossier->plan)
        return FAIL_NO_MEMORY(error);
    bool ok = plan_load(path, dossier->plan, error);

    for (size_t i = 0; ok && i < dossier->plan->tasks.count; i++)
        ok = open_task(dossier, request, &dossier->plan->tasks.items[i], error);
    return ok;
}

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

/* A program goes by its executable's name. Another tool's file has none, and joins the first. */
static struct studied_program *program_of(struct dossier *dossier, struct recording *recording,
                                          struct rtfit_error *error)
{
    const char *command = recording_text(recording, "command");
    const char *name = file_name(recording_name(recording));
    struct word_list words = {0};

    if (command && shell_words_split(command, &words, error) && words.count > 0)
        name = dossier_text(dossier, "%s", file_name(words.items[0]));
    word_list_release(&words);
    for (size_t i = 0; i < dossier->programs.count; i++) {
        struct studied_program *program = dossier->programs.items[i];

        if (!command || strcmp(program->name, name) == 0)
            return program;
        if (!recording_text(program->recordings.items[0], "command") &&
            strcmp(program->name, file_name(recording_name(program->recordings.items[0]))) == 0) {
            program->name = name;
            return program;
        }
    }
    return dossier_add_program(dossier, name, error);
}

static bool open_measurements(struct dossier *dossier, const char *path, const char *text,
                              struct rtfit_error *error)
{
    return ARRAY_PUSH(&dossier->measurements, (struct measurements){0}, error) &&
           measurements_read(path, text,
                             &dossier->measurements.items[dossier->measurements.count - 1], error);
}

static bool open_recording(struct dossier *dossier, const struct dossier_request *request,
                           const char *path, struct rtfit_error *error)
{
    struct recording *recording;

    if (!import_open(path, &request->forecast.import, &recording, error))
        return false;
    if (!dossier->plan)
        return add_recording(program_of(dossier, recording, error), recording, error);
    recording_close(recording);
    return FAIL(error, "the plan brings its tasks' recordings in; leave %s out", path);
}

/* A requirement that is given twice would leave one of the two unjudged. */
static bool check_plan_is_alone(const struct dossier_request *request, const char *path,
                                struct rtfit_error *error)
{
    const struct forecast_request *forecast = &request->forecast.request;
    const struct footprint_request *footprint = &request->footprint;

    if (forecast->deadline_ns || forecast->budgets.count || forecast->write_budget.amount ||
        forecast->basis != BASIS_BOUND || forecast->margin_ppm != NOT_RECORDED ||
        forecast->period_ns != DEFAULT_PERIOD_NS || request->forecast.board_path ||
        footprint->limit.bytes != NOT_RECORDED || footprint->limit.accept_missing ||
        footprint->model_count || footprint->context_bytes != NOT_RECORDED)
        return FAIL(error,
                    "%s has its own requirements, budgets and models, which no option can change; "
                    "edit the system file and plan again",
                    path);
    return true;
}

bool dossier_open_files(struct dossier *dossier, const struct dossier_request *request,
                        struct rtfit_error *error)
{
    ARRAY_OF(const char *) others = {0};
    bool ok = request->path_count > 0 ||
              FAIL(error, "give a recording or a plan; 'rtfit record' and 'rtfit plan' make them");

    for (size_t i = 0; ok && i < request->path_count; i++) {
        const char *path = request->paths[i];
        char *text = peek(path);

        warn_if_repeated(request->paths, i);
        if (text && measurements_recognise(text))
            ok = open_measurements(dossier, path, text, error);
        else if (text && plan_recognise(path))
            ok = check_plan_is_alone(request, path, error) &&
                 open_plan(dossier, request, path, error);
        else
            ok = ARRAY_PUSH(&others, path, error);
        free(text);
    }
    for (size_t i = 0; ok && i < others.count; i++)
        ok = open_recording(dossier, request, others.items[i], error);
    free(others.items);
    if (ok && dossier->programs.count == 0 &&
        (request->forecast.request.deadline_ns || request->footprint.limit.bytes != NOT_RECORDED))
        return FAIL(error, "--deadline and --limit are judged on recordings; give those too");
    return ok;
}
