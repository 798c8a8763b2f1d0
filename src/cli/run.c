#include <string.h>

#include "base/log.h"
#include "cli/commands.h"
#include "cli/gate_options.h"
#include "cli/program_status.h"
#include "cli/traffic_options.h"
#include "report/run.h"
#include "target/interrupt.h"
#include "target/program.h"
#include "target/regulator/hold.h"

struct settings {
    struct budget budgets[CHANNELS];
    uint64_t period_ns;
    struct counter_options counter;
    const char *cpus;
    struct option_pids pids;
    bool whole_cpus;
    enum regulator_method method;
    struct gate_options gate;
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
    {"pid", 0, "PID", option_pids, offsetof(struct settings, pids),
     "hold a running program instead; may be repeated"},
    {"whole-cpus", 0, NULL, option_flag, offsetof(struct settings, whole_cpus),
     "hold all that runs on the CPUs of --cpu instead"},
    {"method", 0, "METHOD", option_method, offsetof(struct settings, method),
     "insist on throttle or signals (default: the first allowed)", "throttle signals"},
    GATE_OPTIONS(struct settings),
    {"json", 0, NULL, option_flag, offsetof(struct settings, json),
     "print one JSON object; the program's stdout goes to stderr"},
    {0},
};

static bool set_up(const struct settings *settings, const char *cpus, struct placement *placement,
                   struct regulator_setup *setup, struct rtfit_error *error)
{
    struct rtfit_error why_not;
    bool holds = settings->pids.count > 0 || settings->whole_cpus;
    bool ok =
        placement_choose(cpus, true, placement, error) &&
        counter_choose(&settings->counter, &placement->measured, false, setup->counter, error) &&
        (!holds || hold_check_counter(setup->counter, settings->whole_cpus, error));

    setup->method = settings->whole_cpus ? METHOD_THROTTLE : settings->method;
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

static int run_regulated(const struct command *command, const struct settings *settings,
                         struct gate_visit *gate, char **words)
{
    struct counter counter;
    struct placement placement;
    struct regulator_setup setup = {&counter, &placement, .forwards_interrupts = true};
    struct invocation invocation = {words, &placement.measured,
                                    settings->json ? OUTPUT_TO_STDERR : OUTPUT_SHOWN};
    struct regulated_run run = {0};
    struct launch launch = {0};
    struct rtfit_error error;

    if (!set_up(settings, settings->cpus, &placement, &setup, &error))
        return command_failed(command, &error);
    bool found = launch_init(&launch, &invocation, gate->environment.items, &error);
    bool ok = found && regulator_run(&setup, &launch, &run, &error);
    int start_error = found ? run.start_error : error.system_error;

    launch_release(&launch);
    if (!ok)
        return status_of_failure(command, &error, start_error);
    int status = status_of_program(words[0], run.wait_status);

    warn_of_run(&setup, &run);
    bool gated = gate_is_requested(&settings->gate);

    /* The text goes to stderr, because stdout is the program's. */
    if ((gated && !gate_visit_count(gate, &error)) ||
        !report_run(&setup, &run, gated ? &gate->state : NULL, status, settings->json,
                    settings->json ? stdout : stderr, &error))
        return command_failed(command, &error);
    return status;
}

static int run_only_gated(const struct command *command, const struct settings *settings,
                          struct gate_visit *gate, char **words)
{
    struct placement placement;
    struct invocation invocation = {words, settings->cpus ? &placement.measured : NULL,
                                    settings->json ? OUTPUT_TO_STDERR : OUTPUT_SHOWN};
    struct launch launch = {0};
    struct program program = {0};
    struct rtfit_error error;

    if ((settings->cpus && !placement_choose(settings->cpus, true, &placement, &error)) ||
        !interrupts_catch(&error))
        return command_failed(command, &error);
    bool found = launch_init(&launch, &invocation, gate->environment.items, &error);
    bool ran = found && program_prepare(&launch, &program, &error) &&
               program_run_forwarding(&program, &error);
    bool started = ran && program_check_started(&program, &error);
    int status = started
                     ? status_of_program(words[0], program.report->wait_status)
                     : status_of_failure(command, &error, ran || !found ? error.system_error : 0);

    program_close(&program);
    launch_release(&launch);
    if (started && (!gate_visit_count(gate, &error) ||
                    !report_gated_run(&gate->state, status, settings->json,
                                      settings->json ? stdout : stderr, &error)))
        return command_failed(command, &error);
    return status;
}

static int run_program(const struct command *command, const struct settings *settings, char **words)
{
    struct gate_visit gate = {0};
    struct rtfit_error error;
    int status;

    if (!gate_visit_begin(&settings->gate, settings->period_ns, &gate, &error))
        status = command_failed(command, &error);
    else if (settings->budgets[READS].amount > 0)
        status = run_regulated(command, settings, &gate, words);
    else
        status = run_only_gated(command, settings, &gate, words);
    gate_visit_leave(&gate);
    return status;
}

static bool hold_until_over(const struct regulator_setup *setup,
                            const struct process_list *programs, struct regulated_run *run,
                            struct rtfit_error *error)
{
    const cpu_set_t *cpus = &setup->placement->measured;
    struct cpu_regulation regulations[CPU_SETSIZE];
    struct hold_setup hold_setup = {setup->counter, setup->method, regulations, 0, programs};
    struct hold *hold;
    bool over;

    for (int cpu = cpus_next(cpus, -1); cpu >= 0; cpu = cpus_next(cpus, cpu))
        regulations[hold_setup.cpu_count++] = (struct cpu_regulation){cpu, setup->regulation};
    run->cpus = *cpus;
    bool ok = hold_begin(&hold_setup, &hold, error);

    if (ok)
        log_note("the budget is in force on CPU %s, until %sCtrl-C", cpus_format(cpus).text,
                 programs->count > 0 ? "the program ends, or " : "");
    ok = ok && hold_watch(hold, NO_DEADLINE, &over, error);
    return hold_end(hold, ok ? run : NULL, error) && ok;
}

static int hold_running(const struct command *command, struct settings *settings)
{
    struct process_list programs = {settings->pids.items, settings->pids.count};
    struct counter counter;
    struct placement placement;
    struct regulator_setup setup = {&counter, &placement};
    struct regulated_run run = {0};
    struct rtfit_error error;
    cpu_set_t cpus;
    bool ok = settings->whole_cpus
                  ? set_up(settings, settings->cpus, &placement, &setup, &error)
                  : hold_check_programs(&programs, &cpus, &error) &&
                        set_up(settings, cpus_format(&cpus).text, &placement, &setup, &error);

    if (!ok || !hold_until_over(&setup, &programs, &run, &error))
        return command_failed(command, &error);
    int status = run.unheld_periods > 0 ? STATUS_OWN_FAILURE : STATUS_HOLDS;

    warn_of_run(&setup, &run);
    return report_run(&setup, &run, NULL, status, settings->json, stdout, &error)
               ? status
               : command_failed(command, &error);
}

static bool check_subject(const struct settings *settings, bool has_program,
                          struct rtfit_error *error)
{
    int subjects = has_program + (settings->pids.count > 0) + settings->whole_cpus;

    if (subjects == 0)
        return FAIL(error, "give the program to run, as in: %s; or --pid, or --whole-cpus",
                    run_command.example);
    if (subjects > 1)
        return FAIL(error, "give only one of a program to run, --pid and --whole-cpus");
    if (!has_program && gate_is_requested(&settings->gate))
        return FAIL(error, "a program that is already running cannot be gated; give one to start");
    if (settings->pids.count > 0 && settings->cpus)
        return FAIL(error, "--cpu does not move a running program; use 'taskset -a -p -c %s %d'",
                    settings->cpus, settings->pids.items[0]);
    if (settings->whole_cpus && !settings->cpus)
        return FAIL(error, "--whole-cpus needs the CPUs, like --cpu 2-3");
    return !settings->whole_cpus || settings->method != METHOD_SIGNALS ||
           FAIL(error, "a whole CPU cannot be stalled with signals; leave out --method");
}

/* An option for the CPU's limit must not pass as if it applied. */
static bool gates_alone(const struct settings *settings)
{
    return gate_is_requested(&settings->gate) && settings->budgets[WRITES].amount == 0 &&
           !settings->counter.event && !settings->counter.write_event &&
           settings->method == METHOD_BEST;
}

static int run(const struct command *command, int argc, char **argv)
{
    struct settings settings = {.period_ns = DEFAULT_PERIOD_NS, .method = METHOD_BEST};
    struct operands operands;
    struct rtfit_error error;
    bool ok = command_parse(command, argc, argv, &settings, &operands, &error) &&
              check_subject(&settings, operands.program != NULL, &error) &&
              (settings.budgets[READS].amount > 0 || gates_alone(&settings) ||
               FAIL(&error, "give a budget, like --budget 200MiB/s"));

    if (!ok)
        return command_failed(command, &error);
    return operands.program ? run_program(command, &settings, operands.program)
                            : hold_running(command, &settings);
}

const struct command run_command = {
    .name = "run",
    .summary = "Run a program under a memory bandwidth budget",
    .usage = "--budget BUDGET [OPTION]... {-- COMMAND... | --pid PID | --whole-cpus}",
    .example = "rtfit run --budget 200MiB/s --cpu 3 -- ./app input.bin",
    .details = "When the program has used its budget, it stalls until the period ends. An exact "
               "limit needs root, or CAP_SYS_NICE and CAP_PERFMON; otherwise it is approximate, "
               "and the summary says so. The program is never left stopped.",
    .manual = "run.md",
    .options = options,
    .operands_are_program = true,
    .program_is_optional = true,
    .returns_program_status = true,
    .run = run,
};
