#include "report/verify.h"
#include "cli/commands.h"
#include "cli/traffic_options.h"
#include "report/predict.h"
#include "target/interrupt.h"

struct settings {
    struct forecast_settings forecast;
    uint64_t runs;
    uint64_t warmup_runs;
    const char *cpus;
    bool json;
};

static const struct command_option options[] = {
    {"runs", 'n', "COUNT", option_positive_count, offsetof(struct settings, runs),
     "runs under each budget (default 3)"},
    {"warmup", 0, "COUNT", option_count, offsetof(struct settings, warmup_runs),
     "runs before those, with no limit (default 1)"},
    {"cpu", 0, "LIST", option_text, offsetof(struct settings, cpus),
     "the CPUs to run on (default: those recorded)"},
    FORECAST_OPTIONS(struct settings),
    {"json", 0, NULL, option_flag, offsetof(struct settings, json), "print one JSON object"},
    {0},
};

static bool measure(const struct settings *settings, const struct recording *recording,
                    char *const *program, struct verify_result *result, struct rtfit_error *error)
{
    const struct forecast *forecast = result->forecast;
    struct verifier verifier;
    bool ok =
        verifier_init(&verifier, recording, program, settings->cpus, &forecast->terms, error) &&
        interrupts_catch(error);

    verifier.measures_jobs = forecast->workload->job_count > 0;
    warn_of_forecast(forecast);
    for (uint64_t i = 0; ok && i < settings->warmup_runs; i++)
        ok = verifier_warm_up(&verifier, error);
    for (size_t i = 0; ok && i < forecast->prediction_count; i++) {
        result->verifications[i] = (struct verification){forecast->predictions[i], settings->runs};
        ok = verifier_measure(&verifier, &result->verifications[i], error);
    }
    result->method = verifier.setup.method;
    verifier_release(&verifier);
    return ok;
}

static int verify(const struct command *command, int argc, char **argv)
{
    struct settings settings = {forecast_defaults(), .runs = 3, .warmup_runs = 1};
    struct recording *recording = NULL;
    struct workload workload = {0};
    struct forecast forecast;
    struct verify_result result = {&forecast};
    struct operands files;
    struct rtfit_error error;
    bool ok = command_parse(command, argc, argv, &settings, &files, &error) &&
              (settings.forecast.request.budgets.count > 0 ||
               FAIL(&error, "give the budget to verify, like --budget 200MiB/s")) &&
              load_forecast_inputs(&settings.forecast, files.items, files.count, &workload,
                                   &recording, &error) &&
              forecast_make(&workload, &settings.forecast.request, &forecast, &error) &&
              measure(&settings, recording, files.program, &result, &error) &&
              report_verification(&result, settings.json, stdout, &error);

    recording_close(recording);
    workload_release(&workload);
    if (interrupt_signal())
        return STATUS_SIGNALLED + interrupt_signal();
    if (!ok)
        return command_failed(command, &error);
    return verify_violations(&result) == 0 ? STATUS_HOLDS : STATUS_VIOLATED;
}

const struct command verify_command = {
    .name = "verify",
    .summary = "Run a recorded program under a budget, and check the prediction",
    .usage = "FILE... --budget BUDGET [-n RUNS] [OPTION]... [-- COMMAND...]",
    .example = "rtfit verify app.rtfit --budget 200MiB/s -n 10",
    .details = "Shows measured beside predicted times, and exits with 1 if a run took longer than "
               "its bound. The command is the recorded one, unless another follows --.",
    .manual = "predict.md",
    .options = options,
    .takes_program = true,
    .run = verify,
};
