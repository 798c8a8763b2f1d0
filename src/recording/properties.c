#include "recording/properties.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "recording/database.h"
#include "recording/untrusted.h"

static const char upsert[] = "INSERT OR REPLACE INTO properties (value, key) VALUES (?1, ?2)";

static struct property *find(const struct recording *recording, const char *key)
{
    for (size_t i = 0; i < recording->properties.count; i++) {
        if (strcmp(recording->properties.items[i].key, key) == 0)
            return &recording->properties.items[i];
    }
    return NULL;
}

static bool remember(struct recording *recording, const char *key, const char *value,
                     struct rtfit_error *error)
{
    struct property *known = find(recording, key);
    struct property fresh = {strdup(key), strdup(value)};
    bool ok = (fresh.key && fresh.value) || FAIL_NO_MEMORY(error);

    if (ok && !known && ARRAY_PUSH(&recording->properties, fresh, error))
        return true;
    if (ok && known) {
        struct property old = *known;

        *known = fresh;
        fresh = old;
    }
    free(fresh.key);
    free(fresh.value);
    return ok && known;
}

static bool read_property(sqlite3_stmt *row, void *context, struct rtfit_error *error)
{
    const struct recording *recording = context;

    if (recording->properties.count == MAX_PROPERTIES)
        return FAIL(error, "%s: a recording can have %d properties at most", recording->name,
                    MAX_PROPERTIES);
    return remember(context, database_text(row, 0), database_text(row, 1), error);
}

bool properties_load(struct recording *recording, struct rtfit_error *error)
{
    static const char sql[] = "SELECT key, value FROM properties";

    return database_read(recording, database_statement(recording, sql, error), read_property,
                         recording, error);
}

void properties_free(struct recording *recording)
{
    for (size_t i = 0; i < recording->properties.count; i++) {
        free(recording->properties.items[i].key);
        free(recording->properties.items[i].value);
    }
    free(recording->properties.items);
}

/* `statement` has its value bound. */
static bool store(struct recording *recording, sqlite3_stmt *statement, const char *key,
                  const char *text, struct rtfit_error *error)
{
    if (statement)
        sqlite3_bind_text(statement, 2, key, -1, SQLITE_STATIC);
    return database_write(recording, statement, error) && remember(recording, key, text, error);
}

bool recording_set_text(struct recording *recording, const char *key, const char *value,
                        struct rtfit_error *error)
{
    sqlite3_stmt *statement = database_statement(recording, upsert, error);

    if (statement)
        sqlite3_bind_text(statement, 1, value, -1, SQLITE_STATIC);
    return store(recording, statement, key, value, error);
}

bool recording_set_number(struct recording *recording, const char *key, uint64_t value,
                          struct rtfit_error *error)
{
    char text[24];

    if (value == NOT_RECORDED)
        return true;
    snprintf(text, sizeof(text), "%" PRIu64, value);
    return store(recording, database_bound(recording, upsert, &value, 1, error), key, text, error);
}

const char *recording_text(const struct recording *recording, const char *key)
{
    const struct property *property = find(recording, key);

    return property ? property->value : NULL;
}

uint64_t recording_number(const struct recording *recording, const char *key)
{
    const char *text = recording_text(recording, key);
    struct rtfit_error ignored;
    uint64_t value;

    return text && parse_count(text, &value, &ignored) ? value : NOT_RECORDED;
}
