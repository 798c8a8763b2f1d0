/* From markers to jobs, and from a job to its samples. Every expected value is worked out by hand.
 */
#include "target/jobs/pairing.h"

#include "support/test.h"
#include "target/trial/tally.h"

#define START_NS 1000
#define BEGIN(thread, time_ns)                              \
    {                                                       \
        0, RTFIT_JOB_BEGIN, START_NS + (time_ns), 1, thread \
    }
#define END(thread, time_ns)                              \
    {                                                     \
        0, RTFIT_JOB_END, START_NS + (time_ns), 1, thread \
    }
#define EXPECT_JOBS(markers, expected) \
    expect_jobs(markers, COUNT_OF(markers), expected, COUNT_OF(expected))

/* `expected` has the start, end and flags of each job, in a run of 100 ns. */
static void expect_jobs(struct rtfit_job_marker *items, size_t count, const uint64_t (*expected)[3],
                        size_t job_count)
{
    struct markers markers = {items, count};
    struct jobs jobs = {0};
    struct rtfit_error error;

    assert_ok(pair_markers(&markers, START_NS, 100, &jobs, &error), error);
    assert_int_equal(jobs.count, job_count);
    for (size_t i = 0; i < job_count; i++) {
        assert_int_equal(jobs.items[i].sequence, i);
        assert_int_equal(jobs.items[i].start_ns, expected[i][0]);
        assert_int_equal(jobs.items[i].end_ns, expected[i][1]);
        assert_int_equal(jobs.items[i].flags, expected[i][2]);
    }
    free(jobs.items);
}

static void a_nested_job_is_part_of_the_outer_one(void **state)
{
    struct rtfit_job_marker markers[] = {BEGIN(1, 10), BEGIN(1, 20), END(1, 30),   BEGIN(1, 32),
                                         END(1, 34),   END(1, 40),   BEGIN(1, 40), END(1, 40)};
    const uint64_t jobs[][3] = {
        {10, 40, 0}, {20, 30, JOB_NESTED}, {32, 34, JOB_NESTED}, {40, 41, 0}};

    (void)state;
    EXPECT_JOBS(markers, jobs);
}

static void each_thread_ends_its_own_job(void **state)
{
    struct rtfit_job_marker markers[] = {BEGIN(1, 10), BEGIN(2, 20), END(2, 30),
                                         END(1, 60),   BEGIN(2, 70), END(2, 80)};
    const uint64_t jobs[][3] = {{10, 60, JOB_OVERLAPS}, {20, 30, JOB_OVERLAPS}, {70, 80, 0}};

    (void)state;
    EXPECT_JOBS(markers, jobs);
}

static void a_pipeline_ends_its_jobs_in_order_on_another_thread(void **state)
{
    struct rtfit_job_marker markers[] = {BEGIN(1, 10), BEGIN(1, 20), END(2, 30),
                                         BEGIN(1, 35), END(2, 40),   END(2, 55)};
    const uint64_t jobs[][3] = {
        {10, 30, JOB_OVERLAPS}, {20, 40, JOB_OVERLAPS}, {35, 55, JOB_OVERLAPS}};

    (void)state;
    EXPECT_JOBS(markers, jobs);
}

static void a_missing_end_lasts_to_the_end_and_hides_no_later_job(void **state)
{
    struct rtfit_job_marker markers[] = {BEGIN(1, 10), BEGIN(1, 20), END(1, 30)};
    const uint64_t jobs[][3] = {{10, 100, JOB_UNFINISHED | JOB_OVERLAPS}, {20, 30, JOB_OVERLAPS}};

    (void)state;
    EXPECT_JOBS(markers, jobs);
}

static void a_missing_begin_goes_back_to_the_last_marker(void **state)
{
    struct rtfit_job_marker markers[] = {END(1, 10), BEGIN(1, 20), END(1, 30), END(1, 70)};
    const uint64_t jobs[][3] = {{0, 10, JOB_UNBEGUN}, {20, 30, 0}, {30, 70, JOB_UNBEGUN}};

    (void)state;
    EXPECT_JOBS(markers, jobs);
}

static void every_marker_is_read_or_counted_as_lost(void **state)
{
    struct rtfit_job_marker marker = BEGIN(1, 0);
    struct marker_log log;
    struct rtfit_error error;

    (void)state;
    assert_ok(marker_log_open(&log, &error), error);
    for (marker.time_ns = 0; marker.time_ns < RTFIT_JOB_SLOTS + 7; marker.time_ns++)
        rtfit_job_write(&log.shared->log, &marker);
    /* A writer that has taken its place and written nothing yet. */
    log.shared->log.markers++;
    assert_ok(marker_log_read(&log, false, &error), error);
    assert_int_equal(log.lost, 8);
    assert_int_equal(log.markers.count, RTFIT_JOB_SLOTS - 1);
    assert_int_equal(log.markers.items[0].time_ns, 8);
    assert_ok(marker_log_read(&log, true, &error), error);
    assert_int_equal(log.lost, 9);
    marker_log_close(&log);
}

/* Programs that were compiled against any release write to these places. */
static void the_shared_layout_never_changes(void **state)
{
    (void)state;
    assert_int_equal(sizeof(struct rtfit_job_marker), 32);
    assert_int_equal(offsetof(struct rtfit_job_log, unpaced_jobs), 64);
    assert_int_equal(offsetof(struct rtfit_job_log, slots), 128);
    assert_int_equal(sizeof(struct rtfit_job_log), 128 + 8192 * 32);
}

static void expect_part(struct job job, const uint64_t (*expected)[2], size_t count)
{
    struct sample items[] = {{10, 0, 1}, {20, 0, 3}, {30, 0, 7}, {40, 0, 15}, {50, 0, 31}};
    struct samples run = {items, COUNT_OF(items)};
    struct samples part = {0};
    struct rtfit_error error;

    assert_ok(job_samples(&run, &job, &part, &error), error);
    assert_int_equal(part.count, count);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(part.items[i].wall_ns, expected[i][0]);
        assert_int_equal(part.items[i].reads, expected[i][1]);
    }
    free(part.items);
}

static void a_job_takes_all_the_events_of_the_samples_across_its_edges(void **state)
{
    (void)state;
    expect_part((struct job){.start_ns = 15, .end_ns = 33, .counted_ns = 40},
                (const uint64_t[][2]){{5, 2}, {15, 6}, {18, 14}}, 3);
    /* The sample at 40 may have been read before 33. */
    expect_part((struct job){.start_ns = 15, .end_ns = 33, .counted_ns = NOT_RECORDED},
                (const uint64_t[][2]){{5, 2}, {15, 6}, {18, 30}}, 3);
    expect_part((struct job){.start_ns = 20, .end_ns = 30, .counted_ns = 30},
                (const uint64_t[][2]){{10, 4}}, 1);
    expect_part((struct job){.start_ns = 2, .end_ns = 3, .counted_ns = 10},
                (const uint64_t[][2]){{1, 1}}, 1);
    expect_part((struct job){.start_ns = 45, .end_ns = 50, .counted_ns = NOT_RECORDED},
                (const uint64_t[][2]){{5, 16}}, 1);
}

/* The sampler was kept away from 25 to 215, while the jobs at 100 and 200 read 10 each. */
static void a_gap_in_the_samples_puts_no_job_outside_its_envelope(void **state)
{
    struct sample items[] = {{15, 0, 10},  {25, 0, 10},  {215, 0, 30},
                             {280, 0, 30}, {290, 0, 30}, {305, 0, 41}};
    struct job released[] = {{0, 1, 1, 100, 120}, {1, 1, 1, 200, 220}, {2, 1, 1, 300, 320}};
    struct plan_task task = {.every_ns = 100, .deadline_ns = 100, .most_reads = 10};
    struct task_outcome outcome = task_outcome_of(&task, true);
    struct rtfit_error error;

    (void)state;
    assert_ok(tally_jobs(&outcome, &(struct jobs){released, COUNT_OF(released)}, 400,
                         &(struct samples){items, COUNT_OF(items)}, &error),
              error);
    assert_int_equal(outcome.over_envelope, 1);
    assert_int_equal(outcome.most_reads, 11);
    free(outcome.responses_ns.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_nested_job_is_part_of_the_outer_one),
        cmocka_unit_test(each_thread_ends_its_own_job),
        cmocka_unit_test(a_pipeline_ends_its_jobs_in_order_on_another_thread),
        cmocka_unit_test(a_missing_end_lasts_to_the_end_and_hides_no_later_job),
        cmocka_unit_test(a_missing_begin_goes_back_to_the_last_marker),
        cmocka_unit_test(every_marker_is_read_or_counted_as_lost),
        cmocka_unit_test(the_shared_layout_never_changes),
        cmocka_unit_test(a_job_takes_all_the_events_of_the_samples_across_its_edges),
        cmocka_unit_test(a_gap_in_the_samples_puts_no_job_outside_its_envelope),
    };

    return RUN_TESTS(tests);
}
