#include "target/enforcer/cpu_budget.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/units.h"

uint64_t planned_events(const struct plan_cpu *cpu, enum channel channel)
{
    return channel == WRITES ? cpu->write_budget_events : cpu->budget_events;
}

uint64_t planned_traffic(const struct plan *plan, const struct plan_cpu *cpu)
{
    /* Where the plan does not say, a read brings one write, as in a board that does not. */
    uint64_t writes =
        cpu->write_budget_events != NOT_RECORDED ? cpu->write_budget_events : cpu->budget_events;

    if (cpu->bytes_per_s != NOT_RECORDED && cpu->bytes_per_s != 0)
        return cpu->bytes_per_s;
    return bandwidth_of(min_u64(cpu->budget_events, INT64_MAX / 2) + min_u64(writes, INT64_MAX / 2),
                        plan->event_bytes, plan->period_ns);
}

const struct plan_cpu *first_write_budget(const struct plan *plan)
{
    for (size_t i = 0; i < plan->cpus.count; i++) {
        if (plan->cpus.items[i].write_budget_events != NOT_RECORDED)
            return &plan->cpus.items[i];
    }
    return NULL;
}

bool check_no_write_budget(const struct preparation *work, const char *what,
                           struct rtfit_error *error)
{
    const struct plan_cpu *cpu = first_write_budget(work->plan);

    return !cpu || FAIL(error,
                        "%s:%zu: %s cannot limit writes; plan without a write budget, or "
                        "choose another --enforcer",
                        work->plan->file, cpu->line, what);
}

uint64_t needed_events(const struct plan_cpu *cpu, enum channel channel)
{
    if (cpu->role == ROLE_BEST_EFFORT)
        return 1;
    /* The plan says what is needed only of reads, and only where it does not limit writes. */
    if (cpu->write_budget_events != NOT_RECORDED)
        return planned_events(cpu, channel);
    return min_u64(cpu->smallest_budget_events, cpu->budget_events);
}

static double percent_of(uint64_t part, uint64_t whole)
{
    return 100.0 * (double)part / (double)whole;
}

static bool accept_less(struct preparation *work, const struct plan_cpu *cpu, enum channel channel,
                        uint64_t planned, uint64_t granted, struct rtfit_error *error)
{
    uint64_t events = scale_u64(planned_events(cpu, channel), granted, planned);

    if (events < needed_events(cpu, channel))
        return FAIL(error, "%.1f%% of it is %sev, and its tasks need %sev for their deadlines",
                    percent_of(granted, planned), format_count(events).text,
                    format_count(needed_events(cpu, channel)).text);
    /* With two budgets, the plan does not say what share is whose. */
    if (cpu->utilization_ppm != NOT_RECORDED && cpu->write_budget_events == NOT_RECORDED)
        work->change->freed_ppm += scale_u64(cpu->utilization_ppm, planned - granted, planned);
    return true;
}

static bool accept_more(struct preparation *work, const struct plan_cpu *cpu, uint64_t planned,
                        uint64_t granted, struct rtfit_error *error)
{
    const struct plan *plan = work->plan;

    if (cpu->utilization_ppm == NOT_RECORDED || plan->utilization_ppm == NOT_RECORDED ||
        plan->saturation_ppm == NOT_RECORDED)
        return FAIL(error, "%.1f%% of it may saturate DRAM, of which the plan has no figures",
                    percent_of(granted, planned));
    uint64_t added_ppm =
        min_u64(scale_u64(cpu->utilization_ppm, granted - planned, planned), INT64_MAX / 2) + 1;
    uint64_t total_ppm = excess_u64(plan->utilization_ppm + work->change->added_ppm + added_ppm,
                                    work->change->freed_ppm);

    if (total_ppm > plan->saturation_ppm)
        return FAIL(error, "%.1f%% of it takes DRAM to %.1f%%, past its saturation at %.1f%%",
                    percent_of(granted, planned), percent_of(total_ppm, WHOLE_PPM),
                    percent_of(plan->saturation_ppm, WHOLE_PPM));
    work->change->added_ppm += added_ppm;
    return true;
}

static bool cannot_express(const struct preparation *work, const struct plan_cpu *cpu,
                           struct rtfit_error *error)
{
    error_append(error, "; choose another --enforcer, or leave the plan more slack");
    return FAIL_AT(error, "%s:%zu: %s cannot express the budget of CPU %" PRIu64, work->plan->file,
                   cpu->line, work->enforcer->name, cpu->cpu);
}

static bool accept(struct preparation *work, const struct plan_cpu *cpu, enum channel channel,
                   uint64_t planned, uint64_t granted, struct rtfit_error *error)
{
    if (granted == planned)
        return true;
    return granted < planned ? accept_less(work, cpu, channel, planned, granted, error)
                             : accept_more(work, cpu, planned, granted, error);
}

bool accept_rounding(struct preparation *work, const struct plan_cpu *cpu, enum channel channel,
                     uint64_t planned, uint64_t granted, struct rtfit_error *error)
{
    return accept(work, cpu, channel, planned, granted, error) || cannot_express(work, cpu, error);
}

bool round_to_steps(struct preparation *work, const struct plan_cpu *cpu, enum channel channel,
                    uint64_t planned, uint64_t step, uint64_t least, uint64_t most, uint64_t *steps,
                    struct rtfit_error *error)
{
    uint64_t below = min_u64(planned / step, most);
    uint64_t above = max_u64(below + 1, least);
    struct rtfit_error why_not;

    *steps = below;
    if (below < least)
        error_set(error, 0, "it has no setting as low");
    else if (accept(work, cpu, channel, planned, below * step, error))
        return true;
    *steps = above;
    if (above > most)
        error_set(&why_not, 0, "it has no higher setting");
    else if (accept(work, cpu, channel, planned, scale_u64(above, step, 1), &why_not))
        return true;
    error_append(error, ", while %s", why_not.message);
    return cannot_express(work, cpu, error);
}

bool budget_in_events(struct preparation *work, const struct plan_cpu *cpu, enum channel channel,
                      uint64_t event_bytes, uint64_t most, uint64_t *events,
                      struct rtfit_error *error)
{
    uint64_t bytes = scale_u64(planned_events(cpu, channel), work->plan->event_bytes, 1);

    return round_to_steps(work, cpu, channel, bytes, event_bytes, 1, most, events, error);
}

struct enforced_limit limit_of_events(const struct preparation *work, const struct plan_cpu *cpu,
                                      enum channel channel, uint64_t event_bytes, uint64_t events)
{
    const struct plan *plan = work->plan;
    struct enforced_limit limit = limit_on(work, word_of("CPU %" PRIu64, cpu->cpu).text, channel);

    limit.planned_bytes_per_s =
        bandwidth_of(planned_events(cpu, channel), plan->event_bytes, plan->period_ns);
    limit.bytes_per_s = bandwidth_of(events, event_bytes, plan->period_ns);
    limit.index = cpu->cpu;
    limit.setting = events;
    snprintf(limit.setting_text, sizeof(limit.setting_text), "%sev in %s",
             format_count(events).text, format_duration(plan->period_ns).text);
    return limit;
}

bool check_counts_traffic(const struct preparation *work, struct rtfit_error *error)
{
    const struct plan *plan = work->plan;

    return plan->evidence != EVIDENCE_PROXY ||
           FAIL(error,
                "%s: its budgets count %s, which is not the memory traffic that %s limits; use "
                "--enforcer regulator, or record with the PMU",
                plan->file, plan->read_event ? plan->read_event : "a proxy", work->enforcer->name);
}

static const char *planned_event(const struct plan *plan, enum channel channel)
{
    return channel == WRITES ? plan->write_event : plan->read_event;
}

uint64_t planned_raw_event(const struct plan *plan, enum channel channel)
{
    const char *name = planned_event(plan, channel);
    char *end;

    if (!name || name[0] != 'r')
        return NOT_RECORDED;
    uint64_t number = strtoull(name + 1, &end, 16);

    return end > name + 1 && (*end == '\0' || *end == ':') ? number : NOT_RECORDED;
}

bool match_event(struct preparation *work, enum channel channel, uint64_t counted,
                 const char *remedy, uint64_t *event_bytes, struct rtfit_error *error)
{
    const struct plan *plan = work->plan;
    const char *name = planned_event(plan, channel);
    uint64_t planned = planned_raw_event(plan, channel);

    *event_bytes = planned == NOT_RECORDED ? HARDWARE_LINE_BYTES : plan->event_bytes;
    if (!check_counts_traffic(work, error))
        return false;
    if (planned == NOT_RECORDED || counted == NOT_RECORDED)
        return add_caveat(work, error,
                          "that %s counts the same %s as the plan's event (%s) was not "
                          "checked",
                          work->enforcer->name, channel == WRITES ? "writes" : "reads",
                          name ? name : "not recorded");
    if (planned == counted)
        return true;
    error_set(error, 0, "%s: its budgets count %s, and %s counts r%" PRIx64 "; %s", plan->file,
              name, work->enforcer->name, counted, remedy);
    return tolerate(work, error);
}
