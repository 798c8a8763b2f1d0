/*
 * The writing end of the channel (target/trace/channel.h). It takes no lock, allocates nothing and
 * keeps errno, so it may be used from malloc, a signal handler or a child of vfork.
 */
#ifndef HOOKS_EMIT_H
#define HOOKS_EMIT_H

#include "target/trace/channel.h"

/* Other models allocate on first use, which would re-enter malloc. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* NULL where this process is not being traced. The first call attaches and reports the start. */
struct channel *emit_channel(void);

/* Fills in the time, the thread and, unless it is set, the process. */
void emit(struct trace_record *record);
void emit_payload(struct trace_record *record, const void *payload, size_t bytes);
void emit_text(struct trace_record *record, const char *text);

/* Says what could not be traced, once for each `said`. */
void emit_gap(_Atomic bool *said, const char *reason);
/* Reports a stage in the process's life, with its memory use. */
void emit_usage(enum trace_type stage);

/* For the only thread of a new child. */
void emit_after_fork(void);
/* False in a child of vfork or clone, whose memory is not its own. */
bool emit_is_own_process(void);

/* Reads the start of a small file as text, which is empty on failure. Not a cancellation point. */
void read_small_file(const char *path, char *text, size_t size);

#endif
