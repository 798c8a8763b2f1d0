/* The bare-metal image on an emulated core. The machine's RAM is a file, in which rtfit reads. */
#include "support/test.h"

#include <stdlib.h>
#include <unistd.h>

#include "recording/traffic.h"
#include "s32v234.h"

#define IMAGE BUILD_DIR "/lib/rtfit/ddr-sampler.bin"
/* An emulated core may be kept waiting for longer than the real counters take to wrap. */
#define RECORD \
    "rtfit record --json -n 2 --warmup 0 -o a.rtfit --event ddr:map,memory=ram,ring=0x400000"
#define PLAY " -- $PROGRAMS/play-counters ram ring"
#define EVENTS(round_bytes) (UINT64_C(2) * ROUNDS * (round_bytes) / 64)

static void boot(void)
{
    if (access(IMAGE, R_OK) != 0)
        test_skip("the image was not built: install gcc-aarch64-linux-gnu");
    if (run_command("command -v qemu-system-aarch64").status != 0)
        test_skip("there is no qemu-system-aarch64: install qemu-system-arm");
    expect_status(
        0,
        "sed 's/wraps_after: 1s/wraps_after: 60s/' $SOURCE/models/ddr/s32v234.yaml >map && "
        "truncate -s 16M ram && { timeout 120 qemu-system-aarch64 -nodefaults -nic none "
        "-display none -accel tcg -cpu cortex-a53 -smp 2 -m 16M -M virt,memory-backend=ram "
        "-object memory-backend-file,id=ram,size=16M,mem-path=ram,share=on "
        "-device loader,file=" IMAGE ",addr=%#x,force-raw=on "
        "-device loader,file=$PROGRAMS/bare-counters.bin,addr=%#x,force-raw=on,cpu-num=0 "
        "</dev/null >qemu.log 2>&1 & echo $! >qemu.pid; } && for i in $(seq 600); do "
        "tail -c +%d ram | head -c 8 | grep -qa gnirtr && exit; sleep 0.05; done; cat qemu.log; "
        "false",
        SAMPLER_IMAGE, PLAYER_IMAGE, SAMPLER_RING - RAM + 1);
}

static int halt(void **state)
{
    (void)state;
    run_command("test -s qemu.pid && kill $(cat qemu.pid); rm qemu.pid");
    return 0;
}

/* The player waits for a sample after each round, so each shows apart, inside the run. */
static void assert_rounds_show_in_the_samples(void)
{
    struct samples samples = {0};
    struct recording *recording;
    struct rtfit_error error;
    size_t rises = 0;

    assert_ok(recording_open("a.rtfit", &recording, &error), error);
    assert_ok(recording_read_samples(recording, recording_run(recording, 1), &samples, &error),
              error);
    for (size_t i = 0; i < samples.count; i++)
        rises += samples.items[i].reads > (i > 0 ? samples.items[i - 1].reads : 0);
    free(samples.items);
    recording_close(recording);
    assert_in_range(rises, ROUNDS / 2, 4 * ROUNDS);
}

static void rtfit_reads_the_ring_of_the_booted_image(void **state)
{
    (void)state;
    boot();
    /* 10 GiB on each controller, so each counter wraps twice in a run. */
    json_t *result = expect_json(0, RECORD ",master=cpu --interval 2ms" PLAY);

    assert_int_equal(json_u64_at(result, "runs.0.read_events"), EVENTS(CPU_READ_BYTES));
    assert_int_equal(json_u64_at(result, "runs.1.read_events"), EVENTS(CPU_READ_BYTES));
    assert_int_equal(json_u64_at(result, "runs.1.write_events"), EVENTS(CPU_WRITTEN_BYTES));
    assert_rounds_show_in_the_samples();

    /* An rtfit that is killed leaves the sampler running, and the next takes it over. */
    expect_status(137, RECORD " -- sh -c 'kill -9 $(cut -d\" \" -f4 /proc/$PPID/stat)'");
    result = expect_json(0, RECORD ",size=4KiB --interval 5us" PLAY);
    assert_int_equal(json_u64_at(result, "runs.1.read_events"),
                     EVENTS(CPU_READ_BYTES) + EVENTS(OTHER_READ_BYTES));

    expect_status(0, "pid=$(cat qemu.pid); rm qemu.pid; kill $pid; "
                     "while grep -qs ram /proc/$pid/cmdline; do sleep 0.01; done");
    expect_error(2, "check that its cell is running", RECORD PLAY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(rtfit_reads_the_ring_of_the_booted_image, halt),
    };

    return RUN_TESTS(tests);
}
