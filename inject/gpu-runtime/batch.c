#include "inject/gpu-runtime/batch.h"

#include <stdlib.h>
#include <string.h>

#include <rtfit/gpu_sender.h>

#include "base/number.h"
#include "inject/gpu-runtime/runtime.h"
#include "inject/gpu-runtime/senders.h"

#define WARP_THREADS 32

static CUdeviceptr counters_of(const struct launch *launch, const struct rtfit_launch_code *part)
{
    return launch->instance->counters + part->first_counter * sizeof(uint64_t);
}

static void fill_senders(const struct instance *instance, const struct rtfit_launch_code *part)
{
    const struct channel *channel = &instance->context->channel;

    for (const struct rtfit_probe *probe = part->probes; probe < part->probes + part->probe_count;
         probe++) {
        struct rtfit_sender sender = {
            (void *)channel->control, (void *)channel->ring_address, channel->capacity,
            instance->first_probe_number + (uint32_t)(probe - instance->info->probes)};
        size_t at = sender_counter(probe) - part->first_counter;

        if (probe_is_sender(probe) && at + sizeof(sender) / sizeof(uint64_t) <= part->counter_count)
            memcpy((uint64_t *)part->counters + at, &sender, sizeof(sender));
    }
}

static bool arm(const struct launch *launch, CUstream stream, struct rtfit_error *error)
{
    struct rtfit_device_control *control = launch->instance->host_control;

    *control = (struct rtfit_device_control){
        .launch_value = launch->seen.value,
        .patience = (uint32_t)min_u64(runtime.settings.choices.patience, INT32_MAX)};
    for (size_t i = 0; i < launch->seen.code_count; i++) {
        const struct rtfit_launch_code *part = &launch->parts[i];

        memset((void *)part->counters, 0, part->counter_count * sizeof(uint64_t));
        fill_senders(launch->instance, part);
        if (part->counter_count > 0 &&
            !DRIVER_OK(error, cuMemcpyHtoDAsync_v2, counters_of(launch, part), part->counters,
                       part->counter_count * sizeof(uint64_t), stream))
            return false;
    }
    return instance_copy_constants(launch->instance, stream, error) &&
           DRIVER_OK(error, cuMemcpyHtoDAsync_v2, launch->instance->control, control,
                     sizeof(*control), stream);
}

static bool copy_counters(const struct launch *launch, CUstream stream, struct rtfit_error *error)
{
    for (size_t i = 0; i < launch->seen.code_count; i++) {
        const struct rtfit_launch_code *part = &launch->parts[i];

        if (part->counter_count > 0 &&
            !DRIVER_OK(error, cuMemcpyDtoHAsync_v2, (void *)part->counters,
                       counters_of(launch, part), part->counter_count * sizeof(uint64_t), stream))
            return false;
    }
    return true;
}

static uint32_t warp_of(const struct rtfit_record *record, const uint32_t block[3])
{
    uint32_t x = record->thread & 0xffff;
    uint32_t y = record->thread >> 16 & 0x3ff;
    uint32_t z = record->thread >> 26;

    return (x + block[0] * (y + block[1] * z)) / WARP_THREADS;
}

/* False where the record is not this launch's. */
static bool offer_record(const struct launch *launch, const struct rtfit_record *record)
{
    const struct instance *instance = launch->instance;
    uint32_t index = (record->probe_and_words >> 8) - instance->first_probe_number;

    if (!instance->sends_records || index >= instance->info->probe_count)
        return false;
    struct rtfit_trace trace = {
        .probe = &instance->info->probes[index],
        .record = record,
        .warp = warp_of(record, launch->seen.block),
        .values = (const uint32_t *)(record + 1),
        .words = record->probe_and_words & 0xff,
    };

    for (size_t i = 0; i < launch->seen.code_count; i++) {
        const struct rtfit_flow_info *flow = rtfit_flow_info(launch->parts[i].flow);

        if (flow->function->index != trace.probe->function)
            continue;
        trace.code = &launch->parts[i];
        trace.instruction =
            &flow->instructions[trace.probe->site.offset / RTFIT_SASS_INSTRUCTION_BYTES];
        if (runtime.file.tool.trace)
            runtime.file.tool.trace(&launch->seen, &trace);
        return true;
    }
    return false;
}

static void deliver(const struct rtfit_record *record, void *user)
{
    struct batch *batch = user;

    for (size_t i = 0; i < batch->count; i++) {
        if (batch->launches[i].instance && offer_record(&batch->launches[i], record))
            return;
    }
    batch->stray_records++;
}

struct batch *batch_make(size_t count, CUstream stream)
{
    struct batch *batch = calloc(1, sizeof(*batch) + count * sizeof(struct launch));

    if (batch) {
        batch->stream = stream;
        batch->count = count;
    }
    return batch;
}

/* The launches that send records share one control block, and each sets it alike. */
bool batch_arm(struct batch *batch, struct rtfit_error *error)
{
    batch->channel = NULL;
    for (struct launch *each = batch->launches; each < batch->launches + batch->count; each++) {
        if (!each->instance)
            continue;
        batch->context = each->context;
        if (each->instance->sends_records) {
            batch->channel = &each->context->channel;
            batch->control = each->instance->host_control;
        }
        if (!arm(each, batch->stream, error))
            return FAIL_AT(error, "its counters could not be set");
    }
    if (batch->channel)
        channel_start(batch->channel, deliver, batch);
    return true;
}

bool batch_queue_results(struct batch *batch, struct rtfit_error *error)
{
    for (size_t i = 0; i < batch->count; i++) {
        if (!copy_counters(&batch->launches[i], batch->stream, error))
            return false;
    }
    return !batch->channel ||
           DRIVER_OK(error, cuMemcpyDtoHAsync_v2, (void *)batch->control, batch->channel->control,
                     sizeof(*batch->control), batch->stream);
}

/* Nobody knows whose the lost records were, so each launch that sends any is given them all. */
void batch_take_results(struct batch *batch)
{
    if (!batch->channel)
        return;
    channel_stop(batch->channel, batch->control);
    for (struct launch *each = batch->launches; each < batch->launches + batch->count; each++) {
        if (each->instance && each->instance->sends_records)
            each->seen.lost_records = batch->control->lost_records + batch->stray_records;
    }
}

void batch_end(struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        launch_end(&batch->launches[i]);
    free(batch);
}

CUresult batch_run_original(struct batch *batch, const struct call *call)
{
    CUresult result = call_pass_on(call);

    for (size_t i = 0; i < batch->count; i++)
        launch_note_result(&batch->launches[i], call, result);
    batch_end(batch);
    return result;
}

void batch_refuse(struct batch *batch, const char *reason)
{
    for (size_t i = 0; i < batch->count; i++)
        launch_refuse(&batch->launches[i], reason);
}

CUstreamCaptureMode capture_mode_relax(void)
{
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;

    DRIVER(cuThreadExchangeStreamCaptureMode, &mode);
    return mode;
}

void capture_mode_restore(CUstreamCaptureMode mode)
{
    DRIVER(cuThreadExchangeStreamCaptureMode, &mode);
}

bool stream_is_capturing(CUstream stream)
{
    CUstreamCaptureStatus status = 0;

    return DRIVER(cuStreamIsCapturing, stream, &status) == CUDA_SUCCESS && status != 0;
}
