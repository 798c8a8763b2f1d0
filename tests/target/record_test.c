#include "support/test.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "privilege.h"
#include "recording/traffic.h"

#define RECORD "rtfit record --json --event page-faults -o a.rtfit "

static bool has_flag(json_t *run, const char *flag)
{
    json_t *flags = json_at(run, "flags");

    for (size_t i = 0; i < json_array_size(flags); i++) {
        if (strcmp(json_string_value(json_array_get(flags, i)), flag) == 0)
            return true;
    }
    return false;
}

static void runs_follow_a_warm_up_and_count_threads_and_children(void **state)
{
    (void)state;
    test_needs_perf_events();
    json_t *result =
        expect_json(0, RECORD "-n 3 --write-event minor-faults -- sh -c 'echo >>starts; " WORKLOAD
                              " threads 10 4 250 & " WORKLOAD "-static faults 10000 spin 50'");

    assert_string_equal(json_string_at(result, "evidence"), "proxy");
    assert_int_equal(json_array_size(json_at(result, "runs")), 3);
    assert_in_range(json_u64_at(result, "runs.2.read_events"), 20000, 21500);
    assert_in_range(json_u64_at(result, "runs.2.write_events"), 20000, 21500);
    assert_in_range(json_u64_at(result, "runs.2.cpu_ns"), 50 * NS_PER_MS,
                    json_u64_at(result, "runs.2.wall_ns"));
    assert_string_equal(expect_status(0, "wc -l <starts").out, "4\n");
}

static void samples_place_the_events_on_both_clocks(void **state)
{
    struct recording *recording;
    struct samples samples = {0};
    struct rtfit_error error;
    size_t first_busy = 0;

    (void)state;
    test_needs_perf_events();
    expect_status(0,
                  RECORD "-n 1 -- sh -c 'sleep 0.2; " WORKLOAD " spin 100 faults 20000 spin 100'");
    assert_ok(recording_open("a.rtfit", &recording, &error), error);
    assert_ok(recording_read_samples(recording, recording_run(recording, 0), &samples, &error),
              error);
    while (samples.items[first_busy].reads < 2000)
        first_busy++;
    const struct sample *busy = &samples.items[first_busy];

    assert_in_range(samples.count, 10,
                    recording_run(recording, 0)->wall_ns / (100 * NS_PER_US) + 1);
    assert_in_range(busy->cpu_ns, 100 * NS_PER_MS, busy->wall_ns - 190 * NS_PER_MS);
    assert_int_equal(recording_number(recording, "kernel_counted"), 1);
    assert_non_null(recording_text(recording, "kernel"));
    free(samples.items);
    recording_close(recording);
}

static void the_sampler_keeps_off_the_measured_cpus(void **state)
{
    (void)state;
    test_needs_perf_events();
    test_needs_two_cpus();
    expect_status(
        0, "taskset -c 0,1 " RECORD
           "-n 1 --cpu 0 -- sh -c 'rtfit=$(cut -d\" \" -f4 /proc/$PPID/stat)\n"
           "cat /proc/$$/status /proc/$rtfit/task/*/status | grep Cpus_allowed_list | uniq >cpus'");
    assert_string_equal(expect_status(0, "cut -f2 cpus").out, "0\n1\n");
    expect_error(0, "no CPU of its own", "taskset -c 0 " RECORD "-n 1 -- true");
}

static void a_run_beside_a_competitor_is_flagged_as_preempted(void **state)
{
    static const char *const programs[] = {WORKLOAD " spin 200",
                                           "sh -c '" WORKLOAD " spin 200; true'"};

    (void)state;
    test_needs_perf_events();
    test_needs_two_cpus();
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        json_t *result =
            expect_json(0,
                        WORKLOAD " move 1 spin 60000 & " RECORD "-n 1 --warmup 0 --cpu 1 -- %s\n"
                                 "status=$?; kill $!; exit $status",
                        programs[i]);

        assert_true(has_flag(json_at(result, "runs.0"), "preempted"));
    }
}

static void a_run_far_from_the_rest_is_flagged_and_kept(void **state)
{
    (void)state;
    test_needs_perf_events();
    json_t *result = expect_json(
        0, RECORD "-n 5 --warmup 0 -- sh -c 'echo >>count; test $(wc -l <count) != 3 || " WORKLOAD
                  " faults 50000'");

    assert_true(has_flag(json_at(result, "runs.2"), "outlier"));
    expect_error(0, "stand far from the rest", "rtfit predict a.rtfit");
}

static void a_counter_that_never_moved_is_flagged_and_passes_no_deadline(void **state)
{
    (void)state;
    test_needs_perf_events();
    expect_error(0, "never moved", "rtfit record -n 1 --event emulation-faults -o a.rtfit -- true");
    assert_contains(expect_status(1, "rtfit predict a.rtfit --deadline 60s --margin 5%%").out,
                    "never moved");
}

/* The stand-in for a DDR controller is the kernel's software PMU, counting every CPU's faults. */
static void a_whole_machine_counter_is_recorded_and_cannot_regulate(void **state)
{
    (void)state;
    test_needs_throttle();
    test_needs_mount_namespace();
    expect_status(0, "mkdir -p pmus/ddr0/events && cd pmus/ddr0 && echo 1 >type && echo config=2 "
                     ">events/reads &&"
                     "cp /sys/devices/system/cpu/online cpumask");
    json_t *result =
        expect_json(0, WITH_FAKE_PMUS "rtfit record --json -n 1 -o a.rtfit --event ddr/reads/ "
                                      "--event-size 32B -- " WORKLOAD " faults 20000");

    assert_in_range(json_u64_at(result, "runs.0.read_events"), 20000, UINT64_MAX);
    assert_int_equal(json_u64_at(result, "event_bytes"), 32);
    expect_error(125, "cannot regulate",
                 WITH_FAKE_PMUS "rtfit run --event ddr/reads/ --budget 9ev -- true");
}

static void the_model_stands_in_only_where_there_is_no_pmu(void **state)
{
    (void)state;
    test_needs_mount_namespace();
    test_share_build();
    expect_error(0, "no PMU, so the program runs under the cache model",
                 "rm -rf pmus/*; " WITH_FAKE_PMUS UNPRIVILEGED
                 " record -n 1 -o user.rtfit -- true");
    assert_string_equal(
        json_string_at(expect_json(0, "rtfit predict --json user.rtfit"), "evidence"), "modelled");
    expect_error(2, "perf events are denied",
                 "mkdir pmus/cpu; echo 4 >pmus/cpu/type; " WITH_FAKE_PMUS UNPRIVILEGED
                 " record -n 1 -o denied.rtfit -- true");
    expect_status(1, "test -e denied.rtfit");
}

static void an_ordinary_user_is_told_what_is_approximate(void **state)
{
    (void)state;
    test_share_build();
    expect_error(0, "CPU time within a run is approximate",
                 UNPRIVILEGED " record --event model -n 1 -o user.rtfit -- true");
    if (strcmp(run_command("cat /proc/sys/kernel/perf_event_paranoid").out, "2\n") != 0)
        test_skip("perf_event_paranoid is not 2");
    expect_error(0, "kernel mode is not counted",
                 "$PROGRAMS/unprivileged --perf shared/rtfit record -n 1 "
                 "--event page-faults -o user.rtfit -- true");
    expect_error(0, "kernel mode was not counted", "rtfit predict user.rtfit");
}

static void every_run_gets_the_same_standard_input(void **state)
{
    (void)state;
    expect_status(
        0,
        "echo text >input; rtfit record --event none -n 2 -o a.rtfit -- sh -c 'cat >>seen' <input");
    assert_string_equal(expect_status(0, "cat seen").out, "text\ntext\ntext\n");
    expect_error(0, "a pipe could feed only the first",
                 "echo text | { sleep 0.2; rtfit record --event none -o a.rtfit -- cat; }");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_follow_a_warm_up_and_count_threads_and_children),
        cmocka_unit_test(samples_place_the_events_on_both_clocks),
        cmocka_unit_test(the_sampler_keeps_off_the_measured_cpus),
        cmocka_unit_test(a_run_beside_a_competitor_is_flagged_as_preempted),
        cmocka_unit_test(a_run_far_from_the_rest_is_flagged_and_kept),
        cmocka_unit_test(a_counter_that_never_moved_is_flagged_and_passes_no_deadline),
        cmocka_unit_test(a_whole_machine_counter_is_recorded_and_cannot_regulate),
        cmocka_unit_test(the_model_stands_in_only_where_there_is_no_pmu),
        cmocka_unit_test(an_ordinary_user_is_told_what_is_approximate),
        cmocka_unit_test(every_run_gets_the_same_standard_input),
    };

    return RUN_TESTS(tests);
}
