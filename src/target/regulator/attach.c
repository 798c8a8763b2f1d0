/*
 * A meter covers one thread and all that the thread starts afterwards. A thread that starts while
 * the meters are being opened may be counted twice or not at all, so the threads are listed again,
 * and it is all done over if there is a new one. A program that keeps starting threads is stopped
 * for the moment that this takes.
 */
#include "target/regulator/attach.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define TRIES_WHILE_RUNNING 3
#define TRIES 50
/* A thread has its parent's events a little before /proc shows it. */
#define SETTLE_NS (2 * NS_PER_MS)

bool attach_list_threads(const pid_t *programs, size_t count, struct process_list *threads,
                         struct rtfit_error *error)
{
    struct process_list processes = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < count; i++)
        ok = ARRAY_PUSH(&processes, programs[i], error);
    ok = ok && process_tree_extend(&processes, error);
    for (size_t i = 0; ok && i < processes.count; i++)
        ok = process_add_threads(processes.items[i], threads, error);
    free(processes.items);
    return ok;
}

static struct lane_program *newest_program(struct lane *lane)
{
    return &lane->programs.items[lane->programs.count - 1];
}

static bool watch_arrival(struct lane *lane, pid_t thread, struct rtfit_error *error)
{
    int fd;

    if (!ARRAY_RESERVE(&lane->arrival_fds, lane->arrival_fds.count + 1, error) ||
        !perf_open(lane_arrival_event(lane), thread, lane->meter.cpu, -1, "CPU time", &fd, error))
        return false;
    lane->arrival_fds.items[lane->arrival_fds.count++] = fd;
    return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, lane->arrival.fd) == 0 ||
           FAIL_ERRNO(error, "cannot watch CPU %d", lane->meter.cpu);
}

static bool add_meter(struct lane *lane, pid_t thread, struct rtfit_error *error)
{
    struct lane_program *program = newest_program(lane);

    if (!ARRAY_RESERVE(&program->meters, program->meters.count + 1, error))
        return false;
    struct meter *meter = &program->meters.items[program->meters.count++];

    return meter_open(meter, lane->meter.counter, thread, lane->meter.cpu, error);
}

static bool add_thread(struct lane *lane, pid_t thread, struct rtfit_error *error)
{
    return (!lane_meters_threads(lane) || add_meter(lane, thread, error)) &&
           (lane->in_use || watch_arrival(lane, thread, error));
}

static void remove_threads(struct crew *crew)
{
    for (size_t i = 0; i < crew->lane_count; i++) {
        struct lane *lane = &crew->lanes[i];
        struct lane_program *program = newest_program(lane);

        while (program->meters.count > 0)
            meter_close(&program->meters.items[--program->meters.count]);
        while (lane->arrival_fds.count > program->first_arrival_fd)
            close(lane->arrival_fds.items[--lane->arrival_fds.count]);
    }
}

static bool add_threads(struct crew *crew, const struct process_list *threads, bool *complete,
                        struct rtfit_error *error)
{
    for (size_t i = 0; i < threads->count; i++) {
        for (size_t lane = 0; lane < crew->lane_count; lane++) {
            if (add_thread(&crew->lanes[lane], threads->items[i], error))
                continue;
            *complete = false;
            return error->system_error == ESRCH;
        }
    }
    return true;
}

/* A zombie cannot be counted, and will cause nothing. */
static void drop_ended(struct process_list *threads)
{
    size_t kept = 0;

    for (size_t i = 0; i < threads->count; i++) {
        if (process_state(threads->items[i]) != 'Z')
            threads->items[kept++] = threads->items[i];
    }
    threads->count = kept;
}

static bool try_once(struct crew *crew, pid_t pid, bool *complete, struct rtfit_error *error)
{
    struct process_list threads = {0};
    struct timespec settle = ns_to_timespec(SETTLE_NS);
    bool ok = attach_list_threads(&pid, 1, &threads, error);

    *complete = true;
    drop_ended(&threads);
    size_t count = threads.count;

    ok = ok && add_threads(crew, &threads, complete, error);
    nanosleep(&settle, NULL);
    ok = ok && attach_list_threads(&pid, 1, &threads, error);
    for (size_t i = count; i < threads.count; i++)
        *complete &= process_state(threads.items[i]) == 'Z';
    free(threads.items);
    return ok;
}

bool attach_program(struct crew *crew, pid_t pid, struct parking *parking,
                    struct rtfit_error *error)
{
    bool complete = false;
    bool stopped = false;
    bool ok = true;

    for (size_t i = 0; ok && i < crew->lane_count; i++) {
        struct lane *lane = &crew->lanes[i];
        struct lane_program program = {parking, .first_arrival_fd = lane->arrival_fds.count,
                                       .idle = true};

        ok = ARRAY_PUSH(&lane->programs, program, error);
    }
    for (int try = 0; ok && !complete && try < TRIES; try++) {
        uint64_t next_ns;

        remove_threads(crew);
        parking_set(parking, &stopped, try >= TRIES_WHILE_RUNNING);
        ok = parking_refresh(parking, &next_ns, error) && try_once(crew, pid, &complete, error);
    }
    parking_set(parking, &stopped, false);
    for (size_t i = 0; ok && i < crew->lane_count; i++)
        ok = lane_meters_threads(&crew->lanes[i]) || add_meter(&crew->lanes[i], pid, error);
    ok = ok && (complete || FAIL(error, "its threads never stay the same for long enough to be "
                                        "counted; start it with 'rtfit run' instead"));
    return ok || FAIL_AT(error, "process %d", pid);
}
