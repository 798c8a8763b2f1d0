#include "trace/traced.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

#define OUTPUT_PATH "traced-output"

static struct trace current;

static _Noreturn void become_program(const struct tracer *tracer, int gate, const char *command)
{
    int output = open(OUTPUT_PATH, O_WRONLY | O_CREAT | O_TRUNC, 0644);
    char go;

    for (char *const *variable = tracer_environment(tracer); *variable; variable++)
        putenv(*variable);
    if (dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0 &&
        read(gate, &go, 1) == 1)
        execl("/bin/sh", "sh", "-c", command, NULL);
    _exit(127);
}

/* The test is the keeper. */
static int run_tree(struct tracer *tracer, const char *command)
{
    struct rtfit_error error;
    int program_status = 0;
    int gate[2];
    int status;

    assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    assert_int_equal(pipe2(gate, O_CLOEXEC), 0);
    pid_t program = fork();

    if (program == 0)
        become_program(tracer, gate[0], command);
    assert_ok(tracer_start(tracer, getpid(), clock_now_ns(), &error), error);
    assert_int_equal(write(gate[1], "", 1), 1);
    close(gate[0]);
    close(gate[1]);
    for (pid_t ended = wait(&status); ended > 0; ended = wait(&status)) {
        if (ended == program)
            program_status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    }
    return program_status;
}

static bool keep_event(const struct allocation_event *event, void *context,
                       struct rtfit_error *error)
{
    (void)context;
    if (current.events.count > 0)
        assert_true(event->time_ns >= current.events.items[current.events.count - 1].time_ns);
    return ARRAY_PUSH(&current.events, *event, error);
}

static bool keep_host_row(const struct host_memory *row, void *context, struct rtfit_error *error)
{
    struct host_memory *highest = &current.host_highest;

    (void)context;
    (void)error;
    current.host_rows++;
    current.host_peak_bytes = max_u64(
        current.host_peak_bytes, row->heap_bytes + row->stack_bytes + row->library_bytes +
                                     row->shared_bytes + row->dma_buf_bytes + row->other_bytes);
    highest->heap_bytes = max_u64(highest->heap_bytes, row->heap_bytes);
    highest->stack_bytes = max_u64(highest->stack_bytes, row->stack_bytes);
    highest->library_bytes = max_u64(highest->library_bytes, row->library_bytes);
    highest->shared_bytes = max_u64(highest->shared_bytes, row->shared_bytes);
    highest->traced_bytes = max_u64(highest->traced_bytes, row->traced_bytes);
    return true;
}

static bool keep_gap(const struct memory_gap *gap, void *context, struct rtfit_error *error)
{
    size_t used = strlen(current.gaps);

    (void)context;
    (void)error;
    snprintf(current.gaps + used, sizeof(current.gaps) - used, "%s\n", gap->reason);
    if (gap->lost_events != NOT_RECORDED)
        current.lost_events += gap->lost_events;
    return true;
}

const struct trace *trace_of_recording(struct recording *recording)
{
    struct rtfit_error error;

    recording_close(current.recording);
    free(current.events.items);
    free(current.output);
    current = (struct trace){.recording = recording};
    assert_ok(recording_each_allocation(recording, 1, keep_event, NULL, &error), error);
    assert_ok(recording_each_host_memory(recording, 1, keep_host_row, NULL, &error), error);
    assert_ok(recording_each_gap(recording, 1, keep_gap, NULL, &error), error);
    return &current;
}

const struct trace *trace_command(struct trace_options options, const char *command)
{
    struct file_contents output;
    struct recording *recording;
    struct rtfit_error error;
    struct tracer *tracer;

    assert_ok(tracer_open(&options, &tracer, &error), error);
    int status = run_tree(tracer, command);

    assert_ok(recording_create(NULL, "trace", &recording, &error), error);
    assert_ok(recording_begin_run(recording, &error), error);
    assert_ok(tracer_finish(tracer, recording, &error), error);
    assert_ok(recording_commit_run(recording, &(struct run_info){0}, &error), error);
    tracer_close(tracer);
    trace_of_recording(recording);
    assert_ok(file_read(OUTPUT_PATH, MIB, &output, &error), error);
    current.output = output.bytes;
    current.status = status;
    return &current;
}

const struct trace *trace_cleanly(const char *format, ...)
{
    char command[1024];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(command, sizeof(command), format, arguments);
    va_end(arguments);
    const struct trace *trace = trace_command((struct trace_options){0}, command);

    if (trace->status != 0 || trace->gaps[0])
        test_fail("%s exited with %d:\n%s%s", command, trace->status, trace->output, trace->gaps);
    return trace;
}

const char *trace_summary(const struct trace *trace, enum allocation_api api)
{
    static const char *const actions[] = {"", "made", "freed", "refused", "trimmed"};
    static char summary[8192];
    size_t used = 0;

    summary[0] = '\0';
    for (size_t i = 0; i < trace->events.count && used < sizeof(summary); i++) {
        const struct allocation_event *event = &trace->events.items[i];

        if (event->api == api)
            used += (size_t)snprintf(summary + used, sizeof(summary) - used, "%s %s %" PRIu64 "\n",
                                     actions[event->action], memory_kind_name(event->kind),
                                     event->bytes);
    }
    return summary;
}

const struct allocation_event *trace_made(const struct trace *trace, uint64_t bytes)
{
    for (size_t i = 0; i < trace->events.count; i++) {
        if (trace->events.items[i].action == ALLOCATION_MADE &&
            trace->events.items[i].bytes == bytes)
            return &trace->events.items[i];
    }
    test_fail("no allocation of %" PRIu64 " bytes was recorded", bytes);
}

const char *trace_stack(const struct trace *trace, const struct allocation_event *event)
{
    static char *stack;
    struct rtfit_error error;

    free(stack);
    assert_ok(recording_site(trace->recording, event->site, &stack, &error), error);
    assert_non_null(stack);
    return stack;
}
