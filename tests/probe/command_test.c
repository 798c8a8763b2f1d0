/* `rtfit probe` as a user runs it: on plug-ins, on the stand-in CUDA driver and on bad input. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/random.h"
#include "memory/model_file.h"
#include "pool_allocator.h"
#include "support/test.h"

#define MIB (UINT64_C(1) << 20)
#define PROBE_PLUGIN "rtfit probe plugin:$PROGRAMS/pool-plugin.so -o m.yaml"
#define STANDIN "LD_LIBRARY_PATH=$PROGRAMS/standin "
#define LOG_BLOCKS 200

static struct allocator_model written_model(void)
{
    struct allocator_model model;
    struct rtfit_error error;

    assert_ok(model_load("m.yaml", &model, &error), error);
    return model;
}

static void assert_exact(json_t *result)
{
    assert_int_equal(json_u64_at(result, "self_test.exact_sequences"),
                     json_u64_at(result, "self_test.sequences"));
    assert_int_equal(json_u64_at(result, "self_test.margin_bytes"), 0);
}

/* Writes random calls to the test allocator as an RMM log, and gives its real peak. */
static uint64_t write_log(uint64_t seed)
{
    struct pool_rules rules = family_rules(seed);
    FILE *log = fopen("log.csv", "w");
    uint64_t addresses[LOG_BLOCKS];
    uint64_t sizes[LOG_BLOCKS] = {0};
    uint64_t peak_bytes = 0;

    assert_non_null(log);
    rules.context = MIB;
    pools_start(&rules);
    fputs("Thread,Time,Action,Pointer,Size,Stream\n", log);
    for (int call = 0; call < 10 * LOG_BLOCKS; call++) {
        size_t i = random_next(&seed) % LOG_BLOCKS;
        bool frees = sizes[i] != 0;

        if (!frees) {
            sizes[i] = random_between(&seed, 1, 6 * MIB >> random_next(&seed) % 16);
            addresses[i] = pools_allocate(sizes[i]);
        }
        fprintf(log, "1,10:00:00.%06d,%s,0x%zx,%" PRIu64 ",0x0\n", call,
                frees ? "free" : "allocate", 4096 * (i + 1), sizes[i]);
        if (frees) {
            assert_true(pools_free(addresses[i]));
            sizes[i] = 0;
        }
        peak_bytes = max_u64(peak_bytes, pools_reserved());
    }
    assert_int_equal(fclose(log), 0);
    return peak_bytes;
}

static void footprint_with_a_probed_model_gives_the_real_peak(void **state)
{
    (void)state;
    for (uint64_t seed = 301; seed < 400; seed += 33) {
        assert_exact(expect_json(0, "POOLS_SEED=%" PRIu64 " " PROBE_PLUGIN " --json", seed));
        uint64_t peak_bytes = write_log(seed);
        json_t *result = expect_json(0, "rtfit footprint log.csv --allocator m.yaml --json");

        assert_int_equal(json_u64_at(result, "peak_reserved_bytes"), peak_bytes);
    }
}

static void what_a_plugin_prints_stays_out_of_the_result(void **state)
{
    (void)state;
    expect_status(0, "cp $PROGRAMS/pool-plugin.so here.so");
    assert_exact(expect_json(0, "POOLS_FAULT=chatter rtfit probe plugin:here.so -o m.yaml --json"));
}

static void pools_and_contexts_past_4_gib_need_only_a_higher_cap(void **state)
{
    struct pool_rules rules = family_rules(0);

    (void)state;
    expect_error(2, "--memory-cap", "POOLS_SCALE=32768 " PROBE_PLUGIN);
    assert_exact(expect_json(0, "POOLS_SCALE=32768 " PROBE_PLUGIN " --memory-cap 16384GiB --json"));
    struct allocator_model model = written_model();

    assert_int_equal(model.classes[0].pool_bytes, 32768 * rules.pool_size[0]);
    assert_int_equal(model.context_bytes, 32768 * MIB);
}

static void a_small_device_is_probed_under_a_lower_cap(void **state)
{
    (void)state;
    struct outcome outcome = expect_status(0, "POOLS_FAULT=small " PROBE_PLUGIN);

    assert_contains(outcome.err, "probed under a memory cap of");
    assert_contains(outcome.out, "exact on 32 of 32");
}

static void handles_in_place_of_addresses_give_an_outline_with_a_margin(void **state)
{
    (void)state;
    json_t *result = expect_json(0, "POOLS_SEED=301 POOLS_FAULT=handles " PROBE_PLUGIN " --json");

    assert_true(json_is_true(json_at(result, "outline")));
    assert_int_equal(written_model().pool_choice, POOL_CHOICE_UNKNOWN);
    uint64_t peak_bytes = write_log(301);

    result = expect_json(0, "rtfit footprint log.csv --allocator m.yaml --json");
    assert_true(json_u64_at(result, "peak_reserved_bytes") >= peak_bytes);
}

static void a_faulty_allocator_is_named_and_the_old_model_stays(void **state)
{
    static const char *const faults[][2] = {
        {"crash", "crashed (Segmentation fault) while starting"},
        {"crash POOLS_FAULT_AT=50", "at call 50; it last printed \"npu: bad descriptor\""},
        {"exit POOLS_FAULT_AT=3", "ended the process with status 0 at call 3"},
        {"refuse", "call 1 failed to allocate 64 MiB: rtfit_subject_alloc returned 12"},
        {"refuse POOLS_FAULT_AT=60", "rtfit_subject_alloc returned 12"},
        {"keep", "rtfit_subject_free returned 22"},
        {"blind", "reports 0 B reserved while it holds two blocks"},
        {"underflow", "claims to have reserved 0xfffffffffffff000 bytes"},
    };

    (void)state;
    write_text_file("m.yaml", "old\n");
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        expect_error(2, faults[i][1], "POOLS_FAULT=%s " PROBE_PLUGIN, faults[i][0]);
    expect_error(2, "hung", "POOLS_FAULT=hang POOLS_FAULT_AT=2 " PROBE_PLUGIN " --timeout 200ms");
    expect_error(2, "far over the --memory-cap",
                 "POOLS_FAULT=hog " PROBE_PLUGIN " --memory-cap 8MiB");
    assert_string_equal(expect_status(0, "cat m.yaml").out, "old\n");
}

static void a_subject_that_is_absent_is_an_error_that_says_why(void **state)
{
    static const char *const cases[][2] = {
        {"rtfit probe metal -o x", "'metal' is not a subject; choose cuda,"},
        {"rtfit probe -o x", "give one subject"},
        {"rtfit probe malloc", "with -o FILE"},
        {"rtfit probe malloc -o absent/x", "absent/x"},
        {"rtfit probe malloc -o x --memory-cap 1MiB", "the memory cap must be from"},
        {"rtfit probe plugin -o x", "give the plug-in's path"},
        {"rtfit probe plugin:absent.so -o x", "absent.so: cannot open shared object file"},
        {"rtfit probe plugin:$PROGRAMS/standin/libcuda.so.1 -o x",
         "does not export rtfit_subject_alloc"},
        {"rtfit probe malloc:libabsent.so -o x", "libabsent.so: cannot open shared object file"},
        {"rtfit probe malloc:libm.so.6 -o x", "libm.so.6 does not replace malloc"},
        {"mkdir -p e; : >e/libcuda.so.1; LD_LIBRARY_PATH=e rtfit probe cuda -o x",
         "no CUDA driver"},
        {STANDIN "rtfit probe cuda:7 -o x", "there is no device 7"},
        {STANDIN "rtfit probe cuda:first -o x", "the device number"},
        {STANDIN "STANDIN_CUDA_TOTAL_BYTES=1 rtfit probe cuda -o x", "CUDA_ERROR_OUT_OF_MEMORY"},
        {"OCL_ICD_VENDORS=absent rtfit probe opencl -o x", "no OpenCL driver"},
        {"VK_ICD_FILENAMES=absent rtfit probe vulkan -o x", "no Vulkan driver"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_error(2, cases[i][1], "%s", cases[i][0]);
    expect_status(1, "test -e x");
}

static void each_kind_of_cuda_memory_shows_the_stand_ins_settings(void **state)
{
    static const char *const subjects[] = {"cuda:1", "cuda-pinned", "cuda-managed", "cuda-async"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(subjects); i++) {
        expect_status(0,
                      STANDIN "STANDIN_CUDA_POOL_BYTES=65536 STANDIN_CUDA_GRANULE_BYTES=256 "
                              "STANDIN_CUDA_CONTEXT_BYTES=7340032 "
                              "rtfit probe %s -o m.yaml --memory-cap 8MiB",
                      subjects[i]);
        struct allocator_model model = written_model();

        assert_int_equal(model.classes[0].pool_bytes, 65536);
        assert_int_equal(model.classes[0].granularity_bytes, 256);
        assert_int_equal(model.context_bytes, 7 * MIB);
        assert_int_equal(model.fit, FIT_FIRST);
        assert_int_equal(model.shrinking,
                         strcmp(subjects[i], "cuda-async") ? SHRINKING_ANY : SHRINKING_NEVER);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(footprint_with_a_probed_model_gives_the_real_peak),
        cmocka_unit_test(what_a_plugin_prints_stays_out_of_the_result),
        cmocka_unit_test(pools_and_contexts_past_4_gib_need_only_a_higher_cap),
        cmocka_unit_test(a_small_device_is_probed_under_a_lower_cap),
        cmocka_unit_test(handles_in_place_of_addresses_give_an_outline_with_a_margin),
        cmocka_unit_test(a_faulty_allocator_is_named_and_the_old_model_stays),
        cmocka_unit_test(a_subject_that_is_absent_is_an_error_that_says_why),
        cmocka_unit_test(each_kind_of_cuda_memory_shows_the_stand_ins_settings),
    };

    return RUN_TESTS(tests);
}
