#include "support/test.h"

#include <inttypes.h>
#include <stdlib.h>

#include "privilege.h"

#define RECORD "rtfit record --json --event model -n 1 --warmup 0 -o model.rtfit "
#define LINES_PER_MIB 16384
/* More than starting a small program takes. */
#define START_MISSES 20000

static uint64_t reads_of(json_t *recording)
{
    return json_u64_at(recording, "runs.0.read_events");
}

static void misses_agree_with_cachegrind_within_two_percent(void **state)
{
    static const char *const programs[] = {
        "xz -3 -c text", "bzip2 -9 -c text",
        "mawk '{ seen[$1] = $3 } END { for (k in seen) n += seen[k] }' text"};

    (void)state;
    expect_status(0,
                  "seq 1 70000 | awk '{ print $1 * 2654435761 %% 1000003, \"line\", $1 }' >text");
    for (size_t i = 0; i < sizeof(programs) / sizeof(programs[0]); i++) {
        struct outcome reference = expect_status(
            0,
            "LC_ALL=C valgrind --tool=cachegrind --cache-sim=yes --cachegrind-out-file=/dev/null "
            "--I1=32768,8,64 --D1=32768,8,64 --LL=2097152,16,64 %s 2>&1 >/dev/null | "
            "awk '/ LL misses:/ { gsub(\",\", \"\"); print $4 }'",
            programs[i]);
        uint64_t expected = strtoull(reference.out, NULL, 10);
        uint64_t found =
            reads_of(expect_json(0, "LC_ALL=C " RECORD "--cache 2MiB,16,64B -- %s", programs[i]));

        print_message("%s: %" PRIu64 " misses, cachegrind %" PRIu64 "\n", programs[i], found,
                      expected);
        assert_in_range(expected, 100000, UINT64_MAX);
        assert_in_range(found, expected - expected / 50, expected + expected / 50);
    }
}

static void a_stream_misses_once_a_line_and_only_written_lines_go_back(void **state)
{
    (void)state;
    json_t *reading = expect_json(0, RECORD "-- " WORKLOAD " read 32");

    assert_string_equal(json_string_at(reading, "evidence"), "modelled");
    assert_in_range(reads_of(reading), 32 * LINES_PER_MIB, 32 * LINES_PER_MIB + START_MISSES);
    assert_in_range(json_u64_at(reading, "runs.0.write_events"), 0, START_MISSES);

    /* The last 4 MiB are still in the cache at the end. */
    json_t *writing = expect_json(0, RECORD "--cache 4MiB,8,128B -- " WORKLOAD " write 32");

    assert_int_equal(json_u64_at(writing, "event_bytes"), 128);
    assert_in_range(reads_of(writing), 16 * LINES_PER_MIB, 16 * LINES_PER_MIB + START_MISSES);
    assert_in_range(json_u64_at(writing, "runs.0.write_events"), 14 * LINES_PER_MIB,
                    14 * LINES_PER_MIB + START_MISSES);
}

static void programs_that_it_starts_stay_under_the_model(void **state)
{
    static const char *const wrappers[] = {
        "sh -c '" WORKLOAD " read 16; true'",
        "sh -c '" WORKLOAD " read 8 & " WORKLOAD "-static read 8; wait'",
        "env -i " WORKLOAD " read 16",
        "./outer 'a b' 16",
        "sh -c './no-shebang; ./missing; true' 2>/dev/null",
    };

    (void)state;
    write_text_file("outer", "#!/usr/bin/env sh\n./inner \"$@\"\n");
    write_text_file("inner", "#!/bin/sh -e\ntest \"$1\" = 'a b'\nexec " WORKLOAD " read $2\n");
    write_text_file("no-shebang", WORKLOAD " read 16\n");
    expect_status(0, "chmod +x outer inner no-shebang");
    for (size_t i = 0; i < sizeof(wrappers) / sizeof(wrappers[0]); i++)
        assert_in_range(reads_of(expect_json(0, RECORD "-- %s", wrappers[i])), 16 * LINES_PER_MIB,
                        16 * LINES_PER_MIB + 5 * START_MISSES);
}

static void an_aarch64_program_runs_on_any_host(void **state)
{
    static const char *const commands[] = {"./arm", "./arm-static", "sh -c './arm \"$@\"; true' -"};

    (void)state;
    expect_status(
        0, "for output in arm 'arm-static -static'; do aarch64-linux-gnu-gcc -O2 -D_GNU_SOURCE "
           "\"$SOURCE/tests/target/programs/workload.c\" -o $output || exit; done");
    for (size_t i = 0; i < sizeof(commands) / sizeof(commands[0]); i++)
        assert_in_range(reads_of(expect_json(0, RECORD "-- %s read 16", commands[i])),
                        16 * LINES_PER_MIB, 16 * LINES_PER_MIB + 2 * START_MISSES);
}

static void a_program_that_leaves_the_model_is_an_error(void **state)
{
    (void)state;
    write_text_file("exit32.s", ".globl _start\n_start: mov $1, %eax\nxor %ebx, %ebx\nint $0x80\n");
    if (run_command("as --32 exit32.s -o exit32.o && ld -m elf_i386 exit32.o -o exit32 && ./exit32")
            .status != 0)
        test_skip("this machine cannot run a 32-bit x86 program");
    expect_error(2, "ran outside the cache model", RECORD "-- sh -c './exit32; true'");
    expect_error(2, "runs x86-64 and aarch64 programs", RECORD "-- ./exit32");
}

static void perf_itself_can_count_the_misses(void **state)
{
    (void)state;
    test_needs_perf_events();
    uint64_t misses = reads_of(expect_json(
        0, "perf stat -x, -o ticks -e mem:0x1000000000/8:w:u " RECORD "-- " WORKLOAD " read 8"));

    assert_int_equal(strtoull(expect_status(0, "tail -n 1 ticks").out, NULL, 10), misses / 64);
}

static void what_the_model_cannot_do_is_refused(void **state)
{
    (void)state;
    expect_error(2, "is not a cache", RECORD "--cache 3MiB,16,64B -- true");
    expect_error(2, "has no unit", RECORD "--cache 2097152 -- true");
    expect_error(2, "install qemu-user", "PATH='%s' " RECORD "-- /bin/true", BUILD_DIR);
    expect_error(
        2, "did not load the cache model",
        "mkdir -p broken && for guest in x86_64 aarch64; do cp /bin/true broken/qemu-$guest; done\n"
        "PATH=$PWD/broken:$PATH " RECORD "-- true");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(misses_agree_with_cachegrind_within_two_percent),
        cmocka_unit_test(a_stream_misses_once_a_line_and_only_written_lines_go_back),
        cmocka_unit_test(programs_that_it_starts_stay_under_the_model),
        cmocka_unit_test(an_aarch64_program_runs_on_any_host),
        cmocka_unit_test(a_program_that_leaves_the_model_is_an_error),
        cmocka_unit_test(perf_itself_can_count_the_misses),
        cmocka_unit_test(what_the_model_cannot_do_is_refused),
    };

    return RUN_TESTS(tests);
}
