/*
 * Follows each guest thread's calls, to know when the job function returns. A plug-in cannot read
 * the guest's registers, so it keeps a stack of return addresses of its own.
 */
#ifndef JOB_FUNCTION_CALLS_H
#define JOB_FUNCTION_CALLS_H

#include "target/jobs/marker_log.h"

void calls_init(struct job_segment *shared);
/* Tells rtfit, and ends the process. */
_Noreturn void calls_give_up(const struct rtfit_error *error);

/* QEMU's callbacks. The data is the address after the call, and that of the block. */
void on_call(unsigned cpu, void *return_address);
void on_return(unsigned cpu, void *unused);
void on_block(unsigned cpu, void *address);
void on_job_function(unsigned cpu, void *unused);

#endif
