/*
 * Gating an OpenCL command where it would start, not where it is queued: commands that were let
 * into a queue one by one could still run back to back. Callbacks say when the command is ready,
 * and it then waits for an event that a thread of ours sets. The program is never blocked.
 */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "inject/hooks/gate_client.h"
#include "inject/hooks/loader.h"
#include "inject/hooks/opencl_command.h"
#include "target/gate/shared.h"

struct waiter {
    struct gate_file *gate;
    struct gate_ticket ticket;
    cl_event permit;
    /* How many things have to happen before the command is ready. */
    size_t awaited;
    /* Behind a barrier, and later at the gate. */
    struct waiter *next;
};

/* One that has not been passed. */
struct opencl_barrier {
    cl_command_queue queue;
    struct waiter *waiters;
    struct opencl_barrier *older;
};

static struct driver {
    __typeof__(clGetCommandQueueInfo) *queue_info;
    __typeof__(clCreateUserEvent) *create_event;
    __typeof__(clSetUserEventStatus) *set_event;
    __typeof__(clSetEventCallback) *watch;
    __typeof__(clRetainEvent) *retain;
    __typeof__(clReleaseEvent) *release;
    __typeof__(clEnqueueMarkerWithWaitList) *mark;
    __typeof__(clFlush) *flush;
} driver;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t arrived = PTHREAD_COND_INITIALIZER;
static struct waiter *first;
static struct waiter **after_last = &first;
static struct opencl_barrier *newest_barrier;
/* The process in which the thread runs. */
static _Atomic pid_t keeper;

static void *keep_gate(void *unused)
{
    for (;;) {
        pthread_mutex_lock(&lock);
        while (!first)
            pthread_cond_wait(&arrived, &lock);
        struct waiter *waiter = first;

        first = waiter->next;
        if (!first)
            after_last = &first;
        pthread_mutex_unlock(&lock);

        gate_wait(waiter->gate, &waiter->ticket);
        driver.set_event(waiter->permit, CL_COMPLETE);
        driver.release(waiter->permit);
        free(waiter);
    }
    return unused;
}

/* With the lock held. */
static void count_down(struct waiter *waiter)
{
    if (--waiter->awaited > 0)
        return;
    gate_take(waiter->gate, &waiter->ticket, clock_now_ns());
    waiter->next = NULL;
    *after_last = waiter;
    after_last = &waiter->next;
    pthread_cond_signal(&arrived);
}

static void on_awaited(cl_event event, cl_int status, void *waiter)
{
    (void)event;
    (void)status;
    pthread_mutex_lock(&lock);
    count_down(waiter);
    pthread_mutex_unlock(&lock);
}

static void on_barrier_passed(cl_event event, cl_int status, void *data)
{
    struct opencl_barrier *barrier = data;
    struct opencl_barrier **link = &newest_barrier;

    (void)event;
    (void)status;
    pthread_mutex_lock(&lock);
    while (*link != barrier)
        link = &(*link)->older;
    *link = barrier->older;
    while (barrier->waiters) {
        struct waiter *waiter = barrier->waiters;

        barrier->waiters = waiter->next;
        count_down(waiter);
    }
    pthread_mutex_unlock(&lock);
    free(barrier);
}

void opencl_gate_note_barrier(cl_command_queue queue, cl_event event)
{
    __typeof__(clSetEventCallback) *watch = IMPORT(clSetEventCallback);
    struct opencl_barrier *barrier = malloc(sizeof(*barrier));

    if (!barrier)
        return;
    pthread_mutex_lock(&lock);
    *barrier = (struct opencl_barrier){queue, NULL, newest_barrier};
    newest_barrier = barrier;
    pthread_mutex_unlock(&lock);
    if (!watch || watch(event, CL_COMPLETE, on_barrier_passed, barrier) != CL_SUCCESS)
        on_barrier_passed(event, CL_COMPLETE, barrier);
}

/* It takes no signal of the program's, and a real-time thread that spins must not starve it. */
static bool start_thread(void)
{
    struct sched_param priority;
    sigset_t all;
    sigset_t before;
    pthread_t thread;
    int policy;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(&thread, NULL, keep_gate, NULL) == 0;

    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!started)
        return false;
    if (pthread_getschedparam(thread, &policy, &priority) == 0 && priority.sched_priority > 0)
        pthread_setschedprio(thread, priority.sched_priority + 1);
    pthread_setname_np(thread, "rtfit-gate");
    pthread_detach(thread);
    return true;
}

static bool has_thread(void)
{
    if (keeper)
        return keeper == getpid();
    struct driver found = {IMPORT(clGetCommandQueueInfo),
                           IMPORT(clCreateUserEvent),
                           IMPORT(clSetUserEventStatus),
                           IMPORT(clSetEventCallback),
                           IMPORT(clRetainEvent),
                           IMPORT(clReleaseEvent),
                           IMPORT(clEnqueueMarkerWithWaitList),
                           IMPORT(clFlush)};

    /* The marker is the newest of them. */
    if (!found.mark)
        return false;
    pthread_mutex_lock(&lock);
    if (!keeper) {
        driver = found;
        keeper = start_thread() ? getpid() : 0;
    }
    pthread_mutex_unlock(&lock);
    return keeper != 0;
}

/* The waiter may be gone once this returns. */
static void await(struct waiter *waiter, cl_command_queue queue, const cl_event *events,
                  cl_uint count)
{
    struct opencl_barrier *barrier;

    pthread_mutex_lock(&lock);
    for (barrier = newest_barrier; barrier && barrier->queue != queue;)
        barrier = barrier->older;
    waiter->awaited = (size_t)count + (barrier != NULL) + 1;
    if (barrier) {
        waiter->next = barrier->waiters;
        barrier->waiters = waiter;
    }
    pthread_mutex_unlock(&lock);
    for (cl_uint i = 0; i < count; i++) {
        if (driver.watch(events[i], CL_COMPLETE, on_awaited, waiter) != CL_SUCCESS)
            on_awaited(events[i], CL_COMPLETE, waiter);
    }
    on_awaited(NULL, CL_COMPLETE, waiter);
}

/*
 * On success the thread owns the waiter. An out-of-order queue gets no marker, because some drivers
 * make one wait for every earlier command, which the command itself need not.
 */
static bool hold_in_queue(struct opencl_command *command, struct waiter *waiter, cl_event *waits)
{
    bool in_order = opencl_queue_is_in_order(command->queue);
    cl_event marker = NULL;
    cl_context context;

    if (!has_thread() ||
        driver.queue_info(command->queue, CL_QUEUE_CONTEXT, sizeof(void *), &context, NULL) !=
            CL_SUCCESS ||
        (in_order &&
         driver.mark(command->queue, command->wait_count, command->waits, &marker) != CL_SUCCESS))
        return false;
    cl_event permit = driver.create_event(context, NULL);

    if (permit) {
        waiter->permit = permit;
        driver.retain(permit);
        await(waiter, command->queue, marker ? &marker : command->waits,
              marker ? 1 : command->wait_count);
    }
    if (marker)
        driver.release(marker);
    if (!permit)
        return false;
    /* A driver might otherwise keep what is awaited in one batch with the command. */
    driver.flush(command->queue);
    for (cl_uint i = 0; i < command->wait_count; i++)
        waits[i] = command->waits[i];
    waits[command->wait_count++] = permit;
    command->waits = command->gated_waits = waits;
    return true;
}

void opencl_gate_hold(struct opencl_command *command)
{
    const struct opencl_traffic *traffic = &command->traffic;
    struct gate_file *gate = gate_join();
    /* No recording that makes a gate has a command whose traffic is unknown. */
    struct gate_ticket ticket = {command_name_hash(traffic->unknown ? "" : command->name),
                                 traffic->size, traffic->read_bytes + traffic->written_bytes};

    /* The driver refuses a list that disagrees with its count. */
    if (!gate || (command->wait_count > 0) != (command->waits != NULL))
        return;
    struct waiter *waiter = malloc(sizeof(*waiter));
    cl_event *waits = calloc((size_t)command->wait_count + 1, sizeof(void *));

    if (waiter)
        *waiter = (struct waiter){gate, ticket};
    if (waiter && waits && hold_in_queue(command, waiter, waits))
        return;
    free(waiter);
    free(waits);
    gate_take(gate, &ticket, clock_now_ns());
    gate_wait(gate, &ticket);
}

void opencl_gate_let_go(struct opencl_command *command)
{
    if (!command->gated_waits)
        return;
    driver.release(command->gated_waits[command->wait_count - 1]);
    free(command->gated_waits);
}
