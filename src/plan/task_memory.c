#include "plan/task_memory.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "memory/footprint.h"

static bool copy_caveats(const struct caveats *from, struct caveats *to, struct rtfit_error *error)
{
    for (size_t i = 0; i < from->list.count; i++) {
        if (!caveats_add(to, from->list.items[i].kind, error, "%s", from->list.items[i].text))
            return false;
    }
    return true;
}

static bool take_estimate(const struct footprint *footprint, struct task_evidence *evidence,
                          struct rtfit_error *error)
{
    const struct estimate *estimate = &footprint->estimates[0];
    struct caveats *caveats = &evidence->memory_caveats;

    evidence->counted_bytes = estimate->counted_bytes;
    evidence->footprint_bytes = estimate->evidence_missing ? NOT_RECORDED : estimate->total_bytes;
    if (footprint->survey.traced_runs > 0)
        text_copy(evidence->allocator, sizeof(evidence->allocator), estimate->model.name);
    return copy_caveats(&footprint->survey.caveats, caveats, error) &&
           copy_caveats(&estimate->caveats, caveats, error) &&
           (!estimate->counts_host ||
            copy_caveats(&footprint->survey.host_caveats, caveats, error));
}

static bool compute(struct system *system, struct system_task *task,
                    struct footprint_request request, struct rtfit_error *error)
{
    const char *model = task->allocator;
    struct footprint footprint;
    struct path path;

    if (model && !path_read_in(system->file, model, &path, error))
        return false;
    /* A path is never looked for in the working directory, where another file may have its name. */
    if (model && (strpbrk(model, "/.") || access(path.text, F_OK) == 0)) {
        if (!system_keep(system, path.text, &model, error))
            return false;
        task->evidence.allocator_file = model;
    }
    request.model_names = &model;
    request.model_count = model != NULL;
    request.context_bytes = task->context_bytes;
    request.estimates_only = true;
    bool ok = footprint_compute(&request, &footprint, error) &&
              take_estimate(&footprint, &task->evidence, error);

    footprint_release(&footprint);
    if (!ok)
        yaml_place(
            place_of(yaml_find(task->place, "allocator") || !model ? task->place : &system->tree,
                     "allocator"),
            error);
    return ok;
}

bool task_memory_estimate(struct system *system, struct system_task *task,
                          struct recording *const *recordings, size_t count,
                          struct rtfit_error *error)
{
    struct task_evidence *evidence = &task->evidence;
    struct footprint_request request = footprint_defaults();
    ARRAY_OF(struct recording *) relevant = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < count; i++) {
        if (footprint_needs(recordings, count, i))
            ok = ARRAY_PUSH(&relevant, recordings[i], error);
    }
    request.recordings = relevant.items;
    request.recording_count = relevant.count;
    evidence->footprint_bytes = NOT_RECORDED;
    ok = ok && ((relevant.count == 0 && !task->allocator) || compute(system, task, request, error));
    free(relevant.items);
    if (relevant.count == 0)
        evidence->footprint_bytes = NOT_RECORDED;
    /* A figure that is given stands in for what is missing, but never for less than was seen. */
    if (task->memory_bytes != NOT_RECORDED) {
        evidence->counted_bytes = max_u64(evidence->counted_bytes, task->memory_bytes);
        evidence->footprint_bytes = evidence->counted_bytes;
    }
    return ok;
}
