#include "report/apply.h"

#include <stdlib.h>

#include "base/log.h"
#include "base/shell_words.h"
#include "base/units.h"
#include "report/json.h"
#include "report/printable.h"
#include "report/table.h"

static bool is_undoing(const struct apply_result *result)
{
    return result->journal.phase == PHASE_RESTORING || result->state == APPLY_INTERRUPTED;
}

/* Undoing goes from the last step to the first. */
static const struct apply_step *step_at(const struct apply_result *result, size_t index)
{
    const struct change *change = &result->journal.change;

    return &change->steps.items[is_undoing(result) ? change->steps.count - 1 - index : index];
}

static bool print_steps(const struct apply_result *result, FILE *out, struct rtfit_error *error)
{
    struct table table = {.alignment = "ll"};
    bool ok = true;

    for (size_t i = 0; ok && i < result->journal.change.steps.count; i++) {
        const struct apply_step *step = step_at(result, i);
        const struct word_list *action = is_undoing(result) ? &step->undo : &step->action;
        char *words = NULL;

        ok = action->count == 0 || shell_words_join(action->items, &words, error);
        table_cell(&table, "%s", step->enforcer);
        table_cell(&table, "%s", words ? words : "");
        free(words);
    }
    return table_print(&table, out, error) && ok;
}

static bool print_limits(const struct apply_result *result, FILE *out, struct rtfit_error *error)
{
    static const char *const states[] = {"", "read back", "written, not confirmed", "LOST"};
    const struct change *change = &result->journal.change;
    struct table table = {.alignment = "lllrrll"};

    table_headings(&table, result->state == APPLY_DRY_RUN ? "||enforcer|planned|rounded|setting|"
                                                          : "||enforcer|planned|in force|setting|");
    for (size_t i = 0; i < change->limits.count; i++) {
        const struct enforced_limit *limit = &change->limits.items[i];
        bool unplanned =
            limit->planned_bytes_per_s == NOT_RECORDED && limit->bytes_per_s != NOT_RECORDED;

        table_cell(&table, "%s", limit->subject);
        table_cell(&table, "%s", limit->traffic);
        table_cell(&table, "%s", limit->enforcer);
        table_cell(&table, "%s",
                   unplanned ? "no limit" : format_bandwidth(limit->planned_bytes_per_s).text);
        table_cell(&table, "%s",
                   limit->state == LIMIT_LOST ? "" : format_bandwidth(limit->bytes_per_s).text);
        table_cell(&table, "%s", limit->setting_text);
        table_cell(&table, "%s", states[limit->state]);
    }
    return table_print(&table, out, error);
}

static void print_line(const char *label, const char *text, FILE *out)
{
    fputs(label, out);
    print_printable(text, out);
    fputc('\n', out);
}

static void print_remarks(const struct change *change, FILE *out)
{
    for (size_t i = 0; i < change->limits.count; i++) {
        const struct enforced_limit *limit = &change->limits.items[i];

        if (!*limit->remark)
            continue;
        print_printable(limit->subject, out);
        fprintf(out, ", %s", limit->traffic);
        print_line(": ", limit->remark, out);
    }
    for (size_t i = 0; i < change->caveats.count; i++)
        print_line("Note: ", change->caveats.items[i], out);
}

static const char *verdict_of(const struct apply_result *result)
{
    static const char *const verdicts[] = {
        [APPLY_NOTHING] = "No plan is applied.",
        [APPLY_IN_FORCE] = "The plan is in force. 'rtfit apply --restore' undoes it.",
        [APPLY_BROKEN] =
            "The plan is NOT in force. Run 'rtfit apply --restore', and apply it again.",
        [APPLY_BUSY] = "Another 'rtfit apply' is at work.",
        [APPLY_INTERRUPTED] =
            "The plan is partly applied. 'rtfit apply --restore' takes these steps.",
        [APPLY_DRY_RUN] = "This was a dry run: nothing was changed.",
        [APPLY_RESTORED] = "The plan is no longer applied.",
    };
    const struct change *change = &result->journal.change;

    for (size_t i = 0; result->state == APPLY_IN_FORCE && i < change->limits.count; i++) {
        if (change->limits.items[i].state == LIMIT_UNCONFIRMED)
            return "The plan is written, but not all of it is confirmed. 'rtfit apply --restore' "
                   "undoes it.";
    }
    return change->obstacles.count > 0
               ? "This was a dry run: nothing was changed. A real one would be REFUSED here."
               : verdicts[result->state];
}

static bool print_text(const struct apply_result *result, FILE *out, struct rtfit_error *error)
{
    const struct change *change = &result->journal.change;

    if (result->state != APPLY_NOTHING)
        print_line("Plan: ", result->journal.plan.text, out);
    if (result->state != APPLY_BUSY && change->steps.count > 0 &&
        (result->state == APPLY_DRY_RUN || is_undoing(result))) {
        fputs("Steps:\n", out);
        if (!print_steps(result, out, error))
            return false;
    }
    if (change->limits.count > 0) {
        fputs("Limits:\n", out);
        if (!print_limits(result, out, error))
            return false;
        print_remarks(change, out);
    }
    for (size_t i = 0; i < change->obstacles.count; i++)
        print_line("Obstacle: ", change->obstacles.items[i], out);
    print_line("", verdict_of(result), out);
    return true;
}

static json_t *json_words(const struct word_list *words)
{
    json_t *array = json_array();

    for (size_t i = 0; i < words->count; i++)
        array = json_with(array, json_text(words->items[i]));
    return array;
}

static json_t *json_limit(const struct enforced_limit *limit)
{
    return json_pack(
        "{s:o s:o s:o s:o s:o s:o s:s s:o}", "subject", json_text(limit->subject), "traffic",
        json_text(limit->traffic), "enforcer", json_text(limit->enforcer), "planned_bytes_per_s",
        json_quantity(limit->planned_bytes_per_s), "in_force_bytes_per_s",
        json_quantity(limit->state == LIMIT_LOST ? NOT_RECORDED : limit->bytes_per_s), "setting",
        json_text(limit->setting_text), "state", limit_state_name(limit->state), "remark",
        json_text(*limit->remark ? limit->remark : NULL));
}

bool report_apply(const struct apply_result *result, bool as_json, FILE *out,
                  struct rtfit_error *error)
{
    const struct change *change = &result->journal.change;

    if (!as_json)
        return print_text(result, out, error);
    json_t *steps = json_array();
    json_t *limits = json_array();

    for (size_t i = 0; i < change->steps.count; i++) {
        const struct apply_step *step = step_at(result, i);

        steps = json_with(steps, json_pack("{s:o s:o s:o}", "enforcer", json_text(step->enforcer),
                                           "action", json_words(&step->action), "undo",
                                           json_words(&step->undo)));
    }
    for (size_t i = 0; i < change->limits.count; i++)
        limits = json_with(limits, json_limit(&change->limits.items[i]));
    return json_print(
        json_pack("{s:s s:o s:o s:o s:o s:o}", "state", apply_state_name(result->state), "plan",
                  json_text(result->state == APPLY_NOTHING ? NULL : result->journal.plan.text),
                  "steps", steps, "limits", limits, "caveats", json_words(&change->caveats),
                  "obstacles", json_words(&change->obstacles)),
        out, error);
}
