/*
 * Holding work back never makes any of it end sooner. So a job is no slower than if each stall, of
 * its CPU or of its accelerator, stopped both, and its time is at most its length plus the stalls
 * of the two. A token bucket does not care when it is used, but a CPU's periods do: after each
 * phase the CPU may resume at the worst point of one, which costs up to a period more.
 */
#include "bandwidth/phased.h"

#include <math.h>
#include <stdlib.h>

#include "bandwidth/phased_runs.h"
#include "bandwidth/qos_stall.h"
#include "bandwidth/replay.h"
#include "bandwidth/worst_case.h"

/* Over a century. A time is cut to this, which meets no deadline and can be added to another. */
#define ENDLESS_NS (UINT64_C(1) << 61)

struct phased_state {
    struct phased_runs runs;
    /* Of the accelerator's samples, under QoS. */
    struct envelope envelope;
    /* With profile.has_cpu. */
    struct predictor cpu;
    /* Each run's worst case on the CPU at this budget, or 0, for a search that tries many limits.
     */
    uint64_t known_events;
    uint64_t *known_ns;
    /* A value for each run: what is being summed up, and the same with no limit. */
    uint64_t *limited_ns;
    uint64_t *isolated_ns;
};

/* One setting of both limits. */
struct trial {
    struct phased_predictor *predictor;
    const struct accelerator_limit *limit;
    struct qos_buckets buckets;
    bool cpu_is_limited;
    struct supply supply;
};

typedef uint64_t run_measure(const struct trial *trial, size_t run);

bool phased_init(struct phased_predictor *predictor, const struct workload *workload,
                 const struct limiter *limiter, const struct charges *charges,
                 const struct prediction_terms *terms, struct rtfit_error *error)
{
    struct phased_state *state = calloc(1, sizeof(*state));
    size_t count = workload->runs.count;

    *predictor = (struct phased_predictor){workload, *limiter, *terms, .state = state};
    if (!state)
        return FAIL_NO_MEMORY(error);
    state->known_ns = calloc(count, sizeof(uint64_t));
    state->limited_ns = calloc(count, sizeof(uint64_t));
    state->isolated_ns = calloc(count, sizeof(uint64_t));
    if (!state->known_ns || !state->limited_ns || !state->isolated_ns)
        return FAIL_NO_MEMORY(error);
    return phased_runs_make(workload, limiter, charges, &state->runs, &predictor->profile, error) &&
           (limiter->kind != LIMIT_QOS ||
            envelope_build(state->runs.samples, count, CHANNELS, &state->envelope, error)) &&
           (!predictor->profile.has_cpu ||
            predictor_init(&state->cpu, workload->runs.items, count, terms, error));
}

void phased_release(struct phased_predictor *predictor)
{
    struct phased_state *state = predictor->state;

    if (state) {
        phased_runs_release(&state->runs);
        envelope_release(&state->envelope);
        predictor_release(&state->cpu);
        free(state->known_ns);
        free(state->limited_ns);
        free(state->isolated_ns);
    }
    free(state);
    *predictor = (struct phased_predictor){0};
}

static uint64_t whole_ns(double ns)
{
    return ns < (double)ENDLESS_NS ? (uint64_t)ceil(ns) : ENDLESS_NS;
}

static bool begin_trial(struct phased_predictor *predictor, uint64_t cpu_events,
                        const struct accelerator_limit *limit, struct trial *trial,
                        struct rtfit_error *error)
{
    struct phased_state *state = predictor->state;
    const struct prediction_terms *terms = &predictor->terms;
    struct regulation regulation = {terms->period_ns, {cpu_events, terms->write_budget_events}};

    *trial = (struct trial){predictor, limit};
    if (limit->limiter.kind == LIMIT_QOS)
        trial->buckets = qos_buckets_of(limit, state->runs.event_bytes);
    trial->cpu_is_limited = predictor->profile.has_cpu &&
                            min_u64(cpu_events, terms->write_budget_events) < UNLIMITED_EVENTS;
    if (!trial->cpu_is_limited)
        return true;
    if (!supply_of(&regulation, terms->overhead, &trial->supply, error))
        return false;
    if (state->known_events == cpu_events)
        return true;
    state->known_events = 0;
    for (size_t i = 0; i < state->runs.count; i++) {
        if (!worst_case(&state->cpu.of_run[i], &trial->supply, &state->known_ns[i], error))
            return false;
    }
    state->known_events = cpu_events;
    return true;
}

static const struct phased_run *run_at(const struct trial *trial, size_t run)
{
    return &trial->predictor->state->runs.items[run];
}

static const struct samples *samples_at(const struct trial *trial, size_t run)
{
    return &trial->predictor->state->runs.samples[run];
}

static bool is_gated(const struct trial *trial)
{
    return trial->limit->limiter.kind == LIMIT_GATE;
}

static struct gated_run gated(const struct phased_run *run)
{
    return (struct gated_run){&run->commands, run->charges, run->debt_bytes};
}

static uint64_t length_of(const struct trial *trial, size_t run)
{
    return min_u64(last_sample(&trial->predictor->workload->runs.items[run])->wall_ns, ENDLESS_NS);
}

static uint64_t busy_of(const struct trial *trial, size_t run)
{
    return run_at(trial, run)->busy_ns;
}

static uint64_t nothing_of(const struct trial *trial, size_t run)
{
    (void)trial;
    (void)run;
    return 0;
}

static uint64_t starved_stall_of(const struct trial *trial, size_t run)
{
    struct gated_run gate = gated(run_at(trial, run));

    if (is_gated(trial))
        return whole_ns(gate_starved_stall(trial->limit, &gate));
    return whole_ns(qos_starved_stall(&trial->buckets, last_sample(samples_at(trial, run))));
}

/* A delayed command may meet one of another queue that it never met when it was recorded. */
static uint64_t worst_stall_of(const struct trial *trial, size_t run)
{
    struct gated_run gate = gated(run_at(trial, run));
    uint64_t starved_ns = starved_stall_of(trial, run);

    if (!run_at(trial, run)->in_order)
        return starved_ns;
    return min_u64(starved_ns, whole_ns(is_gated(trial) ? gate_worst_stall(trial->limit, &gate)
                                                        : qos_worst_stall(&trial->buckets,
                                                                          samples_at(trial, run))));
}

/* The time on the CPU's side, from its worst case with no phases and the totals of its samples. */
static uint64_t with_phases(const struct trial *trial, uint64_t worst_ns,
                            const struct sample *totals, uint64_t phases)
{
    const struct supply *supply = &trial->supply;
    double period_ns = (double)supply->period_ns;
    double regulator_ns = period_ns - (double)supply->progress_ns;
    /* However the phases fall, a period stalls only on a whole budget. */
    uint64_t stalls =
        totals->reads / supply->events[READS] + totals->writes / supply->events[WRITES];
    double running_ns = ((double)totals->wall_ns + regulator_ns * (double)(phases + 1)) *
                        period_ns / (double)supply->progress_ns;

    return whole_ns(fmin((double)worst_ns + (double)phases * period_ns,
                         fmax((double)worst_ns, running_ns + (double)(stalls + 1) * period_ns)));
}

static uint64_t cpu_of(const struct trial *trial, size_t run)
{
    const struct phased_predictor *predictor = trial->predictor;

    if (!trial->cpu_is_limited)
        return length_of(trial, run);
    return with_phases(trial, predictor->state->known_ns[run],
                       last_sample(&predictor->workload->runs.items[run]),
                       run_at(trial, run)->phases);
}

static uint64_t worst_of(const struct trial *trial, size_t run)
{
    return cpu_of(trial, run) + worst_stall_of(trial, run);
}

static uint64_t typical_of(const struct trial *trial, size_t run)
{
    struct gated_run gate = gated(run_at(trial, run));
    uint64_t cpu_ns = length_of(trial, run);

    if (trial->cpu_is_limited)
        cpu_ns = replay_regulated_ns(&trial->predictor->workload->runs.items[run], &trial->supply);
    return min_u64(cpu_ns, ENDLESS_NS) +
           whole_ns(is_gated(trial) ? gate_typical_stall(trial->limit, &gate)
                                    : qos_typical_stall(&trial->buckets, samples_at(trial, run)));
}

static uint64_t occupation_of(const struct trial *trial, size_t run)
{
    return busy_of(trial, run) + starved_stall_of(trial, run);
}

static uint64_t longest_command_of(const struct trial *trial, size_t index)
{
    const struct phased_run *run = run_at(trial, index);
    uint64_t event_bytes = trial->predictor->state->runs.event_bytes;
    uint64_t latency_ns = trial->limit->limiter.latency_ns;
    double longest_ns = 0;

    for (size_t i = 0; i < run->commands.count; i++) {
        const struct accelerator_command *command = &run->commands.items[i];
        struct sample events = {.reads = divide_up(command->read_bytes, event_bytes),
                                .writes = divide_up(command->written_bytes, event_bytes)};
        double stall_ns = qos_starved_stall(&trial->buckets, &events);

        if (is_gated(trial))
            stall_ns = gate_cost_ns(&trial->limit->gate, run->charges[i]) + (double)latency_ns;
        longest_ns = fmax(longest_ns, (double)(command->end_ns - command->start_ns) + stall_ns);
    }
    return whole_ns(longest_ns);
}

/* Leaves both measures of every run in the state, sorted, and returns the largest of the first. */
static uint64_t measure_runs(const struct trial *trial, run_measure *limited, run_measure *isolated)
{
    struct phased_state *state = trial->predictor->state;

    for (size_t i = 0; i < state->runs.count; i++) {
        state->limited_ns[i] = limited(trial, i);
        state->isolated_ns[i] = isolated(trial, i);
    }
    sort_u64(state->limited_ns, state->runs.count);
    sort_u64(state->isolated_ns, state->runs.count);
    return state->limited_ns[state->runs.count - 1];
}

/* From the `count` least of the runs that were last measured. */
static uint64_t bound_from(const struct trial *trial, size_t count)
{
    struct phased_state *state = trial->predictor->state;

    return bound_of_runs(state->limited_ns, state->isolated_ns, count,
                         trial->predictor->terms.margin_ppm);
}

static uint64_t summed_up(const struct trial *trial, enum basis basis, run_measure *limited,
                          run_measure *isolated)
{
    uint64_t most_ns = measure_runs(trial, limited, isolated);

    return basis == BASIS_BOUND ? bound_from(trial, trial->predictor->state->runs.count) : most_ns;
}

static bool cpu_envelope(const struct trial *trial, uint64_t *time_ns, struct rtfit_error *error)
{
    const struct phased_predictor *predictor = trial->predictor;
    struct sample most = {measure_runs(trial, length_of, nothing_of)};

    *time_ns = most.wall_ns;
    if (!trial->cpu_is_limited)
        return true;
    for (size_t i = 0; i < predictor->workload->runs.count; i++) {
        most.reads = max_u64(most.reads, last_sample(&predictor->workload->runs.items[i])->reads);
        most.writes =
            max_u64(most.writes, last_sample(&predictor->workload->runs.items[i])->writes);
    }
    if (!worst_case(&predictor->state->cpu.of_all, &trial->supply, time_ns, error))
        return false;
    *time_ns = with_phases(trial, *time_ns, &most, predictor->profile.phases);
    return true;
}

/* A gate's commands have no envelope but their totals. */
static bool job_envelope(const struct trial *trial, uint64_t *time_ns, struct rtfit_error *error)
{
    uint64_t stall_ns =
        measure_runs(trial, is_gated(trial) ? starved_stall_of : worst_stall_of, nothing_of);
    double inside_ns = 0;

    if (!cpu_envelope(trial, time_ns, error) ||
        (!is_gated(trial) &&
         !qos_envelope_stall(&trial->buckets, &trial->predictor->state->envelope, &inside_ns,
                             error)))
        return false;
    *time_ns += max_u64(stall_ns, whole_ns(inside_ns));
    return true;
}

static bool job_figure(const struct trial *trial, enum basis basis, uint64_t *time_ns,
                       struct rtfit_error *error)
{
    if (basis == BASIS_ENVELOPE)
        return job_envelope(trial, time_ns, error);
    *time_ns = summed_up(trial, basis, worst_of, length_of);
    return true;
}

bool phased_predict(struct phased_predictor *predictor, uint64_t cpu_events,
                    const struct accelerator_limit *limit, struct prediction *prediction,
                    struct rtfit_error *error)
{
    struct phased_state *state = predictor->state;
    size_t count = state->runs.count;
    struct trial trial;

    *prediction = (struct prediction){.budget_events = cpu_events};
    if (!begin_trial(predictor, cpu_events, limit, &trial, error))
        return false;
    measure_runs(&trial, typical_of, nothing_of);
    prediction->typical_ns = median_u64(state->limited_ns, count);
    prediction->worst_run_ns = measure_runs(&trial, worst_of, length_of);
    prediction->bound_ns = bound_from(&trial, count);
    prediction->fails_leave_one_out =
        count > 2 &&
        prediction->worst_run_ns > bound_from(&trial, count - 1) + predictor->terms.period_ns;
    return job_envelope(&trial, &prediction->envelope_ns, error);
}

bool phased_figure(struct phased_predictor *predictor, uint64_t cpu_events,
                   const struct accelerator_limit *limit, enum basis basis, uint64_t *time_ns,
                   struct rtfit_error *error)
{
    struct trial trial;

    return begin_trial(predictor, cpu_events, limit, &trial, error) &&
           job_figure(&trial, basis, time_ns, error);
}

bool phased_demand(struct phased_predictor *predictor, uint64_t cpu_events,
                   const struct accelerator_limit *limit, enum basis basis,
                   struct phased_demand *demand, struct rtfit_error *error)
{
    const struct phased_runs *runs = &predictor->state->runs;
    struct trial trial;

    if (!begin_trial(predictor, cpu_events, limit, &trial, error))
        return false;
    *demand = (struct phased_demand){
        .cpu_ns = summed_up(&trial, basis, cpu_of, length_of),
        .accelerator_stall_ns = summed_up(&trial, basis, starved_stall_of, nothing_of),
        .accelerator_ns = summed_up(&trial, basis, occupation_of, busy_of),
        .longest_command_ns = summed_up(&trial, basis, longest_command_of, nothing_of),
    };
    for (const struct phased_run *run = runs->items; run < runs->items + runs->count; run++) {
        for (size_t i = 0; run->charges && i < run->commands.count; i++)
            demand->largest_charge_bytes = max_u64(demand->largest_charge_bytes, run->charges[i]);
    }
    if (basis == BASIS_ENVELOPE && !is_gated(&trial)) {
        const uint64_t *bytes = predictor->profile.bytes;
        /* The most reads and the most writes may be of different runs. */
        struct sample most = {.reads = divide_up(bytes[READS], runs->event_bytes),
                              .writes = divide_up(bytes[WRITES], runs->event_bytes)};

        demand->accelerator_stall_ns = max_u64(demand->accelerator_stall_ns,
                                               whole_ns(qos_starved_stall(&trial.buckets, &most)));
    }
    if (basis == BASIS_ENVELOPE)
        demand->accelerator_ns = predictor->profile.busy_ns + demand->accelerator_stall_ns;
    return (basis == BASIS_BOUND || cpu_envelope(&trial, &demand->cpu_ns, error)) &&
           job_figure(&trial, basis, &demand->job_ns, error);
}
