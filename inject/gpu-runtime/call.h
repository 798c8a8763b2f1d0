/* One call of the driver by the program, and the handlers that the runtime has for some. */
#ifndef GPU_RUNTIME_CALL_H
#define GPU_RUNTIME_CALL_H

#include <rtfit/gpu_tool.h>

#include "inject/gpu-runtime/driver.h"

#define CALL_REALS 2

struct call;

/* Runs under the runtime's lock. It passes the call on, and returns what the program is to get. */
typedef CUresult call_handler(struct call *call);

/* A function of the driver's that the program has been given a thunk for. */
struct entry_point {
    void *real;
    char name[80];
    /* The null stream is the thread's own. */
    bool per_thread;
    call_handler *handler;
};

struct call {
    const struct entry_point *entry;
    struct rtfit_driver_call seen;
    double reals[CALL_REALS];
};

static inline void *call_pointer(const struct call *call, size_t index)
{
    return (void *)(uintptr_t)call->seen.arguments[index];
}

/* Calls the driver, and lets other threads into the runtime meanwhile. */
CUresult call_pass_on(const struct call *call);
/* The same, with one argument replaced. */
CUresult call_pass_on_with(const struct call *call, size_t index, void *argument);
/* Calls the driver with the lock held. */
CUresult call_invoke(const struct call *call);

/* The stream that one of the call's own means, for any call of the runtime's. */
CUstream call_stream(const struct call *call, CUstream stream);

/* What to give the program in place of `real`. */
void *call_wrap(const char *symbol, void *real, bool per_thread);

/* NULL for a function that the runtime need not see. */
call_handler *handler_find(const char *name);

#endif
