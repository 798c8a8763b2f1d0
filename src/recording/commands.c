#include "recording/commands.h"

#include <stdlib.h>
#include <string.h>

#include "recording/database.h"
#include "recording/gpu.h"

/* A run's commands cannot move more, so no sum of their bytes overflows. */
#define MAX_RUN_BYTES (UINT64_C(1) << 60)

struct command_reader {
    struct recording *recording;
    const struct run_info *run;
    struct commands *commands;
    uint64_t bytes;
};

enum evidence evidence_of_commands(const char *event)
{
    if (event && strcmp(event, OPENCL_EVENT) == 0)
        return EVIDENCE_MODELLED;
    return event && *event ? EVIDENCE_PROXY : EVIDENCE_NONE;
}

enum evidence recording_command_evidence(const struct recording *recording)
{
    return evidence_of_commands(recording_text(recording, PROPERTY_ACCELERATOR_EVENT));
}

bool source_is_of_commands(const struct traffic_source *source)
{
    return strcmp(source->read_event, GPU_READ_EVENT) == 0 ||
           strcmp(source->read_event, OPENCL_READ_EVENT) == 0;
}

const char *recording_command_caveat_key(const struct recording *recording)
{
    struct traffic_source source = recording_traffic_source(recording);

    return source_is_of_commands(&source) ? "caveat" : PROPERTY_ACCELERATOR_CAVEAT;
}

void command_fit(struct accelerator_command *command, uint64_t wall_ns)
{
    command->start_ns = min_u64(command->start_ns, wall_ns - 1);
    command->queued_ns = min_u64(command->queued_ns, command->start_ns);
    command->end_ns = min_u64(max_u64(command->end_ns, command->start_ns + 1), wall_ns);
}

bool recording_add_command(struct recording *recording, const struct accelerator_command *command,
                           const char *name, struct rtfit_error *error)
{
    static const char sql[] = "INSERT INTO commands VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    const uint64_t row[] = {recording->open_run, command->process,    command->queue,
                            command->size,       command->queued_ns,  command->start_ns,
                            command->end_ns,     command->read_bytes, command->written_bytes};
    sqlite3_stmt *statement = database_bound(recording, sql, row, COUNT_OF(row), error);

    if (statement)
        sqlite3_bind_text(statement, COUNT_OF(row) + 1, name, -1, SQLITE_STATIC);
    return database_write(recording, statement, error);
}

static bool read_command(sqlite3_stmt *row, void *context, struct rtfit_error *error)
{
    struct command_reader *reader = context;
    struct accelerator_command command = {
        .process = database_number(row, 0),
        .queue = database_number(row, 1),
        .size = database_number(row, 2),
        .queued_ns = database_number(row, 3),
        .start_ns = database_number(row, 4),
        .end_ns = database_number(row, 5),
        .read_bytes = database_number(row, 6),
        .written_bytes = database_number(row, 7),
        .name_hash = command_name_hash(database_text(row, 8)),
    };

    if (command.queued_ns > command.start_ns || command.start_ns >= command.end_ns ||
        command.end_ns > min_u64(reader->run->wall_ns, INT64_MAX))
        return database_damaged(reader->recording, "a command does not lie within its run", error);
    reader->bytes +=
        min_u64(command.read_bytes, MAX_RUN_BYTES) + min_u64(command.written_bytes, MAX_RUN_BYTES);
    if (reader->bytes >= MAX_RUN_BYTES)
        return database_damaged(reader->recording, "a command's traffic is impossible", error);
    return ARRAY_PUSH(reader->commands, command, error);
}

bool recording_read_commands(struct recording *recording, const struct run_info *run,
                             struct commands *commands, struct rtfit_error *error)
{
    static const char sql[] =
        "SELECT process, queue, size, queued_ns, start_ns, end_ns, read_bytes, written_bytes, name"
        " FROM commands WHERE run = ? ORDER BY start_ns, end_ns";
    struct command_reader reader = {recording, run, commands};

    return database_lacks_table(recording, "commands") ||
           database_read(recording, database_bound(recording, sql, &run->id, 1, error),
                         read_command, &reader, error);
}

static int by_start(const void *left, const void *right)
{
    const struct accelerator_command *a = left;
    const struct accelerator_command *b = right;

    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

void commands_sort(struct commands *commands)
{
    if (commands->count > 1)
        qsort(commands->items, commands->count, sizeof(*commands->items), by_start);
}

bool commands_between(const struct commands *run, uint64_t start_ns, uint64_t end_ns,
                      struct commands *part, struct rtfit_error *error)
{
    for (size_t i = 0; i < run->count; i++) {
        struct accelerator_command command = run->items[i];

        if (command.end_ns <= start_ns)
            part->before = command;
        if (command.end_ns <= start_ns || command.queued_ns >= end_ns)
            continue;
        command.queued_ns = excess_u64(command.queued_ns, start_ns);
        command.start_ns = excess_u64(command.start_ns, start_ns);
        command.end_ns -= start_ns;
        if (!ARRAY_PUSH(part, command, error))
            return false;
    }
    return true;
}

/* Commands that overlap share a sample. */
bool commands_to_samples(const struct commands *commands, uint64_t wall_ns, uint64_t event_bytes,
                         struct samples *samples, struct rtfit_error *error)
{
    struct sample total = {0};

    for (size_t i = 0; i < commands->count; i++) {
        const struct accelerator_command *command = &commands->items[i];

        if (command->start_ns < total.wall_ns) {
            samples->count--;
        } else if (command->start_ns > total.wall_ns) {
            total.wall_ns = command->start_ns;
            if (!ARRAY_PUSH(samples, total, error))
                return false;
        }
        total.wall_ns = max_u64(total.wall_ns, command->end_ns);
        total.reads += divide_up(command->read_bytes, event_bytes);
        total.writes += divide_up(command->written_bytes, event_bytes);
        if (!ARRAY_PUSH(samples, total, error))
            return false;
    }
    if (total.wall_ns >= wall_ns && samples->count > 0)
        return true;
    total.wall_ns = wall_ns;
    return ARRAY_PUSH(samples, total, error);
}
