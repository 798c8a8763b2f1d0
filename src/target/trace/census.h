/* One count of every page that a set of processes has. */
#ifndef TARGET_TRACE_CENSUS_H
#define TARGET_TRACE_CENSUS_H

#include <sys/types.h>

#include "target/trace/file_pages.h"
#include "target/trace/usage.h"

/* A mapping that may hold the pages of a traced allocation. */
struct host_mapping {
    uint64_t start;
    uint64_t end;
    uint64_t resident_bytes;
    /* What the census counted for it: in the tree's figures if shared, else in the process's. */
    uint64_t counted_bytes;
    uint64_t class;
};

/* The pages that no other process has, and its share of those that a fork left in common. */
struct process_pages {
    struct trace_process process;
    struct page_counts own;
    uint64_t inherited_bytes;
};

struct counted_process {
    pid_t pid;
    struct process_pages pages;
    /* Sorted. */
    ARRAY_OF(struct host_mapping) mappings;
    /* A bit for each API whose library it has. */
    unsigned loaded_apis;
    /* A device whose own memory it maps, or empty. */
    char device[64];
    /* Why its figures may be too low, or NULL. */
    const char *shortfall;
};

/* Zero is empty. */
struct census {
    ARRAY_OF(struct counted_process) processes;
    struct file_pages files;
    /* The tracer's own System V segment, which is left out. */
    int channel_id;
};

/* Empties it for another count. */
void census_clear(struct census *census);
void census_free(struct census *census);

/*
 * `folder` is the process's in /proc, and `process` what its status said. With `alone` it is the
 * whole tree, which saves looking for libraries' pages that others have too.
 */
bool census_add(struct census *census, pid_t pid, const char *folder,
                const struct trace_process *process, bool alone, struct rtfit_error *error);

#endif
