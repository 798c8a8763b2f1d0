/* One run under regulation, with each sample's events spread evenly over it. */
#ifndef BANDWIDTH_REPLAY_H
#define BANDWIDTH_REPLAY_H

#include "bandwidth/supply.h"
#include "recording/traffic.h"

/* The run starts with a period. This is an estimate and no bound: real events come in bursts. */
uint64_t replay_regulated_ns(const struct samples *run, const struct supply *supply);

#endif
