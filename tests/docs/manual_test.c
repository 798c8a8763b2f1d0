/* The manual: the tutorial's commands are run as they stand, and every link is followed. */
#include <sched.h>

#include "support/test.h"

static void the_tutorial_leads_to_a_verified_system(void **state)
{
    cpu_set_t cpus;

    (void)state;
    if (sched_getaffinity(0, sizeof(cpus), &cpus) != 0 || !CPU_ISSET(0, &cpus) ||
        !CPU_ISSET(1, &cpus))
        test_skip("the tutorial uses CPUs 0 and 1");
    /* Whether a run keeps its bound depends on the machine's speed, so that verdict is free. */
    write_text_file("tutorial.sh", "set -ex\nrtfit() { command rtfit \"$@\" || "
                                   "test $? = 1 -a \"$1 $2\" = 'verify pack.rtfit'; }\n");
    struct outcome run = expect_status(0, "sed -n '/^```sh$/,/^```$/p' $SOURCE/docs/tutorial.md | "
                                          "grep -v '^```' >>tutorial.sh && sh tutorial.sh");

    assert_contains(run.out, "The plan holds");
    assert_contains(run.out, "2 of 2 jobs met their deadline");
    assert_contains(run.out, "it grew");
    expect_status(0, "xz -dc input.xz | cmp - input && grep -q 'requirements hold' report.html");
}

static void every_link_leads_to_a_file_and_a_heading(void **state)
{
    (void)state;
    expect_status(0, "python3 -B $SOURCE/tests/docs/check_links.py $SOURCE");
}

static void every_command_names_a_page_that_exists(void **state)
{
    (void)state;
    expect_status(0, "rtfit help --man-pages man && for page in man/rtfit-*.1; do\n"
                     "[ $page = man/rtfit-help.1 ] || test -f \"$SOURCE/$(sed -n "
                     "'s|^.I share/doc/rtfit/||p' $page)\" || { echo $page; exit 1; }; done");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tutorial_leads_to_a_verified_system),
        cmocka_unit_test(every_link_leads_to_a_file_and_a_heading),
        cmocka_unit_test(every_command_names_a_page_that_exists),
    };

    return RUN_TESTS(tests);
}
