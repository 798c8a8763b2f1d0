/* The page's pictures, read back from their geometry and their axes' labels. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "made.h"

/* The extent of a line's own coordinates. */
#define WIDTH 2000.0
#define HEIGHT 1000.0

/* Of the figure with that class, in r.html. It lives until the next command. */
static const char *text_in(const char *figure, const char *path)
{
    return expect_status(
               0,
               "xmllint --xpath 'string((//figure[starts-with(@class, \"%s\")]%s)[last()])' r.html",
               figure, path)
        .out;
}

static double number_in(const char *figure, const char *path)
{
    const char *text = text_in(figure, path);
    char *end;
    double number = strtod(text, &end);

    assert_ptr_not_equal(end, text);
    return number;
}

struct peak {
    /* As a share of the width, and in the unit of the axis. */
    double at;
    double height;
};

static struct peak peak_of(const char *figure, const char *line)
{
    double top = number_in(figure, "//text[@class=\"y\"]");
    char *points = (char *)text_in(figure, line);
    struct peak peak = {0, -1};

    while (strchr(points, ',')) {
        double x = strtod(points, &points);
        double height = top * (HEIGHT - strtod(points + 1, &points)) / HEIGHT;

        if (height > peak.height)
            peak = (struct peak){x / WIDTH, height};
    }
    return peak;
}

/* A peak may be drawn a hair too high, but never too low. */
static void assert_peak(struct peak peak, double at, double height)
{
    if (peak.height < height || peak.height > height * 1.005 || fabs(peak.at - at) > 0.005)
        test_fail("the peak is %g at %g, not %g at %g", peak.height, peak.at, height, at);
}

static void a_spike_of_one_sample_and_a_buffer_of_one_call_are_kept(void **state)
{
    (void)state;
    /* The spike is one of the 100 samples of its column, in one run of two. */
    make_recording("spike.rtfit", (struct made){.runs = 2,
                                                .samples = 50000,
                                                .burst_reads = 16284,
                                                .burst_at = 35023,
                                                .burst_samples = 1,
                                                .bursts_once = true,
                                                .brief_bytes = 64 * MIB});
    expect_status(0, "rtfit report spike.rtfit --period 100ms -o r.html");
    /* 16,384 lines of 64 bytes in 100 us are 10,000 MiB/s. */
    assert_string_equal(text_in("read-rate", "/div[@class=\"y-title\"]"), "Bandwidth (GiB/s)\n");
    assert_peak(peak_of("read-rate", "//polyline[@class=\"band\"]/@points"), 0.7, 10000.0 / 1024);
    assert_string_equal(text_in("allocations", "/div[@class=\"y-title\"]"), "Memory (MiB)\n");
    assert_peak(peak_of("allocations", "//polyline[@class=\"area blue\"]/@points"), 0.5, 72);
    assert_peak(peak_of("allocations", "//polyline[@class=\"area gold\"]/@points"), 0.5, 72);
    expect_status(0, "test $(wc -c <r.html) -lt 200000");
}

static void the_trace_keeps_a_spike_and_has_the_launches(void **state)
{
    (void)state;
    make_recording("one.rtfit", (struct made){.runs = 1,
                                              .samples = 100001,
                                              .burst_reads = 900,
                                              .brief_bytes = 64 * MIB,
                                              .burst_at = 777,
                                              .burst_samples = 1,
                                              .kernel = "_Z4blurPf",
                                              .sectors = 5});
    expect_status(0, "rtfit report one.rtfit --period 100ms --trace r.json");
    expect_status(0, "grep -q '\"bytes\":75497472}' r.json");
    assert_contains(expect_status(0, "grep '\"bytes/s\":640000000}' r.json").out,
                    "\"ts\":77600.000");
    assert_contains(expect_status(0, "grep 'blur(float\\*)' r.json").out,
                    "\"ts\":4000.000,\"dur\":1000.000,\"args\":{\"read_bytes\":160");
}

static void the_envelope_reaches_the_heaviest_run(void **state)
{
    (void)state;
    make_recording("drift.rtfit", (struct made){.runs = 12, .drift = 10});
    expect_status(0, "rtfit report drift.rtfit -o r.html");
    assert_peak(peak_of("read-envelope", "//polyline[@class=\"band\"]/@points"), 1,
                210000.0 * 64 / MIB);
    assert_peak(peak_of("write-envelope", "//polyline[@class=\"band\"]/@points"), 1,
                50000.0 * 64 / MIB);
    assert_string_equal(
        expect_status(
            0, "xmllint --xpath 'count(//figure[@class=\"read-envelope\"]//polyline)' r.html")
            .out,
        "11\n");
}

static double height_in(const char *figure, const char *percent_path)
{
    return number_in(figure, "//text[@class=\"y\"]") * (1 - number_in(figure, percent_path) / 100);
}

static void run_time_has_the_deadline_and_the_measured_points(void **state)
{
    (void)state;
    make_recording("app.rtfit", (struct made){0});
    write_measurements("measured", 200 * NS_PER_MS);
    expect_status(0, "rtfit report app.rtfit measured --deadline 250ms --budget 500ev -o r.html");
    assert_float_equal(height_in("run-time", "//g[@class=\"rule red\"]/line/@y1"), 250, 0.1);
    assert_float_equal(
        height_in("run-time", "//g[@class=\"mark orange\"]/circle[contains(@cx, \"%\")]/@cy"), 200,
        0.1);
    assert_float_equal(
        number_in("run-time", "//g[@class=\"mark orange\"]/circle[contains(@cx, \"%\")]/@cx"),
        number_in("run-time", "//g[@class=\"rule purple\"]/line/@x1"), 0.01);
    /* A quarter of the mean rate takes four times as long. */
    assert_peak(peak_of("run-time", "//polyline[@class=\"line thick blue\"]/@points"), 0.045,
                401.1);
}

static void a_task_has_its_planned_and_its_measured_response(void **state)
{
    (void)state;
    make_recording("app.rtfit", (struct made){0});
    write_plan("plan", "210ms", "holds: yes");
    write_text_file("trial",
                    "{\"rtfit_verify\": 1, \"holds\": true, \"warnings\": [\"Brief.\"], "
                    "\"tasks\": [{\"name\": \"lanes\", \"job_count\": 9, \"median_ns\": 1, "
                    "\"longest_ns\": 205000000, \"deadline_ns\": 250000000, "
                    "\"deadline_misses\": 0, \"jobs_over_envelope\": null}]}");
    expect_status(0, "rtfit report plan trial -o r.html && grep -q Brief r.html && "
                     "! grep -q 'left their envelope' r.html");
    assert_float_equal(height_in("run-time", "//svg[@role]/g[@class=\"mark purple\"]/circle/@cy"),
                       210, 0.1);
    assert_float_equal(height_in("run-time", "//svg[@role]/g[@class=\"mark orange\"]/circle/@cy"),
                       205, 0.1);
}

static void the_pool_map_shows_where_the_hole_is(void **state)
{
    (void)state;
    /* One pool of 2 MiB: half a MiB in use, a hole as large, half a MiB in use, and a tail. */
    write_text_file("log", "Action,Pointer,Size\nallocate,0x1,524288\nallocate,0x2,524288\n"
                           "allocate,0x3,524288\nfree,0x2,524288\nallocate,0x4,8388608\n");
    expect_status(0, "rtfit report log --allocator tx2 -o r.html");
    assert_string_equal(text_in("pool-map", "//path[@class=\"blue\"]/@d"),
                        "M0,100H0V0H100V100H200V0H300V100H400V100Z\n");
    assert_string_equal(text_in("pool-map", "//path[@class=\"pink\"]/@d"),
                        "M0,100H0V0H300V100H400V100Z\n");
    assert_contains(text_in("memory-total", "/ul"), "fragmentation 512 KiB");
}

static void masters_kernels_and_buffers_have_their_shares(void **state)
{
    (void)state;
    make_recording("app.rtfit", (struct made){.kernel = "_Z4blurPf", .sectors = 30});
    write_plan("plan", "210ms", "holds: yes");
    expect_status(0, "rtfit report plan -o r.html");
    assert_float_equal(number_in("dram", "//rect[title=\"cameras\"]/@x"), 20, 0.01);
    assert_float_equal(number_in("dram", "//rect[title=\"cameras\"]/@width"), 50, 0.01);
    assert_float_equal(number_in("dram", "//line[@class=\"stop\"]/@x1"), 90, 0.01);
    assert_contains(text_in("kernels", "/div"), "blur(float*) × 2, 2 ms1.875 KiB + 640 B");
    assert_float_equal(number_in("kernels", "//rect[title=\"read\"]/@width"), 75, 0.01);
    assert_contains(text_in("buffers", "/div"),
                    "Buffer 1 of 8 MiB make_frame at app.c:121.875 KiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spike_of_one_sample_and_a_buffer_of_one_call_are_kept),
        cmocka_unit_test(the_trace_keeps_a_spike_and_has_the_launches),
        cmocka_unit_test(the_envelope_reaches_the_heaviest_run),
        cmocka_unit_test(run_time_has_the_deadline_and_the_measured_points),
        cmocka_unit_test(a_task_has_its_planned_and_its_measured_response),
        cmocka_unit_test(the_pool_map_shows_where_the_hole_is),
        cmocka_unit_test(masters_kernels_and_buffers_have_their_shares),
    };

    return RUN_TESTS(tests);
}
