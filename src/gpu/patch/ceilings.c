/*
 * Each quarter of a multiprocessor has 16,384 registers, which warps take in units of 8 a thread.
 * The largest block that a kernel could launch must still fit once it is patched.
 */
#include "gpu/patch/ceilings.h"

#define QUARTERS 4
#define REGISTERS_PER_LANE 512
#define REGISTER_UNIT 8
#define WARP_THREADS 32
#define MAX_BLOCK_WARPS 32
/* With this many, every chip holds all the threads that it can. */
#define FREE_REGISTERS 32
/* With fewer, a probe might not find enough to spill. */
#define PROBE_REGISTERS 24

static uint32_t divide_up(uint32_t value, uint32_t by)
{
    return (value + by - 1) / by;
}

struct ceilings kernel_ceilings(const struct rtfit_cubin_function *kernel, uint32_t compiled_limit,
                                bool keep_occupancy)
{
    uint32_t taken = divide_up(at_least(kernel->registers, 1), REGISTER_UNIT) * REGISTER_UNIT;
    uint32_t warps = at_most(REGISTERS_PER_LANE / taken * QUARTERS, MAX_BLOCK_WARPS);

    if (kernel->max_threads > 0)
        warps = at_most(warps, divide_up(at_most(kernel->max_threads, 1024), WARP_THREADS));
    uint32_t most = REGISTERS_PER_LANE / divide_up(warps, QUARTERS) / REGISTER_UNIT * REGISTER_UNIT;

    if (keep_occupancy)
        most = at_least(taken, FREE_REGISTERS);
    most = at_most(most, RZ);
    return (struct ceilings){most, at_most(most, at_least(compiled_limit, PROBE_REGISTERS))};
}
