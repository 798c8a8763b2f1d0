#include "target/cpus.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"

static bool read_cpu(const char **text, unsigned long *cpu)
{
    char *end;

    if (!isdigit((unsigned char)**text))
        return false;
    *cpu = strtoul(*text, &end, 10);
    *text = end;
    return *cpu < CPU_SETSIZE;
}

static bool read_range(const char **text, cpu_set_t *cpus)
{
    unsigned long first;

    if (!read_cpu(text, &first))
        return false;
    unsigned long last = first;

    if (**text == '-') {
        ++*text;
        if (!read_cpu(text, &last) || last < first)
            return false;
    }
    for (unsigned long cpu = first; cpu <= last; cpu++)
        CPU_SET(cpu, cpus);
    return true;
}

bool cpus_parse(const char *text, cpu_set_t *cpus, struct rtfit_error *error)
{
    CPU_ZERO(cpus);
    for (const char *rest = text; read_range(&rest, cpus); rest++) {
        if (*rest == '\0')
            return true;
        if (*rest != ',')
            break;
    }
    return FAIL(error, "'%s' is not a list of CPUs; write it like 3 or 0,2-3", text);
}

bool cpus_contain(const cpu_set_t *cpus, int cpu)
{
    return CPU_ISSET((size_t)cpu, cpus);
}

int cpus_next(const cpu_set_t *cpus, int after)
{
    for (int cpu = after + 1; cpu < CPU_SETSIZE; cpu++) {
        if (cpus_contain(cpus, cpu))
            return cpu;
    }
    return -1;
}

cpu_set_t cpus_only(int cpu)
{
    cpu_set_t cpus;

    CPU_ZERO(&cpus);
    CPU_SET((size_t)cpu, &cpus);
    return cpus;
}

struct cpu_list_text cpus_format(const cpu_set_t *cpus)
{
    struct cpu_list_text list = {""};
    int last = -1;

    for (int first = cpus_next(cpus, -1); first >= 0; first = cpus_next(cpus, last)) {
        size_t used = strlen(list.text);

        for (last = first; cpus_contain(cpus, last + 1);)
            last++;
        snprintf(list.text + used, sizeof(list.text) - used, last > first ? "%s%d-%d" : "%s%d",
                 used > 0 ? "," : "", first, last);
    }
    return list;
}

cpu_set_t cpus_online(void)
{
    struct rtfit_error ignored;
    cpu_set_t cpus;
    char line[512];

    if (!file_read_line(line, sizeof(line), "/sys/devices/system/cpu/online") ||
        !cpus_parse(line, &cpus, &ignored))
        sched_getaffinity(0, sizeof(cpus), &cpus);
    return cpus;
}

/* Asks the kernel, since a CPU outside our own affinity, such as an isolated one, is fine. */
static bool check_usable(const cpu_set_t *wanted, struct rtfit_error *error)
{
    cpu_set_t granted;

    if (sched_setaffinity(0, sizeof(*wanted), wanted) == 0 &&
        sched_getaffinity(0, sizeof(granted), &granted) == 0 && CPU_EQUAL(&granted, wanted))
        return true;
    granted = cpus_online();
    return FAIL(error,
                "cannot use CPU %s: this machine has %s online, and a cpuset may allow fewer; "
                "choose others with --cpu",
                cpus_format(wanted).text, cpus_format(&granted).text);
}

bool placement_choose(const char *list, bool pin, struct placement *placement,
                      struct rtfit_error *error)
{
    cpu_set_t *measured = &placement->measured;
    cpu_set_t allowed;

    if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
        return FAIL_ERRNO(error, "cannot find out which CPUs are allowed");
    *measured = allowed;
    if (list && (!cpus_parse(list, measured, error) || !check_usable(measured, error)))
        return false;
    for (int cpu = -1; !list && pin && (cpu = cpus_next(&allowed, cpu)) >= 0;)
        *measured = cpus_only(cpu);

    CPU_XOR(&placement->own, &allowed, measured);
    CPU_AND(&placement->own, &placement->own, &allowed);
    placement->shared = CPU_COUNT(&placement->own) == 0;
    if (placement->shared)
        placement->own = allowed;
    return sched_setaffinity(0, sizeof(placement->own), &placement->own) == 0 ||
           FAIL_ERRNO(error, "cannot move to CPU %s", cpus_format(&placement->own).text);
}
