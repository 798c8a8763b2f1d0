/* The memory that rtfit shares with a worker, which finds it open as CHANNEL_FD. */
#ifndef TARGET_PROBE_CHANNEL_H
#define TARGET_PROBE_CHANNEL_H

#include "target/probe/subject.h"

#define WORKER_NAME "probe-worker"
#define CHANNEL_FD 3

struct channel {
    /* The subject has started. */
    _Atomic bool opened;
    struct subject_facts facts;
    /* Why the trial did not finish. */
    struct rtfit_error error;
    struct trial trial;
    struct trial_call calls[];
};

#endif
