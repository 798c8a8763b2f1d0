/* How much longer a run takes behind ARM QoS token buckets, whose stalls hold all of it up. */
#ifndef BANDWIDTH_QOS_STALL_H
#define BANDWIDTH_QOS_STALL_H

#include "bandwidth/accelerator.h"
#include "bandwidth/envelope.h"

/* Each channel has one for its rate and one for its peak. */
#define MAX_QOS_BUCKETS (2 * CHANNELS)

struct qos_bucket {
    enum channel channel;
    /* What one event of the samples costs, and the most that idling saves up. */
    double event_ns;
    double burst_ns;
    /* The part of that which holds however the hardware rounds to its cycles. */
    double certain_ns;
};

/* Those that are on. */
struct qos_buckets {
    struct qos_bucket items[MAX_QOS_BUCKETS];
    size_t count;
};

struct qos_buckets qos_buckets_of(const struct accelerator_limit *limit, uint64_t event_bytes);

/* With full buckets, and each sample's events spread evenly. It is no bound. */
double qos_typical_stall(const struct qos_buckets *buckets, const struct samples *run);
/* With empty buckets, and the events anywhere in their samples, in either channel's order. */
double qos_worst_stall(const struct qos_buckets *buckets, const struct samples *run);
/* Where no transfer ever finds a token waiting, as when other work takes them. */
double qos_starved_stall(const struct qos_buckets *buckets, const struct sample *totals);
/* Of every behaviour inside the envelope: each bucket's exact worst case, added up. */
bool qos_envelope_stall(const struct qos_buckets *buckets, const struct envelope *envelope,
                        double *stall_ns, struct rtfit_error *error);

#endif
