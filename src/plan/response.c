/*
 * A task's busy window begins when neither it nor a task ahead of it has a job pending. There are
 * two bounds on when the window's n-th job ends, and the smaller holds:
 *
 * - By periods. A period in which one job runs undisturbed is a move of that job's own worst case.
 *   Any other period holds the start or the end of a job, which pays for all of it.
 * - By totals. A period either runs through, or stalls on a whole budget of events, whoever caused
 *   them. This is the tighter for jobs of less than a period, and does not mind who runs when.
 */
#include "plan/response.h"

#include <stdlib.h>

#include "plan/fields.h"

/* Sums stop here, and mean that there is no bound. */
#define ENDLESS (UINT64_C(1) << 62)
/* A window that needs more than these is taken to be endless, which errs on the safe side. */
#define MAX_STEPS 100000
#define MAX_ROUNDS 200
/* So is a response of this many times the deadline and the job together. */
#define FAR_BEYOND 100

struct window {
    const struct schedule *schedule;
    const struct scheduled_task *own;
    /* Of the task's own. */
    uint64_t jobs;
    size_t steps;
};

typedef uint64_t window_demand(const struct window *window, uint64_t length_ns);

static uint64_t plus(uint64_t a, uint64_t b)
{
    return min_u64(min_u64(a, ENDLESS) + min_u64(b, ENDLESS), ENDLESS);
}

static uint64_t times(uint64_t a, uint64_t b)
{
    uint64_t product;

    return checked_multiply(a, b, &product) ? min_u64(product, ENDLESS) : ENDLESS;
}

static uint64_t whole_periods(const struct schedule *schedule, uint64_t time_ns)
{
    return times(divide_up(time_ns, schedule->period_ns), schedule->period_ns);
}

/* A job that may leave one of its CPUs idle lets the tasks behind it spend that CPU's budget. */
static bool leaves_cpus(const struct scheduled_task *scheduled)
{
    const struct system_task *task = scheduled->task;

    return task->cpus.count > 1 || task->sleeps || task->evidence.sleeps;
}

/* It runs without a break whenever no task ahead of it does. */
static bool is_solid(const struct scheduled_task *scheduled)
{
    return !leaves_cpus(scheduled) && !scheduled->task->accelerator;
}

/* Of two with one priority, either may go first. */
static bool is_ahead(const struct scheduled_task *a, const struct scheduled_task *b)
{
    return a->task->priority >= b->task->priority;
}

static const struct scheduled_task *sharer(const struct window *window,
                                           const struct indexes *sharers, size_t index)
{
    return &window->schedule->tasks.items[sharers->items[index]];
}

/* How many jobs of `other` can touch a window, where each lasts for `lasting_ns`. */
static uint64_t jobs_within(const struct scheduled_task *other, uint64_t length_ns,
                            uint64_t lasting_ns)
{
    uint64_t span_ns = plus(length_ns, lasting_ns);

    return span_ns == ENDLESS ? ENDLESS : divide_up(span_ns, other->every_ns);
}

static uint64_t accelerator_blocking(const struct window *window, uint64_t length_ns)
{
    const struct scheduled_task *own = window->own;
    uint64_t commands = times(window->jobs, own->cost.commands);
    uint64_t ahead_ns = 0;
    uint64_t behind_ns = 0;
    uint64_t longest_behind_ns = 0;

    for (size_t i = 0; i < own->accelerator_sharers.count; i++) {
        const struct scheduled_task *other = sharer(window, &own->accelerator_sharers, i);
        bool gated = other->task->accelerator->control != CONTROL_QOS;
        enum arbitration order = gated ? ARBITRATION_ANY : window->schedule->arbitration;
        /* A gate is still owed for a job's last command when the job has ended. */
        uint64_t lasting_ns = plus(other->response_ns, gated ? other->cost.command_ns : 0);
        uint64_t jobs = jobs_within(other, length_ns, lasting_ns);

        /* In a queue, a command finds at most one job of each other task before it. */
        if (order == ARBITRATION_FIFO)
            jobs = min_u64(jobs, commands);
        if (order != ARBITRATION_PRIORITY || is_ahead(other, own)) {
            ahead_ns = plus(ahead_ns, times(jobs, other->cost.accelerator_ns));
        } else {
            behind_ns = plus(behind_ns, times(jobs, other->cost.accelerator_ns));
            longest_behind_ns = max_u64(longest_behind_ns, other->cost.command_ns);
        }
    }
    return plus(ahead_ns, min_u64(behind_ns, times(commands, longest_behind_ns)));
}

static uint64_t own_by_periods(const struct window *window)
{
    const struct scheduled_task *own = window->own;
    uint64_t period_ns = window->schedule->period_ns;
    bool shares = own->cpu_sharers.count + own->accelerator_sharers.count > 0;
    uint64_t first_ns = shares ? own->cost.shared_ns : own->cost.alone_ns;
    uint64_t later_ns = first_ns;

    /* A later job starts in the period in which the one before it ended. */
    if (!own->task->accelerator)
        later_ns = excess_u64(whole_periods(window->schedule, first_ns), period_ns);
    else if (own->cpu_sharers.count > 0)
        later_ns = whole_periods(window->schedule, first_ns);
    return plus(first_ns, times(window->jobs - 1, later_ns));
}

static uint64_t demand_by_periods(const struct window *window, uint64_t length_ns)
{
    const struct schedule *schedule = window->schedule;
    const struct scheduled_task *own = window->own;
    uint64_t sum_ns = plus(own_by_periods(window), accelerator_blocking(window, length_ns));

    for (size_t i = 0; i < own->cpu_sharers.count; i++) {
        const struct scheduled_task *other = sharer(window, &own->cpu_sharers, i);
        /* What sleeps may as well spin, so it is taken to hold its CPUs until it responds. */
        uint64_t job_ns =
            is_solid(other) ? other->cost.alone_ns : plus(other->response_ns, schedule->period_ns);

        if (leaves_cpus(own) && is_ahead(own, other))
            return ENDLESS;
        if (is_ahead(other, own))
            sum_ns = plus(sum_ns,
                          times(jobs_within(other, length_ns, 0), whole_periods(schedule, job_ns)));
    }
    return sum_ns;
}

static uint64_t demand_by_totals(const struct window *window, uint64_t length_ns)
{
    const struct schedule *schedule = window->schedule;
    const struct scheduled_task *own = window->own;
    uint64_t period_ns = schedule->period_ns;
    uint64_t work_ns =
        plus(times(window->jobs, own->cost.work_ns), accelerator_blocking(window, length_ns));
    uint64_t spending_ns = times(window->jobs, own->cost.spending_ns);

    if (own->task->cpus.count == 0)
        return ENDLESS;
    for (size_t i = 0; i < own->cpu_sharers.count; i++) {
        const struct scheduled_task *other = sharer(window, &own->cpu_sharers, i);
        uint64_t jobs =
            jobs_within(other, length_ns, is_ahead(other, own) ? 0 : other->response_ns);

        if (is_ahead(other, own) && !is_solid(other)) {
            work_ns = plus(work_ns, times(jobs, plus(other->response_ns, period_ns)));
            continue;
        }
        if (is_ahead(other, own))
            work_ns = plus(work_ns, times(jobs, other->cost.work_ns));
        if (is_ahead(other, own) || !is_solid(own))
            spending_ns = plus(spending_ns, times(jobs, other->cost.spending_ns));
    }
    if (spending_ns == ENDLESS)
        return ENDLESS;
    work_ns = scale_up_u64(work_ns, period_ns, period_ns - schedule->regulator_ns);
    /* The first period may have no budget left, and the last begins with the regulator's turn. */
    return plus(plus(work_ns, spending_ns / period_ns * period_ns),
                period_ns + schedule->regulator_ns);
}

/* The shortest window that holds its own demand, or ENDLESS where that is beyond `limit_ns`. */
static uint64_t settle(struct window *window, window_demand *demand, uint64_t limit_ns)
{
    uint64_t length_ns = 1;

    while (window->steps++ < MAX_STEPS) {
        uint64_t demand_ns = demand(window, length_ns);

        if (demand_ns > limit_ns || demand_ns == ENDLESS)
            break;
        if (demand_ns <= length_ns)
            return length_ns;
        length_ns = demand_ns;
    }
    return ENDLESS;
}

/* NOT_RECORDED where it is beyond `limit_ns`. */
static uint64_t response_of(const struct schedule *schedule, const struct scheduled_task *own,
                            uint64_t limit_ns)
{
    struct window by_periods = {schedule, own};
    struct window by_totals = {schedule, own};
    /* No job is taken to end sooner beside others than `predict` has it alone. */
    uint64_t response_ns = own->cost.alone_ns;

    for (uint64_t jobs = 1; response_ns <= limit_ns; jobs++) {
        uint64_t release_ns = times(jobs - 1, own->every_ns);
        uint64_t latest_ns = plus(release_ns, limit_ns);

        by_periods.jobs = by_totals.jobs = jobs;
        uint64_t end_ns = settle(&by_periods, demand_by_periods, latest_ns);

        end_ns = min_u64(end_ns, settle(&by_totals, demand_by_totals, min_u64(end_ns, latest_ns)));
        if (end_ns == ENDLESS)
            break;
        response_ns = max_u64(response_ns, excess_u64(end_ns, release_ns));
        if (end_ns <= times(jobs, own->every_ns))
            return response_ns;
    }
    return NOT_RECORDED;
}

/* One task's response lengthens another's, so all rise together until none does. */
static bool respond_within(struct schedule *schedule, bool stop_at_miss)
{
    struct scheduled_task *tasks = schedule->tasks.items;
    bool rose = true;

    for (size_t i = 0; i < schedule->tasks.count; i++)
        tasks[i].response_ns = tasks[i].cost.alone_ns;
    for (size_t round = 0; rose; round++) {
        rose = false;
        for (struct scheduled_task *own = tasks; own < tasks + schedule->tasks.count; own++) {
            uint64_t limit_ns = stop_at_miss
                                    ? own->deadline_ns
                                    : times(FAR_BEYOND, plus(own->deadline_ns, own->cost.alone_ns));
            uint64_t response_ns = own->response_ns == NOT_RECORDED
                                       ? NOT_RECORDED
                                       : response_of(schedule, own, limit_ns);

            if (response_ns > own->response_ns) {
                own->response_ns = round < MAX_ROUNDS ? response_ns : NOT_RECORDED;
                rose = true;
            }
            if (stop_at_miss && own->response_ns == NOT_RECORDED)
                return false;
        }
    }
    return true;
}

bool schedule_holds(struct schedule *schedule)
{
    return respond_within(schedule, true);
}

void schedule_respond(struct schedule *schedule)
{
    if (!schedule_holds(schedule))
        respond_within(schedule, false);
}

bool tasks_share_a_cpu(const struct system_task *a, const struct system_task *b)
{
    for (size_t i = 0; i < a->cpus.count; i++) {
        if (cpu_numbers_contain(&b->cpus, a->cpus.items[i]))
            return true;
    }
    return false;
}

bool schedule_add(struct schedule *schedule, const struct system_task *task,
                  struct rtfit_error *error)
{
    struct scheduled_task scheduled = {task, task->every_ns, task->deadline_ns};
    size_t index = schedule->tasks.count;

    if (!ARRAY_PUSH(&schedule->tasks, scheduled, error))
        return false;
    struct scheduled_task *added = &schedule->tasks.items[index];

    for (size_t i = 0; i < index; i++) {
        struct scheduled_task *other = &schedule->tasks.items[i];

        if (tasks_share_a_cpu(task, other->task) &&
            (!ARRAY_PUSH(&added->cpu_sharers, i, error) ||
             !ARRAY_PUSH(&other->cpu_sharers, index, error)))
            return false;
        if (task->accelerator && task->accelerator == other->task->accelerator &&
            (!ARRAY_PUSH(&added->accelerator_sharers, i, error) ||
             !ARRAY_PUSH(&other->accelerator_sharers, index, error)))
            return false;
    }
    return true;
}

void schedule_release(struct schedule *schedule)
{
    for (size_t i = 0; i < schedule->tasks.count; i++) {
        free(schedule->tasks.items[i].cpu_sharers.items);
        free(schedule->tasks.items[i].accelerator_sharers.items);
    }
    free(schedule->tasks.items);
    *schedule = (struct schedule){0};
}
