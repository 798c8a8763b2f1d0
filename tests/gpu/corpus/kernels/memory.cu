// Loads, stores and atomics in every space, of every size, with every ordering and cache hint.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "common.cuh"

__constant__ uint4 constants[256];
__device__ uint4 globals[256];
extern __shared__ uint4 tile[];

template <typename T>
__global__ void spaces(T *data, const T *__restrict__ input, T **pointers, int n)
{
    T *shared = reinterpret_cast<T *>(tile);
    T local[24];
    const unsigned i = threadIdx.x;
    for (int k = 0; k < n; k++)
        local[k] = input[i + k];
    shared[i] = local[n / 2];
    shared[n] = reinterpret_cast<T *>(constants)[i];
    shared[i + n + 3] = reinterpret_cast<T *>(constants)[n];
    __syncthreads();
    T *generic = n > 5 ? pointers[i] : shared + i;
    generic[1] = generic[-2];
    data[i] = shared[i ^ 1];
    data[i + 64] = shared[blockIdx.x];
    data[i + 128] = local[i % 24];
    data[-3] = reinterpret_cast<T *>(globals)[n];
}
template __global__ void spaces(int8_t *, const int8_t *, int8_t **, int);
template __global__ void spaces(uint16_t *, const uint16_t *, uint16_t **, int);
template __global__ void spaces(float *, const float *, float **, int);
template __global__ void spaces(double *, const double *, double **, int);
template __global__ void spaces(uint4 *, const uint4 *, uint4 **, int);

#define LOAD(hint)                                                                       \
    asm volatile("ld." hint ".u32 %0, [%1];" : "=r"(value) : "l"(p + total) : "memory"); \
    total += value
#define STORE(hint) asm volatile("st." hint ".u32 [%0], %1;" ::"l"(p++), "r"(total) : "memory")

KERNEL hints(uint32_t *p, const int8_t *bytes, const int16_t *shorts)
{
    uint32_t total = bytes[threadIdx.x] + shorts[threadIdx.x];
    uint32_t value;
    uint64_t policy;
    LOAD("global.ca");
    LOAD("global.cg");
    LOAD("global.cs");
    LOAD("global.lu");
    LOAD("global.cv");
    LOAD("volatile");
    LOAD("relaxed.cta");
    LOAD("acquire.gpu");
    LOAD("acquire.sys.global");
    LOAD("global.nc.L1::no_allocate.L2::256B");
    LOAD("global.L1::evict_last.L2::64B");
    LOAD("global.L1::evict_unchanged.L2::128B");
    LOAD("mmio.relaxed.sys.global");
    STORE("global.cg");
    STORE("global.cs");
    STORE("global.wt");
    STORE("volatile");
    STORE("release.cta");
    STORE("release.gpu.global");
    STORE("global.L1::no_allocate");
    asm volatile("createpolicy.fractional.L2::evict_last.b64 %0, 0.5;" : "=l"(policy));
    asm volatile("st.global.L2::cache_hint.u32 [%0], %1, %2;" ::"l"(p), "r"(total), "l"(policy));
    asm volatile("prefetch.global.L2 [%0]; prefetch.global.L1 [%0+128];" ::"l"(p + total));
    asm volatile("discard.global.L2 [%0], 128;" ::"l"(p + total));
    asm volatile("applypriority.global.L2::evict_normal [%0], 128;" ::"l"(p + total));
    __threadfence_block();
    p[1] = total;
    __threadfence();
    p[2] = total;
    __threadfence_system();
    asm volatile("fence.acq_rel.gpu;");
}

KERNEL which_space(void **pointers, int *out)
{
    const void *p = pointers[threadIdx.x];
    out[threadIdx.x] = __isGlobal(p) + 2 * __isShared(p) + 4 * __isLocal(p) + 8 * __isConstant(p);
}

// Runs `op` on global, shared and generic addresses, with and without using the result.
template <typename T, typename Op> INLINE void everywhere(T *data, T **pointers, Op op)
{
    T *shared = reinterpret_cast<T *>(tile);
    const unsigned i = threadIdx.x;
    const T value = data[i];
    data[i + 32] = op(data + 2 * i + 1, value);
    data[i + 64] = op(shared + i + 2, value);
    data[i + 96] = op(pointers[i], value);
    op(data + 3 * i, value);
    op(shared + blockIdx.x, value);
    op(data, value);
}

#define ATOMIC(name, T, expression)                                            \
    KERNEL atomic_##name(T *data, T **pointers)                                \
    {                                                                          \
        everywhere(data, pointers, [](T *p, T v) -> T { return expression; }); \
    }

typedef unsigned long long u64;
ATOMIC(add, int, atomicAdd(p, v) + atomicAdd(p + 1, 1))
ATOMIC(order, int, atomicMin(p, v) + atomicMax_block(p, v))
ATOMIC(wrap, unsigned, atomicInc(p, v) + atomicDec_system(p, v))
ATOMIC(logic, unsigned, atomicAnd(p, v) + atomicOr(p, v) + atomicXor(p, v))
ATOMIC(swap, unsigned, atomicExch(p, v) + atomicCAS(p, v, v + 1))
ATOMIC(wide, u64, atomicAdd(p, v) + atomicExch(p, v) + atomicCAS(p, v, 0) + atomicOr(p, v))
ATOMIC(wide_signed, long long, atomicMin(p, v))
ATOMIC(narrow, unsigned short, atomicCAS(p, v, 3))
ATOMIC(f32, float, atomicAdd(p, v))
ATOMIC(f64, double, atomicAdd(p, v))
ATOMIC(f16, __half, atomicAdd(p, v))
ATOMIC(f16x2, __half2, atomicAdd(p, v))
ATOMIC(bf16x2, __nv_bfloat162, atomicAdd(p, v))

#if __CUDA_ARCH__ >= 900
KERNEL atomic_vectors(float4 *quads, float2 *pairs, unsigned __int128 *wide)
{
    const unsigned i = threadIdx.x;
    quads[i] = atomicAdd(quads + 2 * i, quads[i]);
    atomicAdd(pairs + 2 * i, pairs[i]);
    wide[i] = atomicCAS(wide + 2 * i, wide[i], wide[i + 1]) + atomicExch(wide + 3 * i, wide[i]);
}
#endif

struct coefficients {
    float values[64];
    int8_t taps[16];
    int16_t offsets[16];
};

KERNEL indexed_parameter(const __grid_constant__ coefficients table, float *out, int n)
{
    float total = table.values[threadIdx.x] * table.taps[threadIdx.y];
    for (int i = 0; i < n; i++)
        total += table.values[i] * out[table.offsets[i] + table.taps[i]];
    out[threadIdx.x] = total;
}
