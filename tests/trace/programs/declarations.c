/*
 * Prints the constants and layouts of one API, from our header or from its vendor's. With the
 * vendor's it also repeats our prototypes, so that the compiler rejects any that differs.
 */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define VALUE(name) printf("%s %lld\n", #name, (long long)(name))
#define FIELD(type, name) \
    printf("%s.%s %zu %zu\n", #type, #name, offsetof(type, name), sizeof(((type *)0)->name))

#if defined(CHECK_OPENCL)

#ifdef VENDORS_HEADER
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include "target/api/opencl_calls.h"
#else
#include "target/api/opencl.h"
#endif

int main(void)
{
    VALUE(CL_SUCCESS);
    VALUE(CL_DEVICE_NOT_FOUND);
    VALUE(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    VALUE(CL_OUT_OF_RESOURCES);
    VALUE(CL_OUT_OF_HOST_MEMORY);
    VALUE(CL_INVALID_OPERATION);
    VALUE(CL_INVALID_BUFFER_SIZE);
    VALUE(CL_PLATFORM_NAME);
    VALUE(CL_DEVICE_TYPE);
    VALUE(CL_DEVICE_NAME);
    VALUE(CL_DEVICE_PLATFORM);
    VALUE(CL_DEVICE_HOST_UNIFIED_MEMORY);
    VALUE(CL_CONTEXT_DEVICES);
    VALUE(CL_MEM_SIZE);
    VALUE(CL_MEM_ASSOCIATED_MEMOBJECT);
    VALUE(CL_DEVICE_TYPE_CPU);
    VALUE(CL_DEVICE_TYPE_GPU);
    VALUE(CL_MEM_READ_WRITE);
    VALUE(CL_MEM_USE_HOST_PTR);
    VALUE(CL_MEM_ALLOC_HOST_PTR);
    VALUE(CL_MEM_COPY_HOST_PTR);
    VALUE(CL_MAP_READ);
    VALUE(CL_DEVICE_TYPE_ALL);
    VALUE(sizeof(cl_int));
    VALUE(sizeof(cl_uint));
    VALUE(sizeof(cl_ulong));
}

#elif defined(CHECK_VULKAN)

#ifdef VENDORS_HEADER
#include <vulkan/vulkan_core.h>

#include "target/api/vulkan_calls.h"
#else
#include "target/api/vulkan.h"
#endif

int main(void)
{
    VALUE(VK_SUCCESS);
    VALUE(VK_INCOMPLETE);
    VALUE(VK_ERROR_OUT_OF_HOST_MEMORY);
    VALUE(VK_ERROR_OUT_OF_DEVICE_MEMORY);
    VALUE(VK_ERROR_INITIALIZATION_FAILED);
    VALUE(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
    VALUE(VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
    VALUE(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
    VALUE(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO);
    VALUE(VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT);
    VALUE(VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    VALUE(VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT);
    VALUE(VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU);
    VALUE(VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU);
    VALUE(VK_PHYSICAL_DEVICE_TYPE_CPU);
    VALUE(VK_MAX_MEMORY_TYPES);
    VALUE(VK_MAX_MEMORY_HEAPS);
    VALUE(VK_WHOLE_SIZE);
    VALUE(sizeof(VkResult));
    VALUE(sizeof(VkDeviceMemory));
    VALUE(sizeof(VkBaseInStructure));
    FIELD(VkBaseInStructure, pNext);
    VALUE(sizeof(VkInstanceCreateInfo));
    FIELD(VkInstanceCreateInfo, pApplicationInfo);
    FIELD(VkInstanceCreateInfo, ppEnabledExtensionNames);
    VALUE(sizeof(VkDeviceQueueCreateInfo));
    FIELD(VkDeviceQueueCreateInfo, queueFamilyIndex);
    FIELD(VkDeviceQueueCreateInfo, queueCount);
    FIELD(VkDeviceQueueCreateInfo, pQueuePriorities);
    VALUE(sizeof(VkDeviceCreateInfo));
    FIELD(VkDeviceCreateInfo, queueCreateInfoCount);
    FIELD(VkDeviceCreateInfo, pQueueCreateInfos);
    VALUE(sizeof(VkMemoryAllocateInfo));
    FIELD(VkMemoryAllocateInfo, pNext);
    FIELD(VkMemoryAllocateInfo, allocationSize);
    FIELD(VkMemoryAllocateInfo, memoryTypeIndex);
    VALUE(sizeof(VkPhysicalDeviceMemoryProperties));
    FIELD(VkPhysicalDeviceMemoryProperties, memoryTypes[1].propertyFlags);
    FIELD(VkPhysicalDeviceMemoryProperties, memoryHeapCount);
    FIELD(VkPhysicalDeviceMemoryProperties, memoryHeaps[1].size);
}

#else

#ifdef VENDORS_HEADER
/* This makes it declare every version of each function, under its own name. */
#define __CUDA_API_VERSION_INTERNAL
#include <cuda.h>

#include "target/api/cuda_calls.h"
#include "target/api/cuda_launch_calls.h"
#else
#include "target/api/cuda_launch.h"
#endif

static void print_launch_declarations(void)
{
    VALUE(CUDA_ERROR_INVALID_IMAGE);
    VALUE(CUDA_ERROR_NO_BINARY_FOR_GPU);
    VALUE(CUDA_ERROR_INVALID_PTX);
    VALUE(CUDA_ERROR_FILE_NOT_FOUND);
    VALUE(CUDA_ERROR_INVALID_HANDLE);
    VALUE(CUDA_ERROR_NOT_READY);
    VALUE(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
    VALUE(CUDA_ERROR_LAUNCH_FAILED);
    VALUE(CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE);
    VALUE(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    VALUE(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    VALUE(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    VALUE(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    VALUE(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    VALUE(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    VALUE(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
    VALUE(CU_FUNC_ATTRIBUTE_NUM_REGS);
    VALUE(CU_FUNC_ATTRIBUTE_BINARY_VERSION);
    VALUE(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
    VALUE(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
    VALUE(CU_GRAPH_NODE_TYPE_KERNEL);
    VALUE(CU_GRAPH_NODE_TYPE_MEMCPY);
    VALUE(CU_GRAPH_NODE_TYPE_MEMSET);
    VALUE(CU_GRAPH_NODE_TYPE_HOST);
    VALUE(CU_GRAPH_NODE_TYPE_GRAPH);
    VALUE(CU_JIT_INPUT_CUBIN);
    VALUE(CU_JIT_INPUT_PTX);
    VALUE(CU_JIT_INPUT_FATBINARY);
    VALUE(CU_MEMHOSTALLOC_PORTABLE);
    VALUE(CU_MEMHOSTALLOC_DEVICEMAP);
    VALUE(CU_STREAM_CAPTURE_STATUS_NONE);
    VALUE(CU_STREAM_CAPTURE_STATUS_ACTIVE);
    VALUE(CU_STREAM_NON_BLOCKING);
    VALUE(CU_LAUNCH_PARAM_BUFFER_POINTER);
    VALUE(CU_LAUNCH_PARAM_BUFFER_SIZE);
    VALUE(CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE);
    VALUE(CU_GRAPH_NODE_TYPE_EMPTY);
    VALUE(CU_GRAPH_NODE_TYPE_CONDITIONAL);
    VALUE(CU_LAUNCH_ATTRIBUTE_COOPERATIVE);
    VALUE(sizeof(CUlaunchAttribute));
    VALUE(offsetof(CUlaunchAttribute, value.cooperative));
    VALUE(sizeof(CUlaunchConfig));
    VALUE(sizeof(CUDA_KERNEL_NODE_PARAMS));
    FIELD(CUlaunchConfig, gridDimX);
    FIELD(CUlaunchConfig, blockDimX);
    FIELD(CUlaunchConfig, sharedMemBytes);
    FIELD(CUlaunchConfig, numAttrs);
    FIELD(CUDA_KERNEL_NODE_PARAMS, gridDimX);
    FIELD(CUDA_KERNEL_NODE_PARAMS, blockDimX);
    FIELD(CUDA_KERNEL_NODE_PARAMS, sharedMemBytes);
    FIELD(CUDA_KERNEL_NODE_PARAMS, kernelParams);
    FIELD(CUDA_KERNEL_NODE_PARAMS, extra);
    VALUE(offsetof(CUlaunchConfig, hStream));
    VALUE(offsetof(CUDA_KERNEL_NODE_PARAMS, kern));
}

int main(void)
{
    print_launch_declarations();
    VALUE(CUDA_SUCCESS);
    VALUE(CUDA_ERROR_INVALID_VALUE);
    VALUE(CUDA_ERROR_OUT_OF_MEMORY);
    VALUE(CUDA_ERROR_NOT_INITIALIZED);
    VALUE(CUDA_ERROR_NO_DEVICE);
    VALUE(CUDA_ERROR_INVALID_DEVICE);
    VALUE(CUDA_ERROR_INVALID_CONTEXT);
    VALUE(CUDA_ERROR_NOT_FOUND);
    VALUE(CUDA_ERROR_NOT_SUPPORTED);
    VALUE(CU_DEVICE_ATTRIBUTE_INTEGRATED);
    VALUE(CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
    VALUE(CU_GRAPH_NODE_TYPE_MEM_ALLOC);
    VALUE(CU_MEM_ATTACH_GLOBAL);
    VALUE(CU_MEM_LOCATION_TYPE_DEVICE);
    VALUE(CU_MEMPOOL_ATTR_RELEASE_THRESHOLD);
    VALUE(CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT);
    VALUE(CU_MODULE_EAGER_LOADING);
    VALUE(CU_MODULE_LAZY_LOADING);
    VALUE(CU_STREAM_CAPTURE_MODE_RELAXED);
    VALUE(CU_STREAM_PER_THREAD);
    VALUE(CU_AD_FORMAT_UNSIGNED_INT8);
    VALUE(CU_AD_FORMAT_UNSIGNED_INT16);
    VALUE(CU_AD_FORMAT_UNSIGNED_INT32);
    VALUE(CU_AD_FORMAT_SIGNED_INT8);
    VALUE(CU_AD_FORMAT_SIGNED_INT16);
    VALUE(CU_AD_FORMAT_SIGNED_INT32);
    VALUE(CU_AD_FORMAT_HALF);
    VALUE(CU_AD_FORMAT_FLOAT);
    VALUE(CU_AD_FORMAT_NV12);
    VALUE(CU_AD_FORMAT_UNORM_INT8X1);
    VALUE(CU_AD_FORMAT_SNORM_INT16X4);
    VALUE(CUDA_ARRAY3D_LAYERED);
    VALUE(CUDA_ARRAY3D_CUBEMAP);
    VALUE(CUDA_ARRAY3D_SPARSE);
    VALUE(CUDA_ARRAY3D_DEFERRED_MAPPING);
    VALUE(sizeof(CUresult));
    VALUE(sizeof(CUdevice));
    VALUE(sizeof(CUdeviceptr));
    VALUE(sizeof(CUmemGenericAllocationHandle));
    VALUE(sizeof(CUarray_format));
    VALUE(sizeof(CUjit_option));
    VALUE(sizeof(CUlibraryOption));
    VALUE(sizeof(CUmoduleLoadingMode));
    VALUE(sizeof(CUstreamCaptureMode));
    VALUE(sizeof(CUdriverProcAddressQueryResult));
    VALUE(sizeof(CUDA_ARRAY_DESCRIPTOR));
    FIELD(CUDA_ARRAY_DESCRIPTOR, Width);
    FIELD(CUDA_ARRAY_DESCRIPTOR, Height);
    FIELD(CUDA_ARRAY_DESCRIPTOR, Format);
    FIELD(CUDA_ARRAY_DESCRIPTOR, NumChannels);
    VALUE(sizeof(CUDA_ARRAY3D_DESCRIPTOR));
    FIELD(CUDA_ARRAY3D_DESCRIPTOR, Width);
    FIELD(CUDA_ARRAY3D_DESCRIPTOR, Height);
    FIELD(CUDA_ARRAY3D_DESCRIPTOR, Depth);
    FIELD(CUDA_ARRAY3D_DESCRIPTOR, Format);
    FIELD(CUDA_ARRAY3D_DESCRIPTOR, NumChannels);
    FIELD(CUDA_ARRAY3D_DESCRIPTOR, Flags);
    FIELD(CUgraphNodeParams, type);
    VALUE(sizeof(CUmemAllocationProp));
    FIELD(CUmemAllocationProp, location.type);
    FIELD(CUmemAllocationProp, location.id);
}

#endif
