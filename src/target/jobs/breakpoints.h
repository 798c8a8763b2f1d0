/* The hardware breakpoints and registers of a thread that ptrace has stopped, on each CPU. */
#ifndef TARGET_JOBS_BREAKPOINTS_H
#define TARGET_JOBS_BREAKPOINTS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* As many as every x86-64 has. An aarch64 has from 2 to 16, and usually 6. */
#define BREAKPOINT_SLOTS 4

/* What each slot is set to, or 0. Zero is how a thread begins, and how exec leaves it. */
struct breakpoints {
    uint64_t addresses[BREAKPOINT_SLOTS];
};

/* Where a thread stands. The last two hold if that is the first instruction of a function. */
struct call_site {
    uint64_t instruction;
    uint64_t stack;
    uint64_t return_address;
    uint64_t stack_after_return;
};

/* A thread that resumes at a breakpoint stops there again, unless it is stepped without it. */
extern const bool breakpoints_need_stepping;

/* These fail with errno set, which is ESRCH for a thread that was killed. */
bool breakpoints_set(pid_t thread, struct breakpoints *current, const struct breakpoints *wanted);
bool call_site_read(pid_t thread, struct call_site *site);

#endif
