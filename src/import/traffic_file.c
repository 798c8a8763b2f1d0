#include "import/traffic_file.h"

#include "base/text.h"

bool traffic_file_commit(struct recording *recording, const struct traffic_source *source,
                         const struct samples *samples, bool has_cpu_time, uint64_t flags,
                         struct rtfit_error *error)
{
    struct run_info run = run_of_samples(source, samples, has_cpu_time);

    run.flags |= flags;
    return recording_set_traffic_source(recording, source, error) &&
           recording_begin_run(recording, error) &&
           recording_add_samples(recording, samples, error) &&
           recording_commit_run(recording, &run, error);
}

bool traffic_file_has_line(const char *text, bool (*matches)(char *line))
{
    char start[8192];
    struct line_reader reader = {.rest = start};
    char *line;

    text_copy(start, sizeof(start), text);
    while ((line = text_next_line(&reader))) {
        if (matches(line))
            return true;
    }
    return false;
}
