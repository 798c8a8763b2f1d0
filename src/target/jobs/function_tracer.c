#include "target/jobs/function_tracer.h"

#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "target/jobs/breakpoints.h"
#include "target/jobs/function_search.h"
#include "target/priority.h"

enum slot {
    SLOT_RETURN,
    SLOT_LOADER,
    SLOT_FIRST_ENTRY,
};

struct thread {
    pid_t id;
    pid_t process;
    struct function_places places;
    struct breakpoints set;
    /* The outermost call that has not returned. Its `stack` is 0 where there is none. */
    struct call_site call;
    bool has_reentered;
    /* The breakpoint that it has yet to get past, where that takes a step. */
    struct call_site passing;
    bool is_stepping;
};

struct function_tracer {
    struct job_segment *segment;
    struct function_search search;
    ARRAY_OF(struct thread) threads;
    pid_t first;
    int seize_error;
    sem_t seized;
    pthread_t thread;
    bool started;
};

/* A thread that was killed meanwhile is no failure. */
static bool checked(bool ok, struct rtfit_error *error)
{
    if (ok || errno == ESRCH)
        return true;
    error_set(error, errno, "cannot set a hardware breakpoint, which --job-function needs");
    error_append(error, "; stop debuggers, or mark the jobs with <rtfit/job.h>");
    return false;
}

static void mark(struct function_tracer *tracer, const struct thread *thread,
                 enum rtfit_job_edge edge, uint64_t time_ns)
{
    struct rtfit_job_log *log = &tracer->segment->log;
    struct rtfit_job_marker marker = {0, edge, time_ns, (uint32_t)thread->process,
                                      (uint32_t)thread->id};
    char schedstat[64];

    if (log->every_ns > 0) {
        snprintf(schedstat, sizeof(schedstat), "/proc/%d/schedstat", thread->id);
        rtfit_job_pace(log, &marker, schedstat);
    }
    rtfit_job_write(log, &marker);
}

static pid_t process_of(pid_t thread)
{
    struct file_contents status = {0};
    struct rtfit_error ignored;
    char path[64];

    snprintf(path, sizeof(path), "/proc/%d/status", thread);
    const char *field =
        file_read(path, 1 << 20, &status, &ignored) ? strstr(status.bytes, "\nTgid:") : NULL;
    pid_t process = field ? (pid_t)strtol(field + strlen("\nTgid:"), NULL, 10) : thread;

    free(status.bytes);
    return process;
}

/* The other threads take the new places at their next stop, which is made to come now. */
static bool search_again(struct function_tracer *tracer, struct thread *stopped,
                         struct rtfit_error *error)
{
    if (!function_search_process(&tracer->search, stopped->id, &stopped->places, error))
        return false;
    tracer->segment->news.is_found |= stopped->places.count > 0;
    for (size_t i = 0; i < tracer->threads.count; i++) {
        struct thread *other = &tracer->threads.items[i];

        if (other->process != stopped->process ||
            memcmp(&other->places, &stopped->places, sizeof(other->places)) == 0)
            continue;
        other->places = stopped->places;
        ptrace(PTRACE_INTERRUPT, other->id, NULL, NULL);
    }
    return true;
}

static struct thread *find_thread(const struct function_tracer *tracer, pid_t id)
{
    for (size_t i = 0; i < tracer->threads.count; i++) {
        if (tracer->threads.items[i].id == id)
            return &tracer->threads.items[i];
    }
    return NULL;
}

static void forget_thread(struct function_tracer *tracer, pid_t id)
{
    struct thread *thread = find_thread(tracer, id);

    if (thread)
        *thread = tracer->threads.items[--tracer->threads.count];
}

static bool add_thread(struct function_tracer *tracer, pid_t id, bool after_exec,
                       struct rtfit_error *error)
{
    struct thread thread = {id, process_of(id)};
    const struct thread *leader = find_thread(tracer, thread.process);
    /* Until its exec, the first process is a copy of rtfit. */
    bool is_settled = leader || (id == tracer->first && !after_exec);

    if (leader)
        thread.places = leader->places;
    return ARRAY_PUSH(&tracer->threads, thread, error) &&
           (is_settled ||
            search_again(tracer, &tracer->threads.items[tracer->threads.count - 1], error));
}

static bool arm(struct thread *thread, struct rtfit_error *error)
{
    struct breakpoints wanted = {
        {[SLOT_RETURN] = thread->call.return_address, [SLOT_LOADER] = thread->places.loader_hook}};

    for (size_t i = 0; i < thread->places.count && !thread->has_reentered; i++)
        wanted.addresses[SLOT_FIRST_ENTRY + i] = thread->places.entries[i];
    for (size_t i = 0; i < BREAKPOINT_SLOTS && thread->is_stepping; i++) {
        if (wanted.addresses[i] == thread->passing.instruction)
            wanted.addresses[i] = 0;
    }
    return checked(breakpoints_set(thread->id, &thread->set, &wanted), error);
}

static void leave_call(struct function_tracer *tracer, struct thread *thread, uint64_t now_ns)
{
    mark(tracer, thread, RTFIT_JOB_END, now_ns);
    thread->call = (struct call_site){0};
    thread->has_reentered = false;
}

/*
 * An entry at or below the open call is recursion, or follows an exception that left the call.
 * Either way the open job goes on, which errs upwards, and one nested job tells the user.
 */
static bool enter_call(struct function_tracer *tracer, struct thread *thread,
                       const struct call_site *site, uint64_t now_ns, struct rtfit_error *error)
{
    if (thread->call.stack && site->stack > thread->call.stack)
        leave_call(tracer, thread, now_ns);
    if (thread->call.stack) {
        thread->has_reentered = true;
        mark(tracer, thread, RTFIT_JOB_BEGIN, now_ns);
        mark(tracer, thread, RTFIT_JOB_END, now_ns);
        return true;
    }
    thread->call = *site;
    bool ok = arm(thread, error);

    mark(tracer, thread, RTFIT_JOB_BEGIN, clock_now_ns());
    return ok;
}

static bool at_breakpoint(struct function_tracer *tracer, struct thread *thread, uint64_t now_ns,
                          struct rtfit_error *error)
{
    struct call_site site;

    if (!call_site_read(thread->id, &site))
        return checked(false, error);
    /* A signal came before its step, and the handler has now returned. */
    bool is_repeat =
        site.instruction == thread->passing.instruction && site.stack == thread->passing.stack;

    thread->is_stepping = breakpoints_need_stepping;
    if (thread->is_stepping)
        thread->passing = site;
    if (is_repeat)
        return true;
    if (site.instruction == thread->call.return_address &&
        site.stack >= thread->call.stack_after_return)
        leave_call(tracer, thread, now_ns);
    for (size_t i = 0; i < thread->places.count; i++) {
        if (site.instruction == thread->places.entries[i])
            return enter_call(tracer, thread, &site, now_ns, error);
    }
    return site.instruction != thread->places.loader_hook || search_again(tracer, thread, error);
}

static int trap_code(pid_t id, int status)
{
    siginfo_t cause = {0};

    if (status >> 8 == SIGTRAP)
        ptrace(PTRACE_GETSIGINFO, id, NULL, &cause);
    return cause.si_code;
}

static bool resume(struct function_tracer *tracer, struct thread *thread, int status,
                   uint64_t now_ns, struct rtfit_error *error)
{
    int event = status >> 16;
    int code = trap_code(thread->id, status);
    bool has_stepped = thread->is_stepping && code == TRAP_TRACE;
    long signal = event || has_stepped || code == TRAP_HWBKPT ? 0 : WSTOPSIG(status);

    thread->is_stepping = false;
    if (has_stepped)
        thread->passing = (struct call_site){0};
    if ((code == TRAP_HWBKPT && !at_breakpoint(tracer, thread, now_ns, error)) ||
        !arm(thread, error))
        return false;
    /* It was stopped as by SIGSTOP, and stays so until SIGCONT. */
    if (event == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP)
        ptrace(PTRACE_LISTEN, thread->id, NULL, NULL);
    else
        ptrace(thread->is_stepping ? PTRACE_SINGLESTEP : PTRACE_CONT, thread->id, NULL,
               (void *)signal);
    return true;
}

static bool handle_stop(struct function_tracer *tracer, pid_t id, int status,
                        struct rtfit_error *error)
{
    uint64_t now_ns = clock_now_ns();
    bool after_exec = status >> 16 == PTRACE_EVENT_EXEC;
    unsigned long former_id;

    if (after_exec && ptrace(PTRACE_GETEVENTMSG, id, NULL, &former_id) == 0)
        forget_thread(tracer, (pid_t)former_id);
    if (after_exec)
        forget_thread(tracer, id);
    return (find_thread(tracer, id) || add_thread(tracer, id, after_exec, error)) &&
           resume(tracer, find_thread(tracer, id), status, now_ns, error);
}

/* The program's processes are not rtfit's children, so this thread alone waits for them. */
static pid_t wait_for_news(int *status)
{
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
    pid_t id = (pid_t)TEMP_FAILURE_RETRY(waitpid(-1, status, __WALL | __WNOTHREAD));

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    return id;
}

static void end_program(const struct function_tracer *tracer, pid_t stopped)
{
    kill(stopped, SIGKILL);
    for (size_t i = 0; i < tracer->threads.count; i++)
        kill(tracer->threads.items[i].id, SIGKILL);
}

static void *follow(void *argument)
{
    struct function_tracer *tracer = argument;
    struct job_news *news = &tracer->segment->news;
    long options =
        PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC;
    int status;

    priority_raise_above_tasks();
    tracer->seize_error = ptrace(PTRACE_SEIZE, tracer->first, NULL, (void *)options) ? errno : 0;
    sem_post(&tracer->seized);
    for (pid_t id; (id = wait_for_news(&status)) > 0;) {
        if (!WIFSTOPPED(status)) {
            forget_thread(tracer, id);
        } else if (news->has_failed || !handle_stop(tracer, id, status, &news->error)) {
            news->has_failed = true;
            end_program(tracer, id);
        }
    }
    return NULL;
}

bool function_tracer_start(struct job_segment *segment, pid_t pid, struct function_tracer **started,
                           struct rtfit_error *error)
{
    struct function_tracer *tracer = calloc(1, sizeof(*tracer));

    *started = tracer;
    if (!tracer)
        return FAIL_NO_MEMORY(error);
    *tracer = (struct function_tracer){segment, {segment->news.name}, .first = pid};
    sem_init(&tracer->seized, 0, 0);
    errno = pthread_create(&tracer->thread, NULL, follow, tracer);
    if (errno != 0)
        return FAIL_ERRNO(error, "cannot start the thread that follows the job function");
    tracer->started = true;
    TEMP_FAILURE_RETRY(sem_wait(&tracer->seized));
    if (tracer->seize_error == 0)
        return true;
    error_set(error, tracer->seize_error, "--job-function cannot trace the program");
    error_append(error, "; it needs ptrace, which a debugger, a container or kernel.yama."
                        "ptrace_scope may forbid. <rtfit/job.h> does not");
    return false;
}

void function_tracer_close(struct function_tracer *tracer)
{
    if (!tracer)
        return;
    if (tracer->started) {
        pthread_cancel(tracer->thread);
        pthread_join(tracer->thread, NULL);
    }
    sem_destroy(&tracer->seized);
    function_search_release(&tracer->search);
    free(tracer->threads.items);
    free(tracer);
}
