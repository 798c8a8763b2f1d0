/* A diff as text and as JSON. docs/diff.md lists the keys. */
#include "report/diff/diff.h"

#include <string.h>

#include "report/paragraph.h"
#include "report/printable.h"
#include "report/table.h"
#include "report/traffic.h"

static const struct {
    const char *key;
    const char *title;
    const char *heading;
} place_kinds[PLACE_KINDS] = {
    [PLACE_SITE] = {"sites", "Call sites that hold more at once", "Call site"},
    [PLACE_KERNEL] = {"kernels", "Kernels with more traffic", "Kernel"},
    [PLACE_BUFFER] = {"buffers", "Buffers with more traffic", "Allocated in"},
    [PLACE_STRETCH] = {"stretches", "Stretches of time with more traffic", "Stretch"},
};

static const char *finding_of(const struct change *change)
{
    if (!change_is_known(change))
        return "not recorded";
    if (change->figures[OLD] == change->figures[NEW])
        return "same";
    if (!change_is_beyond_spread(change))
        return "within spread";
    return change_growth(change) > 0 ? "grew" : "shrank";
}

static void add_change(struct table *table, const struct change *change, enum measure measure)
{
    uint64_t before = change->figures[OLD];
    uint64_t after = change->figures[NEW];

    table_cell(table, "%s", format_measure(measure, before).text);
    table_cell(table, "%s", format_measure(measure, after).text);
    if (!change_is_known(change) || before == after) {
        table_headings(table, "|");
    } else {
        table_cell(table, "%s%s", after > before ? "+" : "-",
                   format_measure(measure, max_u64(before, after) - min_u64(before, after)).text);
        table_cell(table, "%s",
                   before ? format_share((double)after - (double)before, (double)before, true).text
                          : "new");
    }
    table_cell(table, "%s", format_measure(measure, change->spread).text);
    table_cell(table, "%s", finding_of(change));
}

static bool print_figures(const struct diff *diff, FILE *out, struct rtfit_error *error)
{
    struct table table = {.alignment = "llrrrrrlll"};

    table_headings(&table, "|Figure|Old|New|Change||Spread||Evidence");
    table_cell(&table, "%s", diff->standing == STANDING_NONE ? "" : "Threshold");
    for (size_t i = 0; i < diff->figures.count; i++) {
        const struct diff_figure *figure = &diff->figures.items[i];

        table_cell(&table, "%s", aspect_names[figure->aspect]);
        if (figure->budget_bytes_per_s == NOT_RECORDED)
            table_cell(&table, "%s", figure->name);
        else
            table_cell(&table, "at %s", format_bandwidth(figure->budget_bytes_per_s).text);
        add_change(&table, &figure->change, figure->measure);
        table_cell(&table, "%s", evidence_name(figure->evidence));
        table_cell(&table, "%s",
                   figure->standing == STANDING_NONE ? "" : standing_name(figure->standing));
    }
    return table_print(&table, out, error);
}

static bool print_places(const struct diff *diff, enum place_kind kind, FILE *out,
                         struct rtfit_error *error)
{
    const struct places *places = &diff->places[kind];
    size_t shown = min_u64(places->count, diff->request->max_places);
    struct table table = {.alignment = "rrrrrll"};

    if (shown == 0)
        return true;
    fprintf(out, "\n%s", place_kinds[kind].title);
    if (shown < places->count)
        fprintf(out, " (%zu of %zu; see --places)", shown, places->count);
    fputc('\n', out);
    table_headings(&table, "Old|New|Change||Spread|");
    table_cell(&table, "%s", place_kinds[kind].heading);
    for (size_t i = 0; i < shown; i++) {
        const char *name = *places->items[i].name ? places->items[i].name : "(not recorded)";
        const char *caller = strchr(name, '\n');

        add_change(&table, &places->items[i].change, MEASURE_BYTES);
        table_cell(&table, "%.*s", (int)strcspn(name, "\n"), name);
        if (caller && caller[1]) {
            table_headings(&table, "|||||");
            table_cell(&table, "  from %.*s", (int)strcspn(caller + 1, "\n"), caller + 1);
        }
    }
    return table_print(&table, out, error);
}

static void print_verdict(const struct diff *diff, FILE *out)
{
    static const char *const verdicts[] = {
        [STANDING_NONE] = "No threshold was given; --threshold 5% makes this a gate.",
        [STANDING_HOLDS] = "The threshold holds.",
        [STANDING_NOT_SHOWN] = "The threshold is NOT SHOWN to hold: evidence is missing.",
        [STANDING_VIOLATED] = "The threshold is EXCEEDED.",
    };

    fprintf(out, "\n%s%s\n", verdicts[diff->standing],
            diff->emulated ? " The times are emulated, not those of the hardware." : "");
    for (enum aspect aspect = 0; aspect < ASPECTS; aspect++) {
        char lead[32];

        snprintf(lead, sizeof(lead), "  %s: ", aspect_names[aspect]);
        if (*diff->doubts[aspect].message)
            print_paragraph(lead, diff->doubts[aspect].message, out);
    }
}

bool diff_print_text(const struct diff *diff, FILE *out, struct rtfit_error *error)
{
    for (enum side_of_diff side = OLD; side < SIDES; side++) {
        size_t runs = recording_run_count(diff->recordings[side]);

        fputs(side == OLD ? "From " : " to ", out);
        print_printable(diff->request->paths[side], out);
        fprintf(out, " (%zu run%s)", runs, plural(runs));
    }
    fputs(*diff->allocator ? ", under the allocator model " : "", out);
    print_printable(diff->allocator, out);
    fputs("\n\n", out);
    bool ok = print_figures(diff, out, error);

    for (enum place_kind kind = 0; ok && kind < PLACE_KINDS; kind++)
        ok = print_places(diff, kind, out, error);
    if (ok)
        print_verdict(diff, out);
    return ok;
}

static json_t *json_change(const struct change *change, enum measure measure)
{
    return json_pack("{ss so so so ss}", "unit", measure_unit(measure),
                     measure_key("old", measure).text, json_quantity(change->figures[OLD]),
                     measure_key("new", measure).text, json_quantity(change->figures[NEW]),
                     measure_key("spread", measure).text, json_quantity(change->spread), "finding",
                     finding_of(change));
}

static json_t *json_figure(const struct diff *diff, const struct diff_figure *figure)
{
    return json_merged(
        json_pack("{ss ss ss so so ss}", "aspect", aspect_names[figure->aspect], "name",
                  figure->name, "evidence", evidence_name(figure->evidence), "budget_bytes_per_s",
                  json_quantity(figure->budget_bytes_per_s), "threshold_ppm",
                  json_quantity(threshold_of(&diff->request->thresholds, figure->aspect)),
                  "verdict", standing_name(figure->standing)),
        json_change(&figure->change, figure->measure));
}

static json_t *json_places(const struct diff *diff, enum place_kind kind)
{
    const struct places *places = &diff->places[kind];
    json_t *array = json_array();

    for (size_t i = 0; i < min_u64(places->count, diff->request->max_places); i++) {
        const struct place *place = &places->items[i];

        array = json_with(array, json_merged(json_pack("{so}", "name", json_text(place->name)),
                                             json_change(&place->change, MEASURE_BYTES)));
    }
    return json_pack("{so}", place_kinds[kind].key, array);
}

bool diff_print_json(const struct diff *diff, FILE *out, struct rtfit_error *error)
{
    json_t *figures = json_array();
    json_t *missing = json_array();

    for (size_t i = 0; i < diff->figures.count; i++)
        figures = json_with(figures, json_figure(diff, &diff->figures.items[i]));
    for (enum aspect aspect = 0; aspect < ASPECTS; aspect++) {
        if (*diff->doubts[aspect].message)
            missing =
                json_with(missing, json_pack("{ss so}", "aspect", aspect_names[aspect], "text",
                                             json_text(diff->doubts[aspect].message)));
    }
    json_t *object =
        json_pack("{so ss sb so so so}", "holds",
                  diff->standing == STANDING_NONE ? json_null()
                                                  : json_boolean(diff->standing == STANDING_HOLDS),
                  "verdict", standing_name(diff->standing), "emulated", diff->emulated, "allocator",
                  json_text(*diff->allocator ? diff->allocator : NULL), "figures", figures,
                  "missing", missing);

    for (enum place_kind kind = 0; kind < PLACE_KINDS; kind++)
        object = json_merged(object, json_places(diff, kind));
    return json_print(object, out, error);
}
