/* One OpenCL command on its way to the driver, where commands are recorded or gated. */
#ifndef HOOKS_OPENCL_COMMAND_H
#define HOOKS_OPENCL_COMMAND_H

#include <stdbool.h>

#include "target/api/opencl.h"

/* What a command is modelled to move. */
struct opencl_traffic {
    /* As in struct accelerator_command. */
    uint64_t size;
    uint64_t read_bytes;
    uint64_t written_bytes;
    /* Why there is no model of it, or NULL. */
    const char *unknown;
};

/* The hook sets the first five members, and passes the last three of those on in its place. */
struct opencl_command {
    const char *name;
    cl_command_queue queue;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *event;

    bool watched;
    struct opencl_traffic traffic;
    uint64_t queued_ns;
    cl_event own_event;
    /* The program's waits, and last the gate's. */
    cl_event *gated_waits;
};

/* Whether commands are recorded or gated, and this thread is not passing one on already. */
bool opencl_commands_watched(void);
bool opencl_commands_timed(void);
bool opencl_queue_is_in_order(cl_command_queue queue);

/* Call it only where commands are watched. */
void opencl_command_begin(struct opencl_command *command, struct opencl_traffic traffic);
/* Call it either way. It returns `status`, the driver's answer. */
cl_int opencl_command_end(struct opencl_command *command, cl_int status);

/* Says that commands may reach the driver unseen. */
void opencl_commands_note_gap(const char *reason);

/* Makes the command wait, in its queue, until the gate lets it through. From opencl_gate.c. */
void opencl_gate_hold(struct opencl_command *command);
void opencl_gate_let_go(struct opencl_command *command);
/* No later command of the out-of-order queue is ready before the event. */
void opencl_gate_note_barrier(cl_command_queue queue, cl_event event);

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and parameter lists. */

/* For a function that begins with its queue and ends with OPENCL_EVENTS, and returns a status. */
#define INTERCEPT_COMMAND(function, label, model, parameters, arguments)                           \
    static cl_int watch_##function(__typeof__(function) *real, cl_command_queue queue,             \
                                   HOOK_UNPACK parameters, OPENCL_EVENTS)                          \
    {                                                                                              \
        struct opencl_command command = {label, queue, wait_count, waits, event};                  \
                                                                                                   \
        if (opencl_commands_watched())                                                             \
            opencl_command_begin(&command, model);                                                 \
        return opencl_command_end(&command, real(queue, HOOK_UNPACK arguments, command.wait_count, \
                                                 command.waits, command.event));                   \
    }                                                                                              \
    INTERCEPT(API_OPENCL, cl_int, CL_INVALID_OPERATION, function, watch_##function,                \
              (cl_command_queue queue, HOOK_UNPACK parameters, OPENCL_EVENTS),                     \
              (queue, HOOK_UNPACK arguments, wait_count, waits, event))

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
