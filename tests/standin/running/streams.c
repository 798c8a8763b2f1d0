/* Streams, their capture, and events. */
#include <stdlib.h>
#include <time.h>

#include "running.h"

struct cuda_stream {
    CUcontext context;
    _Atomic uint64_t last_ticket;
    CUgraph capture;
};

struct cuda_event {
    uint64_t ticket;
    struct timespec time;
};

static struct cuda_stream default_stream;

static CUstream resolved(CUstream stream)
{
    return (uintptr_t)stream <= CU_STREAM_PER_THREAD ? &default_stream : stream;
}

CUgraph stream_capture(CUstream stream)
{
    return resolved(stream)->capture;
}

CUresult stream_submit(CUstream stream, const struct work *work)
{
    stream = resolved(stream);
    if (!work->context || (stream->context && stream->context != work->context)) {
        free(work->data);
        return refuse(CUDA_ERROR_INVALID_CONTEXT, "work and its stream need the same context");
    }
    if (stream->capture)
        graph_append(stream->capture, work, NULL);
    else
        stream->last_ticket = worker_submit(work);
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    (void)flags;
    if (!current_context())
        return CUDA_ERROR_INVALID_CONTEXT;
    *stream = must_allocate(sizeof(**stream));
    (*stream)->context = current_context();
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy_v2(CUstream stream)
{
    free(stream);
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream)
{
    if (stream_capture(stream))
        return refuse(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "a capturing stream is waited for");
    return resolved(stream) == stream ? worker_wait(stream->last_ticket) : cuCtxSynchronize();
}

CUresult cuStreamQuery(CUstream stream)
{
    return worker_reached(resolved(stream)->last_ticket) ? worker_wait(0) : CUDA_ERROR_NOT_READY;
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context)
{
    *context = resolved(stream) == stream ? stream->context : current_context();
    return *context ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

/* What was queued before the event is already ahead of anything that the stream will be given. */
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
{
    stream = resolved(stream);
    if (stream->last_ticket < event->ticket)
        stream->last_ticket = event->ticket;
    return flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture_v2(CUstream stream, CUstreamCaptureMode mode)
{
    (void)mode;
    if (resolved(stream) != stream || stream->capture)
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    return cuGraphCreate(&stream->capture, 0);
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph)
{
    *graph = stream_capture(stream);
    resolved(stream)->capture = NULL;
    return *graph ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status)
{
    *status =
        stream_capture(stream) ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *data)
{
    return stream_submit(stream, &(struct work){.type = CU_GRAPH_NODE_TYPE_HOST,
                                                .context = current_context(),
                                                .function = function,
                                                .argument = data});
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    (void)flags;
    *event = must_allocate(sizeof(**event));
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy_v2(CUevent event)
{
    worker_wait(event->ticket);
    free(event);
    return CUDA_SUCCESS;
}

static void stamp(void *event)
{
    clock_gettime(CLOCK_MONOTONIC, &((CUevent)event)->time);
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    if (stream_capture(stream))
        return refuse(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "events are not captured");
    CUresult result = cuLaunchHostFunc(stream, stamp, event);

    event->ticket = resolved(stream)->last_ticket;
    return result;
}

CUresult cuEventQuery(CUevent event)
{
    return worker_reached(event->ticket) ? worker_wait(0) : CUDA_ERROR_NOT_READY;
}

CUresult cuEventSynchronize(CUevent event)
{
    return worker_wait(event->ticket);
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end)
{
    if (!start->ticket || !end->ticket)
        return CUDA_ERROR_INVALID_HANDLE;
    if (!worker_reached(start->ticket) || !worker_reached(end->ticket))
        return CUDA_ERROR_NOT_READY;
    *milliseconds = (float)((double)(end->time.tv_sec - start->time.tv_sec) * 1e3 +
                            (double)(end->time.tv_nsec - start->time.tv_nsec) / 1e6);
    return CUDA_SUCCESS;
}
