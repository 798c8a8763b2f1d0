/* Recording an accelerator's commands, on their own or beside a CPU's counter. */
#ifndef TARGET_ACCELERATOR_CAPTURE_H
#define TARGET_ACCELERATOR_CAPTURE_H

#include "recording/commands.h"
#include "target/gpu/counted_run.h"

enum capture_kind {
    CAPTURE_NOTHING,
    CAPTURE_GPU,
    CAPTURE_OPENCL,
};

/* CAPTURE_NOTHING for NULL, and for what is neither GPU_EVENT nor OPENCL_EVENT. */
enum capture_kind capture_kind_of(const char *event);

/* What lasts for a whole recording. Set the first two. */
struct capture {
    enum capture_kind kind;
    /* No counter is sampled, so the runs' samples are made from the commands. */
    bool makes_samples;
    struct counted_run counted;
};

/* Zero is one that was never opened, which may be closed. */
struct capture_run {
    /* What to add to the program's environment. Borrowed. */
    char *const *environment;
    /* For OpenCL, only its folder and environment are used. */
    struct gpu_session session;
    /* With makes_samples, once it is stored. */
    struct samples samples;
};

/* Describes the commands in a recording that has no run yet. For the GPU it runs the program. */
bool capture_begin(struct capture *capture, const struct invocation *invocation, bool any_status,
                   struct recording *recording, struct rtfit_error *error);
void capture_release(struct capture *capture);
const struct traffic_source *capture_source(const struct capture *capture);

/* `hooks` are the tracer's variables. */
bool capture_run_open(const struct capture *capture, char *const *hooks, struct capture_run *run,
                      struct rtfit_error *error);
/* Once the program has ended, into the recording's open run. */
bool capture_run_store(const struct capture *capture, struct capture_run *run, uint64_t start_ns,
                       uint64_t wall_ns, struct recording *recording, struct rtfit_error *error);
void capture_run_close(struct capture_run *run);

#endif
