#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

#include "base/log.h"
#include "base/number.h"

struct batch {
    size_t count;
    parallel_task *task;
    void *context;
    atomic_size_t next;
};

struct worker {
    struct batch *batch;
    pthread_t thread;
    /* The task that failed, or the batch's count. */
    size_t failed;
    struct rtfit_error error;
};

static void work(struct worker *worker)
{
    struct batch *batch = worker->batch;

    for (size_t index = batch->next++; index < batch->count; index = batch->next++) {
        if (!batch->task(index, batch->context, &worker->error)) {
            worker->failed = index;
            batch->next = batch->count;
        }
    }
}

static void *help(void *worker)
{
    log_mute_thread();
    work(worker);
    return NULL;
}

static size_t usable_cpus(void)
{
    cpu_set_t cpus;

    return sched_getaffinity(0, sizeof(cpus), &cpus) == 0 ? (size_t)CPU_COUNT(&cpus) : 1;
}

/* How many workers there then are. One that cannot be started leaves its share to the others. */
static size_t start_helpers(struct worker *workers, size_t wanted)
{
    size_t started = 1;
    sigset_t all;
    sigset_t before;

    /* Inside another program, its signals are for its own threads. */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (started < wanted &&
           pthread_create(&workers[started].thread, NULL, help, &workers[started]) == 0)
        started++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

bool parallel_each(size_t count, bool long_enough, parallel_task *task, void *context,
                   struct rtfit_error *error)
{
    struct batch batch = {count, task, context};
    struct worker workers[PARALLEL_MAX_THREADS];
    size_t wanted = long_enough ? min_u64(min_u64(usable_cpus(), PARALLEL_MAX_THREADS), count) : 1;
    const struct worker *first_failed = workers;

    for (size_t i = 0; i < PARALLEL_MAX_THREADS; i++) {
        workers[i].batch = &batch;
        workers[i].failed = count;
    }
    size_t started = wanted > 1 ? start_helpers(workers, wanted) : 1;

    work(workers);
    for (size_t i = 1; i < started; i++) {
        pthread_join(workers[i].thread, NULL);
        if (workers[i].failed < first_failed->failed)
            first_failed = &workers[i];
    }
    if (first_failed->failed < count)
        *error = first_failed->error;
    return first_failed->failed == count;
}
