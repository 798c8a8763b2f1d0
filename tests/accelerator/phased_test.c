/* Jobs that use a CPU and an accelerator, against a simulation of both. */
#include "support/test.h"

#include <inttypes.h>

#include "bandwidth/phased.h"
#include "base/random.h"
#include "machine.h"

#define JOBS 600
#define PERIOD_NS 30

static const struct limiter qos = {LIMIT_QOS, NS_PER_S, 1};
static const struct limiter gate = {LIMIT_GATE};

static struct accelerator_limit random_limit(uint64_t *seed, const struct limiter *limiter)
{
    struct accelerator_limit limit = {
        *limiter,
        .gate = {random_between(seed, NS_PER_S / 10, 2 * NS_PER_S), random_between(seed, 1, 40)}};

    for (enum channel channel = READS; channel < CHANNELS; channel++)
        limit.qos[channel] =
            (struct qos_channel){random_between(seed, 300, 4095), random_between(seed, 1, 20),
                                 random_between(seed, 0, 2) ? 0 : random_between(seed, 60, 255)};
    return limit;
}

/* Returns the simulated time over the predicted, at the worst of the CPU's phases. */
static double check_job(uint64_t seed, const struct limiter *limiter)
{
    static struct job_program program;
    uint64_t first_seed = seed;
    struct accelerator_limit limit = random_limit(&seed, limiter);
    struct conditions conditions = {&limit, .cpu_events = random_between(&seed, 0, 9),
                                    .period_ns = PERIOD_NS,
                                    .regulator_ns = random_between(&seed, 0, 1) * 3};
    struct prediction_terms terms = {PERIOD_NS, UNLIMITED_EVENTS, {conditions.regulator_ns}};
    uint64_t cpu_events = conditions.cpu_events ? conditions.cpu_events : UNLIMITED_EVENTS;
    struct workload workload = {0};
    struct phased_predictor predictor;
    struct prediction prediction;
    struct phased_demand demand;
    struct rtfit_error error;
    uint64_t longest_ns = 0;

    job_program_make(&seed, random_between(&seed, 1, MAX_QUEUES), &program);
    machine_record(&program, random_between(&seed, 1, 4), &workload);
    assert_ok(phased_init(&predictor, &workload, limiter, NULL, &terms, &error) &&
                  phased_predict(&predictor, cpu_events, &limit, &prediction, &error) &&
                  phased_demand(&predictor, cpu_events, &limit, BASIS_BOUND, &demand, &error),
              error);
    conditions.debt_bytes = predictor.profile.largest_command_bytes;
    for (; conditions.phase_ns < PERIOD_NS; conditions.phase_ns += 4)
        longest_ns = max_u64(longest_ns, machine_run(&program, &conditions));
    if (longest_ns > prediction.worst_run_ns)
        test_fail("job %" PRIu64 " took %" PRIu64 " ns, and %" PRIu64 " were predicted", first_seed,
                  longest_ns, prediction.worst_run_ns);
    assert_true(prediction.typical_ns <= prediction.worst_run_ns);
    assert_true(prediction.worst_run_ns <= prediction.envelope_ns);
    assert_int_equal(demand.job_ns, prediction.bound_ns);
    assert_true(demand.job_ns <= demand.cpu_ns + demand.accelerator_stall_ns);
    assert_true(demand.longest_command_ns <= demand.accelerator_ns);
    phased_release(&predictor);
    workload_release(&workload);
    return (double)longest_ns / (double)prediction.worst_run_ns;
}

static void check_jobs(const struct limiter *limiter)
{
    double sum = 0;

    for (uint64_t seed = 0; seed < JOBS; seed++)
        sum += check_job(seed, limiter);
    print_message("the simulation took %.0f%% of the predicted time on average\n",
                  100 * sum / JOBS);
    assert_true(sum / JOBS > 0.55);
}

static void no_job_outlasts_its_worst_run_under_qos(void **state)
{
    (void)state;
    check_jobs(&qos);
}

static void nor_behind_a_gate(void **state)
{
    (void)state;
    check_jobs(&gate);
}

/*
 * As recorded, each burst of misses comes late in a period, and its stall is short. A command that
 * is a little slower moves it to the start of the next, and the job loses most of a period.
 */
static void a_small_delay_on_the_accelerator_can_cost_the_cpu_a_period(void **state)
{
    static struct job_program program = {.command_count = MAX_COMMANDS};
    struct accelerator_limit limit = {qos, {{QOS_MAX_RATE, 1}}};
    struct prediction_terms terms = {PERIOD_NS, UNLIMITED_EVENTS};
    struct workload workload = {0};
    struct phased_predictor predictor;
    struct phased_demand demand;
    struct rtfit_error error;

    (void)state;
    for (size_t i = 0; i < MAX_COMMANDS; i++) {
        program.commands[i].length = PERIOD_NS - 7;
        for (size_t j = 0; j < 8; j++)
            program.commands[i].work[j].transfers[READS] = 1;
        program.steps[program.length++] = (struct cpu_step){SUBMIT, i};
        program.steps[program.length++] = (struct cpu_step){AWAIT, i};
        program.steps[program.length++] = (struct cpu_step){MISS};
        program.steps[program.length++] = (struct cpu_step){MISS};
    }
    machine_record(&program, 1, &workload);
    assert_ok(phased_init(&predictor, &workload, &qos, NULL, &terms, &error) &&
                  phased_demand(&predictor, 2, &limit, BASIS_BOUND, &demand, &error),
              error);
    struct conditions conditions = {NULL, .cpu_events = 2, .period_ns = PERIOD_NS};
    uint64_t free_ns = machine_run(&program, &conditions);

    conditions.limit = &limit;
    assert_true(machine_run(&program, &conditions) >
                free_ns + PERIOD_NS + demand.accelerator_stall_ns);
    assert_true(machine_run(&program, &conditions) <= demand.job_ns);
    assert_int_equal(predictor.profile.phases, MAX_COMMANDS);
    phased_release(&predictor);
    workload_release(&workload);
}

static void the_smallest_limit_is_that_of_a_search_of_every_setting(void **state)
{
    static struct job_program program;
    struct prediction_terms terms = {PERIOD_NS * 100, UNLIMITED_EVENTS};
    struct workload workload = {0};
    struct phased_predictor predictor;
    struct accelerator_limit found;
    struct accelerator_limit limit;
    struct rtfit_error error;
    uint64_t seed = 7;
    uint64_t time_ns = UINT64_MAX;
    bool meets;

    (void)state;
    job_program_make(&seed, 1, &program);
    machine_record(&program, 3, &workload);
    uint64_t deadline_ns = 3 * machine_run(&program, &(struct conditions){0});

    assert_ok(phased_init(&predictor, &workload, &qos, NULL, &terms, &error) &&
                  phased_smallest_limit(&predictor, UNLIMITED_EVENTS, BASIS_BOUND, deadline_ns,
                                        &found, &meets, &error),
              error);
    assert_true(meets);
    for (uint64_t steps = 3; time_ns > deadline_ns; steps++)
        assert_ok(
            phased_limit_within(&predictor, qos_bandwidth(&qos, steps), &limit, &error) &&
                phased_figure(&predictor, UNLIMITED_EVENTS, &limit, BASIS_BOUND, &time_ns, &error),
            error);
    assert_memory_equal(found.qos, limit.qos, sizeof(limit.qos));
    assert_ok(phased_smallest_limit(&predictor, UNLIMITED_EVENTS, BASIS_BOUND, deadline_ns / 4,
                                    &found, &meets, &error),
              error);
    assert_false(meets);
    phased_release(&predictor);
    workload_release(&workload);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_job_outlasts_its_worst_run_under_qos),
        cmocka_unit_test(nor_behind_a_gate),
        cmocka_unit_test(a_small_delay_on_the_accelerator_can_cost_the_cpu_a_period),
        cmocka_unit_test(the_smallest_limit_is_that_of_a_search_of_every_setting),
    };

    return RUN_TESTS(tests);
}
