// The device functions of the shipped tools.
#include <rtfit/gpu_sender.h>

#define TOOL_FUNCTION extern "C" __device__ __noinline__ void

typedef unsigned long long counter;

static __device__ __forceinline__ bool is_first_of(uint32_t mask)
{
    uint32_t lower_lanes;

    asm("mov.u32 %0, %%lanemask_lt;" : "=r"(lower_lanes));
    return (mask & lower_lanes) == 0;
}

static __device__ __forceinline__ bool is_selected(uint32_t guard, uint32_t is_generic,
                                                   uint64_t address)
{
    return guard && (!is_generic || __isGlobal((const void *)address));
}

TOOL_FUNCTION count_instructions(counter *total, uint32_t instructions, uint32_t each_thread)
{
    uint32_t active = __activemask();

    if (is_first_of(active))
        atomicAdd(total, (counter)instructions * (each_thread ? __popc(active) : 1));
}

TOOL_FUNCTION sum_access(struct rtfit_access_sums *sums, uint64_t address, uint32_t guard,
                         uint32_t is_generic)
{
    bool selected = is_selected(guard, is_generic, address);
    uint32_t mask = __ballot_sync(__activemask(), selected);
    counter sector = address & ~(counter)(RTFIT_SECTOR_BYTES - 1);

    if (!selected)
        return;
    bool leads_sector = is_first_of(__match_any_sync(mask, sector));
    uint32_t leaders = __ballot_sync(mask, leads_sector);

    if (leads_sector) {
        atomicMin((long long *)&sums->lowest, (long long)(sector | RTFIT_SECTOR_SEEN));
        atomicMax((counter *)&sums->highest, sector | RTFIT_SECTOR_SEEN);
    }
    if (is_first_of(mask)) {
        atomicAdd((counter *)&sums->sectors, (counter)__popc(leaders));
        atomicAdd((counter *)&sums->threads, (counter)__popc(mask));
    }
}

TOOL_FUNCTION send_address(const struct rtfit_sender *sender, uint64_t address, uint32_t guard,
                           uint32_t is_generic)
{
    uint32_t words[] = {(uint32_t)address, (uint32_t)(address >> 32)};

    rtfit_sender_send(sender, __activemask(), is_selected(guard, is_generic, address), words, 2);
}

TOOL_FUNCTION multiply(struct rtfit_thread_state *state, uint32_t guard, uint32_t destination,
                       float left, float right, uint32_t gives_zero, counter *replaced)
{
    if (!guard)
        return;
    state->registers[destination] = gives_zero ? 0 : __float_as_uint(__fmul_rn(left, right));
    atomicAdd(replaced, 1);
}
