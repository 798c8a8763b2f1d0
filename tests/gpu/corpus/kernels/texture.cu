// Textures and surfaces, in every geometry.
#include "common.cuh"

INLINE float total(float4 v)
{
    return v.x + v.y + v.z + v.w;
}
INLINE float total(float2 v)
{
    return v.x + v.y;
}
INLINE float total(float v)
{
    return v;
}

template <typename T> __global__ void sample(cudaTextureObject_t texture, float *out)
{
    const float x = out[threadIdx.x];
    const float y = out[threadIdx.x + 32];
    const float z = out[threadIdx.x + 64];
    const int layer = threadIdx.y;
    const float2 slope = make_float2(y, z);
    const float4 slope3 = make_float4(z, x, y, 0);
    float sum = total(tex1Dfetch<T>(texture, threadIdx.x)) + total(tex1D<T>(texture, x));
    sum += total(tex2D<T>(texture, x, y)) + total(tex3D<T>(texture, x, y, z));
    sum += total(tex1DLayered<T>(texture, x, layer)) + total(tex2DLayered<T>(texture, x, y, layer));
    sum += total(texCubemap<T>(texture, x, y, z)) +
           total(texCubemapLayered<T>(texture, x, y, z, layer));
    sum += total(tex1DLod<T>(texture, x, z)) + total(tex2DLod<T>(texture, x, y, z));
    sum += total(tex3DLod<T>(texture, x, y, z, sum)) +
           total(tex2DLayeredLod<T>(texture, x, y, layer, z));
    sum += total(tex1DGrad<T>(texture, x, y, z)) + total(tex2DGrad<T>(texture, x, y, slope, slope));
    sum += total(tex3DGrad<T>(texture, x, y, z, slope3, slope3));
    out[threadIdx.x] = sum + total(tex2Dgather<float4>(texture, x, y, sizeof(T) / 8));
}
template __global__ void sample<float>(cudaTextureObject_t, float *);
template __global__ void sample<float2>(cudaTextureObject_t, float *);
template __global__ void sample<float4>(cudaTextureObject_t, float *);

KERNEL texture_of_each_thread(const cudaTextureObject_t *textures, float *out)
{
    const cudaTextureObject_t texture = textures[threadIdx.x];
    bool resident;
    int width;
    const float4 texel = tex2D<float4>(texture, out[0], out[1], &resident);
    asm("txq.width.b32 %0, [%1];" : "=r"(width) : "l"(texture));
    out[threadIdx.x] = resident ? texel.x + texel.w : tex1Dfetch<float>(texture, width);
}

template <typename T>
__global__ void copy_surface(cudaSurfaceObject_t from, const cudaSurfaceObject_t *list)
{
    const cudaSurfaceObject_t to = list[threadIdx.z];
    const int x = threadIdx.x * sizeof(T);
    const int y = threadIdx.y;
    const int z = blockIdx.x;
    surf1Dwrite(surf1Dread<T>(from, x), to, x, cudaBoundaryModeZero);
    surf2Dwrite(surf2Dread<T>(to, x, y, cudaBoundaryModeClamp), from, x, y);
    surf3Dwrite(surf3Dread<T>(from, x, y, z, cudaBoundaryModeZero), from, x, y, z);
    surf1DLayeredwrite(surf1DLayeredread<T>(from, x, z), from, x, y);
    surf2DLayeredwrite(surf2DLayeredread<T>(from, x, y, z), from, x, z, y, cudaBoundaryModeClamp);
}
template __global__ void copy_surface<uint8_t>(cudaSurfaceObject_t, const cudaSurfaceObject_t *);
template __global__ void copy_surface<short>(cudaSurfaceObject_t, const cudaSurfaceObject_t *);
template __global__ void copy_surface<float>(cudaSurfaceObject_t, const cudaSurfaceObject_t *);
template __global__ void copy_surface<float2>(cudaSurfaceObject_t, const cudaSurfaceObject_t *);
template __global__ void copy_surface<float4>(cudaSurfaceObject_t, const cudaSurfaceObject_t *);
