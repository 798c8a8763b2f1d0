/*
 * A launch waits in its stream, in a host function, and not where it is made: launches that were
 * let into a stream one by one could still run back to back.
 */
#include "inject/gpu-runtime/gating.h"

#include <stdlib.h>

#include "inject/gpu-runtime/runtime.h"
#include "inject/hooks/gate_client.h"
#include "target/gate/shared.h"

struct waiter {
    struct gate_file *gate;
    struct gate_ticket ticket;
};

static void pass(struct waiter *waiter)
{
    gate_take(waiter->gate, &waiter->ticket, clock_now_ns());
    gate_wait(waiter->gate, &waiter->ticket);
}

static void pass_in_stream(void *waiter)
{
    pass(waiter);
    free(waiter);
}

void gating_hold(const char *name, uint64_t threads, CUstream stream)
{
    struct waiter waiter = {gate_is_wanted("cuda") ? gate_join() : NULL};

    if (!waiter.gate)
        return;
    struct waiter *queued = malloc(sizeof(*queued));

    waiter.ticket = (struct gate_ticket){command_name_hash(name), threads};
    if (queued)
        *queued = waiter;
    /* A full stream makes the driver wait. */
    runtime_unlock();
    if (!queued || DRIVER(cuLaunchHostFunc, stream, pass_in_stream, queued) != CUDA_SUCCESS) {
        free(queued);
        pass(&waiter);
    }
    runtime_lock();
}
