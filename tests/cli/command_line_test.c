#include "support/test.h"

static void every_command_has_help_with_an_example(void **state)
{
    (void)state;
    expect_status(0, "rtfit --help | sed -n 's/^  \\(.\\{12\\}\\) .*/\\1/p' >commands; test $(wc "
                     "-l <commands) -ge 6 &&\n"
                     "while read -r name; do rtfit $name --help | grep -q \"^  rtfit $name\" || "
                     "exit; done <commands");
}

static void a_mistake_is_named(void **state)
{
    (void)state;
    expect_error(2, "'predcit' is not a command", "rtfit predcit");
    expect_error(2, "there is no option --budgte", "rtfit predict --budgte 1ev");
    expect_error(2, "there is no option -z", "rtfit predict -z");
    expect_error(2, "--budget needs a value", "rtfit predict --budget");
    expect_error(2, "cannot open a?[2J", "rtfit predict \"$(printf 'a\\033[2J')\"");
    expect_error(2, "give the program to run", "rtfit record -n 3");
}

static void results_that_cannot_be_written_are_an_error(void **state)
{
    (void)state;
    expect_error(2, "cannot write the results", "rtfit --help >/dev/full");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_command_has_help_with_an_example),
        cmocka_unit_test(a_mistake_is_named),
        cmocka_unit_test(results_that_cannot_be_written_are_an_error),
    };

    return RUN_TESTS(tests);
}
