#include "recording/memory.h"

#include <string.h>

#include "recording/database.h"

static const char *const api_names[] = {
    [API_CUDA] = "cuda",       [API_OPENCL] = "opencl", [API_VULKAN] = "vulkan",
    [API_MALLOC] = "malloc",   [API_CUSTOM] = "custom", [API_RMM] = "rmm",
    [API_PYTORCH] = "pytorch",
};

static const char *const kind_names[] = {
    [MEMORY_DEVICE] = "device",
    [MEMORY_PINNED] = "pinned",
    [MEMORY_MANAGED] = "managed",
    [MEMORY_REGISTERED] = "registered",
    [MEMORY_STREAM_ORDERED] = "stream-ordered",
    [MEMORY_VIRTUAL] = "virtual",
    [MEMORY_IMAGE] = "image",
    [MEMORY_SVM] = "svm",
    [MEMORY_CONTEXT] = "context",
    [MEMORY_MODULE] = "module",
    [MEMORY_HEAP] = "heap",
};

/* One of the recording_each calls in progress. */
struct visit {
    struct recording *recording;
    allocation_visitor *allocation;
    host_memory_visitor *host_memory;
    gap_visitor *gap;
    void *context;
};

const char *allocation_api_name(enum allocation_api api)
{
    return api > 0 && api < COUNT_OF(api_names) ? api_names[api] : "unknown";
}

const char *memory_kind_name(enum memory_kind kind)
{
    return kind > 0 && kind < COUNT_OF(kind_names) ? kind_names[kind] : "unknown";
}

bool recording_add_allocation(struct recording *recording, const struct allocation_event *event,
                              struct rtfit_error *error)
{
    /* A handle may be all ones, which binds as NULL. */
    static const char sql[] = "INSERT INTO allocations VALUES (?, ?, ?, ?, ?, ?, ?, ?,"
                              " coalesce(?, -1), coalesce(?, -1), coalesce(?, -1),"
                              " coalesce(?, -1), ?, ?)";
    const uint64_t row[] = {
        recording->open_run, recording->open_run_allocations++,
        event->time_ns,      event->process,
        event->thread,       event->action,
        event->api,          event->kind,
        event->device,       event->stream,
        event->address,      event->bytes,
        event->site,         event->observed_reserved_bytes,
    };

    return database_write(recording, database_bound(recording, sql, row, COUNT_OF(row), error),
                          error);
}

bool recording_add_host_memory(struct recording *recording, const struct host_memory *sample,
                               struct rtfit_error *error)
{
    static const char sql[] = "INSERT INTO host_memory VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";
    const uint64_t row[] = {
        recording->open_run,   sample->time_ns,       sample->heap_bytes,
        sample->stack_bytes,   sample->library_bytes, sample->shared_bytes,
        sample->dma_buf_bytes, sample->other_bytes,   sample->traced_bytes,
    };

    return database_write(recording, database_bound(recording, sql, row, COUNT_OF(row), error),
                          error);
}

bool recording_add_gap(struct recording *recording, const struct memory_gap *gap,
                       struct rtfit_error *error)
{
    const uint64_t row[] = {recording->open_run, gap->lost_events};
    sqlite3_stmt *statement =
        database_bound(recording, "INSERT INTO gaps VALUES (?, ?, ?)", row, COUNT_OF(row), error);

    if (statement)
        sqlite3_bind_text(statement, 3, gap->reason, -1, SQLITE_STATIC);
    return database_write(recording, statement, error);
}

static sqlite3_stmt *with_stack(struct recording *recording, const char *sql, const char *stack,
                                struct rtfit_error *error)
{
    sqlite3_stmt *statement = database_statement(recording, sql, error);

    if (statement)
        sqlite3_bind_text(statement, 1, stack, -1, SQLITE_STATIC);
    return statement;
}

static bool read_site_id(sqlite3_stmt *row, void *context, struct rtfit_error *error)
{
    (void)error;
    *(uint64_t *)context = database_number(row, 0);
    return true;
}

bool recording_add_site(struct recording *recording, const char *stack, uint64_t *site,
                        struct rtfit_error *error)
{
    static const char insert[] = "INSERT OR IGNORE INTO sites (stack) VALUES (?)";
    static const char select[] = "SELECT id FROM sites WHERE stack = ?";

    return database_write(recording, with_stack(recording, insert, stack, error), error) &&
           database_read(recording, with_stack(recording, select, stack, error), read_site_id, site,
                         error);
}

static bool read_allocation(sqlite3_stmt *row, void *context, struct rtfit_error *error)
{
    const struct visit *visit = context;
    struct allocation_event event = {
        .time_ns = database_number(row, 0),
        .process = database_number(row, 1),
        .thread = database_number(row, 2),
        .action = (enum allocation_action)sqlite3_column_int(row, 3),
        .api = (enum allocation_api)sqlite3_column_int(row, 4),
        .kind = (enum memory_kind)sqlite3_column_int(row, 5),
        .device = database_number(row, 6),
        .stream = database_number(row, 7),
        .address = database_number(row, 8),
        .bytes = database_number(row, 9),
        .site = database_number(row, 10),
        .observed_reserved_bytes = database_number(row, 11),
    };

    return visit->allocation(&event, visit->context, error);
}

static bool read_host_memory(sqlite3_stmt *row, void *context, struct rtfit_error *error)
{
    const struct visit *visit = context;
    struct host_memory sample = {
        .time_ns = database_number(row, 0),
        .heap_bytes = database_number(row, 1),
        .stack_bytes = database_number(row, 2),
        .library_bytes = database_number(row, 3),
        .shared_bytes = database_number(row, 4),
        .dma_buf_bytes = database_number(row, 5),
        .other_bytes = database_number(row, 6),
        .traced_bytes = database_number(row, 7),
    };

    return visit->host_memory(&sample, visit->context, error);
}

static bool read_gap(sqlite3_stmt *row, void *context, struct rtfit_error *error)
{
    const struct visit *visit = context;
    struct memory_gap gap = {database_number(row, 0), database_text(row, 1)};

    return visit->gap(&gap, visit->context, error);
}

static bool visit_run(struct visit visit, uint64_t run_id, const char *sql,
                      database_row_reader *read_row, struct rtfit_error *error)
{
    return database_read(visit.recording, database_bound(visit.recording, sql, &run_id, 1, error),
                         read_row, &visit, error);
}

bool recording_each_allocation(struct recording *recording, uint64_t run_id,
                               allocation_visitor *visit, void *context, struct rtfit_error *error)
{
    static const char sql[] =
        "SELECT time_ns, process, thread, action, api, kind, device, stream, address, bytes, site,"
        " observed_reserved_bytes FROM allocations WHERE run = ? ORDER BY sequence";

    return visit_run((struct visit){recording, .allocation = visit, .context = context}, run_id,
                     sql, read_allocation, error);
}

bool recording_each_host_memory(struct recording *recording, uint64_t run_id,
                                host_memory_visitor *visit, void *context,
                                struct rtfit_error *error)
{
    static const char sql[] =
        "SELECT time_ns, heap_bytes, stack_bytes, library_bytes, shared_bytes, dma_buf_bytes,"
        " other_bytes, traced_bytes FROM host_memory WHERE run = ? ORDER BY rowid";

    return visit_run((struct visit){recording, .host_memory = visit, .context = context}, run_id,
                     sql, read_host_memory, error);
}

bool recording_each_gap(struct recording *recording, uint64_t run_id, gap_visitor *visit,
                        void *context, struct rtfit_error *error)
{
    static const char sql[] = "SELECT lost_events, reason FROM gaps WHERE run = ? ORDER BY rowid";

    return visit_run((struct visit){recording, .gap = visit, .context = context}, run_id, sql,
                     read_gap, error);
}

static bool read_stack(sqlite3_stmt *row, void *context, struct rtfit_error *error)
{
    char **stack = context;

    if (!*stack)
        *stack = strdup(database_text(row, 0));
    return *stack || FAIL_NO_MEMORY(error);
}

bool recording_site(struct recording *recording, uint64_t site, char **stack,
                    struct rtfit_error *error)
{
    static const char sql[] = "SELECT stack FROM sites WHERE id = ?";

    *stack = NULL;
    return database_read(recording, database_bound(recording, sql, &site, 1, error), read_stack,
                         stack, error);
}
