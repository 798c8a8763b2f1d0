#include "recording/gpu.h"

#include "recording/database.h"

bool recording_add_gpu_launch(struct recording *recording, const struct gpu_launch *launch,
                              struct rtfit_error *error)
{
    static const char sql[] =
        "INSERT INTO gpu_launches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    const struct gpu_traffic *traffic = &launch->traffic;
    const uint64_t row[] = {
        recording->open_run,    launch->sequence,    launch->process,
        launch->start_ns,       launch->end_ns,      launch->counted,
        traffic->read_sectors,  traffic->read_bytes, traffic->written_sectors,
        traffic->written_bytes,
    };
    sqlite3_stmt *statement = database_bound(recording, sql, row, COUNT_OF(row), error);

    if (statement) {
        sqlite3_bind_text(statement, COUNT_OF(row) + 1, launch->kernel, -1, SQLITE_STATIC);
        sqlite3_bind_text(statement, COUNT_OF(row) + 2, launch->uncounted, -1, SQLITE_STATIC);
    }
    return database_write(recording, statement, error);
}

bool recording_add_gpu_buffer(struct recording *recording, const struct gpu_buffer_traffic *buffer,
                              struct rtfit_error *error)
{
    static const char sql[] = "INSERT INTO gpu_buffers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";
    const struct gpu_traffic *traffic = &buffer->traffic;
    const uint64_t row[] = {
        buffer->counted,
        buffer->buffer,
        buffer->bytes,
        buffer->site,
        traffic->read_sectors,
        traffic->read_bytes,
        traffic->written_sectors,
        traffic->written_bytes,
    };
    sqlite3_stmt *statement = database_bound(recording, sql, row, COUNT_OF(row), error);

    if (statement)
        sqlite3_bind_text(statement, COUNT_OF(row) + 1, buffer->kernel, -1, SQLITE_STATIC);
    return database_write(recording, statement, error);
}
