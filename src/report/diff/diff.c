/* Opens the two recordings, refuses those that do not compare, and holds the gate. */
#include "report/diff/diff.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/log.h"

const char *const aspect_names[ASPECTS] = {"footprint", "traffic", "bound"};

bool thresholds_parse(const char *text, struct thresholds *thresholds, struct rtfit_error *error)
{
    size_t length = strcspn(text, "=");

    if (!text[length])
        return parse_percent(text, &thresholds->all_ppm, error);
    for (enum aspect aspect = 0; aspect < ASPECTS; aspect++) {
        if (strlen(aspect_names[aspect]) == length &&
            strncasecmp(text, aspect_names[aspect], length) == 0)
            return parse_percent(text + length + 1, &thresholds->own_ppm[aspect], error);
    }
    return FAIL(error, "'%.*s' is none of footprint, traffic and bound", (int)length, text);
}

uint64_t threshold_of(const struct thresholds *thresholds, enum aspect aspect)
{
    return thresholds->own_ppm[aspect] != NOT_RECORDED ? thresholds->own_ppm[aspect]
                                                       : thresholds->all_ppm;
}

bool diff_add_figure(struct diff *diff, struct diff_figure figure, struct rtfit_error *error)
{
    if (figure.budget_bytes_per_s == 0)
        figure.budget_bytes_per_s = NOT_RECORDED;
    return max_recorded(figure.change.figures[OLD], figure.change.figures[NEW]) == NOT_RECORDED ||
           ARRAY_PUSH(&diff->figures, figure, error);
}

static bool check_setups(const struct diff *diff, struct rtfit_error *error)
{
    static const struct {
        const char *key;
        const char *what;
        bool refused;
    } setups[] = {
        {PROPERTY_TRACED_APIS, "traced APIs", true},
        {"cache", "cache model", true},
        {"kernel_counted", "counting of kernel mode", true},
        {"system_wide", "counting of the whole machine", true},
        {PROPERTY_ACCELERATOR_EVENT, "accelerator's event", true},
        {"command", "command line"},
        {"board", "board"},
        {"cpu_model", "CPU"},
        {"power_mode", "power mode"},
        {"cpu_max_khz", "CPU clock"},
        {"interval_ns", "sampling interval"},
    };

    for (size_t i = 0; i < COUNT_OF(setups); i++) {
        const char *before = recording_text(diff->recordings[OLD], setups[i].key);
        const char *after = recording_text(diff->recordings[NEW], setups[i].key);

        if (!before || !after || strcmp(before, after) == 0)
            continue;
        if (setups[i].refused)
            return FAIL(error, "they differ in the %s (%s, then %s); record both alike",
                        setups[i].what, before, after);
        log_warning("the recordings differ in the %s (%s, then %s), which may be the cause of a "
                    "change",
                    setups[i].what, before, after);
    }
    return true;
}

static bool check_comparable(struct diff *diff, struct rtfit_error *error)
{
    for (enum side_of_diff side = OLD; side < SIDES; side++) {
        if (recording_run_count(diff->recordings[side]) == 0)
            return FAIL(error, "%s has no finished run", diff->request->paths[side]);
    }
    diff->emulated = recording_traffic_source(diff->recordings[OLD]).emulated;
    if (diff->emulated != recording_traffic_source(diff->recordings[NEW]).emulated)
        return FAIL(error,
                    "%s ran under the cache model's emulator and the other did not; record "
                    "both alike",
                    diff->request->paths[diff->emulated ? OLD : NEW]);
    return check_setups(diff, error);
}

static enum standing judge(const struct diff *diff, const struct diff_figure *figure)
{
    const struct change *change = &figure->change;
    uint64_t threshold_ppm = threshold_of(&diff->request->thresholds, figure->aspect);

    if (threshold_ppm == NOT_RECORDED)
        return STANDING_NONE;
    if (!change_is_known(change))
        return STANDING_NOT_SHOWN;
    bool over = change_growth(change) > scale_u64(change->figures[OLD], threshold_ppm, WHOLE_PPM);

    if (over && (diff->request->ignore_spread || change_is_beyond_spread(change)))
        return STANDING_VIOLATED;
    if (over)
        log_warning("%s grew past the threshold, but by no more than the runs' spread, so it "
                    "passes; --ignore-spread fails it",
                    figure->name);
    return *diff->doubts[figure->aspect].message ? STANDING_NOT_SHOWN : STANDING_HOLDS;
}

static bool hold_gate(struct diff *diff, struct rtfit_error *error)
{
    bool compared[ASPECTS] = {false};
    bool any = false;

    for (size_t i = 0; i < diff->figures.count; i++) {
        struct diff_figure *figure = &diff->figures.items[i];

        figure->standing = judge(diff, figure);
        diff->standing = figure->standing > diff->standing ? figure->standing : diff->standing;
        compared[figure->aspect] = true;
        any |= change_is_known(&figure->change);
    }
    for (enum aspect aspect = 0; aspect < ASPECTS; aspect++) {
        if (compared[aspect] || diff->request->thresholds.own_ppm[aspect] == NOT_RECORDED)
            continue;
        error_set(&diff->doubts[aspect], 0, "it was not recorded in either");
        diff->standing = diff->standing > STANDING_NOT_SHOWN ? diff->standing : STANDING_NOT_SHOWN;
    }
    return any || FAIL(error, "they have neither traffic nor memory in common");
}

bool diff_make(const struct diff_request *request, struct diff *diff, struct rtfit_error *error)
{
    *diff = (struct diff){request};
    for (enum side_of_diff side = OLD; side < SIDES; side++) {
        if (!import_open(request->paths[side], &request->forecast.import, &diff->recordings[side],
                         error))
            return false;
    }
    return (check_comparable(diff, error) && diff_memory(diff, error) &&
            diff_traffic(diff, error) && diff_kernels(diff, error) && hold_gate(diff, error)) ||
           FAIL_AT(error, "%s and %s cannot be compared", request->paths[OLD], request->paths[NEW]);
}

void diff_release(struct diff *diff)
{
    recording_close(diff->recordings[OLD]);
    recording_close(diff->recordings[NEW]);
    free(diff->figures.items);
    for (enum place_kind kind = 0; kind < PLACE_KINDS; kind++)
        places_release(&diff->places[kind]);
}
