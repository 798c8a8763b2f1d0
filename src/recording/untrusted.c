#include "recording/untrusted.h"

#include <sys/stat.h>

#include "base/units.h"
#include "recording/database.h"

/*
 * A sound file costs a statement about one of SQLite's steps for each byte. One whose trees share
 * their pages has rows without end.
 */
#define STEPS_PER_BYTE 16
#define STEPS_PER_TICK 10000
#define SPARE_TICKS 100

void untrusted_restrict(struct recording *recording)
{
    sqlite3_db_config(recording->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(recording->db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(recording->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_drop_modules(recording->db, NULL);
    sqlite3_limit(recording->db, SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES);
}

static uint64_t ticks_allowed(struct recording *recording)
{
    struct stat file;

    if (stat(recording->name, &file) == 0)
        recording->file_bytes = max_u64(recording->file_bytes, (uint64_t)file.st_size);
    return SPARE_TICKS + recording->file_bytes / STEPS_PER_TICK * STEPS_PER_BYTE;
}

/* The file is measured again before giving up, since a writer may have added to it. */
static int tick(void *context)
{
    struct recording *recording = context;

    return ++recording->ticks > recording->most_ticks &&
           recording->ticks > (recording->most_ticks = ticks_allowed(recording));
}

static bool refuse_table(sqlite3_stmt *row, void *recording, struct rtfit_error *error)
{
    return FAIL(error,
                "%s has a table '%.40s' whose rows are computed, and rtfit runs nothing from a "
                "file; drop the table, or record again",
                recording_name(recording), database_text(row, 0));
}

bool untrusted_check(struct recording *recording, struct rtfit_error *error)
{
    /* A table of such a name would answer in the pragma's place. */
    static const char impostors[] = "SELECT name FROM sqlite_master WHERE name LIKE 'pragma%'";
    static const char generated[] =
        "SELECT t.name FROM sqlite_master t, pragma_table_xinfo(t.name) c"
        " WHERE t.rootpage > 0 AND c.hidden";

    recording->most_ticks = ticks_allowed(recording);
    sqlite3_progress_handler(recording->db, STEPS_PER_TICK, tick, recording);
    return database_execute(recording, "PRAGMA query_only = ON; PRAGMA cell_size_check = ON",
                            error) &&
           database_read(recording, database_statement(recording, impostors, error), refuse_table,
                         recording, error) &&
           database_read(recording, database_statement(recording, generated, error), refuse_table,
                         recording, error);
}

static bool check_sample_count(sqlite3_stmt *row, void *recording, struct rtfit_error *error)
{
    return sqlite3_column_double(row, 0) <= MAX_SAMPLES ||
           FAIL(error,
                "%s has more than the limit of %s samples; record fewer runs, or with a longer "
                "--interval",
                recording_name(recording), format_count(MAX_SAMPLES).text);
}

bool untrusted_check_samples(struct recording *recording, struct rtfit_error *error)
{
    static const char sql[] = "SELECT total(max(CAST(samples AS INTEGER), 0)) FROM sample_blocks";

    return database_read(recording, database_statement(recording, sql, error), check_sample_count,
                         recording, error);
}
