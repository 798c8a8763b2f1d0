#include "recording/database.h"

#include "base/units.h"
#include "recording/untrusted.h"

bool database_damaged(struct recording *recording, const char *how, struct rtfit_error *error)
{
    return FAIL(error, "%s is truncated or damaged (%s); copy it again, or record again",
                recording->name, how);
}

bool database_failed(struct recording *recording, struct rtfit_error *error)
{
    int code = sqlite3_errcode(recording->db) & 0xff;
    const char *message = sqlite3_errmsg(recording->db);

    recording->could_not_write =
        code == SQLITE_READONLY || code == SQLITE_CANTOPEN || code == SQLITE_IOERR;
    if (code == SQLITE_INTERRUPT)
        return database_damaged(recording, "it has more rows than it has room for", error);
    if (code == SQLITE_TOOBIG)
        return FAIL(error, "%s: a value is larger than the limit of %s", recording->name,
                    format_bytes(MAX_VALUE_BYTES).text);
    /* Our statements are fixed, so a plain error means that a table or column is missing. */
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR)
        return database_damaged(recording, message, error);
    if (code == SQLITE_FULL)
        return FAIL(error, "%s: the disk is full; free some space", recording->name);
    if (code == SQLITE_CANTOPEN || code == SQLITE_IOERR)
        error_set(error, sqlite3_system_errno(recording->db), "%s: %s", recording->name, message);
    else
        error_set(error, 0, "%s: %s", recording->name, message);
    return false;
}

bool database_execute(struct recording *recording, const char *sql, struct rtfit_error *error)
{
    return sqlite3_exec(recording->db, sql, NULL, NULL, NULL) == SQLITE_OK ||
           database_failed(recording, error);
}

bool database_lacks_table(struct recording *recording, const char *table)
{
    return sqlite3_table_column_metadata(recording->db, NULL, table, NULL, NULL, NULL, NULL, NULL,
                                         NULL) == SQLITE_ERROR;
}

sqlite3_stmt *database_statement(struct recording *recording, const char *sql,
                                 struct rtfit_error *error)
{
    struct prepared fresh = {.sql = sql};

    for (size_t i = 0; i < recording->prepared.count; i++) {
        if (recording->prepared.items[i].sql == sql)
            return recording->prepared.items[i].statement;
    }
    if (sqlite3_prepare_v2(recording->db, sql, -1, &fresh.statement, NULL) != SQLITE_OK) {
        database_failed(recording, error);
        return NULL;
    }
    if (!ARRAY_PUSH(&recording->prepared, fresh, error)) {
        sqlite3_finalize(fresh.statement);
        return NULL;
    }
    return fresh.statement;
}

sqlite3_stmt *database_bound(struct recording *recording, const char *sql, const uint64_t *values,
                             size_t count, struct rtfit_error *error)
{
    sqlite3_stmt *statement = database_statement(recording, sql, error);

    for (size_t i = 0; statement && i < count; i++) {
        if (values[i] == NOT_RECORDED)
            sqlite3_bind_null(statement, (int)i + 1);
        else
            sqlite3_bind_int64(statement, (int)i + 1, (sqlite3_int64)values[i]);
    }
    return statement;
}

bool database_write(struct recording *recording, sqlite3_stmt *statement, struct rtfit_error *error)
{
    if (!statement)
        return false;
    bool ok = sqlite3_step(statement) == SQLITE_DONE || database_failed(recording, error);

    sqlite3_reset(statement);
    return ok;
}

bool database_read(struct recording *recording, sqlite3_stmt *statement,
                   database_row_reader *read_row, void *context, struct rtfit_error *error)
{
    uint64_t outer_ticks = recording->ticks;
    bool ok = statement != NULL;

    recording->ticks = 0;
    while (ok) {
        int step = sqlite3_step(statement);

        if (step == SQLITE_DONE)
            break;
        if (step == SQLITE_ROW)
            ok = read_row(statement, context, error);
        else
            ok = database_failed(recording, error);
    }
    recording->ticks = outer_ticks;
    sqlite3_reset(statement);
    return ok;
}

uint64_t database_number(sqlite3_stmt *row, int column)
{
    uint64_t value = (uint64_t)sqlite3_column_int64(row, column);

    return value == 0 && sqlite3_column_type(row, column) != SQLITE_INTEGER ? NOT_RECORDED : value;
}

const char *database_text(sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);

    return text ? text : "";
}
