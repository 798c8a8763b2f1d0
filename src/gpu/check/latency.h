/*
 * How many cycles must lie between two instructions that nothing but stall counts keep apart.
 *
 * The figures are those that Mesa's NAK compiler has for Ampere and Ada, lowered wherever NVIDIA's
 * own compiler is seen to leave less. For Hopper they are what that compiler leaves.
 */
#ifndef GPU_CHECK_LATENCY_H
#define GPU_CHECK_LATENCY_H

#include "gpu/check/shape.h"

/* No figure below is more than this. It is 0 for a result that takes no fixed time. */
unsigned longest_latency(const struct shape *writer);

unsigned latency_to_read(const struct shape *writer, const struct shape *reader, unsigned place,
                         unsigned sm);
unsigned latency_to_overwrite(const struct shape *writer, const struct shape *second,
                              unsigned place);

#endif
