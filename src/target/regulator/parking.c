#include "target/regulator/parking.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/number.h"

#define REFRESH_NS (2 * NS_PER_MS)
#define IDLE_REFRESH_NS (50 * NS_PER_MS)
/* Scans take at most a fifth of a CPU. */
#define REST_PER_SCAN 4
/* A process has its pid a little before /proc shows it, so a second scan follows the first. */
#define SCANS_PER_CHANGE 2

bool parking_open(struct parking *parking, pid_t keeper, pid_t program, struct rtfit_error *error)
{
    pthread_mutexattr_t attributes;

    *parking = (struct parking){.keeper = keeper};
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
    pthread_mutex_init(&parking->lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
    return ARRAY_PUSH(&parking->known, program, error);
}

void parking_close(struct parking *parking)
{
    pthread_mutex_destroy(&parking->lock);
    free(parking->known.items);
}

/* Forgets the processes that have gone, before their pids can be anyone else's. */
static void signal_known(struct parking *parking, int signal)
{
    struct process_list *known = &parking->known;
    size_t kept = 0;

    for (size_t i = 0; i < known->count; i++) {
        bool sent = kill(known->items[i], signal) == 0;

        parking->refused |= !sent && errno == EPERM;
        if (sent)
            known->items[kept++] = known->items[i];
    }
    known->count = kept;
}

void parking_set(struct parking *parking, bool *holding, bool hold)
{
    if (*holding == hold)
        return;
    *holding = hold;
    pthread_mutex_lock(&parking->lock);
    if (hold ? parking->holders++ == 0 : --parking->holders == 0)
        signal_known(parking, hold ? SIGSTOP : SIGCONT);
    pthread_mutex_unlock(&parking->lock);
}

static bool lists(const struct process_list *list, pid_t pid)
{
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i] == pid)
            return true;
    }
    return false;
}

/* It only adds: a scan can miss a process, and one that is stopped must never be forgotten. */
static bool add_new_processes(struct parking *parking, struct rtfit_error *error)
{
    struct process_list found = {0};
    bool ok = process_tree_list(parking->keeper, &found, error);

    pthread_mutex_lock(&parking->lock);
    signal_known(parking, 0);
    for (size_t i = 0; ok && i < found.count; i++) {
        if (lists(&parking->known, found.items[i]))
            continue;
        ok = ARRAY_PUSH(&parking->known, found.items[i], error);
        if (ok && parking->holders > 0)
            kill(found.items[i], SIGSTOP);
    }
    pthread_mutex_unlock(&parking->lock);
    free(found.items);
    return ok;
}

/* The last field of /proc/loadavg, or 0. */
static long newest_pid(void)
{
    char line[128];
    const char *field =
        file_read_line(line, sizeof(line), "/proc/loadavg") ? strrchr(line, ' ') : NULL;

    return field ? strtol(field, NULL, 10) : 0;
}

bool parking_refresh(struct parking *parking, uint64_t *next_ns, struct rtfit_error *error)
{
    uint64_t start_ns = clock_now_ns();
    bool ok = true;

    *next_ns = start_ns + IDLE_REFRESH_NS;
    if (!parking->wanted)
        return true;
    long newest = newest_pid();

    if (newest != parking->newest_pid || newest == 0)
        parking->scans_owed = SCANS_PER_CHANGE;
    parking->newest_pid = newest;
    if (parking->scans_owed > 0) {
        parking->scans_owed--;
        ok = add_new_processes(parking, error);
    }
    uint64_t end_ns = clock_now_ns();

    *next_ns =
        end_ns + max_u64(REFRESH_NS, min_u64(REST_PER_SCAN * (end_ns - start_ns), IDLE_REFRESH_NS));
    return ok;
}
