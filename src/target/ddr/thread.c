#include "target/ddr/thread.h"

#include <sys/mman.h>
#include <sys/prctl.h>

#include "base/clock.h"
#include "target/priority.h"

/* It spins through a shorter wait than this, since a sleep would end too late. */
#define MIN_SLEEP_NS (200 * NS_PER_US)

static void *sample(void *argument)
{
    struct ddr_thread *thread = argument;

    prctl(PR_SET_TIMERSLACK, 1);
    while (!thread->stopping) {
        uint64_t next_ns = ddr_sampler_step(&thread->sampler);
        struct timespec next = ns_to_timespec(next_ns);

        if (next_ns > clock_now_ns() + MIN_SLEEP_NS)
            clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
        while (clock_now_ns() < next_ns)
            continue;
    }
    return NULL;
}

bool ddr_thread_start(struct ddr_thread *thread, int cpu, size_t ring_bytes,
                      struct rtfit_error *error)
{
    void *ring = mmap(NULL, ring_bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

    if (ring == MAP_FAILED)
        return FAIL_NO_MEMORY(error);
    thread->ring = ring;
    thread->ring_bytes = ring_bytes;
    ddr_sampler_init(&thread->sampler, ring, clock_now_ns, NS_PER_S);
    thread->started = pinned_thread_start(&thread->thread, cpu, sample, thread, error);
    return thread->started;
}

void ddr_thread_stop(struct ddr_thread *thread)
{
    thread->stopping = true;
    if (thread->started)
        pthread_join(thread->thread, NULL);
    if (thread->ring)
        munmap(thread->ring, thread->ring_bytes);
    *thread = (struct ddr_thread){0};
}
