/* Samples as stored: blocks of LEB128 differences, each a checksummed zstd frame. */
#include "recording/traffic.h"

#include <stdlib.h>
#include <zstd.h>

#include "base/units.h"
#include "recording/database.h"
#include "recording/untrusted.h"

#define BLOCK_SAMPLES 8192
#define MAX_NUMBER_BYTES 10
#define MAX_BLOCK_BYTES ((size_t)BLOCK_SAMPLES * 4 * MAX_NUMBER_BYTES)

struct block_writer {
    ZSTD_CCtx *compressor;
    uint8_t plain[MAX_BLOCK_BYTES];
    uint8_t packed[ZSTD_COMPRESSBOUND(MAX_BLOCK_BYTES)];
};

struct block_reader {
    struct recording *recording;
    struct samples *samples;
    struct sample last;
    const uint8_t *next;
    const uint8_t *end;
    uint8_t plain[MAX_BLOCK_BYTES];
};

static uint8_t *put_number(uint8_t *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

static size_t encode_block(const struct samples *samples, size_t first, size_t count,
                           uint8_t *plain)
{
    struct sample last = first > 0 ? samples->items[first - 1] : (struct sample){0};
    uint8_t *out = plain;

    for (size_t i = first; i < first + count; i++) {
        struct sample sample = samples->items[i];

        out = put_number(out, sample.wall_ns - last.wall_ns);
        out = put_number(out, sample.cpu_ns - last.cpu_ns);
        out = put_number(out, sample.reads - last.reads);
        out = put_number(out, sample.writes - last.writes);
        last = sample;
    }
    return (size_t)(out - plain);
}

static bool write_block(struct recording *recording, struct block_writer *writer,
                        const struct samples *samples, size_t first, struct rtfit_error *error)
{
    static const char sql[] = "INSERT INTO sample_blocks VALUES (?, ?, ?, ?)";
    size_t count = min_u64(samples->count - first, BLOCK_SAMPLES);
    size_t plain_bytes = encode_block(samples, first, count, writer->plain);
    size_t packed_bytes = ZSTD_compress2(writer->compressor, writer->packed, sizeof(writer->packed),
                                         writer->plain, plain_bytes);

    if (ZSTD_isError(packed_bytes))
        return FAIL(error, "cannot compress the samples: %s", ZSTD_getErrorName(packed_bytes));
    const uint64_t row[] = {recording->open_run, first, count};
    sqlite3_stmt *statement = database_bound(recording, sql, row, COUNT_OF(row), error);

    if (statement)
        sqlite3_bind_blob64(statement, 4, writer->packed, packed_bytes, SQLITE_STATIC);
    return database_write(recording, statement, error);
}

bool recording_add_samples(struct recording *recording, const struct samples *samples,
                           struct rtfit_error *error)
{
    if (samples->count > MAX_SAMPLES - recording->samples_written)
        return FAIL(error,
                    "%s: a recording can have %s samples at most; record fewer runs, or with a "
                    "longer --interval",
                    recording->name, format_count(MAX_SAMPLES).text);
    recording->samples_written += samples->count;
    struct block_writer *writer = malloc(sizeof(*writer));

    if (!writer)
        return FAIL_NO_MEMORY(error);
    writer->compressor = ZSTD_createCCtx();
    bool ok = writer->compressor || FAIL_NO_MEMORY(error);

    if (ok)
        ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_checksumFlag, 1);
    for (size_t first = 0; ok && first < samples->count; first += BLOCK_SAMPLES)
        ok = write_block(recording, writer, samples, first, error);
    ZSTD_freeCCtx(writer->compressor);
    free(writer);
    return ok;
}

/* Adds the block's next number to `total`, which stays in the range of SQLite's integers. */
static inline bool add_number(struct block_reader *reader, uint64_t *total)
{
    uint64_t value = 0;

    for (unsigned shift = 0; reader->next < reader->end && shift < 63; shift += 7) {
        uint8_t byte = *reader->next++;

        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            *total += value;
            return *total <= INT64_MAX;
        }
    }
    return false;
}

static bool read_block(sqlite3_stmt *row, void *context, struct rtfit_error *error)
{
    struct block_reader *reader = context;
    struct samples *samples = reader->samples;
    struct sample *last = &reader->last;
    uint64_t count = database_number(row, 1);
    const void *packed = sqlite3_column_blob(row, 2);
    size_t plain_bytes = ZSTD_decompress(reader->plain, sizeof(reader->plain), packed,
                                         (size_t)sqlite3_column_bytes(row, 2));

    if (database_number(row, 0) != samples->count || count > BLOCK_SAMPLES ||
        ZSTD_isError(plain_bytes))
        return database_damaged(reader->recording, "a block of samples is unreadable", error);
    if (!ARRAY_RESERVE(samples, samples->count + count, error))
        return false;
    reader->next = reader->plain;
    reader->end = reader->plain + plain_bytes;
    for (uint64_t i = 0; i < count; i++) {
        if (!add_number(reader, &last->wall_ns) || !add_number(reader, &last->cpu_ns) ||
            !add_number(reader, &last->reads) || !add_number(reader, &last->writes))
            return database_damaged(reader->recording, "a block of samples is cut short", error);
        samples->items[samples->count++] = *last;
    }
    return true;
}

bool recording_read_samples(struct recording *recording, const struct run_info *run,
                            struct samples *samples, struct rtfit_error *error)
{
    static const char sql[] = "SELECT first_sample, samples, data FROM sample_blocks WHERE run = ?"
                              " ORDER BY first_sample";
    struct block_reader *reader = calloc(1, sizeof(*reader));

    if (!reader)
        return FAIL_NO_MEMORY(error);
    reader->recording = recording;
    reader->samples = samples;
    bool ok = database_read(recording, database_bound(recording, sql, &run->id, 1, error),
                            read_block, reader, error);
    struct sample last = reader->last;

    free(reader);
    if (ok && (samples->count == 0 || last.wall_ns != run->wall_ns || last.reads != run->reads ||
               (run->writes != NOT_RECORDED && last.writes != run->writes)))
        return database_damaged(recording, "a run's samples do not add up to its totals", error);
    return ok;
}
