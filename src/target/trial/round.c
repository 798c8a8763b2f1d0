#include "target/trial/round.h"

#include "base/log.h"
#include "base/units.h"
#include "target/interrupt.h"
#include "target/priority.h"
#include "target/trial/schedule.h"
#include "target/trial/tally.h"

#define TEND_EVERY_NS (2 * NS_PER_MS)
/* As a recording is sampled, but less often where that would keep a CPU busy. */
#define SAMPLES_PER_PERIOD 10
#define SAMPLE_COST_NS (25 * NS_PER_US)

struct round {
    struct cast *cast;
    struct trial_outcome *outcome;
    /* One for each member, and for each group. */
    struct actor *actors;
    struct hold **holds;
    struct schedule schedule;
    uint64_t start_ns;
    uint64_t end_ns;
};

static bool holds_groups(const struct trial_outcome *outcome)
{
    return outcome->budgets == BUDGETS_THROTTLE || outcome->budgets == BUDGETS_SIGNALS;
}

static bool prepare_actor(struct round *round, size_t index, uint64_t warmup_runs,
                          struct rtfit_error *error)
{
    const struct member *member = &round->cast->members.items[index];
    struct group *group =
        member->group == NO_GROUP ? NULL : &round->cast->groups.items[member->group];
    struct actor *actor = &round->actors[index];

    if (!actor_prepare(actor, round->cast, member, group ? &group->counter : NULL, warmup_runs,
                       error))
        return false;
    if (!member->task)
        return true;
    round->outcome->is_realtime = actor_set_priority(actor);
    /* A counter of a whole run, or of the whole machine, cannot tell its programs apart. */
    actor->is_sampled = group && group->counter.kind && !group->counter.system_wide &&
                        (!group->counter.in_run || group->member_count == 1);
    return !actor->is_sampled ||
           sampler_open(&actor->sampler, &group->counter, &actor->program, error);
}

static bool hold_group(struct round *round, size_t index, struct rtfit_error *error)
{
    const struct cast *cast = round->cast;
    const struct group *group = &cast->groups.items[index];
    struct process_list programs = {0};
    struct hold_setup setup = {&group->counter, cast->method, group->budgets.items,
                               group->budgets.count, &programs};
    bool ok = true;

    for (size_t i = 0; ok && i < cast->members.count; i++) {
        if (cast->members.items[i].group == index)
            ok = ARRAY_PUSH(&programs, round->actors[i].program.report->pid, error);
    }
    ok = ok && hold_begin(&setup, &round->holds[index], error);
    free(programs.items);
    return ok;
}

static bool tend(struct round *round, struct rtfit_error *error)
{
    bool ok = true;
    bool over;

    for (size_t i = 0; ok && i < round->cast->members.count; i++) {
        struct actor *actor = &round->actors[i];

        ok = (actor->program.finished || program_wait(&actor->program, 0, error)) &&
             actor_check(actor, error);
    }
    for (size_t i = 0; ok && i < round->cast->groups.count; i++)
        ok = !round->holds[i] || hold_watch(round->holds[i], 0, &over, error);
    return interrupt_signal() ? FAIL(error, "interrupted") : ok;
}

static bool sample(struct round *round, struct rtfit_error *error)
{
    for (size_t i = 0; round->schedule.first_release_ns > 0 && i < round->schedule.count; i++) {
        struct actor *actor = &round->actors[i];

        if (actor->is_sampled && !actor->program.finished &&
            !sampler_take(&actor->sampler, round->start_ns, round->outcome->plan->period_ns, error))
            return false;
    }
    return true;
}

static bool watch(struct round *round, struct rtfit_error *error)
{
    uint64_t interval_ns = max_u64(round->outcome->plan->period_ns / SAMPLES_PER_PERIOD,
                                   SAMPLE_COST_NS * max_u64(round->schedule.count, 4));
    uint64_t tended_ns = 0;
    bool over = schedule_is_over(&round->schedule, clock_now_ns());
    bool ok = true;

    round->start_ns = clock_now_ns();
    for (size_t i = 0; ok && i < round->cast->members.count; i++)
        ok = program_release(&round->actors[i].program, error);
    while (ok && !over) {
        rtfit_job_sleep_until(clock_now_ns() + min_u64(interval_ns, TEND_EVERY_NS));
        round->end_ns = clock_now_ns();
        ok = sample(round, error);
        if (ok && round->end_ns - tended_ns >= TEND_EVERY_NS) {
            tended_ns = round->end_ns;
            ok = tend(round, error);
            over = schedule_is_over(&round->schedule, round->end_ns);
        }
    }
    return ok;
}

static bool add_progress(struct trial_outcome *outcome, const struct group *group,
                         const struct hold_progress *progress, struct rtfit_error *error)
{
    int cpu = progress->cpu == ANY_CPU ? group->budgets.items[0].cpu : progress->cpu;
    struct cpu_outcome fresh = {plan_find_cpu(outcome->plan, (uint64_t)cpu),
                                group->counter.source.event_bytes};
    size_t index = 0;

    if (!cpus_contain(&group->cpus, cpu))
        return true;
    while (index < outcome->cpus.count && outcome->cpus.items[index].cpu != fresh.cpu)
        index++;
    if (index == outcome->cpus.count && !ARRAY_PUSH(&outcome->cpus, fresh, error))
        return false;
    outcome->cpus.items[index].reads += progress->events[READS];
    outcome->cpus.items[index].periods += progress->periods;
    outcome->cpus.items[index].stalled_periods += progress->stalled_periods;
    outcome->cpus.items[index].unheld_periods += progress->unheld_periods;
    return true;
}

static bool close_books(struct round *round, size_t index, struct rtfit_error *error)
{
    const struct group *group = &round->cast->groups.items[index];
    struct hold *hold = round->holds[index];
    struct hold_progress progress;
    struct regulated_run run = {0};

    for (size_t lane = 0; hold_progress(hold, lane, &progress); lane++) {
        if (!add_progress(round->outcome, group, &progress, error))
            return false;
    }
    round->holds[index] = NULL;
    return hold_end(hold, &run, error) &&
           (run.events[READS] > 0 || group->is_best_effort ||
            FAIL(error,
                 "%s never moved on CPU %s, so no budget was in force; record with an event that "
                 "counts on this machine",
                 group->counter.source.read_event, cpus_format(&group->cpus).text));
}

/* A task that never got the CPU to begin a job with has missed that job's deadline too. */
static bool add_starved_job(const struct round *round, struct actor *actor,
                            struct rtfit_error *error)
{
    const struct rtfit_job_log *log = &actor_segment(actor)->log;
    struct job job = {.start_ns = log->next_release_ns - round->start_ns,
                      .end_ns = round->end_ns - round->start_ns};

    if (actor->program.finished || log->open_jobs > 0 ||
        log->next_release_ns >= round->schedule.stop_ns)
        return true;
    log_warning("%s had not begun a job that was due %s before the end, which counts as a miss",
                member_name(actor->member), format_duration(job_duration_ns(&job)).text);
    return ARRAY_PUSH(&actor->watcher.jobs, job, error);
}

/* `last_end_ns` is that of its last job, since the start. */
static bool judge_task(struct round *round, size_t index, uint64_t *last_end_ns,
                       struct rtfit_error *error)
{
    struct actor *actor = &round->actors[index];
    struct task_outcome *outcome = &round->outcome->tasks[index];
    struct job_watcher *watcher = &actor->watcher;
    uint64_t stop_ns = round->schedule.stop_ns - round->start_ns;

    /* We are about to end it, so its last job may be open through no fault of its markers. */
    if (!actor->program.finished)
        outcome->warned_flags |= RUN_MARKERS_UNBALANCED;
    outcome->warned_flags |= RUN_FIRST_JOB_COLD;
    if (!job_watcher_finish(watcher, round->start_ns, round->end_ns - round->start_ns, error) ||
        !add_starved_job(round, actor, error) ||
        !job_watcher_check_measured(watcher, &outcome->warned_flags, error))
        return FAIL_AT(error, "%s", outcome->task->name);
    *last_end_ns =
        actor->program.finished && actor->member->has_jobs
            ? watcher->jobs.items[watcher->jobs.count - 1].start_ns + outcome->task->every_ns
            : stop_ns;
    return tally_jobs(outcome, &watcher->jobs, stop_ns,
                      actor->is_sampled ? &actor->sampler.samples : NULL, error);
}

static bool judge(struct round *round, struct rtfit_error *error)
{
    uint64_t first_ns = round->schedule.first_release_ns - round->start_ns;
    uint64_t together_ns = UINT64_MAX;
    uint64_t wall_ns = 0;

    for (size_t i = 0; i < round->schedule.count; i++) {
        uint64_t last_end_ns;

        if (!judge_task(round, i, &last_end_ns, error))
            return false;
        together_ns = min_u64(together_ns, excess_u64(last_end_ns, first_ns));
        wall_ns = max_u64(wall_ns, excess_u64(last_end_ns, first_ns));
    }
    for (size_t i = round->schedule.count; i < round->cast->members.count; i++) {
        if (round->actors[i].program.finished)
            log_warning("the best-effort command on CPU %s ended before the tasks did",
                        cpus_format(&round->actors[i].member->cpus).text);
    }
    round->outcome->together_ns += together_ns;
    round->outcome->wall_ns += wall_ns;
    return true;
}

static bool run_cast(struct round *round, uint64_t warmup_runs, struct rtfit_error *error)
{
    const struct cast *cast = round->cast;
    bool ok = true;

    for (size_t i = 0; ok && i < cast->members.count; i++)
        ok = prepare_actor(round, i, warmup_runs, error);
    /* Only now, or the programs would inherit it. */
    struct saved_priority priority = priority_raise_above_tasks();

    for (size_t i = 0; ok && holds_groups(round->outcome) && i < cast->groups.count; i++)
        ok = hold_group(round, i, error);
    ok = ok && watch(round, error) && judge(round, error);
    for (size_t i = 0; i < cast->groups.count; i++) {
        ok = ok && (!round->holds[i] || close_books(round, i, error));
        hold_end(round->holds[i], NULL, error);
    }
    /* Each keeper has the descriptors of those before it. */
    for (size_t i = cast->members.count; i-- > 0;)
        actor_close(&round->actors[i]);
    priority_restore(priority);
    for (size_t i = 0; i < cast->groups.count; i++)
        ok = counter_end_run(&cast->groups.items[i].counter, ok, error);
    return ok;
}

bool round_run(struct cast *cast, const struct trial_options *options,
               struct trial_outcome *outcome, struct rtfit_error *error)
{
    struct round round = {
        cast,
        outcome,
        calloc(cast->members.count, sizeof(*round.actors)),
        calloc(cast->groups.count + 1, sizeof(struct hold *)),
    };

    round.schedule =
        (struct schedule){round.actors, outcome->plan->tasks.count, options->duration_ns};
    bool ok = ((round.actors && round.holds) || FAIL_NO_MEMORY(error)) &&
              run_cast(&round, options->warmup_runs, error);

    free(round.actors);
    free(round.holds);
    return ok;
}
