/*
 * The traffic of OpenCL's other commands. Host and device share one DRAM, so whatever moves is both
 * read and written. A map counts as a copy, and so does the unmap of one that could be written.
 */
#include "inject/hooks/hook.h"
#include "inject/hooks/opencl_command.h"
#include "inject/hooks/opencl_objects.h"

/* Sizes that the driver will refuse must not overflow a sum. */
#define MOST_BYTES (UINT64_C(1) << 48)

static struct opencl_traffic moved(uint64_t bytes)
{
    bytes = min_u64(bytes, MOST_BYTES);
    return (struct opencl_traffic){bytes, bytes, bytes};
}

static struct opencl_traffic filled(uint64_t bytes)
{
    bytes = min_u64(bytes, MOST_BYTES);
    return (struct opencl_traffic){bytes, 0, bytes};
}

static uint64_t volume(const size_t *region)
{
    return region ? total_bytes(total_bytes(region[0], region[1]), region[2]) : 0;
}

static uint64_t image_bytes(cl_mem image, const size_t *region)
{
    __typeof__(clGetImageInfo) *get_info = IMPORT(clGetImageInfo);
    /* Four floats, the largest there is. */
    size_t pixel_bytes = 16;

    if (get_info)
        get_info(image, CL_IMAGE_ELEMENT_SIZE, sizeof(pixel_bytes), &pixel_bytes, NULL);
    return total_bytes(volume(region), pixel_bytes);
}

static uint64_t objects_bytes(cl_uint count, const cl_mem *objects)
{
    uint64_t bytes = 0;

    for (cl_uint i = 0; objects && i < count; i++)
        bytes += opencl_memory_info(objects[i], CL_MEM_SIZE);
    return bytes;
}

static uint64_t ranges_bytes(cl_uint count, const void **addresses, const size_t *sizes)
{
    uint64_t bytes = 0;

    for (cl_uint i = 0; addresses && i < count; i++)
        bytes += sizes && sizes[i] ? sizes[i] : opencl_svm_bytes(addresses[i]);
    return bytes;
}

static struct opencl_traffic mapped(cl_ulong flags, uint64_t bytes)
{
    return moved(flags & CL_MAP_WRITE_INVALIDATE_REGION ? 0 : bytes);
}

/* One address may be mapped several times, so it keeps the largest until its first unmap. */
static void *note_mapping(void *address, cl_ulong flags, uint64_t bytes)
{
    if (address && flags != CL_MAP_READ)
        opencl_remember(
            address, OPENCL_MAPPING,
            max_u64(min_u64(bytes, MOST_BYTES), opencl_recall(address, OPENCL_MAPPING)));
    return address;
}

static struct opencl_traffic svm_mapped(void *address, cl_ulong flags, uint64_t bytes)
{
    note_mapping(address, flags, bytes);
    return mapped(flags, bytes);
}

static struct opencl_traffic unmapped(void *address)
{
    uint64_t bytes = opencl_recall(address, OPENCL_MAPPING);

    opencl_remember(address, OPENCL_MAPPING, 0);
    return moved(bytes);
}

static void *end_map(struct opencl_command *command, void *address, cl_ulong flags, uint64_t bytes)
{
    opencl_command_end(command, address ? CL_SUCCESS : CL_INVALID_OPERATION);
    return command->watched ? note_mapping(address, flags, bytes) : address;
}

static void *watch_map(__typeof__(clEnqueueMapBuffer) *real, cl_command_queue queue, cl_mem buffer,
                       cl_uint blocking, cl_ulong flags, size_t offset, size_t bytes, OPENCL_EVENTS,
                       cl_int *status)
{
    struct opencl_command command = {"(map)", queue, wait_count, waits, event};

    if (opencl_commands_watched())
        opencl_command_begin(&command, mapped(flags, bytes));
    void *address = real(queue, buffer, blocking, flags, offset, bytes, command.wait_count,
                         command.waits, command.event, status);

    return end_map(&command, address, flags, bytes);
}
INTERCEPT(API_OPENCL, void *, NULL, clEnqueueMapBuffer, watch_map,
          (cl_command_queue queue, cl_mem buffer, cl_uint blocking, cl_ulong flags, size_t offset,
           size_t bytes, OPENCL_EVENTS, cl_int *status),
          (queue, buffer, blocking, flags, offset, bytes, wait_count, waits, event, status));

static void *watch_image_map(__typeof__(clEnqueueMapImage) *real, cl_command_queue queue,
                             cl_mem image, cl_uint blocking, cl_ulong flags, const size_t *origin,
                             const size_t *region, size_t *row, size_t *slice, OPENCL_EVENTS,
                             cl_int *status)
{
    struct opencl_command command = {"(map)", queue, wait_count, waits, event};
    uint64_t bytes = 0;

    if (opencl_commands_watched()) {
        bytes = image_bytes(image, region);
        opencl_command_begin(&command, mapped(flags, bytes));
    }
    void *address = real(queue, image, blocking, flags, origin, region, row, slice,
                         command.wait_count, command.waits, command.event, status);

    return end_map(&command, address, flags, bytes);
}
INTERCEPT(API_OPENCL, void *, NULL, clEnqueueMapImage, watch_image_map,
          (cl_command_queue queue, cl_mem image, cl_uint blocking, cl_ulong flags,
           const size_t *origin, const size_t *region, size_t *row, size_t *slice, OPENCL_EVENTS,
           cl_int *status),
          (queue, image, blocking, flags, origin, region, row, slice, wait_count, waits, event,
           status));

INTERCEPT_COMMAND(clEnqueueUnmapMemObject, "(unmap)", unmapped(address),
                  (cl_mem memory, void *address), (memory, address));
INTERCEPT_COMMAND(clEnqueueMigrateMemObjects, "(migrate)", moved(objects_bytes(count, objects)),
                  (cl_uint count, const cl_mem *objects, cl_ulong flags), (count, objects, flags));

INTERCEPT_COMMAND(clEnqueueReadBuffer, "(read)", moved(bytes),
                  (cl_mem buffer, cl_uint blocking, size_t offset, size_t bytes, void *host),
                  (buffer, blocking, offset, bytes, host));
INTERCEPT_COMMAND(clEnqueueWriteBuffer, "(write)", moved(bytes),
                  (cl_mem buffer, cl_uint blocking, size_t offset, size_t bytes, const void *host),
                  (buffer, blocking, offset, bytes, host));
INTERCEPT_COMMAND(clEnqueueCopyBuffer, "(copy)", moved(bytes),
                  (cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t bytes),
                  (from, to, from_offset, to_offset, bytes));
INTERCEPT_COMMAND(clEnqueueFillBuffer, "(fill)", filled(bytes),
                  (cl_mem buffer, const void *pattern, size_t pattern_bytes, size_t offset,
                   size_t bytes),
                  (buffer, pattern, pattern_bytes, offset, bytes));
INTERCEPT_COMMAND(clEnqueueReadBufferRect, "(read)", moved(volume(region)),
                  (cl_mem buffer, cl_uint blocking, const size_t *origin, const size_t *host_origin,
                   const size_t *region, size_t row, size_t slice, size_t host_row,
                   size_t host_slice, void *host),
                  (buffer, blocking, origin, host_origin, region, row, slice, host_row, host_slice,
                   host));
INTERCEPT_COMMAND(clEnqueueWriteBufferRect, "(write)", moved(volume(region)),
                  (cl_mem buffer, cl_uint blocking, const size_t *origin, const size_t *host_origin,
                   const size_t *region, size_t row, size_t slice, size_t host_row,
                   size_t host_slice, const void *host),
                  (buffer, blocking, origin, host_origin, region, row, slice, host_row, host_slice,
                   host));
INTERCEPT_COMMAND(clEnqueueCopyBufferRect, "(copy)", moved(volume(region)),
                  (cl_mem from, cl_mem to, const size_t *from_origin, const size_t *to_origin,
                   const size_t *region, size_t from_row, size_t from_slice, size_t to_row,
                   size_t to_slice),
                  (from, to, from_origin, to_origin, region, from_row, from_slice, to_row,
                   to_slice));

INTERCEPT_COMMAND(clEnqueueReadImage, "(read)", moved(image_bytes(image, region)),
                  (cl_mem image, cl_uint blocking, const size_t *origin, const size_t *region,
                   size_t row, size_t slice, void *host),
                  (image, blocking, origin, region, row, slice, host));
INTERCEPT_COMMAND(clEnqueueWriteImage, "(write)", moved(image_bytes(image, region)),
                  (cl_mem image, cl_uint blocking, const size_t *origin, const size_t *region,
                   size_t row, size_t slice, const void *host),
                  (image, blocking, origin, region, row, slice, host));
INTERCEPT_COMMAND(clEnqueueFillImage, "(fill)", filled(image_bytes(image, region)),
                  (cl_mem image, const void *colour, const size_t *origin, const size_t *region),
                  (image, colour, origin, region));
INTERCEPT_COMMAND(clEnqueueCopyImage, "(copy)", moved(image_bytes(from, region)),
                  (cl_mem from, cl_mem to, const size_t *from_origin, const size_t *to_origin,
                   const size_t *region),
                  (from, to, from_origin, to_origin, region));
INTERCEPT_COMMAND(clEnqueueCopyImageToBuffer, "(copy)", moved(image_bytes(from, region)),
                  (cl_mem from, cl_mem to, const size_t *origin, const size_t *region,
                   size_t offset),
                  (from, to, origin, region, offset));
INTERCEPT_COMMAND(clEnqueueCopyBufferToImage, "(copy)", moved(image_bytes(to, region)),
                  (cl_mem from, cl_mem to, size_t offset, const size_t *origin,
                   const size_t *region),
                  (from, to, offset, origin, region));

INTERCEPT_COMMAND(clEnqueueSVMMemcpy, "(copy)", moved(bytes),
                  (cl_uint blocking, void *to, const void *from, size_t bytes),
                  (blocking, to, from, bytes));
INTERCEPT_COMMAND(clEnqueueSVMMemFill, "(fill)", filled(bytes),
                  (void *address, const void *pattern, size_t pattern_bytes, size_t bytes),
                  (address, pattern, pattern_bytes, bytes));
INTERCEPT_COMMAND(clEnqueueSVMMap, "(map)", svm_mapped(address, flags, bytes),
                  (cl_uint blocking, cl_ulong flags, void *address, size_t bytes),
                  (blocking, flags, address, bytes));
INTERCEPT_COMMAND(clEnqueueSVMUnmap, "(unmap)", unmapped(address), (void *address), (address));
INTERCEPT_COMMAND(clEnqueueSVMMigrateMem, "(migrate)", moved(ranges_bytes(count, addresses, sizes)),
                  (cl_uint count, const void **addresses, const size_t *sizes, cl_ulong flags),
                  (count, addresses, sizes, flags));
