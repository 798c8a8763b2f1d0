#include "target/counter/perf_event.h"

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"

bool perf_was_denied(const struct rtfit_error *error)
{
    /* A sandbox may answer ENOSYS. */
    return error->system_error == EACCES || error->system_error == EPERM ||
           error->system_error == ENOSYS;
}

static void add_remedy(struct rtfit_error *error, bool whole_cpu)
{
    char level[16];

    if (!perf_was_denied(error)) {
        error_append(error, error->system_error == EMFILE
                                ? "; raise the limit with ulimit -n"
                                : "; this machine has no such counter, or none free ('rtfit "
                                  "doctor' lists what it has)");
        return;
    }
    if (!file_read_line(level, sizeof(level), "/proc/sys/kernel/perf_event_paranoid")) {
        error_append(error, "; the kernel needs CONFIG_PERF_EVENTS");
        return;
    }
    error_append(
        error,
        "; perf events are denied (kernel.perf_event_paranoid is %s), so run as "
        "root or with CAP_PERFMON, in a container too, or 'sysctl kernel.perf_event_paranoid=%d'",
        level, whole_cpu ? 0 : 1);
}

bool perf_open(struct perf_event_attr attr, pid_t pid, int cpu, int group_fd, const char *what,
               int *fd, struct rtfit_error *error)
{
    attr.size = sizeof(attr);
    *fd = (int)syscall(SYS_perf_event_open, &attr, pid, cpu, group_fd, PERF_FLAG_FD_CLOEXEC);
    if (*fd >= 0)
        return true;
    error_set(error, errno, "cannot count %s%s", what, pid == ANY_PROCESS ? " on a whole CPU" : "");
    add_remedy(error, pid == ANY_PROCESS);
    return false;
}

struct perf_event_attr perf_task_clock(void)
{
    /* Leaving the kernel out needs less privilege, and a clock counts its time all the same. */
    return (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .inherit = 1,
        .exclude_kernel = 1,
    };
}

static size_t ring_bytes(void)
{
    return 2 * (size_t)sysconf(_SC_PAGESIZE);
}

bool alarm_open(struct perf_event_attr attr, pid_t pid, int cpu, const char *what,
                struct alarm *alarm, struct rtfit_error *error)
{
    attr.wakeup_events = 1;
    if (!perf_open(attr, pid, cpu, -1, what, &alarm->fd, error))
        return false;
    /* Mapped read-only, the ring overwrites itself and never has to be drained. */
    void *ring = mmap(NULL, ring_bytes(), PROT_READ, MAP_SHARED, alarm->fd, 0);

    if (ring == MAP_FAILED) {
        error_set(error, errno, "cannot map the buffer of %s (see kernel.perf_event_mlock_kb)",
                  what);
        close(alarm->fd);
        return false;
    }
    alarm->ring = ring;
    return true;
}

/*
 * A period shorter than what the interrupt itself causes would ring again and again, and keep the
 * CPU from the thread that it wakes. So the kernel is given a limit of one overflow. Limits add up,
 * and one that is still unspent serves again.
 */
bool alarm_set_once(struct alarm *alarm, uint64_t events, struct rtfit_error *error)
{
    const volatile struct perf_event_mmap_page *page = alarm->ring;
    /* A new period takes effect at once only on an event that is started again. */
    bool ok = ioctl(alarm->fd, PERF_EVENT_IOC_DISABLE, 0) == 0 &&
              ioctl(alarm->fd, PERF_EVENT_IOC_PERIOD, &events) == 0;
    uint64_t head = page->data_head;
    bool has_limit = alarm->is_set && head == alarm->head_when_set;

    alarm->is_set = true;
    alarm->head_when_set = head;
    return (ok && ioctl(alarm->fd, PERF_EVENT_IOC_REFRESH, has_limit ? 0 : 1) == 0) ||
           FAIL_ERRNO(error, "cannot set the counter's period");
}

void alarm_close(struct alarm *alarm)
{
    if (!alarm->ring)
        return;
    munmap(alarm->ring, ring_bytes());
    close(alarm->fd);
    *alarm = (struct alarm){0};
}
