/* Choosing an accelerator's limit: the last part of phased.h. */
#include "bandwidth/phased.h"

bool phased_limit_within(const struct phased_predictor *predictor, uint64_t bytes_per_s,
                         struct accelerator_limit *limit, struct rtfit_error *error)
{
    const struct phased_profile *profile = &predictor->profile;
    /* Writes that were not recorded must not be starved, so they get as much as the reads. */
    uint64_t weights[CHANNELS] = {profile->bytes[READS],
                                  profile->bytes[profile->has_writes ? WRITES : READS]};

    return accelerator_limit_within(&predictor->limiter, bytes_per_s, weights,
                                    predictor->terms.period_ns, limit, error);
}

bool phased_smallest_limit(struct phased_predictor *predictor, uint64_t cpu_events,
                           enum basis basis, uint64_t deadline_ns, struct accelerator_limit *limit,
                           bool *meets, struct rtfit_error *error)
{
    uint64_t too_low = limiter_least_budget(&predictor->limiter) - 1;
    uint64_t enough = limiter_most_budget(&predictor->limiter);
    uint64_t time_ns;

    if (!phased_limit_within(predictor, enough, limit, error) ||
        !phased_figure(predictor, cpu_events, limit, basis, &time_ns, error))
        return false;
    *meets = time_ns <= deadline_ns;
    while (*meets && enough > too_low + 1) {
        uint64_t middle = too_low + (enough - too_low) / 2;

        if (!phased_limit_within(predictor, middle, limit, error) ||
            !phased_figure(predictor, cpu_events, limit, basis, &time_ns, error))
            return false;
        if (time_ns <= deadline_ns)
            enough = middle;
        else
            too_low = middle;
    }
    return phased_limit_within(predictor, enough, limit, error);
}
