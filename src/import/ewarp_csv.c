/* E-WarP's profiler: rows of differences, with no header, no time and no unit. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/units.h"
#include "import/importer.h"
#include "import/traffic_file.h"

enum column {
    INDEX,
    CPU_CYCLES,
    DRAM_CYCLES,
    BUSY_CYCLES,
    READ_COUNT,
    WRITE_COUNT,
    COLUMNS,
};

#define COLUMN_NAMES "index,cpu_cycles,dram_cycles,busy_cycles,reads,writes"

struct profile {
    const struct import_options *options;
    struct traffic_source source;
    struct samples samples;
    /* The index of the last row, and the sums of the other columns. */
    uint64_t totals[COLUMNS];
};

/* The profiler prints its 32-bit counts as signed. */
static bool read_cell(const char *cell, uint64_t *value)
{
    struct rtfit_error ignored;
    bool negative = *cell == '-';

    if (!parse_count(cell + negative, value, &ignored))
        return false;
    if (negative && (*value == 0 || *value > UINT64_C(1) << 31))
        return false;
    if (negative)
        *value = (UINT64_C(1) << 32) - *value;
    return true;
}

static bool read_row(char *line, uint64_t row[COLUMNS])
{
    const char *delimiter = strpbrk(line, ";\t");
    char *cells[2 * COLUMNS];
    size_t count = text_split_cells(line, *(delimiter ? delimiter : ","), cells, COUNT_OF(cells));

    if (count < COLUMNS || count > COUNT_OF(cells))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (i < COLUMNS ? !read_cell(cells[i], &row[i]) : *cells[i] != '\0')
            return false;
    }
    return true;
}

static bool is_row(char *line)
{
    uint64_t row[COLUMNS];

    return read_row(line, row);
}

static bool recognises(const struct file_contents *contents)
{
    return traffic_file_has_line(contents->bytes, is_row);
}

static bool add_row(struct profile *profile, const uint64_t row[COLUMNS], struct rtfit_error *error)
{
    uint64_t *totals = profile->totals;
    uint64_t counts_per_event = profile->source.event_bytes / profile->options->event_bytes;

    if (profile->samples.count > 0 ? row[INDEX] != totals[INDEX] + 1 : row[INDEX] > 1)
        return FAIL(error,
                    "the index %" PRIu64 " is out of order; rows are missing, or the file "
                    "has several runs, and each needs a file of its own",
                    row[INDEX]);
    totals[INDEX] = row[INDEX];
    for (enum column column = CPU_CYCLES; column < COLUMNS; column++)
        totals[column] = min_u64(totals[column] + row[column], INT64_MAX);

    struct sample sample = {
        .wall_ns = scale_u64(totals[CPU_CYCLES], NS_PER_S, profile->options->clock_hz),
        .reads = divide_up(totals[READ_COUNT], counts_per_event),
        .writes = divide_up(totals[WRITE_COUNT], counts_per_event),
    };

    if (max_u64(max_u64(sample.wall_ns, totals[CPU_CYCLES]),
                max_u64(totals[READ_COUNT], totals[WRITE_COUNT])) >= INT64_MAX)
        return FAIL(error, "the counts are too large");
    return ARRAY_PUSH(&profile->samples, sample, error);
}

/* A header that someone added must not put the columns in another order. */
static bool is_reordered_header(const char *line)
{
    const char *cpu = strcasestr(line, "cpu");
    const char *dram = strcasestr(line, "dram");
    const char *reads = strcasestr(line, "read");
    const char *writes = strcasestr(line, "write");

    return cpu && dram && reads && writes && !(cpu < dram && dram < reads && reads < writes);
}

static bool read_line(struct profile *profile, char *line, struct rtfit_error *error)
{
    const char *start = line + strspn(line, ",;\t\" ");
    bool is_title = profile->samples.count == 0 && !strchr("0123456789", *start);
    uint64_t row[COLUMNS];

    if (is_title && is_reordered_header(line))
        return FAIL(error, "the columns must be in the profiler's order, " COLUMN_NAMES);
    if (is_title || *start == '#' || *start == '\0')
        return true;
    if (!read_row(line, row))
        return FAIL(error, "a row must be six whole numbers, " COLUMN_NAMES
                           "; the file is truncated or edited");
    return add_row(profile, row, error);
}

static bool read_file(struct file_contents *contents, const struct import_options *options,
                      struct recording *recording, struct rtfit_error *error)
{
    /* Counts of bytes become cache lines, so that an event is what a budget is made of. */
    struct profile profile = {
        .options = options,
        .source = {EVIDENCE_MEASURED, false, "DDR reads", "DDR writes",
                   options->event_bytes == 1 ? DEFAULT_EVENT_BYTES : options->event_bytes},
    };
    struct line_reader reader = {.rest = contents->bytes};
    const char *name = recording_name(recording);
    bool ok = true;
    char *line;

    if (!options->clock_hz || !options->event_bytes)
        return FAIL(error,
                    "%s is E-WarP's CSV, which has no times and no unit; give the rate of "
                    "its cpu_cycles, like --clock 1GHz, and what a count is, like --event-size 64B "
                    "(1B if it was made with -b)",
                    name);
    while (ok && (line = text_next_line(&reader)))
        ok = read_line(&profile, line, error) || FAIL_AT(error, "%s:%zu", name, reader.number);
    if (ok && profile.totals[CPU_CYCLES] == 0)
        ok = FAIL(error, "%s covers no time: its cpu_cycles are all zero", name);
    ok = ok && traffic_file_commit(recording, &profile.source, &profile.samples, false, 0, error);
    free(profile.samples.items);
    return ok;
}

const struct importer ewarp_csv_importer = {"E-WarP's CSV", true, recognises, read_file};
