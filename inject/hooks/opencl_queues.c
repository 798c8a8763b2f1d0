/* Queues: they time their commands for a recording, and show their barriers to a gate. */
#include "inject/hooks/gate_client.h"
#include "inject/hooks/hook.h"
#include "inject/hooks/opencl_command.h"

static cl_command_queue time_queue(__typeof__(clCreateCommandQueue) *real, cl_context context,
                                   cl_device_id device, cl_ulong properties, cl_int *status)
{
    return real(context, device,
                properties | (opencl_commands_timed() ? CL_QUEUE_PROFILING_ENABLE : 0), status);
}
INTERCEPT(API_OPENCL, cl_command_queue, NULL, clCreateCommandQueue, time_queue,
          (cl_context context, cl_device_id device, cl_ulong properties, cl_int *status),
          (context, device, properties, status));

static cl_command_queue time_queue_with(__typeof__(clCreateCommandQueueWithProperties) *real,
                                        cl_context context, cl_device_id device,
                                        const cl_ulong *properties, cl_int *status)
{
    cl_ulong timed[64] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE};
    size_t count = 2;

    if (!opencl_commands_timed())
        return real(context, device, properties, status);
    for (const cl_ulong *pair = properties; pair && pair[0]; pair += 2) {
        if (count + 2 >= sizeof(timed) / sizeof(timed[0]))
            return real(context, device, properties, status);
        if (pair[0] == CL_QUEUE_PROPERTIES) {
            timed[1] |= pair[1];
        } else {
            timed[count++] = pair[0];
            timed[count++] = pair[1];
        }
    }
    return real(context, device, timed, status);
}
INTERCEPT(API_OPENCL, cl_command_queue, NULL, clCreateCommandQueueWithProperties, time_queue_with,
          (cl_context context, cl_device_id device, const cl_ulong *properties, cl_int *status),
          (context, device, properties, status));

static bool needs_barriers(cl_command_queue queue)
{
    return opencl_commands_watched() && gate_is_wanted("opencl") &&
           !opencl_queue_is_in_order(queue);
}

static cl_int note_barrier(__typeof__(clEnqueueBarrierWithWaitList) *real, cl_command_queue queue,
                           OPENCL_EVENTS)
{
    __typeof__(clReleaseEvent) *release = IMPORT(clReleaseEvent);
    cl_event own;

    if (!release || !needs_barriers(queue))
        return real(queue, wait_count, waits, event);
    cl_int status = real(queue, wait_count, waits, event ? event : &own);

    if (status == CL_SUCCESS)
        opencl_gate_note_barrier(queue, event ? *event : own);
    if (status == CL_SUCCESS && !event)
        release(own);
    return status;
}
INTERCEPT(API_OPENCL, cl_int, CL_INVALID_OPERATION, clEnqueueBarrierWithWaitList, note_barrier,
          (cl_command_queue queue, OPENCL_EVENTS), (queue, wait_count, waits, event));

static cl_int note_old_barrier(__typeof__(clEnqueueBarrier) *real, cl_command_queue queue)
{
    __typeof__(clEnqueueBarrierWithWaitList) *newer = IMPORT(clEnqueueBarrierWithWaitList);

    return newer && needs_barriers(queue) ? note_barrier(newer, queue, 0, NULL, NULL) : real(queue);
}
INTERCEPT(API_OPENCL, cl_int, CL_INVALID_OPERATION, clEnqueueBarrier, note_old_barrier,
          (cl_command_queue queue), (queue));
