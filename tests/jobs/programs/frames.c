/*
 * frames MODE COUNT PAGES [MS]: a loop whose every frame faults on PAGES fresh pages and then spins
 * for MS. It faults on many more before and after the loop, which belong to no frame. It builds as
 * C and as C++, with markers (-DMARKED) and without.
 */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

#ifdef MARKED
#include <rtfit/job.h>
#else
#define rtfit_job_begin() ((void)0)
#define rtfit_job_end() ((void)0)
#endif

#ifdef __clang__
#define WHOLE __attribute__((noinline, used))
#else
#define WHOLE __attribute__((noipa, used))
#endif

static const char *mode;
static long count;
static long pages;
static long spin_ms;
static volatile int depth_reached;
static pthread_barrier_t together;
static void (*volatile library_frame)(long, long);

static int is_mode(const char *name)
{
    return strcmp(mode, name) == 0;
}

static WHOLE void never_called(void)
{
    puts("called");
}

static inline __attribute__((always_inline)) void inlined_frame(void)
{
    work(pages, spin_ms);
}

static WHOLE void frame(int depth)
{
    errno = EDOM;
    rtfit_job_begin();
    if (errno != EDOM)
        abort();
    if (depth > 0)
        frame(depth - 1);
    if (is_mode("threads"))
        pthread_barrier_wait(&together);
    if (library_frame)
        library_frame(pages, spin_ms);
    else
        inlined_frame();
#ifdef __cplusplus
    try {
        throw depth;
    } catch (int) {
    }
#endif
    depth_reached = depth;
    rtfit_job_end();
}

static void *loop(void *unused)
{
    if (is_mode("dlopen"))
        pthread_barrier_wait(&together);
    for (long i = 0; i < count; i++) {
        long usual_ms = spin_ms;

        if (is_mode("cold") && i == 0)
            spin_ms = 200;
        frame(is_mode("nested") ? 2 : 0);
        if (is_mode("cold"))
            spin_ms = usual_ms;
        if (!is_mode("tight"))
            usleep(is_mode("slow") ? 150000 : 2000);
    }
    return unused;
}

static void on_alarm(int signal)
{
    (void)signal;
}

/* The library comes after the thread that calls it. */
static void load_library(void)
{
#ifndef STATIC
    void *library = dlopen(getenv("FRAME_LIBRARY"), RTLD_NOW);
    void *symbol = library ? dlsym(library, "library_frame") : NULL;
    void (*function)(long, long);

    if (!symbol)
        abort();
    memcpy(&function, &symbol, sizeof(function));
    library_frame = function;
#endif
    pthread_barrier_wait(&together);
}

int main(int argc, char **argv)
{
    struct itimerval often = {{0, 500}, {0, 500}};
    pthread_t other = pthread_self();

    if (argc < 4)
        return 2;
    mode = argv[1];
    count = strtol(argv[2], NULL, 10);
    pages = strtol(argv[3], NULL, 10);
    spin_ms = argc > 4 ? strtol(argv[4], NULL, 10) : 0;
    pthread_barrier_init(&together, NULL, 2);
    work(1000, 0);
    usleep(20000);
    if (is_mode("signals")) {
        signal(SIGALRM, on_alarm);
        setitimer(ITIMER_REAL, &often, NULL);
    }
    if (is_mode("unbegun"))
        rtfit_job_end();
    if (is_mode("fork") && fork() > 0)
        wait(NULL);
    if (is_mode("threads") || is_mode("dlopen"))
        pthread_create(&other, NULL, loop, NULL);
    if (is_mode("dlopen"))
        load_library();
    else
        loop(NULL);
    if (is_mode("threads") || is_mode("dlopen"))
        pthread_join(other, NULL);
    usleep(20000);
    if (is_mode("unfinished"))
        rtfit_job_begin();
    work(1000, 0);
    return 0;
}
