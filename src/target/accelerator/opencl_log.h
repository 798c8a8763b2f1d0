/*
 * How the hooks tell rtfit of OpenCL commands: every process appends these to one file, each with
 * its text in a single write. A process that cannot write removes the file, which fails the run.
 */
#ifndef TARGET_ACCELERATOR_OPENCL_LOG_H
#define TARGET_ACCELERATOR_OPENCL_LOG_H

#include <stdint.h>

#define OPENCL_LOG_VARIABLE "RTFIT_OPENCL_LOG"
/* With its NUL. */
#define OPENCL_TEXT_SIZE 512

enum opencl_entry_kind {
    /* The text is the command's name. */
    OPENCL_QUEUED = 1,
    /* It comes after the command's OPENCL_QUEUED, or never. */
    OPENCL_ENDED,
    /* A command ran whose traffic cannot be modelled. The text says why. */
    OPENCL_UNMODELLED,
    /* Commands may have gone unseen. The text says why. */
    OPENCL_GAP,
};

/* Times are on CLOCK_MONOTONIC. */
struct opencl_entry {
    uint32_t kind;
    uint32_t text_bytes;
    uint64_t process;
    /* The command, within its process. */
    uint64_t id;
    /* When it was queued, or when its end was noticed. */
    uint64_t time_ns;

    /* Of OPENCL_QUEUED, as in struct accelerator_command. */
    uint64_t queue;
    uint64_t size;
    uint64_t read_bytes;
    uint64_t written_bytes;

    /* Of OPENCL_ENDED: since it was queued, by the runtime's clock, or NOT_RECORDED. */
    uint64_t start_ns;
    uint64_t end_ns;
};

#endif
