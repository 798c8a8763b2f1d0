#include "bandwidth/budget_search.h"

uint64_t ample_budget(const struct predictor *predictor)
{
    return min_u64(predictor_total_reads(predictor) + predictor->terms.overhead.events + 1,
                   INT64_MAX);
}

bool smallest_budget(struct predictor *predictor, enum basis basis, uint64_t deadline_ns,
                     uint64_t *budget_events, struct rtfit_error *error)
{
    const struct prediction_terms *terms = &predictor->terms;
    uint64_t meets = ample_budget(predictor);
    /* At this budget the reads alone take longer than the deadline. */
    uint64_t misses = terms->overhead.events +
                      scale_u64(predictor_total_reads(predictor), terms->period_ns, deadline_ns);
    uint64_t time_ns;

    *budget_events = NOT_RECORDED;
    if (!predictor_figure(predictor, meets, basis, &time_ns, error))
        return false;
    if (time_ns > deadline_ns)
        return true;
    while (meets > misses + 1) {
        /* The answer is mostly near the mean rate, far below the ample budget. */
        uint64_t middle = misses + min_u64((meets - misses) / 2, misses + 1);

        if (!predictor_figure(predictor, middle, basis, &time_ns, error))
            return false;
        if (time_ns <= deadline_ns)
            meets = middle;
        else
            misses = middle;
    }
    *budget_events = meets;
    return true;
}

/* The most reads of any samples that one period can touch. */
static uint64_t peak_reads(const struct samples *run, uint64_t period_ns)
{
    uint64_t peak = 0;
    uint64_t reads_before = 0;
    size_t first = 0;

    for (size_t last = 0; last < run->count; last++) {
        uint64_t start_ns = last > 0 ? run->items[last - 1].wall_ns : 0;

        while (run->items[first].wall_ns + period_ns < start_ns)
            reads_before = run->items[first++].reads;
        peak = max_u64(peak, run->items[last].reads - reads_before);
    }
    return peak;
}

/* Up, to two significant digits. */
static uint64_t round_up(uint64_t value)
{
    uint64_t unit = 1;

    while (value / unit >= 100)
        unit *= 10;
    return min_u64(divide_up(value, unit) * unit, INT64_MAX);
}

size_t useful_budgets(const struct predictor *predictor, uint64_t budgets[MAX_USEFUL_BUDGETS])
{
    static const uint64_t quarters_of_mean[MAX_USEFUL_BUDGETS - 1] = {1, 2, 3, 4, 6, 8, 16};
    const struct prediction_terms *terms = &predictor->terms;
    uint64_t length_ns = max_u64(predictor->of_all.length_ns, terms->period_ns);
    uint64_t mean = scale_u64(predictor_total_reads(predictor), terms->period_ns, length_ns);
    uint64_t peak = 0;
    size_t count = 0;

    for (size_t i = 0; i < predictor->run_count; i++)
        peak = max_u64(peak, peak_reads(&predictor->runs[i], terms->period_ns));
    for (size_t i = 0; i < MAX_USEFUL_BUDGETS; i++) {
        uint64_t events = peak + 1;

        if (i < COUNT_OF(quarters_of_mean))
            events = min_u64(events, max_u64(scale_u64(mean, quarters_of_mean[i], 4), 1));
        events = round_up(events + terms->overhead.events);
        if (count == 0 || events > budgets[count - 1])
            budgets[count++] = events;
    }
    return count;
}
