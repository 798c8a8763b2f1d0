/* How to start a program: its file, words, environment, streams and CPUs. */
#ifndef TARGET_LAUNCH_H
#define TARGET_LAUNCH_H

#include <limits.h>
#include <sched.h>

#include "base/word_list.h"

enum launch_output {
    OUTPUT_SHOWN,
    OUTPUT_DISCARDED,
    OUTPUT_TO_STDERR,
};

/* What the user asked to run. It borrows everything. */
struct invocation {
    /* Ended by NULL. */
    char *const *words;
    /* NULL leaves it those of rtfit. */
    const cpu_set_t *cpus;
    enum launch_output output;
    /* It is one of several runs, which must all get the same standard input. */
    bool repeated;
};

struct launch {
    struct invocation invocation;
    char path[PATH_MAX];
    struct word_list words;
    struct word_list environment;
    /* Called instead of a program, where it is set. */
    void (*function)(void *context);
    void *context;
    /* Where it is set, it is called once the process exists, before it is released. */
    bool (*prepared)(void *watcher, pid_t pid, struct rtfit_error *error);
    void *watcher;
};

/* Finds an executable as the shell does. The error is ENOENT or EACCES. */
bool find_executable(const char *name, char path[PATH_MAX], struct rtfit_error *error);

/* `additions`, NAME=VALUE strings, may be NULL. Release the launch whether or not this succeeds. */
bool launch_init(struct launch *launch, const struct invocation *invocation, char *const *additions,
                 struct rtfit_error *error);
void launch_release(struct launch *launch);

#endif
