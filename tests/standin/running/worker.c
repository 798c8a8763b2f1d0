/* The thread that is the device. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "running.h"

struct queued {
    struct work work;
    struct queued *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct queued *first, **end = &first;
static uint64_t submitted;
static _Atomic uint64_t finished;
static _Atomic CUresult failure;
static CUcontext running_context;

bool worker_find_memory(uint64_t address, struct extent *extent)
{
    return contents_find(address, running_context, extent);
}

static FILE *open_log(const char *setting)
{
    const char *path = getenv(setting);
    FILE *file = path ? fopen(path, "ae") : NULL;

    if (path && !file)
        failure = refuse(CUDA_ERROR_LAUNCH_FAILED, "%s: cannot write %s", setting, path);
    return file;
}

static void run_kernel(const struct work *work)
{
    struct launch launch = work->launch;
    struct rtfit_error error;

    launch.parameters = work->data;
    launch.instruction_limit = settings.instruction_limit;
    launch.counts = open_log("STANDIN_CUDA_COUNTS");
    launch.accesses = open_log("STANDIN_CUDA_ACCESSES");
    running_context = work->context;
    if (!execute(&launch, &error))
        failure = refuse(CUDA_ERROR_LAUNCH_FAILED, "%s", error.message);
    if (launch.counts)
        fclose(launch.counts);
    if (launch.accesses)
        fclose(launch.accesses);
}

static void run_work(const struct work *work)
{
    switch (work->type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
        run_kernel(work);
        break;
    case CU_GRAPH_NODE_TYPE_MEMCPY:
        memmove(work->to, work->from ? work->from : work->data, work->bytes);
        break;
    case CU_GRAPH_NODE_TYPE_MEMSET:
        for (size_t at = 0; at < work->bytes; at += work->data_bytes)
            memcpy(work->to + at, work->data, work->data_bytes);
        break;
    default:
        work->function(work->argument);
    }
}

static struct queued *take_next(void)
{
    pthread_mutex_lock(&lock);
    while (!first)
        pthread_cond_wait(&changed, &lock);
    struct queued *next = first;

    first = next->next;
    if (!first)
        end = &first;
    pthread_mutex_unlock(&lock);
    return next;
}

static void *serve(void *unused)
{
    for (;;) {
        struct queued *next = take_next();

        if (failure == CUDA_SUCCESS)
            run_work(&next->work);
        free(next->work.data);
        free(next);
        pthread_mutex_lock(&lock);
        finished++;
        pthread_cond_broadcast(&changed);
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

uint64_t worker_submit(const struct work *work)
{
    struct queued *queued = must_allocate(sizeof(*queued));
    pthread_t thread;

    queued->work = *work;
    pthread_mutex_lock(&lock);
    if (submitted == 0 && (pthread_create(&thread, NULL, serve, NULL) || pthread_detach(thread)))
        abort();
    uint64_t ticket = ++submitted;

    *end = queued;
    end = &queued->next;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    return ticket;
}

bool worker_reached(uint64_t ticket)
{
    return finished >= ticket;
}

CUresult worker_wait(uint64_t ticket)
{
    pthread_mutex_lock(&lock);
    while (!worker_reached(ticket))
        pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
    return failure;
}

CUresult device_finish(void)
{
    pthread_mutex_lock(&lock);
    uint64_t ticket = submitted;

    pthread_mutex_unlock(&lock);
    return worker_wait(ticket);
}
