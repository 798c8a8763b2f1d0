/*
 * The traffic of an OpenCL kernel: it reads each buffer that it is given once, whole, and writes it
 * once, unless the buffer's flags or the argument's qualifiers rule that out.
 */
#include "inject/hooks/hook.h"
#include "inject/hooks/opencl_command.h"
#include "inject/hooks/opencl_objects.h"
#include "target/accelerator/opencl_log.h"

/* An argument is remembered as its bytes, shifted, and these. */
enum {
    IS_READ = 1 << 0,
    IS_WRITTEN = 1 << 1,
    IS_UNBOUNDED = 1 << 2,
    USE_BITS = 3,
};

static uint64_t argument_info(cl_kernel kernel, cl_uint index, cl_uint key, size_t size)
{
    __typeof__(clGetKernelArgInfo) *get_info = IMPORT(clGetKernelArgInfo);
    uint64_t value = 0;

    return get_info && get_info(kernel, index, key, size, &value, NULL) == CL_SUCCESS ? value : 0;
}

static cl_uint kernel_number(cl_kernel kernel, cl_uint key)
{
    __typeof__(clGetKernelInfo) *get_info = IMPORT(clGetKernelInfo);
    cl_uint value;

    return get_info && get_info(kernel, key, sizeof(value), &value, NULL) == CL_SUCCESS ? value : 0;
}

static uint64_t space_of(cl_kernel kernel, cl_uint index)
{
    return argument_info(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof(cl_uint));
}

static uint64_t declared_use(cl_kernel kernel, cl_uint index)
{
    uint64_t access = argument_info(kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof(cl_uint));
    uint64_t type = argument_info(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof(cl_ulong));

    if (access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY)
        return IS_WRITTEN;
    if (access == CL_KERNEL_ARG_ACCESS_READ_ONLY || type & CL_KERNEL_ARG_TYPE_CONST ||
        space_of(kernel, index) == CL_KERNEL_ARG_ADDRESS_CONSTANT)
        return IS_READ;
    return IS_READ | IS_WRITTEN;
}

static uint64_t memory_argument(cl_mem memory, uint64_t use)
{
    uint64_t flags = opencl_memory_info(memory, CL_MEM_FLAGS);
    uint64_t bytes = opencl_memory_info(memory, CL_MEM_SIZE);
    uint64_t allowed = flags & CL_MEM_READ_ONLY ? IS_READ : IS_READ | IS_WRITTEN;

    if (flags & CL_MEM_WRITE_ONLY)
        allowed = IS_WRITTEN;
    /* A kernel that goes against its buffer's flags usually works all the same. */
    return bytes << USE_BITS | (use & allowed ? use & allowed : use) | (bytes ? 0 : IS_UNBOUNDED);
}

static uint64_t svm_argument(const void *address, uint64_t use)
{
    uint64_t bytes = opencl_svm_bytes(address);

    return address ? bytes << USE_BITS | use | (bytes ? 0 : IS_UNBOUNDED) : 0;
}

static bool is_memory(cl_kernel kernel, cl_uint index, cl_mem value)
{
    uint64_t space = space_of(kernel, index);

    return space == CL_KERNEL_ARG_ADDRESS_GLOBAL || space == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
           opencl_recall(value, OPENCL_MEMORY);
}

static cl_int note_argument(__typeof__(clSetKernelArg) *real, cl_kernel kernel, cl_uint index,
                            size_t size, const void *value)
{
    cl_int status = real(kernel, index, size, value);
    cl_mem memory = NULL;

    if (status != CL_SUCCESS || !opencl_commands_watched())
        return status;
    if (value && size == sizeof(void *))
        memcpy(&memory, value, size);
    opencl_remember(kernel, index,
                    memory && is_memory(kernel, index, memory)
                        ? memory_argument(memory, declared_use(kernel, index))
                        : 0);
    return status;
}
INTERCEPT(API_OPENCL, cl_int, CL_INVALID_OPERATION, clSetKernelArg, note_argument,
          (cl_kernel kernel, cl_uint index, size_t size, const void *value),
          (kernel, index, size, value));

static cl_int note_pointer(__typeof__(clSetKernelArgSVMPointer) *real, cl_kernel kernel,
                           cl_uint index, const void *address)
{
    cl_int status = real(kernel, index, address);

    if (status == CL_SUCCESS && opencl_commands_watched())
        opencl_remember(kernel, index, svm_argument(address, declared_use(kernel, index)));
    return status;
}
INTERCEPT(API_OPENCL, cl_int, CL_INVALID_OPERATION, clSetKernelArgSVMPointer, note_pointer,
          (cl_kernel kernel, cl_uint index, const void *address), (kernel, index, address));

static cl_int note_indirect(__typeof__(clSetKernelExecInfo) *real, cl_kernel kernel, cl_uint key,
                            size_t size, const void *value)
{
    cl_int status = real(kernel, key, size, value);
    uint64_t all = IS_READ | IS_WRITTEN;

    if (status != CL_SUCCESS || key != CL_KERNEL_EXEC_INFO_SVM_PTRS || !opencl_commands_watched())
        return status;
    for (size_t i = 0; value && i < size / sizeof(void *); i++) {
        uint64_t one = svm_argument(((const void *const *)value)[i], 0);

        all = (all + (one >> USE_BITS << USE_BITS)) | (one & IS_UNBOUNDED);
    }
    opencl_remember(kernel, OPENCL_INDIRECT, all);
    return status;
}
INTERCEPT(API_OPENCL, cl_int, CL_INVALID_OPERATION, clSetKernelExecInfo, note_indirect,
          (cl_kernel kernel, cl_uint key, size_t size, const void *value),
          (kernel, key, size, value));

/* With no `from`, they are forgotten. */
static void copy_arguments(cl_kernel from, cl_kernel to)
{
    for (cl_uint i = kernel_number(to, CL_KERNEL_NUM_ARGS); i-- > 0;)
        opencl_remember(to, i, opencl_recall(from, i));
    opencl_remember(to, OPENCL_INDIRECT, opencl_recall(from, OPENCL_INDIRECT));
}

static cl_kernel note_clone(__typeof__(clCloneKernel) *real, cl_kernel kernel, cl_int *status)
{
    cl_kernel clone = real(kernel, status);

    if (clone && opencl_commands_watched())
        copy_arguments(kernel, clone);
    return clone;
}
INTERCEPT(API_OPENCL, cl_kernel, NULL, clCloneKernel, note_clone,
          (cl_kernel kernel, cl_int *status), (kernel, status));

static cl_int note_release(__typeof__(clReleaseKernel) *real, cl_kernel kernel)
{
    if (opencl_commands_watched() && kernel_number(kernel, CL_KERNEL_REFERENCE_COUNT) == 1)
        copy_arguments(NULL, kernel);
    return real(kernel);
}
INTERCEPT(API_OPENCL, cl_int, CL_INVALID_OPERATION, clReleaseKernel, note_release,
          (cl_kernel kernel), (kernel));

static void add_argument(struct opencl_traffic *traffic, uint64_t argument)
{
    traffic->read_bytes += argument & IS_READ ? argument >> USE_BITS : 0;
    traffic->written_bytes += argument & IS_WRITTEN ? argument >> USE_BITS : 0;
    if (argument & IS_UNBOUNDED)
        traffic->unknown = "a kernel was given memory of unknown size, such as the program's own";
}

/* It names the command too. */
static struct opencl_traffic of_kernel(struct opencl_command *command, cl_kernel kernel,
                                       cl_uint dimensions, const size_t *items)
{
    static THREAD_LOCAL char name[OPENCL_TEXT_SIZE];
    __typeof__(clGetKernelInfo) *get_info = IMPORT(clGetKernelInfo);
    struct opencl_traffic traffic = {.size = 1};

    if (get_info &&
        get_info(kernel, CL_KERNEL_FUNCTION_NAME, sizeof(name), name, NULL) == CL_SUCCESS)
        command->name = name;
    for (cl_uint i = 0; items && dimensions <= 3 && i < dimensions; i++)
        traffic.size *= items[i];
    for (cl_uint i = kernel_number(kernel, CL_KERNEL_NUM_ARGS); i-- > 0;)
        add_argument(&traffic, opencl_recall(kernel, i));
    add_argument(&traffic, opencl_recall(kernel, OPENCL_INDIRECT));
    return traffic;
}

static struct opencl_traffic of_native_kernel(cl_uint count, const cl_mem *objects)
{
    struct opencl_traffic traffic = {.size = 1};

    for (cl_uint i = 0; objects && i < count; i++) {
        if (objects[i])
            add_argument(&traffic, memory_argument(objects[i], IS_READ | IS_WRITTEN));
    }
    return traffic;
}

INTERCEPT_COMMAND(clEnqueueNDRangeKernel, "(kernel)",
                  of_kernel(&command, kernel, dimensions, items),
                  (cl_kernel kernel, cl_uint dimensions, const size_t *offsets, const size_t *items,
                   const size_t *group),
                  (kernel, dimensions, offsets, items, group));
INTERCEPT_COMMAND(clEnqueueTask, "(kernel)", of_kernel(&command, kernel, 0, NULL),
                  (cl_kernel kernel), (kernel));
INTERCEPT_COMMAND(clEnqueueNativeKernel, "(native kernel)", of_native_kernel(count, objects),
                  (opencl_native_kernel * function, void *data, size_t size, cl_uint count,
                   const cl_mem *objects, const void **places),
                  (function, data, size, count, objects, places));

/* cl_khr_command_buffer. Given no queue, it uses the one that the buffer was made for. */
cl_int clEnqueueCommandBufferKHR(cl_uint count, cl_command_queue *queues, void *buffer,
                                 OPENCL_EVENTS);

static cl_int watch_buffer(__typeof__(clEnqueueCommandBufferKHR) *real, cl_uint count,
                           cl_command_queue *queues, void *buffer, OPENCL_EVENTS)
{
    struct opencl_command command = {"(command buffer)", count > 0 && queues ? queues[0] : NULL,
                                     wait_count, waits, event};

    if (opencl_commands_watched())
        opencl_command_begin(
            &command,
            (struct opencl_traffic){.unknown = "a command buffer's commands are not modelled"});
    return opencl_command_end(
        &command, real(count, queues, buffer, command.wait_count, command.waits, command.event));
}
INTERCEPT(API_OPENCL, cl_int, CL_INVALID_OPERATION, clEnqueueCommandBufferKHR, watch_buffer,
          (cl_uint count, cl_command_queue *queues, void *buffer, OPENCL_EVENTS),
          (count, queues, buffer, wait_count, waits, event));
