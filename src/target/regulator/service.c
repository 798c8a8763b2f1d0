#include "target/regulator/service.h"

#include <dirent.h>
#include <fcntl.h>
#include <jansson.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/path.h"
#include "base/units.h"
#include "target/interrupt.h"

#define FIGURES_FORMAT_VERSION 1
#define FIRST_PUBLISH_NS (20 * NS_PER_MS)
#define PUBLISH_NS NS_PER_S
/* Far more than the longest period and the figures' age together. */
#define SILENCE_NS (6 * NS_PER_S)
#define STOP_PATIENCE_NS (3 * NS_PER_S)
#define LANE_FORM "{s:i s:I s:I s:I s:I s:I s:I s:I s:I}"

static struct path file_of(const char *path, const char *suffix)
{
    struct path file;

    snprintf(file.text, sizeof(file.text), "%s.%s", path, suffix);
    return file;
}

/* `ending` is why it ends, or "". A failure leaves the figures as they were. */
static bool publish(const char *path, const struct hold *hold, const char *ending,
                    struct rtfit_error *error)
{
    json_t *lanes = json_array();
    struct hold_progress lane;

    for (size_t i = 0; hold_progress(hold, i, &lane); i++)
        json_array_append_new(
            lanes,
            json_pack(
                LANE_FORM, "cpu", lane.cpu, "periods", (json_int_t)lane.periods, "stalled_periods",
                (json_int_t)lane.stalled_periods, "unheld_periods", (json_int_t)lane.unheld_periods,
                "reads", (json_int_t)lane.events[READS], "writes", (json_int_t)lane.events[WRITES],
                "read_budget", (json_int_t)lane.budget_events[READS], "write_budget",
                (json_int_t)lane.budget_events[WRITES], "updated_ns", (json_int_t)lane.updated_ns));
    json_t *object = json_pack("{s:i s:s s:o}", "format", FIGURES_FORMAT_VERSION, "ending", ending,
                               "cpus", lanes);
    char *text = json_dumps(object, 0);
    bool ok = text ? file_replace(file_of(path, "json").text, text, strlen(text), error)
                   : FAIL_NO_MEMORY(error);

    free(text);
    json_decref(object);
    return ok;
}

/* The kernel names a record lock's holder, and drops the lock at its death: no pid can be stale. */
static bool take_lock(const char *path, int *fd, struct rtfit_error *error)
{
    struct flock lock = {.l_type = F_WRLCK};
    struct path file = file_of(path, "lock");

    *fd = open(file.text, O_RDWR | O_CREAT | O_CLOEXEC, 0644);
    return (*fd >= 0 && fcntl(*fd, F_SETLK, &lock) == 0) ||
           FAIL_ERRNO(error, "cannot lock %s", file.text);
}

/* `pid` is 0 where nobody holds the lock. */
static bool find_holder(const char *path, pid_t *pid, struct rtfit_error *error)
{
    struct flock lock = {.l_type = F_WRLCK};
    struct path file = file_of(path, "lock");
    int fd = open(file.text, O_RDONLY | O_CLOEXEC);

    *pid = 0;
    if (fd < 0)
        return errno == ENOENT || FAIL_ERRNO(error, "cannot open %s", file.text);
    bool ok = fcntl(fd, F_GETLK, &lock) == 0 || FAIL_ERRNO(error, "cannot test %s", file.text);

    close(fd);
    if (!ok || lock.l_type == F_UNLCK)
        return ok;
    *pid = lock.l_pid;
    return *pid > 0 || FAIL(error, "the regulator runs outside this container; ask from there");
}

/* A pipe that it kept open would make its reader wait for ever. */
static void leave_parent(int lock_fd, int answer_fd)
{
    DIR *folder = opendir("/proc/self/fd");
    const struct dirent *entry;

    while (folder && (entry = readdir(folder))) {
        int fd = (int)strtol(entry->d_name, NULL, 10);

        if (fd > STDERR_FILENO && fd != lock_fd && fd != answer_fd && fd != dirfd(folder))
            close(fd);
    }
    if (folder)
        closedir(folder);
    int null = open("/dev/null", O_RDWR);

    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fd != lock_fd && fd != answer_fd)
            dup2(null, fd);
    }
    log_set_sink(NULL);
    setsid();
    prctl(PR_SET_NAME, "rt-regulator");
    /* A page fault in a throttle thread would be a hole in the limit. */
    if (geteuid() == 0)
        mlockall(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT);
}

static void serve(const char *path, struct hold *hold)
{
    struct rtfit_error error;
    struct rtfit_error ignored;
    uint64_t interval_ns = FIRST_PUBLISH_NS;
    bool over = false;

    while (!over) {
        if (!hold_watch(hold, clock_now_ns() + interval_ns, &over, &error)) {
            publish(path, hold, error.message, &ignored);
            return;
        }
        const char *ending = interrupt_signal() ? "a signal told it to" : "its programs have ended";

        publish(path, hold, over ? ending : "", &ignored);
        interval_ns = min_u64(2 * interval_ns, PUBLISH_NS);
    }
}

static _Noreturn void service_main(const char *path, const struct hold_setup *setup, int answer_fd)
{
    struct rtfit_error error = {0};
    struct hold *hold = NULL;
    int lock_fd;
    /* Until it has its own lock it keeps its parent's, so nobody can take it for absent. */
    bool ok = take_lock(path, &lock_fd, &error);

    leave_parent(lock_fd, answer_fd);
    ok = ok && (chdir("/") == 0 || FAIL_ERRNO(&error, "cannot leave the working directory")) &&
         interrupts_catch(&error) && hold_begin(setup, &hold, &error) &&
         publish(path, hold, "", &error);
    if (ok)
        *error.message = '\0';
    ok = send(answer_fd, &error, sizeof(error), MSG_NOSIGNAL) == sizeof(error) && ok;
    close(answer_fd);
    if (ok)
        serve(path, hold);
    hold_end(hold, NULL, &error);
    _exit(!ok);
}

bool service_start(const char *path, const struct hold_setup *setup, struct rtfit_error *error)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL_ERRNO(error, "cannot make a socket");
    pid_t pid = fork();

    if (pid == 0)
        service_main(path, setup, ends[1]);
    if (pid < 0)
        error_set(error, errno, "cannot start the regulator");
    close(ends[1]);
    if (pid > 0 && TEMP_FAILURE_RETRY(read(ends[0], error, sizeof(*error))) != sizeof(*error))
        error_set(error, 0, "the regulator died as it started");
    close(ends[0]);
    if (pid > 0 && *error->message)
        TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
    return !*error->message;
}

static bool end_with(const char *path, int signal, pid_t *pid, struct rtfit_error *error)
{
    struct timespec pause = ns_to_timespec(2 * NS_PER_MS);
    uint64_t deadline_ns = clock_now_ns() + STOP_PATIENCE_NS;

    if (*pid == 0)
        return true;
    if (kill(*pid, signal) != 0 && errno != ESRCH)
        return FAIL_ERRNO(error, "cannot stop the regulator, process %d", *pid);
    kill(*pid, SIGCONT);
    while (*pid != 0 && clock_now_ns() < deadline_ns) {
        nanosleep(&pause, NULL);
        if (!find_holder(path, pid, error))
            return false;
    }
    return true;
}

bool service_stop(const char *path, struct rtfit_error *error)
{
    pid_t pid;

    if (!find_holder(path, &pid, error) || !end_with(path, SIGTERM, &pid, error) ||
        !end_with(path, SIGKILL, &pid, error))
        return false;
    if (pid != 0)
        return FAIL(error, "the regulator, process %d, does not end", pid);
    unlink(file_of(path, "json").text);
    unlink(file_of(path, "lock").text);
    return true;
}

static bool find_lane(json_t *figures, int cpu, struct hold_progress *progress)
{
    json_t *lanes = json_object_get(figures, "cpus");

    for (size_t i = 0; i < json_array_size(lanes); i++) {
        json_int_t numbers[8];
        int lane_cpu;

        if (json_unpack(json_array_get(lanes, i), LANE_FORM, "cpu", &lane_cpu, "periods",
                        &numbers[0], "stalled_periods", &numbers[1], "unheld_periods", &numbers[2],
                        "reads", &numbers[3], "writes", &numbers[4], "read_budget", &numbers[5],
                        "write_budget", &numbers[6], "updated_ns", &numbers[7]) != 0 ||
            lane_cpu != cpu)
            continue;
        *progress = (struct hold_progress){cpu,
                                           (uint64_t)numbers[0],
                                           (uint64_t)numbers[1],
                                           (uint64_t)numbers[2],
                                           {(uint64_t)numbers[3], (uint64_t)numbers[4]},
                                           {(uint64_t)numbers[5], (uint64_t)numbers[6]},
                                           (uint64_t)numbers[7]};
        return true;
    }
    return false;
}

static bool check_runs(const struct hold_progress *progress, struct rtfit_error *error)
{
    uint64_t silent_ns = excess_u64(clock_now_ns(), progress->updated_ns);

    return progress->updated_ns == 0 || silent_ns < SILENCE_NS ||
           FAIL(error,
                "the regulator has not run for %s; it is frozen, or a thread of priority 99 "
                "has its CPU",
                format_duration(silent_ns).text);
}

bool service_query(const char *path, int cpu, pid_t *pid, struct hold_progress *progress,
                   struct rtfit_error *error)
{
    if (!find_holder(path, pid, error))
        return false;
    json_t *figures = json_load_file(file_of(path, "json").text, 0, NULL);
    const char *ending = json_string_value(json_object_get(figures, "ending"));
    bool ok = false;

    if (ending && *ending)
        error_set(error, 0, "the regulator has ended: %s", ending);
    else if (*pid == 0)
        error_set(error, 0, "the regulator is dead: it was killed, or it crashed");
    else if (process_state(*pid) == 'T' || process_state(*pid) == 't')
        error_set(error, 0, "the regulator is stopped; 'kill -CONT %d' continues it", *pid);
    else if (!find_lane(figures, cpu, progress))
        error_set(error, 0, "the regulator has no figures for CPU %d in %s.json", cpu, path);
    else
        ok = check_runs(progress, error);
    json_decref(figures);
    return ok;
}
