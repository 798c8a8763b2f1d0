/* The functions of target/api/opencl.h, apart so that they can be compiled beside Khronos's. */
#ifndef TARGET_API_OPENCL_CALLS_H
#define TARGET_API_OPENCL_CALLS_H

typedef void opencl_error_callback(const char *text, const void *detail, size_t size, void *data);
typedef void opencl_destructor(cl_mem memory, void *data);
typedef void opencl_svm_freer(cl_command_queue queue, cl_uint count, void **addresses, void *data);

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id *platforms, cl_uint *count);
cl_int clGetPlatformInfo(cl_platform_id platform, cl_uint key, size_t capacity, void *value,
                         size_t *size);
cl_int clGetDeviceIDs(cl_platform_id platform, cl_ulong type, cl_uint capacity,
                      cl_device_id *devices, cl_uint *count);
cl_int clGetDeviceInfo(cl_device_id device, cl_uint key, size_t capacity, void *value,
                       size_t *size);
void *clGetExtensionFunctionAddress(const char *name);
void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name);

cl_context clCreateContext(const intptr_t *properties, cl_uint count, const cl_device_id *devices,
                           opencl_error_callback *callback, void *data, cl_int *status);
cl_int clGetContextInfo(cl_context context, cl_uint key, size_t capacity, void *value,
                        size_t *size);
cl_int clReleaseContext(cl_context context);
cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_ulong properties,
                                      cl_int *status);
cl_int clReleaseCommandQueue(cl_command_queue queue);
cl_int clFinish(cl_command_queue queue);

cl_mem clCreateBuffer(cl_context context, cl_ulong flags, size_t bytes, void *host, cl_int *status);
cl_mem clCreateBufferWithProperties(cl_context context, const cl_ulong *properties, cl_ulong flags,
                                    size_t bytes, void *host, cl_int *status);
cl_mem clCreateImage(cl_context context, cl_ulong flags, const cl_image_format *format,
                     const cl_image_desc *shape, void *host, cl_int *status);
cl_mem clCreateImageWithProperties(cl_context context, const cl_ulong *properties, cl_ulong flags,
                                   const cl_image_format *format, const cl_image_desc *shape,
                                   void *host, cl_int *status);
cl_mem clCreateImage2D(cl_context context, cl_ulong flags, const cl_image_format *format,
                       size_t width, size_t height, size_t row_bytes, void *host, cl_int *status);
cl_mem clCreateImage3D(cl_context context, cl_ulong flags, const cl_image_format *format,
                       size_t width, size_t height, size_t depth, size_t row_bytes,
                       size_t slice_bytes, void *host, cl_int *status);
cl_mem clCreatePipe(cl_context context, cl_ulong flags, cl_uint packet_bytes, cl_uint packets,
                    const intptr_t *properties, cl_int *status);
cl_int clGetMemObjectInfo(cl_mem memory, cl_uint key, size_t capacity, void *value, size_t *size);
cl_int clSetMemObjectDestructorCallback(cl_mem memory, opencl_destructor *destructor, void *data);
cl_int clReleaseMemObject(cl_mem memory);

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t pattern_bytes, size_t offset, size_t bytes, cl_uint wait_count,
                           const cl_event *waits, cl_event *event);
void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_uint blocking, cl_ulong flags,
                         size_t offset, size_t bytes, cl_uint wait_count, const cl_event *waits,
                         cl_event *event, cl_int *status);
cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void *address,
                               cl_uint wait_count, const cl_event *waits, cl_event *event);

void *clSVMAlloc(cl_context context, cl_ulong flags, size_t bytes, cl_uint alignment);
void clSVMFree(cl_context context, void *address);
cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void **addresses,
                        opencl_svm_freer *freer, void *data, cl_uint wait_count,
                        const cl_event *waits, cl_event *event);

#endif
