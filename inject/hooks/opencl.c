/*
 * OpenCL buffers, images and pipes. A memory object's end is taken from its destructor
 * callback, which the driver calls once the last reference, sub-buffer and command has let go.
 */
#include "inject/hooks/backing.h"
#include "inject/hooks/hook.h"
#include "inject/hooks/opencl_device.h"
#include "inject/hooks/opencl_objects.h"
#include "inject/hooks/stack.h"

#define INTERCEPT_CREATE(...) INTERCEPT(API_OPENCL, cl_mem, NULL, __VA_ARGS__)

/* A call that makes a memory object. */
struct creation {
    struct call call;
    cl_context context;
    /* The program's, or `own_status` where it passed none. */
    cl_int *status;
    cl_int own_status;
};

static void begin(struct creation *creation, cl_context context, cl_ulong flags,
                  enum memory_kind kind, cl_int *status)
{
    call_begin(&creation->call, API_OPENCL);
    if (flags & CL_MEM_USE_HOST_PTR)
        kind = MEMORY_REGISTERED;
    else if ((flags & CL_MEM_ALLOC_HOST_PTR) && kind == MEMORY_DEVICE)
        kind = MEMORY_PINNED;
    creation->call.record.kind = (uint8_t)kind;
    creation->context = context;
    creation->status = status ? status : &creation->own_status;
    backing_begin();
}

/* It runs before the handle can be given out again, in whichever thread let go last. */
static void on_destroyed(cl_mem memory, void *heap_bytes)
{
    call_expect_release((uintptr_t)heap_bytes);
    emit(&(struct trace_record){.type = TRACE_FREED,
                                .api = API_OPENCL,
                                .address = (uintptr_t)memory,
                                .stack = stack_identify(),
                                .observed_bytes = NOT_RECORDED,
                                .began = UINT64_MAX});
}

static void report_made(struct creation *creation, cl_mem memory)
{
    static _Atomic bool said;
    __typeof__(clSetMemObjectDestructorCallback) *watch = IMPORT(clSetMemObjectDestructorCallback);
    struct trace_record *record = &creation->call.record;

    opencl_describe_device(creation->context, record);
    uintptr_t heap_bytes = record->flags & TRACE_IN_HEAP ? record->bytes : 0;

    call_report(&creation->call, TRACE_MADE, (uintptr_t)memory);
    backing_report(&creation->call);
    if (!watch || watch(memory, on_destroyed, (void *)heap_bytes) != CL_SUCCESS)
        emit_gap(&said, "has an OpenCL driver that does not say when a buffer is freed, so its "
                        "buffers count as never freed");
}

static bool is_refusal(cl_int status)
{
    return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES ||
           status == CL_OUT_OF_HOST_MEMORY || status == CL_INVALID_BUFFER_SIZE;
}

static cl_mem finish(struct creation *creation, cl_mem memory, uint64_t bytes)
{
    struct call *call = &creation->call;

    call->record.bytes = bytes;
    if (call->traced && memory)
        report_made(creation, memory);
    else if (call->traced && bytes > 0 && is_refusal(*creation->status))
        call_report(call, TRACE_REFUSED, 0);
    call_end(call);
    return opencl_note_memory(memory);
}

static bool read_info(cl_mem memory, cl_uint key, void *value, size_t size)
{
    __typeof__(clGetMemObjectInfo) *get_info = IMPORT(clGetMemObjectInfo);

    return get_info && get_info(memory, key, size, value, NULL) == CL_SUCCESS;
}

/* Only the driver knows an image's layout. An image of a buffer has no memory of its own. */
static cl_mem finish_image(struct creation *creation, cl_mem image)
{
    static _Atomic bool said;
    cl_mem parent = NULL;
    size_t bytes = 0;

    if (!creation->call.traced || !image)
        return finish(creation, image, 0);
    if (read_info(image, CL_MEM_ASSOCIATED_MEMOBJECT, &parent, sizeof(void *)) && parent) {
        call_end(&creation->call);
        return opencl_note_memory(image);
    }
    if (!read_info(image, CL_MEM_SIZE, &bytes, sizeof(bytes)) || bytes == 0)
        emit_gap(&said, "made an OpenCL image whose size the driver does not give");
    return finish(creation, image, bytes);
}

static cl_mem trace_buffer(__typeof__(clCreateBuffer) *real, cl_context context, cl_ulong flags,
                           size_t bytes, void *host, cl_int *status)
{
    struct creation creation;

    begin(&creation, context, flags, MEMORY_DEVICE, status);
    call_expect_pages(&creation.call, flags & CL_MEM_COPY_HOST_PTR ? bytes : 0);
    return finish(&creation, real(context, flags, bytes, host, creation.status), bytes);
}
INTERCEPT_CREATE(clCreateBuffer, trace_buffer,
                 (cl_context context, cl_ulong flags, size_t bytes, void *host, cl_int *status),
                 (context, flags, bytes, host, status));

static cl_mem trace_buffer_with(__typeof__(clCreateBufferWithProperties) *real, cl_context context,
                                const cl_ulong *properties, cl_ulong flags, size_t bytes,
                                void *host, cl_int *status)
{
    struct creation creation;

    begin(&creation, context, flags, MEMORY_DEVICE, status);
    call_expect_pages(&creation.call, flags & CL_MEM_COPY_HOST_PTR ? bytes : 0);
    return finish(&creation, real(context, properties, flags, bytes, host, creation.status), bytes);
}
INTERCEPT_CREATE(clCreateBufferWithProperties, trace_buffer_with,
                 (cl_context context, const cl_ulong *properties, cl_ulong flags, size_t bytes,
                  void *host, cl_int *status),
                 (context, properties, flags, bytes, host, status));

static cl_mem trace_pipe(__typeof__(clCreatePipe) *real, cl_context context, cl_ulong flags,
                         cl_uint packet_bytes, cl_uint packets, const intptr_t *properties,
                         cl_int *status)
{
    struct creation creation;

    begin(&creation, context, flags, MEMORY_DEVICE, status);
    cl_mem pipe = real(context, flags, packet_bytes, packets, properties, creation.status);

    return finish(&creation, pipe, (uint64_t)packet_bytes * packets);
}
INTERCEPT_CREATE(clCreatePipe, trace_pipe,
                 (cl_context context, cl_ulong flags, cl_uint packet_bytes, cl_uint packets,
                  const intptr_t *properties, cl_int *status),
                 (context, flags, packet_bytes, packets, properties, status));

static cl_mem trace_image(__typeof__(clCreateImage) *real, cl_context context, cl_ulong flags,
                          const cl_image_format *format, const cl_image_desc *shape, void *host,
                          cl_int *status)
{
    struct creation creation;

    begin(&creation, context, flags, MEMORY_IMAGE, status);
    return finish_image(&creation, real(context, flags, format, shape, host, status));
}
INTERCEPT_CREATE(clCreateImage, trace_image,
                 (cl_context context, cl_ulong flags, const cl_image_format *format,
                  const cl_image_desc *shape, void *host, cl_int *status),
                 (context, flags, format, shape, host, status));

static cl_mem trace_image_with(__typeof__(clCreateImageWithProperties) *real, cl_context context,
                               const cl_ulong *properties, cl_ulong flags,
                               const cl_image_format *format, const cl_image_desc *shape,
                               void *host, cl_int *status)
{
    struct creation creation;

    begin(&creation, context, flags, MEMORY_IMAGE, status);
    return finish_image(&creation, real(context, properties, flags, format, shape, host, status));
}
INTERCEPT_CREATE(clCreateImageWithProperties, trace_image_with,
                 (cl_context context, const cl_ulong *properties, cl_ulong flags,
                  const cl_image_format *format, const cl_image_desc *shape, void *host,
                  cl_int *status),
                 (context, properties, flags, format, shape, host, status));

static cl_mem trace_image_2d(__typeof__(clCreateImage2D) *real, cl_context context, cl_ulong flags,
                             const cl_image_format *format, size_t width, size_t height,
                             size_t row_bytes, void *host, cl_int *status)
{
    struct creation creation;

    begin(&creation, context, flags, MEMORY_IMAGE, status);
    return finish_image(&creation,
                        real(context, flags, format, width, height, row_bytes, host, status));
}
INTERCEPT_CREATE(clCreateImage2D, trace_image_2d,
                 (cl_context context, cl_ulong flags, const cl_image_format *format, size_t width,
                  size_t height, size_t row_bytes, void *host, cl_int *status),
                 (context, flags, format, width, height, row_bytes, host, status));

static cl_mem trace_image_3d(__typeof__(clCreateImage3D) *real, cl_context context, cl_ulong flags,
                             const cl_image_format *format, size_t width, size_t height,
                             size_t depth, size_t row_bytes, size_t slice_bytes, void *host,
                             cl_int *status)
{
    struct creation creation;

    begin(&creation, context, flags, MEMORY_IMAGE, status);
    return finish_image(&creation, real(context, flags, format, width, height, depth, row_bytes,
                                        slice_bytes, host, status));
}
INTERCEPT_CREATE(clCreateImage3D, trace_image_3d,
                 (cl_context context, cl_ulong flags, const cl_image_format *format, size_t width,
                  size_t height, size_t depth, size_t row_bytes, size_t slice_bytes, void *host,
                  cl_int *status),
                 (context, flags, format, width, height, depth, row_bytes, slice_bytes, host,
                  status));
