/* The life of a traced process: its start, its forks and its exit. */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "inject/hooks/call.h"
#include "inject/hooks/libraries.h"
#include "inject/hooks/loader.h"

static __typeof__(_exit) *next_exit(void)
{
    return NEXT(_exit);
}

static void begin_child(void)
{
    /* The tracer knows nothing yet of the child's objects and stacks. */
    loader_forget();
    emit_after_fork();
    call_after_fork();
}

__attribute__((constructor)) static void begin_process(void)
{
    /* _exit is for signal handlers, where dlsym is not safe. */
    next_exit();
    if (emit_channel())
        pthread_atfork(NULL, NULL, begin_child);
}

static void report_leaving(void)
{
    if (emit_is_own_process())
        emit_usage(TRACE_LEAVING);
}

__attribute__((destructor)) static void end_process(void)
{
    libraries_report();
    report_leaving();
}

EXPORT void _exit(int status)
{
    report_leaving();
    next_exit()(status);
    __builtin_unreachable();
}

EXPORT void _Exit(int status)
{
    _exit(status);
}
