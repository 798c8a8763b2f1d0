/* OpenCL's shared virtual memory. */
#include "inject/hooks/hook.h"
#include "inject/hooks/opencl_device.h"
#include "inject/hooks/opencl_objects.h"

static void *trace_alloc(__typeof__(clSVMAlloc) *real, cl_context context, cl_ulong flags,
                         size_t bytes, cl_uint alignment)
{
    struct call call;

    call_begin(&call, API_OPENCL);
    void *address = real(context, flags, bytes, alignment);

    call.record.kind = MEMORY_SVM;
    call.record.bytes = bytes;
    call.record.flags = TRACE_ADDRESSABLE;
    if (call.traced && address)
        opencl_describe_device(context, &call.record);
    if (bytes > 0)
        call_report(&call, address ? TRACE_MADE : TRACE_REFUSED, (uintptr_t)address);
    call_end(&call);
    opencl_note_svm(address, bytes);
    return address;
}
INTERCEPT(API_OPENCL, void *, NULL, clSVMAlloc, trace_alloc,
          (cl_context context, cl_ulong flags, size_t bytes, cl_uint alignment),
          (context, flags, bytes, alignment));

static void trace_free(__typeof__(clSVMFree) *real, cl_context context, void *address)
{
    struct call call;

    call_begin(&call, API_OPENCL);
    opencl_note_svm(address, 0);
    real(context, address);
    if (address)
        call_report(&call, TRACE_FREED, (uintptr_t)address);
    call_end(&call);
}
INTERCEPT(API_OPENCL, void, (void)0, clSVMFree, trace_free, (cl_context context, void *address),
          (context, address));

/* With a `freer`, the memory stays until that calls clSVMFree. */
static cl_int trace_enqueued_free(__typeof__(clEnqueueSVMFree) *real, cl_command_queue queue,
                                  cl_uint count, void **addresses, opencl_svm_freer *freer,
                                  void *data, cl_uint wait_count, const cl_event *waits,
                                  cl_event *event)
{
    if (freer)
        return real(queue, count, addresses, freer, data, wait_count, waits, event);
    struct call call;

    call_begin(&call, API_OPENCL);
    cl_int result = real(queue, count, addresses, freer, data, wait_count, waits, event);

    call.record.stream = (uintptr_t)queue;
    for (cl_uint i = 0; result == CL_SUCCESS && i < count; i++) {
        if (addresses[i])
            call_report(&call, TRACE_FREED, (uintptr_t)addresses[i]);
    }
    call_end(&call);
    return result;
}
INTERCEPT(API_OPENCL, cl_int, CL_INVALID_OPERATION, clEnqueueSVMFree, trace_enqueued_free,
          (cl_command_queue queue, cl_uint count, void **addresses, opencl_svm_freer *freer,
           void *data, cl_uint wait_count, const cl_event *waits, cl_event *event),
          (queue, count, addresses, freer, data, wait_count, waits, event));
