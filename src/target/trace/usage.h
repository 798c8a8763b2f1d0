/* A process's resident memory as /proc/PID/status gives it. The hooks share this with the tracer.
 */
#ifndef TARGET_TRACE_USAGE_H
#define TARGET_TRACE_USAGE_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct trace_usage {
    uint64_t anonymous_bytes;
    uint64_t file_bytes;
    uint64_t shared_bytes;
    uint64_t page_table_bytes;
    /* The kernel's high-water mark of the first three together. 0 where nothing could be read. */
    uint64_t peak_bytes;
};

#define PROCESS_NAME_BYTES 16

struct trace_process {
    struct trace_usage usage;
    char name[PROCESS_NAME_BYTES];
    /* The most that its page faults can have copied. Only the hooks fill it in. */
    uint64_t faulted_bytes;
    /* In TRACE_FORKED. */
    uint64_t parent;
};

static inline uint64_t usage_resident_bytes(const struct trace_usage *usage)
{
    return usage->anonymous_bytes + usage->file_bytes + usage->shared_bytes;
}

static inline uint64_t usage_field(const char *status, const char *label)
{
    const char *line = strstr(status, label);

    return line ? strtoull(line + strlen(label), NULL, 10) * 1024 : 0;
}

static inline struct trace_usage usage_parse(const char *status)
{
    return (struct trace_usage){
        .anonymous_bytes = usage_field(status, "\nRssAnon:"),
        .file_bytes = usage_field(status, "\nRssFile:"),
        .shared_bytes = usage_field(status, "\nRssShmem:"),
        .page_table_bytes = usage_field(status, "\nVmPTE:"),
        .peak_bytes = usage_field(status, "\nVmHWM:"),
    };
}

/* `name` must be all zeros. */
static inline void usage_name(const char *status, char name[PROCESS_NAME_BYTES])
{
    const char *start = strchr(status, '\t');

    for (size_t i = 0; start && i + 1 < PROCESS_NAME_BYTES && (uint8_t)start[i + 1] >= ' '; i++)
        name[i] = start[i + 1];
}

#endif
