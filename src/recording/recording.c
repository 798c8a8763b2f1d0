/* Opening, closing and the runs of a recording. */
#include "recording/recording.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/units.h"
#include "recording/database.h"
#include "recording/leftover.h"
#include "recording/properties.h"
#include "recording/schema.h"
#include "recording/untrusted.h"

#define BUSY_TIMEOUT_MS 30000

const char *evidence_name(enum evidence evidence)
{
    static const char *const names[] = {"measured", "modelled", "proxy", "not recorded"};

    return names[evidence];
}

static bool connect(const char *path, const char *name, struct recording **connected,
                    struct rtfit_error *error)
{
    struct recording *recording = calloc(1, sizeof(*recording));
    char *plain_path = NULL;

    *connected = recording;
    if (!recording)
        return FAIL_NO_MEMORY(error);
    recording->name = strdup(name);
    /* With "./" before it, SQLite takes no name for a URI or for ":memory:". */
    if (!recording->name ||
        asprintf(&plain_path, "%s%s", *path && *path != '/' ? "./" : "", path) < 0)
        return FAIL_NO_MEMORY(error);
    /* Readers ask for write access too, where they have it, to undo a killed writer's last run. */
    int code = sqlite3_open_v2(plain_path, &recording->db,
                               SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);

    free(plain_path);
    if (code != SQLITE_OK)
        return database_failed(recording, error);
    sqlite3_busy_timeout(recording->db, BUSY_TIMEOUT_MS);
    untrusted_restrict(recording);
    return true;
}

static bool close_if_failed(bool ok, struct recording **recording)
{
    if (!ok) {
        recording_close(*recording);
        *recording = NULL;
    }
    return ok;
}

static bool write_schema(struct recording *recording, struct rtfit_error *error)
{
    char header[128];

    snprintf(header, sizeof(header), "BEGIN; PRAGMA application_id = %d; PRAGMA user_version = %d",
             RECORDING_APPLICATION_ID, RECORDING_FORMAT_VERSION);
    return database_execute(recording, header, error) &&
           database_execute(recording, recording_schema, error) &&
           database_execute(recording, "COMMIT", error);
}

bool recording_create(const char *path, const char *name, struct recording **recording,
                      struct rtfit_error *error)
{
    *recording = NULL;
    if (path) {
        int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

        if (fd < 0)
            return FAIL_ERRNO(error, "cannot create %s", path);
        close(fd);
    }
    bool ok = connect(path ? path : "", name, recording, error) && write_schema(*recording, error);

    if (!ok && path)
        unlink(path);
    return close_if_failed(ok, recording);
}

static bool read_header(sqlite3_stmt *row, void *context, struct rtfit_error *error)
{
    struct recording *recording = context;
    uint64_t version = database_number(row, 1);
    struct stat file;

    if (database_number(row, 0) != RECORDING_APPLICATION_ID)
        return FAIL(error, "%s is an SQLite file, but not an rtfit recording", recording->name);
    if (version > RECORDING_FORMAT_VERSION)
        return FAIL(error,
                    "%s has format version %" PRIu64 " and this rtfit reads up to %d; "
                    "use a newer rtfit",
                    recording->name, version, RECORDING_FORMAT_VERSION);
    /* SQLite reads zeros for the missing end of a last page. */
    if (stat(recording->name, &file) == 0 && (uint64_t)file.st_size < database_number(row, 2))
        return database_damaged(recording, "its end is missing", error);
    return true;
}

static bool check_room_for_run(const struct recording *recording, struct rtfit_error *error)
{
    return recording->runs.count < MAX_RUNS ||
           FAIL(error, "%s: a recording can have %s runs at most", recording->name,
                format_count(MAX_RUNS).text);
}

static bool read_run(sqlite3_stmt *row, void *context, struct rtfit_error *error)
{
    struct recording *recording = context;
    struct run_info run = {
        .id = database_number(row, 0),
        .wall_ns = database_number(row, 1),
        .cpu_ns = database_number(row, 2),
        .preempted_ns = database_number(row, 3),
        .reads = database_number(row, 4),
        .writes = database_number(row, 5),
        .flags = database_number(row, 6),
    };

    return check_room_for_run(recording, error) && ARRAY_PUSH(&recording->runs, run, error);
}

static bool load(struct recording *recording, struct rtfit_error *error)
{
    static const char header[] =
        "SELECT application_id, user_version, page_count * page_size FROM pragma_application_id,"
        " pragma_user_version, pragma_page_count, pragma_page_size";
    static const char runs[] =
        "SELECT id, wall_ns, cpu_ns, preempted_ns, reads, writes, flags FROM runs ORDER BY id";

    return untrusted_check(recording, error) &&
           database_read(recording, database_statement(recording, header, error), read_header,
                         recording, error) &&
           untrusted_check_samples(recording, error) && properties_load(recording, error) &&
           database_read(recording, database_statement(recording, runs, error), read_run, recording,
                         error);
}

/* A pipe is not looked into, because what is read from it is gone. */
bool recording_recognise(const char *path)
{
    char start[sizeof(RECORDING_MAGIC)];
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           file_read_line(start, sizeof(start), "%s", path) && strcmp(start, RECORDING_MAGIC) == 0;
}

static bool open_copy(const char *path, struct recording **recording, struct rtfit_error *error)
{
    struct path copy;
    bool ok = leftover_copy(path, &copy, error);

    if (!ok) {
        error_prefix(error, "%s has an unfinished run to undo, and cannot be written", path);
        error_append(error, "; set TMPDIR to a folder with room for a copy");
    }
    ok = ok && connect(copy.text, path, recording, error) && load(*recording, error);
    leftover_remove_copy(&copy);
    return close_if_failed(ok, recording);
}

bool recording_open(const char *path, struct recording **recording, struct rtfit_error *error)
{
    *recording = NULL;
    if (!leftover_check(path, error))
        return false;
    if (connect(path, path, recording, error) && load(*recording, error))
        return true;
    bool needs_copy = *recording && (*recording)->could_not_write && leftover_exists(path);

    close_if_failed(false, recording);
    return needs_copy && open_copy(path, recording, error);
}

void recording_close(struct recording *recording)
{
    if (!recording)
        return;
    for (size_t i = 0; i < recording->prepared.count; i++)
        sqlite3_finalize(recording->prepared.items[i].statement);
    sqlite3_close(recording->db);
    properties_free(recording);
    free(recording->prepared.items);
    free(recording->runs.items);
    free(recording->name);
    free(recording);
}

const char *recording_name(const struct recording *recording)
{
    return recording->name;
}

bool recording_begin_run(struct recording *recording, struct rtfit_error *error)
{
    if (!check_room_for_run(recording, error) ||
        !ARRAY_RESERVE(&recording->runs, recording->runs.count + 1, error) ||
        !database_execute(recording, "BEGIN IMMEDIATE", error))
        return false;
    recording->open_run = recording->runs.count + 1;
    recording->open_run_allocations = 0;
    return true;
}

bool recording_commit_run(struct recording *recording, const struct run_info *run,
                          struct rtfit_error *error)
{
    static const char sql[] = "INSERT INTO runs SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7,"
                              " coalesce(sum(samples), 0) FROM sample_blocks WHERE run = ?1";
    struct run_info stored = *run;

    stored.id = recording->open_run;
    const uint64_t row[] = {stored.id,  run->wall_ns, run->cpu_ns, run->preempted_ns,
                            run->reads, run->writes,  run->flags};

    if (!database_write(recording, database_bound(recording, sql, row, COUNT_OF(row), error),
                        error) ||
        !database_execute(recording, "COMMIT", error))
        return false;
    recording->open_run = 0;
    return ARRAY_PUSH(&recording->runs, stored, error);
}

void recording_abandon_run(struct recording *recording)
{
    if (recording->open_run)
        sqlite3_exec(recording->db, "ROLLBACK", NULL, NULL, NULL);
    recording->open_run = 0;
}

bool recording_flag_run(struct recording *recording, uint64_t run_id, uint64_t flags,
                        struct rtfit_error *error)
{
    static const char sql[] = "UPDATE runs SET flags = flags | ?2 WHERE id = ?1";
    const uint64_t row[] = {run_id, flags};

    recording->runs.items[run_id - 1].flags |= flags;
    return database_write(recording, database_bound(recording, sql, row, COUNT_OF(row), error),
                          error);
}

size_t recording_run_count(const struct recording *recording)
{
    return recording->runs.count;
}

const struct run_info *recording_run(const struct recording *recording, size_t index)
{
    return &recording->runs.items[index];
}
