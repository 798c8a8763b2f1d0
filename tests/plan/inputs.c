#include "plan/inputs.h"

#include <unistd.h>

#include "recording/jobs.h"

#define SAMPLE_NS (100 * NS_PER_US)

int write_steady_runs(void **state)
{
    return test_enter_scratch(state) ||
           run_command("for ms in 10 30 100; do seq ${ms}0 | awk '{ printf "
                       "\"%%.9f,100,,r17,9,100.00,,\\n\", $1 / 10000 }' >${ms}ms; done")
               .status;
}

void write_recording(const char *path, struct recipe recipe)
{
    struct sample items[100];
    struct samples samples = {items, COUNT_OF(items)};
    struct accelerator_command command = {
        1, 1, 1, 2 * NS_PER_MS, 2 * NS_PER_MS, 6 * NS_PER_MS, recipe.command_bytes};
    struct job job = {.end_ns = recipe.job_ns, .counted_ns = NOT_RECORDED};
    struct recording *recording;
    struct rtfit_error error;

    if (!*recipe.source.read_event)
        recipe.source = (struct traffic_source){EVIDENCE_MEASURED, false, "r17", "", 64};
    for (uint64_t i = 1; i <= samples.count; i++)
        items[i - 1] =
            (struct sample){i * SAMPLE_NS, i * SAMPLE_NS / 100 * recipe.busy_percent, i * 100};
    struct run_info run = run_of_samples(&recipe.source, &samples, recipe.busy_percent > 0);

    unlink(path);
    assert_ok(recording_create(path, path, &recording, &error), error);
    assert_ok(recording_set_traffic_source(recording, &recipe.source, &error), error);
    for (const char **key = recipe.properties; *key; key += 2)
        assert_ok(recording_set_text(recording, key[0], key[1], &error), error);
    if (recipe.command_bytes > 0)
        assert_ok(recording_set_text(recording, PROPERTY_ACCELERATOR_EVENT, OPENCL_EVENT, &error),
                  error);
    assert_ok(recording_begin_run(recording, &error), error);
    assert_ok(recording_add_samples(recording, &samples, &error), error);
    if (recipe.command_bytes > 0)
        assert_ok(recording_add_command(recording, &command, "edges", &error), error);
    if (recipe.job_ns > 0)
        assert_ok(recording_add_jobs(recording, &(struct jobs){&job, 1}, &error), error);
    assert_ok(recording_commit_run(recording, &run, &error), error);
    recording_close(recording);
}

json_t *plan_of(int status, const char *system)
{
    write_text_file("system.yaml", system);
    return expect_json(status, "rtfit plan system.yaml --json");
}
