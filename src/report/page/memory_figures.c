/* Memory over time, what the total is made of, and the map of the pools at the peak. */
#include <inttypes.h>
#include <math.h>

#include "report/footprint.h"
#include "report/page/chart.h"
#include "report/page/parts.h"

#define COLUMN_STRIDE (sizeof(struct memory_column) / sizeof(uint64_t))
#define MAP_HEIGHT 100

static const struct bar_part contents[POOL_CONTENTS] = {
    [POOL_REQUESTED] = {"blue", "requested"},
    [POOL_ROUNDING] = {"gold", "rounding and headers"},
    [POOL_HOLE] = {"pink", "fragmentation"},
    [POOL_UNUSED] = {"pale", "part-empty pools"},
};

static struct memory_column highest_of(const struct memory_timeline *timeline)
{
    struct memory_column highest = {NOT_RECORDED, NOT_RECORDED, NOT_RECORDED};

    for (size_t i = 0; i < timeline->column_count; i++)
        memory_column_raise(&highest, timeline->columns[i]);
    return highest;
}

static struct chart timeline_chart(const struct memory_timeline *timeline, const char *title,
                                   uint64_t highest_bytes, FILE *out)
{
    return (struct chart){
        out,
        title,
        {timeline->by_call ? "Calls" : "Time", timeline->by_call ? AXIS_COUNT : AXIS_NS,
         (double)timeline->length},
        {"Memory", AXIS_BYTES, (double)highest_bytes},
    };
}

/* `first` is a figure of the timeline's first column. */
static void draw_area(struct chart *chart, const struct memory_timeline *timeline,
                      const uint64_t *first, const char *style)
{
    chart_steps(chart, style,
                (struct chart_columns){first, COLUMN_STRIDE, timeline->column_count,
                                       (double)timeline->column_width, 1},
                true);
}

static void print_allocations(const struct studied_program *program, struct memory_column highest,
                              FILE *out)
{
    const struct footprint *footprint = &program->footprint;
    const struct memory_timeline *timeline = &program->timeline;
    uint64_t reserved_bytes = footprint->peaks.undetermined ? NOT_RECORDED : highest.reserved_bytes;
    struct chart chart = timeline_chart(timeline, "Requested and reserved memory",
                                        max_recorded(highest.requested_bytes, reserved_bytes), out);

    figure_begin(out, "allocations", chart.description, highest.host_bytes == NOT_RECORDED);
    chart_begin(&chart);
    if (reserved_bytes != NOT_RECORDED)
        draw_area(&chart, timeline, &timeline->columns->reserved_bytes, "area gold");
    draw_area(&chart, timeline, &timeline->columns->requested_bytes, "area blue");
    chart_end(&chart);
    legend_begin(out);
    legend_entry(out, SWATCH_AREA, "area blue", "requested",
                 format_bytes(highest.requested_bytes).text);
    legend_entry(out, SWATCH_AREA, "area gold", "reserved", format_bytes(reserved_bytes).text);
    legend_end(out);
    figure_end(out,
               "Run %" PRIu64 " of %s, which reserves most under %s. Each step of the plot keeps "
               "its peak.",
               footprint->run->id, recording_name(footprint->recording),
               footprint->estimates[0].model.name);
}

static void print_host(const struct studied_program *program, struct memory_column highest,
                       FILE *out)
{
    const struct footprint *footprint = &program->footprint;
    const struct memory_timeline *timeline = &program->timeline;
    struct chart chart = timeline_chart(timeline, "Host memory", highest.host_bytes, out);
    bool has_calls = highest.requested_bytes != NOT_RECORDED;

    figure_begin(out, "host-memory", chart.description, !has_calls);
    chart_begin(&chart);
    draw_area(&chart, timeline, &timeline->columns->host_bytes, "area teal");
    chart_end(&chart);
    legend_begin(out);
    legend_entry(out, SWATCH_AREA, "area teal", "heap, stacks, libraries and the rest",
                 format_bytes(highest.host_bytes).text);
    legend_end(out);
    figure_end(out, "Measured: the highest of all runs at each time.%s%s",
               footprint->estimates[0].counts_host ? "" : " It is not in the total.",
               has_calls ? "" : " No allocation was seen in the traced APIs.");
}

static void print_total(const struct footprint *footprint, FILE *out)
{
    const struct estimate *estimate = &footprint->estimates[0];
    const struct explanation *why = &footprint->explanation;
    struct bar_part parts[] = {
        contents[POOL_REQUESTED],
        contents[POOL_ROUNDING],
        contents[POOL_HOLE],
        contents[POOL_UNUSED],
        {"purple", "contexts and modules",
         why->context_bytes + estimate->peaks.sums.measured_bytes},
        {"grey", "the model's margin and shortfall",
         estimate->margin_bytes + estimate->shortfall_bytes},
        {"teal", "host memory"},
    };
    struct bar_part *host = &parts[COUNT_OF(parts) - 1];
    uint64_t sum = 0;

    parts[POOL_REQUESTED].amount = why->requested_bytes;
    parts[POOL_ROUNDING].amount = why->rounding_bytes;
    parts[POOL_HOLE].amount = why->fragmentation_bytes;
    parts[POOL_UNUSED].amount = why->unused_bytes;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        sum += parts[i].amount;
    /* A modelled heap is among the first parts, so only the rest of host memory is added. */
    host->amount = excess_u64(estimate->counted_bytes, sum);
    if (!estimate->counts_host)
        host->name = "peaks at other times";
    else if (footprint->survey.host_peak_bytes == NOT_RECORDED)
        host->amount = NOT_RECORDED;
    figure_begin(out, "memory-total", "What the total is made of", true);
    print_stack(out, parts, COUNT_OF(parts), MEASURE_BYTES, footprint->request.limit.bytes,
                "limit");
    figure_end(out, "The total is %s, in %s.", format_bytes(estimate->total_bytes).text,
               estimate->counts_host ? "the DRAM that host and device share"
                                     : "the device's own memory");
}

/* The contents up to `last`, piled from the bottom. Drawing the tallest pile first shows them all.
 */
static void draw_pile(const struct pool_row *row, enum pool_content last, FILE *out)
{
    long height = 0;

    fprintf(out, "<path class=\"%s\" d=\"M0,%d", contents[last].style, MAP_HEIGHT);
    for (size_t cell = 0; cell < POOL_MAP_CELLS; cell++) {
        double share = 0;

        for (size_t content = 0; content <= last; content++)
            share += row->cells[cell][content];
        if (lround(share * MAP_HEIGHT) == height)
            continue;
        height = lround(share * MAP_HEIGHT);
        fprintf(out, "H%zuV%ld", cell, MAP_HEIGHT - height);
    }
    fprintf(out, "H%dV%dZ\"/>", POOL_MAP_CELLS, MAP_HEIGHT);
}

static void print_pool_row(const struct footprint *footprint, const struct pool_row *row, FILE *out)
{
    const struct memory_group *group = &footprint->workload.groups.items[row->group];
    const struct class_usage *usage = &row->usage;

    markup(out,
           "<div class=\"row\"><div><span>%s %s memory on device %s, buffers %s</span>"
           "<span><b>%s</b> in %s pool%s, for %s in %s buffer%s</span></div>",
           allocation_api_name(group->api), memory_kind_name(group->kind),
           format_count(group->device).text,
           format_size_class(&footprint->estimates[0].model, row->size_class).text,
           format_bytes(usage->reserved_bytes).text, format_count(usage->pools).text,
           plural(usage->pools), format_bytes(usage->requested_bytes).text,
           format_count(usage->blocks).text, plural(usage->blocks));
    fprintf(out,
            "<svg class=\"pools\" aria-hidden=\"true\" viewBox=\"0 0 %d %d\" "
            "preserveAspectRatio=\"none\">",
            POOL_MAP_CELLS, MAP_HEIGHT);
    for (size_t content = POOL_CONTENTS; content-- > 0;)
        draw_pile(row, (enum pool_content)content, out);
    fputs("<path class=\"edges\" d=\"", out);
    for (size_t i = 0; usage->pools <= POOL_MAP_MAX_EDGES && i + 1 < usage->pools; i++)
        fprintf(out, "M%.1f,0V%d", row->edges[i] * POOL_MAP_CELLS, MAP_HEIGHT);
    fputs("\"/></svg></div>\n", out);
}

static void print_pool_map(const struct footprint *footprint, FILE *out)
{
    const struct pool_map *map = &footprint->explanation.pools;
    char left_out[96] = "";

    figure_begin(out, "pool-map", "The pools at the peak", true);
    for (size_t i = 0; i < map->row_count; i++)
        print_pool_row(footprint, &map->rows[i], out);
    legend_begin(out);
    for (size_t i = 0; i < POOL_CONTENTS; i++)
        legend_entry(out, SWATCH_AREA, contents[i].style, contents[i].name, NULL);
    legend_end(out);
    if (map->left_out_bytes > 0)
        snprintf(left_out, sizeof(left_out), " Smaller rows, of %s in all, are left out.",
                 format_bytes(map->left_out_bytes).text);
    figure_end(
        out,
        "Modelled under %s. A row is a size class's pools from the oldest to the newest, at "
        "a scale of its own. Where buffers are too small to draw, heights give their shares.%s",
        footprint->estimates[0].model.name, left_out);
}

void print_memory_figures(const struct studied_program *program, FILE *out)
{
    const struct footprint *footprint = &program->footprint;
    bool has_calls = footprint->workload.steps.count > 0;

    if (!footprint->run || (!has_calls && footprint->survey.host_peak_bytes == NOT_RECORDED)) {
        figure_not_recorded(out, "Memory",
                            footprint->run ? "No allocation was seen, and 'rtfit record --event "
                                             "none' adds host memory."
                                           : "'rtfit record' traces it.");
        return;
    }
    struct memory_column highest = highest_of(&program->timeline);

    if (has_calls)
        print_allocations(program, highest, out);
    if (highest.host_bytes != NOT_RECORDED)
        print_host(program, highest, out);
    if (footprint->peaks.undetermined) {
        figure_not_recorded(out, "The pools", footprint->peaks.why_undetermined.message);
        return;
    }
    if (has_calls || footprint->request.limit.bytes != NOT_RECORDED)
        print_total(footprint, out);
    if (footprint->explanation.pools.row_count > 0)
        print_pool_map(footprint, out);
}
