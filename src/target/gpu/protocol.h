/*
 * How rtfit and the GPU runtime inside a program talk: through a folder that lasts for one run, so
 * that what a process has said survives its crash.
 */
#ifndef TARGET_GPU_PROTOCOL_H
#define TARGET_GPU_PROTOCOL_H

#include <stdbool.h>
#include <stdint.h>

/* The paths of the runtime's library and of the folder. */
#define GPU_RUNTIME_VARIABLE "RTFIT_GPU_RUNTIME"
#define GPU_FOLDER_VARIABLE "RTFIT_GPU_FOLDER"

/* What settings.h writes. */
#define GPU_SETTINGS_FILE "settings"
/* The process that creates this writes to the user's output file, and each other to FILE.PID. */
#define GPU_CLAIM_FILE "claim"
/* With the pid after it: the tool's results, where rtfit is to gather them. */
#define GPU_RESULTS_PREFIX "results."

/*
 * Every process appends whole lines to this, with tabs between the cells:
 * kind, pid, call number, start_ns, end_ns, lost records, 1 for a node of a graph, kernel, text,
 * threads, queue, queued_ns.
 */
#define GPU_JOURNAL_FILE "journal"

enum gpu_entry_kind {
    /* A process has reached the driver. */
    GPU_ENTRY_STARTED = 'p',
    GPU_ENTRY_WARNING = 'w',
    /* A warning that code may have run which was neither instrumented nor named. */
    GPU_ENTRY_GAP = 'g',
    /* A graph with no kernel was launched. */
    GPU_ENTRY_NO_KERNEL = 'n',
    /* A launch call has returned before its patched code ended. Its launches follow, if it ends. */
    GPU_ENTRY_RUNNING = 'r',
    /* Each of these is a launch. */
    GPU_ENTRY_INSTRUMENTED = 'i',
    GPU_ENTRY_FILTERED = 'f',
    GPU_ENTRY_SAMPLED_OUT = 's',
    GPU_ENTRY_DECLINED = 'd',
    /* The text says why. */
    GPU_ENTRY_UNPATCHED = 'u',
    /* With no tool. A graph is timed whole, under the name GPU_GRAPH_NAME. */
    GPU_ENTRY_TIMED = 't',
};

/* A line of the journal, which borrows its texts. */
struct gpu_entry {
    enum gpu_entry_kind kind;
    uint64_t call_number;
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t lost_records;
    bool in_graph;
    const char *kernel;
    const char *text;
    uint64_t process;
    /* Of GPU_ENTRY_TIMED: its size, stream and time of launch, as struct accelerator_command has.
     */
    uint64_t threads;
    uint64_t queue;
    uint64_t queued_ns;
};

static inline bool gpu_entry_warns(const struct gpu_entry *entry)
{
    return entry->kind == GPU_ENTRY_WARNING || entry->kind == GPU_ENTRY_GAP;
}

#define GPU_GRAPH_NAME "(graph)"

#endif
