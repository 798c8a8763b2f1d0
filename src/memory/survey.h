/* What a program's runs show whatever the allocator: host memory, and where evidence is missing. */
#ifndef MEMORY_SURVEY_H
#define MEMORY_SURVEY_H

#include "memory/caveats.h"
#include "memory/workload.h"

/* Its figures are NOT_RECORDED until a run has them. */
struct survey {
    uint64_t traced_runs;
    uint64_t observed_peak_bytes;
    /* It is PyTorch's own figure, which has no context in it, and not a driver's. */
    bool observed_lacks_context;
    uint64_t host_peak_bytes;
    /* The sample that had that peak. */
    struct host_memory host_peak;
    bool has_unmeasured_contexts;
    struct caveats caveats;
    /* These matter only where host memory counts. */
    struct caveats host_caveats;
};

#define HOST_PART_COUNT 6

struct host_part {
    /* As a JSON key has it, and as a sentence does. */
    const char *key;
    const char *name;
    uint64_t bytes;
};

/* The figures of a sample that add up to its host memory. */
void host_parts(const struct host_memory *sample, struct host_part parts[HOST_PART_COUNT]);
/* Their sum, or NOT_RECORDED where none of them is. */
uint64_t host_total_bytes(const struct host_memory *sample);

void survey_init(struct survey *survey);
/* Whether `record` or an importer looked for allocations at all. */
bool recording_is_traced(const struct recording *recording);
bool survey_add_recording(struct survey *survey, struct recording *recording,
                          struct rtfit_error *error);
/* For each run of a recording that is traced. */
bool survey_add_workload(struct survey *survey, const struct recording *recording,
                         const struct memory_workload *workload, struct rtfit_error *error);
void survey_release(struct survey *survey);

#endif
