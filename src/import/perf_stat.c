/* The output of `perf stat -I`. Rows of one event and one time, such as each CPU's, are summed. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/log.h"
#include "base/text.h"
#include "import/importer.h"
#include "import/perf_row.h"
#include "import/table_lines.h"
#include "import/traffic_file.h"

#define MAX_EVENTS 256
#define MAX_TOTAL 9e18

struct series {
    char event[EVENT_NAME_SIZE];
    bool is_clock;
    bool is_size;
    bool supported;
    bool multiplexed;
    /* The first line at which the counter got no time at all, or 0. */
    size_t missing_at_line;
    /* Each interval has as many rows of an event as the first. */
    size_t rows_in_first;
    size_t rows;
    double total;
    /* After each interval. */
    ARRAY_OF(uint64_t) totals;
};

struct perf_file {
    const char *name;
    uint64_t event_bytes;
    bool size_is_given;
    ARRAY_OF(uint64_t) times_ns;
    ARRAY_OF(struct series) series;
};

static bool is_row(char *line)
{
    struct cell_numbers numbers = {0};
    struct rtfit_error ignored;
    struct perf_row row;
    enum perf_line kind = perf_row_parse(line, &numbers, &row, &ignored);

    /* A row of plain numbers belongs to some other table. */
    return (kind == PERF_LINE_ROW || (kind == PERF_LINE_SPOILT && row.time_ns > 0)) &&
           row.event[strspn(row.event, "0123456789.,' Ee+-")] != '\0';
}

static bool recognises(const struct file_contents *contents)
{
    return traffic_file_has_line(contents->bytes, is_row);
}

/* perf adds modifiers of its own, such as ":u" for a user who may not count the kernel. */
static struct series *find_series(const struct perf_file *file, const char *event, bool loosely)
{
    size_t length = strlen(event);

    for (size_t i = 0; i < file->series.count; i++) {
        const char *name = file->series.items[i].event;

        if (strncasecmp(name, event, length) == 0 &&
            (name[length] == '\0' || (loosely && name[length] == ':')))
            return &file->series.items[i];
    }
    return NULL;
}

/* Clocks become nanoseconds, as the kernel counts them, and sizes become events. */
static double events_of(const struct perf_file *file, const struct perf_row *row)
{
    static const struct {
        const char *unit;
        double bytes;
    } sizes[] = {{"MiB", 1048576}, {"MB", 1e6}, {"Bytes", 1}};

    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        if (strcasecmp(row->unit, sizes[i].unit) == 0)
            return row->value * sizes[i].bytes / (double)file->event_bytes;
    }
    return strcasecmp(row->unit, "msec") == 0 ? row->value * 1e6 : row->value;
}

static bool finish_interval(struct perf_file *file, struct rtfit_error *error)
{
    for (size_t i = 0; i < file->series.count; i++) {
        struct series *series = &file->series.items[i];

        if (series->totals.count == 0)
            series->rows_in_first = series->rows;
        if (series->rows != series->rows_in_first ||
            series->totals.count + 1 != file->times_ns.count)
            return FAIL(error,
                        "the interval that ends here does not have the rows of %s that the "
                        "first has; the file is truncated or edited, so capture it again",
                        series->event);
        if (!(series->total <= MAX_TOTAL))
            return FAIL(error, "the count of %s is too large", series->event);
        series->rows = 0;
        if (!ARRAY_PUSH(&series->totals, (uint64_t)llround(series->total), error))
            return false;
    }
    return true;
}

static bool enter_interval(struct perf_file *file, uint64_t time_ns, struct rtfit_error *error)
{
    if (file->times_ns.count > 0) {
        uint64_t current_ns = file->times_ns.items[file->times_ns.count - 1];

        if (time_ns == current_ns)
            return true;
        if (time_ns < current_ns)
            return FAIL(error, "time goes backwards; give each run a file of its own");
    }
    return finish_interval(file, error) && ARRAY_PUSH(&file->times_ns, time_ns, error);
}

static bool add_row(struct perf_file *file, const struct perf_row *row, size_t line,
                    struct rtfit_error *error)
{
    if (!enter_interval(file, row->time_ns, error))
        return false;
    struct series *series = find_series(file, row->event, false);

    if (!series) {
        if (file->series.count == MAX_EVENTS)
            return FAIL(error, "there are more than %d events", MAX_EVENTS);
        if (!ARRAY_PUSH(&file->series, (struct series){0}, error))
            return false;
        series = &file->series.items[file->series.count - 1];
        text_copy(series->event, sizeof(series->event), row->event);
        series->is_clock = strcasecmp(row->unit, "msec") == 0;
        series->is_size = *row->unit && !series->is_clock;
    }
    series->rows++;
    series->total += events_of(file, row);
    series->supported |= row->reading != PERF_NOT_SUPPORTED;
    series->multiplexed |= row->reading == PERF_COUNTED && row->multiplexed;
    /* Not counted while running all the time means that the program slept. */
    if (row->reading == PERF_NOT_COUNTED && row->multiplexed && !series->missing_at_line)
        series->missing_at_line = line;
    return true;
}

/* Such a line is a row, and no title, even where it cannot be read. */
static bool looks_like_row(const char *line)
{
    size_t seconds = strspn(line, "0123456789");

    return *line == '{' || !line_may_be_title(line) ||
           (line[seconds] == '.' && strspn(line + seconds + 1, "0123456789") == 9);
}

static bool finish_rows(struct perf_file *file, const struct cell_numbers *numbers, size_t line,
                        struct rtfit_error *error)
{
    return cell_numbers_settle(numbers, file->name, error) &&
           (finish_interval(file, error) || FAIL_AT(error, "%s:%zu", file->name, line));
}

/* With perf stat --append, another run follows the summary. */
static bool check_summary(struct line_reader *reader, const char *name, struct rtfit_error *error)
{
    for (char *line; (line = text_next_line(reader));) {
        if (!strcasestr(line, " seconds ") && is_row(line))
            return FAIL(error, "%s:%zu: rows follow the summary; give each run a file of its own",
                        name, reader->number);
    }
    return true;
}

static bool read_rows(struct perf_file *file, char *text, struct rtfit_error *error)
{
    struct line_reader reader = {.rest = text};
    struct cell_numbers numbers = {0};
    size_t last_row_line = 0;
    char *line;

    while ((line = text_next_line(&reader))) {
        struct perf_row row;
        bool must_be_row = last_row_line > 0 || looks_like_row(line);

        numbers.line = reader.number;
        enum perf_line kind = perf_row_parse(line, &numbers, &row, error);

        if (kind == PERF_LINE_END && last_row_line > 0)
            return check_summary(&reader, file->name, error) &&
                   finish_rows(file, &numbers, last_row_line, error);
        if (kind == PERF_LINE_SPOILT)
            return FAIL_AT(error, "%s:%zu", file->name, reader.number);
        if (kind == PERF_LINE_FOREIGN && must_be_row)
            return FAIL(error, "%s:%zu: %s", file->name, reader.number,
                        reader.unterminated
                            ? "the file is truncated in this line; capture it again"
                            : "this is not a row of perf stat -I; capture with perf stat -o FILE, "
                              "which keeps the program's output apart");
        if (kind != PERF_LINE_ROW)
            continue;
        if (!add_row(file, &row, reader.number, error))
            return FAIL_AT(error, "%s:%zu", file->name, reader.number);
        last_row_line = reader.number;
    }
    return finish_rows(file, &numbers, last_row_line, error);
}

static bool ask_for_event(const struct perf_file *file, struct rtfit_error *error)
{
    error_append(error, "; choose with --event from");
    for (size_t i = 0; i < file->series.count; i++)
        error_append(error, "%s %s%s", i > 0 ? "," : "", file->series.items[i].event,
                     file->series.items[i].supported ? "" : " (not supported)");
    return false;
}

static bool named_series(const struct perf_file *file, const char *event,
                         const struct series **chosen, struct rtfit_error *error)
{
    const struct series *series = find_series(file, event, false);

    *chosen = series = series ? series : find_series(file, event, true);
    if (!series || !series->supported) {
        error_set(error, 0, "%s: %s is %s", file->name, event,
                  series ? "not supported on the machine that made the file" : "not in the file");
        return ask_for_event(file, error);
    }
    if (series->missing_at_line)
        return FAIL(error,
                    "%s:%zu: %s got no time on a counter in this interval, so its count is "
                    "unknown; capture fewer events at once",
                    file->name, series->missing_at_line, event);
    return true;
}

/* Traffic is preferred to a proxy, and a proxy to a clock. */
static int merit_of(const struct series *series)
{
    if (!series->supported)
        return 0;
    if (series->is_clock)
        return 1;
    return evidence_of_event(series->event) == EVIDENCE_PROXY ? 2 : 3;
}

static bool default_series(const struct perf_file *file, const struct series *writes,
                           const struct series **chosen, struct rtfit_error *error)
{
    const struct series *best = NULL;
    int best_merit = 0;
    bool tied = false;

    for (size_t i = 0; i < file->series.count; i++) {
        const struct series *series = &file->series.items[i];
        int merit = series == writes ? 0 : merit_of(series);

        tied = merit == best_merit || (tied && merit < best_merit);
        if (merit > best_merit) {
            best = series;
            best_merit = merit;
        }
    }
    if (best && !tied)
        return named_series(file, best->event, chosen, error);
    error_set(error, 0, "%s: %s", file->name,
              best ? "several events could be the reads" : "no event was counted");
    return ask_for_event(file, error);
}

static bool commit(const struct perf_file *file, const struct series *reads,
                   const struct series *writes, struct recording *recording,
                   struct rtfit_error *error)
{
    const struct series *cpu = find_series(file, "task-clock", true);
    struct traffic_source source = {evidence_of_event(reads->event),
                                    .event_bytes = file->event_bytes};
    struct samples samples = {0};
    bool multiplexed = reads->multiplexed || (writes && writes->multiplexed);
    bool ok = true;

    source.size_is_assumed = !file->size_is_given && !reads->is_size;
    text_copy(source.read_event, EVENT_NAME_SIZE, reads->event);
    text_copy(source.write_event, EVENT_NAME_SIZE, writes ? writes->event : "");
    if (reads->rows_in_first > 1)
        log_note("%s: the %zu rows of %s in each interval are summed, as if they shared one budget",
                 file->name, reads->rows_in_first, reads->event);
    for (size_t i = 0; ok && i < file->times_ns.count; i++) {
        struct sample sample = {file->times_ns.items[i], cpu ? cpu->totals.items[i] : 0,
                                reads->totals.items[i], writes ? writes->totals.items[i] : 0};

        ok = ARRAY_PUSH(&samples, sample, error);
    }
    ok = ok && traffic_file_commit(recording, &source, &samples, cpu != NULL,
                                   multiplexed ? RUN_MULTIPLEXED : 0, error);
    free(samples.items);
    return ok;
}

static bool read_file(struct file_contents *contents, const struct import_options *options,
                      struct recording *recording, struct rtfit_error *error)
{
    struct perf_file file = {
        .name = recording_name(recording),
        .event_bytes = options->event_bytes ? options->event_bytes : DEFAULT_EVENT_BYTES,
        .size_is_given = options->event_bytes != 0,
    };
    const struct series *reads = NULL;
    const struct series *writes = NULL;
    bool ok =
        read_rows(&file, contents->bytes, error) &&
        (!options->write_event || named_series(&file, options->write_event, &writes, error)) &&
        (options->event ? named_series(&file, options->event, &reads, error)
                        : default_series(&file, writes, &reads, error)) &&
        commit(&file, reads, writes, recording, error);

    for (size_t i = 0; i < file.series.count; i++)
        free(file.series.items[i].totals.items);
    free(file.series.items);
    free(file.times_ns.items);
    return ok;
}

const struct importer perf_stat_importer = {"perf stat -I output", true, recognises, read_file};
