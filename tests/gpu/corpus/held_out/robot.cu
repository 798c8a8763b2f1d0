// Planning, signal processing and inference, written as an application would be.
#include <cuda/semaphore>
#include <cuda/std/complex>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;
using Complex = cuda::std::complex<float>;

__global__ void radar_spectrum(const short2 *samples, float *power)
{
    __shared__ float2 storage[512];
    Complex *bins = reinterpret_cast<Complex *>(storage);
    const short2 sample = samples[blockIdx.x * 512 + threadIdx.x];
    bins[__brev(threadIdx.x) >> 23] =
        Complex(sample.x, sample.y) * (0.5f - 0.5f * cospif(threadIdx.x / 256.0f));
    for (unsigned half = 1; half < 512; half *= 2) {
        __syncthreads();
        const unsigned at = threadIdx.x / half * 2 * half + threadIdx.x % half;
        if (threadIdx.x < 256) {
            const Complex turned =
                bins[at + half] * cuda::std::polar(1.0f, -3.14159265f * (at % half) / half);
            bins[at + half] = bins[at] - turned;
            bins[at] += turned;
        }
    }
    __syncthreads();
    power[blockIdx.x * 512 + threadIdx.x] =
        20 * log10f(abs(bins[threadIdx.x])) + arg(bins[threadIdx.x]);
}

__global__ void roll_out(const double *controls, const uint8_t *costs, double *scores, int steps,
                         double dt, int3 size)
{
    double x = 0, y = 0, heading = 0, score = 0;
    for (int t = 0; t < steps; t++) {
        const double2 control =
            reinterpret_cast<const double2 *>(controls)[t * blockDim.x + threadIdx.x];
        heading = remainder(heading + dt * control.x * tan(control.y), 6.283185307179586);
        x += dt * control.x * cos(heading);
        y += dt * control.x * sin(heading);
        score += costs[lround(y) % size.y * size.x + lround(x) % size.x] + asinh(control.y);
    }
    atomicAdd(scores + blockIdx.x, exp10(-score));
}

__global__ void wavefront(const int *starts, const int *neighbours, int *depth, int *changed,
                          int nodes)
{
    const auto grid = cg::this_grid();
    for (int level = 0; *changed >= level; level++) {
        for (int node = grid.thread_rank(); node < nodes; node += grid.size()) {
            for (int edge = starts[node]; depth[node] == level && edge < starts[node + 1]; edge++) {
                if (atomicMin(depth + neighbours[edge], level + 1) > level + 1)
                    cg::reduce_update_async(
                        cg::coalesced_threads(),
                        cuda::atomic_ref<int, cuda::thread_scope_device>(*changed), level + 1,
                        cg::greater<int>());
            }
        }
        grid.sync();
    }
}

__global__ void suppress_overlaps(const float4 *boxes, uint64_t *masks, float limit, int count)
{
    const float4 a = __ldg(boxes + blockIdx.x * 64 + threadIdx.x);
    uint64_t mask = 0;
    for (int i = 0; i < min(64, count); i++) {
        const float4 b = boxes[blockIdx.y * 64 + i];
        const float common =
            fdimf(fminf(a.z, b.z), fmaxf(a.x, b.x)) * fdimf(fminf(a.w, b.w), fmaxf(a.y, b.y));
        mask |= uint64_t(common / ((a.z - a.x) * (a.w - a.y) + (b.z - b.x) * (b.w - b.y) - common) >
                         limit)
                << i;
    }
    __stcs(masks + (blockIdx.x * 64 + threadIdx.x) * gridDim.y + blockIdx.y, mask);
}

template <typename Pair, typename Narrow>
__global__ void normalise(const Pair *in, const Pair *gain, Narrow *out, int pairs)
{
    Pair squares = Pair(0.0f, 0.0f);
    for (int i = threadIdx.x; i < pairs; i += 32)
        squares = __hfma2(in[i], in[i], squares);
    for (int lane = 16; lane; lane /= 2)
        squares += __shfl_xor_sync(~0u, squares, lane);
    const Pair scale = h2rsqrt(squares / Pair(pairs, pairs));
    for (int i = threadIdx.x; i < pairs; i += 32) {
        const Pair x =
            __hmin2(__hmax2(in[i] * scale * gain[i], Pair(-6.0f, -6.0f)), Pair(6.0f, 6.0f));
        out[i] = Narrow(float((x * h2rcp(Pair(1.0f, 1.0f) + h2exp(-x))).y));
    }
}
template __global__ void normalise(const __half2 *, const __half2 *, __nv_fp8_e4m3 *, int);
template __global__ void normalise(const __nv_bfloat162 *, const __nv_bfloat162 *, int8_t *, int);

__global__ void quantised_row(const uint4 *weights, const int *activations, const __half *scales,
                              __half *out, int words)
{
    int sum = 0;
    for (int i = threadIdx.x; i < words; i += 32) {
        const uint4 w = __ldcs(weights + blockIdx.x * words + i);
        for (unsigned packed : {w.x, w.y, w.z, w.w}) {
            sum = __dp4a(int(__vsub4(packed & 0x0f0f0f0f, 0x08080808)), activations[2 * i], sum);
            sum = __dp4a(int(__vsubss4(packed >> 4 & 0x0f0f0f0f, 0x08080808)),
                         activations[2 * i + 1], sum);
        }
    }
    atomicAdd(out + blockIdx.x, __int2half_rn(__reduce_add_sync(~0u, sum)) * scales[blockIdx.x]);
}

__global__ void log_event(cuda::binary_semaphore<cuda::thread_scope_system> *lock, char *log,
                          const char *text, size_t length)
{
    lock->acquire();
    memcpy(log + clock() % 997, text, length);
    memset(log, threadIdx.x, length / 3);
    lock->release();
}
