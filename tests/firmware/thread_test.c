/* The sampler as a Linux thread, on a sparse file that stands for physical memory. */
#include "support/test.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../target/privilege.h"
#include "base/number.h"
#include "s32v234.h"
#include "target/load/published.h"
#include "target/priority.h"

#define RECORD "rtfit record --json -n 2 --warmup 0 -o a.rtfit --event "
#define DDR "ddr:s32v234,memory=mem"
#define PLAY " -- $PROGRAMS/play-counters mem play 20"
/* Of 20 steps on two controllers. */
#define EVENTS(step_bytes) (20 * 2 * (step_bytes) / 64)
#define PROPERTY "sqlite3 a.rtfit \"SELECT value FROM properties WHERE key = '%s'\""

static char *window;

static volatile struct profiling *controller_at(uint64_t address)
{
    return (void *)(window + address - RAM + PROFILING_OFFSET);
}

static int make_memory(void **state)
{
    int failed = test_enter_scratch(state);
    int fd = open("mem", O_RDWR | O_CREAT | O_CLOEXEC, 0600);

    failed = failed || ftruncate(fd, RAM + (2 << 20)) != 0;
    window = mmap(NULL, 2 << 20, PROT_READ | PROT_WRITE, MAP_SHARED, fd, RAM);
    close(fd);
    return failed || window == MAP_FAILED;
}

static void it_counts_one_master_on_both_controllers_across_a_wrap(void **state)
{
    (void)state;
    controller_at(FIRST_CONTROLLER)->read_bytes = UINT32_MAX - (3 << 20);
    controller_at(SECOND_CONTROLLER)->written_bytes = UINT32_MAX;
    json_t *result = expect_json(0, RECORD DDR ",master=cpu --interval 1us" PLAY);

    assert_string_equal(json_string_at(result, "evidence"), "measured");
    assert_int_equal(json_u64_at(result, "runs.0.read_events"), EVENTS(1 << 20));
    assert_int_equal(json_u64_at(result, "runs.1.read_events"), EVENTS(1 << 20));
    assert_int_equal(json_u64_at(result, "runs.0.write_events"), EVENTS(64 << 10));
    assert_int_equal(controller_at(FIRST_CONTROLLER)->control, 0);
    expect_status(0, "rtfit predict a.rtfit --budget 100MiB/s");

    result = expect_json(0, RECORD DDR ",id=0x4000,mask=0xF000" PLAY);
    assert_int_equal(json_u64_at(result, "runs.0.read_events"), EVENTS(512 << 10));
    result = expect_json(0, RECORD DDR " --interval 5ms" PLAY);
    assert_int_equal(json_u64_at(result, "runs.0.read_events"), EVENTS(1536 << 10));
}

static void overruns_are_reported_and_lose_no_traffic(void **state)
{
    (void)state;
    json_t *result = expect_json(0, RECORD DDR ",size=4KiB --interval 1us" PLAY);

    assert_int_equal(json_u64_at(result, "runs.1.read_events"), EVENTS(1536 << 10));
    assert_in_range(strtoull(expect_status(0, PROPERTY, "sampler_overruns").out, NULL, 10), 1,
                    UINT64_MAX);
}

static void counts_that_cannot_be_trusted_are_an_error(void **state)
{
    (void)state;
    expect_error(2, "cycle counters never moved", RECORD DDR " -- true");
    /* The program stops rtfit, which is its parent's parent, for longer than a wrap. */
    expect_error(2, "may have gone all the way round",
                 "sed 's/wraps_after: 1s/wraps_after: 50ms/' $SOURCE/models/ddr/s32v234.yaml >fast "
                 "&& " RECORD
                 "ddr:fast,memory=mem -- sh -c 'r=$(cut -d\" \" -f4 /proc/$PPID/stat); "
                 "kill -STOP $r; sleep 0.3; kill -CONT $r'");
    expect_error(2, "another rtfit is sampling", "flock mem " RECORD DDR PLAY);
}

static void bad_input_names_its_cause(void **state)
{
    (void)state;
    expect_error(2, "give a file or s32v234", RECORD "ddr:s32,memory=mem" PLAY);
    expect_error(2, "or master=cpu", RECORD DDR ",master=gpu" PLAY);
    expect_error(2, "both an id and a mask", RECORD DDR ",id=0x1" PLAY);
    expect_error(2, "bits outside the mask", RECORD DDR ",id=0x11,mask=0x1" PLAY);
    expect_error(2, "'rign' is not one of", RECORD DDR ",rign=0x0" PLAY);
    expect_error(2, "there is no sampler's ring at 0x1000", RECORD DDR ",ring=0x1000" PLAY);
    expect_error(2, "mem ends before", RECORD DDR ",ring=0x90000000" PLAY);
    expect_error(2, "cannot use CPU 999", RECORD DDR ",cpu=999" PLAY);
    expect_error(2, "the longest --interval is 500 ms", RECORD DDR " --interval 1s" PLAY);
    expect_error(2, "the shortest is 1 us", RECORD DDR " --interval 999ns" PLAY);
    expect_error(2, "does not say that this chip is fsl,s32v234",
                 "mkfifo device && " RECORD "ddr:s32v234,memory=device" PLAY);
    expect_error(125, "cannot regulate", "rtfit run --budget 1GiB/s --event " DDR PLAY);
    expect_error(2, "would count the thrasher", RECORD DDR " --beside" PLAY);
    expect_error(2, "odd:7: filter: a register is at a multiple of 4",
                 "sed s/0x414/0x415/ $SOURCE/models/ddr/s32v234.yaml >odd && " RECORD
                 "ddr:odd,memory=mem" PLAY);
}

/* A controller that is kept busy by what a load publishes. A cycle is a nanosecond. */
struct follower {
    struct published_load *load;
    double read_fill_bytes_per_s;
    _Atomic bool stopping;
};

static void *follow(void *argument)
{
    struct follower *follower = argument;
    volatile struct profiling *controller = controller_at(FIRST_CONTROLLER);
    uint64_t start_ns = clock_now_ns();

    for (; !follower->stopping; usleep(100)) {
        uint64_t bytes[CHANNELS] = {0};

        for (size_t i = 0; i < follower->load->cpu_count * CHANNELS; i++)
            bytes[i % CHANNELS] += follower->load->cpus[i / CHANNELS].events[i % CHANNELS] * 64;
        uint64_t cycles = clock_now_ns() - start_ns;
        double busy_s =
            (double)(bytes[READS] + 2 * bytes[WRITES]) / follower->read_fill_bytes_per_s;

        controller->cycles = (uint32_t)cycles;
        controller->busy_cycles = (uint32_t)(cycles / 20 + (uint64_t)(busy_s * 1e9));
        controller->read_bytes = (uint32_t)bytes[READS];
        controller->written_bytes = (uint32_t)bytes[WRITES];
    }
    return NULL;
}

static void calibrate_finds_the_model_behind_the_busy_cycles(void **state)
{
    static struct follower follower;
    struct rtfit_error error;
    int cpu = sched_getcpu();
    pthread_t thread;
    int segment;

    (void)state;
    test_needs_throttle();
    /* A DRAM that this machine's CPU fills to about a third. */
    double fills = 9.0 * (double)json_u64_at(
                             expect_json(0, "rtfit load --json --pattern write --duration 100ms"),
                             "threads.0.achieved_bytes_per_s");

    follower.read_fill_bytes_per_s = fills;
    assert_ok(published_create(&follower.load, &segment, &error), error);
    assert_int_equal(realtime_thread_start(&thread, cpu, follow, &follower), 0);
    /* A load that only reads stands in for the accelerator. */
    struct outcome outcome = run_command(
        LOAD_COUNTER_VARIABLE "=%d rtfit calibrate --quick --json --cpu %d --event " DDR ",cpu=%d "
                              "--accelerator npu --accelerator-event " DDR ",cpu=%d -- "
                              "rtfit load --size 4KiB --rate %.0fB/s --duration 150ms >out",
        segment, cpu, cpu, cpu, fills / 4);

    follower.stopping = true;
    pthread_join(thread, NULL);
    published_close(follower.load);
    if (outcome.status != 0)
        test_fail("%s", outcome.err);
    json_t *result = expect_json(0, "cat out");
    json_t *cpus = json_at(result, "cpu");

    assert_string_equal(json_string_at(cpus, "method"), "busy-cycles");
    assert_string_equal(json_string_at(cpus, "evidence"), "measured");
    assert_true(fabs((double)json_u64_at(cpus, "read_fill_bytes_per_s") / fills - 1) < 0.25);
    assert_true(fabs((double)json_u64_at(cpus, "write_fill_bytes_per_s") / fills - 0.5) < 0.125);
    assert_true(fabs(json_real_value(json_at(cpus, "base_utilization")) - 0.05) < 0.02);
    assert_string_equal(json_string_at(result, "accelerator.method"), "busy-cycles");
    assert_true(fabs((double)json_u64_at(result, "accelerator.fill_bytes_per_s") / fills - 1) <
                0.25);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_counts_one_master_on_both_controllers_across_a_wrap),
        cmocka_unit_test(overruns_are_reported_and_lose_no_traffic),
        cmocka_unit_test(counts_that_cannot_be_trusted_are_an_error),
        cmocka_unit_test(bad_input_names_its_cause),
        cmocka_unit_test(calibrate_finds_the_model_behind_the_busy_cycles),
    };

    return cmocka_run_group_tests(tests, make_memory, test_leave_scratch);
}
