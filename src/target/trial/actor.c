#include "target/trial/actor.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Below are rtfit's sampler, and above its markers' readers and the throttle threads. */
#define LOWEST_PRIORITY 2
#define HIGHEST_PRIORITY 97
#define NICE_STEP 10
#define NICEST 19

struct job_segment *actor_segment(const struct actor *actor)
{
    return actor->watcher.log.shared;
}

static bool watch_jobs(struct actor *actor, bool emulated, uint64_t warmup_runs,
                       struct launch *outer, struct rtfit_error *error)
{
    const struct member *member = actor->member;
    struct job_options options = member->has_jobs ? job_options_of(member->recording)
                                                  : (struct job_options){NULL, warmup_runs};

    if (!job_watcher_open(&actor->watcher, &options, emulated,
                          member->has_jobs ? &actor->launch : outer, error))
        return false;
    struct job_segment *segment = actor_segment(actor);

    segment->log.every_ns = member->task->every_ns;
    segment->log.unpaced_jobs = options.warmup_jobs;
    segment->stop_ns = NO_DEADLINE;
    actor->releaser = (struct releaser){&actor->launch, segment, member->any_status};
    return true;
}

static bool prepare_here(struct actor *actor, const struct cast *cast, struct counter *counter,
                         uint64_t warmup_runs, struct rtfit_error *error)
{
    const struct member *member = actor->member;
    const cpu_set_t *cpus = member->group == NO_GROUP ? &cast->placement.own : &member->cpus;
    struct invocation invocation = {member->command.items, cpus, OUTPUT_DISCARDED, true};
    struct launch outer = {invocation, .function = releaser_main, .context = &actor->releaser};
    bool is_released = member->task && !member->has_jobs;
    bool ok = launch_init(&actor->launch, &invocation, member->environment.items, error) &&
              (!member->task || watch_jobs(actor, counter && counter->source.emulated, warmup_runs,
                                           &outer, error)) &&
              (!counter || counter_begin_run(counter, &actor->launch, error)) &&
              program_prepare(is_released ? &outer : &actor->launch, &actor->program, error);

    launch_release(&outer);
    if (ok)
        actor->program.report->ends_with_rtfit = true;
    return ok;
}

bool actor_prepare(struct actor *actor, const struct cast *cast, const struct member *member,
                   struct counter *counter, uint64_t warmup_runs, struct rtfit_error *error)
{
    int here = open(".", O_PATH | O_DIRECTORY | O_CLOEXEC);

    actor->member = member;
    if (here < 0)
        return FAIL_ERRNO(error, "cannot open the working directory");
    bool ok = (!member->directory || chdir(member->directory) == 0 ||
               FAIL_ERRNO(error, "cannot enter %s", member->directory)) &&
              prepare_here(actor, cast, counter, warmup_runs, error);

    if (fchdir(here) != 0 && ok)
        ok = FAIL_ERRNO(error, "cannot return to the working directory");
    close(here);
    return ok || FAIL_AT(error, "%s", member_name(member));
}

bool actor_set_priority(const struct actor *actor)
{
    const struct member *member = actor->member;
    pid_t pid = actor->program.report->pid;
    size_t highest = LOWEST_PRIORITY + member->levels_below + member->levels_above;
    struct sched_param wanted = {.sched_priority = LOWEST_PRIORITY + (int)member->levels_below};
    struct rlimit limit = {0};

    /* Either all the tasks get theirs, or none does. */
    getrlimit(RLIMIT_RTPRIO, &limit);
    if (highest <= HIGHEST_PRIORITY && (limit.rlim_cur == 0 || limit.rlim_cur > highest) &&
        sched_setscheduler(pid, SCHED_FIFO, &wanted) == 0)
        return true;
    setpriority(PRIO_PROCESS, (id_t)pid,
                (int)min_u64(member->levels_above * NICE_STEP, NICEST) +
                    getpriority(PRIO_PROCESS, 0));
    return false;
}

bool actor_check(const struct actor *actor, struct rtfit_error *error)
{
    const struct member *member = actor->member;
    const struct program *program = &actor->program;
    int status = program->report->wait_status;

    if (member->task && actor_segment(actor)->news.has_failed)
        return FAIL(error, "%s: %.900s", member_name(member),
                    actor_segment(actor)->news.error.message);
    if (!program->finished)
        return true;
    if (!program_check_started(program, error))
        return FAIL_AT(error, "%s", member_name(member));
    if ((member->any_status && WIFEXITED(status)) ||
        check_exit_status(program->name, status, error))
        return true;
    error_append(error, "; a run that fails verifies nothing, so mend the command");
    return FAIL_AT(error, "%s", member_name(member));
}

void actor_close(struct actor *actor)
{
    program_close(&actor->program);
    sampler_close(&actor->sampler);
    job_watcher_close(&actor->watcher);
    launch_release(&actor->launch);
}
