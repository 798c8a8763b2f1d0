/* Lists of CPUs, and which of them the program gets. */
#ifndef TARGET_CPUS_H
#define TARGET_CPUS_H

#include <sched.h>

#include "base/error.h"

struct cpu_list_text {
    /* Room for the longest: 0-1,3-4 and so on. */
    char text[3 * CPU_SETSIZE];
};

/* "0,2-3". */
bool cpus_parse(const char *text, cpu_set_t *cpus, struct rtfit_error *error);
struct cpu_list_text cpus_format(const cpu_set_t *cpus);
/* The lowest CPU above `after`, which may be -1, or -1 where there is none. */
int cpus_next(const cpu_set_t *cpus, int after);
bool cpus_contain(const cpu_set_t *cpus, int cpu);
cpu_set_t cpus_only(int cpu);
cpu_set_t cpus_online(void);

struct placement {
    /* Where the program runs. */
    cpu_set_t measured;
    /* Where rtfit runs: the rest, or the same CPUs where there is no other. */
    cpu_set_t own;
    bool shared;
};

/*
 * Gives the program the CPUs of `list`. Without one it gets the last CPU, since a budget is for
 * one CPU, or all of them if `pin` is false. Moves the calling thread to the others.
 */
bool placement_choose(const char *list, bool pin, struct placement *placement,
                      struct rtfit_error *error);

#endif
