#include "target/recorder.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "base/shell_words.h"
#include "base/units.h"
#include "recording/memory.h"
#include "recording/run_flags.h"
#include "target/interrupt.h"
#include "target/load/thrasher.h"
#include "target/machine.h"
#include "target/preemption.h"
#include "target/regulator/overhead.h"
#include "target/sampler.h"

/* Everything that one run holds. Zero is nothing. */
struct run {
    struct tracer *tracer;
    struct launch launch;
    struct program program;
    struct sampler sampler;
    struct job_watcher watcher;
    uint64_t preempted_ns;
    const struct capture *capture;
    struct capture_run captured;
};

static bool describe_command(const struct record_plan *plan, struct recording *recording,
                             struct rtfit_error *error)
{
    char *directory = getcwd(NULL, 0);
    char *command = NULL;
    bool ok = shell_words_join(plan->invocation.words, &command, error) &&
              recording_set_text(recording, "command", command, error) &&
              (!directory || recording_set_text(recording, "directory", directory, error)) &&
              recording_set_number(recording, "any_status", plan->any_status, error) &&
              recording_set_text(recording, "cpus", cpus_format(&plan->placement->measured).text,
                                 error) &&
              job_options_store(&plan->jobs, recording, error) &&
              recording_set_text(recording, "rtfit_version", RTFIT_VERSION, error) &&
              recording_set_number(recording, "created_unix_s", (uint64_t)time(NULL), error);

    free(command);
    free(directory);
    return ok;
}

static bool describe_counter(const struct record_plan *plan, struct recording *recording,
                             struct rtfit_error *error)
{
    const struct counter *counter = plan->counter;
    char cache[96];

    snprintf(cache, sizeof(cache), "%" PRIu64 "B,%" PRIu64 ",%" PRIu64 "B",
             counter->cache.size_bytes, counter->cache.ways, counter->cache.line_bytes);
    return recording_set_traffic_source(recording, &counter->source, error) &&
           recording_set_number(recording, "interval_ns", plan->interval_ns, error) &&
           recording_set_number(recording, "kernel_counted", counter->counts_kernel, error) &&
           recording_set_number(recording, "system_wide", counter->system_wide, error) &&
           (!counter->source.emulated || recording_set_text(recording, "cache", cache, error)) &&
           (!*counter->caveat || recording_set_text(recording, "caveat", counter->caveat, error));
}

static bool describe_regulator(const struct record_plan *plan, struct recording *recording,
                               struct rtfit_error *error)
{
    enum regulator_method method;
    uint64_t time_ns;

    if (plan->counter->system_wide)
        return true;
    return measure_overhead(plan->counter, plan->placement, &method, &time_ns, error) &&
           recording_set_text(recording, "regulator", regulator_method_name(method), error) &&
           recording_set_number(recording, "regulator_overhead_ns", time_ns, error);
}

static void warn_of_conditions(const struct record_plan *plan)
{
    if (plan->placement->shared)
        log_warning(
            "the sampler has no CPU of its own, so it slows the program; leave one out of --cpu");
    if (plan->counter->system_wide)
        log_note("%s counts the whole machine, so keep it otherwise idle",
                 plan->counter->source.read_event);
    if (cpu_time_is_approximate())
        log_note("perf events are denied, so CPU time within a run is approximate; counts, wall "
                 "time and totals are not affected");
}

static bool watch(const struct record_plan *plan, struct run *run, struct rtfit_error *error)
{
    const cpu_set_t *cpus = &plan->placement->measured;
    struct program *program = &run->program;
    bool counted = plan->counter->kind != NULL;

    if (!program_prepare(&run->launch, program, error) ||
        (counted && !sampler_open(&run->sampler, plan->counter, program, error)))
        return false;
    struct cpu_times before = cpu_times_read(cpus);

    if (!tracer_start(run->tracer, program->keeper, clock_now_ns(), error) ||
        !(counted ? sampler_run(&run->sampler, program, plan->interval_ns, error)
                  : program_run_to_end(program, error)))
        return false;
    if (interrupt_signal())
        return FAIL(error, "interrupted");
    run->preempted_ns = preempted_ns(program, cpus, before);
    return program_check_started(program, error) &&
           job_watcher_finish(&run->watcher, program->start_ns,
                              excess_u64(program->report->end_ns, program->start_ns), error);
}

static struct run_info summarise(const struct record_plan *plan, const struct run *run)
{
    const struct keeper_report *report = run->program.report;
    const struct reading *last = &run->sampler.last;
    struct run_info info = {
        .wall_ns = excess_u64(report->end_ns, run->program.start_ns),
        .cpu_ns = report->cpu_ns,
        .reads = NOT_RECORDED,
        .writes = NOT_RECORDED,
    };

    if (plan->counter->kind)
        info = run_of_samples(&plan->counter->source, &run->sampler.samples, true);
    if (run->captured.samples.count > 0)
        info = run_of_samples(capture_source(run->capture), &run->captured.samples, false);
    info.preempted_ns = run->preempted_ns;
    info.flags |= run->watcher.summary.run_flags;
    /* With no counter, no figure rests on the times. */
    if ((plan->counter->kind || plan->accelerator) &&
        counts_as_preempted(info.preempted_ns, info.wall_ns))
        info.flags |= RUN_PREEMPTED;
    if (was_multiplexed(last->enabled_ns, last->running_ns))
        info.flags |= RUN_MULTIPLEXED;
    return info;
}

static bool note_allocation(const struct allocation_event *event, void *context,
                            struct rtfit_error *error)
{
    (void)error;
    *(bool *)context |= event->action == ALLOCATION_MADE || event->action == ALLOCATION_REFUSED;
    return true;
}

static bool store_samples(struct run *run, bool failed, struct recording *recording,
                          struct rtfit_error *error)
{
    const struct samples *counted = &run->sampler.samples;
    uint64_t start_ns = run->program.start_ns;
    uint64_t wall_ns = counted->count > 0 ? counted->items[counted->count - 1].wall_ns
                                          : excess_u64(run->program.report->end_ns, start_ns);

    return (failed ||
            capture_run_store(run->capture, &run->captured, start_ns, wall_ns, recording, error)) &&
           recording_add_samples(recording, counted->count > 0 ? counted : &run->captured.samples,
                                 error);
}

static bool store_jobs(struct run *run, struct recording *recording, struct rtfit_error *error)
{
    struct jobs *jobs = &run->watcher.jobs;

    for (size_t i = 0; i < jobs->count; i++)
        jobs->items[i].counted_ns = sampler_counted_by(&run->sampler, jobs->items[i].end_ns);
    return recording_add_jobs(recording, jobs, error);
}

static bool add_to_property(struct recording *recording, const char *key, uint64_t count,
                            struct rtfit_error *error)
{
    return recording_set_number(recording, key,
                                max_recorded(recording_number(recording, key), 0) + count, error);
}

/* Neither loses traffic, but samples that are further apart loosen the bounds. */
static bool store_losses(const struct sampler *sampler, struct recording *recording,
                         struct rtfit_error *error)
{
    const struct meter *meter = &sampler->meter;

    if (!meter->ddr)
        return true;
    if (meter->overruns > 0)
        log_warning(
            "%s samples found the ring full; give it a larger size=, or a longer --interval",
            format_count(meter->overruns).text);
    if (meter->missed > sampler->samples.count / 10)
        log_warning("the sampler missed %s samples and took %s; give it a CPU of its own, or a "
                    "longer --interval",
                    format_count(meter->missed).text, format_count(sampler->samples.count).text);
    return add_to_property(recording, "sampler_overruns", meter->overruns, error) &&
           add_to_property(recording, "sampler_missed", meter->missed, error);
}

/* A run that failed is kept only for its allocations, which may be why it failed. */
static bool store(const struct record_plan *plan, struct run *run, bool failed,
                  struct recording *recording, struct rtfit_error *error)
{
    uint64_t run_id = recording_run_count(recording) + 1;
    bool worth_keeping = !failed;
    bool ok =
        recording_begin_run(recording, error) && store_samples(run, failed, recording, error) &&
        store_jobs(run, recording, error) && tracer_finish(run->tracer, recording, error) &&
        (!failed ||
         recording_each_allocation(recording, run_id, note_allocation, &worth_keeping, error));
    struct run_info info = summarise(plan, run);

    info.flags |= failed ? RUN_FAILED : 0;
    ok = ok && (failed || store_losses(&run->sampler, recording, error)) &&
         (!worth_keeping || recording_commit_run(recording, &info, error));
    recording_abandon_run(recording);
    return ok;
}

static bool conclude(const struct record_plan *plan, struct run *run, bool is_warmup,
                     struct recording *recording, struct rtfit_error *error)
{
    int status = run->program.report->wait_status;
    struct rtfit_error failure;
    bool failed = !(plan->any_status && WIFEXITED(status)) &&
                  !check_exit_status(run->program.name, status, &failure);

    if (!failed && !job_watcher_check(&run->watcher, error))
        return false;
    if ((failed || !is_warmup) && !store(plan, run, failed, recording, error))
        return false;
    return !failed || FAIL(error, "%s; %s", failure.message,
                           WIFEXITED(status)
                               ? "mend the command, or pass --any-status if that is normal for it"
                               : "make it run to its end without rtfit first");
}

static bool prepare_launch(const struct record_plan *plan, struct run *run,
                           struct rtfit_error *error)
{
    return capture_run_open(run->capture, tracer_environment(run->tracer), &run->captured, error) &&
           launch_init(&run->launch, &plan->invocation, run->captured.environment, error);
}

static bool record_run(const struct record_plan *plan, const struct capture *capture,
                       bool is_warmup, struct recording *recording, struct rtfit_error *error)
{
    struct run run = {.capture = capture};
    bool ok = tracer_open(&plan->trace, &run.tracer, error) && prepare_launch(plan, &run, error) &&
              job_watcher_open(&run.watcher, &plan->jobs, plan->counter->source.emulated,
                               &run.launch, error) &&
              counter_begin_run(plan->counter, &run.launch, error) && watch(plan, &run, error);

    ok = counter_end_run(plan->counter, ok, error) &&
         (!plan->beside || thrasher_check(plan->beside, error)) &&
         conclude(plan, &run, is_warmup, recording, error);
    program_close(&run.program);
    sampler_close(&run.sampler);
    job_watcher_close(&run.watcher);
    launch_release(&run.launch);
    tracer_close(run.tracer);
    capture_run_close(&run.captured);
    return ok;
}

bool record_runs(const struct record_plan *plan, struct recording *recording,
                 struct rtfit_error *error)
{
    bool counted = plan->counter->kind != NULL;
    struct capture capture = {plan->accelerator, !counted};
    bool ok = describe_command(plan, recording, error) &&
              (!plan->beside ||
               recording_set_text(recording, "beside", plan->beside->description, error)) &&
              machine_describe(recording, cpus_next(&plan->placement->measured, -1), error) &&
              (!counted || (describe_counter(plan, recording, error) &&
                            describe_regulator(plan, recording, error)));

    if (counted)
        warn_of_conditions(plan);
    ok = ok && capture_begin(&capture, &plan->invocation, plan->any_status, recording, error);
    for (uint64_t i = 0; ok && i < plan->warmup_runs && !interrupt_signal(); i++) {
        log_progress("warming up");
        ok = record_run(plan, &capture, true, recording, error);
    }
    for (uint64_t i = 0; ok && i < plan->runs && !interrupt_signal(); i++) {
        log_steps("run", i, plan->runs);
        ok = record_run(plan, &capture, false, recording, error);
    }
    log_steps_end();
    capture_release(&capture);
    if (!ok && !interrupt_signal())
        return false;
    return !(counted || plan->accelerator) || recording_flag_outliers(recording, error);
}
