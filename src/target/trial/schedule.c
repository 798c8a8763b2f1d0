#include "target/trial/schedule.h"

/* How far ahead the first release is kept. If rtfit is this late, a task may start early. */
#define LEAD_NS (100 * NS_PER_MS)
/* Where nothing else sets the length, a task of processes has this many. */
#define MIN_RELEASES 10

static bool has_arrived(const struct actor *task)
{
    return task->program.finished ||
           __atomic_load_n(&actor_segment(task)->log.has_arrived, __ATOMIC_ACQUIRE);
}

static void hold_first_release(struct schedule *schedule, uint64_t now_ns)
{
    bool all_arrived = true;

    for (size_t i = 0; i < schedule->count; i++) {
        all_arrived = all_arrived && has_arrived(&schedule->tasks[i]);
        __atomic_store_n(&actor_segment(&schedule->tasks[i])->log.next_release_ns, now_ns + LEAD_NS,
                         __ATOMIC_RELEASE);
    }
    if (all_arrived)
        schedule->first_release_ns = now_ns + LEAD_NS;
}

/* 0 while a program with jobs still runs. */
static uint64_t natural_stop_ns(const struct schedule *schedule, uint64_t now_ns)
{
    uint64_t stop_ns = now_ns;

    for (size_t i = 0; i < schedule->count; i++) {
        const struct actor *task = &schedule->tasks[i];

        if (task->member->has_jobs && !task->program.finished)
            return 0;
        if (!task->member->has_jobs)
            stop_ns = max_u64(stop_ns, schedule->first_release_ns +
                                           MIN_RELEASES * task->member->task->every_ns);
    }
    return stop_ns;
}

static void choose_stop(struct schedule *schedule, uint64_t now_ns)
{
    schedule->stop_ns = schedule->duration_ns > 0
                            ? schedule->first_release_ns + schedule->duration_ns
                            : natural_stop_ns(schedule, now_ns);
    for (size_t i = 0; schedule->stop_ns > 0 && i < schedule->count; i++)
        actor_segment(&schedule->tasks[i])->stop_ns = schedule->stop_ns;
}

/* A job that was released in time, and is still open after its deadline, has missed it. */
static bool is_settled(const struct schedule *schedule, const struct actor *task, uint64_t now_ns)
{
    return task->program.finished || (now_ns > schedule->stop_ns &&
                                      now_ns - schedule->stop_ns > task->member->task->deadline_ns);
}

bool schedule_is_over(struct schedule *schedule, uint64_t now_ns)
{
    if (schedule->first_release_ns == 0)
        hold_first_release(schedule, now_ns);
    if (schedule->first_release_ns > 0 && schedule->stop_ns == 0)
        choose_stop(schedule, now_ns);
    for (size_t i = 0; schedule->stop_ns > 0 && i < schedule->count; i++) {
        if (!is_settled(schedule, &schedule->tasks[i], now_ns))
            return false;
    }
    return schedule->stop_ns > 0;
}
