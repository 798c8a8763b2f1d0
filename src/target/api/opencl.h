/*
 * The part of OpenCL that rtfit uses, so that it builds without OpenCL's headers. Nothing links
 * against these: __typeof__(clCreateBuffer) * is the type of what dlsym returns.
 * tests/trace/declarations compares them with Khronos's header.
 */
#ifndef TARGET_API_OPENCL_H
#define TARGET_API_OPENCL_H

#include <stddef.h>
#include <stdint.h>

#define OPENCL_LIBRARY "libOpenCL.so.1"

typedef int32_t cl_int;
typedef uint32_t cl_uint;
typedef uint64_t cl_ulong;

typedef struct opencl_command_queue *cl_command_queue;
typedef struct opencl_context *cl_context;
typedef struct opencl_device *cl_device_id;
typedef struct opencl_event *cl_event;
typedef struct opencl_kernel *cl_kernel;
typedef struct opencl_memory *cl_mem;
typedef struct opencl_platform *cl_platform_id;

/* Passed on without being read. */
typedef struct opencl_image_format cl_image_format;
typedef struct opencl_image_description cl_image_desc;

enum {
    CL_SUCCESS = 0,
    CL_DEVICE_NOT_FOUND = -1,
    CL_MEM_OBJECT_ALLOCATION_FAILURE = -4,
    CL_OUT_OF_RESOURCES = -5,
    CL_OUT_OF_HOST_MEMORY = -6,
    CL_INVALID_OPERATION = -59,
    CL_INVALID_BUFFER_SIZE = -61,

    CL_PLATFORM_NAME = 0x0902,
    CL_DEVICE_TYPE = 0x1000,
    CL_DEVICE_NAME = 0x102B,
    CL_DEVICE_PLATFORM = 0x1031,
    CL_DEVICE_HOST_UNIFIED_MEMORY = 0x1035,
    CL_CONTEXT_DEVICES = 0x1081,
    CL_MEM_SIZE = 0x1102,
    CL_MEM_ASSOCIATED_MEMOBJECT = 0x1107,

    CL_DEVICE_TYPE_CPU = 1 << 1,
    CL_DEVICE_TYPE_GPU = 1 << 2,

    CL_MEM_READ_WRITE = 1 << 0,
    CL_MEM_USE_HOST_PTR = 1 << 3,
    CL_MEM_ALLOC_HOST_PTR = 1 << 4,
    CL_MEM_COPY_HOST_PTR = 1 << 5,

    CL_MAP_READ = 1 << 0,

    /* For opencl_command_calls.h. */
    CL_COMPLETE = 0,
    CL_QUEUE_CONTEXT = 0x1090,
    CL_QUEUE_PROPERTIES = 0x1093,
    CL_MEM_FLAGS = 0x1101,
    CL_IMAGE_ELEMENT_SIZE = 0x1111,
    CL_KERNEL_FUNCTION_NAME = 0x1190,
    CL_KERNEL_NUM_ARGS = 0x1191,
    CL_KERNEL_REFERENCE_COUNT = 0x1192,
    CL_KERNEL_ARG_ADDRESS_QUALIFIER = 0x1196,
    CL_KERNEL_ARG_ACCESS_QUALIFIER = 0x1197,
    CL_KERNEL_ARG_TYPE_QUALIFIER = 0x1199,
    CL_KERNEL_ARG_ADDRESS_GLOBAL = 0x119B,
    CL_KERNEL_ARG_ADDRESS_CONSTANT = 0x119D,
    CL_KERNEL_ARG_ACCESS_READ_ONLY = 0x11A0,
    CL_KERNEL_ARG_ACCESS_WRITE_ONLY = 0x11A1,
    CL_KERNEL_EXEC_INFO_SVM_PTRS = 0x11B6,
    CL_PROFILING_COMMAND_QUEUED = 0x1280,
    CL_PROFILING_COMMAND_START = 0x1282,
    CL_PROFILING_COMMAND_END = 0x1283,
    CL_MAP_WRITE_INVALIDATE_REGION = 1 << 2,
    CL_MEM_WRITE_ONLY = 1 << 1,
    CL_MEM_READ_ONLY = 1 << 2,
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE = 1 << 0,
    CL_QUEUE_PROFILING_ENABLE = 1 << 1,
    CL_KERNEL_ARG_TYPE_CONST = 1 << 0,
};

#define CL_DEVICE_TYPE_ALL 0xFFFFFFFF

#include "target/api/opencl_calls.h"
#include "target/api/opencl_command_calls.h"

#endif
