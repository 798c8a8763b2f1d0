#include "target/load/published.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/sysinfo.h>

#include "base/number.h"
#include "base/text.h"
#include "base/units.h"

/* "rtload", and the layout's version. */
#define MAGIC UINT64_C(0x72746c6f61640001)
#define MAX_MAPS_BYTES ((size_t)64 << 20)

static struct published_load *attach(int segment, uint64_t address)
{
    void *memory = segment < 0 ? (void *)-1 : shmat(segment, (void *)address, 0);

    return memory == (void *)-1 ? NULL : memory;
}

/* Once marked for removal it can still be attached by its id, and a kill leaves nothing. */
static bool create(uint64_t address, struct published_load **load, int *segment,
                   struct rtfit_error *error)
{
    *segment = shmget(IPC_PRIVATE, sizeof(**load), 0600);
    *load = attach(*segment, address);
    if (!*load)
        error_set(error, errno, "cannot make the shared memory of the load's counter");
    shmctl(*segment, IPC_RMID, NULL);
    if (!*load)
        return false;
    (*load)->cpu_count = min_u64((uint64_t)get_nprocs_conf(), CPU_SETSIZE);
    for (size_t cpu = 0; cpu < (*load)->cpu_count; cpu++) {
        (*load)->cpus[cpu].alarm_at[READS] = UINT64_MAX;
        (*load)->cpus[cpu].alarm_at[WRITES] = UINT64_MAX;
    }
    (*load)->magic = MAGIC;
    return true;
}

static bool open_segment(uint64_t segment, uint64_t address, struct published_load **load,
                         struct rtfit_error *error)
{
    struct shmid_ds status;

    *load = segment <= INT32_MAX ? attach((int)segment, address) : NULL;
    if (!*load)
        return FAIL_ERRNO(error, "cannot attach the load's counter");
    if (shmctl((int)segment, IPC_STAT, &status) == 0 && status.shm_segsz == sizeof(**load) &&
        (*load)->magic == MAGIC && (*load)->cpu_count - 1 < CPU_SETSIZE)
        return true;
    published_close(*load);
    *load = NULL;
    return FAIL(error, "the load's counter is not of this version of rtfit; use one for both");
}

bool published_create(struct published_load **load, int *segment, struct rtfit_error *error)
{
    return create(0, load, segment, error);
}

/* A process's map shows a segment's id where it shows a file's inode. */
static bool find_segment(char *maps, uint64_t *segment)
{
    struct line_reader reader = {.rest = maps};
    char *line;

    while ((line = text_next_line(&reader))) {
        uint64_t start;

        if (sscanf(line, "%" SCNx64 "-%*x %*s %*s %*s %" SCNu64, &start, segment) == 2 &&
            start == LOAD_COUNTER_ADDRESS && strstr(line, "/SYSV"))
            return true;
    }
    return false;
}

bool published_find(pid_t pid, struct published_load **load, struct rtfit_error *error)
{
    struct file_contents maps;
    uint64_t segment;
    char path[64];

    if (pid < 0)
        return FAIL(error, "the event 'load' counts an 'rtfit load', not whole CPUs; name its "
                           "process, or use an event of the PMU");
    snprintf(path, sizeof(path), "/proc/%d/maps", pid);
    if (!file_read(path, MAX_MAPS_BYTES, &maps, error))
        return false;
    bool found = find_segment(maps.bytes, &segment);

    free(maps.bytes);
    if (!found)
        return FAIL(error,
                    "process %d is not an 'rtfit load', which is all that the event "
                    "'load' counts; use another event",
                    pid);
    return open_segment(segment, 0, load, error);
}

bool published_join(struct published_load **load, struct rtfit_error *error)
{
    const char *named = getenv(LOAD_COUNTER_VARIABLE);
    uint64_t segment;
    int created;

    if (!named && !create(LOAD_COUNTER_ADDRESS, load, &created, error))
        return false;
    if (named && (!parse_count(named, &segment, error) ||
                  !open_segment(segment, LOAD_COUNTER_ADDRESS, load, error)))
        return FAIL_AT(error, LOAD_COUNTER_VARIABLE);
    (*load)->publishers++;
    return true;
}

void published_close(struct published_load *load)
{
    if (load)
        shmdt(load);
}

struct published_cpu *published_here(struct published_load *load)
{
    return &load->cpus[(unsigned)sched_getcpu() % load->cpu_count];
}

void published_add(struct published_load *load, struct published_cpu *cpu, enum channel channel,
                   uint64_t events)
{
    uint64_t total = atomic_fetch_add(&cpu->events[channel], events) + events;

    if (channel == READS && total % LOAD_READS_PER_TICK < events)
        load->tick = total;
    if (total >= cpu->alarm_at[channel])
        load->alarm = total;
}
