/* The functions of target/api/opencl.h that give a device its commands, and time them. */
#ifndef TARGET_API_OPENCL_COMMAND_CALLS_H
#define TARGET_API_OPENCL_COMMAND_CALLS_H

/* How nearly every command ends. */
#define OPENCL_EVENTS cl_uint wait_count, const cl_event *waits, cl_event *event

typedef void opencl_event_callback(cl_event event, cl_int status, void *data);
typedef void opencl_native_kernel(void *arguments);

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_ulong *properties, cl_int *status);
cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_uint key, size_t capacity, void *value,
                             size_t *size);
cl_int clFlush(cl_command_queue queue);
cl_int clEnqueueBarrier(cl_command_queue queue);
cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, OPENCL_EVENTS);
cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, OPENCL_EVENTS);

cl_event clCreateUserEvent(cl_context context, cl_int *status);
cl_int clSetUserEventStatus(cl_event event, cl_int status);
cl_int clSetEventCallback(cl_event event, cl_int stage, opencl_event_callback *callback,
                          void *data);
cl_int clGetEventProfilingInfo(cl_event event, cl_uint key, size_t capacity, void *value,
                               size_t *size);
cl_int clRetainEvent(cl_event event);
cl_int clReleaseEvent(cl_event event);

cl_mem clCreateSubBuffer(cl_mem buffer, cl_ulong flags, cl_uint type, const void *region,
                         cl_int *status);
cl_int clGetImageInfo(cl_mem image, cl_uint key, size_t capacity, void *value, size_t *size);

cl_int clGetKernelInfo(cl_kernel kernel, cl_uint key, size_t capacity, void *value, size_t *size);
cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_uint key, size_t capacity,
                          void *value, size_t *size);
cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value);
cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void *address);
cl_int clSetKernelExecInfo(cl_kernel kernel, cl_uint key, size_t size, const void *value);
cl_kernel clCloneKernel(cl_kernel kernel, cl_int *status);
cl_int clReleaseKernel(cl_kernel kernel);

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offsets, const size_t *items, const size_t *group,
                              OPENCL_EVENTS);
cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, OPENCL_EVENTS);
cl_int clEnqueueNativeKernel(cl_command_queue queue, opencl_native_kernel *function, void *data,
                             size_t size, cl_uint count, const cl_mem *objects, const void **places,
                             OPENCL_EVENTS);

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_uint blocking, size_t offset,
                           size_t bytes, void *host, OPENCL_EVENTS);
cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_uint blocking, size_t offset,
                            size_t bytes, const void *host, OPENCL_EVENTS);
cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t bytes, OPENCL_EVENTS);
cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_uint blocking,
                               const size_t *origin, const size_t *host_origin,
                               const size_t *region, size_t row, size_t slice, size_t host_row,
                               size_t host_slice, void *host, OPENCL_EVENTS);
cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_uint blocking,
                                const size_t *origin, const size_t *host_origin,
                                const size_t *region, size_t row, size_t slice, size_t host_row,
                                size_t host_slice, const void *host, OPENCL_EVENTS);
cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to,
                               const size_t *from_origin, const size_t *to_origin,
                               const size_t *region, size_t from_row, size_t from_slice,
                               size_t to_row, size_t to_slice, OPENCL_EVENTS);
cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                                  cl_ulong flags, OPENCL_EVENTS);

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_uint blocking,
                          const size_t *origin, const size_t *region, size_t row, size_t slice,
                          void *host, OPENCL_EVENTS);
cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_uint blocking,
                           const size_t *origin, const size_t *region, size_t row, size_t slice,
                           const void *host, OPENCL_EVENTS);
cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void *colour,
                          const size_t *origin, const size_t *region, OPENCL_EVENTS);
cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                          const size_t *to_origin, const size_t *region, OPENCL_EVENTS);
cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem from, cl_mem to,
                                  const size_t *origin, const size_t *region, size_t offset,
                                  OPENCL_EVENTS);
cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem from, cl_mem to, size_t offset,
                                  const size_t *origin, const size_t *region, OPENCL_EVENTS);
void *clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_uint blocking, cl_ulong flags,
                        const size_t *origin, const size_t *region, size_t *row, size_t *slice,
                        OPENCL_EVENTS, cl_int *status);

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_uint blocking, void *to, const void *from,
                          size_t bytes, OPENCL_EVENTS);
cl_int clEnqueueSVMMemFill(cl_command_queue queue, void *address, const void *pattern,
                           size_t pattern_bytes, size_t bytes, OPENCL_EVENTS);
cl_int clEnqueueSVMMap(cl_command_queue queue, cl_uint blocking, cl_ulong flags, void *address,
                       size_t bytes, OPENCL_EVENTS);
cl_int clEnqueueSVMUnmap(cl_command_queue queue, void *address, OPENCL_EVENTS);
cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void **addresses,
                              const size_t *sizes, cl_ulong flags, OPENCL_EVENTS);

#endif
