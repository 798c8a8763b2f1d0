#include <string.h>

#include "support/test.h"

#define LIST_COMMANDS                                                                     \
    "rtfit --help | sed -n '/^Commands/,/^$/s/^  \\(.\\{12\\}\\) .*/\\1/p' >commands && " \
    "test $(wc -l <commands) -ge 6"

static void every_command_has_help_with_an_example(void **state)
{
    (void)state;
    expect_status(0, LIST_COMMANDS " && while read -r name; do\n"
                                   "rtfit $name --help | grep -q \"^  rtfit $name\" || exit\n"
                                   "done <commands");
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

static void a_mistyped_name_gets_a_suggestion(void **state)
{
    (void)state;
    expect_error(2, "did you mean 'predict'?", "rtfit predcit app.rtfit");
    expect_error(2, "did you mean 'footprint'?", "rtfit help Footprnt");
    expect_error(2, "'gpu lsit' is not a command; did you mean 'gpu list'?", "rtfit gpu lsit");
    expect_error(2, "did you mean 'gpu disasm'?", "rtfit disasm a.cubin");
    expect_error(2, "did you mean --budget?", "rtfit predict --budgte=1ev");
    expect_error(2, "--json takes no value", "rtfit predict --json=yes");
    expect_error(2, "'rtfit --help' lists them", "rtfit frobnicate");
}

static void every_command_has_a_man_page_with_all_its_options(void **state)
{
    (void)state;
    expect_status(0, "rtfit help --man-pages man && " LIST_COMMANDS " && while read -r name; do\n"
                     "page=rtfit-$(echo $name | tr ' ' -); grep -q \"BR $page \" man/rtfit.1 &&\n"
                     "groff -man -ww -Tascii -P-cbou -rLL=200n man/$page.1 >page 2>warnings &&\n"
                     "! grep . warnings || exit\n"
                     "for option in $(rtfit $name --help | grep -o -- ' --[a-z-]*'); do\n"
                     "grep -q -- $option page || exit; done; done <commands");
}

/* What the completion script offers for the last of the words. */
static const char *completions(const char *words)
{
    return expect_status(0,
                         "bash -c '. $SOURCE/packaging/rtfit.bash; COMP_WORDS=(rtfit %s);"
                         "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _rtfit; printf %%s "
                         "\"${COMPREPLY[*]}\"'",
                         words)
        .out;
}

static void bash_completes_commands_options_and_values(void **state)
{
    (void)state;
    assert_string_equal(completions("foo"), "footprint");
    assert_string_equal(completions("g"), "gpu");
    assert_string_equal(completions("gpu d"), "disasm");
    assert_string_equal(completions("help gpu l"), "list");
    assert_string_equal(completions("predict a.rtfit --dead"), "--deadline");
    assert_string_equal(completions("predict --basis \"\""), "bound envelope");
    assert_string_equal(completions("predict a.r"), "");
    assert_string_equal(completions("record -- ./app --r"), "");
}

static void progress_shows_on_a_terminal_and_nowhere_else(void **state)
{
    static const char record[] = "rtfit record -n 2 --event none -o nap.rtfit -- sleep 0.3";

    (void)state;
    assert_contains(expect_status(0, "TERM=xterm script -qec '%s' /dev/null", record).out,
                    "[##########          ] run 2 of 2\r\033[K");
    assert_null(strstr(expect_status(0, "TERM=xterm %s 2>&1", record).out, "run 2 of 2"));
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
        cmocka_unit_test(a_mistyped_name_gets_a_suggestion),
        cmocka_unit_test(every_command_has_a_man_page_with_all_its_options),
        cmocka_unit_test(bash_completes_commands_options_and_values),
        cmocka_unit_test(progress_shows_on_a_terminal_and_nowhere_else),
        cmocka_unit_test(results_that_cannot_be_written_are_an_error),
    };

    return RUN_TESTS(tests);
}
