/*
 * A task's busy window begins when neither it nor a task ahead of it has a job pending. There are
 * three bounds on when the window's n-th job ends, and the least holds:
 *
 * - By periods. A period in which one job runs undisturbed is a move of that job's own worst case.
 *   Any other period holds the start or the end of a job, which pays for all of it.
 * - By totals. A period either runs through, or stalls on a whole budget of events, whoever caused
 *   them. This is the tighter for jobs of less than a period, and does not mind who runs when.
 * - By the chain. The same, but a task ahead that can pause counts with its own work and with the
 *   tasks that delay it, each once, and not with its whole response.
 */
#include "plan/response.h"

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

/* What sleeps may as well spin, so a job is taken to hold its CPUs until it responds. */
static uint64_t holding_of(const struct window *window, const struct scheduled_task *other)
{
    return plus(other->response_ns, window->schedule->period_ns);
}

/* The time that `jobs` of another task wait for its accelerator within `length_ns`. */
static uint64_t blocking_of(const struct window *window, const struct scheduled_task *other,
                            uint64_t jobs, uint64_t length_ns)
{
    return accelerator_blocking(&(struct window){window->schedule, other, jobs}, length_ns);
}

static uint64_t demand_by_periods(const struct window *window, uint64_t length_ns)
{
    const struct scheduled_task *own = window->own;
    uint64_t sum_ns = plus(own_by_periods(window), accelerator_blocking(window, length_ns));

    for (size_t i = 0; i < own->cpu_sharers.count; i++) {
        const struct scheduled_task *other = sharer(window, &own->cpu_sharers, i);

        if (leaves_cpus(own) && is_ahead(own, other))
            return ENDLESS;
        if (!is_ahead(other, own))
            continue;
        uint64_t job_ns =
            leaves_cpus(other)
                ? holding_of(window, other)
                : plus(other->cost.shared_ns, blocking_of(window, other, 1, other->response_ns));

        sum_ns = plus(sum_ns, times(jobs_within(other, length_ns, 0),
                                    whole_periods(window->schedule, job_ns)));
    }
    return sum_ns;
}

struct totals {
    uint64_t work_ns;
    uint64_t spending_ns;
};

static void add_jobs(struct totals *totals, uint64_t jobs, uint64_t work_ns, uint64_t spending_ns)
{
    totals->work_ns = plus(totals->work_ns, times(jobs, work_ns));
    totals->spending_ns = plus(totals->spending_ns, times(jobs, spending_ns));
}

static struct totals own_totals(const struct window *window, uint64_t length_ns)
{
    struct totals totals = {accelerator_blocking(window, length_ns)};

    add_jobs(&totals, window->jobs, window->own->cost.work_ns, window->own->cost.spending_ns);
    return totals;
}

/* A task that is behind delays nothing but by what it spends, and may have begun earlier. */
static void add_spender(struct totals *totals, const struct scheduled_task *other,
                        uint64_t length_ns)
{
    add_jobs(totals, jobs_within(other, length_ns, other->response_ns), 0, other->cost.spending_ns);
}

static uint64_t time_for(const struct schedule *schedule, struct totals totals)
{
    uint64_t period_ns = schedule->period_ns;
    uint64_t running_ns =
        scale_up_u64(totals.work_ns, period_ns, period_ns - schedule->regulator_ns);

    if (totals.spending_ns == ENDLESS)
        return ENDLESS;
    /* The first period may have no budget left, and the last begins with the regulator's turn. */
    return plus(plus(running_ns, totals.spending_ns / period_ns * period_ns),
                period_ns + schedule->regulator_ns);
}

static uint64_t demand_by_totals(const struct window *window, uint64_t length_ns)
{
    const struct scheduled_task *own = window->own;
    struct totals totals = own_totals(window, length_ns);

    if (own->task->cpus.count == 0)
        return ENDLESS;
    for (size_t i = 0; i < own->cpu_sharers.count; i++) {
        const struct scheduled_task *other = sharer(window, &own->cpu_sharers, i);
        uint64_t jobs = jobs_within(other, length_ns, 0);

        if (is_ahead(other, own) && is_solid(other))
            add_jobs(&totals, jobs, other->cost.work_ns, other->cost.spending_ns);
        else if (is_ahead(other, own))
            add_jobs(&totals, jobs, holding_of(window, other), 0);
        else if (!is_solid(own))
            add_spender(&totals, other, length_ns);
    }
    return time_for(window->schedule, totals);
}

static uint64_t demand_by_chain(const struct window *window, uint64_t length_ns)
{
    const struct scheduled_task *own = window->own;
    struct totals totals = own_totals(window, length_ns);

    if (own->chain.count == 0)
        return ENDLESS;
    for (size_t i = 0; i < own->chain.count; i++) {
        const struct scheduled_task *other = sharer(window, &own->chain, i);
        uint64_t jobs = jobs_within(other, length_ns, 0);

        add_jobs(&totals, jobs, other->cost.work_ns, other->cost.spending_ns);
        add_jobs(&totals, 1, blocking_of(window, other, jobs, length_ns), 0);
    }
    for (size_t i = 0; i < own->spenders.count; i++)
        add_spender(&totals, sharer(window, &own->spenders, i), length_ns);
    return time_for(window->schedule, totals);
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
    static window_demand *const demands[] = {demand_by_periods, demand_by_totals, demand_by_chain};
    struct window windows[COUNT_OF(demands)] = {{schedule, own}, {schedule, own}, {schedule, own}};
    /* No job is taken to end sooner beside others than `predict` has it alone. */
    uint64_t response_ns = own->cost.alone_ns;

    for (uint64_t jobs = 1; response_ns <= limit_ns; jobs++) {
        uint64_t release_ns = times(jobs - 1, own->every_ns);
        uint64_t end_ns = ENDLESS;

        for (size_t i = 0; i < COUNT_OF(demands); i++) {
            windows[i].jobs = jobs;
            end_ns = min_u64(end_ns, settle(&windows[i], demands[i],
                                            min_u64(end_ns, plus(release_ns, limit_ns))));
        }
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
