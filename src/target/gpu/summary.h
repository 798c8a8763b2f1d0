/* What became of a run's launches. */
#ifndef TARGET_GPU_SUMMARY_H
#define TARGET_GPU_SUMMARY_H

#include "base/map.h"
#include "target/gpu/session.h"

struct unpatched_kernel {
    char *kernel;
    char *reason;
    uint64_t launches;
};

/* Zero is empty. */
struct gpu_summary {
    /* Those that reached the driver. */
    uint64_t processes;
    uint64_t launches;
    uint64_t instrumented;
    uint64_t filtered;
    uint64_t sampled_out;
    uint64_t declined;
    uint64_t lost_records;
    ARRAY_OF(struct unpatched_kernel) unpatched;
    struct word_list warnings;
    /* The process and number of each call whose launches have not been seen to end. */
    ARRAY_OF(struct map_key) running;
    /* The nodes of a graph all report its lost records. */
    struct gpu_entry last_loss;
};

bool gpu_summary_read(const struct gpu_session *session, struct gpu_summary *summary,
                      struct rtfit_error *error);
/* NULL where something was instrumented. */
const char *gpu_summary_why_nothing(const struct gpu_summary *summary);
void gpu_summary_release(struct gpu_summary *summary);

#endif
