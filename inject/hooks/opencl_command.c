#include "inject/hooks/opencl_command.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/clock.h"
#include "inject/hooks/gate_client.h"
#include "inject/hooks/hook.h"
#include "inject/hooks/libraries.h"
#include "target/accelerator/opencl_log.h"

/* A driver may call back a little after it has told the program that a command is done. */
#define LAST_CALLBACKS_NS (20 * NS_PER_MS)

static char log_path[PATH_MAX];
static pthread_once_t once = PTHREAD_ONCE_INIT;
static THREAD_LOCAL bool inside;
static _Atomic uint64_t unended;
/* The process that gave a command. */
static _Atomic pid_t commander;

static void read_environment(void)
{
    const char *path = getenv(OPENCL_LOG_VARIABLE);

    snprintf(log_path, sizeof(log_path), "%s", path ? path : "");
}

__attribute__((constructor)) static void read_environment_once(void)
{
    pthread_once(&once, read_environment);
}

bool opencl_commands_timed(void)
{
    read_environment_once();
    return log_path[0];
}

bool opencl_commands_watched(void)
{
    return !inside && (opencl_commands_timed() || gate_is_wanted("opencl"));
}

static void log_entry(struct opencl_entry entry, const char *text)
{
    int saved_errno = errno;
    int file = open(log_path, O_WRONLY | O_APPEND | O_CLOEXEC);

    entry.process = (uint64_t)getpid();
    entry.text_bytes = (uint32_t)strnlen(text, OPENCL_TEXT_SIZE - 1);
    struct iovec parts[] = {{&entry, sizeof(entry)}, {(void *)text, entry.text_bytes}};

    if (file < 0 || writev(file, parts, 2) != (ssize_t)(sizeof(entry) + entry.text_bytes))
        unlink(log_path);
    if (file >= 0)
        close(file);
    errno = saved_errno;
}

void opencl_commands_note_gap(const char *reason)
{
    if (opencl_commands_timed())
        log_entry((struct opencl_entry){OPENCL_GAP}, reason);
    if (gate_is_wanted("opencl"))
        gate_note_escape(reason);
}

void opencl_command_begin(struct opencl_command *command, struct opencl_traffic traffic)
{
    inside = true;
    commander = getpid();
    command->watched = true;
    command->traffic = traffic;
    if (gate_is_wanted("opencl"))
        opencl_gate_hold(command);
    if (opencl_commands_timed() && !command->event)
        command->event = &command->own_event;
    command->queued_ns = clock_now_ns();
}

static uint64_t time_of(cl_event event, cl_uint stage)
{
    __typeof__(clGetEventProfilingInfo) *get_time = IMPORT(clGetEventProfilingInfo);
    cl_ulong time_ns;

    return get_time && get_time(event, stage, sizeof(time_ns), &time_ns, NULL) == CL_SUCCESS
               ? time_ns
               : NOT_RECORDED;
}

static void on_ended(cl_event event, cl_int status, void *id)
{
    struct opencl_entry entry = {OPENCL_ENDED, .id = (uintptr_t)id, .time_ns = clock_now_ns(),
                                 .start_ns = NOT_RECORDED, .end_ns = NOT_RECORDED};
    uint64_t queued_ns = time_of(event, CL_PROFILING_COMMAND_QUEUED);
    uint64_t start_ns = time_of(event, CL_PROFILING_COMMAND_START);
    uint64_t end_ns = time_of(event, CL_PROFILING_COMMAND_END);

    if (status == CL_COMPLETE && queued_ns > 0 && queued_ns <= start_ns && start_ns <= end_ns &&
        end_ns != NOT_RECORDED) {
        entry.start_ns = start_ns - queued_ns;
        entry.end_ns = end_ns - queued_ns;
    }
    log_entry(entry, "");
    unended--;
}

bool opencl_queue_is_in_order(cl_command_queue queue)
{
    __typeof__(clGetCommandQueueInfo) *get_info = IMPORT(clGetCommandQueueInfo);
    cl_ulong properties;

    return get_info &&
           get_info(queue, CL_QUEUE_PROPERTIES, sizeof(properties), &properties, NULL) ==
               CL_SUCCESS &&
           !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

static void log_command(const struct opencl_command *command)
{
    static _Atomic uint64_t last_id;
    __typeof__(clSetEventCallback) *watch = IMPORT(clSetEventCallback);
    const struct opencl_traffic *traffic = &command->traffic;
    uint64_t id = ++last_id;

    if (traffic->unknown)
        log_entry((struct opencl_entry){OPENCL_UNMODELLED}, traffic->unknown);
    log_entry((struct opencl_entry){OPENCL_QUEUED, .id = id, .time_ns = command->queued_ns,
                                    .queue = opencl_queue_is_in_order(command->queue)
                                                 ? (uintptr_t)command->queue
                                                 : NOT_RECORDED,
                                    .size = traffic->size, .read_bytes = traffic->read_bytes,
                                    .written_bytes = traffic->written_bytes},
              command->name);
    unended++;
    if (!watch ||
        watch(*command->event, CL_COMPLETE, on_ended, (void *)(uintptr_t)id) != CL_SUCCESS)
        unended--;
}

cl_int opencl_command_end(struct opencl_command *command, cl_int status)
{
    if (!command->watched)
        return status;
    __typeof__(clReleaseEvent) *release = IMPORT(clReleaseEvent);

    if (status == CL_SUCCESS && opencl_commands_timed())
        log_command(command);
    if (status == CL_SUCCESS && command->own_event && release)
        release(command->own_event);
    opencl_gate_let_go(command);
    inside = false;
    return status;
}

__attribute__((destructor)) static void end_process(void)
{
    if (commander != getpid())
        return;
    if (libraries_bind_deeply())
        opencl_commands_note_gap("a library was opened with RTLD_DEEPBIND, and the OpenCL calls "
                                 "that it links bypass the hooks");
    for (uint64_t until_ns = clock_now_ns() + LAST_CALLBACKS_NS;
         unended > 0 && clock_now_ns() < until_ns;)
        usleep(100);
}
