/* The live processes of a traced tree, from /proc and from what the hooks report. */
#ifndef TARGET_TRACE_WATCH_LIST_H
#define TARGET_TRACE_WATCH_LIST_H

#include "base/array.h"
#include "target/process_tree.h"
#include "target/trace/channel.h"
#include "target/trace/usage.h"

struct watched {
    pid_t pid;
    /* /proc showed it below the keeper. An id that the hooks report may be another namespace's. */
    bool in_tree;
    /* The hooks have reported its start. */
    bool hooked;
    /* It has reported its exit, so what it still holds is on the way out. */
    bool leaving;
    /* The rest is as of the last refresh. Whether it has memory of its own to count: */
    bool countable;
    /* The /proc folder of one of its live threads. */
    char folder[48];
    struct trace_process process;
};

/* Start with zeros and the keeper. */
struct watch_list {
    pid_t keeper;
    /* The program. Until it has called exec it is a copy of rtfit, and is not counted. */
    pid_t first;
    /* Oldest first. */
    ARRAY_OF(struct watched) processes;
    struct process_list gone;
    struct process_list descendants;
};

/* Takes note of a process's TRACE_STARTED, TRACE_FORKED, TRACE_LEAVING or TRACE_EXECUTING. */
bool watch_list_hear(struct watch_list *list, const struct trace_record *record,
                     struct rtfit_error *error);

/* Finds new processes and reads every one's status. Those that have ended are added to `gone`. */
bool watch_list_refresh(struct watch_list *list, struct rtfit_error *error);

void watch_list_free(struct watch_list *list);

#endif
