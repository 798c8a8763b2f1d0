#include "support/test.h"

static void the_pedestrian_example_runs_as_its_readme_says(void **state)
{
    (void)state;
    if (run_command("echo '#include <CL/cl.h>' | cc -E - >/dev/null").status != 0)
        test_skip("OpenCL's headers are not installed");
    const char *text = expect_status(0, "cp $SOURCE/examples/pedestrian/* . && "
                                        "grep -E '^(cc|rtfit) ' README.md | sh -e")
                           .out;

    assert_contains(text, "1,484,912 B");
    assert_contains(text, "8,388,608 B  modelled, 5.65×");
    assert_contains(text, "Merge 7,500 buffers of up to 84 B");
    assert_contains(text, "from main at pedestrian.c:");
    json_t *result = expect_json(0, "rtfit footprint pedestrian.rtfit -a tx2 -l 1GiB --json");

    assert_int_equal(json_u64_at(result, "peak_reserved_bytes"), 6291456);
    assert_int_equal(json_u64_at(result, "leaks.buffers"), 0);
    assert_contains(json_string_at(result, "at_peak.sites.0.stack"), "pedestrian.c:");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pedestrian_example_runs_as_its_readme_says),
    };

    return RUN_TESTS(tests);
}
