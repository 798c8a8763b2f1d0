#include "target/gate/planned.h"

#include <stdio.h>
#include <string.h>

static bool add_recording(const char *path, struct charges *charges, struct rtfit_error *error)
{
    struct recording *recording = NULL;
    /* Commands outside the jobs pass the gate too. */
    struct workload workload = {.whole_runs = true};
    bool ok = recording_open(path, &recording, error) &&
              workload_add(&workload, recording, error) &&
              charges_add_workload(charges, &workload, error);

    workload_release(&workload);
    recording_close(recording);
    return ok;
}

bool gate_state_of_plan(const struct plan *plan, const struct plan_accelerator *accelerator,
                        struct gate_state *state, struct rtfit_error *error)
{
    *state = (struct gate_state){
        accelerator->control == CONTROL_CUDA_GATE ? GATE_CUDA : GATE_OPENCL,
        {accelerator->gate.rate_bytes_per_s, accelerator->gate.bucket_bytes},
    };
    for (size_t i = 0; i < plan->tasks.count; i++) {
        const struct plan_task *task = &plan->tasks.items[i];
        bool uses_it = task->accelerator && strcmp(task->accelerator, accelerator->name) == 0;

        for (size_t j = 0; uses_it && j < task->recordings.count; j++) {
            if (!add_recording(task->recordings.items[j], &state->charges, error))
                return FAIL_AT(error, "%s:%zu: task %s", plan->file, task->line, task->name);
        }
    }
    return gate_check(state, error) || FAIL_AT(error, "%s:%zu: the gate of %s", plan->file,
                                               accelerator->line, accelerator->name);
}

/* The name is text: whatever could mean something in a path is spelt as %XX. */
bool gate_path_of_plan(const struct plan *plan, const struct plan_accelerator *accelerator,
                       const char *folder, struct path *path, struct rtfit_error *error)
{
    char name[NAME_MAX / 2] = "";
    size_t length = 0;

    for (const char *letter = accelerator->name; *letter; letter++) {
        bool plain =
            strchr("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-", *letter);

        if (length + sizeof("%XX") > sizeof(name))
            return FAIL(error,
                        "%s:%zu: the gate of %s: its name is too long for a file's; shorten it",
                        plan->file, accelerator->line, accelerator->name);
        length += (size_t)sprintf(name + length, plain ? "%c" : "%%%02X", (unsigned char)*letter);
    }
    return snprintf(path->text, sizeof(path->text), "%s/%s.gate", folder, name) < PATH_MAX ||
           FAIL(error, "the path of a gate in %s is too long", folder);
}
