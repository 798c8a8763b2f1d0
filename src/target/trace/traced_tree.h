/* The processes of a run as its transcript goes by: their lives and their host memory. */
#ifndef TARGET_TRACE_TRACED_TREE_H
#define TARGET_TRACE_TRACED_TREE_H

#include "target/trace/coverage.h"
#include "target/trace/host_history.h"
#include "target/trace/ledger.h"
#include "target/trace/sites.h"

/* A process id, which runs one program after another. */
struct traced_process {
    uint32_t pid;
    /* A program is running, whether or not the hooks are in it. */
    bool alive;
    /* Its last program exited, so anything that /proc still shows is on the way out. */
    bool exited;
    /* Some program has reported its start here. */
    bool has_started;
    uint64_t ended_ns;
    /* The process that it was forked from, until it calls exec; else 0. */
    uint32_t forked_from;
    uint32_t forked_children;
    /* The name of a program that should report its start here, or NULL. */
    char *expected;
    struct coverage coverage;
    struct ledger ledger;
    struct sites sites;
    struct host_history history;
};

/* Start with zeros and the first three fields. */
struct traced_tree {
    struct recording *recording;
    uint64_t start_ns;
    bool samples_host;
    /* The latest time so far, since the start. Events take it, so that theirs never go back. */
    uint64_t now_ns;

    ARRAY_OF(struct traced_process *) processes;
    struct map index;
    struct gaps gaps;
    struct host_timeline timeline;
    /* The census being read: one process's mappings, and the common pages found to be traced. */
    ARRAY_OF(struct host_mapping) mappings;
    struct page_counts traced_common;
};

/* NULL when memory runs out. */
struct traced_process *traced_tree_process(struct traced_tree *tree, uint64_t pid,
                                           struct rtfit_error *error);

/* Takes a message from TRACE_STARTED to TRACE_EXEC_FAILED, or a TRACE_HOST_GONE. */
bool traced_tree_follow_life(struct traced_tree *tree, struct traced_process *process,
                             const struct trace_message *message, struct rtfit_error *error);
/* Takes a message from TRACE_HOST_USAGE to TRACE_HOST_TREE. */
bool traced_tree_follow_host(struct traced_tree *tree, struct traced_process *process,
                             const struct trace_message *message, struct rtfit_error *error);
/* Adds a reading to the process's history, and begins that if need be. */
bool traced_tree_read_usage(struct traced_tree *tree, struct traced_process *process,
                            const struct trace_message *message, struct rtfit_error *error);

/* Ends the program that the process is running, if any. */
bool traced_tree_end_program(struct traced_tree *tree, struct traced_process *process,
                             struct rtfit_error *error);
/* Ends every process, and writes the host memory and the gaps. */
bool traced_tree_finish(struct traced_tree *tree, struct rtfit_error *error);
void traced_tree_free(struct traced_tree *tree);

#endif
