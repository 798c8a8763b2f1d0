/* The text that explains one run: where its memory goes, and what to change. */
#include "report/footprint.h"

#include <inttypes.h>
#include <string.h>

#include "base/units.h"
#include "report/bar.h"
#include "report/printable.h"

#define FRAMES_SHOWN 3
#define LONG_FRAME_BYTES 70

static void add_size(struct table *table, uint64_t bytes)
{
    table_cell(table, "%s", format_bytes(bytes).text);
}

static void add_count(struct table *table, uint64_t count)
{
    table_cell(table, "%s", format_count(count).text);
}

static bool print_host(const struct survey *survey, FILE *out, struct rtfit_error *error)
{
    struct host_part parts[HOST_PART_COUNT];
    struct table table = {.alignment = "rrrrrr"};

    if (survey->host_peak_bytes == NOT_RECORDED)
        return true;
    host_parts(&survey->host_peak, parts);
    fputs("\nHost memory at its peak\n", out);
    for (size_t i = 0; i < HOST_PART_COUNT; i++)
        table_cell(&table, "%s", parts[i].name);
    for (size_t i = 0; i < HOST_PART_COUNT; i++)
        add_size(&table, parts[i].bytes);
    return table_print(&table, out, error);
}

static bool print_groups(const struct footprint *footprint, FILE *out, struct rtfit_error *error)
{
    struct table table = {.alignment = "llrrr"};

    fputs("\nPeaks by device and kind of memory\n", out);
    table_headings(&table, "API|Memory|Device|Requested|Reserved");
    for (size_t i = 0; i < footprint->workload.groups.count; i++) {
        const struct memory_group *group = &footprint->workload.groups.items[i];
        const struct group_replay *replayed = &footprint->explanation.groups[i];
        bool buffers = kind_is_buffer(group->kind);

        if (!buffers && replayed->peak_reserved_bytes == 0)
            continue;
        table_cell(&table, "%s", allocation_api_name(group->api));
        table_cell(&table, "%s", memory_kind_name(group->kind));
        add_count(&table, group->device);
        table_cell(&table, "%s", buffers ? format_bytes(group->peak_requested_bytes).text : "");
        if (replayed->treatment == TREATMENT_HOST)
            table_cell(&table, "in host memory");
        else
            add_size(&table, group_reserved_bytes(footprint, i));
    }
    return table_print(&table, out, error);
}

static void add_cause(struct table *table, const char *cause, uint64_t bytes, uint64_t whole_bytes)
{
    if (bytes == 0)
        return;
    table_cell(table, "%s", cause);
    add_size(table, bytes);
    table_cell(table, "%.0f%%", 100.0 * (double)bytes / (double)whole_bytes);
    table_bar(table, bytes, whole_bytes);
}

static bool print_causes(const struct footprint *footprint, FILE *out, struct rtfit_error *error)
{
    const struct explanation *why = &footprint->explanation;
    const struct estimate *estimate = &footprint->estimates[0];
    uint64_t whole = estimate->reserved_bytes;
    struct table table = {.alignment = "lrrl"};

    fputs("\nWhat is reserved at the peak", out);
    if (footprint->startup_ns != NOT_RECORDED)
        fprintf(out, ", %s into the run", format_duration(why->time_ns).text);
    fputc('\n', out);
    add_cause(&table, "Requested", why->requested_bytes, whole);
    add_cause(&table, "Rounding and headers", why->rounding_bytes, whole);
    add_cause(&table, "Part-empty pools", why->unused_bytes, whole);
    add_cause(&table, "Fragmentation", why->fragmentation_bytes, whole);
    add_cause(&table, "Context", why->context_bytes, whole);
    add_cause(&table, "Margin", estimate->margin_bytes, whole);
    return table_print(&table, out, error);
}

struct formatted format_size_class(const struct allocator_model *model, size_t index)
{
    struct formatted out = {"any size"};

    if (index < model->class_count && model->classes[index].up_to_bytes < MODEL_MAX_BYTES)
        snprintf(out.text, sizeof(out.text), "up to %.20s",
                 format_bytes(model->classes[index].up_to_bytes).text);
    else if (index > 0)
        snprintf(out.text, sizeof(out.text), "above %.20s",
                 format_bytes(model->classes[index - 1].up_to_bytes).text);
    return out;
}

static bool print_classes(const struct footprint *footprint, FILE *out, struct rtfit_error *error)
{
    const struct allocator_model *model = &footprint->estimates[0].model;
    struct table table = {.alignment = "lrrrrrrr"};

    for (size_t i = 0; i <= model->class_count; i++) {
        const struct class_usage *usage = &footprint->explanation.classes[i];

        if (usage->pools == 0)
            continue;
        if (table.cells.count == 0) {
            fputc('\n', out);
            table_headings(&table,
                           "Size class|Buffers|Pools|Reserved|Requested|Rounding|Empty|Fragments");
        }
        table_cell(&table, "%s", format_size_class(model, i).text);
        add_count(&table, usage->blocks);
        add_count(&table, usage->pools);
        add_size(&table, usage->reserved_bytes);
        add_size(&table, usage->requested_bytes);
        add_size(&table, usage->rounding_bytes);
        add_size(&table, usage->unused_bytes);
        add_size(&table, class_fragmentation_bytes(usage));
    }
    return table_print(&table, out, error);
}

/* The first line of `stack`. A long one loses its C++ parameters; the JSON has them. */
static void add_frame(struct table *table, const char *lead, const char *stack)
{
    size_t length = strcspn(stack, "\n");
    size_t name_length = strcspn(stack, "(");
    size_t end = name_length;

    if (length <= LONG_FRAME_BYTES || name_length == 0 || name_length >= length ||
        stack[name_length - 1] == ' ') {
        table_cell(table, "%s%.*s", lead, (int)length, stack);
        return;
    }
    for (size_t depth = 1; depth > 0 && ++end < length;)
        depth = depth + (stack[end] == '(') - (stack[end] == ')');
    table_cell(table, "%s%.*s(...%.*s", lead, (int)name_length, stack, (int)(length - end),
               stack + end);
}

/* Ends a row with the stack's first frame, and gives each of its next callers a row. */
static void add_stack(struct table *table, const char *lead, const char *stack)
{
    size_t columns = strlen(table->alignment);

    if (!stack || !*stack)
        stack = "(not recorded)";
    for (size_t frame = 0; frame < FRAMES_SHOWN && *stack; frame++) {
        size_t length = strcspn(stack, "\n");

        for (size_t i = 1; frame > 0 && i < columns; i++)
            table_cell(table, "%s", "");
        add_frame(table, frame ? "  from " : lead, stack);
        stack += length + (stack[length] == '\n');
    }
}

static bool has_stacks(const struct site_ranking *ranking)
{
    for (size_t i = 0; i < ranking->site_count; i++) {
        if (ranking->sites[i].stack)
            return true;
    }
    return false;
}

static bool print_sites(const struct site_ranking *ranking, bool with_blocks, FILE *out,
                        struct rtfit_error *error)
{
    struct table table = {.alignment = with_blocks ? "rrrl" : "rrl"};

    if (!has_stacks(ranking))
        return true;
    table_headings(&table, with_blocks ? "Buffers|Requested|Rounded|Call site"
                                       : "Buffers|Requested|Call site");
    for (size_t i = 0; i < ranking->site_count; i++) {
        const struct site_tally *site = &ranking->sites[i];

        add_count(&table, site->count);
        add_size(&table, site->requested_bytes);
        if (with_blocks)
            add_size(&table, site->weight);
        add_stack(&table, "", site->stack);
    }
    return table_print(&table, out, error);
}

static bool print_rankings(const struct footprint *footprint, FILE *out, struct rtfit_error *error)
{
    const struct explanation *why = &footprint->explanation;
    const struct site_ranking *late = &why->after_startup;

    if (has_stacks(&why->at_peak))
        fputs("\nCall sites that cost most at the peak\n", out);
    if (!print_sites(&why->at_peak, true, out, error))
        return false;
    if (why->leaks.count > 0)
        fprintf(out, "\nLeaked, or still held when the trace ended: %s buffer%s, %s\n",
                format_count(why->leaks.count).text, plural(why->leaks.count),
                format_bytes(why->leaks.requested_bytes).text);
    if (!print_sites(&why->leaks, false, out, error))
        return false;
    if (late->count > 0)
        fprintf(out, "\nWarning: %s allocation%s after start-up (the first %s; see --startup)\n",
                format_count(late->count).text, plural(late->count),
                format_duration(footprint->startup_ns).text);
    return print_sites(late, false, out, error);
}

static void add_change(struct table *table, const struct advice *advice, uint64_t alignment_bytes)
{
    struct formatted buffers = format_count(advice->buffers);
    struct formatted size = format_bytes(advice->to_bytes);
    char into[96];

    if (advice->arenas > 1)
        snprintf(into, sizeof(into), "%" PRIu64 " allocations of %s in all", advice->arenas,
                 size.text);
    else
        snprintf(into, sizeof(into), "one allocation of %s", size.text);
    if (advice->kind == ADVICE_RESIZE)
        table_cell(table, "Ask for %s bytes, not %s (%s buffer%s)",
                   format_count(advice->to_bytes).text, format_count(advice->from_bytes).text,
                   buffers.text, plural(advice->buffers));
    else if (advice->kind == ADVICE_MERGE)
        table_cell(table, "Merge %s buffers of up to %s into %s, aligned to %s", buffers.text,
                   format_bytes(advice->from_bytes).text, into, format_bytes(alignment_bytes).text);
    else
        table_cell(table, "Place %s buffers in %s; --arena-header writes the offsets", buffers.text,
                   into);
}

static bool print_advice(const struct footprint *footprint, FILE *out, struct rtfit_error *error)
{
    struct table table = {.alignment = "rrl"};

    if (footprint->advice_left_out)
        fputs("\nAdvice was left out, since the run is long; --advice computes it.\n", out);
    if (footprint->advice.count == 0)
        return true;
    fputs("\nAdvice: each change was replayed on its own, so the savings do not add up\n", out);
    table_headings(&table, "Saves|Leaves|Change");
    for (size_t i = 0; i < footprint->advice.count; i++) {
        const struct advice *advice = &footprint->advice.items[i];

        add_size(&table, advice->saving_bytes);
        add_size(&table, advice->reserved_bytes);
        add_change(&table, advice, footprint->request.alignment_bytes);
        if (advice->stack) {
            table_headings(&table, "|");
            add_stack(&table, "  in ", advice->stack);
        }
    }
    return table_print(&table, out, error);
}

bool footprint_print_details(const struct footprint *footprint, FILE *out,
                             struct rtfit_error *error)
{
    const struct estimate *estimate = &footprint->estimates[0];

    if (!print_host(&footprint->survey, out, error))
        return false;
    if (!footprint->run)
        return true;
    if (footprint->workload.steps.count == 0) {
        fputs("\nNo allocation was seen in what was traced: ", out);
        print_printable(recording_text(footprint->recording, PROPERTY_TRACED_APIS), out);
        fputs(".\n", out);
        return true;
    }
    if (footprint->survey.traced_runs > 1) {
        fprintf(out, "\nThe rest is of run %" PRIu64 " of ", footprint->run->id);
        print_printable(recording_name(footprint->recording), out);
        fputs("; no run reserves more.\n", out);
    }
    if (!print_groups(footprint, out, error))
        return false;
    if (estimate->reserved_bytes != NOT_RECORDED && estimate->reserved_bytes > 0 &&
        !(print_causes(footprint, out, error) && print_classes(footprint, out, error)))
        return false;
    return print_rankings(footprint, out, error) && print_advice(footprint, out, error);
}
