#include "import/perf_row.h"

#include <ctype.h>
#include <jansson.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "base/text.h"
#include "import/table_lines.h"

#define MAX_CELLS 48
#define DIGITS "0123456789"
#define MAX_SECONDS 9e9
#define SUMMARY_TITLE "Performance counter stats"

/* A line's cells, and the next to be read. */
struct cells {
    char *items[MAX_CELLS];
    size_t count;
    size_t next;
    /* Between them in the line: a space in the text form. */
    char delimiter;
    /* The timestamp's decimal mark, or 0. */
    char decimal;
};

static const char *peek(const struct cells *cells)
{
    return cells->next < cells->count ? cells->items[cells->next] : "";
}

static const char *take(struct cells *cells)
{
    const char *cell = peek(cells);

    cells->next++;
    return cell;
}

static bool is_digits(const char *text)
{
    return *text && text[strspn(text, DIGITS)] == '\0';
}

/*
 * In any locale. perf prints 2, 6 or 9 decimals, so where digits may be `grouped`, three after the
 * last mark are thousands. Marks outside ASCII only ever group.
 */
static bool read_number(const char *text, bool grouped, double *value)
{
    double digits = 0;
    int after_mark = -1;

    if (!isdigit((unsigned char)*text))
        return false;
    for (; *text; text++) {
        bool is_ascii = (unsigned char)*text < 0x80;

        if (isdigit((unsigned char)*text)) {
            digits = digits * 10 + (*text - '0');
            after_mark += after_mark >= 0;
        } else if (is_ascii && (!strchr(".,' ", *text) || after_mark == 0 || after_mark == 1)) {
            return false;
        } else if (*text == '.' || *text == ',') {
            after_mark = 0;
        }
    }
    *value = after_mark < 0 || (grouped && after_mark == 3) ? digits : digits / pow(10, after_mark);
    return after_mark != 0;
}

/* A whole cell in which three digits after the only mark are decimals. */
static bool read_decimal(const char *cell, struct numeral *number)
{
    const char *end = numeral_read(cell, number);

    return end && !*end;
}

static bool read_time(double seconds, struct perf_row *row)
{
    if (!(seconds >= 0 && seconds <= MAX_SECONDS))
        return false;
    row->time_ns = (uint64_t)llround(seconds * (double)NS_PER_S);
    return true;
}

static bool read_value(const char *text, bool grouped, struct perf_row *row)
{
    if (strcasecmp(text, "<not counted>") == 0)
        row->reading = PERF_NOT_COUNTED;
    else if (strcasecmp(text, "<not supported>") == 0)
        row->reading = PERF_NOT_SUPPORTED;
    else
        return read_number(text, grouped, &row->value);
    return true;
}

/* Turns 100,00 into 100.00, outside strings. perf puts a space after the commas between members. */
static void mend_decimal_commas(char *line)
{
    bool in_string = false;

    for (char *c = line + 1; *c; c++) {
        in_string ^= *c == '"' && c[-1] != '\\';
        if (!in_string && *c == ',' && isdigit((unsigned char)c[-1]) &&
            isdigit((unsigned char)c[1]))
            *c = '.';
    }
}

static enum perf_line read_json_row(json_t *object, struct perf_row *row)
{
    const char *value = NULL;
    const char *event = NULL;
    const char *unit = "";
    double seconds = 0;
    double percent = 100;

    if (json_unpack(object, "{s?F s?s s?s s?s s?F}", "interval", &seconds, "counter-value", &value,
                    "event", &event, "unit", &unit, "pcnt-running", &percent) != 0)
        return PERF_LINE_FOREIGN;
    if (json_object_get(object, "interval") ? !value && json_object_get(object, "metric-value")
                                            : value && event)
        return PERF_LINE_OTHER;
    if (!value || !event || !read_time(seconds, row) || !read_value(value, false, row))
        return PERF_LINE_FOREIGN;
    text_copy(row->event, sizeof(row->event), event);
    text_copy(row->unit, sizeof(row->unit), unit);
    row->multiplexed = percent < 100;
    return PERF_LINE_ROW;
}

static enum perf_line parse_json(char *line, struct perf_row *row)
{
    mend_decimal_commas(line);
    json_t *object = json_loads(line, 0, NULL);
    enum perf_line kind = read_json_row(object, row);

    json_decref(object);
    return kind;
}

/* CPU0 and a thread's name stand alone. S0, S0-D0-C1 and N0 are followed by a number of CPUs. */
static void skip_place(struct cells *cells)
{
    const char *place = peek(cells);

    if (!*place || isdigit((unsigned char)*place) || *place == '<')
        return;
    take(cells);
    if ((*place == 'S' || *place == 'N') && isdigit((unsigned char)place[1]))
        take(cells);
}

/* A number, which a decimal comma may have split in two. */
static void take_number(struct cells *cells, char *text, size_t text_size)
{
    const char *whole = take(cells);
    bool split = cells->delimiter == ',' && is_digits(whole) && is_digits(peek(cells)) &&
                 strlen(peek(cells)) == 2;

    snprintf(text, text_size, split ? "%s.%s" : "%s", whole, split ? take(cells) : "");
}

/* The commas between the terms of pmu/a=1,b=2/ are not quoted. */
static void take_event(struct cells *cells, char *event)
{
    text_copy(event, EVENT_NAME_SIZE, take(cells));
    while (strchr(event, '/') && strchr(event, '/') == strrchr(event, '/') &&
           !text_starts_with(event, "mem:") && cells->next < cells->count) {
        size_t used = strlen(event);

        snprintf(event + used, EVENT_NAME_SIZE - used, ",%s", take(cells));
    }
}

/* A spreadsheet may have written it back. What has a unit may have a fraction. */
static bool read_cell(const struct cells *cells, const char *cell, struct cell_numbers *numbers,
                      struct perf_row *row, struct rtfit_error *error)
{
    struct numeral number;

    if (*cell == '<' && read_value(cell, false, row))
        return true;
    if (*row->unit && read_decimal(cell, &number) && number.exponent <= 0) {
        if (number.doubtful && number.decimal != cells->decimal)
            return FAIL(error, "'%s', which is ambiguous; write it with no thousands separator",
                        cell);
    } else if (!cell_read_number(numbers, cell, &number, error)) {
        return false;
    }
    row->value = numeral_value(number);
    return true;
}

static enum perf_line parse_csv(struct cells *cells, struct cell_numbers *numbers,
                                struct perf_row *row, struct rtfit_error *error)
{
    char value[64];
    char running[64];
    struct numeral percent;

    skip_place(cells);
    take_number(cells, value, sizeof(value));
    text_copy(row->unit, sizeof(row->unit), take(cells));
    take_event(cells, row->event);
    if (!*value && !*row->event && cells->next < cells->count)
        return PERF_LINE_OTHER;
    /* A cgroup or a variance may come before the running time. */
    while (cells->next < cells->count && !isdigit((unsigned char)*peek(cells)))
        take(cells);
    take(cells);
    take_number(cells, running, sizeof(running));
    running[strcspn(running, "%")] = '\0';
    if (!*row->event || isdigit((unsigned char)*row->unit) || !read_decimal(running, &percent))
        return PERF_LINE_FOREIGN;
    row->multiplexed = numeral_value(percent) < 100;
    if (read_cell(cells, value, numbers, row, error))
        return PERF_LINE_ROW;
    error_set(error, 0, "the count of %s is %s", row->event, error->message);
    return PERF_LINE_SPOILT;
}

static bool is_unit(const char *word)
{
    static const char *const units[] = {"msec", "ns", "MiB", "MB", "Bytes", "Joules"};

    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (strcasecmp(word, units[i]) == 0)
            return true;
    }
    return false;
}

static enum perf_line parse_text(struct cells *cells, struct perf_row *row)
{
    char value[64];

    skip_place(cells);
    if (cells->next >= cells->count)
        return PERF_LINE_OTHER;
    text_copy(value, sizeof(value), take(cells));
    /* "<not counted>", or thousands set apart by spaces. */
    while (strcasecmp(value, "<not") == 0 || (is_digits(peek(cells)) && strlen(peek(cells)) == 3)) {
        size_t used = strlen(value);

        snprintf(value + used, sizeof(value) - used, " %s", take(cells));
    }
    if (is_unit(peek(cells)))
        text_copy(row->unit, sizeof(row->unit), take(cells));
    text_copy(row->event, sizeof(row->event), take(cells));
    return *row->event && read_value(value, true, row) ? PERF_LINE_ROW : PERF_LINE_FOREIGN;
}

/* The text form gives the share that a counter ran, as "(49.98%)", only when it is not all. */
static void split_text(char *line, struct cells *cells, struct perf_row *row)
{
    const char *share = strrchr(line, '(');
    char *word;

    row->multiplexed = share && isdigit((unsigned char)share[1]) && text_ends_with(share, "%)") &&
                       !text_starts_with(share, "(100");
    line[strcspn(line, "#")] = '\0';
    while ((word = strsep(&line, " \t")) && cells->count < MAX_CELLS) {
        if (*word)
            cells->items[cells->count++] = word;
    }
}

/* What follows the timestamp, which perf always writes with a point and a spreadsheet may not. */
static char find_delimiter(const char *line)
{
    size_t length = strspn(line, DIGITS "., \"Ee+-");

    if (line[length] == ';' || line[length] == '\t' || line[length] == '|')
        return line[length];
    length = strspn(line, DIGITS ".Ee+-");
    length += strspn(line + length, " ");
    return *line == '"' || line[length] == ',' ? ',' : ' ';
}

/* With its last nine digits in threes, a spreadsheet took the point for a thousands separator. */
static bool read_timestamp(struct cells *cells, struct perf_row *row)
{
    struct numeral seconds;

    if (!read_decimal(take(cells), &seconds) || (seconds.group && !seconds.decimal))
        return false;
    cells->decimal = seconds.decimal;
    return read_time(numeral_value(seconds), row);
}

/* What is pasted from a page may have them for every space. */
static void mend_no_break_spaces(char *line)
{
    char *to = line;

    for (size_t space; *line; line += space ? space : 1) {
        space = text_space_length(line);
        *to++ = *(space > 1 ? " " : line);
    }
    *to = '\0';
}

enum perf_line perf_row_parse(char *line, struct cell_numbers *numbers, struct perf_row *row,
                              struct rtfit_error *error)
{
    *row = (struct perf_row){0};
    if (strnlen(line, MAX_LINE_BYTES + 1) > MAX_LINE_BYTES) {
        error_set(error, 0, "a line can have %d bytes at most", MAX_LINE_BYTES);
        return PERF_LINE_SPOILT;
    }
    mend_no_break_spaces(line);
    struct cells cells = {.delimiter = find_delimiter(line)};

    if (*line == '{')
        return parse_json(line, row);
    if (line_is_filler(line) || line_is_total(line) ||
        strncasecmp(line + strspn(line, "\" "), "summary", 7) == 0)
        return PERF_LINE_OTHER;
    if (strncasecmp(line, SUMMARY_TITLE, strlen(SUMMARY_TITLE)) == 0)
        return PERF_LINE_END;
    if (cells.delimiter == ' ')
        split_text(line, &cells, row);
    else
        cells.count =
            min_u64(text_split_cells(line, cells.delimiter, cells.items, MAX_CELLS), MAX_CELLS);
    /* Anything shorter is a count, in output that was made without -I. */
    if ((cells.delimiter == ' ' && strlen(peek(&cells)) < strlen("0.000000000")) ||
        !read_timestamp(&cells, row))
        return PERF_LINE_FOREIGN;
    return cells.delimiter == ' ' ? parse_text(&cells, row)
                                  : parse_csv(&cells, numbers, row, error);
}
