#include "target/preemption.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/number.h"
#include "base/text.h"
#include "target/cpus.h"

#define MAX_STAT_BYTES ((size_t)16 << 20)
#define PREEMPTED_SHARE 20

/* The columns of a cpuN line in /proc/stat. */
enum stat_column {
    USER,
    NICE,
    SYSTEM,
    IDLE,
    IO_WAIT,
    IRQ,
    SOFT_IRQ,
    STEAL,
    STAT_COLUMNS,
};

static uint64_t tick_ns(void)
{
    return NS_PER_S / (uint64_t)sysconf(_SC_CLK_TCK);
}

struct cpu_times cpu_times_read(const cpu_set_t *cpus)
{
    struct cpu_times times = {0};
    struct file_contents stat = {0};
    struct rtfit_error ignored;

    file_read("/proc/stat", MAX_STAT_BYTES, &stat, &ignored);
    struct line_reader reader = {.rest = stat.bytes};
    char *line;

    while ((line = text_next_line(&reader)) && text_starts_with(line, "cpu")) {
        uint64_t ticks[STAT_COLUMNS];

        line += strlen("cpu");
        if (*line == ' ' || !cpus_contain(cpus, (int)strtol(line, &line, 10)))
            continue;
        for (size_t i = 0; i < STAT_COLUMNS; i++)
            ticks[i] = strtoull(line, &line, 10);
        times.busy_ns += (ticks[USER] + ticks[NICE] + ticks[SYSTEM]) * tick_ns();
        times.stolen_ns += ticks[STEAL] * tick_ns();
    }
    free(stat.bytes);
    return times;
}

uint64_t preempted_ns(const struct program *program, const cpu_set_t *cpus, struct cpu_times before)
{
    const struct keeper_report *report = program->report;
    struct cpu_times after = cpu_times_read(cpus);
    uint64_t cpu_count = (uint64_t)CPU_COUNT(cpus);
    uint64_t rounding_ns = cpu_count * tick_ns();
    uint64_t stolen_ns = excess_u64(after.stolen_ns, before.stolen_ns + rounding_ns) / cpu_count;

    /* For a program of one thread the scheduler has the exact figure. */
    if (report->thread_cpu_ns != NOT_RECORDED &&
        report->thread_cpu_ns >= report->cpu_ns - report->cpu_ns / PREEMPTED_SHARE)
        return stolen_ns + excess_u64(report->thread_waiting_ns,
                                      excess_u64(report->cpu_ns, report->thread_cpu_ns));
    /* Threads also wait for each other, so there it is what else the CPUs did, up to our own. */
    uint64_t others_ns =
        excess_u64(after.busy_ns, before.busy_ns + report->cpu_ns + 2 * rounding_ns);

    return stolen_ns + min_u64(others_ns, report->cpu_ns) / cpu_count;
}

bool counts_as_preempted(uint64_t lost_ns, uint64_t wall_ns)
{
    return lost_ns > max_u64(wall_ns / PREEMPTED_SHARE, NS_PER_MS);
}
