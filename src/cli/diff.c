/* rtfit diff: what grew between two recordings, as a gate where a threshold is given. */
#include "report/diff/diff.h"
#include "cli/commands.h"
#include "cli/memory_options.h"
#include "cli/traffic_options.h"

#define DEFAULT_PLACES 5

struct settings {
    struct forecast_settings forecast;
    struct footprint_request footprint;
    struct option_list allocators;
    struct diff_request request;
    bool json;
};

static bool option_thresholds(const char *text, void *field, struct rtfit_error *error)
{
    return thresholds_parse(text, field, error);
}

#define AT(member) offsetof(struct settings, member)

static const struct command_option options[] = {
    {"threshold", 0, "[WHAT=]PERCENT", option_thresholds, AT(request.thresholds),
     "exit 1 on more growth, of everything or of footprint, traffic or bound"},
    {"ignore-spread", 0, NULL, option_flag, AT(request.ignore_spread),
     "fail on growth that is within the runs' spread too"},
    {"places", 0, "COUNT", option_count, AT(request.max_places),
     "how many places of each kind to list (default 5)"},
    FORECAST_OPTIONS(struct settings),
    CLOCK_OPTION(struct settings),
    MODEL_OPTIONS(struct settings),
    {"json", 0, NULL, option_flag, AT(json), "print one JSON object"},
    {0},
};

static bool complete_request(struct settings *settings, const struct operands *files,
                             struct rtfit_error *error)
{
    struct diff_request *request = &settings->request;

    if (files->count != SIDES)
        return FAIL(error, "give two recordings, the old one and then the new");
    request->paths[OLD] = files->items[OLD];
    request->paths[NEW] = files->items[NEW];
    request->forecast = settings->forecast;
    request->footprint = settings->footprint;
    request->footprint.model_names = settings->allocators.items;
    request->footprint.model_count = settings->allocators.count;
    return settings->allocators.count <= 1 || FAIL(error, "give one --allocator, for both");
}

static int run(const struct command *command, int argc, char **argv)
{
    struct settings settings = {
        forecast_defaults(),
        footprint_defaults(),
        .request.thresholds = {NOT_RECORDED, {NOT_RECORDED, NOT_RECORDED, NOT_RECORDED}},
        .request.max_places = DEFAULT_PLACES,
    };
    struct diff diff = {0};
    struct operands files;
    struct rtfit_error error;
    bool ok = command_parse(command, argc, argv, &settings, &files, &error) &&
              complete_request(&settings, &files, &error) &&
              diff_make(&settings.request, &diff, &error) &&
              (settings.json ? diff_print_json : diff_print_text)(&diff, stdout, &error);
    int status = diff.standing > STANDING_HOLDS ? STATUS_VIOLATED : STATUS_HOLDS;

    diff_release(&diff);
    return ok ? status : command_failed(command, &error);
}

const struct command diff_command = {
    .name = "diff",
    .summary = "Say what grew between two recordings, and where",
    .usage = "OLD NEW [--threshold PERCENT] [OPTION]...",
    .example = "rtfit diff main.rtfit branch.rtfit --threshold 5% --threshold bound=15%",
    .details =
        "Compares the footprint, the traffic and the bound, and names the call sites, kernels, "
        "buffers and stretches of time that grew. With a threshold the status is 1 when a "
        "figure grew by more than that and by more than the runs' spread, or when evidence "
        "for it is missing.",
    .manual = "diff.md",
    .options = options,
    .run = run,
};
