#include "recording/tallies.h"

#include <stdlib.h>
#include <string.h>

#include "recording/commands.h"
#include "recording/database.h"

/* CUDA's launches have a table of their own, which also has those that were not counted. */
static bool has_opencl_commands(struct recording *recording)
{
    return recording_command_evidence(recording) == EVIDENCE_MODELLED;
}

static bool read_tally(sqlite3_stmt *row, void *context, struct rtfit_error *error)
{
    struct tallies *tallies = context;
    struct tally tally = {
        .name = strdup(database_text(row, 0)),
        .buffer = database_number(row, 1),
        .size_bytes = database_number(row, 2),
        .launches = database_number(row, 3),
        .busy_ns = database_number(row, 4),
        .uncounted_launches = database_number(row, 5),
        .read_bytes = database_number(row, 6),
        .written_bytes = database_number(row, 7),
        .evidence = EVIDENCE_PROXY,
    };

    if ((tally.name || FAIL_NO_MEMORY(error)) && ARRAY_PUSH(tallies, tally, error))
        return true;
    free(tally.name);
    return false;
}

static bool read_tallies(struct recording *recording, const char *sql, uint64_t run_id,
                         struct tallies *tallies, struct rtfit_error *error)
{
    return database_read(recording, database_bound(recording, sql, &run_id, 1, error), read_tally,
                         tallies, error);
}

/* The GPU's traffic is its sectors, of 32 bytes each. */

bool recording_tally_kernels(struct recording *recording, uint64_t run_id, struct tallies *tallies,
                             struct rtfit_error *error)
{
    static const char sql[] =
        "SELECT kernel, 0, 0, count(*), sum(end_ns - start_ns),"
        " sum(uncounted != '' OR read_sectors IS NULL), 32 * sum(read_sectors),"
        " 32 * sum(written_sectors) FROM gpu_launches WHERE run = ? GROUP BY kernel";
    static const char opencl_sql[] =
        "SELECT name, 0, 0, count(*), sum(end_ns - start_ns), 0, sum(read_bytes),"
        " sum(written_bytes) FROM commands WHERE run = ? GROUP BY name";
    bool opencl = has_opencl_commands(recording);
    size_t first = tallies->count;
    bool ok = read_tallies(recording, opencl ? opencl_sql : sql, run_id, tallies, error);

    for (size_t i = first; opencl && i < tallies->count; i++)
        tallies->items[i].evidence = EVIDENCE_MODELLED;
    return ok;
}

bool recording_tally_buffers(struct recording *recording, uint64_t run_id, struct tallies *tallies,
                             struct rtfit_error *error)
{
    static const char sql[] =
        "SELECT stack, buffer, bytes, 0, 0, 0, 32 * sum(read_sectors), 32 * sum(written_sectors)"
        " FROM gpu_buffers LEFT JOIN sites ON site = id"
        " WHERE counted IN (SELECT counted FROM gpu_launches WHERE run = ?) GROUP BY buffer";

    return read_tallies(recording, sql, run_id, tallies, error);
}

struct launch_walk {
    launch_visitor *visit;
    void *context;
};

static bool read_launch(sqlite3_stmt *row, void *context, struct rtfit_error *error)
{
    const struct launch_walk *walk = context;
    struct launch_span launch = {database_text(row, 0), database_number(row, 1),
                                 database_number(row, 2), database_number(row, 3),
                                 database_number(row, 4)};

    (void)error;
    walk->visit(&launch, walk->context);
    return true;
}

bool recording_each_launch(struct recording *recording, uint64_t run_id, launch_visitor *visit,
                           void *context, struct rtfit_error *error)
{
    static const char sql[] =
        "SELECT kernel, start_ns, end_ns, 32 * read_sectors, 32 * written_sectors"
        " FROM gpu_launches WHERE run = ? AND end_ns >= start_ns ORDER BY start_ns";
    static const char opencl_sql[] =
        "SELECT name, start_ns, end_ns, read_bytes, written_bytes FROM commands"
        " WHERE run = ? AND end_ns >= start_ns ORDER BY start_ns";
    const char *chosen = has_opencl_commands(recording) ? opencl_sql : sql;
    struct launch_walk walk = {visit, context};

    return database_read(recording, database_bound(recording, chosen, &run_id, 1, error),
                         read_launch, &walk, error);
}

uint64_t tally_bytes(const struct tally *tally)
{
    return max_recorded(tally->read_bytes, 0) + max_recorded(tally->written_bytes, 0);
}

static int by_identity(const struct tally *a, const struct tally *b)
{
    if (a->buffer != b->buffer)
        return a->buffer < b->buffer ? -1 : 1;
    return strcmp(a->name, b->name);
}

static int largest_first(const void *left, const void *right)
{
    if (tally_bytes(left) != tally_bytes(right))
        return tally_bytes(left) > tally_bytes(right) ? -1 : 1;
    return by_identity(left, right);
}

static int alike_together(const void *left, const void *right)
{
    int order = by_identity(left, right);

    return order ? order : largest_first(left, right);
}

void tallies_keep_largest(struct tallies *tallies)
{
    struct tally *items = tallies->items;
    size_t kept = 1;

    if (tallies->count == 0)
        return;
    qsort(items, tallies->count, sizeof(*items), alike_together);
    for (size_t i = 1; i < tallies->count; i++) {
        struct tally *last = &items[kept - 1];

        if (by_identity(last, &items[i]) != 0) {
            items[kept++] = items[i];
            continue;
        }
        last->uncounted_launches = max_u64(last->uncounted_launches, items[i].uncounted_launches);
        free(items[i].name);
    }
    tallies->count = kept;
    qsort(items, kept, sizeof(*items), largest_first);
}

void tallies_release(struct tallies *tallies)
{
    for (size_t i = 0; i < tallies->count; i++)
        free(tallies->items[i].name);
    free(tallies->items);
    *tallies = (struct tallies){0};
}
