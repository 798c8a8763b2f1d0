/* The SQLite side of a recording, for the files of this folder alone. */
#ifndef RECORDING_DATABASE_H
#define RECORDING_DATABASE_H

#include <sqlite3.h>

#include "base/array.h"
#include "recording/recording.h"

struct property {
    char *key;
    char *value;
};

struct prepared {
    const char *sql;
    sqlite3_stmt *statement;
};

struct recording {
    sqlite3 *db;
    char *name;
    ARRAY_OF(struct property) properties;
    ARRAY_OF(struct run_info) runs;
    ARRAY_OF(struct prepared) prepared;
    /* The id of the run being written, or 0. */
    uint64_t open_run;
    /* How many allocation events that run has. */
    uint64_t open_run_allocations;
    uint64_t samples_written;
    /* The work that the statement being read has done, and may do (untrusted.c). */
    uint64_t ticks;
    uint64_t most_ticks;
    uint64_t file_bytes;
    /* The last failure was for want of the right to write. */
    bool could_not_write;
};

/* Fills `error` from the database's last failure and returns false. */
bool database_failed(struct recording *recording, struct rtfit_error *error);
/* Says that the file is damaged, and how, and returns false. */
bool database_damaged(struct recording *recording, const char *how, struct rtfit_error *error);
bool database_execute(struct recording *recording, const char *sql, struct rtfit_error *error);
/* The file was written before that table existed. */
bool database_lacks_table(struct recording *recording, const char *table);

/* The statement for `sql`, a string constant, ready to bind. The recording owns it. */
sqlite3_stmt *database_statement(struct recording *recording, const char *sql,
                                 struct rtfit_error *error);
/* database_statement, with its first `count` parameters bound. NOT_RECORDED binds NULL. */
sqlite3_stmt *database_bound(struct recording *recording, const char *sql, const uint64_t *values,
                             size_t count, struct rtfit_error *error);
/* Runs a statement that returns no rows. A NULL statement is a failure already described. */
bool database_write(struct recording *recording, sqlite3_stmt *statement,
                    struct rtfit_error *error);

typedef bool database_row_reader(sqlite3_stmt *row, void *context, struct rtfit_error *error);

/* Hands each row to `read_row`, until one fails. Takes a NULL statement as database_write does. */
bool database_read(struct recording *recording, sqlite3_stmt *statement,
                   database_row_reader *read_row, void *context, struct rtfit_error *error);

/* NOT_RECORDED for NULL, and for text that is no number. */
uint64_t database_number(sqlite3_stmt *row, int column);
/* "" for NULL. It lives until the next row. */
const char *database_text(sqlite3_stmt *row, int column);

#endif
