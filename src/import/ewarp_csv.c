/* E-WarP's profiler: rows of differences, with no header, no time and no unit. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "base/numeral.h"
#include "base/text.h"
#include "import/importer.h"
#include "import/table_lines.h"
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
#define MAX_CELLS 32

static const char *const column_names[] = {"index",       "cpu_cycles", "dram_cycles",
                                           "busy_cycles", "reads",      "writes"};

struct profile {
    const struct import_options *options;
    struct traffic_source source;
    struct samples samples;
    struct cell_numbers numbers;
    /* How many cells a header that someone added has, or 0, and which of them each column is. */
    size_t header_cells;
    size_t cell_of[COLUMNS];
    /* The index of the last row, and the sums of the other columns. */
    uint64_t totals[COLUMNS];
};

struct cells {
    char *items[MAX_CELLS];
    size_t count;
};

static struct cells split(char *line)
{
    const char *delimiter = strpbrk(line, ";\t|");
    struct cells cells;

    cells.count = text_split_cells(line, *(delimiter ? delimiter : ","), cells.items, MAX_CELLS);
    while (cells.count > 0 && cells.count <= MAX_CELLS && !*cells.items[cells.count - 1])
        cells.count--;
    return cells;
}

/* The profiler prints its 32-bit counts as signed. */
static bool read_cell(struct profile *profile, const char *cell, uint64_t *value,
                      struct rtfit_error *error)
{
    bool negative = *cell == '-';

    if (!cell_read_count(&profile->numbers, cell + negative, value, error))
        return false;
    if (negative && (*value == 0 || *value > UINT64_C(1) << 31))
        return FAIL(error, "'%.40s', which no 32-bit counter gives", cell);
    *value = negative ? (UINT64_C(1) << 32) - *value : min_u64(*value, INT64_MAX);
    return true;
}

static const char *cell_in(const struct profile *profile, const struct cells *cells,
                           enum column column)
{
    size_t cell = profile->header_cells ? profile->cell_of[column] : column;

    return cell < min_u64(cells->count, MAX_CELLS) ? cells->items[cell] : "";
}

static bool read_row(struct profile *profile, const struct cells *cells, uint64_t row[COLUMNS],
                     struct rtfit_error *error)
{
    if (cells->count < COLUMNS || cells->count > max_u64(profile->header_cells, COLUMNS))
        return FAIL(error, "a row must be six whole numbers, " COLUMN_NAMES
                           "; the file is truncated or edited");
    for (enum column column = INDEX; column < COLUMNS; column++) {
        if (!read_cell(profile, cell_in(profile, cells, column), &row[column], error))
            return FAIL(error, "%s is %s", column_names[column], error->message);
    }
    return true;
}

/* Takes the line for a header if one cell, and no other, names each column. */
static bool read_header(struct profile *profile, const struct cells *cells)
{
    static const char *const words[] = {"index", "cpu", "dram", "busy", "read", "write"};
    uint64_t taken = 0;

    for (enum column column = INDEX; column < COLUMNS; column++) {
        size_t found = 0;

        for (size_t i = 0; i < min_u64(cells->count, MAX_CELLS); i++) {
            if (strncasecmp(cells->items[i], words[column], strlen(words[column])) == 0) {
                profile->cell_of[column] = i;
                taken |= UINT64_C(1) << i;
                found++;
            }
        }
        if (found != 1)
            return false;
    }
    return __builtin_popcountll(taken) == COLUMNS;
}

static bool is_row(char *line)
{
    struct cells cells = split(line);
    struct profile profile = {0};
    size_t numbers = 0;

    for (size_t i = 0; cells.count == COLUMNS && i < COLUMNS; i++) {
        struct numeral number;
        const char *end = numeral_read(cells.items[i] + (*cells.items[i] == '-'), &number);

        numbers += end && !*end;
    }
    return numbers == COLUMNS || read_header(&profile, &cells);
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

/* A header that does not name every column must not put them in another order. */
static bool is_reordered_header(const char *line)
{
    const char *cpu = strcasestr(line, "cpu");
    const char *dram = strcasestr(line, "dram");
    const char *reads = strcasestr(line, "read");
    const char *writes = strcasestr(line, "write");

    return cpu && dram && reads && writes && !(cpu < dram && dram < reads && reads < writes);
}

static bool read_title(struct profile *profile, char *line, struct rtfit_error *error)
{
    bool reordered = is_reordered_header(line);
    struct cells cells = split(line);
    struct profile named = {0};

    if (!read_header(&named, &cells))
        return !reordered || FAIL(error, "the columns must be in the profiler's order, or be "
                                         "named " COLUMN_NAMES);
    profile->header_cells = cells.count;
    memcpy(profile->cell_of, named.cell_of, sizeof(named.cell_of));
    return true;
}

/* A spreadsheet's totals show whether rows were lost after they were summed. */
static bool check_totals(struct profile *profile, const struct cells *cells,
                         struct rtfit_error *error)
{
    for (enum column column = READ_COUNT; cells->count >= COLUMNS && column < COLUMNS; column++) {
        struct cell_numbers numbers = profile->numbers;
        uint64_t total;

        if (cell_read_count(&numbers, cell_in(profile, cells, column), &total, error) &&
            total > profile->totals[column])
            return FAIL(error,
                        "the total of the %s is %" PRIu64 ", and the rows above have %" PRIu64
                        "; rows are missing",
                        column_names[column], total, profile->totals[column]);
    }
    return true;
}

static bool read_line(struct profile *profile, char *line, struct rtfit_error *error)
{
    uint64_t row[COLUMNS];

    if (profile->samples.count == 0 && line_may_be_title(line))
        return read_title(profile, line + strspn(line, "# "), error);
    if (line_is_filler(line))
        return true;
    bool is_total = line_is_total(line);
    struct cells cells = split(line);

    if (is_total)
        return check_totals(profile, &cells, error);
    return read_row(profile, &cells, row, error) && add_row(profile, row, error);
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
    while (ok && (line = text_next_line(&reader))) {
        profile.numbers.line = reader.number;
        ok = read_line(&profile, line, error) || FAIL_AT(error, "%s:%zu", name, reader.number);
    }
    ok = ok && cell_numbers_settle(&profile.numbers, name, error);
    if (ok && profile.samples.count == 0)
        ok = FAIL(error, "%s has a header but no rows", name);
    if (ok && profile.totals[CPU_CYCLES] == 0)
        ok = FAIL(error, "%s covers no time: its cpu_cycles are all zero", name);
    ok = ok && traffic_file_commit(recording, &profile.source, &profile.samples, false, 0, error);
    free(profile.samples.items);
    return ok;
}

const struct importer ewarp_csv_importer = {"E-WarP's CSV", true, recognises, read_file};
