#include "target/jobs/marker_log.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/shm.h>

#include "base/clock.h"
#include "base/number.h"

/* 1 GiB of them. Any more are counted as lost. */
#define MAX_MARKERS ((size_t)1 << 25)

bool marker_log_open(struct marker_log *log, struct rtfit_error *error)
{
    int segment = shmget(IPC_PRIVATE, sizeof(*log->shared), 0600);
    void *shared = segment < 0 ? (void *)-1 : shmat(segment, NULL, 0);
    int cause = errno;

    *log = (struct marker_log){0};
    /* It can still be attached by its id, and goes with the last process that has it. */
    shmctl(segment, IPC_RMID, NULL);
    if (shared == (void *)-1) {
        error_set(error, cause, "cannot make the System V shared memory that job markers need");
        error_append(error, "; check CONFIG_SYSVIPC and the limits that `ipcs -l` shows");
        return false;
    }
    log->shared = shared;
    log->segment = segment;
    log->shared->log.key = clock_now_ns();
    snprintf(log->variable, sizeof(log->variable), RTFIT_JOB_VARIABLE "=%d:%" PRIu64, segment,
             log->shared->log.key);
    return true;
}

static uint64_t places_taken(const struct marker_log *log)
{
    return __atomic_load_n(&log->shared->log.markers, __ATOMIC_SEQ_CST);
}

static bool copy_marker(const struct marker_log *log, struct rtfit_job_marker *marker)
{
    const struct rtfit_job_marker *slot =
        &log->shared->log.slots[log->next_place % RTFIT_JOB_SLOTS];

    if (__atomic_load_n(&slot->seal, __ATOMIC_ACQUIRE) != log->next_place + 1)
        return false;
    *marker = *slot;
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return places_taken(log) - log->next_place <= RTFIT_JOB_SLOTS &&
           (marker->edge == RTFIT_JOB_BEGIN || marker->edge == RTFIT_JOB_END);
}

bool marker_log_read(struct marker_log *log, bool ended, struct rtfit_error *error)
{
    uint64_t taken = places_taken(log);
    uint64_t overwritten = excess_u64(excess_u64(taken, log->next_place), RTFIT_JOB_SLOTS);

    log->lost += overwritten;
    for (log->next_place += overwritten; log->next_place < taken; log->next_place++) {
        struct rtfit_job_marker marker;
        bool is_whole = copy_marker(log, &marker);

        /* Its writer may only have been preempted. */
        if (!is_whole && !ended && taken - log->next_place < RTFIT_JOB_SLOTS / 2)
            break;
        if (!is_whole || log->markers.count == MAX_MARKERS)
            log->lost++;
        else if (!ARRAY_PUSH(&log->markers, marker, error))
            return false;
    }
    return true;
}

void marker_log_close(struct marker_log *log)
{
    if (log->shared)
        shmdt(log->shared);
    free(log->markers.items);
    *log = (struct marker_log){0};
}
