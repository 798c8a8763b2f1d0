/* Python itself writes the pickles that are sound. */
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "import/pickle.h"
#include "support/test.h"

#define SAMPLE                                                                            \
    "{'n': [0, 255, 256, -1, 2**31, -2**40, 2**63 - 1, True], 'odd': (None, 1.5, 2**70)," \
    " 'twice': [[1] * 2000] * 2, 'text': 'x' * 300, 'tuple': (1, 2, 3, 4)}"

static struct file_contents python_pickle(const char *expression, int protocol)
{
    struct file_contents contents;
    struct rtfit_error error;

    expect_status(0, "python3 -ISc \"import pickle; pickle.dump(%s, open('p', 'wb'), %d)\"",
                  expression, protocol);
    assert_ok(file_read("p", 1 << 20, &contents, &error), error);
    return contents;
}

/* The copy has no spare byte, so that a sanitizer sees any read past the end. */
static bool loads(const char *bytes, size_t size, struct rtfit_error *error)
{
    struct file_contents contents = {malloc(size), size};
    struct pickle pickle;

    assert_non_null(contents.bytes);
    memcpy(contents.bytes, bytes, size);
    bool ok = pickle_load(&contents, &pickle, error);

    pickle_release(&pickle);
    free(contents.bytes);
    return ok;
}

static void plain_data_is_read_in_every_protocol(void **state)
{
    static const int64_t numbers[] = {
        0, 255, 256, -1, INT64_C(1) << 31, -(INT64_C(1) << 40), INT64_MAX, 1};

    (void)state;
    for (int protocol = 2; protocol <= 5; protocol++) {
        struct file_contents contents = python_pickle(SAMPLE, protocol);
        struct rtfit_error error;
        struct pickle p;

        assert_true(pickle_recognises(&contents));
        assert_ok(pickle_load(&contents, &p, &error), error);
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            assert_true(pickle_item(&p, pickle_get(&p, p.root, "n"), i)->integer == numbers[i]);
        assert_int_equal(pickle_item(&p, pickle_get(&p, p.root, "odd"), 2)->kind, PICKLE_OTHER);
        assert_int_equal(pickle_length(pickle_item(&p, pickle_get(&p, p.root, "twice"), 1)), 2000);
        assert_int_equal(pickle_get(&p, p.root, "text")->count, 300);
        assert_int_equal(pickle_item(&p, pickle_get(&p, p.root, "tuple"), 3)->integer, 4);
        assert_null(pickle_get(&p, p.root, "absent"));
        pickle_release(&p);
        free(contents.bytes);
    }
}

static void a_pickle_that_calls_something_is_refused_and_nothing_runs(void **state)
{
    (void)state;
    for (int protocol = 2; protocol <= 4; protocol += 2) {
        free(python_pickle("type('T', (), {'__reduce__': lambda s: (open, ('ran', 'w'))})()",
                           protocol)
                 .bytes);
        expect_error(2, "not plain data", "rtfit footprint p");
        expect_status(1, "test -e ran");
    }
}

static void every_truncation_is_an_error(void **state)
{
    struct file_contents contents = python_pickle("{'a': [2**40, 'text', (1.5, -7)]}", 4);
    struct rtfit_error error;

    (void)state;
    for (size_t size = 2; size < contents.size; size++) {
        assert_false(loads(contents.bytes, size, &error));
        assert_contains(error.message, "truncated");
    }
    free(contents.bytes);
}

static void malformed_pickles_are_named(void **state)
{
    static const char *const cases[][2] = {
        {"\x80\x04X\xff\xff\xff\xff.", "truncated"},
        {"\x80\x04h\x07.", "refers to a value"},
        {"\x80\x04Nr\xff\xff\xff\x7f.", "memo is out of order"},
        {"\x80\x04NNa.", "do not suit"},
        {"\x80\x04}(Nu.", "do not suit"},
        {"\x80\x04](Na.", "no container"},
        {"\x80\x04]e.", "mark is missing"},
        {"\x80\x04N\x86.", "lacks its items"},
        {"\x80\x04NN.", "before its value is whole"},
        {"\x80\x04N.N.", "more follows"},
    };
    struct rtfit_error error;
    char marks[2000];

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(loads(cases[i][0], strlen(cases[i][0]), &error));
        assert_contains(error.message, cases[i][1]);
    }
    memset(marks, '(', sizeof(marks));
    assert_false(loads(marks, sizeof(marks), &error));
    assert_contains(error.message, "nested 1000 deep at most");
}

static void damage_gives_a_value_or_a_message(void **state)
{
    struct file_contents sound = python_pickle("[{'k': (i, [2**40, 'v'])} for i in range(9)]", 4);
    char damaged[512];
    uint64_t seed = 1;
    size_t refused = 0;

    (void)state;
    assert_true(sound.size <= sizeof(damaged));
    for (size_t round = 0; round < 5000; round++) {
        struct rtfit_error error = {0};

        memcpy(damaged, sound.bytes, sound.size);
        for (size_t i = 0; i <= round % 3; i++)
            damaged[random_between(&seed, 2, sound.size - 1)] =
                sound.bytes[random_between(&seed, 2, sound.size - 1)];
        bool ok = loads(damaged, sound.size, &error);

        assert_true(ok || *error.message);
        refused += !ok;
    }
    assert_in_range(refused, 1000, 4999);
    free(sound.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_data_is_read_in_every_protocol),
        cmocka_unit_test(a_pickle_that_calls_something_is_refused_and_nothing_runs),
        cmocka_unit_test(every_truncation_is_an_error),
        cmocka_unit_test(malformed_pickles_are_named),
        cmocka_unit_test(damage_gives_a_value_or_a_message),
    };

    return RUN_TESTS(tests);
}
