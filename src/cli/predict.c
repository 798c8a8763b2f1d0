#include "report/predict.h"
#include "cli/commands.h"
#include "cli/traffic_options.h"

struct settings {
    struct forecast_settings forecast;
    bool json;
};

static const struct command_option options[] = {
    PREDICT_OPTIONS(struct settings),
    {"json", 0, NULL, option_flag, offsetof(struct settings, json), "print one JSON object"},
    {0},
};

static int predict(const struct command *command, int argc, char **argv)
{
    struct settings settings = {forecast_defaults()};
    struct workload workload = {0};
    struct forecast forecast;
    struct operands files;
    struct rtfit_error error;
    bool ok = command_parse(command, argc, argv, &settings, &files, &error) &&
              load_forecast_inputs(&settings.forecast, files.items, files.count, &workload, NULL,
                                   &error) &&
              forecast_make(&workload, &settings.forecast.request, &forecast, &error);

    if (ok)
        warn_of_forecast(&forecast);
    ok = ok && report_forecast(&forecast, settings.json, stdout, &error);
    workload_release(&workload);
    if (!ok)
        return command_failed(command, &error);
    return forecast_holds(&forecast) ? STATUS_HOLDS : STATUS_VIOLATED;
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
