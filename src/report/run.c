#include "report/run.h"

#include "base/log.h"
#include "report/accelerator.h"
#include "report/table.h"
#include "report/traffic.h"

static const char *const channel_names[CHANNELS] = {"reads", "writes"};

static uint64_t rate_of(const struct regulator_setup *setup, uint64_t events, uint64_t duration_ns)
{
    return bandwidth_of(events, setup->counter->source.event_bytes, duration_ns);
}

static uint64_t overshoot_max(const struct regulator_setup *setup, const struct regulated_run *run,
                              enum channel channel)
{
    uint64_t budget = setup->regulation.events[channel];

    return budget == UNLIMITED_EVENTS ? NOT_RECORDED
                                      : excess_u64(run->peak_events[channel], budget);
}

void warn_of_run(const struct regulator_setup *setup, const struct regulated_run *run)
{
    const struct traffic_source *source = &setup->counter->source;

    for (enum channel channel = READS; channel < CHANNELS; channel++) {
        uint64_t budget = setup->regulation.events[channel];

        if (budget == UNLIMITED_EVENTS)
            continue;
        if (run->events[channel] == 0)
            log_warning(
                "%s never moved, so the limit on %s did nothing; check it with 'rtfit doctor'",
                channel == READS ? source->read_event : source->write_event,
                channel_names[channel]);
        if (setup->method == METHOD_THROTTLE && run->overshoot_p99_events[channel] > budget / 4 + 1)
            log_warning("%s went far past the budget within periods; the program may run at the "
                        "throttle thread's priority, or the counter's interrupt may come late",
                        channel_names[channel]);
    }
    if (!CPU_EQUAL(&run->cpus, &setup->placement->measured))
        log_warning("the program moved itself to other CPUs, and had the budget on each of %s",
                    cpus_format(&run->cpus).text);
    if (run->unheld_periods > 0)
        log_warning(
            "the budget did not hold in %s period%s: a thread of priority 99 had the CPU, or the "
            "kernel's share of each second for ordinary tasks, which 'rtfit apply' lifts",
            format_count(run->unheld_periods).text, plural(run->unheld_periods));
    if (run->parked_periods > 0)
        log_note("%s stalls were made with signals, since the kernel lets no thread hold a CPU for "
                 "a whole second",
                 format_count(run->parked_periods).text);
}

static void add_row(struct table *table, const struct regulator_setup *setup,
                    const struct regulated_run *run, enum channel channel)
{
    uint64_t budget = setup->regulation.events[channel];
    uint64_t period_ns = setup->regulation.period_ns;
    bool limited = budget != UNLIMITED_EVENTS;

    table_cell(table, "%s", channel_names[channel]);
    table_cell(table, "%s",
               limited ? format_budget(budget, setup->counter->source.event_bytes, period_ns).text
                       : "none");
    table_cell(table, "%s", format_count(run->events[channel]).text);
    table_cell(table, "%s",
               format_bandwidth(rate_of(setup, run->events[channel], run->wall_ns)).text);
    table_cell(table, "%s", limited ? format_count(run->overshoot_p99_events[channel]).text : "");
    table_cell(table, "%s", limited ? format_count(overshoot_max(setup, run, channel)).text : "");
}

static const char *describe_limit(const struct regulator_setup *setup,
                                  const struct regulated_run *run)
{
    if (run->events[READS] == 0)
        return "none on reads, since their counter never moved";
    return setup->method == METHOD_THROTTLE ? "exact (throttle thread), for each CPU"
                                            : "approximate (signals), shared by all CPUs";
}

static bool print_text(const struct regulator_setup *setup, const struct regulated_run *run,
                       FILE *out, struct rtfit_error *error)
{
    struct table table = {.alignment = "lrrrrr"};

    fprintf(out, "Ran:     %s on CPU %s, stalled in %s of %s periods of %s\n",
            format_duration(run->wall_ns).text, cpus_format(&run->cpus).text,
            format_count(run->stalled_periods).text, format_count(run->periods).text,
            format_duration(setup->regulation.period_ns).text);
    print_evidence(&setup->counter->source, out);
    fprintf(out, "Limit:   %s\n", describe_limit(setup, run));
    table_headings(&table, "|budget|events|achieved|overshoot p99|max");
    add_row(&table, setup, run, READS);
    if (counter_channels(setup->counter) == CHANNELS)
        add_row(&table, setup, run, WRITES);
    return table_print(&table, out, error);
}

static json_t *json_channel(const struct regulator_setup *setup, const struct regulated_run *run,
                            enum channel channel)
{
    if (channel >= counter_channels(setup->counter))
        return json_null();
    return json_pack("{s:o s:o s:o s:o s:o s:o}", "budget_events",
                     json_budget(setup->regulation.events[channel]), "events",
                     json_quantity(run->events[channel]), "achieved_bytes_per_s",
                     json_quantity(rate_of(setup, run->events[channel], run->wall_ns)),
                     "peak_period_events", json_quantity(run->peak_events[channel]),
                     "overshoot_p99_events", json_quantity(run->overshoot_p99_events[channel]),
                     "overshoot_max_events", json_quantity(overshoot_max(setup, run, channel)));
}

bool report_gated_run(const struct gate_state *gate, int status, bool as_json, FILE *out,
                      struct rtfit_error *error)
{
    if (as_json)
        return json_print(json_pack("{s:i s:o}", "exit_status", status, "gate", json_gate(gate)),
                          out, error);
    print_gate(gate, out);
    return true;
}

bool report_run(const struct regulator_setup *setup, const struct regulated_run *run,
                const struct gate_state *gate, int status, bool as_json, FILE *out,
                struct rtfit_error *error)
{
    if (!as_json && gate)
        print_gate(gate, out);
    if (!as_json)
        return print_text(setup, run, out, error);
    json_t *object = json_pack(
        "{s:s s:b s:s s:i s:o s:o s:o s:o s:o s:o}", "method", regulator_method_name(setup->method),
        "approximate", setup->method == METHOD_SIGNALS, "cpus", cpus_format(&run->cpus).text,
        "exit_status", status, "wall_ns", json_quantity(run->wall_ns), "period_ns",
        json_quantity(setup->regulation.period_ns), "periods", json_quantity(run->periods),
        "stalled_periods", json_quantity(run->stalled_periods), "reads",
        json_channel(setup, run, READS), "writes", json_channel(setup, run, WRITES));

    if (json_object_set_new(object, "unheld_periods", json_quantity(run->unheld_periods)) != 0 ||
        json_object_set_new(object, "gate", gate ? json_gate(gate) : json_null()) != 0) {
        json_decref(object);
        return FAIL_NO_MEMORY(error);
    }
    return json_print(json_with_evidence(object, &setup->counter->source), out, error);
}
