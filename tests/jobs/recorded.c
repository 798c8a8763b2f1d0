#include "jobs/recorded.h"

#include <string.h>

json_t *expect_jobs(const char *arguments, uint64_t jobs, uint64_t reads)
{
    expect_status(0, RECORD "%s >recorded.json", arguments);
    json_t *predicted = expect_json(0, "rtfit predict a.rtfit --budget 100ev --json");

    assert_string_equal(json_string_at(predicted, "unit"), "job");
    assert_int_equal(json_u64_at(predicted, "run_count"), jobs);
    assert_in_range(json_u64_at(predicted, "read_events"), reads, 2 * reads + 300);
    json_t *run = json_at(expect_json(0, "cat recorded.json"), "runs.0");

    assert_int_equal(json_u64_at(run, "job_count"), jobs);
    return run;
}

bool has_flag(json_t *run, const char *flag)
{
    json_t *flags = json_at(run, "flags");

    for (size_t i = 0; i < json_array_size(flags); i++) {
        if (strcmp(json_string_value(json_array_get(flags, i)), flag) == 0)
            return true;
    }
    return false;
}

void test_needs_aarch64(void)
{
    if (run_command("command -v aarch64-linux-gnu-gcc && command -v qemu-aarch64").status != 0)
        test_skip("it needs gcc-aarch64-linux-gnu and qemu-user");
}
