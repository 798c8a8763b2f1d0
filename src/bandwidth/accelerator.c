#include "bandwidth/accelerator.h"

#include "bandwidth/board.h"
#include "base/units.h"

#define GATE_MOST_BYTES_PER_S (UINT64_C(1) << 50)

bool limiter_of_board(const struct board *board, const struct board_accelerator *accelerator,
                      struct limiter *limiter, struct rtfit_error *error)
{
    const struct board_qos *qos = &accelerator->qos;

    *limiter = (struct limiter){LIMIT_GATE, .latency_ns = DEFAULT_GATE_LATENCY_NS};
    if (accelerator->control == CONTROL_NONE)
        return FAIL(error,
                    "%s:%zu: nothing limits %s; give it qos: {clock: ..., transfer: ...}, or "
                    "gate: cuda or opencl",
                    board->file, accelerator->line, accelerator->name);
    if (accelerator->control != CONTROL_QOS)
        return true;
    *limiter = (struct limiter){LIMIT_QOS, qos->clock_hz, qos->transfer_bytes};
    return (qos->clock_hz > 0 && qos->transfer_bytes > 0) ||
           FAIL(error, "%s:%zu: give the QoS of %s its clock and transfer, like 500MHz and 128B",
                board->file, accelerator->line, accelerator->name);
}

static uint64_t full_bandwidth(const struct limiter *limiter)
{
    return min_u64(scale_u64(limiter->clock_hz, limiter->transfer_bytes, 1), INT64_MAX / 4);
}

uint64_t qos_bandwidth(const struct limiter *limiter, uint64_t rate)
{
    return rate == 0 ? NOT_RECORDED : scale_up_u64(full_bandwidth(limiter), rate, QOS_RATE_CYCLES);
}

bool qos_rate_within(const struct limiter *limiter, uint64_t bytes_per_s, uint64_t *rate,
                     struct rtfit_error *error)
{
    *rate = min_u64(scale_u64(bytes_per_s, QOS_RATE_CYCLES, full_bandwidth(limiter)), QOS_MAX_RATE);
    return *rate > 0 ||
           FAIL(error,
                "%s rounds down to a QoS rate of 0, which turns regulation off; the least is %s",
                format_bandwidth(bytes_per_s).text,
                format_bandwidth(qos_bandwidth(limiter, 1)).text);
}

bool qos_channel_check(const struct qos_channel *channel, struct rtfit_error *error)
{
    if (channel->rate > QOS_MAX_RATE || channel->burst > QOS_MAX_BURST ||
        channel->peak > QOS_MAX_PEAK)
        return FAIL(error, "the registers hold a rate of up to %d, a burst of %d and a peak of %d",
                    QOS_MAX_RATE, QOS_MAX_BURST, QOS_MAX_PEAK);
    return (channel->rate == 0) == (channel->burst == 0) ||
           FAIL(error, "a rate or a burst of 0 turns regulation off; give both, or neither");
}

uint64_t limiter_least_budget(const struct limiter *limiter)
{
    return limiter->kind == LIMIT_GATE ? 1 : CHANNELS * qos_bandwidth(limiter, 1);
}

uint64_t limiter_most_budget(const struct limiter *limiter)
{
    return limiter->kind == LIMIT_GATE ? GATE_MOST_BYTES_PER_S
                                       : CHANNELS * qos_bandwidth(limiter, QOS_MAX_RATE);
}

/* Each further step of rate goes to one channel, so that neither ever falls. */
static void split_rate(uint64_t total, const uint64_t weights[CHANNELS], uint64_t rates[CHANNELS])
{
    uint64_t reads = weights[READS] / 2 + weights[READS] % 2;
    uint64_t all = reads + weights[WRITES] / 2 + weights[WRITES] % 2;
    uint64_t share = all == 0 ? total / 2 : scale_u64(total, reads, all);

    share = max_u64(share, max_u64(excess_u64(total, QOS_MAX_RATE), 1));
    rates[READS] = min_u64(share, min_u64(total - 1, QOS_MAX_RATE));
    rates[WRITES] = total - rates[READS];
}

bool accelerator_limit_within(const struct limiter *limiter, uint64_t bytes_per_s,
                              const uint64_t weights[CHANNELS], uint64_t period_ns,
                              struct accelerator_limit *limit, struct rtfit_error *error)
{
    uint64_t rates[CHANNELS];

    *limit = (struct accelerator_limit){*limiter};
    if (bytes_per_s < limiter_least_budget(limiter))
        return FAIL(error,
                    "a budget of %s cannot be expressed, because a rate of 0 turns regulation "
                    "off; give at least %s",
                    format_bandwidth(bytes_per_s).text,
                    format_bandwidth(limiter_least_budget(limiter)).text);
    bytes_per_s = min_u64(bytes_per_s, limiter_most_budget(limiter));
    if (limiter->kind == LIMIT_GATE) {
        uint64_t burst_bytes = min_u64(scale_u64(bytes_per_s, period_ns, NS_PER_S), INT64_MAX);

        limit->gate = (struct gate_setting){bytes_per_s, max_u64(burst_bytes, 1)};
        return true;
    }
    uint64_t total = scale_u64(bytes_per_s, QOS_RATE_CYCLES, full_bandwidth(limiter));
    uint64_t cycles = scale_u64(limiter->clock_hz, period_ns, NS_PER_S);

    split_rate(min_u64(total, (uint64_t)CHANNELS * QOS_MAX_RATE), weights, rates);
    for (enum channel channel = READS; channel < CHANNELS; channel++) {
        uint64_t burst = scale_u64(cycles, rates[channel], QOS_RATE_CYCLES);

        limit->qos[channel] =
            (struct qos_channel){rates[channel], max_u64(min_u64(burst, QOS_MAX_BURST), 1)};
    }
    return true;
}

uint64_t accelerator_limit_bandwidth(const struct accelerator_limit *limit)
{
    /* In steps of the rate. */
    uint64_t total = 0;

    if (limit->limiter.kind == LIMIT_GATE)
        return limit->gate.bytes_per_s;
    for (const struct qos_channel *qos = limit->qos; qos < limit->qos + CHANNELS; qos++) {
        uint64_t rate = qos->rate > 0 && qos->burst > 0 ? qos->rate : NOT_RECORDED;

        if (qos->peak > 0)
            rate = min_u64(rate, qos->peak * (QOS_RATE_CYCLES / QOS_PEAK_CYCLES));
        if (rate == NOT_RECORDED)
            return NOT_RECORDED;
        total += rate;
    }
    return qos_bandwidth(&limit->limiter, total);
}
