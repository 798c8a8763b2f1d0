#include "target/accelerator/capture.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "target/accelerator/opencl_log.h"
#include "target/accelerator/opencl_run.h"
#include "target/gpu/timed_run.h"
#include "target/temporary_folder.h"

#define OPENCL_CAVEAT                                                                            \
    "OpenCL's traffic is modelled from the sizes of buffers, and a kernel that reads or writes " \
    "its data more than once moves more"

static const struct traffic_source opencl_source = {
    EVIDENCE_MODELLED, .read_event = OPENCL_READ_EVENT, .write_event = OPENCL_WRITE_EVENT,
    .event_bytes = DEFAULT_EVENT_BYTES};

enum capture_kind capture_kind_of(const char *event)
{
    if (event && strcmp(event, GPU_EVENT) == 0)
        return CAPTURE_GPU;
    return event && strcmp(event, OPENCL_EVENT) == 0 ? CAPTURE_OPENCL : CAPTURE_NOTHING;
}

const struct traffic_source *capture_source(const struct capture *capture)
{
    return capture->kind == CAPTURE_GPU ? &gpu_traffic_source : &opencl_source;
}

bool capture_begin(struct capture *capture, const struct invocation *invocation, bool any_status,
                   struct recording *recording, struct rtfit_error *error)
{
    bool is_gpu = capture->kind == CAPTURE_GPU;

    if (capture->kind == CAPTURE_NOTHING)
        return true;
    if (!recording_set_text(recording, PROPERTY_ACCELERATOR_EVENT,
                            is_gpu ? GPU_EVENT : OPENCL_EVENT, error) ||
        (capture->makes_samples &&
         !recording_set_traffic_source(recording, capture_source(capture), error)))
        return false;
    if (is_gpu) {
        log_progress("counting the GPU's traffic");
        return counted_run_make(invocation, any_status, &capture->counted, error) &&
               timed_runs_describe(&capture->counted, recording, error);
    }
    log_note("%s", OPENCL_CAVEAT);
    return recording_set_text(recording, recording_command_caveat_key(recording), OPENCL_CAVEAT,
                              error);
}

void capture_release(struct capture *capture)
{
    counted_run_release(&capture->counted);
}

static void log_path_of(const struct capture_run *run, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/opencl", run->session.folder);
}

bool capture_run_open(const struct capture *capture, char *const *hooks, struct capture_run *run,
                      struct rtfit_error *error)
{
    struct gpu_settings timing = gpu_settings_default();
    struct word_list *environment = &run->session.environment;
    char path[PATH_MAX];
    bool ok;

    run->environment = hooks;
    if (capture->kind == CAPTURE_NOTHING)
        return true;
    if (capture->kind == CAPTURE_GPU) {
        ok = gpu_session_open(&run->session, &timing, hooks, error);
    } else {
        ok = temporary_folder_make("opencl", run->session.folder, sizeof(run->session.folder),
                                   error);
        log_path_of(run, path);
        ok = ok && file_replace(path, "", 0, error) &&
             word_list_add_all(environment, hooks, error) &&
             word_list_add(environment, error, OPENCL_LOG_VARIABLE "=%s", path);
    }
    run->environment = environment->items;
    return ok;
}

bool capture_run_store(const struct capture *capture, struct capture_run *run, uint64_t start_ns,
                       uint64_t wall_ns, struct recording *recording, struct rtfit_error *error)
{
    struct commands commands = {0};
    char path[PATH_MAX];

    if (capture->kind == CAPTURE_NOTHING)
        return true;
    wall_ns = max_u64(wall_ns, 1);
    log_path_of(run, path);
    bool ok = capture->kind == CAPTURE_GPU
                  ? timed_run_store(&run->session, &capture->counted, start_ns, wall_ns, recording,
                                    &commands, error)
                  : opencl_run_store(path, start_ns, wall_ns, recording, &commands, error);

    commands_sort(&commands);
    ok = ok && (!capture->makes_samples ||
                commands_to_samples(&commands, wall_ns, capture_source(capture)->event_bytes,
                                    &run->samples, error));
    free(commands.items);
    return ok;
}

void capture_run_close(struct capture_run *run)
{
    gpu_session_close(&run->session);
    free(run->samples.items);
}
