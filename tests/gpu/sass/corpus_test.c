/* The compiled corpus, beside what cuobjdump prints for it. */
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "listing.h"
#include "support/test.h"

struct tally {
    uint64_t matching;
    uint64_t unknown;
};

static void check_round_trip(const struct rtfit_sass_isa *isa, const struct listed *line)
{
    struct rtfit_sass_instruction instruction;
    struct rtfit_error error;
    struct word encoded;

    if (rtfit_sass_decode(isa, &line->word, line->offset, &instruction))
        memset(instruction.bits, 0, sizeof(instruction.bits));
    assert_ok(rtfit_sass_encode(&instruction, &encoded, &error), error);
    if (memcmp(&encoded, &line->word, sizeof(encoded)) != 0)
        test_fail("%s is encoded as other bits", line->text);
    if ((instruction.control.write_scoreboard != RTFIT_SASS_NO_SCOREBOARD ||
         instruction.control.read_scoreboard != RTFIT_SASS_NO_SCOREBOARD) &&
        !(instruction.properties & RTFIT_SASS_ASYNCHRONOUS))
        test_fail("%s has a scoreboard, but is not called asynchronous", line->text);
}

static void compare_line(const char *path, const struct listed *ours, const struct listed *theirs,
                         struct tally *tally)
{
    bool is_unknown = text_starts_with(ours->text, "UNKNOWN");

    if (strcmp(ours->function, theirs->function) != 0 || ours->offset != theirs->offset ||
        (!is_unknown && strcmp(ours->text, theirs->text) != 0))
        test_fail("%s: %s+%#" PRIx64 " is %s, but cuobjdump has %s+%#" PRIx64 " as %s", path,
                  ours->function, ours->offset, ours->text, theirs->function, theirs->offset,
                  theirs->text);
    tally->matching += !is_unknown;
    tally->unknown += is_unknown;
}

static void compare_file(const char *path, struct tally *tally)
{
    const struct rtfit_sass_isa *isa =
        isa_of((unsigned)strtoul(strstr(strrchr(path, '/'), ".sm_") + strlen(".sm_"), NULL, 10));

    expect_status(0, "rtfit gpu disasm '%.*s.cubin' >ours", (int)(strlen(path) - strlen(".sass")),
                  path);
    struct listing ours = listing_read("ours");
    struct listing theirs = listing_read(path);

    assert_int_equal(ours.lines.count, theirs.lines.count);
    for (size_t i = 0; i < theirs.lines.count; i++) {
        compare_line(path, &ours.lines.items[i], &theirs.lines.items[i], tally);
        check_round_trip(isa, &theirs.lines.items[i]);
    }
    listing_free(&ours);
    listing_free(&theirs);
}

/* Fails on any instruction that is decoded wrongly. */
static struct tally compare_files(const char *pattern)
{
    struct tally tally = {0};
    glob_t files;

    if (glob(pattern, 0, NULL, &files) != 0)
        test_fail("nothing matches %s: the test gpu.corpus makes it", pattern);
    for (size_t i = 0; i < files.gl_pathc; i++)
        compare_file(files.gl_pathv[i], &tally);
    print_message("%s: %" PRIu64 " match and %" PRIu64 " are unknown\n", pattern, tally.matching,
                  tally.unknown);
    globfree(&files);
    return tally;
}

static void the_corpus_prints_as_cuobjdump_does_and_encodes_to_its_bits(void **state)
{
    struct tally tally = compare_files(CORPUS_DIR "/*.sass");

    (void)state;
    assert_true(tally.matching > 0);
    assert_int_equal(tally.unknown, 0);
}

static void held_out_kernels_match_or_are_unknown(void **state)
{
    static const char *const patterns[] = {
        CORPUS_DIR "/held-out/*.sm_8?.*.sass",
        CORPUS_DIR "/held-out/*.sm_90*.sass",
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        struct tally tally = compare_files(patterns[i]);

        assert_true(tally.matching > 20000);
        assert_true(tally.unknown * 1000 <= tally.matching + tally.unknown);
    }
}

static void one_release_gives_each_main_chip_200000_optimised_instructions(void **state)
{
    static const unsigned chips[] = {87, 90};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(chips); i++) {
        struct outcome lines = expect_status(
            0,
            "cat " CORPUS_DIR "/*.cuda13.sm_%u.O3.sass | grep -v NOP | grep -c '^ */\\*[0-9a-f]'",
            chips[i]);

        print_message("sm_%u, without padding: %s", chips[i], lines.out);
        assert_true(strtoul(lines.out, NULL, 10) >= 200000);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_corpus_prints_as_cuobjdump_does_and_encodes_to_its_bits),
        cmocka_unit_test(held_out_kernels_match_or_are_unknown),
        cmocka_unit_test(one_release_gives_each_main_chip_200000_optimised_instructions),
    };

    return RUN_TESTS(tests);
}
