#include "base/log.h"
#include "target/calibrate/sweep.h"

#define MAX_SEEN_PPM 1250000

bool counter_check_run(struct rig *rig, bool quick, struct counter_check *check,
                       struct rtfit_error *error)
{
    const struct counter *counter = &rig->gauge->traffic;

    for (enum load_pattern pattern = LOAD_READ; pattern < LOAD_PATTERNS; pattern++) {
        bool chases = pattern == LOAD_CHASE;
        struct step step = {pattern, !chases, 0, chases, (quick ? 60 : 300) * NS_PER_MS};
        struct step_result result = {0};

        if (counter->kind && !rig_step(rig, &step, &result, error))
            return false;
        for (enum channel channel = READS; channel < CHANNELS; channel++) {
            uint64_t known = result.known_bytes[channel];

            check->seen_ppm[pattern][channel] =
                known > 0 && channel < counter_channels(counter)
                    ? scale_u64(result.counted.bytes[channel], WHOLE_PPM, known)
                    : NOT_RECORDED;
        }
        if (counter->kind && result.known_bytes[READS] + result.known_bytes[WRITES] == 0)
            return FAIL(error, "the load got no CPU time; calibrate on an idle machine");
    }
    return true;
}

/* Stores need not fetch their line, and non-temporal ones pass a core's counters by. */
static bool must_be_seen(enum load_pattern pattern, enum channel channel)
{
    return channel == READS ? pattern == LOAD_READ || pattern == LOAD_CHASE : pattern == LOAD_WRITE;
}

bool counter_check_judge(const struct counter_check *check, const struct traffic_source *source,
                         struct rtfit_error *error)
{
    for (enum channel channel = READS; channel < CHANNELS; channel++) {
        const char *event = channel == READS ? source->read_event : source->write_event;

        for (enum load_pattern pattern = LOAD_READ; pattern < LOAD_PATTERNS; pattern++) {
            uint64_t seen_ppm = check->seen_ppm[pattern][channel];
            const char *name = load_pattern_name(pattern);
            double percent = (double)seen_ppm / 10000;

            if (seen_ppm == NOT_RECORDED)
                continue;
            if (seen_ppm < MIN_SEEN_PPM && must_be_seen(pattern, channel))
                return FAIL(error,
                            "%s saw %.0f%% of the known traffic of the %s pattern, so budgets on "
                            "it would let more through than they say. %s",
                            event, percent, name,
                            channel == READS
                                ? "Name another with --event, check --event-size, or calibrate "
                                  "with --event none"
                                : "Name another with --write-event, or name the reads alone with "
                                  "--event, here and when recording");
            if (seen_ppm < MIN_SEEN_PPM && channel == WRITES)
                log_warning("%s saw %.0f%% of the %s stores, so it understates a program that "
                            "makes them, as large copies do",
                            event, percent, name);
            if (seen_ppm > MAX_SEEN_PPM)
                log_warning("%s saw %.0f%% of the known traffic of the %s pattern; other work or "
                            "prefetching may be in it, or --event-size may be too large",
                            event, percent, name);
        }
    }
    return true;
}
