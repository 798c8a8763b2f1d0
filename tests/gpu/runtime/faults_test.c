/* Whatever goes wrong is named, and gpu-finder's status of 0 says that its sums were right. */
#include "commands.h"

static void expect_unpatched(json_t *run, const char *reason)
{
    assert_int_equal(json_u64_at(run, "instrumented_launches"), 0);
    assert_string_equal(json_string_at(run, "unpatched.0.kernel"), "vector_add");
    assert_contains(json_string_at(run, "unpatched.0.reason"), reason);
    assert_contains(json_string_at(run, "why_nothing"), "no chosen kernel could run patched");
}

static void a_tool_without_its_device_code(void **state)
{
    (void)state;
    expect_unpatched(expect_json(0, RUN "--json " ODD_TOOL "--option fault=call --" FINDER "300"),
                     "absent.fatbin");
}

static void a_tool_without_its_device_function(void **state)
{
    (void)state;
    expect_status(0, "cp $PROGRAMS/odd-tool.so . && cp " BUILD_DIR
                     "/lib/rtfit/gpu-tools/device.fatbin absent.fatbin");
    json_t *run =
        expect_json(0, RUN "--json --tool ./odd-tool.so --option fault=call --" FINDER "300");

    expect_unpatched(run, "absent");
    assert_null(strstr(json_string_at(run, "unpatched.0.reason"), "fatbin"));
}

static void a_tool_that_does_not_start(void **state)
{
    (void)state;
    expect_unpatched(expect_json(0, RUN "--json " ODD_TOOL "--option fault=start --" FINDER "300"),
                     "the tool did not start: it was told to fail");
}

static void a_driver_that_rejects_the_patched_module(void **state)
{
    json_t *run = expect_json(0, "STANDIN_CUDA_REJECT_LOAD=2 " RUN "--json --tool traffic --" FINDER
                                 "300 graph");

    (void)state;
    assert_contains(json_string_at(run, "unpatched.0.reason"),
                    "the driver rejected the patched module: cuModuleLoadData gave CUDA_ERROR_");
    assert_int_equal(json_u64_at(run, "launches"), 5);
    assert_int_equal(json_u64_at(run, "instrumented_launches"), 4);
}

/* The stand-in claims to be sm_100, and runs the fatbin's other cubin. */
static void an_unsupported_architecture(void **state)
{
    (void)state;
    expect_status(0,
                  WORKLOADS "/ptxas -arch=sm_100 -e vector_add " WORKLOADS "/all.ptx -o new.cubin");
    expect_status(0,
                  WORKLOADS "/fatbinary --64 --create=new.fatbin "
                            "--image3=kind=elf,sm=100,file=new.cubin "
                            "--image3=kind=elf,sm=87,file=" WORKLOADS "/all.cuda13.sm_87.O3.cubin");
    expect_unpatched(expect_json(0, "STANDIN_CUDA_CLAIMED_SM=100 " RUN
                                    "--json --tool traffic -- $PROGRAMS/gpu-finder new.fatbin 300"),
                     "sm_100");
    expect_unpatched(expect_json(2, "STANDIN_CUDA_SM=100 " RUN
                                    "--json --tool traffic -- $PROGRAMS/gpu-finder new.cubin 8"),
                     "the original failed too: cuLaunchKernel gave CUDA_ERROR_INVALID_IMAGE");
}

static void a_deprecated_launch(void **state)
{
    (void)state;
    expect_unpatched(expect_json(0, RUN "--json --tool traffic --" FINDER "old"),
                     "launched by cuLaunchGrid, which is deprecated");
}

static void a_refused_launch_is_tried_again_with_fewer_registers(void **state)
{
    json_t *run = expect_json(0, "STANDIN_CUDA_REJECT_LAUNCH=2 STANDIN_CUDA_COUNTS=tried " RUN
                                 "--json --tool mem-divergence --" FINDER "64 64");

    (void)state;
    assert_int_equal(json_u64_at(run, "instrumented_launches"), 2);
    assert_int_equal(json_u64_at(run, "results.1.accesses"), 3 * 64 / 32);
    assert_true(json_u64_at(expect_json(0, "tail -1 tried"), "registers") <
                json_u64_at(expect_json(0, "head -1 tried"), "registers"));
}

static void a_corrupt_cache_is_mended(void **state)
{
    const char *run = RUN "--json --cache rewrites --tool traffic --" FINDER "300";
    const char *damages[] = {": > $file", "truncate -s -1 $file",
                             "printf x | dd of=$file bs=1 seek=9000 conv=notrunc"};

    (void)state;
    expect_json(0, "%s", run);
    for (size_t i = 0; i < sizeof(damages) / sizeof(damages[0]); i++) {
        expect_status(0, "file=$(ls rewrites/*) && %s", damages[i]);
        json_t *result = expect_json(0, "%s", run);

        assert_contains(json_string_at(result, "warnings.0"), "is corrupt");
        assert_int_equal(json_u64_at(result, "results.0.read_bytes"), 8 * 300);
    }
    assert_int_equal(json_array_size(json_at(expect_json(0, "%s", run), "warnings")), 0);
    expect_error(0, "rewrites are not cached",
                 RUN "--cache /dev/null/x --tool traffic --" FINDER "8");
}

static void a_small_channel_loses_nothing(void **state)
{
    json_t *run =
        expect_json(0, RUN "--json --channel 16KiB --tool mem-divergence --" FINDER "8192 4096");

    (void)state;
    assert_int_equal(json_u64_at(run, "lost_records"), 0);
    assert_int_equal(json_u64_at(run, "results.0.accesses"), 3 * 8192 / 32);
    assert_int_equal(json_u64_at(run, "results.1.sectors"), 3 * 4096 / 8);
}

static void a_reader_that_stops_hangs_nothing_and_every_loss_is_counted(void **state)
{
    struct outcome run =
        expect_status(0, "STANDIN_CUDA_COUNTS=ended " RUN "--channel 16KiB --patience 100 " ODD_TOOL
                         "--option fault=stall --" FINDER "8192 64");

    (void)state;
    /* A record has 280 bytes, and 30 of them begin in the 8 KiB that may be unread. */
    assert_contains(run.err, "30 of 256 records with 8192\n8 of 8 records with 64\n");
    assert_contains(run.err, "the results are too low: 226 records found the channel full");
}

static void results_that_cannot_be_written_are_reported(void **state)
{
    (void)state;
    expect_error(0, "results are lost: cannot write them: No space",
                 RUN "--tool traffic -o /dev/full --" FINDER "8");
    expect_error(125, "cannot write absent/out", RUN "--tool traffic -o absent/out -- true");
}

static void a_run_without_cuda_says_so_and_keeps_the_status(void **state)
{
    (void)state;
    expect_error(7, "nothing was instrumented: no call of CUDA's driver",
                 RUN "--tool traffic -- sh -c 'exit 7'");
    expect_error(0, "no launch of a kernel", RUN "--tool traffic --" FINDER);
    expect_error(127, "cannot start ./absent", RUN "--tool traffic -- ./absent");
}

static void launches_that_may_be_unseen_are_warned_of(void **state)
{
    (void)state;
    expect_error(0, "launches may be missing", RUN "--tool traffic --" FINDER "8 deep");
}

static void a_bad_tool_or_option_stops_before_the_program(void **state)
{
    (void)state;
    expect_error(125, "one of instr-count, ", RUN "--tool nothing -- touch ran");
    expect_error(125, "does not define rtfit_gpu_tool",
                 RUN "--tool " BUILD_DIR "/lib/rtfit/librtfit-gpu.so -- touch ran");
    expect_error(125, "no option 'units'; it has unit, path",
                 RUN "--tool instr-count --option units=warps -- touch ran");
    expect_error(125, "takes warps|threads, not 'warp'",
                 RUN "--tool instr-count --option unit=warp -- touch ran");
    expect_error(125, "a power of two", RUN "--tool mem-trace --channel 3MiB -- touch ran");
    expect_status(1, "test -e ran");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tool_without_its_device_code),
        cmocka_unit_test(a_tool_without_its_device_function),
        cmocka_unit_test(a_tool_that_does_not_start),
        cmocka_unit_test(a_driver_that_rejects_the_patched_module),
        cmocka_unit_test(an_unsupported_architecture),
        cmocka_unit_test(a_deprecated_launch),
        cmocka_unit_test(a_refused_launch_is_tried_again_with_fewer_registers),
        cmocka_unit_test(a_corrupt_cache_is_mended),
        cmocka_unit_test(a_small_channel_loses_nothing),
        cmocka_unit_test(a_reader_that_stops_hangs_nothing_and_every_loss_is_counted),
        cmocka_unit_test(results_that_cannot_be_written_are_reported),
        cmocka_unit_test(a_run_without_cuda_says_so_and_keeps_the_status),
        cmocka_unit_test(launches_that_may_be_unseen_are_warned_of),
        cmocka_unit_test(a_bad_tool_or_option_stops_before_the_program),
    };

    return RUN_TESTS(tests);
}
