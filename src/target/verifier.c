#include "target/verifier.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "base/shell_words.h"
#include "target/interrupt.h"
#include "target/program.h"

struct times {
    uint64_t *items;
    size_t count;
    size_t capacity;
};

static bool take_recorded_command(struct verifier *verifier, const struct recording *recording,
                                  struct rtfit_error *error)
{
    const char *command = recording_text(recording, "command");
    const char *directory = recording_text(recording, "directory");

    if (!command || !*command)
        return FAIL(error, "%s does not say which program it is of; give the command after --",
                    recording_name(recording));
    if (directory && chdir(directory) != 0)
        log_warning("%s, where it was recorded, cannot be entered, so it runs here", directory);
    log_note("running the recorded command: %s", command);
    return shell_words_split(command, &verifier->command, error);
}

static bool choose_counter(struct verifier *verifier, const struct recording *recording,
                           struct rtfit_error *error)
{
    struct traffic_source source = recording_traffic_source(recording);
    struct counter_options options = {source.read_event,
                                      .cache = recording_text(recording, "cache")};
    uint64_t kernel_counted = recording_number(recording, "kernel_counted");

    if (!source.emulated) {
        options.write_event = *source.write_event ? source.write_event : NULL;
        options.event_bytes = source.event_bytes;
    }
    if (!counter_choose(&options, &verifier->placement.measured, false, &verifier->counter, error))
        return FAIL_AT(error, "the counter of %s", recording_name(recording));
    if (kernel_counted != NOT_RECORDED && kernel_counted != verifier->counter.counts_kernel)
        log_warning("kernel mode is counted in only one of the recording and these runs, so they "
                    "differ; run both with the same privilege");
    return true;
}

bool verifier_init(struct verifier *verifier, const struct recording *recording,
                   char *const *command, const char *cpus, const struct prediction_terms *terms,
                   struct rtfit_error *error)
{
    struct rtfit_error why_not;

    *verifier = (struct verifier){
        .setup = {&verifier->counter,
                  &verifier->placement,
                  {terms->period_ns, {INT64_MAX, terms->write_budget_events}},
                  METHOD_BEST},
        .any_status = recording_number(recording, "any_status") == 1,
        .jobs = job_options_of(recording),
    };
    if (!placement_choose(cpus ? cpus : recording_text(recording, "cpus"), true,
                          &verifier->placement, error) ||
        !choose_counter(verifier, recording, error) ||
        !regulator_check(&verifier->setup, &why_not, error) ||
        !(command ? word_list_add_all(&verifier->command, command, error)
                  : take_recorded_command(verifier, recording, error)))
        return false;
    regulator_warn_if_approximate(&verifier->setup, &why_not);
    verifier->invocation = (struct invocation){
        verifier->command.items, &verifier->placement.measured, OUTPUT_DISCARDED, true};
    return true;
}

void verifier_release(struct verifier *verifier)
{
    word_list_release(&verifier->command);
}

static bool check_run(const struct verifier *verifier, const struct regulator_setup *setup,
                      const struct regulated_run *run, struct rtfit_error *error)
{
    if (!(verifier->any_status && WIFEXITED(run->wait_status)) &&
        !check_exit_status(verifier->command.items[0], run->wait_status, error)) {
        error_append(error, "; a run that fails verifies nothing, so mend the command");
        return false;
    }
    const struct traffic_source *source = &verifier->counter.source;
    bool writes_are_dead = setup->regulation.events[WRITES] != UNLIMITED_EVENTS &&
                           run->events[WRITES] == 0 && source->evidence != EVIDENCE_MODELLED;

    return (run->events[READS] > 0 && !writes_are_dead) ||
           FAIL(error,
                "%s never moved, so no budget was in force on it; record with an event that "
                "counts on this machine",
                run->events[READS] == 0 ? source->read_event : source->write_event);
}

static bool add_job_times(const struct jobs *jobs, struct times *times, struct rtfit_error *error)
{
    for (size_t i = 0; i < jobs->count; i++) {
        if (job_counts(&jobs->items[i]) &&
            !ARRAY_PUSH(times, job_duration_ns(&jobs->items[i]), error))
            return false;
    }
    return true;
}

/* Adds the run's time to `times`, or that of each of its jobs. */
static bool run_once(struct verifier *verifier, const struct regulator_setup *setup,
                     struct regulated_run *run, struct times *times, struct rtfit_error *error)
{
    struct job_watcher watcher = {0};
    struct launch launch;
    bool jobs = verifier->measures_jobs;
    bool ok = launch_init(&launch, &verifier->invocation, NULL, error) &&
              (!jobs || job_watcher_open(&watcher, &verifier->jobs,
                                         verifier->counter.source.emulated, &launch, error)) &&
              regulator_run(setup, &launch, run, error) &&
              (!jobs || job_watcher_finish(&watcher, run->start_ns, run->wall_ns, error));

    if (interrupt_signal())
        ok = FAIL(error, "interrupted");
    ok = ok && check_run(verifier, setup, run, error) &&
         (jobs ? job_watcher_check_measured(&watcher, &verifier->warned_flags, error) &&
                     add_job_times(&watcher.jobs, times, error)
               : ARRAY_PUSH(times, run->wall_ns, error));
    job_watcher_close(&watcher);
    launch_release(&launch);
    return ok;
}

bool verifier_warm_up(struct verifier *verifier, struct rtfit_error *error)
{
    struct regulator_setup unlimited = verifier->setup;
    struct regulated_run run;
    struct times times = {0};

    unlimited.regulation.events[READS] = INT64_MAX;
    unlimited.regulation.events[WRITES] = UNLIMITED_EVENTS;
    log_progress("warming up");
    bool ok = run_once(verifier, &unlimited, &run, &times, error);

    free(times.items);
    return ok;
}

static void add_run(struct verification *result, const struct regulated_run *run)
{
    result->reads += run->events[READS];
    result->wall_ns += run->wall_ns;
    result->periods += run->periods;
    result->stalled_periods += run->stalled_periods;
    result->peak_reads = max_u64(result->peak_reads, run->peak_events[READS]);
}

static void add_times(struct verification *result, struct times *times)
{
    result->runs = times->count;
    result->median_ns = median_u64(times->items, times->count);
    for (size_t i = 0; i < times->count; i++) {
        result->longest_ns = max_u64(result->longest_ns, times->items[i]);
        result->over_bound += times->items[i] > result->predicted.bound_ns;
        result->over_envelope += times->items[i] > result->predicted.envelope_ns;
    }
}

bool verifier_measure(struct verifier *verifier, struct verification *result,
                      struct rtfit_error *error)
{
    struct times times = {0};
    bool ok = true;

    verifier->setup.regulation.events[READS] = result->predicted.budget_events;
    for (uint64_t i = 0; ok && i < result->program_runs; i++) {
        struct regulated_run run;

        log_steps("run under the budget", i, result->program_runs);
        ok = run_once(verifier, &verifier->setup, &run, &times, error);
        if (ok)
            add_run(result, &run);
    }
    log_steps_end();
    if (ok)
        add_times(result, &times);
    free(times.items);
    return ok;
}
