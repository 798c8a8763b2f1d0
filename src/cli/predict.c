#include "report/predict.h"
#include "cli/accelerator_options.h"
#include "cli/commands.h"
#include "report/accelerator.h"

struct settings {
    struct forecast_settings forecast;
    struct accelerator_request accelerator;
    bool json;
};

static const struct command_option options[] = {
    PREDICT_OPTIONS(struct settings),
    ACCELERATOR_OPTIONS(struct settings),
    {"json", 0, NULL, option_flag, offsetof(struct settings, json), "print one JSON object"},
    {0},
};

static bool predict_cpu(const struct settings *settings, struct workload *workload, bool *holds,
                        struct rtfit_error *error)
{
    struct forecast forecast;

    if (!forecast_make(workload, &settings->forecast.request, &forecast, error))
        return false;
    warn_of_forecast(&forecast);
    *holds = forecast_holds(&forecast);
    return report_forecast(&forecast, settings->json, stdout, error);
}

static bool predict_accelerator(const struct settings *settings, struct workload *workload,
                                bool *holds, struct rtfit_error *error)
{
    struct accelerator_forecast forecast;

    if (!accelerator_forecast_make(workload, &settings->forecast.request, &settings->accelerator,
                                   &forecast, error))
        return false;
    *holds = forecast_holds(&forecast.base);
    return report_accelerator_forecast(&forecast, settings->json, stdout, error);
}

static int predict(const struct command *command, int argc, char **argv)
{
    struct settings settings = {forecast_defaults()};
    struct workload workload = {0};
    struct operands files;
    struct rtfit_error error;
    bool holds = false;
    bool ok = command_parse(command, argc, argv, &settings, &files, &error) &&
              load_forecast_inputs(&settings.forecast, files.items, files.count, &workload, NULL,
                                   &error) &&
              (accelerator_is_requested(&settings.accelerator)
                   ? predict_accelerator(&settings, &workload, &holds, &error)
                   : predict_cpu(&settings, &workload, &holds, &error));

    workload_release(&workload);
    if (!ok)
        return command_failed(command, &error);
    return holds ? STATUS_HOLDS : STATUS_VIOLATED;
}

const struct command predict_command = {
    .name = "predict",
    .summary = "Predict run time under a memory bandwidth budget",
    .usage = "FILE... [--budget BUDGET]... [--deadline TIME] [OPTION]...",
    .example = "rtfit predict app.rtfit --deadline 80ms",
    .details = "Gives four figures for each budget: typical is an estimate, worst run covers every "
               "recorded run, bound adds a margin and is what a deadline is held against, and "
               "envelope covers every behaviour between the runs. A FILE is a recording, the "
               "output of perf stat -I, or E-WarP's CSV.",
    .manual = "predict.md",
    .options = options,
    .run = predict,
};
