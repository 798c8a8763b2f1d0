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

#endif
