/* The DDR sampler as a Linux thread, with a ring in ordinary memory. */
#ifndef TARGET_DDR_THREAD_H
#define TARGET_DDR_THREAD_H

#include <pthread.h>

#include "base/error.h"
#include "firmware/ddr_sampler.h"

/* Zero is one that was never started, which may be stopped. Its clock is clock_now_ns. */
struct ddr_thread {
    struct ring *ring;
    size_t ring_bytes;
    struct ddr_sampler sampler;
    pthread_t thread;
    bool started;
    _Atomic bool stopping;
};

bool ddr_thread_start(struct ddr_thread *thread, int cpu, size_t ring_bytes,
                      struct rtfit_error *error);
/* The ring goes with it. */
void ddr_thread_stop(struct ddr_thread *thread);

#endif
