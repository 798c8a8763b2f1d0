/*
 * The keeper: a process between rtfit and the program, for program.c.
 *
 * It adopts orphans, so the program's whole tree is its descendants and has ended when it has no
 * child. It outlives rtfit, and then continues whatever the regulator left stopped. It has a
 * process group of its own, so that a signal to rtfit's group spares it, and so that rtfit's death
 * does not orphan the program's group, which would send SIGHUP to a stopped program.
 */
#ifndef TARGET_KEEPER_H
#define TARGET_KEEPER_H

#include <stdint.h>
#include <sys/types.h>

#include "target/launch.h"

/* One byte each, sent once the report holds what they announce. */
enum keeper_news {
    KEEPER_STARTED = 1,
    /* The program has exited, and left processes running. */
    KEEPER_WAITING,
    KEEPER_FINISHED,
};

/* In memory that rtfit, the keeper and, until it calls exec, the program share. */
struct keeper_report {
    pid_t pid;
    /* The errno of a fork or exec that failed, or 0. */
    int start_error;
    int wait_status;
    uint64_t end_ns;
    /* Of the whole tree. */
    uint64_t cpu_ns;
    /* Of the program's first thread alone: on a CPU, and waiting for one. Or NOT_RECORDED. */
    uint64_t thread_cpu_ns;
    uint64_t thread_waiting_ns;
    /* Set by rtfit: the keeper is to say so if rtfit dies. */
    bool regulated;
    /* Set by rtfit: the keeper is to kill the program if rtfit dies, and not let it run on. */
    bool ends_with_rtfit;
};

/* The program sends a byte on `gate_fd` when it is ready, and waits for one before its exec. */
_Noreturn void keeper_main(const struct launch *launch, struct keeper_report *report, int news_fd,
                           int gate_fd);

#endif
