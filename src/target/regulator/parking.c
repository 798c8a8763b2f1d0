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
    return ARRAY_PUSH(&parking->known, (struct parked_process){program}, error);
}

void parking_close(struct parking *parking)
{
    pthread_mutex_destroy(&parking->lock);
    for (size_t i = 0; i < parking->known.count; i++)
        lifeline_cut(&parking->known.items[i].lifeline);
    free(parking->known.items);
}

/* False for a process that has gone. Nothing is stopped that our death would leave stopped. */
static bool send_signal(struct parking *parking, struct parked_process *process, int signal)
{
    bool is_safe =
        signal != SIGSTOP || parking->keeper || lifeline_tie(&process->lifeline, process->pid);

    if (is_safe && kill(process->pid, signal) == 0)
        return true;
    if (errno != ESRCH && signal == SIGSTOP)
        parking->refusal = errno;
    return errno != ESRCH;
}

/* Forgets the processes that have gone, before their pids can be anyone else's. */
static void signal_known(struct parking *parking, int signal)
{
    struct parked_process *known = parking->known.items;
    size_t kept = 0;

    for (size_t i = 0; i < parking->known.count; i++) {
        if (send_signal(parking, &known[i], signal))
            known[kept++] = known[i];
        else
            lifeline_cut(&known[i].lifeline);
    }
    parking->known.count = kept;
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

static bool is_known(const struct parking *parking, pid_t pid)
{
    for (size_t i = 0; i < parking->known.count; i++) {
        if (parking->known.items[i].pid == pid)
            return true;
    }
    return false;
}

static bool list_known(struct parking *parking, struct process_list *list,
                       struct rtfit_error *error)
{
    bool ok = true;

    pthread_mutex_lock(&parking->lock);
    signal_known(parking, 0);
    for (size_t i = 0; ok && i < parking->known.count; i++)
        ok = ARRAY_PUSH(list, parking->known.items[i].pid, error);
    pthread_mutex_unlock(&parking->lock);
    return ok;
}

/* It only adds: a scan can miss a process, and one that is stopped must never be forgotten. */
static bool add_new_processes(struct parking *parking, struct rtfit_error *error)
{
    struct process_list found = {0};
    /* With no keeper to adopt them, orphans are roots of their own. */
    bool ok = parking->keeper
                  ? process_tree_list(parking->keeper, &found, error)
                  : list_known(parking, &found, error) && process_tree_extend(&found, error);

    pthread_mutex_lock(&parking->lock);
    signal_known(parking, 0);
    for (size_t i = 0; ok && i < found.count; i++) {
        if (is_known(parking, found.items[i]))
            continue;
        ok = ARRAY_PUSH(&parking->known, (struct parked_process){found.items[i]}, error);
        if (ok && parking->holders > 0)
            send_signal(parking, &parking->known.items[parking->known.count - 1], SIGSTOP);
    }
    pthread_mutex_unlock(&parking->lock);
    free(found.items);
    return ok;
}

bool parking_has_survivor(struct parking *parking)
{
    struct process_list known = {0};
    struct rtfit_error ignored;
    bool found = !list_known(parking, &known, &ignored);

    for (size_t i = 0; !found && i < known.count; i++)
        found = process_is_alive(known.items[i]);
    free(known.items);
    return found;
}

bool parking_check(const struct parking *parking, struct rtfit_error *error)
{
    errno = parking->refusal;
    if (errno == EPERM)
        return FAIL(error, "a process of another user could not be stalled; run rtfit as root");
    return errno == 0 || FAIL_ERRNO(error, "a process could not be stalled");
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
    if (!parking->wanted && parking->keeper)
        return true;
    long newest = newest_pid();

    if (newest != parking->newest_pid || newest == 0)
        parking->scans_owed = SCANS_PER_CHANGE;
    parking->newest_pid = newest;
    if (parking->scans_owed > 0) {
        parking->scans_owed--;
        ok = add_new_processes(parking, error);
    }
    if (!parking->wanted)
        return ok;
    uint64_t end_ns = clock_now_ns();

    *next_ns =
        end_ns + max_u64(REFRESH_NS, min_u64(REST_PER_SCAN * (end_ns - start_ns), IDLE_REFRESH_NS));
    return ok;
}
