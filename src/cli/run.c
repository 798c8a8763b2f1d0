#include <string.h>

#include "cli/commands.h"
#include "cli/program_status.h"
#include "cli/traffic_options.h"
#include "report/run.h"
#include "target/interrupt.h"
#include "target/program.h"

struct settings {
    struct budget budgets[CHANNELS];
    uint64_t period_ns;
    struct counter_options counter;
    const char *cpus;
    enum regulator_method method;
    bool json;
};

static bool option_method(const char *text, void *field, struct rtfit_error *error)
{
    enum regulator_method *method = field;

    for (*method = METHOD_THROTTLE; *method < METHOD_BEST; ++*method) {
        if (strcmp(text, regulator_method_name(*method)) == 0)
            return true;
    }
    return FAIL(error, "'%s' is neither throttle nor signals", text);
}

static const struct command_option options[] = {
    {"budget", 0, "BUDGET", option_budget, offsetof(struct settings, budgets[READS]),
     "reads for each CPU, like 200MiB/s or 3000ev"},
    {"write-budget", 0, "BUDGET", option_budget, offsetof(struct settings, budgets[WRITES]),
     "a second budget, for writes"},
    {"period", 0, "TIME", option_duration, offsetof(struct settings, period_ns),
     "the regulation period (default 1ms)"},
    {"event", 0, "EVENT", option_text, offsetof(struct settings, counter.event),
     "a perf event, model or load (default: the PMU's refills)"},
    COUNTER_OPTIONS(struct settings),
    {"method", 0, "METHOD", option_method, offsetof(struct settings, method),
     "insist on throttle or signals (default: the first allowed)"},
    {"json", 0, NULL, option_flag, offsetof(struct settings, json),
     "print one JSON object; the program's stdout goes to stderr"},
    {0},
};

static bool set_up(const struct settings *settings, struct placement *placement,
                   struct regulator_setup *setup, struct rtfit_error *error)
{
    struct rtfit_error why_not;
    bool ok =
        placement_choose(settings->cpus, true, placement, error) &&
        counter_choose(&settings->counter, &placement->measured, false, setup->counter, error);

    setup->method = settings->method;
    setup->regulation.period_ns = settings->period_ns;
    for (enum channel channel = READS; ok && setup->counter->kind && channel < CHANNELS; channel++)
        ok = budget_to_events(settings->budgets[channel], settings->period_ns,
                              setup->counter->source.event_bytes,
                              &setup->regulation.events[channel], error);
    if (!ok || !regulator_check(setup, &why_not, error))
        return false;
    regulator_warn_if_approximate(setup, &why_not);
    return interrupts_catch(error);
}

static int run_program(const struct command *command, const struct settings *settings, char **words)
{
    struct counter counter;
    struct placement placement;
    struct regulator_setup setup = {&counter, &placement, .forwards_interrupts = true};
    struct invocation invocation = {words, &placement.measured,
                                    settings->json ? OUTPUT_TO_STDERR : OUTPUT_SHOWN};
    struct regulated_run run = {0};
    struct launch launch = {0};
    struct rtfit_error error;

    if (!set_up(settings, &placement, &setup, &error))
        return command_failed(command, &error);
    bool found = launch_init(&launch, &invocation, NULL, &error);
    bool ok = found && regulator_run(&setup, &launch, &run, &error);
    int start_error = found ? run.start_error : error.system_error;

    launch_release(&launch);
    if (!ok)
        return status_of_failure(command, &error, start_error);
    int status = status_of_program(words[0], run.wait_status);

    warn_of_run(&setup, &run);
    /* The text goes to stderr, because stdout is the program's. */
    if (!report_run(&setup, &run, status, settings->json, settings->json ? stdout : stderr, &error))
        return command_failed(command, &error);
    return status;
}

static int run(const struct command *command, int argc, char **argv)
{
    struct settings settings = {.period_ns = DEFAULT_PERIOD_NS, .method = METHOD_BEST};
    struct operands operands;
    struct rtfit_error error;
    bool ok = command_parse(command, argc, argv, &settings, &operands, &error) &&
              (settings.budgets[READS].amount > 0 ||
               FAIL(&error, "give a budget, like --budget 200MiB/s"));

    return ok ? run_program(command, &settings, operands.program) : command_failed(command, &error);
}

const struct command run_command = {
    .name = "run",
    .summary = "Run a program under a memory bandwidth budget",
    .usage = "--budget BUDGET [OPTION]... -- COMMAND...",
    .example = "rtfit run --budget 200MiB/s --cpu 3 -- ./app input.bin",
    .options = options,
    .operands_are_program = true,
    .returns_program_status = true,
    .run = run,
};
