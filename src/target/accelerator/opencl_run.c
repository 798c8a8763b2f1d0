#include "target/accelerator/opencl_run.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/map.h"
#include "base/units.h"
#include "recording/gpu.h"
#include "target/accelerator/opencl_log.h"

struct queued {
    struct opencl_entry entry;
    char *name;
    /* Its OPENCL_ENDED, or zeros. */
    struct opencl_entry ended;
};

struct log {
    struct recording *recording;
    ARRAY_OF(struct queued) commands;
    /* From a process and an id to a command. After an exec the ids start again. */
    struct map places;
};

static bool note_unmodelled(struct recording *recording, const char *reason,
                            struct rtfit_error *error)
{
    if (recording_text(recording, PROPERTY_MISSING_TRAFFIC))
        return true;
    log_warning("traffic is missing, because %s", reason);
    return recording_set_text(recording, PROPERTY_MISSING_TRAFFIC, reason, error);
}

static bool note_gap(struct recording *recording, const char *reason, struct rtfit_error *error)
{
    const char *key = recording_command_caveat_key(recording);
    const char *before = recording_text(recording, key);
    struct rtfit_error caveat;

    if (strstr(before, reason))
        return true;
    log_warning("commands may be missing: %s", reason);
    error_set(&caveat, 0, "%s; commands may be missing: %s", before, reason);
    return recording_set_text(recording, key, caveat.message, error);
}

static bool take_entry(struct log *log, const struct opencl_entry *entry, const char *text,
                       struct rtfit_error *error)
{
    struct map_key key = {entry->process, entry->id};

    if (entry->kind == OPENCL_UNMODELLED)
        return note_unmodelled(log->recording, text, error);
    if (entry->kind == OPENCL_GAP)
        return note_gap(log->recording, text, error);
    if (entry->kind == OPENCL_ENDED) {
        size_t place = map_take(&log->places, key);

        if (place < log->commands.count)
            log->commands.items[place].ended = *entry;
        return true;
    }
    if (!map_put(&log->places, key, log->commands.count, error) ||
        !ARRAY_PUSH(&log->commands, (struct queued){*entry}, error))
        return false;
    char **name = &log->commands.items[log->commands.count - 1].name;

    *name = strdup(text);
    return *name || FAIL_NO_MEMORY(error);
}

static bool read_log(const char *path, struct log *log, struct rtfit_error *error)
{
    FILE *file = fopen(path, "re");
    struct opencl_entry entry;
    char text[OPENCL_TEXT_SIZE];
    bool ok = true;
    size_t got;

    if (!file)
        return FAIL(error,
                    "the program could not write down its OpenCL commands in %s; is the "
                    "disk full? TMPDIR chooses another",
                    path);
    while (ok && (got = fread(&entry, 1, sizeof(entry), file)) > 0) {
        ok = (got == sizeof(entry) && entry.kind >= OPENCL_QUEUED && entry.kind <= OPENCL_GAP &&
              entry.text_bytes < sizeof(text) &&
              fread(text, 1, entry.text_bytes, file) == entry.text_bytes) ||
             FAIL(error, "the log of OpenCL commands is damaged; is the disk full?");
        text[ok ? entry.text_bytes : 0] = '\0';
        ok = ok && take_entry(log, &entry, text, error);
        if (feof(file) || ferror(file))
            break;
    }
    ok = ok && (!ferror(file) || FAIL_ERRNO(error, "cannot read %s", path));
    fclose(file);
    return ok;
}

/* With no times from the runtime, it ran from when it was queued until it was known to be over. */
static struct accelerator_command command_of(const struct queued *queued, uint64_t start_ns,
                                             uint64_t wall_ns)
{
    const struct opencl_entry *entry = &queued->entry;
    const struct opencl_entry *ended = &queued->ended;
    uint64_t queued_ns = excess_u64(entry->time_ns, start_ns);
    struct accelerator_command command = {entry->process,
                                          entry->queue,
                                          entry->size,
                                          queued_ns,
                                          queued_ns,
                                          ended->kind ? excess_u64(ended->time_ns, start_ns)
                                                      : wall_ns,
                                          entry->read_bytes,
                                          entry->written_bytes,
                                          command_name_hash(queued->name)};

    if (ended->kind && ended->end_ns != NOT_RECORDED) {
        command.end_ns = min_u64(queued_ns + ended->end_ns, command.end_ns);
        command.start_ns =
            max_u64(excess_u64(command.end_ns, ended->end_ns - ended->start_ns), queued_ns);
    }
    command_fit(&command, wall_ns);
    return command;
}

bool opencl_run_store(const char *log_path, uint64_t start_ns, uint64_t wall_ns,
                      struct recording *recording, struct commands *commands,
                      struct rtfit_error *error)
{
    struct log log = {recording};
    uint64_t untimed = 0;
    bool ok = read_log(log_path, &log, error) &&
              (log.commands.count > 0 ||
               FAIL(error, "no OpenCL command was seen: the program gave none, or is static or "
                           "setuid, or cleared its environment"));

    for (size_t i = 0; ok && i < log.commands.count; i++) {
        const struct queued *queued = &log.commands.items[i];
        struct accelerator_command command = command_of(queued, start_ns, wall_ns);

        untimed += !queued->ended.kind || queued->ended.end_ns == NOT_RECORDED;
        ok = recording_add_command(recording, &command, queued->name, error) &&
             ARRAY_PUSH(commands, command, error);
    }
    if (ok && untimed > 0)
        log_note("the runtime gave no times for %s OpenCL command%s, so each counts from when it "
                 "was queued until it was known to be over",
                 format_count(untimed).text, plural(untimed));
    for (size_t i = 0; i < log.commands.count; i++)
        free(log.commands.items[i].name);
    free(log.commands.items);
    free(log.places.entries);
    return ok;
}
