#include "inject/gpu-runtime/instances.h"

#include <stdlib.h>

#include "base/text.h"
#include "inject/gpu-runtime/senders.h"

/* Each is a whole copy of the module on the device. Only a graph needs more than one. */
#define MOST_COPIES 256

static struct instance *instances;

struct variable_search {
    const struct source *source;
    /* Empty, or says which variable cannot be shared. */
    struct rtfit_error failure;
};

/* The compiler's own strings and tables, which never change. */
static bool is_read_only(const char *name)
{
    return name[0] == '$' || text_starts_with(name, "__unnamed_") ||
           text_starts_with(name, "__cudart_");
}

static uint64_t find_variable(const char *name, void *user)
{
    struct variable_search *search = user;
    size_t bytes;
    uint64_t address = source_find_variable(search->source, name, &bytes);

    if (!address && !is_read_only(name))
        error_set(&search->failure, 0,
                  "the driver does not give the address of the variable %s, so patched code "
                  "cannot share it",
                  name);
    return address;
}

static bool allocate(struct instance *instance, struct rtfit_error *error)
{
    const struct rtfit_rewrite_info *info = instance->info;
    struct channel *channel = &instance->context->channel;
    size_t counter_bytes = info->counter_count * sizeof(uint64_t);
    size_t bytes = counter_bytes + sizeof(struct rtfit_device_control);
    void *pinned = NULL;

    for (size_t i = 0; i < info->probe_count; i++)
        instance->sends_records |=
            info->probes[i].kind == RTFIT_PROBE_TRACE || probe_is_sender(&info->probes[i]);
    if (!DRIVER_OK(error, cuMemAlloc_v2, &instance->counters, bytes) ||
        !DRIVER_OK(error, cuMemHostAlloc, &pinned, bytes, 0) || !pinned)
        return FAIL_AT(error, "there is no room for its counters");
    instance->host_counters = pinned;
    instance->host_control = (void *)(instance->host_counters + info->counter_count);
    instance->control = instance->counters + counter_bytes;
    instance->first_probe_number = 1;
    if (!instance->sends_records)
        return true;
    if (!channel_join(channel, info->probe_count, &instance->first_probe_number, error))
        return FAIL_AT(error, "there is no channel for its records");
    instance->control = channel->control;
    return true;
}

static bool bind_and_load(struct instance *instance, void *image, struct rtfit_error *error)
{
    const struct channel *channel = &instance->context->channel;
    struct variable_search search = {instance->code->source};
    struct rtfit_rewrite_binding binding = {
        .size = sizeof(binding),
        .counters = instance->counters,
        .control = instance->control,
        .ring = channel->ring_address,
        .ring_capacity = channel->capacity,
        .first_probe_number = instance->first_probe_number,
        .find_variable = find_variable,
        .user = &search,
    };
    CUmodule module = NULL;

    if (!rtfit_rewrite_bind(instance->info, &binding, image, error))
        return false;
    if (search.failure.message[0])
        return FAIL(error, "%s", search.failure.message);
    if (!DRIVER_OK(error, cuModuleLoadData, &module, image))
        return FAIL_AT(error, "the driver rejected the patched module");
    instance->module = module;
    return true;
}

/* One that the driver does not give out cannot have been changed by the program either. */
static bool pair_constants(struct instance *instance, struct rtfit_error *error)
{
    const struct word_list *names = &instance->code->constants;

    for (size_t i = 0; i < names->count; i++) {
        struct constant_copy copy = {0};

        copy.from = source_find_variable(instance->code->source, names->items[i], &copy.bytes);
        if (copy.from && !(DRIVER_OK(error, cuModuleGetGlobal_v2, &copy.to, &copy.bytes,
                                     instance->module, names->items[i]) &&
                           ARRAY_PUSH(&instance->constants, copy, error)))
            return FAIL_AT(error, "cannot copy the constant %s", names->items[i]);
    }
    return true;
}

static void unload(struct instance *instance)
{
    if (instance->module)
        DRIVER(cuModuleUnload, instance->module);
    if (instance->counters)
        DRIVER(cuMemFree_v2, instance->counters);
    if (instance->host_counters)
        DRIVER(cuMemFreeHost, instance->host_counters);
    instance->host_counters = NULL;
    instance->module = NULL;
    instance->counters = 0;
}

static void load(struct instance *instance)
{
    struct rtfit_error *error = &instance->failure;
    void *image = malloc(instance->info->image_bytes);
    bool ok = (image || FAIL_NO_MEMORY(error)) && allocate(instance, error) &&
              bind_and_load(instance, image, error) && pair_constants(instance, error);

    free(image);
    if (!ok)
        unload(instance);
}

bool instance_take(struct code *code, const struct rtfit_rewrite_info *info,
                   struct context *context, struct instance **instance, struct rtfit_error *error)
{
    struct instance *found = NULL;
    size_t copies = 0;

    for (struct instance *each = instances; each; each = each->next) {
        if (each->info != info || each->context != context)
            continue;
        copies++;
        if (!each->busy)
            found = each;
    }
    if (!found && copies == MOST_COPIES)
        return FAIL(error, "its graph has more than %d nodes from one module", MOST_COPIES);
    if (!found) {
        found = malloc(sizeof(*found));
        if (!found)
            return FAIL_NO_MEMORY(error);
        *found = (struct instance){code, context, info, .next = instances};
        instances = found;
        load(found);
    }
    if (!found->module)
        return FAIL(error, "%s", found->failure.message);
    found->busy = true;
    *instance = found;
    return true;
}

bool instance_copy_constants(const struct instance *instance, CUstream stream,
                             struct rtfit_error *error)
{
    for (size_t i = 0; i < instance->constants.count; i++) {
        const struct constant_copy *copy = &instance->constants.items[i];

        if (!DRIVER_OK(error, cuMemcpyDtoDAsync_v2, copy->to, copy->from, copy->bytes, stream))
            return false;
    }
    return true;
}

static void forget(const struct source *source, CUcontext context)
{
    for (struct instance **link = &instances; *link;) {
        struct instance *instance = *link;

        if (instance->code->source != source && instance->context->handle != context) {
            link = &instance->next;
            continue;
        }
        *link = instance->next;
        free(instance->constants.items);
        free(instance);
    }
}

void instances_unload(const struct source *source)
{
    CUcontext popped;

    for (struct instance *each = instances; each; each = each->next) {
        if (each->code->source == source &&
            DRIVER(cuCtxPushCurrent_v2, each->context->handle) == CUDA_SUCCESS) {
            unload(each);
            DRIVER(cuCtxPopCurrent_v2, &popped);
        }
    }
    forget(source, NULL);
}

void instances_forget_context(CUcontext context)
{
    forget(NULL, context);
}
