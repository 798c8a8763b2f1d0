/* Real allocators and drivers, judged on sequences that the probe never saw. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "held_out.h"
#include "memory/model_file.h"
#include "support/test.h"
#include "target/probe/child.h"
#include "target/probe/probe.h"

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)

static struct allocator_model model;

static void probe(const char *subject, const char *package)
{
    struct rtfit_error error;
    struct outcome outcome = run_command("rtfit probe %s -o model.yaml", subject);

    if (strstr(outcome.err, "cannot open shared object") || strstr(outcome.err, " driver"))
        test_skip("%s is not installed: %s", package, outcome.err);
    if (outcome.status != 0)
        test_fail("%s", outcome.err);
    assert_ok(model_load("model.yaml", &model, &error), error);
}

static struct peak_pair peaks_on(const char *subject, struct held_out sequence)
{
    struct child child;
    struct closed_box box = child_box(&child);
    struct rtfit_error error;

    assert_ok(child_open(&child, subject, PROBE_DEFAULT_TIMEOUT_NS, &error), error);
    sequence.live_limit_bytes = 150 * MIB;
    struct peak_pair peaks = held_out_peaks(&sequence, &box, &model);

    child_close(&child);
    return peaks;
}

static void assert_margin_covers(const char *subject)
{
    static const uint64_t largest[] = {64, 2 * KIB, 30 * KIB, 400 * KIB, 5 * MIB, 40 * MIB};

    for (uint64_t i = 0; i < 2 * COUNT_OF(largest); i++) {
        struct peak_pair peaks = peaks_on(subject, (struct held_out){i, 3000, largest[i / 2]});
        uint64_t figure = peaks.predicted_bytes + model_margin_bytes(&model, peaks.predicted_bytes);

        if (figure < peaks.real_bytes)
            test_fail("sequence %" PRIu64 ": %" PRIu64 " with its margin, but the peak is %" PRIu64,
                      i, figure, peaks.real_bytes);
    }
}

/* The table of small size classes in jemalloc(3), for 64 bits and pages of 4 KiB. */
static void jemalloc_has_its_documented_classes_and_is_predicted_within_one_percent(void **state)
{
    static const uint64_t documented[] = {
        8,    16,   32,   48,   64,   80,   96,   112,  128,  160,   192,   224,
        256,  320,  384,  448,  512,  640,  768,  896,  1024, 1280,  1536,  1792,
        2048, 2560, 3072, 3584, 4096, 5120, 6144, 7168, 8192, 10240, 12288, 14336,
    };
    const char *subject = "malloc:libjemalloc.so.2";

    (void)state;
    if (getpagesize() != 4096)
        test_skip("jemalloc's classes are others where pages are not 4 KiB");
    setenv("MALLOC_CONF", "tcache:false,narenas:1", 1);
    probe(subject, "libjemalloc2");
    assert_int_equal(model.class_count, COUNT_OF(documented));
    for (size_t i = 0; i < COUNT_OF(documented); i++) {
        assert_int_equal(model.classes[i].up_to_bytes, documented[i]);
        assert_int_equal(model.classes[i].granularity_bytes, documented[i]);
    }
    for (uint64_t seed = 0; seed < 3; seed++) {
        struct peak_pair peaks = peaks_on(subject, (struct held_out){seed, 30000, 14336});

        assert_in_range(peaks.predicted_bytes, peaks.real_bytes - peaks.real_bytes / 100,
                        peaks.real_bytes + peaks.real_bytes / 100);
    }
    assert_margin_covers(subject);
}

static void the_margin_covers_glibc(void **state)
{
    (void)state;
    probe("malloc", "glibc");
    assert_contains(model.source, "libc.so");
    assert_margin_covers("malloc");
}

static void the_margin_covers_mimalloc(void **state)
{
    (void)state;
    probe("malloc:libmimalloc.so.2", "libmimalloc2.0");
    assert_contains(model.source, "mimalloc's");
    assert_margin_covers("malloc:libmimalloc.so.2");
}

static void the_margin_covers_tcmalloc(void **state)
{
    (void)state;
    probe("malloc:libtcmalloc_minimal.so.4", "libtcmalloc-minimal4");
    assert_contains(model.source, "tcmalloc's");
    assert_margin_covers("malloc:libtcmalloc_minimal.so.4");
}

static void the_margin_covers_opencl(void **state)
{
    (void)state;
    probe("opencl", "pocl-opencl-icd");
    assert_margin_covers("opencl");
}

static void the_margin_covers_vulkan(void **state)
{
    (void)state;
    probe("vulkan", "mesa-vulkan-drivers");
    assert_margin_covers("vulkan");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jemalloc_has_its_documented_classes_and_is_predicted_within_one_percent),
        cmocka_unit_test(the_margin_covers_glibc),
        cmocka_unit_test(the_margin_covers_mimalloc),
        cmocka_unit_test(the_margin_covers_tcmalloc),
        cmocka_unit_test(the_margin_covers_opencl),
        cmocka_unit_test(the_margin_covers_vulkan),
    };

    return RUN_TESTS(tests);
}
