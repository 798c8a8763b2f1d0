#include "samples.h"

#include <stdio.h>

#include "base/random.h"
#include "gpu/sass/isa.h"
#include "support/test.h"

#define TRIES_PER_SAMPLE 100000

/* Where registers and predicates usually are. All ones is RZ or PT, which print differently. */
static const struct {
    unsigned position;
    unsigned length;
} register_fields[] = {{12, 3}, {16, 8}, {24, 8}, {32, 8}, {64, 8}, {81, 3}, {84, 3}, {87, 3}};

static bool one_in(uint64_t *state, unsigned count)
{
    return random_next(state) % count == 0;
}

static void replace(struct word *word, unsigned position, unsigned length, uint64_t value)
{
    uint64_t field[2] = {0};

    bits_put(field, position, length, UINT64_MAX);
    word->bits[0] &= ~field[0];
    word->bits[1] &= ~field[1];
    bits_put(word->bits, position, length, value);
}

static uint64_t special_literal(uint64_t *state)
{
    const uint64_t literals[] = {
        0, 1, 0x7f, 0xff, UINT32_MAX, UINT64_C(1) << random_next(state) % 32,
    };

    return literals[random_next(state) % COUNT_OF(literals)];
}

static struct word random_word(uint64_t *state)
{
    struct word word = {{random_next(state), random_next(state)}};

    while (one_in(state, 2)) {
        word.bits[0] &= random_next(state);
        word.bits[1] &= random_next(state);
    }
    for (size_t i = 0; i < COUNT_OF(register_fields); i++) {
        if (one_in(state, 5))
            replace(&word, register_fields[i].position, register_fields[i].length, UINT64_MAX);
    }
    if (one_in(state, 4))
        replace(&word, 32, 32, special_literal(state));
    /* nvdisasm refuses some scoreboards, waits and counts of cycles, by instruction. */
    replace(&word, STALL_AT, 4, 2);
    replace(&word, YIELD_AT, 1, !one_in(state, 5));
    replace(&word, WRITE_SCOREBOARD_AT, 6, UINT64_MAX);
    replace(&word, WAIT_MASK_AT, 6, 0);
    return word;
}

static struct word sample(const struct rtfit_sass_form *form, uint64_t *state)
{
    struct rtfit_sass_instruction instruction;

    for (unsigned try = 0; try < TRIES_PER_SAMPLE; try++) {
        struct word word = random_word(state);

        for (size_t i = 0; i < 2; i++)
            word.bits[i] = (word.bits[i] & ~form->pattern.mask[i]) | form->pattern.value[i];
        if (sass_decode_as(form, word.bits, 0, &instruction))
            return word;
    }
    test_fail("a form of %s accepts next to nothing", form->opcode->text);
}

word_array sample_every_form(unsigned sm, unsigned per_form)
{
    const struct rtfit_sass_isa *isa = isa_of(sm);
    struct rtfit_error error;
    word_array words = {0};
    uint64_t state = sm;

    for (size_t opcode = 0; opcode < OPCODE_COUNT; opcode++) {
        for (const struct rtfit_sass_form *form = isa->forms[opcode]; form; form = form->next) {
            for (unsigned i = 0; i < per_form; i++)
                assert_ok(ARRAY_PUSH(&words, sample(form, &state), &error), error);
        }
    }
    return words;
}

const char *fullest_variant(unsigned sm)
{
    static char name[16];

    snprintf(name, sizeof(name), "%u%s", sm, sm == 90 ? "a" : "");
    return name;
}
