/* CUDA's arrays. Their size is that of their elements: the driver does not give its padding. */
#include "inject/hooks/cuda_call.h"

/* 0 for the compressed and video formats. */
static uint64_t element_bytes(CUarray_format format, unsigned channels)
{
    /* The normalised formats come in threes, of 1, 2 and 4 channels, by turns of 8 and 16 bits. */
    unsigned normalised = format - CU_AD_FORMAT_UNORM_INT8X1;

    switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT8:
    case CU_AD_FORMAT_SIGNED_INT8:
        return channels;
    case CU_AD_FORMAT_UNSIGNED_INT16:
    case CU_AD_FORMAT_SIGNED_INT16:
    case CU_AD_FORMAT_HALF:
        return 2 * (uint64_t)channels;
    case CU_AD_FORMAT_UNSIGNED_INT32:
    case CU_AD_FORMAT_SIGNED_INT32:
    case CU_AD_FORMAT_FLOAT:
        return 4 * (uint64_t)channels;
    default:
        if (format < CU_AD_FORMAT_UNORM_INT8X1 || format > CU_AD_FORMAT_SNORM_INT16X4)
            return 0;
        return UINT64_C(1) << (normalised % 3 + normalised / 3 % 2);
    }
}

static uint64_t at_level(size_t extent, unsigned level)
{
    return max_u64(extent >> level, 1);
}

static uint64_t array_bytes(const CUDA_ARRAY3D_DESCRIPTOR *shape, unsigned levels)
{
    static _Atomic bool said;
    bool depth_counts_layers = shape->Flags & (CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP);
    uint64_t longest = max_u64(shape->Width, shape->Height);
    uint64_t size = element_bytes(shape->Format, shape->NumChannels);
    uint64_t elements = 0;

    if (size == 0 || shape->Flags & (CUDA_ARRAY3D_SPARSE | CUDA_ARRAY3D_DEFERRED_MAPPING)) {
        emit_gap(&said, "made a CUDA array whose size is not known: it has a compressed or video "
                        "format, or is mapped by hand");
        return 0;
    }
    if (!depth_counts_layers)
        longest = max_u64(longest, shape->Depth);
    for (unsigned level = 0; level < max_u64(levels, 1) && level < 64 && longest >> level;
         level++) {
        elements += at_level(shape->Width, level) * at_level(shape->Height, level) *
                    at_level(shape->Depth, depth_counts_layers ? 0 : level);
    }
    return total_bytes(elements, size);
}

static bool was_well_formed(CUresult result)
{
    return result == CUDA_SUCCESS || result == CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult finish(struct call *call, CUresult result, const void *array,
                       const CUDA_ARRAY3D_DESCRIPTOR *shape, unsigned levels)
{
    return cuda_allocated(call, result, MEMORY_IMAGE, (uintptr_t)array ^ TRACE_ARRAY_TAG,
                          was_well_formed(result) ? array_bytes(shape, levels) : 0);
}

static CUresult trace_2d(__typeof__(cuArrayCreate_v2) *real, CUarray *array,
                         const CUDA_ARRAY_DESCRIPTOR *shape)
{
    CUDA_ARRAY3D_DESCRIPTOR flat = {0};
    struct call call;

    call_begin(&call, API_CUDA);
    CUresult result = real(array, shape);

    if (was_well_formed(result))
        flat = (CUDA_ARRAY3D_DESCRIPTOR){shape->Width, shape->Height, 0, shape->Format,
                                         shape->NumChannels};
    return finish(&call, result, result ? NULL : *array, &flat, 1);
}
INTERCEPT_CUDA(cuArrayCreate_v2, trace_2d, (CUarray * array, const CUDA_ARRAY_DESCRIPTOR *shape),
               (array, shape));

static CUresult trace_3d(__typeof__(cuArray3DCreate_v2) *real, CUarray *array,
                         const CUDA_ARRAY3D_DESCRIPTOR *shape)
{
    struct call call;

    call_begin(&call, API_CUDA);
    CUresult result = real(array, shape);

    return finish(&call, result, result ? NULL : *array, shape, 1);
}
INTERCEPT_CUDA(cuArray3DCreate_v2, trace_3d,
               (CUarray * array, const CUDA_ARRAY3D_DESCRIPTOR *shape), (array, shape));

static CUresult trace_mipmapped(__typeof__(cuMipmappedArrayCreate) *real, CUmipmappedArray *array,
                                const CUDA_ARRAY3D_DESCRIPTOR *shape, unsigned levels)
{
    struct call call;

    call_begin(&call, API_CUDA);
    CUresult result = real(array, shape, levels);

    return finish(&call, result, result ? NULL : *array, shape, levels);
}
INTERCEPT_CUDA(cuMipmappedArrayCreate, trace_mipmapped,
               (CUmipmappedArray * array, const CUDA_ARRAY3D_DESCRIPTOR *shape, unsigned levels),
               (array, shape, levels));

static CUresult trace_destroy(__typeof__(cuArrayDestroy) *real, CUarray array)
{
    struct call call;

    call_begin(&call, API_CUDA);
    return cuda_finish(&call, real(array), TRACE_FREED, (uintptr_t)array ^ TRACE_ARRAY_TAG);
}
INTERCEPT_CUDA(cuArrayDestroy, trace_destroy, (CUarray array), (array));

static CUresult trace_destroy_mipmapped(__typeof__(cuMipmappedArrayDestroy) *real,
                                        CUmipmappedArray array)
{
    struct call call;

    call_begin(&call, API_CUDA);
    return cuda_finish(&call, real(array), TRACE_FREED, (uintptr_t)array ^ TRACE_ARRAY_TAG);
}
INTERCEPT_CUDA(cuMipmappedArrayDestroy, trace_destroy_mipmapped, (CUmipmappedArray array), (array));
