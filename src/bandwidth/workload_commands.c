#include "bandwidth/workload_commands.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "recording/jobs.h"

static bool add_part(struct workload *workload, const struct commands *run, uint64_t start_ns,
                     uint64_t end_ns, struct rtfit_error *error)
{
    return ARRAY_PUSH(&workload->commands, (struct commands){0}, error) &&
           commands_between(run, start_ns, end_ns,
                            &workload->commands.items[workload->commands.count - 1], error);
}

static bool add_run(struct workload *workload, struct recording *recording,
                    const struct run_info *run, struct rtfit_error *error)
{
    struct commands commands = {0};
    struct jobs jobs = {0};
    bool ok = recording_read_commands(recording, run, &commands, error) &&
              (workload->whole_runs || recording_read_jobs(recording, run, &jobs, error)) &&
              (jobs.count > 0 || add_part(workload, &commands, 0, UINT64_MAX, error));

    for (size_t i = 0; ok && i < jobs.count; i++) {
        const struct job *job = &jobs.items[i];

        ok = !job_counts(job) || add_part(workload, &commands, job->start_ns, job->end_ns, error);
    }
    for (size_t i = 0; ok && i < commands.count; i++)
        ok = ARRAY_PUSH(&workload->every_command, commands.items[i], error);
    free(commands.items);
    free(jobs.items);
    return ok;
}

static const char *event_or_none(const char *event)
{
    return *event ? event : "no";
}

bool workload_add_commands(struct workload *workload, struct recording *recording, size_t first_run,
                           struct rtfit_error *error)
{
    const char *stored = recording_text(recording, PROPERTY_ACCELERATOR_EVENT);
    char event[sizeof(workload->accelerator_event)];

    text_copy(event, sizeof(event), stored ? stored : "");
    workload->counts_a_cpu |= recording_number(recording, "system_wide") == 0;
    if (first_run > 0 && strcmp(event, workload->accelerator_event) != 0)
        return FAIL(error,
                    "%s has %s commands and the files before it have %s commands; record them "
                    "all with the same --accelerator-event",
                    recording_name(recording), event_or_none(event),
                    event_or_none(workload->accelerator_event));
    text_copy(workload->accelerator_event, sizeof(event), event);
    if (!*event)
        return true;
    for (size_t i = 0; i < recording_run_count(recording); i++) {
        const struct run_info *run = recording_run(recording, i);

        if (!(run->flags & RUN_FAILED) && !add_run(workload, recording, run, error))
            return false;
    }
    return true;
}

void workload_release_commands(struct workload *workload)
{
    for (size_t i = 0; i < workload->commands.count; i++)
        free(workload->commands.items[i].items);
    free(workload->commands.items);
    free(workload->every_command.items);
}
