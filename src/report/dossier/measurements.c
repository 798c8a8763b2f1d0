#include "report/dossier/measurements.h"

#include <stdlib.h>
#include <string.h>

#include "report/verify.h"

enum presence {
    /* It is a number, and for the second not 0. */
    NEEDED,
    POSITIVE,
    NULLABLE,
};

struct figure {
    const char *key;
    uint64_t *value;
    enum presence presence;
};

static bool read_figures(const json_t *object, const struct figure *figures, size_t count,
                         struct rtfit_error *error)
{
    for (const struct figure *figure = figures; figure < figures + count; figure++) {
        const json_t *value = json_object_get(object, figure->key);
        json_int_t least = figure->presence == POSITIVE;

        if (json_is_null(value) && figure->presence == NULLABLE)
            *figure->value = NOT_RECORDED;
        else if (json_is_integer(value) && json_integer_value(value) >= least)
            *figure->value = (uint64_t)json_integer_value(value);
        else
            return FAIL(error, "'%s' is missing, or is no whole number from %d up", figure->key,
                        (int)least);
    }
    return true;
}

static bool read_budget(const json_t *object, struct measurements *file, struct rtfit_error *error)
{
    struct measured_budget budget = {0};
    const struct figure predicted[] = {
        {"budget_events", &budget.predicted.budget_events, POSITIVE},
        {"period_ns", &file->period_ns, POSITIVE},
        {"typical_ns", &budget.predicted.typical_ns},
        {"worst_run_ns", &budget.predicted.worst_run_ns},
        {"bound_ns", &budget.predicted.bound_ns},
        {"envelope_ns", &budget.predicted.envelope_ns},
    };
    const struct figure measured[] = {
        {"run_count", &budget.runs, POSITIVE},
        {"median_ns", &budget.median_ns},
        {"longest_ns", &budget.longest_ns},
        {"runs_over_bound", &budget.over_bound},
    };

    return read_figures(object, predicted, COUNT_OF(predicted), error) &&
           read_figures(json_object_get(object, "measured"), measured, COUNT_OF(measured), error) &&
           ARRAY_PUSH(&file->budgets, budget, error);
}

static bool read_task(const json_t *object, struct measurements *file, struct rtfit_error *error)
{
    struct measured_task task = {json_string_value(json_object_get(object, "name"))};
    const struct figure figures[] = {
        {"job_count", &task.jobs},
        {"median_ns", &task.median_ns, NULLABLE},
        {"longest_ns", &task.longest_ns, NULLABLE},
        {"deadline_ns", &task.deadline_ns, POSITIVE},
        {"deadline_misses", &task.misses},
        {"jobs_over_envelope", &task.outside_envelope, NULLABLE},
    };

    return (task.name || FAIL(error, "a task has no 'name'")) &&
           read_figures(object, figures, COUNT_OF(figures), error) &&
           ARRAY_PUSH(&file->tasks, task, error);
}

static bool read_root(struct measurements *file, struct rtfit_error *error)
{
    const json_t *version = json_object_get(file->root, VERIFY_FORMAT_KEY);
    const char *method = json_string_value(json_object_get(file->root, "method"));
    const json_t *holds = json_object_get(file->root, "holds");
    const json_t *tasks = json_object_get(file->root, "tasks");
    const json_t *items = tasks ? tasks : json_object_get(file->root, "predictions");
    const struct figure figures[] = {
        {"event_bytes", &file->event_bytes, POSITIVE},
        {"write_budget_events", &file->write_budget_events, NULLABLE},
        {"run_count", &file->run_count},
        {"isolated_ns", &file->isolated_ns},
        {"read_events", &file->read_events},
    };

    if (version && json_integer_value(version) != VERIFY_FORMAT_VERSION)
        return FAIL(error, "its format is not version %d; use a newer rtfit",
                    VERIFY_FORMAT_VERSION);
    if (!json_is_boolean(holds) || json_array_size(items) == 0)
        return FAIL(error, "it has no measurements, or no 'holds'");
    file->warnings = json_object_get(file->root, "warnings");
    file->unregulated = method && strcmp(method, "none") == 0;
    file->holds = json_is_true(holds);
    file->emulated = json_is_true(json_object_get(file->root, "emulated"));
    for (size_t i = 0; i < json_array_size(items); i++) {
        if (!(tasks ? read_task : read_budget)(json_array_get(items, i), file, error))
            return false;
    }
    return tasks || read_figures(file->root, figures, COUNT_OF(figures), error);
}

bool measurements_recognise(const char *text)
{
    return text[strspn(text, " \t\n")] == '{' &&
           (strstr(text, "\"" VERIFY_FORMAT_KEY "\"") || strstr(text, "\"runs_over_bound\""));
}

bool measurements_read(const char *path, const char *text, struct measurements *measurements,
                       struct rtfit_error *error)
{
    json_error_t fault;

    *measurements = (struct measurements){path, json_loads(text, JSON_REJECT_DUPLICATES, &fault)};
    if (!measurements->root)
        return FAIL(error, "%s:%d: verify's results are damaged: %s", path, fault.line, fault.text);
    return read_root(measurements, error) ||
           FAIL_AT(error, "%s cannot be read as verify's results", path);
}

void measurements_release(struct measurements *measurements)
{
    json_decref(measurements->root);
    free(measurements->budgets.items);
    free(measurements->tasks.items);
}
