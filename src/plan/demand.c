#include "plan/demand.h"

#include <stdlib.h>

struct known_cost {
    uint64_t events;
    uint64_t level;
    struct job_cost cost;
    /* Of the runs' worst cases, where the margin comes from them. Neither rises with the budget. */
    uint64_t worst_ns;
    uint64_t median_ns;
};

static bool has_margin_from_spread(const struct demand *demand)
{
    return !demand->task->accelerator && demand->basis == BASIS_BOUND &&
           demand->terms.margin_ppm == NOT_RECORDED;
}

/* The column at `offset` in a sample, over the totals of all runs. `values` has room for them. */
static void total_up(struct demand *demand, size_t offset, uint64_t *values)
{
    const struct workload *workload = &demand->task->evidence.workload;
    size_t count = workload->runs.count;
    uint64_t *most = (uint64_t *)((char *)&demand->most + offset);
    uint64_t *with_margin = (uint64_t *)((char *)&demand->with_margin + offset);

    for (size_t i = 0; i < count; i++)
        values[i] =
            *(const uint64_t *)((const char *)last_sample(&workload->runs.items[i]) + offset);
    sort_u64(values, count);
    *most = *with_margin = values[count - 1];
    if (demand->basis == BASIS_BOUND)
        *with_margin = bound_of_runs(values, values, count, demand->terms.margin_ppm);
}

bool demand_init(struct demand *demand, const struct system *system, const struct system_task *task,
                 struct overhead overhead, const struct limiter *limiter,
                 const struct charges *charges, struct rtfit_error *error)
{
    const struct workload *workload = &task->evidence.workload;
    uint64_t *values = calloc(workload->runs.count, sizeof(*values));
    /* Any write budget will do here: it makes the predictors follow the writes too. */
    uint64_t write_events = system->regulate_writes && task->cpus.count > 0 ? 1 : UNLIMITED_EVENTS;

    *demand = (struct demand){task,
                              system->basis,
                              system->arbitration,
                              {system->period_ns, write_events, overhead, task->margin_ppm}};
    if (!values)
        return FAIL_NO_MEMORY(error);
    total_up(demand, offsetof(struct sample, wall_ns), values);
    total_up(demand, offsetof(struct sample, reads), values);
    total_up(demand, offsetof(struct sample, writes), values);
    free(values);
    if (task->accelerator)
        return phased_init(&demand->phased, workload, limiter, charges, &demand->terms, error);
    return predictor_init(&demand->predictor, workload->runs.items, workload->runs.count,
                          &demand->terms, error);
}

void demand_release(struct demand *demand)
{
    predictor_release(&demand->predictor);
    phased_release(&demand->phased);
    free(demand->known.items);
    *demand = (struct demand){0};
}

static uint64_t spending_of(const struct demand *demand, const struct job_budgets *budgets)
{
    const struct sample *totals = &demand->with_margin;
    uint64_t period_ns = demand->terms.period_ns;
    uint64_t sum_ns = 0;

    for (enum channel channel = READS; channel < CHANNELS; channel++) {
        uint64_t events = budgets->events[channel];

        if (events == UNLIMITED_EVENTS)
            continue;
        events -= channel == READS ? demand->terms.overhead.events : 0;
        sum_ns +=
            min_u64(scale_up_u64(sample_events(totals, channel), period_ns, events), INT64_MAX);
    }
    return sum_ns;
}

static bool cost_on_cpus(struct demand *demand, const struct job_budgets *budgets,
                         struct known_cost *known, struct rtfit_error *error)
{
    struct predictor *predictor = &demand->predictor;
    struct job_cost *cost = &known->cost;

    predictor->terms.write_budget_events = budgets->events[WRITES];
    if (!predictor_figure(predictor, budgets->events[READS], demand->basis, &cost->alone_ns, error))
        return false;
    cost->shared_ns = cost->alone_ns;
    cost->work_ns = demand->with_margin.wall_ns;
    if (has_margin_from_spread(demand)) {
        known->median_ns = median_u64(predictor->regulated_ns, predictor->run_count);
        known->worst_ns = predictor->regulated_ns[predictor->run_count - 1];
    }
    return true;
}

static bool cost_with_accelerator(struct demand *demand, const struct job_budgets *budgets,
                                  struct job_cost *cost, struct rtfit_error *error)
{
    const struct phased_profile *profile = &demand->phased.profile;
    struct phased_demand job;

    demand->phased.terms.write_budget_events = budgets->events[WRITES];
    if (!phased_demand(&demand->phased, budgets->events[READS], &budgets->limit, demand->basis,
                       &job, error))
        return false;
    /* Beside others, the periods in which a wait begins and ends may both be lost. */
    uint64_t lost_ns =
        profile->has_cpu ? scale_u64(profile->phases, 2 * demand->terms.period_ns, 1) : 0;
    uint64_t stall_ns = min_u64(job.accelerator_stall_ns, INT64_MAX / 2);

    *cost = (struct job_cost){
        .alone_ns = job.job_ns,
        .shared_ns = min_u64(job.cpu_ns, INT64_MAX / 2) + stall_ns + min_u64(lost_ns, INT64_MAX),
        .work_ns = demand->with_margin.wall_ns + stall_ns,
        .accelerator_ns = job.accelerator_ns,
        .command_ns = job.longest_command_ns,
        .commands = profile->commands,
    };
    /* A counter cannot tell computing from idling, so the whole job is taken for one command. */
    if (!profile->has_commands) {
        /* If nothing interrupts it, others can empty its buckets only before it starts. */
        if (demand->arbitration != ARBITRATION_ANY)
            cost->shared_ns = cost->alone_ns;
        cost->accelerator_ns = cost->command_ns = cost->shared_ns;
        cost->commands = 1;
    }
    return true;
}

/* A write budget follows from its read budget, so it need not be compared. */
static bool look_up(struct demand *demand, const struct job_budgets *budgets,
                    struct known_cost *known, struct rtfit_error *error)
{
    for (size_t i = demand->known.count; i-- > 0;) {
        *known = demand->known.items[i];
        if (known->events == budgets->events[READS] && known->level == budgets->level)
            return true;
    }
    *known = (struct known_cost){budgets->events[READS], budgets->level};
    if (demand->task->accelerator ? !cost_with_accelerator(demand, budgets, &known->cost, error)
                                  : !cost_on_cpus(demand, budgets, known, error)) {
        yaml_place(demand->task->place, error);
        return false;
    }
    known->cost.spending_ns = spending_of(demand, budgets);
    return ARRAY_PUSH(&demand->known, *known, error);
}

bool demand_least_cost(struct demand *demand, const struct job_budgets *low,
                       const struct job_budgets *high, struct job_cost *cost,
                       struct rtfit_error *error)
{
    struct known_cost at_high;
    struct known_cost at_low;

    if (!look_up(demand, high, &at_high, error))
        return false;
    *cost = at_high.cost;
    if (!has_margin_from_spread(demand) || low->events[READS] == high->events[READS])
        return true;
    if (!look_up(demand, low, &at_low, error))
        return false;
    /* The margin is the longest less the median, so a lower budget can give a smaller bound. */
    uint64_t margin_ns = max_u64(excess_u64(at_high.worst_ns, at_low.median_ns),
                                 demand->with_margin.wall_ns - demand->most.wall_ns);

    cost->alone_ns = cost->shared_ns = min_u64(cost->alone_ns, at_high.worst_ns + margin_ns);
    return true;
}
