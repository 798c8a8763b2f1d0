/*
 * How much of a device's memory is in use. The driver answers only for the whole device, so what
 * other processes take meanwhile is in every figure.
 */
#ifndef HOOKS_CUDA_GAUGE_H
#define HOOKS_CUDA_GAUGE_H

#include "target/api/cuda.h"
#include "target/trace/channel.h"

#define CUDA_DEVICE_LIMIT 64

/*
 * A reading whose rise is the cost of a context or a module, or NOT_RECORDED. With no `context`,
 * the thread's own is used. A separate GPU cannot be asked before it has one, and reads 0 then.
 */
uint64_t cuda_gauge(CUdevice device, CUcontext context);
/* Sets the record's cost, NOT_RECORDED where a reading is missing or fell, and what was observed.
 */
void cuda_gauge_charge(struct trace_record *record, uint64_t before, uint64_t after);

/*
 * What the driver says is in use on the device of the thread's context. NOT_RECORDED on a GPU that
 * shares DRAM, where that follows the page cache, and when asking has taken too much time.
 */
uint64_t cuda_observe(CUdevice device);

/* The process's resident size, or 0. */
uint64_t own_resident_bytes(void);

#endif
