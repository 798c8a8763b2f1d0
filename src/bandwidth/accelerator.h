/*
 * The two ways to limit an accelerator (docs/accelerators.md), and their settings as bandwidths.
 * An accelerator's budget is for its reads and writes together.
 */
#ifndef BANDWIDTH_ACCELERATOR_H
#define BANDWIDTH_ACCELERATOR_H

#include "bandwidth/budget.h"

/* A rate is so many transfers in this many cycles, and so is a peak. */
#define QOS_RATE_CYCLES 4096
#define QOS_PEAK_CYCLES 256
#define QOS_MAX_RATE (QOS_RATE_CYCLES - 1)
#define QOS_MAX_PEAK (QOS_PEAK_CYCLES - 1)
#define QOS_MAX_BURST 65535

/* What a gate adds to each command that need not wait, unless it is known better. */
#define DEFAULT_GATE_LATENCY_NS (200 * NS_PER_US)

enum limit_kind {
    /* ARM's QoS-301 or QoS-400: a token bucket of transfers for each channel. */
    LIMIT_QOS,
    /* One token bucket of bytes, which holds whole commands back. */
    LIMIT_GATE,
};

/* What is fixed about an accelerator's limit. */
struct limiter {
    enum limit_kind kind;
    /* For LIMIT_QOS. Neither is 0. */
    uint64_t clock_hz;
    uint64_t transfer_bytes;
    /* For LIMIT_GATE. */
    uint64_t latency_ns;
};

/* The registers' fields. A rate or burst of 0 turns the bucket off, and a peak of 0 the peak. */
struct qos_channel {
    uint64_t rate;
    uint64_t burst;
    uint64_t peak;
};

/* In any time t it lets through at most burst_bytes + bytes_per_s * t, and one command more. */
struct gate_setting {
    uint64_t bytes_per_s;
    uint64_t burst_bytes;
};

struct accelerator_limit {
    struct limiter limiter;
    /* Only that of the limiter's kind is set. */
    struct qos_channel qos[CHANNELS];
    struct gate_setting gate;
};

struct board;
struct board_accelerator;

/* Fails, with the place and the remedy, where the board gives the accelerator no limiter. */
bool limiter_of_board(const struct board *board, const struct board_accelerator *accelerator,
                      struct limiter *limiter, struct rtfit_error *error);

/* Rounded up, so that qos_rate_within gives the rate back. NOT_RECORDED for 0, which is off. */
uint64_t qos_bandwidth(const struct limiter *limiter, uint64_t rate);
/* The highest rate of at most that bandwidth, up to QOS_MAX_RATE. It fails rather than give 0. */
bool qos_rate_within(const struct limiter *limiter, uint64_t bytes_per_s, uint64_t *rate,
                     struct rtfit_error *error);
/* Refuses what does not fit the registers, and a rate with no burst or a burst with no rate. */
bool qos_channel_check(const struct qos_channel *channel, struct rtfit_error *error);

/* The budgets that the limiter can express lie between these. */
uint64_t limiter_least_budget(const struct limiter *limiter);
uint64_t limiter_most_budget(const struct limiter *limiter);

/*
 * The limit of at most `bytes_per_s`, which is refused below limiter_least_budget. QoS splits it
 * between the channels as `weights` are, such as the bytes that the tasks read and write, with at
 * least a rate of 1 each. A burst is what its rate allows in `period_ns`, as a CPU's is, and at
 * least 1. No part of the limit falls as `bytes_per_s` rises.
 */
bool accelerator_limit_within(const struct limiter *limiter, uint64_t bytes_per_s,
                              const uint64_t weights[CHANNELS], uint64_t period_ns,
                              struct accelerator_limit *limit, struct rtfit_error *error);

/* The long-run bandwidth in force, of both channels: NOT_RECORDED where one is not limited. */
uint64_t accelerator_limit_bandwidth(const struct accelerator_limit *limit);

#endif
