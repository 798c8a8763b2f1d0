/* Turns a finished run's spool into events, call sites, host memory and gaps in the recording. */
#ifndef TARGET_TRACE_TRANSCRIPT_H
#define TARGET_TRACE_TRANSCRIPT_H

#include "target/trace/spool.h"

/* Without `samples_host` the program was emulated, and a gap says so. */
bool transcribe(struct spool *spool, uint64_t start_ns, bool samples_host,
                struct recording *recording, struct rtfit_error *error);

#endif
