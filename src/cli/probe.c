/* rtfit probe: infers an allocator's rules, and writes them as a model. */
#include "report/probe.h"

#include <libgen.h>
#include <limits.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/option_types.h"
#include "memory/model_file.h"
#include "target/probe/probe.h"

struct settings {
    const char *subject;
    const char *output;
    struct probe_limits limits;
    bool json;
};

static const struct command_option options[] = {
    {"output", 'o', "FILE", option_text, offsetof(struct settings, output),
     "where to write the model"},
    {"memory-cap", 0, "SIZE", option_bytes, offsetof(struct settings, limits.cap_bytes),
     "the most that the allocator may take (default 512MiB)"},
    {"timeout", 0, "TIME", option_duration, offsetof(struct settings, limits.timeout_ns),
     "the longest that its start, or one call, may take (default 20s)"},
    {"json", 0, NULL, option_flag, offsetof(struct settings, json), "print JSON"},
    {0},
};

/* Asked first, so that minutes of probing are not lost to a mistyped folder. */
static bool check_output(const char *path, struct rtfit_error *error)
{
    char folder[PATH_MAX];

    text_copy(folder, sizeof(folder), path);
    return access(path, W_OK) == 0 || access(dirname(folder), W_OK) == 0 ||
           FAIL_ERRNO(error, "cannot write %s", path);
}

static bool parse(const struct command *command, int argc, char **argv, struct settings *settings,
                  struct rtfit_error *error)
{
    struct operands operands;

    if (!command_parse(command, argc, argv, settings, &operands, error))
        return false;
    if (operands.count != 1 || operands.program)
        return FAIL(error, "give one subject; 'rtfit probe --help' lists them");
    settings->subject = operands.items[0];
    if (!settings->output)
        return FAIL(error, "say where to write the model, with -o FILE");
    return check_output(settings->output, error);
}

static int run(const struct command *command, int argc, char **argv)
{
    struct settings settings = {.limits = {PROBE_DEFAULT_CAP_BYTES, PROBE_DEFAULT_TIMEOUT_NS}};
    struct inference inference;
    struct rtfit_error error;

    if (!parse(command, argc, argv, &settings, &error) ||
        !probe_subject(settings.subject, &settings.limits, &inference, &error) ||
        !model_save(&inference.model, settings.output, &error))
        return command_failed(command, &error);
    if (!settings.json)
        probe_print_text(&inference, settings.output, stdout);
    else if (!probe_print_json(&inference, settings.output, stdout, &error))
        return command_failed(command, &error);
    return STATUS_HOLDS;
}

const struct command probe_command = {
    .name = "probe",
    .summary = "Infer an allocator's rules, and write them as a model",
    .usage = "SUBJECT -o FILE [OPTION]...",
    .example = "rtfit probe cuda -o my-board.yaml",
    .details =
        "SUBJECT is cuda, cuda-pinned, cuda-managed, cuda-async, opencl or vulkan, each with an "
        "optional :DEVICE number; or malloc, malloc:LIBRARY or plugin:PATH. The model is tested on "
        "traces that it was not inferred from, and footprint takes it with --allocator.",
    .manual = "probe.md",
    .choices = "cuda cuda-pinned cuda-managed cuda-async opencl vulkan malloc",
    .options = options,
    .run = run,
};
