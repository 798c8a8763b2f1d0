#include "cli/gate_options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "import/import.h"
#include "target/temporary_folder.h"

bool gate_is_requested(const struct gate_options *options)
{
    return options->path || options->bytes_per_s > 0 || options->recordings.count > 0;
}

/* Each recording may be of another program, with another counter. */
static bool add_recording(const char *path, struct gate_state *state, struct rtfit_error *error)
{
    struct workload workload = {.whole_runs = true};
    struct recording *recording = NULL;
    bool ok =
        import_open(path, &(struct import_options){0}, &recording, error) &&
        workload_add(&workload, recording, error) &&
        (charges_add_workload(&state->charges, &workload, error) || FAIL_AT(error, "%s", path));
    enum gate_api api =
        strcmp(workload.accelerator_event, OPENCL_EVENT) == 0 ? GATE_OPENCL : GATE_CUDA;

    if (ok && state->api && api != state->api)
        ok = FAIL(error, "%s has %s commands and the files before it do not; a gate is for one API",
                  path, gate_api_name(api));
    state->api = api;
    workload_release(&workload);
    recording_close(recording);
    return ok;
}

static bool put(const struct gate_options *options, uint64_t period_ns, struct gate_visit *visit,
                struct rtfit_error *error)
{
    struct gate_state state = {0};
    struct accelerator_limit limit = {0};
    bool ok = accelerator_limit_within(&(struct limiter){LIMIT_GATE}, options->bytes_per_s,
                                       (uint64_t[CHANNELS]){0}, period_ns, &limit, error);

    state.setting = limit.gate;
    for (size_t i = 0; ok && i < options->recordings.count; i++)
        ok = add_recording(options->recordings.items[i], &state, error);
    if (ok && !options->path) {
        ok = temporary_folder_make("gate", visit->folder, sizeof(visit->folder), error);
        snprintf(visit->path, sizeof(visit->path), "%s/gate", visit->folder);
    }
    ok = ok && gate_put(visit->path, &state, error);
    free(state.charges.items);
    return ok;
}

static bool read_gate(struct gate_visit *visit, struct rtfit_error *error)
{
    bool ok = gate_read(visit->path, &visit->state, error);

    free(visit->state.charges.items);
    visit->state.charges = (struct charges){0};
    return ok;
}

bool gate_visit_begin(const struct gate_options *options, uint64_t period_ns,
                      struct gate_visit *visit, struct rtfit_error *error)
{
    if (!gate_is_requested(options))
        return true;
    if ((options->bytes_per_s > 0) != (options->recordings.count > 0))
        return FAIL(error,
                    "a gate needs both --gate-budget and --gate-recording, which 'rtfit record "
                    "--event opencl' or '--event gpu' makes");
    text_copy(visit->path, sizeof(visit->path), options->path ? options->path : "");
    if (options->bytes_per_s > 0 && !put(options, period_ns, visit, error))
        return false;
    if (!read_gate(visit, error)) {
        if (error->system_error == ENOENT)
            error_append(error,
                         "; make it with 'rtfit apply', or --gate-budget and --gate-recording");
        return false;
    }
    visit->before = visit->state.counts;
    return gate_environment(visit->path, NULL, &visit->environment, error);
}

bool gate_visit_count(struct gate_visit *visit, struct rtfit_error *error)
{
    if (!read_gate(visit, error)) {
        error_append(error, "; so its limit may not have held to the program's end");
        return false;
    }
    visit->state.counts = gate_counts_since(&visit->state.counts, &visit->before);
    gate_warn_of_counts(visit->state.api, &visit->state.counts);
    return true;
}

void gate_visit_leave(struct gate_visit *visit)
{
    if (visit->folder[0]) {
        unlink(visit->path);
        rmdir(visit->folder);
    }
    word_list_release(&visit->environment);
}
