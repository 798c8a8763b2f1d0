#include "report/predict.h"
#include "cli/commands.h"
#include "cli/traffic_options.h"

struct settings {
    struct forecast_settings forecast;
    bool json;
};

static bool option_basis(const char *text, void *field, struct rtfit_error *error)
{
    return basis_parse(text, field, error);
}

static const struct command_option options[] = {
    {"deadline", 0, "TIME", option_duration,
     offsetof(struct settings, forecast.request.deadline_ns),
     "find the smallest budget that meets it; exit 1 if it is missed"},
    {"basis", 0, "FIGURE", option_basis, offsetof(struct settings, forecast.request.basis),
     "what must meet the deadline: bound (default) or envelope", "bound envelope"},
    FORECAST_OPTIONS(struct settings),
    {"clock", 0, "RATE", option_frequency, offsetof(struct settings, forecast.import.clock_hz),
     "the rate of an E-WarP file's cpu_cycles, like 1GHz"},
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
