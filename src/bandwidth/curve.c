#include "bandwidth/curve.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bandwidth/budget_search.h"

#define MIN_POINTS 6
#define MAX_POINTS 32
/* Points times samples. A smoother line is worth a few tenths of a second, and no more. */
#define MAX_SMOOTHING_WORK 8000000

static size_t place_of(const struct budget_curve *curve, uint64_t budget_events)
{
    size_t at = 0;

    while (at < curve->points.count && curve->points.items[at].budget_events < budget_events)
        at++;
    return at;
}

static bool has_point(const struct budget_curve *curve, uint64_t budget_events)
{
    size_t at = place_of(curve, budget_events);

    return at < curve->points.count && curve->points.items[at].budget_events == budget_events;
}

bool budget_curve_add(struct budget_curve *curve, struct prediction point,
                      struct rtfit_error *error)
{
    size_t at = place_of(curve, point.budget_events);

    if (has_point(curve, point.budget_events))
        return true;
    if (!ARRAY_PUSH(&curve->points, point, error))
        return false;
    struct prediction *points = curve->points.items;

    memmove(&points[at + 1], &points[at], (curve->points.count - 1 - at) * sizeof(*points));
    points[at] = point;
    return true;
}

static bool predict_at(struct budget_curve *curve, struct predictor *predictor,
                       uint64_t budget_events, struct rtfit_error *error)
{
    struct prediction point;

    return has_point(curve, budget_events) ||
           (predictor_predict(predictor, budget_events, &point, error) &&
            budget_curve_add(curve, point, error));
}

/* The budget halfway across the gap over which the bound changes most, or 0 for none. */
static uint64_t steepest_middle(const struct budget_curve *curve)
{
    double steepest = 0;
    uint64_t budget_events = 0;

    for (size_t i = 1; i < curve->points.count; i++) {
        const struct prediction *left = &curve->points.items[i - 1];
        const struct prediction *right = &curve->points.items[i];
        double ratio = (double)right->budget_events / (double)left->budget_events;
        double change = (double)excess_u64(left->bound_ns, right->bound_ns) * log(ratio);
        uint64_t middle = (uint64_t)((double)left->budget_events * sqrt(ratio));

        if (change > steepest && middle > left->budget_events && middle < right->budget_events) {
            steepest = change;
            budget_events = middle;
        }
    }
    return budget_events;
}

bool budget_curve_fill(struct budget_curve *curve, struct predictor *predictor,
                       const struct prediction *known, size_t known_count,
                       struct rtfit_error *error)
{
    uint64_t useful[MAX_USEFUL_BUDGETS];
    size_t useful_count = useful_budgets(predictor, useful);
    uint64_t affordable = MAX_SMOOTHING_WORK / predictor->sample_count;
    bool ok = true;

    for (size_t i = 0; ok && i < known_count; i++)
        ok = budget_curve_add(curve, known[i], error);
    ok = ok && predict_at(curve, predictor, useful[0], error) &&
         predict_at(curve, predictor, useful[useful_count - 1], error);
    for (size_t i = 0; ok && i < curve->wanted.count; i++) {
        if (curve->wanted.items[i] > predictor->terms.overhead.events)
            ok = predict_at(curve, predictor, curve->wanted.items[i], error);
    }
    while (ok && curve->points.count < min_u64(max_u64(affordable, MIN_POINTS), MAX_POINTS) &&
           steepest_middle(curve) > 0)
        ok = predict_at(curve, predictor, steepest_middle(curve), error);
    return ok;
}

void budget_curve_release(struct budget_curve *curve)
{
    free(curve->wanted.items);
    free(curve->points.items);
    *curve = (struct budget_curve){0};
}
