/*
 * The part of the CUDA driver API that rtfit uses, so that it builds without the toolkit. Nothing
 * links against these: __typeof__(cuMemAlloc_v2) * is the type of what dlsym returns.
 * tests/trace/declarations compares them with the toolkit's header.
 */
#ifndef TARGET_API_CUDA_H
#define TARGET_API_CUDA_H

#include <stddef.h>
#include <stdint.h>

#define CUDA_LIBRARY "libcuda.so.1"

/* Enumerations, as the integers that they are passed as. */
typedef unsigned CUresult;
typedef unsigned CUarray_format;
typedef unsigned CUdevice_attribute;
typedef unsigned CUdriverProcAddressQueryResult;
typedef unsigned CUjit_option;
typedef unsigned CUlibraryOption;
typedef unsigned CUlimit;
typedef unsigned CUmemPool_attribute;
typedef unsigned CUmoduleLoadingMode;
typedef unsigned CUstreamCaptureMode;

typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef unsigned long long CUmemGenericAllocationHandle;
typedef struct cuda_array *CUarray;
typedef struct cuda_context *CUcontext;
typedef struct cuda_graph *CUgraph;
typedef struct cuda_graph_node *CUgraphNode;
typedef struct cuda_library *CUlibrary;
typedef struct cuda_memory_pool *CUmemoryPool;
typedef struct cuda_mipmapped_array *CUmipmappedArray;
typedef struct cuda_module *CUmodule;
typedef struct cuda_stream *CUstream;

/* Passed on without being read. */
typedef struct cuda_affinity CUexecAffinityParam;
typedef struct cuda_context_parameters CUctxCreateParams;
typedef struct cuda_edge CUgraphEdgeData;
typedef struct cuda_allocation_node CUDA_MEM_ALLOC_NODE_PARAMS;

enum {
    CUDA_SUCCESS = 0,
    CUDA_ERROR_INVALID_VALUE = 1,
    CUDA_ERROR_OUT_OF_MEMORY = 2,
    CUDA_ERROR_NOT_INITIALIZED = 3,
    CUDA_ERROR_NO_DEVICE = 100,
    CUDA_ERROR_INVALID_DEVICE = 101,
    CUDA_ERROR_INVALID_CONTEXT = 201,
    CUDA_ERROR_NOT_FOUND = 500,
    CUDA_ERROR_NOT_SUPPORTED = 801,

    CU_DEVICE_ATTRIBUTE_INTEGRATED = 18,
    CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM = 2,
    CU_GRAPH_NODE_TYPE_MEM_ALLOC = 10,
    CU_MEM_ATTACH_GLOBAL = 1,
    CU_MEM_LOCATION_TYPE_DEVICE = 1,
    CU_MEMPOOL_ATTR_RELEASE_THRESHOLD = 4,
    CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT = 5,
    CU_MODULE_EAGER_LOADING = 1,
    CU_MODULE_LAZY_LOADING = 2,
    CU_STREAM_CAPTURE_MODE_RELAXED = 2,
    CU_STREAM_PER_THREAD = 2,

    CU_AD_FORMAT_UNSIGNED_INT8 = 0x01,
    CU_AD_FORMAT_UNSIGNED_INT16 = 0x02,
    CU_AD_FORMAT_UNSIGNED_INT32 = 0x03,
    CU_AD_FORMAT_SIGNED_INT8 = 0x08,
    CU_AD_FORMAT_SIGNED_INT16 = 0x09,
    CU_AD_FORMAT_SIGNED_INT32 = 0x0a,
    CU_AD_FORMAT_HALF = 0x10,
    CU_AD_FORMAT_FLOAT = 0x20,
    CU_AD_FORMAT_NV12 = 0xb0,
    CU_AD_FORMAT_UNORM_INT8X1 = 0xc0,
    CU_AD_FORMAT_SNORM_INT16X4 = 0xcb,

    CUDA_ARRAY3D_LAYERED = 0x01,
    CUDA_ARRAY3D_CUBEMAP = 0x04,
    CUDA_ARRAY3D_SPARSE = 0x40,
    CUDA_ARRAY3D_DEFERRED_MAPPING = 0x80,
};

typedef struct {
    size_t Width;
    size_t Height;
    CUarray_format Format;
    unsigned NumChannels;
} CUDA_ARRAY_DESCRIPTOR;

typedef struct {
    size_t Width;
    size_t Height;
    size_t Depth;
    CUarray_format Format;
    unsigned NumChannels;
    unsigned Flags;
} CUDA_ARRAY3D_DESCRIPTOR;

typedef struct {
    unsigned unread_before[2];
    struct {
        unsigned type;
        int id;
    } location;
    uint64_t unread_after[2];
} CUmemAllocationProp;

/* Only its start. */
typedef struct {
    unsigned type;
} CUgraphNodeParams;

#include "target/api/cuda_calls.h"

#endif
