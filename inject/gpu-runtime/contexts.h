/* The program's contexts. The driver frees what the runtime has in one along with it. */
#ifndef GPU_RUNTIME_CONTEXTS_H
#define GPU_RUNTIME_CONTEXTS_H

#include "inject/gpu-runtime/call.h"
#include "inject/gpu-runtime/channel.h"

struct context {
    CUcontext handle;
    CUdevice device;
    bool primary;
    /* Its device's, or 0 before the first launch. */
    unsigned sm;
    struct channel channel;
    /* An event that the device passed at about `epoch_ns`, or NULL. */
    CUevent epoch;
    uint64_t epoch_ns;
    /* The generic addresses of shared and of local memory, once a tool has asked. */
    bool knows_windows;
    uint64_t windows[2];
    struct context *next;
};

/* The thread's own, with its `sm`. */
bool context_current(struct context **context, struct rtfit_error *error);
/* NULL where the thread has none. */
CUcontext context_current_handle(void);
/* Tells the tool of the end of those that the program leaves open. */
void contexts_say_ended(void);

call_handler on_context_create, on_context_destroy;
call_handler on_primary_retain, on_primary_release, on_primary_reset;

#endif
