/* Uses malloc, and reports an allocator of its own. It is built in several ways. */
#include <alloca.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <rtfit/trace.h>
#include <signal.h>
#include <sys/wait.h>
#include <ucontext.h>

#include "scenario.h"

/* Keeps the compiler from removing an allocation, or turning a call into a jump. */
static void *volatile kept;

static void family(void)
{
    void *aligned;

    kept = malloc(100001);
    errno = EDOM;
    kept = realloc(kept, 100000);
    free(kept);
    kept = calloc(1000, 3);
    SUCCEEDS(posix_memalign(&aligned, 64, 100003));
    kept = aligned_alloc(64, 6400);
    kept = memalign(64, 100005);
    kept = valloc(100006);
    REQUIRE(errno == EDOM);
    kept = malloc((size_t)1 << 60);
    REQUIRE(!kept && errno == ENOMEM);
    free(aligned);
}

static void own(void)
{
    rtfit_trace_alloc(RTFIT_TRACE_DEVICE, 3, 0x1000, 100);
    rtfit_trace_alloc(RTFIT_TRACE_SUBALLOCATED, 0, 0x2000, 200);
    rtfit_trace_free(0x1000);
    rtfit_trace_free(0x3000);
    puts("ran to the end");
}

static inline __attribute__((always_inline)) void inlined(size_t bytes)
{
    rtfit_trace_alloc(RTFIT_TRACE_DEVICE, 0, bytes, bytes);
}

NOINLINE static void innermost(size_t bytes)
{
    inlined(bytes);
    kept = NULL;
}

NOINLINE static void with_alloca(size_t bytes)
{
    kept = alloca(bytes);
    innermost(bytes);
    kept = NULL;
}

NOINLINE static void with_large_frame(size_t bytes)
{
    char room[100000];

    kept = room;
    with_alloca(bytes);
    kept = NULL;
}

static int compare_once(const void *left, const void *right)
{
    innermost(2);
    return left < right;
}

static void *in_thread(void *unused)
{
    with_large_frame(3);
    return unused;
}

static void on_signal(int number)
{
    innermost((size_t)number);
    kept = NULL;
}

static void in_coroutine(void)
{
    with_alloca(5);
}

NOINLINE static void recurse(int depth)
{
    if (depth == 0)
        innermost(6);
    else
        recurse(depth - 1);
    kept = NULL;
}

static void stacks(void)
{
    static ucontext_t caller;
    static ucontext_t coroutine;
    static char coroutine_stack[1 << 16];
    struct sigaction action = {.sa_handler = on_signal};
    int pair[2] = {0};
    pthread_t thread;

    with_large_frame(1);
    qsort(pair, 2, sizeof(pair[0]), compare_once);
    SUCCEEDS(pthread_create(&thread, NULL, in_thread, NULL));
    SUCCEEDS(pthread_join(thread, NULL));
    SUCCEEDS(sigaction(SIGUSR1, &action, NULL));
    SUCCEEDS(raise(SIGUSR1));
    SUCCEEDS(getcontext(&coroutine));
    coroutine.uc_stack = (stack_t){.ss_sp = coroutine_stack, .ss_size = sizeof(coroutine_stack)};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, in_coroutine, 0);
    SUCCEEDS(swapcontext(&caller, &coroutine));
    recurse(100);
    kept = NULL;
}

/* pthread_getattr_np allocates while it holds the thread's lock. */
static void *ask_for_own_stack(void *unused)
{
    pthread_attr_t attributes;

    SUCCEEDS(pthread_getattr_np(pthread_self(), &attributes));
    for (int i = 0; i < 20000; i++) {
        void *volatile block = malloc(77);

        free(block);
    }
    return unused;
}

static void forks_among_threads(void)
{
    pthread_t thread;
    int status;

    kept = malloc(100001);
    SUCCEEDS(pthread_create(&thread, NULL, ask_for_own_stack, NULL));
    for (int i = 0; i < 20; i++) {
        if (fork() == 0) {
            free(kept);
            kept = malloc(100002);
            _exit(0);
        }
        REQUIRE(wait(&status) > 0 && status == 0);
    }
    SUCCEEDS(pthread_join(thread, NULL));
}

static void flood(void)
{
    for (uint64_t i = 1; i <= 50000; i++)
        rtfit_trace_alloc(RTFIT_TRACE_DEVICE, 0, i, 1);
    puts("ran to the end");
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(family), SCENARIO(own), SCENARIO(stacks), SCENARIO(forks_among_threads),
        SCENARIO(flood),  {0},
    };

    return run_scenario(scenarios, argv[argc > 0]);
}
