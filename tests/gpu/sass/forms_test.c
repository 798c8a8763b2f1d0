/* Every form of the table, with random fields, beside what nvdisasm prints for the same bits. */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "samples.h"
#include "support/test.h"

#define SAMPLES_PER_FORM 40

static const unsigned architectures[] = {80, 86, 87, 89, 90};

static void compare_with_nvdisasm(unsigned sm)
{
    word_array words = sample_every_form(sm, SAMPLES_PER_FORM);
    struct rtfit_error error;

    assert_ok(file_replace("words", words.items, words.count * sizeof(*words.items), &error),
              error);
    expect_status(0, NVDISASM " --binary SM%s words >theirs", fullest_variant(sm));
    struct listing theirs = listing_read("theirs");

    assert_int_equal(theirs.lines.count, words.count);
    for (size_t i = 0; i < words.count; i++) {
        const struct listed *line = &theirs.lines.items[i];
        struct rtfit_sass_instruction instruction;
        char text[RTFIT_SASS_TEXT_BYTES];

        assert_true(rtfit_sass_decode(isa_of(sm), &words.items[i], line->offset, &instruction));
        rtfit_sass_print(&instruction, text);
        if (strcmp(without_spaces(text), line->text) != 0)
            test_fail("sm_%u: ours is %s, but nvdisasm has %s", sm, text, line->text);
    }
    print_message("sm_%u: %zu forms, %zu words\n", sm, words.count / SAMPLES_PER_FORM, words.count);
    listing_free(&theirs);
    free(words.items);
}

static void whatever_is_decoded_prints_as_nvdisasm_does(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(architectures); i++)
        compare_with_nvdisasm(architectures[i]);
}

static void check_neighbours(const struct rtfit_sass_isa *isa, struct word word)
{
    for (unsigned bit = 0; bit < 128; bit++) {
        struct rtfit_sass_instruction instruction;
        struct rtfit_error error;
        struct word flipped = word;
        struct word encoded;

        flipped.bits[bit / 64] ^= UINT64_C(1) << bit % 64;
        if (!rtfit_sass_decode(isa, &flipped, 0x40, &instruction))
            continue;
        memset(instruction.bits, 0, sizeof(instruction.bits));
        assert_ok(rtfit_sass_encode(&instruction, &encoded, &error), error);
        if (memcmp(&encoded, &flipped, sizeof(encoded)) != 0)
            test_fail("bit %u of %s is lost", bit, rtfit_sass_opcode(&instruction));
    }
}

static void no_bit_is_ignored(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(architectures); i++) {
        word_array words = sample_every_form(architectures[i], 1);

        assert_true(words.count > 0);
        for (size_t at = 0; at < words.count; at++)
            check_neighbours(isa_of(architectures[i]), words.items[at]);
        free(words.items);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whatever_is_decoded_prints_as_nvdisasm_does),
        cmocka_unit_test(no_bit_is_ignored),
    };

    return RUN_TESTS(tests);
}
