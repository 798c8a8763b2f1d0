/*
 * The kernel's promise to continue a process when rtfit ends, however it ends. It is a pipe whose
 * ends are both set to send the process SIGCONT: closing the first makes the second send it.
 */
#ifndef TARGET_REGULATOR_LIFELINE_H
#define TARGET_REGULATOR_LIFELINE_H

#include <stdbool.h>
#include <sys/types.h>

/* Zero is not tied. */
struct lifeline {
    bool tied;
    int ends[2];
};

/* Does nothing to one that is tied. A failure leaves errno. */
bool lifeline_tie(struct lifeline *lifeline, pid_t pid);
/* Sends no signal. */
void lifeline_cut(struct lifeline *lifeline);

#endif
