#include "bandwidth/gate_stall.h"

#include <math.h>

double gate_cost_ns(const struct gate_setting *gate, uint64_t bytes)
{
    return (double)scale_up_u64(bytes, NS_PER_S, gate->bytes_per_s);
}

/*
 * A command reaches the gate at some time between being free to run and starting. The worst case
 * waits from the first of those and is charged at the second.
 */
static double replay(const struct accelerator_limit *limit, const struct gated_run *run,
                     bool is_worst)
{
    double burst_ns = (double)scale_u64(limit->gate.burst_bytes, NS_PER_S, limit->gate.bytes_per_s);
    /* When the bucket is out of debt. */
    double clear_ns = is_worst ? gate_cost_ns(&limit->gate, run->debt_bytes) : -burst_ns;
    uint64_t last_end_ns = 0;
    double stall_ns = 0;

    for (size_t i = 0; i < run->commands->count; i++) {
        const struct accelerator_command *command = &run->commands->items[i];
        uint64_t free_ns = min_u64(max_u64(command->queued_ns, last_end_ns), command->start_ns);
        double ready_ns = stall_ns + (double)(is_worst ? free_ns : command->start_ns);
        double charged_ns = stall_ns + (double)command->start_ns;

        stall_ns += fmax(clear_ns - ready_ns, 0) + (double)limit->limiter.latency_ns;
        /* The latency may come before the charge. */
        if (is_worst)
            charged_ns += (double)limit->limiter.latency_ns;
        clear_ns =
            fmax(clear_ns, charged_ns - burst_ns) + gate_cost_ns(&limit->gate, run->charges[i]);
        last_end_ns = command->end_ns;
    }
    return stall_ns;
}

double gate_typical_stall(const struct accelerator_limit *limit, const struct gated_run *run)
{
    return replay(limit, run, false);
}

double gate_worst_stall(const struct accelerator_limit *limit, const struct gated_run *run)
{
    return replay(limit, run, true);
}

/* The job waits for the debt, and for every charge but that of whichever command comes last. */
double gate_starved_stall(const struct accelerator_limit *limit, const struct gated_run *run)
{
    double stall_ns = gate_cost_ns(&limit->gate, run->debt_bytes);
    uint64_t smallest = run->debt_bytes;

    for (size_t i = 0; i < run->commands->count; i++) {
        stall_ns += gate_cost_ns(&limit->gate, run->charges[i]) + (double)limit->limiter.latency_ns;
        smallest = min_u64(smallest, run->charges[i]);
    }
    return stall_ns - gate_cost_ns(&limit->gate, smallest);
}
