/* The two workloads' traffic, time and bound, and the stretches of the run that read more. */
#include "report/diff/diff.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bandwidth/envelope.h"
#include "bandwidth/profile.h"
#include "report/predict.h"

#define STRETCHES 20

/* What to take from each run: its time, or a channel's bytes between two twentieths of it. */
struct reading {
    bool time;
    enum channel channel;
    size_t from;
    size_t to;
};

static uint64_t read_run(const struct samples *run, struct reading reading, uint64_t event_bytes)
{
    uint64_t wall_ns = last_sample(run)->wall_ns;

    if (reading.time)
        return wall_ns;
    double before =
        likely_events_by(run, reading.channel, scale_u64(wall_ns, reading.from, STRETCHES));
    double after =
        likely_events_by(run, reading.channel, scale_u64(wall_ns, reading.to, STRETCHES));

    return scale_u64((uint64_t)llround(fmin(after - (reading.from ? before : 0), 0x1p62)),
                     event_bytes, 1);
}

static bool compare_runs(const struct workload workloads[SIDES], struct reading reading,
                         struct change *change, struct rtfit_error *error)
{
    struct run_values values[SIDES] = {0};
    bool ok = true;

    for (enum side_of_diff side = OLD; side < SIDES; side++) {
        const struct workload *workload = &workloads[side];
        bool counted = reading.channel == READS || *workload->source.write_event;

        for (size_t i = 0; ok && counted && i < workload->runs.count; i++)
            ok = ARRAY_PUSH(
                &values[side],
                read_run(&workload->runs.items[i], reading, workload->source.event_bytes), error);
    }
    *change = change_of(values, SUMMARY_MEDIAN);
    free(values[OLD].items);
    free(values[NEW].items);
    return ok;
}

static bool add_stretch(struct diff *diff, const struct workload workloads[SIDES],
                        struct reading reading, uint64_t new_ns, struct rtfit_error *error)
{
    struct change change;
    char name[192];

    snprintf(name, sizeof(name), "%s from %s to %s (%zu%% to %zu%% of the %s)",
             reading.channel == READS ? "reads" : "writes",
             format_duration(scale_u64(new_ns, reading.from, STRETCHES)).text,
             format_duration(scale_u64(new_ns, reading.to, STRETCHES)).text,
             100 * reading.from / STRETCHES, 100 * reading.to / STRETCHES,
             workload_unit(&workloads[NEW]));
    return compare_runs(workloads, reading, &change, error) &&
           places_add(&diff->places[PLACE_STRETCH], name, change, error);
}

/* Neighbouring twentieths that each grew beyond their spread are one stretch. */
static bool find_stretches(struct diff *diff, const struct workload workloads[SIDES],
                           enum channel channel, uint64_t new_ns, struct rtfit_error *error)
{
    size_t from = 0;

    for (size_t i = 0; i <= STRETCHES; i++) {
        struct change change = {0};

        if (i < STRETCHES &&
            !compare_runs(workloads, (struct reading){false, channel, i, i + 1}, &change, error))
            return false;
        if (change_growth(&change) > 0 && change_is_beyond_spread(&change))
            continue;
        if (from < i &&
            !add_stretch(diff, workloads, (struct reading){false, channel, from, i}, new_ns, error))
            return false;
        from = i + 1;
    }
    places_sort(&diff->places[PLACE_STRETCH]);
    return true;
}

static bool add_totals(struct diff *diff, const struct workload workloads[SIDES],
                       enum evidence evidence, struct change *time, struct rtfit_error *error)
{
    bool ok = compare_runs(workloads, (struct reading){.time = true}, time, error);

    for (enum channel channel = READS; ok && channel < CHANNELS; channel++) {
        struct diff_figure figure = {ASPECT_TRAFFIC, channel == READS ? "reads" : "writes",
                                     MEASURE_BYTES, .evidence = evidence};

        ok = compare_runs(workloads, (struct reading){false, channel, 0, STRETCHES}, &figure.change,
                          error) &&
             diff_add_figure(diff, figure, error) &&
             (change_growth(&figure.change) == 0 ||
              find_stretches(diff, workloads, channel, time->figures[NEW], error));
    }
    return ok && diff_add_figure(diff,
                                 (struct diff_figure){ASPECT_BOUND, "isolated", MEASURE_NS, *time,
                                                      EVIDENCE_MEASURED},
                                 error);
}

/* OLD's mean rate binds in its bursts, so the bound feels both more traffic and more time. */
static bool choose_budget(const struct workload workloads[SIDES], uint64_t old_ns,
                          struct forecast_request *request, struct rtfit_error *error)
{
    uint64_t overhead_events = request->board.has_overhead ? request->board.overhead.events : 0;
    struct change reads;

    if (!compare_runs(workloads, (struct reading){false, READS, 0, STRETCHES}, &reads, error))
        return false;
    uint64_t events = scale_u64(reads.figures[OLD] / workloads[OLD].source.event_bytes,
                                request->period_ns, max_u64(old_ns, 1));

    request->budgets =
        (struct budget_list){{{min_u64(events, INT32_MAX) + overhead_events + 1, true}}, 1};
    return true;
}

static bool add_bounds(struct diff *diff, struct workload workloads[SIDES],
                       struct forecast_request *request, const struct change *time,
                       struct rtfit_error *error)
{
    struct forecast forecasts[SIDES];
    bool ok =
        request->budgets.count > 0 || choose_budget(workloads, time->figures[OLD], request, error);

    /* The regulator is no part of the program, so both are given the same. */
    workloads[OLD].overhead.time_ns = workloads[NEW].overhead.time_ns =
        max_u64(workloads[OLD].overhead.time_ns, workloads[NEW].overhead.time_ns);
    for (enum side_of_diff side = OLD; ok && side < SIDES; side++)
        ok = forecast_make(&workloads[side], request, &forecasts[side], error);
    if (ok)
        warn_of_forecast(&forecasts[NEW]);
    for (size_t i = 0; ok && i < request->budgets.count; i++) {
        const struct prediction *before = &forecasts[OLD].predictions[i];
        struct change change = {{before->bound_ns, forecasts[NEW].predictions[i].bound_ns},
                                workloads[OLD].runs.count > 1 ? before->spread_ns : NOT_RECORDED};

        ok = diff_add_figure(diff,
                             (struct diff_figure){ASPECT_BOUND, "bound", MEASURE_NS, change,
                                                  workloads[OLD].source.evidence,
                                                  bandwidth_of(before->budget_events,
                                                               workloads[OLD].source.event_bytes,
                                                               request->period_ns)},
                             error);
    }
    return ok;
}

static bool check_sources(const struct workload workloads[SIDES], struct rtfit_error *error)
{
    const struct traffic_source *before = &workloads[OLD].source;
    const struct traffic_source *after = &workloads[NEW].source;

    if (strcmp(before->read_event, after->read_event) != 0 || before->evidence != after->evidence)
        return FAIL(error, "they count different events (%s, then %s)", before->read_event,
                    after->read_event);
    if (*before->write_event && *after->write_event &&
        strcmp(before->write_event, after->write_event) != 0)
        return FAIL(error, "they count different writes (%s, then %s)", before->write_event,
                    after->write_event);
    if (before->event_bytes != after->event_bytes)
        return FAIL(error, "their events differ in size (%s, then %s)",
                    format_bytes(before->event_bytes).text, format_bytes(after->event_bytes).text);
    return (workloads[OLD].job_count > 0) == (workloads[NEW].job_count > 0) ||
           FAIL(error, "only one of them marks its jobs; --whole-runs compares the runs");
}

static void doubt_traffic(struct diff *diff, const struct workload workloads[SIDES])
{
    const struct recording *recording = diff->recordings[NEW];
    const char *path = diff->request->paths[NEW];
    struct rtfit_error *doubt = &diff->doubts[ASPECT_TRAFFIC];

    if ((workloads[NEW].flags & RUN_READS_NEVER_MOVED) ||
        (workloads[NEW].flags & ~workloads[OLD].flags & RUN_WRITES_NEVER_MOVED))
        error_set(doubt, 0, "%s: a counter never moved", path);
    for (size_t i = 0; i < recording_run_count(recording); i++) {
        if (recording_run(recording, i)->flags & RUN_FAILED)
            error_set(doubt, 0, "%s: the program failed in a run, which is left out", path);
    }
    diff->doubts[ASPECT_BOUND] = *doubt;
}

bool diff_traffic(struct diff *diff, struct rtfit_error *error)
{
    const struct forecast_settings *settings = &diff->request->forecast;
    struct forecast_request request = settings->request;
    struct workload workloads[SIDES] = {0};
    enum evidence evidence = EVIDENCE_NONE;
    struct change time;
    bool ok = !settings->board_path || board_load(settings->board_path, &request.board, error);

    for (enum side_of_diff side = OLD; ok && side < SIDES; side++) {
        struct recording *recording = diff->recordings[side];
        struct traffic_source *source = &workloads[side].source;

        if (recording_traffic_source(recording).evidence == EVIDENCE_NONE)
            continue;
        workloads[side].whole_runs = settings->whole_runs;
        ok = add_forecast_input(&settings->import, recording, recording, &workloads[side], error);
        evidence = source->evidence;
        if (request.board.line_bytes > 0 && source->size_is_assumed)
            source->event_bytes = request.board.line_bytes;
    }
    bool both = workloads[OLD].runs.count > 0 && workloads[NEW].runs.count > 0;

    ok = ok && (!both || check_sources(workloads, error)) &&
         add_totals(diff, workloads, evidence, &time, error) &&
         (!both || add_bounds(diff, workloads, &request, &time, error));
    if (both)
        doubt_traffic(diff, workloads);
    workload_release(&workloads[OLD]);
    workload_release(&workloads[NEW]);
    return ok;
}
