#include "import/system_inputs.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/log.h"
#include "base/path.h"
#include "base/units.h"
#include "import/forecast_inputs.h"
#include "plan/evidence.h"

/* The same runs twice would pass for more evidence than there is. */
static bool check_is_new(const char *path, struct stat *files, size_t index,
                         struct rtfit_error *error)
{
    if (stat(path, &files[index]) != 0)
        return FAIL_ERRNO(error, "cannot open %s (paths are relative to the system file)", path);
    for (size_t i = 0; i < index; i++) {
        if (files[i].st_dev == files[index].st_dev && files[i].st_ino == files[index].st_ino)
            return FAIL(error, "%s is given twice; keep one", path);
    }
    return true;
}

static bool open_all(const struct system *system, const struct system_task *task,
                     struct recording **recordings, struct rtfit_error *error)
{
    struct import_options options = {task->event, task->write_event, task->clock_hz,
                                     task->event_bytes};
    struct stat *files = calloc(task->recordings.count, sizeof(*files));
    bool ok = files || FAIL_NO_MEMORY(error);

    for (size_t i = 0; ok && i < task->recordings.count; i++) {
        struct path path;

        ok = path_read_in(system->file, task->recordings.items[i], &path, error) &&
             check_is_new(path.text, files, i, error) &&
             import_open(path.text, &options, &recordings[i], error) &&
             check_options_apply(recordings[i], &options, error);
    }
    free(files);
    if (ok)
        return true;
    if (strstr(error->message, "--event") || strstr(error->message, "--clock") ||
        strstr(error->message, "--write-event"))
        error_append(error,
                     " (a task has them as the keys event, write_event, event_size and clock)");
    yaml_place(place_of(task->place, "recordings"), error);
    return false;
}

static bool load_task(struct system *system, struct system_task *task, struct rtfit_error *error)
{
    size_t count = task->recordings.count;
    struct recording **recordings = calloc(count, sizeof(struct recording *));
    bool ok = (recordings || FAIL_NO_MEMORY(error)) && open_all(system, task, recordings, error) &&
              evidence_gather(system, task, recordings, count, error);
    const struct workload *workload = &task->evidence.workload;

    import_close_all(recordings, count);
    if (ok && task->cpus.count > 0 && workload->interval_ns > system->period_ns)
        log_warning("the samples of %s are %s apart, longer than the period, so its budget is "
                    "larger than it need be; sample every %s",
                    task->name, format_duration(workload->interval_ns).text,
                    format_duration(system->period_ns / 10).text);
    return ok;
}

bool system_load(const char *path, struct system *system, struct rtfit_error *error)
{
    bool ok = system_read(path, system, error);

    for (size_t i = 0; ok && i < system->tasks.count; i++) {
        log_steps("Reading recordings", i, system->tasks.count);
        ok = load_task(system, &system->tasks.items[i], error);
    }
    log_steps("Reading recordings", 1, 1);
    return ok;
}
