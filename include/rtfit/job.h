/*
 * Marks the jobs of a program that is a loop, so that rtfit records, predicts and verifies each
 * frame on its own (docs/jobs.md). There is nothing to link, and outside rtfit each call is a load
 * and a branch.
 *
 *     while (wait_for_frame(&frame)) {
 *         rtfit_job_begin();
 *         process(&frame);
 *         rtfit_job_end();
 *     }
 *
 * Any thread or child process may call them. They keep errno, take no lock and allocate nothing.
 * Only `rtfit verify PLAN` makes one wait: rtfit_job_begin(), until the job's period begins.
 */
#ifndef RTFIT_JOB_H
#define RTFIT_JOB_H

#if defined(__linux__) && defined(__LP64__) && defined(__GNUC__)

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/syscall.h>

#ifdef __cplusplus
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wold-style-cast"
#pragma GCC diagnostic ignored "-Wzero-as-null-pointer-constant"
extern "C" {
#endif

/*
 * The rest is how the markers reach rtfit, and is not for programs to use. It is compiled into
 * them, so the layout never changes. "SEGMENT:KEY" in this variable names System V shared memory.
 */
#define RTFIT_JOB_VARIABLE "RTFIT_JOBS"
#define RTFIT_JOB_SLOTS 8192

enum rtfit_job_edge {
    RTFIT_JOB_BEGIN = 1,
    RTFIT_JOB_END = 2
};

struct rtfit_job_marker {
    /* One more than its place among all the markers, once the rest is written. */
    uint64_t seal;
    uint64_t edge;
    uint64_t time_ns;
    uint32_t process;
    uint32_t thread;
};

struct rtfit_job_log {
    uint64_t key;
    uint64_t markers;
    /* Where it is not 0, jobs are released this far apart at least, and the rest are used. */
    uint64_t every_ns;
    uint64_t next_release_ns;
    /* The last marker, and how long its thread had waited for a CPU by then. */
    uint64_t last_ns;
    uint64_t last_waited_ns;
    uint32_t last_thread;
    int32_t open_jobs;
    /* Some job has come to its release. */
    uint64_t has_arrived;
    /* The first jobs are for warming up, and do not wait. */
    uint64_t unpaced_jobs;
    uint64_t reserved[7];
    struct rtfit_job_marker slots[RTFIT_JOB_SLOTS];
};

/* libc's own, under a name that needs no feature macro and clashes with no declaration. */
extern long rtfit_job_syscall(long number, ...) __asm__("syscall");

/* One for each executable or library: 0 before the first look, 1 outside rtfit, else the log. */
extern uintptr_t rtfit_job_state;
/* NOLINTNEXTLINE(misc-definitions-in-headers) */
__attribute__((weak, visibility("hidden"))) uintptr_t rtfit_job_state;

static __inline__ uint64_t rtfit_job_now_ns(void)
{
    const long monotonic = 1;
    uint64_t now[2] = {0, 0};

    rtfit_job_syscall(SYS_clock_gettime, monotonic, now);
    return now[0] * 1000000000U + now[1];
}

static __inline__ void rtfit_job_sleep_until(uint64_t time_ns)
{
    const long monotonic = 1;
    const long absolute = 1;
    uint64_t until[2];

    until[0] = time_ns / 1000000000U;
    until[1] = time_ns % 1000000000U;
    rtfit_job_syscall(SYS_clock_nanosleep, monotonic, absolute, until, 0L);
}

/* How long a thread has been ready to run with no CPU, from its schedstat file. */
static __inline__ uint64_t rtfit_job_waited_ns(const char *schedstat)
{
    const long read_only_until_exec = 02000000;
    long fd = rtfit_job_syscall(SYS_openat, -1L, schedstat, read_only_until_exec);
    char text[96] = "";
    char *rest = text;

    if (fd < 0)
        return 0;
    rtfit_job_syscall(SYS_read, fd, text, sizeof(text) - 1);
    rtfit_job_syscall(SYS_close, fd);
    return strtoul(text, &rest, 10) > 0 ? strtoul(rest, NULL, 10) : 0;
}

/*
 * Waits for the period, and returns when the job was released. A job that comes late was released
 * late by the time that it slept, but not by the time that it waited for a CPU or the job before.
 */
static __inline__ uint64_t rtfit_job_release(struct rtfit_job_log *shared, uint64_t ready_ns)
{
    for (;;) {
        uint64_t due_ns = __atomic_load_n(&shared->next_release_ns, __ATOMIC_ACQUIRE);
        uint64_t free_ns = shared->last_ns > due_ns ? shared->last_ns : due_ns;
        uint64_t release_ns = due_ns + (ready_ns > free_ns ? ready_ns - free_ns : 0);

        __atomic_store_n(&shared->has_arrived, 1, __ATOMIC_RELEASE);
        if (rtfit_job_now_ns() < due_ns)
            rtfit_job_sleep_until(due_ns);
        else if (__sync_bool_compare_and_swap(&shared->next_release_ns, due_ns,
                                              release_ns + shared->every_ns))
            return release_ns;
    }
}

static __inline__ void rtfit_job_pace(struct rtfit_job_log *shared, struct rtfit_job_marker *marker,
                                      const char *schedstat)
{
    uint64_t waited_ns = rtfit_job_waited_ns(schedstat);
    uint64_t now_ns = marker->time_ns;
    int same_thread = shared->last_thread == marker->thread && waited_ns >= shared->last_waited_ns;

    if (marker->edge == RTFIT_JOB_END) {
        if (shared->open_jobs > 0)
            __atomic_fetch_sub(&shared->open_jobs, 1, __ATOMIC_RELAXED);
    } else if (__atomic_fetch_add(&shared->open_jobs, 1, __ATOMIC_RELAXED) == 0 || !same_thread) {
        uint64_t ready_ns = now_ns - (same_thread ? waited_ns - shared->last_waited_ns : 0);

        if (shared->unpaced_jobs > 0)
            shared->unpaced_jobs--;
        else
            marker->time_ns = rtfit_job_release(shared, ready_ns);
    }
    shared->last_ns = now_ns;
    shared->last_waited_ns = waited_ns;
    shared->last_thread = marker->thread;
}

/* It never waits for rtfit, which counts the markers that were overwritten before it read them. */
static __inline__ void rtfit_job_write(struct rtfit_job_log *shared,
                                       const struct rtfit_job_marker *marker)
{
    uint64_t place = __atomic_fetch_add(&shared->markers, 1, __ATOMIC_SEQ_CST);
    struct rtfit_job_marker *slot = &shared->slots[place % RTFIT_JOB_SLOTS];

    __atomic_thread_fence(__ATOMIC_RELEASE);
    slot->edge = marker->edge;
    slot->time_ns = marker->time_ns;
    slot->process = marker->process;
    slot->thread = marker->thread;
    __atomic_store_n(&slot->seal, place + 1, __ATOMIC_RELEASE);
}

static __inline__ void rtfit_job_send(struct rtfit_job_log *shared, enum rtfit_job_edge edge)
{
    struct rtfit_job_marker marker = {0, 0, 0, 0, 0};

    marker.edge = (uint64_t)edge;
    marker.process = (uint32_t)rtfit_job_syscall(SYS_getpid);
    marker.thread = (uint32_t)rtfit_job_syscall(SYS_gettid);
    marker.time_ns = rtfit_job_now_ns();
    if (shared->every_ns > 0)
        rtfit_job_pace(shared, &marker, "/proc/thread-self/schedstat");
    rtfit_job_write(shared, &marker);
}

static __inline__ uintptr_t rtfit_job_attach(void)
{
    static const char failed[] = "rtfit: this process cannot reach rtfit, so its jobs are lost\n";
    const char *name = getauxval(AT_SECURE) ? NULL : getenv(RTFIT_JOB_VARIABLE);
    char *rest = NULL;
    long address;

    if (!name)
        return 1;
    address = rtfit_job_syscall(SYS_shmat, strtol(name, &rest, 10), 0L, 0L);
    if (address != -1 && *rest == ':' && *(uint64_t *)address == strtoul(rest + 1, NULL, 10))
        return (uintptr_t)address;
    if (address != -1)
        rtfit_job_syscall(SYS_shmdt, address);
    rtfit_job_syscall(SYS_write, 2L, failed, sizeof(failed) - 1);
    return 1;
}

/* At the start, before the program can clear its environment or become another user. */
__attribute__((constructor)) static void rtfit_job_look(void)
{
    int kept_errno = errno;

    if (__atomic_load_n(&rtfit_job_state, __ATOMIC_ACQUIRE) == 0)
        __atomic_store_n(&rtfit_job_state, rtfit_job_attach(), __ATOMIC_RELEASE);
    errno = kept_errno;
}

__attribute__((noinline, unused)) static void rtfit_job_report(enum rtfit_job_edge edge)
{
    int kept_errno = errno;
    uintptr_t state;

    rtfit_job_look();
    state = __atomic_load_n(&rtfit_job_state, __ATOMIC_ACQUIRE);
    if (state != 1)
        rtfit_job_send((struct rtfit_job_log *)state, edge);
    errno = kept_errno;
}

static __inline__ void rtfit_job_mark(enum rtfit_job_edge edge)
{
    if (__builtin_expect(__atomic_load_n(&rtfit_job_state, __ATOMIC_RELAXED) != 1, 0))
        rtfit_job_report(edge);
}

#ifdef __cplusplus
}
#pragma GCC diagnostic pop
#endif

static __inline__ void rtfit_job_begin(void)
{
    rtfit_job_mark(RTFIT_JOB_BEGIN);
}

static __inline__ void rtfit_job_end(void)
{
    rtfit_job_mark(RTFIT_JOB_END);
}

#else

/* rtfit does not run here. */
#define rtfit_job_begin() ((void)0)
#define rtfit_job_end() ((void)0)

#endif

#endif
