/* The log of RAPIDS' memory manager: Thread,Time,Action,Pointer,Size,Stream. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/numeral.h"
#include "base/text.h"
#include "import/allocation_file.h"
#include "import/importer.h"
#include "import/table_lines.h"

#define MAX_CELLS 32
#define MAX_HEADER_BYTES 512
#define MAX_TITLE_LINES 100
#define NS_PER_DAY (NS_PER_S * 60 * 60 * 24)

/* The first three are required. */
enum column {
    ACTION,
    POINTER,
    SIZE,
    THREAD,
    TIME,
    STREAM,
    COLUMNS
};

static const char *const column_names[] = {"Action", "Pointer", "Size", "Thread", "Time", "Stream"};

struct layout {
    char delimiter;
    size_t cell_count;
    /* MAX_CELLS for a column that the file lacks. */
    size_t cell_of[COLUMNS];
};

struct log_reader {
    struct recording *recording;
    struct layout layout;
    struct cell_numbers numbers;
    uint64_t rows;
    /* The log's times of day have no date, so they are added up as differences. */
    uint64_t latest_time_of_day_ns;
    uint64_t time_ns;
};

static bool read_header_with(const char *line, size_t length, char delimiter, struct layout *layout)
{
    char copy[MAX_HEADER_BYTES];
    char *cells[MAX_CELLS];

    text_copy(copy, min_u64(length + 1, sizeof(copy)), line);
    *layout = (struct layout){delimiter, text_split_cells(copy, delimiter, cells, MAX_CELLS)};
    if (layout->cell_count > MAX_CELLS)
        return false;
    for (enum column column = ACTION; column < COLUMNS; column++) {
        size_t *cell = &layout->cell_of[column];

        while (*cell < layout->cell_count && strcasecmp(cells[*cell], column_names[column]) != 0)
            ++*cell;
        if (*cell == layout->cell_count && column <= SIZE)
            return false;
        if (*cell == layout->cell_count)
            *cell = MAX_CELLS;
    }
    return true;
}

static bool read_header(const char *line, struct layout *layout)
{
    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
        if (read_header_with(line, strcspn(line, "\n"), *delimiter, layout))
            return true;
    }
    return false;
}

static bool recognises(const struct file_contents *contents)
{
    const char *line = contents->bytes;
    struct layout layout;

    for (size_t i = 0; line && i < MAX_TITLE_LINES; i++) {
        line += strspn(line, "\n");
        if (read_header(line, &layout))
            return true;
        line = strchr(line, '\n');
    }
    return false;
}

static bool read_hexadecimal(const char *cell, uint64_t *number)
{
    char *end;

    if (strncasecmp(cell, "0x", 2) != 0)
        return false;
    errno = 0;
    *number = strtoull(cell, &end, 16);
    return errno == 0 && *end == '\0';
}

static bool read_column(struct log_reader *log, char *const *cells, enum column column,
                        uint64_t *number, struct rtfit_error *error)
{
    const char *cell = cells[column];

    *number = 0;
    /* That is how printf writes a null pointer. */
    return !cell || (column != SIZE && strcasecmp(cell, "(nil)") == 0) ||
           read_hexadecimal(cell, number) || cell_read_count(&log->numbers, cell, number, error) ||
           FAIL(error, "%s is %s", column_names[column], error->message);
}

/* "22:30:49.650739". */
static bool read_time_of_day(const char *cell, uint64_t *ns)
{
    uint64_t seconds = 0;

    for (int field = 0; field < 3; field++) {
        size_t digits = strspn(cell, "0123456789");

        if (digits == 0 || digits > 2 || (field < 2 && cell[digits] != ':'))
            return false;
        seconds = seconds * 60 + strtoull(cell, NULL, 10);
        cell += digits + (field < 2);
    }
    *ns = seconds * NS_PER_S;
    if (*cell == '.' || *cell == ',')
        cell++;
    for (uint64_t unit_ns = NS_PER_S / 10; isdigit((unsigned char)*cell); unit_ns /= 10)
        *ns += unit_ns * (uint64_t)(*cell++ - '0');
    return *cell == '\0' && *ns < NS_PER_DAY;
}

/* Threads log slightly out of order, so only a long way back is the next day. */
static bool advance_time(struct log_reader *log, const char *cell, struct rtfit_error *error)
{
    uint64_t now_ns;

    if (!cell)
        return true;
    if (!read_time_of_day(cell, &now_ns))
        return FAIL(error, "Time is '%s'; it must be like 22:30:49.650739", cell);
    uint64_t ahead_ns = (now_ns + NS_PER_DAY - log->latest_time_of_day_ns) % NS_PER_DAY;

    if (log->rows > 0 && ahead_ns > NS_PER_DAY / 24 * 23)
        return true;
    log->time_ns += log->rows > 0 ? ahead_ns : 0;
    log->latest_time_of_day_ns = now_ns;
    return true;
}

static bool read_action(const char *cell, enum allocation_action *action, struct rtfit_error *error)
{
    if (strcasecmp(cell, "allocate") == 0)
        *action = ALLOCATION_MADE;
    else if (strcasecmp(cell, "free") == 0)
        *action = ALLOCATION_FREED;
    else if (strcasecmp(cell, "allocate failure") == 0)
        *action = ALLOCATION_REFUSED;
    else
        return FAIL(error, "Action is '%s'; it must be allocate, free or allocate failure", cell);
    return true;
}

static bool read_row(struct log_reader *log, char *line, struct rtfit_error *error)
{
    const struct layout *layout = &log->layout;
    struct allocation_event event = {
        .api = API_RMM, .kind = MEMORY_DEVICE, .observed_reserved_bytes = NOT_RECORDED};
    char *cells[MAX_CELLS + 1] = {0};
    char *columns[COLUMNS];
    size_t count = text_split_cells(line, layout->delimiter, cells, MAX_CELLS);

    while (count > layout->cell_count && count <= MAX_CELLS && !*cells[count - 1])
        count--;
    for (enum column column = ACTION; column < COLUMNS; column++) {
        columns[column] = cells[layout->cell_of[column]];
        if (count > layout->cell_count || (!columns[column] && layout->cell_of[column] < MAX_CELLS))
            return FAIL(error,
                        "the row has %zu cells and the header %zu; the log is truncated or "
                        "edited",
                        count, layout->cell_count);
    }
    if (!read_action(columns[ACTION], &event.action, error) ||
        !read_column(log, columns, POINTER, &event.address, error) ||
        !read_column(log, columns, SIZE, &event.bytes, error) ||
        !read_column(log, columns, THREAD, &event.thread, error) ||
        !read_column(log, columns, STREAM, &event.stream, error) ||
        !advance_time(log, columns[TIME], error))
        return false;
    event.time_ns = log->time_ns;
    log->rows++;
    /* RMM answers a request of no bytes with a null pointer, and takes nothing. */
    if (event.action != ALLOCATION_REFUSED && event.address == 0 && event.bytes == 0)
        return true;
    return recording_add_allocation(log->recording, &event, error);
}

static bool read_line(struct log_reader *log, char *line, struct rtfit_error *error)
{
    struct layout layout;

    if (strcasestr(line, column_names[POINTER]) && read_header(line, &layout)) {
        log->layout = layout;
        return true;
    }
    if (!log->layout.delimiter || line_is_filler(line) ||
        (line_is_total(line) && !strcasestr(line, "alloc") && !strcasestr(line, "free")))
        return true;
    return read_row(log, line, error);
}

static bool read_file(struct file_contents *contents, const struct import_options *options,
                      struct recording *recording, struct rtfit_error *error)
{
    static const struct memory_gap remark = {
        0, "RMM's log does not show its own pools; under a pool resource it reserves at least the "
           "pool's initial size"};
    struct line_reader lines = {.rest = contents->bytes};
    struct log_reader log = {recording};

    (void)options;
    if (!allocation_file_begin(recording, API_RMM, error))
        return false;
    for (char *line = text_next_line(&lines); line; line = text_next_line(&lines)) {
        log.numbers.line = lines.number;
        if (!read_line(&log, line, error))
            return FAIL_AT(error, "%s:%zu", recording_name(recording), lines.number);
    }
    if (log.rows == 0)
        return FAIL(error, "%s has RMM's header but no rows; flush the log before reading it",
                    recording_name(recording));
    return cell_numbers_settle(&log.numbers, recording_name(recording), error) &&
           recording_add_gap(recording, &remark, error) && allocation_file_commit(recording, error);
}

const struct importer rmm_log_importer = {"an RMM log", true, recognises, read_file};
