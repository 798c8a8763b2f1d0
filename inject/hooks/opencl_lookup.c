/* How a program finds OpenCL's platforms and extensions. */
#include "inject/hooks/hook.h"
#include "inject/hooks/opencl_command.h"

/* Every OpenCL program calls this, which shows that its calls do reach the hooks. */
static cl_int trace_platforms(__typeof__(clGetPlatformIDs) *real, cl_uint capacity,
                              cl_platform_id *platforms, cl_uint *count)
{
    struct call call;

    call_begin(&call, API_OPENCL);
    cl_int result = real(capacity, platforms, count);

    call_end(&call);
    return result;
}
INTERCEPT(API_OPENCL, cl_int, CL_INVALID_OPERATION, clGetPlatformIDs, trace_platforms,
          (cl_uint capacity, cl_platform_id *platforms, cl_uint *count),
          (capacity, platforms, count));

/* Vendors' allocators: clSharedMemAllocINTEL, clSVMAllocARM, clImportMemoryARM and the like. */
static bool allocates(const char *name)
{
    return strstr(name, "MemAlloc") || strstr(name, "SVMAlloc") || strstr(name, "ImportMemory") ||
           strstr(name, "clCreateBuffer") || strstr(name, "clCreateImage");
}

/* Vendors' commands that move data: clEnqueueMemcpyINTEL, clEnqueueSVMMemFillARM and the like. */
static bool moves_data(const char *name)
{
    return strstr(name, "clEnqueue") && !strstr(name, "Acquire") && !strstr(name, "Release") &&
           !strstr(name, "Semaphore") && !strstr(name, "Free");
}

static void *wrap_extension(const char *name, void *function)
{
    static _Atomic bool said;
    struct hook *hook = hook_find(name);

    if (!function || call_in_progress(API_OPENCL))
        return function;
    if (!hook && allocates(name))
        emit_gap(&said, "looked up a vendor's OpenCL extension for allocating memory, which is "
                        "not traced");
    static _Atomic bool said_of_commands;

    if (!hook && moves_data(name) && !atomic_exchange(&said_of_commands, true))
        opencl_commands_note_gap("the program looked up a vendor's own OpenCL command");
    return hook_wrap(hook, function);
}

static void *trace_extension(__typeof__(clGetExtensionFunctionAddress) *real, const char *name)
{
    return wrap_extension(name, real(name));
}
INTERCEPT(API_OPENCL, void *, NULL, clGetExtensionFunctionAddress, trace_extension,
          (const char *name), (name));

static void *trace_platform_extension(__typeof__(clGetExtensionFunctionAddressForPlatform) *real,
                                      cl_platform_id platform, const char *name)
{
    return wrap_extension(name, real(platform, name));
}
INTERCEPT(API_OPENCL, void *, NULL, clGetExtensionFunctionAddressForPlatform,
          trace_platform_extension, (cl_platform_id platform, const char *name), (platform, name));
