// Image and point-cloud processing, written as an application would be.
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>

namespace cg = cooperative_groups;

__global__ void sobel(const uchar4 *image, uint8_t *edges, int width, int height)
{
    __shared__ float grey[18][18];
    const int x = blockIdx.x * 16 + threadIdx.x - 1;
    const int y = blockIdx.y * 16 + threadIdx.y - 1;
    const uchar4 pixel = image[min(max(y, 0), height - 1) * width + min(max(x, 0), width - 1)];
    grey[threadIdx.y][threadIdx.x] = 0.299f * pixel.x + 0.587f * pixel.y + 0.114f * pixel.z;
    __syncthreads();
    if (threadIdx.x - 1 >= 16 || threadIdx.y - 1 >= 16)
        return;
    float gx = 0;
    float gy = 0;
    for (int d = -1; d <= 1; d++) {
        gx += (2 - abs(d)) *
              (grey[threadIdx.y + d][threadIdx.x + 1] - grey[threadIdx.y + d][threadIdx.x - 1]);
        gy += (2 - abs(d)) *
              (grey[threadIdx.y + 1][threadIdx.x + d] - grey[threadIdx.y - 1][threadIdx.x + d]);
    }
    edges[y * width + x] = fminf(hypotf(gx, gy), 255);
}

__global__ void census_stereo(const uint64_t *left, const uint64_t *right, uint16_t *disparity,
                              int width, int range)
{
    const int at = blockIdx.y * width + blockIdx.x * blockDim.x + threadIdx.x;
    unsigned best = ~0u;
    for (int d = 0; d < range; d++)
        best = min(best, unsigned(__popcll(left[at] ^ right[at - d]) << 16 | d));
    disparity[at] = best;
}

__global__ void undistort(cudaTextureObject_t camera, cudaSurfaceObject_t out, float2 centre,
                          float3 k)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const float r = norm3df(x - centre.x, y - centre.y, 1);
    const float scale = atanf(r) * (1 + r * (k.x + r * (k.y + r * k.z))) / r;
    const float4 texel = tex2D<float4>(camera, x * scale, y * scale);
    surf2Dwrite(make_uchar4(texel.x * 255, texel.y * 255, texel.z * 255, 255), out, 4 * x, y);
}

__global__ void voxelise(const float4 *points, int count, float size, unsigned long long *keys,
                         int *counts, unsigned capacity)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        const float4 p = points[i];
        const unsigned long long key =
            llrintf(p.x / size) * 73856093 ^ llrintf(p.y / size) * 19349663 ^ llrintf(p.z / size);
        unsigned slot = key % capacity;
        for (unsigned long long old; (old = atomicCAS(keys + slot, 0, key)) != 0 && old != key;)
            slot = (slot + 1) % capacity;
        cuda::atomic_ref<int, cuda::thread_scope_device>(counts[slot])
            .fetch_add(1, cuda::memory_order_acq_rel);
    }
}

template <typename T> __global__ void softmax(T *rows, int length)
{
    T *row = rows + size_t(blockIdx.x) * length;
    float peak = -INFINITY;
    float sum = 0;
    for (int i = threadIdx.x; i < length; i += 32)
        peak = fmaxf(peak, row[i]);
    for (int lane = 16; lane; lane /= 2)
        peak = fmaxf(peak, __shfl_xor_sync(~0u, peak, lane));
    for (int i = threadIdx.x; i < length; i += 32)
        sum += expf(float(row[i]) - peak);
    for (int lane = 16; lane; lane /= 2)
        sum += __shfl_xor_sync(~0u, sum, lane);
    for (int i = threadIdx.x; i < length; i += 32)
        row[i] = hexp(row[i] - T(peak)) * T(1 / sum);
}
template __global__ void softmax(__half *, int);
template __global__ void softmax(__nv_bfloat16 *, int);

__global__ void particle_filter(double2 *particles, double *weights, double2 fix,
                                unsigned long long seed)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned long long mixed = (seed + i) * 0x9e3779b97f4a7c15 ^ (seed >> 29);
    const double2 noise =
        make_double2(ldexp(double(mixed), -64), erfinv(ldexp(double(mixed >> 11), -53)));
    double sine;
    double cosine;
    sincospi(noise.x, &sine, &cosine);
    particles[i] = make_double2(particles[i].x + cosine * noise.y, particles[i].y + sine * noise.y);
    weights[i] *= normcdf(rhypot(particles[i].x - fix.x, particles[i].y - fix.y)) * j0(fix.x);
}

__global__ void invert_covariances(double (*matrices)[6][6])
{
    double m[6][6];
    memcpy(m, matrices[threadIdx.x], sizeof(m));
    for (int p = 0; p < 6; p++) {
        const double pivot = 1 / m[p][p];
        m[p][p] = 1;
        for (int c = 0; c < 6; c++)
            m[p][c] *= pivot;
        for (int r = 0; r < 6; r++) {
            const double factor = r == p ? 0 : m[r][p];
            for (int c = 0; c < 6; c++)
                m[r][c] -= factor * m[p][c];
        }
    }
    memcpy(matrices[threadIdx.x], m, sizeof(m));
}

__global__ void pipelined_filter(const float4 *in, float *out, int tiles)
{
    __shared__ float4 staged[2][128];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    const auto block = cg::this_thread_block();
    auto pipeline = cuda::make_pipeline(block, &state);
    for (int t = 0; t < tiles; t++) {
        pipeline.producer_acquire();
        cuda::memcpy_async(block, staged[t % 2], in + 128 * t,
                           cuda::aligned_size_t<16>(sizeof(staged[0])), pipeline);
        pipeline.producer_commit();
        pipeline.consumer_wait();
        out[128 * t + threadIdx.x] =
            staged[t % 2][threadIdx.x].x + staged[t % 2][threadIdx.x ^ 1].w;
        pipeline.consumer_release();
    }
}

__global__ void barrier_copy(const int *in, int *out, int count)
{
    __shared__ alignas(16) int staged[256];
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    const auto block = cg::this_thread_block();
    if (threadIdx.x == 0)
        init(&barrier, blockDim.x);
    block.sync();
    cuda::memcpy_async(block, staged, in, cuda::aligned_size_t<16>(sizeof(staged)), barrier);
    barrier.arrive_and_wait();
    cg::memcpy_async(block, staged, in + staged[0], count);
    cg::wait(block);
    out[threadIdx.x] = staged[threadIdx.x];
}
