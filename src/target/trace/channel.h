/*
 * The channel from the hooks (inject/hooks) to the tracer: one ring of records in System V shared
 * memory, written by every thread of every traced process and read by one thread of rtfit.
 *
 * A writer takes a ticket, which fixes the record's place among all others, fills the ticket's
 * slot and then stores its seal. A seal depends on the ticket and on every byte of the record, so
 * the reader accepts neither a slot that a dying writer left half done nor one that the program
 * scribbled on. What was written outlives a crash, since the memory is rtfit's too.
 */
#ifndef TARGET_TRACE_CHANNEL_H
#define TARGET_TRACE_CHANNEL_H

#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

#include "recording/memory.h"

/* How the file names of the hooks' libraries begin. */
#define HOOKS_NAME "rtfit-hooks"

/* Its value is "ID:KEY": the segment's id, and what `key` must be in it. */
#define CHANNEL_VARIABLE "RTFIT_TRACE"

/* The whole ring is locked into memory by a program that calls mlockall, so it is kept small. */
#define CHANNEL_SLOTS 16384
/* A writer wakes the reader each time that this many slots have been taken. */
#define CHANNEL_WAKE_SLOTS (CHANNEL_SLOTS / 4)

#define TRACE_PAYLOAD_LIMIT 4096
#define TRACE_FRAME_LIMIT 32
/* Host memory is counted in pages, so the place of a smaller buffer is not worth finding. */
#define TRACE_SMALLEST_BACKING 4096

/* CUDA's handles of different sorts may have equal values. These keep them from any address. */
#define TRACE_CONTEXT_TAG (UINT64_C(1) << 60)
#define TRACE_MODULE_TAG (UINT64_C(2) << 60)
#define TRACE_ARRAY_TAG (UINT64_C(3) << 60)
#define TRACE_PHYSICAL_TAG (UINT64_C(4) << 60)
#define TRACE_LIMIT_TAG (UINT64_C(5) << 60)

enum trace_type {
    /* The next bytes of the payload of the record before. */
    TRACE_CONTINUED = 1,

    /* Calls. `owner` is the context or device whose end frees the allocation, or 0. */
    TRACE_MADE,
    TRACE_REFUSED,
    TRACE_FREED,
    TRACE_TRIMMED,
    TRACE_OWNER_ENDED,
    /* One more TRACE_FREED is needed to free `address`. */
    TRACE_RETAINED,
    /* The allocation `owner` stays until `bytes` at `address` are unmapped. */
    TRACE_MAPPED,
    TRACE_UNMAPPED,
    /* `bytes` at `address` are the pages of the allocation `owner`, or with 0 of one that fits. */
    TRACE_BACKED,
    /* The pages of `owner` are no longer mapped. */
    TRACE_UNBACKED,

    /* A loaded object with the load bias `owner` covers `bytes` at `address`. Payload: its path. */
    TRACE_MODULE,
    /* Defines `stack`. Payload: the return addresses. */
    TRACE_STACK,

    /* Processes. Payload: struct trace_process. */
    TRACE_STARTED,
    TRACE_FORKED,
    /* It is about to exit or to exec. */
    TRACE_LEAVING,
    /* The process `owner` should report TRACE_STARTED. Payload: the program's path. */
    TRACE_EXECUTING,
    TRACE_EXEC_FAILED,

    /* A call of `api` reached the hooks. */
    TRACE_API_REACHED,
    /* The library of `api` is in the process. */
    TRACE_API_LOADED,
    /* Payload: what could not be traced. */
    TRACE_GAP,

    /* The tracer's own, from here on. Payload: struct trace_process. */
    TRACE_HOST_USAGE,
    /* The tree has `bytes` of dma-bufs open. No resident size or high-water mark shows those. */
    TRACE_HOST_DMA_BUFS,
    /* A census is each process's struct host_mapping items and struct process_pages, ... */
    TRACE_HOST_MAPPINGS,
    TRACE_HOST_PROCESS,
    /* ... and then the struct page_counts of what they have in common. */
    TRACE_HOST_TREE,
    /* Payload: the path of a device whose own memory the process maps. */
    TRACE_HOST_DEVICE,
    TRACE_HOST_GONE,
    /* `bytes` records are missing here. */
    TRACE_LOST,
};

enum trace_flag {
    /* The allocation's address is where its pages are in the process. */
    TRACE_ADDRESSABLE = 1 << 0,
    /* Its pages are ordinary memory of the process, as with a driver that runs on the CPU. */
    TRACE_IN_HEAP = 1 << 1,
    /* A free by a child of fork, which may be of what its parent allocated. */
    TRACE_MAY_BE_UNKNOWN = 1 << 2,
};

struct trace_record {
    uint8_t type;
    uint8_t api;
    uint8_t kind;
    uint8_t flags;
    uint16_t device;
    uint16_t payload_bytes;
    uint32_t process;
    uint32_t thread;
    /* CLOCK_MONOTONIC. */
    uint64_t time_ns;
    uint64_t address;
    uint64_t bytes;
    uint64_t stream;
    /* A hash that a TRACE_STACK has defined, or 0. */
    uint64_t stack;
    uint64_t owner;
    uint64_t observed_bytes;
    /*
     * The next ticket when the call began. A free is written after it returns, by when another
     * thread may have been given the same address; it cannot concern a later ticket than this.
     */
    uint64_t began;
};

/* A TRACE_CONTINUED record is its type and this many bytes. */
#define TRACE_PART_BYTES (sizeof(struct trace_record) - 1)

struct channel_slot {
    _Atomic uint64_t seal;
    struct trace_record record;
};

struct channel {
    uint64_t key;
    uint32_t wants_stacks;
    /* A futex. Writers add to it to wake the reader. */
    _Atomic uint32_t doorbell;
    /* Messages given up because the ring stayed full. */
    _Atomic uint64_t dropped;
    /* 1 + the `tail` at which a writer last gave up. Nobody waits for that tail again. */
    _Atomic uint64_t stalled_at;
    /*
     * Until this time a process may hold pages of a large buffer that is not yet, or no longer,
     * among the events. A sample would count them as host memory too.
     */
    _Atomic uint64_t unsettled_until_ns;
    /* The first ticket that the reader has not finished with. */
    _Atomic uint64_t tail;
    /* The next ticket. */
    _Alignas(128) _Atomic uint64_t head;
    _Alignas(128) struct channel_slot slots[CHANNEL_SLOTS];
};

static inline size_t trace_part_count(size_t payload_bytes)
{
    return (payload_bytes + TRACE_PART_BYTES - 1) / TRACE_PART_BYTES;
}

/* The record that carries the payload from the offset `at`. */
static inline struct trace_record trace_part(const void *payload, size_t bytes, size_t at)
{
    struct trace_record part = {.type = TRACE_CONTINUED};

    memcpy((char *)&part + 1, (const char *)payload + at, min_u64(bytes - at, TRACE_PART_BYTES));
    return part;
}

/* The API whose library is at `path`, or 0. */
static inline unsigned trace_api_of_library(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;

    if (strstr(name, "libcuda.so") == name)
        return API_CUDA;
    if (strstr(name, "libOpenCL.so") == name)
        return API_OPENCL;
    return strstr(name, "libvulkan.so") == name ? API_VULKAN : 0;
}

static inline uint64_t channel_seal(uint64_t ticket, const struct trace_record *record)
{
    const uint64_t odd = 0x9e3779b97f4a7c15U;
    uint64_t seal = ticket + 1;

    for (size_t at = 0; at < sizeof(*record); at += sizeof(uint64_t)) {
        uint64_t word;

        memcpy(&word, (const char *)record + at, sizeof(word));
        seal = (seal << 7 | seal >> 57) + word * odd;
    }
    return seal;
}

#endif
