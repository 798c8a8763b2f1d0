/* Which memory a model speaks for. */
#include "memory/replay.h"

#include "base/text.h"
#include "base/yaml.h"

/* A kind of 0 is every kind. */
static const struct {
    const char *subject;
    enum allocation_api api;
    enum memory_kind kind;
} subjects[] = {
    {"cuda", API_CUDA, MEMORY_DEVICE},
    {"cuda-pinned", API_CUDA, MEMORY_PINNED},
    {"cuda-managed", API_CUDA, MEMORY_MANAGED},
    {"cuda-async", API_CUDA, MEMORY_STREAM_ORDERED},
    {"opencl", API_OPENCL},
    {"vulkan", API_VULKAN},
    {"malloc", API_MALLOC},
    {"pytorch", API_PYTORCH},
};

bool model_describes(const struct allocator_model *model, const struct memory_group *group)
{
    if (text_starts_with(model->subject, "plugin"))
        return group->api == API_CUSTOM;
    for (size_t i = 0; i < COUNT_OF(subjects); i++) {
        if (yaml_same_word(model->subject, subjects[i].subject))
            return group->api == subjects[i].api &&
                   (!subjects[i].kind || group->kind == subjects[i].kind);
    }
    return false;
}

static bool has_only_malloc(const struct memory_workload *workload)
{
    for (size_t i = 0; i < workload->groups.count; i++) {
        if (workload->groups.items[i].api != API_MALLOC)
            return false;
    }
    return true;
}

enum treatment treatment_of(const struct memory_workload *workload,
                            const struct memory_group *group, const struct allocator_model *model)
{
    /* A device's allocator says nothing of malloc, unless that is all there is to ask about. */
    if (group->api == API_MALLOC && !model_describes(model, group) && !has_only_malloc(workload))
        return TREATMENT_HOST;
    switch (group->kind) {
    case MEMORY_REGISTERED:
        return TREATMENT_HOST;
    case MEMORY_VIRTUAL:
        return TREATMENT_WHOLE;
    case MEMORY_CONTEXT:
        return model->context_bytes == MODEL_UNKNOWN ? TREATMENT_MEASURED : TREATMENT_MODEL_CONTEXT;
    case MEMORY_MODULE:
        return TREATMENT_MEASURED;
    default:
        return TREATMENT_POOLED;
    }
}
