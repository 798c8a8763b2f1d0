#include "report/load.h"

#include "base/log.h"
#include "report/table.h"
#include "report/traffic.h"

static uint64_t events_of(const struct generator *generator, enum channel channel)
{
    return load_pattern_causes(generator->order.pattern, channel) ? generator->result.lines : 0;
}

/* In CPU time, so that a stall by the regulator is not taken for memory's latency. */
static uint64_t latency_ns(const struct generator *generator)
{
    const struct load_result *result = &generator->result;

    if (generator->order.pattern != LOAD_CHASE || generator->order.bytes_per_s || !result->lines)
        return NOT_RECORDED;
    return divide_up(result->cpu_ns, result->lines);
}

static void warn_of_shortfall(const struct generators *generators)
{
    uint64_t asked = generators->items[0].order.bytes_per_s;
    uint64_t slowest = UINT64_MAX;

    for (size_t i = 0; i < generators->count; i++)
        slowest = min_u64(slowest, load_bytes_per_s(&generators->items[i].result));
    if (slowest < asked - asked / 20)
        log_warning("it reached only %s of the %s asked for: a budget, other work or the hardware "
                    "held it back",
                    format_bandwidth(slowest).text, format_bandwidth(asked).text);
}

static bool print_text(const struct generators *generators, FILE *out, struct rtfit_error *error)
{
    const struct generator *first = generators->items;
    bool has_latency = latency_ns(first) != NOT_RECORDED;
    struct table table = {.alignment = has_latency ? "lrrrrr" : "lrrrr"};

    fprintf(out, "Load:    %s, in %s for each CPU\n", load_pattern_name(first->order.pattern),
            format_bytes(first->buffer.line_count * LOAD_LINE_BYTES).text);
    table_headings(&table, has_latency ? "CPU|time|reads|writes|rate|latency"
                                       : "CPU|time|reads|writes|rate");
    for (const struct generator *one = first; one < first + generators->count; one++) {
        table_cell(&table, "%s", one->cpu < 0 ? "any" : format_count((uint64_t)one->cpu).text);
        table_cell(&table, "%s", format_duration(one->result.wall_ns).text);
        table_cell(&table, "%s", format_count(events_of(one, READS)).text);
        table_cell(&table, "%s", format_count(events_of(one, WRITES)).text);
        table_cell(&table, "%s", format_bandwidth(load_bytes_per_s(&one->result)).text);
        if (has_latency)
            table_cell(&table, "%s", format_duration(latency_ns(one)).text);
    }
    return table_print(&table, out, error);
}

static json_t *json_thread(const struct generator *generator)
{
    return json_pack("{s:o s:o s:o s:o s:o s:o}", "cpu",
                     generator->cpu < 0 ? json_null() : json_integer(generator->cpu), "wall_ns",
                     json_quantity(generator->result.wall_ns), "read_events",
                     json_quantity(events_of(generator, READS)), "write_events",
                     json_quantity(events_of(generator, WRITES)), "achieved_bytes_per_s",
                     json_quantity(load_bytes_per_s(&generator->result)), "latency_ns",
                     json_quantity(latency_ns(generator)));
}

bool report_load(const struct generators *generators, bool as_json, FILE *out,
                 struct rtfit_error *error)
{
    const struct generator *first = generators->items;

    warn_of_shortfall(generators);
    if (!as_json)
        return print_text(generators, out, error);
    json_t *threads = json_array();

    for (size_t i = 0; i < generators->count; i++)
        threads = json_with(threads, json_thread(&generators->items[i]));
    return json_print(
        json_pack("{s:s s:i s:o s:o}", "pattern", load_pattern_name(first->order.pattern),
                  "event_bytes", LOAD_LINE_BYTES, "buffer_bytes",
                  json_quantity(first->buffer.line_count * LOAD_LINE_BYTES), "threads", threads),
        out, error);
}
