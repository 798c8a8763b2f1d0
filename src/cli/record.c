#include <string.h>

#include "base/units.h"
#include "cli/commands.h"
#include "cli/traffic_options.h"
#include "recording/run_flags.h"
#include "report/record.h"
#include "target/interrupt.h"
#include "target/load/thrasher.h"
#include "target/output_file.h"
#include "target/recorder.h"
#include "target/sampler.h"

struct settings {
    struct record_plan plan;
    struct counter_options counter;
    const char *accelerator_event;
    const char *cpus;
    const char *output_path;
    bool beside;
    bool show_output;
    bool json;
};

static const struct command_option options[] = {
    {"runs", 'n', "COUNT", option_positive_count, offsetof(struct settings, plan.runs),
     "runs to record (default 10, or 1 with --event none)"},
    {"warmup", 0, "COUNT", option_count, offsetof(struct settings, plan.warmup_runs),
     "runs before those, not recorded (default 1)"},
    {"output", 'o', "FILE", option_text, offsetof(struct settings, output_path),
     "the recording (default: the program's name, with .rtfit)"},
    {"event", 0, "EVENT", option_text, offsetof(struct settings, counter.event),
     "a perf event, model, load, ddr:CHIP, gpu, opencl or none (default: the PMU, else model)",
     "model gpu none page-faults cache-misses"},
    {"accelerator-event", 0, "EVENT", option_text, offsetof(struct settings, accelerator_event),
     "record an accelerator's commands too: gpu or opencl", .choices = "gpu opencl"},
    COUNTER_OPTIONS(struct settings),
    {"interval", 0, "TIME", option_duration, offsetof(struct settings, plan.interval_ns),
     "between samples: a tenth of the period (default 100us)"},
    {"beside", 0, NULL, option_flag, offsetof(struct settings, beside),
     "run it next to a cache thrasher, as a plan needs"},
    {"job-function", 0, "NAME", option_text, offsetof(struct settings, plan.jobs.function),
     "take each call of this function as a job"},
    {"warmup-jobs", 0, "COUNT", option_count, offsetof(struct settings, plan.jobs.warmup_jobs),
     "leave each run's first jobs out of the figures (default 0)"},
    {"trace-malloc", 0, NULL, option_flag, offsetof(struct settings, plan.trace.malloc),
     "trace malloc and free as well"},
    {"no-stacks", 0, NULL, option_flag, offsetof(struct settings, plan.trace.no_stacks),
     "trace allocations without their call stacks"},
    {"any-status", 0, NULL, option_flag, offsetof(struct settings, plan.any_status),
     "accept runs that exit with a status other than 0"},
    {"show-output", 0, NULL, option_flag, offsetof(struct settings, show_output),
     "show the program's stdout, which is otherwise discarded"},
    {"json", 0, NULL, option_flag, offsetof(struct settings, json), "print one JSON object"},
    {0},
};

/* `--event gpu` is short for `--event none --accelerator-event gpu`. */
static bool choose_accelerator(struct settings *settings, struct rtfit_error *error)
{
    const char *event = settings->accelerator_event;
    enum capture_kind alone = capture_kind_of(settings->counter.event);

    settings->plan.accelerator = event ? capture_kind_of(event) : alone;
    if (event && !settings->plan.accelerator)
        return FAIL(
            error,
            "--accelerator-event: '%s' is neither gpu nor opencl; give a DDR counter as --event",
            event);
    if (alone && alone != settings->plan.accelerator)
        return FAIL(error, "a recording holds the commands of one accelerator; leave out --event "
                           "or --accelerator-event");
    if (alone)
        settings->counter.event = "none";
    return true;
}

static bool make_plan(struct settings *settings, char **words, struct placement *placement,
                      struct rtfit_error *error)
{
    struct record_plan *plan = &settings->plan;

    if (!choose_accelerator(settings, error))
        return false;
    bool counted = !settings->counter.event || strcmp(settings->counter.event, "none") != 0;
    char path[PATH_MAX];
    uint64_t shortest_ns =
        is_ddr_event(settings->counter.event) ? MIN_DDR_INTERVAL_NS : MIN_INTERVAL_NS;

    if (plan->interval_ns < shortest_ns)
        return FAIL(error, "--interval: the shortest is %s", format_duration(shortest_ns).text);
    settings->counter.interval_ns = plan->interval_ns;
    if (plan->runs == 0)
        plan->runs = counted || plan->accelerator ? MIN_RUNS_FOR_MARGIN : 1;
    plan->invocation = (struct invocation){words, &placement->measured, OUTPUT_DISCARDED,
                                           plan->accelerator || plan->runs + plan->warmup_runs > 1};
    if (settings->show_output)
        plan->invocation.output = settings->json ? OUTPUT_TO_STDERR : OUTPUT_SHOWN;
    plan->placement = placement;
    if (!find_executable(words[0], path, error) ||
        !placement_choose(settings->cpus, counted, placement, error) ||
        !counter_choose(&settings->counter, &placement->measured, true, plan->counter, error))
        return false;
    plan->trace.emulated = plan->counter->source.emulated;
    return true;
}

static bool record_to(const struct settings *settings, const char *path, struct rtfit_error *error)
{
    struct output_file output;
    struct rtfit_error later;

    if (!interrupts_catch(error) || !output_file_create(&output, path, error))
        return false;
    if (!record_runs(&settings->plan, output.recording, error)) {
        output_file_close(&output, OUTPUT_FAILED, &later);
        return false;
    }
    if (recording_run_count(output.recording) < settings->plan.runs)
        return output_file_close(&output, OUTPUT_INTERRUPTED, error);
    recording_warn_of_flags(output.recording);
    if (!output_file_close(&output, OUTPUT_COMPLETE, error))
        return false;

    struct recording *written = NULL;
    bool ok = recording_open(path, &written, error) &&
              report_recording(written, settings->json, stdout, error);

    recording_close(written);
    return ok;
}

static int record(const struct command *command, int argc, char **argv)
{
    struct counter counter;
    struct settings settings = {
        .plan = {.counter = &counter, .warmup_runs = 1, .interval_ns = DEFAULT_PERIOD_NS / 10}};
    struct thrasher thrasher = {0};
    struct placement placement;
    struct operands operands;
    struct rtfit_error error;
    char default_path[NAME_MAX + 1];

    if (!command_parse(command, argc, argv, &settings, &operands, &error) ||
        !make_plan(&settings, operands.program, &placement, &error))
        return command_failed(command, &error);
    snprintf(default_path, sizeof(default_path), "%.200s.rtfit", basename(operands.program[0]));
    settings.plan.beside = settings.beside ? &thrasher : NULL;
    bool ok =
        (!settings.beside || thrasher_start(&thrasher, &counter, &placement, &error)) &&
        record_to(&settings, settings.output_path ? settings.output_path : default_path, &error);

    thrasher_stop(&thrasher);
    if (!ok)
        return command_failed(command, &error);
    return interrupt_signal() ? STATUS_SIGNALLED + interrupt_signal() : STATUS_HOLDS;
}

const struct command record_command = {
    .name = "record",
    .summary = "Record a program's memory traffic and allocations over several runs",
    .usage = "[-n RUNS] [-o FILE] [--event EVENT] [OPTION]... -- COMMAND...",
    .example = "rtfit record -n 20 -o app.rtfit -- ./app input.bin",
    .details =
        "Runs the program once to warm up and then several times, and stores each run's reads and "
        "writes over time, its allocations and its host memory in one file. Threads and children "
        "are followed. With no PMU it runs the program under a cache model, and says so.",
    .manual = "record.md",
    .options = options,
    .operands_are_program = true,
    .run = record,
};
