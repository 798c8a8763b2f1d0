/* rtfit gpu selftest: whether patched kernels run correctly on this GPU. */
#include "report/gpu_selftest.h"
#include "cli/commands.h"
#include "cli/option_types.h"

struct settings {
    const char *device;
    bool json;
};

static const struct command_option options[] = {
    {"device", 0, "NUMBER", option_text, offsetof(struct settings, device),
     "the GPU to test (default 0)"},
    {"json", 0, NULL, option_flag, offsetof(struct settings, json), "print one JSON object"},
    {0},
};

static int run(const struct command *command, int argc, char **argv)
{
    struct settings settings = {0};
    struct operands operands;
    struct selftest selftest;
    struct rtfit_error error;

    if (!command_parse(command, argc, argv, &settings, &operands, &error))
        return command_failed(command, &error);
    if (operands.count > 0 || operands.program) {
        error_set(&error, 0, "it takes no file; see 'rtfit gpu selftest --help'");
        return command_failed(command, &error);
    }
    if (!selftest_run(&selftest, settings.device, &error))
        return command_failed(command, &error);
    if (!settings.json)
        print_selftest(&selftest, stdout);
    else if (!json_print(json_of_selftest(&selftest), stdout, &error))
        return command_failed(command, &error);
    return selftest.failed_count > 0 ? STATUS_VIOLATED : STATUS_HOLDS;
}

const struct command gpu_selftest_command = {
    .name = "gpu selftest",
    .summary = "Run built-in kernels on the GPU, patched and unpatched, and compare them",
    .usage = "[OPTION]...",
    .example = "rtfit gpu selftest",
    .details = "Run it once on each kind of GPU and driver before trusting gpu run there. It exits "
               "with 1 if a result differs.",
    .manual = "gpu-check.md",
    .options = options,
    .run = run,
};
