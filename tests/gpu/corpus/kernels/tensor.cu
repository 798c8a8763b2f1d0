// Warp-level tensor cores, matrix loads and cp.async.
#include <cuda_bf16.h>
#include <mma.h>

#include "common.cuh"

using namespace nvcuda::wmma;

extern __shared__ uint4 tile[];

template <int M, int N, int K, typename Input, typename Stored, typename Output>
__global__ void multiply(const Stored *a, Output *c, int steps)
{
    fragment<matrix_a, M, N, K, Input, row_major> left;
    fragment<matrix_b, M, N, K, Input, col_major> right;
    fragment<accumulator, M, N, K, Output> sum;
    fill_fragment(sum, 0);
    for (int step = 0; step < steps; step++) {
        load_matrix_sync(left, a + 256 * step, 128);
        load_matrix_sync(right, reinterpret_cast<Stored *>(tile) + 256 * step, 128);
        mma_sync(sum, left, right, sum);
    }
    store_matrix_sync(c, sum, 64, mem_col_major);
}
template __global__ void multiply<16, 16, 16, half>(const half *, float *, int);
template __global__ void multiply<32, 8, 16, half>(const half *, half *, int);
template __global__ void multiply<8, 32, 16, __nv_bfloat16>(const __nv_bfloat16 *, float *, int);
template __global__ void multiply<16, 16, 8, precision::tf32>(const float *, float *, int);
template __global__ void multiply<16, 16, 16, int8_t>(const int8_t *, int *, int);
template __global__ void multiply<8, 8, 4, double>(const double *, double *, int);

// One mma instruction on registers %0 to %3 (sums) and %4 to %11 (inputs).
#define MMA(name, text)                                                                     \
    KERNEL name(uint32_t *data)                                                             \
    {                                                                                       \
        uint32_t *x = data + 16 * threadIdx.x;                                              \
        asm(text                                                                            \
            : "+r"(x[0]), "+r"(x[1]), "+r"(x[2]), "+r"(x[3])                                \
            : "r"(x[4]), "r"(x[5]), "r"(x[6]), "r"(x[7]), "r"(x[8]), "r"(x[9]), "r"(x[10]), \
              "r"(x[11]));                                                                  \
    }
#define DENSE "mma.sync.aligned."
#define SPARSE "mma.sp.sync.aligned."
#define SUM2 "{%0,%1}"
#define SUM4 "{%0,%1,%2,%3}"
#define IN_1_1 ",{%4},{%8},"
#define IN_2_1 ",{%4,%5},{%8},"
#define IN_2_2 ",{%4,%5},{%8,%9},"
#define IN_4_2 ",{%4,%5,%6,%7},{%8,%9},"
#define IN_4_4 ",{%4,%5,%6,%7},{%8,%9,%10,%11},"

MMA(f16_k8, DENSE "m16n8k8.row.col.f16.f16.f16.f16 " SUM2 IN_2_1 SUM2 ";")
MMA(bf16_k8, DENSE "m16n8k8.row.col.f32.bf16.bf16.f32 " SUM4 IN_2_1 SUM4 ";")
MMA(tf32_k4, DENSE "m16n8k4.row.col.f32.tf32.tf32.f32 " SUM4 IN_2_1 SUM4 ";")
MMA(tf32_k8, DENSE "m16n8k8.row.col.f32.tf32.tf32.f32 " SUM4 IN_4_2 SUM4 ";")
MMA(s8_m8, DENSE "m8n8k16.row.col.satfinite.s32.s8.u8.s32 " SUM2 IN_1_1 SUM2 ";")
MMA(u8_k16, DENSE "m16n8k16.row.col.s32.u8.u8.s32 " SUM4 IN_2_1 SUM4 ";")
MMA(s8_k32, DENSE "m16n8k32.row.col.s32.s8.s8.s32 " SUM4 IN_4_2 SUM4 ";")
MMA(s4_m8, DENSE "m8n8k32.row.col.s32.s4.u4.s32 " SUM2 IN_1_1 SUM2 ";")
MMA(u4_k32, DENSE "m16n8k32.row.col.s32.u4.s4.s32 " SUM4 IN_2_1 SUM4 ";")
MMA(s4_k64, DENSE "m16n8k64.row.col.s32.s4.s4.s32 " SUM4 IN_4_2 SUM4 ";")
MMA(b1_m8, DENSE "m8n8k128.row.col.s32.b1.b1.s32.and.popc " SUM2 IN_1_1 SUM2 ";")
MMA(b1_k128, DENSE "m16n8k128.row.col.s32.b1.b1.s32.and.popc " SUM4 IN_2_1 SUM4 ";")
MMA(b1_k256, DENSE "m16n8k256.row.col.s32.b1.b1.s32.xor.popc " SUM4 IN_4_2 SUM4 ";")
MMA(sparse_k16, SPARSE "m16n8k16.row.col.f16.f16.f16.f16 " SUM2 IN_2_2 SUM2 ",%11,1;")
MMA(sparse_k32, SPARSE "m16n8k32.row.col.f32.f16.f16.f32 " SUM4 IN_4_4 SUM4 ",%7,0;")
MMA(sparse_tf32, SPARSE "m16n8k16.row.col.f32.tf32.tf32.f32 " SUM4 IN_4_4 SUM4 ",%7,0;")
MMA(sparse_s8, SPARSE "m16n8k64.row.col.s32.s8.s8.s32 " SUM4 IN_4_4 SUM4 ",%7,0;")
MMA(load_matrices, "ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 " SUM2 ",[%4];"
                   "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%2},[%5+64];"
                   "movmatrix.sync.aligned.m8n8.trans.b16 %3,%6;")
#if __CUDA_ARCH__ >= 890
MMA(fp8_k32, DENSE "m16n8k32.row.col.f32.e4m3.e5m2.f32 " SUM4 IN_4_2 SUM4 ";")
MMA(sparse_fp8, SPARSE "m16n8k64.row.col.f32.e4m3.e5m2.f32 " SUM4 IN_4_4 SUM4 ",%7,0;")
#endif

KERNEL staged_copy(const uint4 *from, uint4 *to, int n)
{
    const unsigned slot = __cvta_generic_to_shared(tile + threadIdx.x);
    for (int i = threadIdx.x; i < n; i += blockDim.x) {
        asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(slot), "l"(from + i));
        asm volatile("cp.async.ca.shared.global [%0+8], [%1+32], 8, %2;" ::"r"(slot), "l"(from + i),
                     "r"(n & 7));
        asm volatile("cp.async.cg.shared.global.L2::128B [%0+512], [%1], 16;" ::"r"(slot),
                     "l"(from + blockIdx.x));
        asm volatile("cp.async.commit_group; cp.async.wait_group 1;" ::: "memory");
        to[i] = tile[threadIdx.x ^ 1];
    }
    asm volatile("cp.async.wait_all;" ::: "memory");
}

KERNEL arrive_and_wait(uint64_t *out, unsigned count)
{
    const unsigned barrier = __cvta_generic_to_shared(tile + threadIdx.y);
    uint64_t state;
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(barrier), "r"(count));
    asm volatile("cp.async.mbarrier.arrive.shared.b64 [%0];" ::"r"(barrier));
    asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(barrier));
    asm volatile("mbarrier.arrive.shared.b64 %0, [%1];" : "=l"(state) : "r"(barrier));
    asm volatile(
        "{.reg .pred p; again: mbarrier.test_wait.shared.b64 p, [%0], %1; @!p bra again;}" ::"r"(
            barrier),
        "l"(state));
    asm volatile("mbarrier.arrive_drop.noComplete.shared.b64 %0, [%1], 2;"
                 : "=l"(*out)
                 : "r"(barrier));
    asm volatile("mbarrier.inval.shared.b64 [%0];" ::"r"(barrier));
}
