#include "report/verify.h"

#include <libgen.h>
#include <unistd.h>

#include "base/file_draft.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/traffic_options.h"
#include "plan/plan_file.h"
#include "report/predict.h"
#include "report/trial.h"
#include "target/interrupt.h"

#define DEFAULT_RUNS 3

struct settings {
    struct forecast_settings forecast;
    /* Its counts of runs are for both forms. */
    struct trial_options trial;
    const char *cpus;
    const char *output_path;
    bool json;
    /* Those given so far, which a saved result must keep. NULL once memory has run out. */
    json_t *warnings;
};

static const struct command_option options[] = {
    {"runs", 'n', "COUNT", option_positive_count, offsetof(struct settings, trial.runs),
     "runs under each budget (default 3), or of a plan (default 1)"},
    {"warmup", 0, "COUNT", option_count, offsetof(struct settings, trial.warmup_runs),
     "runs before those, with no limit (default 1)"},
    {"cpu", 0, "LIST", option_text, offsetof(struct settings, cpus),
     "the CPUs to run on (default: those recorded)"},
    FORECAST_OPTIONS(struct settings),
    {"duration", 0, "TIME", option_duration, offsetof(struct settings, trial.duration_ns),
     "release a plan's jobs for this long (default: until its programs end)"},
    {"no-budgets", 0, NULL, option_flag, offsetof(struct settings, trial.no_budgets),
     "run a plan's tasks with no budget or gate, for comparison"},
    {"no-best-effort", 0, NULL, option_flag, offsetof(struct settings, trial.no_best_effort),
     "do not start a plan's best-effort command"},
    {"state", 0, "DIR", option_text, offsetof(struct settings, trial.state_folder),
     "the folder that 'rtfit apply' was given, if any"},
    {"output", 'o', "FILE", option_text, offsetof(struct settings, output_path),
     "also save the result as JSON, for 'rtfit report'"},
    {"json", 0, NULL, option_flag, offsetof(struct settings, json), "print one JSON object"},
    {0},
};

static bool measure(const struct settings *settings, const struct recording *recording,
                    char *const *program, struct verify_result *result, struct rtfit_error *error)
{
    const struct forecast *forecast = result->forecast;
    uint64_t runs = settings->trial.runs > 0 ? settings->trial.runs : DEFAULT_RUNS;
    struct verifier verifier;
    bool ok =
        verifier_init(&verifier, recording, program, settings->cpus, &forecast->terms, error) &&
        interrupts_catch(error);

    verifier.measures_jobs = forecast->workload->job_count > 0;
    warn_of_forecast(forecast);
    for (uint64_t i = 0; ok && i < settings->trial.warmup_runs; i++)
        ok = verifier_warm_up(&verifier, error);
    for (size_t i = 0; ok && i < forecast->prediction_count; i++) {
        result->verifications[i] = (struct verification){forecast->predictions[i], runs};
        ok = verifier_measure(&verifier, &result->verifications[i], error);
    }
    result->method = verifier.setup.method;
    verifier_release(&verifier);
    return ok;
}

static void keep_warning(enum log_level level, const char *message, void *context)
{
    struct settings *settings = context;

    if (level == LOG_WARNING)
        settings->warnings = json_with(settings->warnings, json_text(message));
}

/* Prints the result if JSON was asked for, and saves it if a file was. It takes `result`. */
static bool present_json(const struct settings *settings, json_t *result, struct rtfit_error *error)
{
    struct file_draft draft;
    bool ok =
        (json_object_set(result, "warnings", settings->warnings) == 0 || FAIL_NO_MEMORY(error)) &&
        (!settings->json || json_print(json_incref(result), stdout, error));

    if (ok && settings->output_path)
        ok = file_draft_begin(&draft, error) &&
             file_draft_end(
                 &draft,
                 json_print(json_incref(result), draft.out, error) ? settings->output_path : NULL,
                 error);
    json_decref(result);
    return ok;
}

static bool verify_budgets(struct settings *settings, const struct operands *files, bool *holds,
                           struct rtfit_error *error)
{
    const struct trial_options *trial = &settings->trial;
    struct recording *recording = NULL;
    struct workload workload = {0};
    struct forecast forecast;
    struct verify_result result = {&forecast};

    if (trial->duration_ns > 0 || trial->no_budgets || trial->no_best_effort || trial->state_folder)
        return FAIL(error, "--duration, --no-budgets, --no-best-effort and --state are for a plan; "
                           "leave them out, or give a plan's file");
    if (settings->forecast.request.budgets.count == 0)
        return FAIL(error, "give the budget to verify, like --budget 200MiB/s, or a file from "
                           "'rtfit plan -o'");
    bool ok = load_forecast_inputs(&settings->forecast, files->items, files->count, &workload,
                                   &recording, error) &&
              forecast_make(&workload, &settings->forecast.request, &forecast, error) &&
              measure(settings, recording, files->program, &result, error) &&
              (settings->json || print_verification(&result, stdout, error)) &&
              present_json(settings, json_verification(&result), error);

    *holds = ok && verify_violations(&result) == 0;
    recording_close(recording);
    workload_release(&workload);
    return ok;
}

static bool overrides_plan(const struct settings *settings, const struct operands *files)
{
    const struct forecast_settings *given = &settings->forecast;
    const struct forecast_request *request = &given->request;

    return files->count > 1 || files->program || settings->cpus || request->budgets.count > 0 ||
           request->write_budget.amount > 0 || request->period_ns != NOT_RECORDED ||
           request->margin_ppm != NOT_RECORDED || given->whole_runs || given->board_path ||
           given->import.event || given->import.write_event || given->import.event_bytes > 0;
}

static bool verify_plan(struct settings *settings, const struct operands *files, bool *holds,
                        struct rtfit_error *error)
{
    struct plan plan = plan_empty();
    struct trial_outcome outcome = {0};

    if (overrides_plan(settings, files))
        return FAIL(error,
                    "%s is a plan, which has its own programs, CPUs, budgets and events; give it "
                    "alone, and change those in the system file",
                    files->items[0]);
    settings->trial.runs = max_u64(settings->trial.runs, 1);
    bool ok = plan_load(files->items[0], &plan, error) && interrupts_catch(error) &&
              trial_run(&plan, &settings->trial, &outcome, error);

    if (ok)
        warn_of_trial(&outcome);
    ok = ok && (settings->json || print_trial(&outcome, stdout, error)) &&
         present_json(settings, json_trial(&outcome), error);
    *holds = ok && trial_deadline_misses(&outcome) == 0;
    trial_outcome_release(&outcome);
    plan_release(&plan);
    return ok;
}

/* Before the runs, which may be long, and which leave the working directory for the recorded one.
 */
static bool settle_output(struct settings *settings, const struct operands *files,
                          char path[PATH_MAX], struct rtfit_error *error)
{
    const char *given = settings->output_path;
    char folder[PATH_MAX] = "";

    if (!given)
        return true;
    for (size_t i = 0; i < files->count; i++) {
        if (file_is_same(given, files->items[i]))
            return FAIL(error, "%s is an input, which -o would replace; name another file", given);
    }
    if ((*given != '/' && !getcwd(folder, sizeof(folder))) ||
        snprintf(path, PATH_MAX, "%s/%s", folder, given) >= PATH_MAX)
        return FAIL(error, "cannot write %s; give a shorter, absolute path", given);
    settings->output_path = path + (*given == '/');
    text_copy(folder, sizeof(folder), path);
    return access(path, W_OK) == 0 || access(dirname(folder), W_OK) == 0 ||
           FAIL_ERRNO(error, "cannot write %s", given);
}

static int verify(const struct command *command, int argc, char **argv)
{
    struct settings settings = {forecast_defaults(), .trial = {.warmup_runs = 1}};
    uint64_t *period_ns = &settings.forecast.request.period_ns;
    struct operands files;
    struct rtfit_error error;
    char output_path[PATH_MAX];
    bool holds = false;

    *period_ns = NOT_RECORDED;
    if (!command_parse(command, argc, argv, &settings, &files, &error) ||
        !settle_output(&settings, &files, output_path, &error))
        return command_failed(command, &error);
    bool is_plan = files.count > 0 && plan_recognise(files.items[0]);

    if (!is_plan && *period_ns == NOT_RECORDED)
        *period_ns = DEFAULT_PERIOD_NS;
    settings.warnings = json_array();
    log_set_listener(keep_warning, &settings);
    bool ok = (is_plan ? verify_plan : verify_budgets)(&settings, &files, &holds, &error);

    log_set_listener(NULL, NULL);
    json_decref(settings.warnings);
    if (interrupt_signal())
        return STATUS_SIGNALLED + interrupt_signal();
    if (!ok)
        return command_failed(command, &error);
    return holds ? STATUS_HOLDS : STATUS_VIOLATED;
}

const struct command verify_command = {
    .name = "verify",
    .summary = "Run a program under a budget, or a whole plan, and check the prediction",
    .usage = "FILE... --budget BUDGET [-n RUNS] [OPTION]... [-- COMMAND...] | PLAN [OPTION]...",
    .example = "rtfit verify app.rtfit --budget 200MiB/s -n 10",
    .details = "Shows measured beside predicted times, and exits with 1 if a run took longer than "
               "its bound. The command is the recorded one, unless another follows --. "
               "Given a plan, it runs the tasks together, releases their jobs each period, and "
               "exits with 1 if one misses its deadline.",
    .manual = "predict.md",
    .options = options,
    .takes_program = true,
    .run = verify,
};
