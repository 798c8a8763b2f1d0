/* An accelerator's traffic, added up by the kernel that caused it or the buffer that it went to. */
#ifndef RECORDING_TALLIES_H
#define RECORDING_TALLIES_H

#include "base/array.h"
#include "recording/recording.h"

struct tally {
    /* A kernel as the linker has it, or the stack that allocated a buffer, or "". */
    char *name;
    /* A buffer's place in the order of allocation, from 1, and its size. Both are 0 for a kernel.
     */
    uint64_t buffer;
    uint64_t size_bytes;
    /* A kernel's. */
    uint64_t launches;
    uint64_t busy_ns;
    /* Launches with accesses that are not in the traffic. */
    uint64_t uncounted_launches;
    /* NOT_RECORDED where no launch was counted. */
    uint64_t read_bytes;
    uint64_t written_bytes;
    enum evidence evidence;
};

/* Zero is empty. */
struct tallies {
    struct tally *items;
    size_t count;
    size_t capacity;
};

/* Each appends one run's. */
bool recording_tally_kernels(struct recording *recording, uint64_t run_id, struct tallies *tallies,
                             struct rtfit_error *error);
bool recording_tally_buffers(struct recording *recording, uint64_t run_id, struct tallies *tallies,
                             struct rtfit_error *error);

struct launch_span {
    const char *name;
    /* Since the run began. */
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t read_bytes;
    uint64_t written_bytes;
};

typedef void launch_visitor(const struct launch_span *launch, void *context);

/* The launches that the kernels' tallies are of, where their times are known, as they started. */
bool recording_each_launch(struct recording *recording, uint64_t run_id, launch_visitor *visit,
                           void *context, struct rtfit_error *error);

/* Reads and writes together, or 0 where they were not recorded. */
uint64_t tally_bytes(const struct tally *tally);
/* Leaves the largest tally of each kernel or buffer, with the largest of all first. */
void tallies_keep_largest(struct tallies *tallies);
void tallies_release(struct tallies *tallies);

#endif
