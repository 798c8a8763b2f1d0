/*
 * The memory evidence of a run: allocation events with their call sites, the process tree's host
 * memory, and what the tracer could not see. The enums' values are stored: never renumber them.
 */
#ifndef RECORDING_MEMORY_H
#define RECORDING_MEMORY_H

#include "recording/recording.h"

/* The APIs that were traced, joined by commas. Without it, no allocation was looked for. */
#define PROPERTY_TRACED_APIS "traced_apis"

enum allocation_action {
    ALLOCATION_MADE = 1,
    ALLOCATION_FREED = 2,
    /* The allocator refused the request. */
    ALLOCATION_REFUSED = 3,
    /* The program asked the allocator to give back what it holds unused. */
    ALLOCATION_TRIMMED = 4,
    /* The process exited or called exec: what it still held has leaked, and is gone. */
    ALLOCATION_PROCESS_ENDED = 5,
    /*
     * What a trace that begins in mid-run finds in place: a pool of the traced allocator, and then
     * the allocations and holes in that pool, from its highest address down.
     */
    ALLOCATION_POOL_FOUND = 6,
    ALLOCATION_FOUND = 7,
    ALLOCATION_HOLE_FOUND = 8,
};

enum allocation_api {
    API_CUDA = 1,
    API_OPENCL = 2,
    API_VULKAN = 3,
    API_MALLOC = 4,
    /* Reported by the program itself. */
    API_CUSTOM = 5,
    API_RMM = 6,
    API_PYTORCH = 7,
};

enum memory_kind {
    MEMORY_DEVICE = 1,
    MEMORY_PINNED = 2,
    MEMORY_MANAGED = 3,
    /* The program's own pages, lent to the device. They are host memory already. */
    MEMORY_REGISTERED = 4,
    MEMORY_STREAM_ORDERED = 5,
    /* Physical memory made for mapping by hand. */
    MEMORY_VIRTUAL = 6,
    /* Arrays and images. */
    MEMORY_IMAGE = 7,
    MEMORY_SVM = 8,
    /* What creating a context, or loading a module, took. No allocator's pools hold these. */
    MEMORY_CONTEXT = 9,
    MEMORY_MODULE = 10,
    /* From malloc, and so part of host memory. */
    MEMORY_HEAP = 11,
};

/* An allocation is known by its process, api and address. A free need give no more than those. */
struct allocation_event {
    /* Since the run began. */
    uint64_t time_ns;
    uint64_t process;
    uint64_t thread;
    enum allocation_action action;
    enum allocation_api api;
    enum memory_kind kind;
    uint64_t device;
    uint64_t stream;
    /* Or the handle, where the API gives no address. */
    uint64_t address;
    uint64_t bytes;
    /* From recording_add_site, or 0. */
    uint64_t site;
    /* What the driver says that the process holds on the device after the call, or NOT_RECORDED. */
    uint64_t observed_reserved_bytes;
};

/* The whole process tree at one time. Each page is in one figure. Any may be NOT_RECORDED. */
struct host_memory {
    uint64_t time_ns;
    uint64_t heap_bytes;
    uint64_t stack_bytes;
    uint64_t library_bytes;
    uint64_t shared_bytes;
    uint64_t dma_buf_bytes;
    uint64_t other_bytes;
    /* Pages that back traced device allocations, which a total takes from the events instead. */
    uint64_t traced_bytes;
};

struct memory_gap {
    /* NOT_RECORDED where nobody knows how many. */
    uint64_t lost_events;
    const char *reason;
};

const char *allocation_api_name(enum allocation_api api);
const char *memory_kind_name(enum memory_kind kind);

/* These add to the run that is open. Events are added in the order in which they happened. */
bool recording_add_allocation(struct recording *recording, const struct allocation_event *event,
                              struct rtfit_error *error);
bool recording_add_host_memory(struct recording *recording, const struct host_memory *sample,
                               struct rtfit_error *error);
bool recording_add_gap(struct recording *recording, const struct memory_gap *gap,
                       struct rtfit_error *error);
/* `stack` has a frame a line, innermost first. Equal stacks get the same id, in every run. */
bool recording_add_site(struct recording *recording, const char *stack, uint64_t *site,
                        struct rtfit_error *error);

/* These stream a run's rows, in order, until a visitor fails. What they pass lives for the call. */
typedef bool allocation_visitor(const struct allocation_event *event, void *context,
                                struct rtfit_error *error);
typedef bool host_memory_visitor(const struct host_memory *sample, void *context,
                                 struct rtfit_error *error);
typedef bool gap_visitor(const struct memory_gap *gap, void *context, struct rtfit_error *error);

bool recording_each_allocation(struct recording *recording, uint64_t run_id,
                               allocation_visitor *visit, void *context, struct rtfit_error *error);
bool recording_each_host_memory(struct recording *recording, uint64_t run_id,
                                host_memory_visitor *visit, void *context,
                                struct rtfit_error *error);
bool recording_each_gap(struct recording *recording, uint64_t run_id, gap_visitor *visit,
                        void *context, struct rtfit_error *error);
/* The site's stack, which the caller frees, or NULL where the recording has no such site. */
bool recording_site(struct recording *recording, uint64_t site, char **stack,
                    struct rtfit_error *error);

#endif
