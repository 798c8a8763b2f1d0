#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/option_types.h"
#include "cli/program_status.h"
#include "report/gpu_run.h"
#include "target/interrupt.h"
#include "target/program.h"

#define SMALLEST_CHANNEL_BYTES (2 * RTFIT_RECORD_MAX_BYTES)
#define LARGEST_CHANNEL_BYTES (1 << 30)

struct settings {
    struct gpu_settings gpu;
    const char *tool;
    const char *output;
    const char *cache;
    bool no_cache;
    bool describe;
};

static bool option_words(const char *text, void *field, struct rtfit_error *error)
{
    return word_list_add(field, error, "%s", text);
}

static bool option_channel(const char *text, void *field, struct rtfit_error *error)
{
    const uint64_t *bytes = field;

    return option_bytes(text, field, error) &&
           ((*bytes >= SMALLEST_CHANNEL_BYTES && *bytes <= LARGEST_CHANNEL_BYTES &&
             (*bytes & (*bytes - 1)) == 0) ||
            FAIL(error, "it must be a power of two from 16KiB to 1GiB"));
}

#define AT(member) offsetof(struct settings, member)

static const struct command_option options[] = {
    {"tool", 0, "NAME", option_text, AT(tool), "a shipped tool, such as instr-count, or a path",
     "instr-count opcode-hist mem-trace mem-divergence reg-trace replace-fmul traffic"},
    {"option", 0, "NAME=VALUE", option_words, AT(gpu.options), "set an option of the tool's"},
    {"describe", 0, NULL, option_flag, AT(describe), "list the tool's options, and run nothing"},
    {"kernel", 0, "PATTERN", option_words, AT(gpu.kernels), "only kernels whose name matches"},
    {"exclude", 0, "PATTERN", option_words, AT(gpu.excluded), "no kernel whose name matches"},
    {"skip", 0, "COUNT", option_count, AT(gpu.choices.skip),
     "pass over each kernel's first launches"},
    {"every", 0, "COUNT", option_positive_count, AT(gpu.choices.every),
     "then take one launch in COUNT"},
    {"limit", 0, "COUNT", option_positive_count, AT(gpu.choices.limit),
     "and at most COUNT for each kernel"},
    {"output", 'o', "FILE", option_text, AT(output), "the tool's results (default: stderr)"},
    {"channel", 0, "SIZE", option_channel, AT(gpu.choices.channel_bytes),
     "the buffer for records (default 8MiB)"},
    {"patience", 0, "COUNT", option_positive_count, AT(gpu.choices.patience),
     "a warp's tries at a full channel (default 4194304)"},
    {"wait", 0, "TIME", option_duration, AT(gpu.choices.wait_ns),
     "for a kernel to end, before others run unpatched (default 30s)"},
    {"cache", 0, "FOLDER", option_text, AT(cache),
     "for rewrites (default ~/.cache/rtfit/rewrites)"},
    {"no-cache", 0, NULL, option_flag, AT(no_cache), "neither read nor store rewrites"},
    {"json", 0, NULL, option_flag, AT(gpu.choices.json),
     "print one JSON object; the program's stdout goes to stderr"},
    {0},
};

/* The program may change its folder. */
static bool make_absolute(const char *path, char absolute[PATH_MAX], struct rtfit_error *error)
{
    char here[PATH_MAX] = "";

    if (path[0] != '/' && !getcwd(here, sizeof(here)))
        return FAIL_ERRNO(error, "cannot find the current folder");
    return snprintf(absolute, PATH_MAX, "%s%s%s", here, here[0] ? "/" : "", path) < PATH_MAX ||
           FAIL(error, "the path %s is too long", path);
}

/* A named pipe's reader would take an opening and closing for the end. */
static bool empty_file(const char *path, struct rtfit_error *error)
{
    struct stat status;

    if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode))
        return true;
    FILE *file = fopen(path, "we");

    return (file && fclose(file) == 0) || FAIL_ERRNO(error, "cannot write %s", path);
}

static bool choose_files(struct settings *settings, const struct tool_file *tool,
                         struct rtfit_error *error)
{
    struct gpu_choices *choices = &settings->gpu.choices;

    text_copy(choices->tool, PATH_MAX, tool->path);
    if (!settings->no_cache && !settings->cache)
        gpu_settings_use_home_cache(&settings->gpu);
    return (settings->no_cache || !settings->cache ||
            make_absolute(settings->cache, choices->cache, error)) &&
           (!settings->output || make_absolute(settings->output, choices->output, error));
}

static int summarise(const struct command *command, const struct gpu_session *session, bool json,
                     int status)
{
    struct gpu_summary summary = {0};
    struct rtfit_error error;
    bool ok = gpu_summary_read(session, &summary, &error);

    if (ok)
        report_gpu_run_text(&summary, stderr);
    ok = ok && (!json || report_gpu_run_json(&summary, session, status, stdout, &error));
    gpu_summary_release(&summary);
    return ok ? status : command_failed(command, &error);
}

static int run_program(const struct command *command, const struct settings *settings,
                       const struct gpu_session *session, char **words)
{
    bool json = settings->gpu.choices.json;
    struct invocation invocation = {words, NULL, json ? OUTPUT_TO_STDERR : OUTPUT_SHOWN};
    struct launch launch;
    struct program program = {0};
    struct rtfit_error error;
    bool found = launch_init(&launch, &invocation, session->environment.items, &error);
    bool ran = found && (!settings->output || empty_file(settings->output, &error)) &&
               program_prepare(&launch, &program, &error) &&
               program_run_forwarding(&program, &error);
    int status;

    if (ran && program_check_started(&program, &error))
        status = summarise(command, session, json,
                           status_of_program(words[0], program.report->wait_status));
    else
        status = status_of_failure(command, &error, ran || !found ? error.system_error : 0);
    program_close(&program);
    launch_release(&launch);
    return status;
}

static bool asks_to_describe(int argc, char **argv)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (strcmp(argv[i], "--describe") == 0)
            return true;
    }
    return false;
}

static int run(const struct command *command, int argc, char **argv)
{
    struct settings settings = {gpu_settings_default()};
    struct command syntax = *command;
    struct gpu_session session = {0};
    struct operands operands;
    struct tool_file tool;
    struct rtfit_error error;
    int status = STATUS_HOLDS;

    syntax.operands_are_program = !asks_to_describe(argc, argv);
    bool ok = command_parse(&syntax, argc, argv, &settings, &operands, &error) &&
              (settings.tool || FAIL(&error, "give a tool, like --tool instr-count")) &&
              tool_file_open(settings.tool, settings.gpu.options.items, &tool, &error);

    if (ok && !syntax.operands_are_program)
        report_gpu_tool(settings.tool, &tool.tool, stdout);
    else if (ok && choose_files(&settings, &tool, &error) && interrupts_catch(&error) &&
             gpu_session_open(&session, &settings.gpu, NULL, &error))
        status = run_program(command, &settings, &session, operands.program);
    else
        status = command_failed(command, &error);
    gpu_session_close(&session);
    gpu_settings_release(&settings.gpu);
    return status;
}

const struct command gpu_run_command = {
    .name = "gpu run",
    .summary = "Run a CUDA program with a tool in its kernels",
    .usage = "--tool NAME [OPTION]... -- COMMAND...",
    .example = "rtfit gpu run --tool traffic --kernel 'sobel*' -- ./app input.bin",
    .details = "Rewrites the kernels' machine code as they are launched, and checks each rewrite "
               "first. A kernel that cannot be patched runs as it is, and the summary names it. "
               "The shipped tools are instr-count, opcode-hist, mem-trace, mem-divergence, "
               "reg-trace, replace-fmul and traffic.",
    .manual = "gpu-run.md",
    .options = options,
    .operands_are_program = true,
    .returns_program_status = true,
    .run = run,
};
