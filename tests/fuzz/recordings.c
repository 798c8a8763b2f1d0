/* What is inside a sound SQLite file. The file's own format is SQLite's to check. */
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <zstd.h>

#include "bandwidth/workload.h"
#include "memory/footprint.h"
#include "recording/database.h"
#include "recording/tallies.h"

#define MAX_COLUMNS 32
#define MAX_ROWS 24

static const struct traffic_source source = {EVIDENCE_MEASURED, false, "r17", "r18", 64};

void fuzz_analyse(struct recording *recording)
{
    struct footprint_request request = footprint_defaults();
    struct footprint footprint = {0};
    struct workload workload = {0};
    struct tallies tallies = {0};
    struct rtfit_error error;

    workload_add(&workload, recording, &error);
    workload_release(&workload);
    recording_tally_kernels(recording, 1, &tallies, &error);
    recording_tally_buffers(recording, 1, &tallies, &error);
    tallies_keep_largest(&tallies);
    tallies_release(&tallies);
    request.recordings = &recording;
    request.recording_count = 1;
    if (recording_text(recording, "traced_apis"))
        footprint_compute(&request, &footprint, &error);
    footprint_release(&footprint);
}

/* One for all inputs, since making it costs more than reading it. It has one run of samples. */
static struct recording *the_recording(void)
{
    static struct sample items[] = {{10, 10, 5, 1}, {200, 150, 90, 30}, {255, 200, 90, 31}};
    static struct recording *recording;
    const struct samples samples = {items, COUNT_OF(items)};
    const struct run_info run = run_of_samples(&source, &samples, true);
    struct rtfit_error error = {0};

    fuzz_require(recording ||
                     (recording_create(NULL, "input", &recording, &error) &&
                      recording_set_traffic_source(recording, &source, &error) &&
                      recording_set_text(recording, "traced_apis", "cuda", &error) &&
                      recording_set_text(recording, "accelerator_event", "opencl", &error) &&
                      recording_begin_run(recording, &error) &&
                      recording_add_samples(recording, &samples, &error) &&
                      recording_commit_run(recording, &run, &error)),
                 error.message);
    return recording;
}

/* Packed here, so that the checksum is right and the numbers inside are reached. */
void fuzz_sample_block(struct fuzz_input *input)
{
    static const char sql[] = "UPDATE sample_blocks SET samples = ?, data = ?";
    static char packed[1 << 16];
    struct recording *recording = the_recording();
    uint64_t count = fuzz_take(input, 2);
    size_t size = ZSTD_compress(packed, sizeof(packed), input->text + input->taken,
                                input->size - input->taken, 1);
    struct samples samples = {0};
    struct rtfit_error error;
    sqlite3_stmt *update = database_bound(recording, sql, &count, 1, &error);

    if (ZSTD_isError(size))
        return;
    sqlite3_bind_blob64(update, 2, packed, size, SQLITE_STATIC);
    fuzz_require(database_write(recording, update, &error), error.message);
    recording_read_samples(recording, recording_run(recording, 0), &samples, &error);
    for (size_t i = 1; i < samples.count; i++)
        fuzz_require(samples.items[i].wall_ns >= samples.items[i - 1].wall_ns &&
                         samples.items[i].reads >= samples.items[i - 1].reads,
                     "times and counts never fall");
    free(samples.items);
}

/* Most bytes stand for a small number, and the rest for NULL or one of any size. */
static void write_value(struct fuzz_input *input, FILE *sql)
{
    uint64_t first = fuzz_take(input, 1);

    if (first == 0xff)
        fputs("NULL", sql);
    else if (first == 0xfe)
        fprintf(sql, "%lld", (long long)fuzz_take(input, 8));
    else if (first >= 0xc0)
        fprintf(sql, "1 << %d", (int)first - 0xc0 + 2);
    else
        fprintf(sql, "%d", (int)first);
}

static int count_columns(struct recording *recording, const char *table)
{
    sqlite3_stmt *select = NULL;
    char sql[64];

    snprintf(sql, sizeof(sql), "SELECT * FROM %s", table);
    sqlite3_prepare_v2(recording->db, sql, -1, &select, NULL);
    int count = sqlite3_column_count(select);

    sqlite3_finalize(select);
    fuzz_require(count > 0, "the table exists");
    return count;
}

/* The input is rows: a table's number, and a value for each column but the first, the run. */
void fuzz_tables(struct fuzz_input *input)
{
    static const char *const tables[] = {"allocations", "jobs",         "commands",   "host_memory",
                                         "gaps",        "gpu_launches", "gpu_buffers"};
    struct recording *recording = the_recording();

    sqlite3_exec(recording->db, "BEGIN", NULL, NULL, NULL);
    for (int row = 0; row < MAX_ROWS && input->taken < input->size; row++) {
        const char *table = tables[fuzz_take(input, 1) % COUNT_OF(tables)];
        char text[64 + MAX_COLUMNS * 24];
        FILE *sql = fmemopen(text, sizeof(text), "w");

        fuzz_require(sql != NULL, "there is memory");
        fprintf(sql, "INSERT INTO %s VALUES (1", table);
        for (int left = count_columns(recording, table) - 1; left > 0; left--) {
            fputc(',', sql);
            write_value(input, sql);
        }
        fputc(')', sql);
        fclose(sql);
        sqlite3_exec(recording->db, text, NULL, NULL, NULL);
    }
    fuzz_analyse(recording);
    sqlite3_exec(recording->db, "ROLLBACK", NULL, NULL, NULL);
}
