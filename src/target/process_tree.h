/* The processes below one process, as /proc shows them at about one moment. */
#ifndef TARGET_PROCESS_TREE_H
#define TARGET_PROCESS_TREE_H

#include <sys/types.h>

#include "base/error.h"

/* Zero is empty. The owner frees `items`. */
struct process_list {
    pid_t *items;
    size_t count;
    size_t capacity;
};

/*
 * Replaces the list's contents with the descendants of `root`, parents before children. `root`
 * is left out; zombies are not. A process that starts or ends meanwhile may be missed.
 */
bool process_tree_list(pid_t root, struct process_list *descendants, struct rtfit_error *error);

/* The same by reading every process's parent, which is slower but needs no CONFIG_PROC_CHILDREN. */
bool process_tree_scan(pid_t root, struct process_list *descendants, struct rtfit_error *error);

/* Adds the descendants of the processes that are in the list. */
bool process_tree_extend(struct process_list *list, struct rtfit_error *error);

/* Adds the ids of a process's threads. One that has gone has none. */
bool process_add_threads(pid_t pid, struct process_list *threads, struct rtfit_error *error);
bool process_list_has(const struct process_list *list, pid_t pid);

/* The letter of /proc/PID/stat, such as 'T' for stopped, or 0 for a process that is gone. */
char process_state(pid_t pid);
/* It has a thread that has not ended. */
bool process_is_alive(pid_t pid);
/* Whether `pid` is the calling process or one above it. */
bool process_is_our_ancestor(pid_t pid);

#endif
