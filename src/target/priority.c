#include "target/priority.h"

#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "target/cpus.h"

static int start_at(int priority, pthread_t *thread, int cpu, void *(*body)(void *), void *argument)
{
    struct sched_param parameters = {.sched_priority = priority};
    cpu_set_t cpus = cpus_only(cpu);
    pthread_attr_t attributes;

    pthread_attr_init(&attributes);
    pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED);
    pthread_attr_setschedpolicy(&attributes, SCHED_FIFO);
    pthread_attr_setschedparam(&attributes, &parameters);
    pthread_attr_setaffinity_np(&attributes, sizeof(cpus), &cpus);
    int result = pthread_create(thread, &attributes, body, argument);

    pthread_attr_destroy(&attributes);
    return result;
}

int realtime_thread_start(pthread_t *thread, int cpu, void *(*body)(void *), void *argument)
{
    int highest = sched_get_priority_max(SCHED_FIFO);
    int result = start_at(highest, thread, cpu, body, argument);
    struct rlimit limit;

    if (result == EPERM && getrlimit(RLIMIT_RTPRIO, &limit) == 0 && limit.rlim_cur > 0 &&
        limit.rlim_cur < (rlim_t)highest)
        result = start_at((int)limit.rlim_cur, thread, cpu, body, argument);
    return result;
}

bool pinned_thread_start(pthread_t *thread, int cpu, void *(*body)(void *), void *argument,
                         struct rtfit_error *error)
{
    pthread_attr_t attributes;

    pthread_attr_init(&attributes);
    if (cpu >= 0) {
        cpu_set_t cpus = cpus_only(cpu);

        pthread_attr_setaffinity_np(&attributes, sizeof(cpus), &cpus);
    }
    int cause = pthread_create(thread, &attributes, body, argument);

    pthread_attr_destroy(&attributes);
    if (cause == EINVAL)
        return FAIL(error,
                    "cannot use CPU %d: it is not online, or a cpuset forbids it; choose another",
                    cpu);
    errno = cause;
    return cause == 0 || FAIL_ERRNO(error, "cannot start a thread");
}

static void *do_nothing(void *argument)
{
    return argument;
}

bool realtime_is_allowed(void)
{
    pthread_t thread;

    return realtime_thread_start(&thread, sched_getcpu(), do_nothing, NULL) == 0 &&
           pthread_join(thread, NULL) == 0;
}

bool kernel_has_fair_server(void)
{
    struct utsname system;

    return uname(&system) != 0 || strverscmp(system.release, "6.12") >= 0;
}

bool realtime_is_rationed(int cpu)
{
    char line[32];

    if (!file_read_line(line, sizeof(line), RT_RUNTIME_PATH) || strcmp(line, "-1") != 0)
        return true;
    if (file_read_line(line, sizeof(line), FAIR_SERVER_PATH_FORMAT, cpu))
        return strcmp(line, "0") != 0;
    return kernel_has_fair_server();
}

struct saved_priority priority_raise(void)
{
    struct sched_param lowest = {.sched_priority = sched_get_priority_min(SCHED_FIFO)};
    struct saved_priority saved = {.timer_slack_ns = prctl(PR_GET_TIMERSLACK)};

    prctl(PR_SET_TIMERSLACK, 1);
    saved.raised =
        sched_getscheduler(0) == SCHED_OTHER && sched_setscheduler(0, SCHED_FIFO, &lowest) == 0;
    return saved;
}

void priority_restore(struct saved_priority saved)
{
    struct sched_param ordinary = {0};

    if (saved.raised)
        sched_setscheduler(0, SCHED_OTHER, &ordinary);
    prctl(PR_SET_TIMERSLACK, saved.timer_slack_ns);
}

struct saved_priority priority_raise_above_tasks(void)
{
    struct sched_param below_highest = {.sched_priority = sched_get_priority_max(SCHED_FIFO) - 1};
    struct saved_priority saved = priority_raise();

    if (saved.raised)
        sched_setscheduler(0, SCHED_FIFO, &below_highest);
    return saved;
}
