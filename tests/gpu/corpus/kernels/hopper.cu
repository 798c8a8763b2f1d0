// What only sm_90a has: TMA, transaction barriers, warpgroup tensor cores and register hand-over.
#include "common.cuh"

extern __shared__ uint4 tile[];

struct alignas(64) tensor_map {
    uint64_t opaque[16];
};

// %0 is a tile, %1 a barrier, %2 a tensor map, %3 a number, %4 global memory and %5 a cache policy.
#define TMA(text)                                                                                \
    asm volatile(text ::"r"(slot), "r"(slot + 4096), "l"(&map), "r"(x), "l"(global), "l"(policy) \
                 : "memory")
#define TO_SHARED ".shared::cluster.global.mbarrier::complete_tx::bytes"

KERNEL bulk_copies(const __grid_constant__ tensor_map map, void *global, int x, uint64_t policy)
{
    const unsigned slot = __cvta_generic_to_shared(tile);
    TMA("{.reg .pred p; elect.sync _|p, -1; @!p exit;}");
    TMA("prefetch.tensormap [%2]; mbarrier.init.shared.b64 [%1], 1;");
    TMA("fence.mbarrier_init.release.cluster; fence.proxy.async; fence.proxy.async.shared::cta;");
    TMA("mbarrier.arrive.expect_tx.shared.b64 _, [%1], 4096; mbarrier.expect_tx.shared.b64 [%1], "
        "%3;");
    TMA("cp.async.bulk.tensor.1d" TO_SHARED " [%0], [%2, {%3}], [%1];");
    TMA("cp.async.bulk.tensor.2d" TO_SHARED ".L2::cache_hint [%0], [%2, {%3,%3}], [%1], %5;");
    TMA("cp.async.bulk.tensor.3d" TO_SHARED ".multicast::cluster [%0], [%2, {%3,%3,%3}], [%1], 3;");
    TMA("cp.async.bulk.tensor.4d.im2col" TO_SHARED " [%0], [%2, {%3,%3,%3,%3}], [%1], {1,2};");
    TMA("cp.async.bulk.tensor.5d" TO_SHARED " [%0], [%2, {%3,%3,%3,%3,%3}], [%1];");
    TMA("cp.async.bulk.prefetch.tensor.2d.L2.global [%2, {%3,%3}];");
    TMA("cp.async.bulk" TO_SHARED " [%0], [%4], %3, [%1];");
    TMA("cp.async.bulk.prefetch.L2.global [%4], 256;");
    TMA("{.reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%1], %3; @!p bra again;}");
    TMA("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%2, {%3,%3}], [%0];");
    TMA("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group.L2::cache_hint [%2, {%3,%3,%3}], "
        "[%0], %5;");
    TMA("cp.reduce.async.bulk.tensor.2d.global.shared::cta.add.bulk_group [%2, {%3,%3}], [%0];");
    TMA("cp.async.bulk.global.shared::cta.bulk_group [%4], [%0], 512;");
    TMA("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f32 [%4], [%0], 512;");
    TMA("cp.async.bulk.prefetch.tensor.3d.L2.global.im2col [%2, {%3,%3,%3}], {1};");
    TMA("cp.async.bulk.tensor.3d.global.shared::cta.im2col_no_offs.bulk_group [%2, {%3,%3,%3}], "
        "[%0];");
    TMA("cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [%0], [%3], 64, "
        "[%1];");
    TMA("cp.reduce.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes.or.b32 "
        "[%0], [%3], 64, [%1];");
    TMA("tensormap.replace.tile.global_address.shared::cta.b1024.b64 [%0], %4;");
    TMA("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned "
        "[%4], [%0], 128;");
    TMA("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;");
    TMA("fence.proxy.tensormap::generic.acquire.gpu [%4], 128; "
        "fence.proxy.tensormap::generic.release.gpu;");
}

KERNEL remote_shared(uint32_t *data)
{
    const uint32_t x = data[threadIdx.x];
    asm volatile("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" ::"r"(x));
    asm volatile(
        "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.u32 [%0], %0, [%1];" ::"r"(x),
        "r"(x + 8));
    asm volatile("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%0,%0,%0,%0};" ::"r"(x));
    asm volatile("stmatrix.sync.aligned.m8n8.x2.shared.b16 [%0+32], {%0,%0};" ::"r"(x));
}

KERNEL double_matrices(double *data)
{
    double *x = data + 16 * threadIdx.x;
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3},{%4,%5},{%6},{%0,%1,%2,%3};"
        "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
        "{%0,%1,%2,%3},{%4,%5,%6,%7},{%5,%6},{%0,%1,%2,%3};"
        "mma.sync.aligned.m16n8k16.row.col.f64.f64.f64.f64 "
        "{%0,%1,%2,%3},{%4,%5,%6,%7,%4,%5,%6,%7},{%4,%5,%6,%7},{%0,%1,%2,%3};"
        : "+d"(x[0]), "+d"(x[1]), "+d"(x[2]), "+d"(x[3])
        : "d"(x[4]), "d"(x[5]), "d"(x[6]), "d"(x[7]));
}

// One wgmma on sums %0 to %7, descriptors %8 and %9, and inputs %10 to %13.
#define WGMMA(name, text)                                                                         \
    KERNEL __launch_bounds__(128) name(uint32_t *data, uint64_t a, uint64_t b, int steps)         \
    {                                                                                             \
        uint32_t *x = data + 16 * threadIdx.x;                                                    \
        asm volatile("{.reg .pred p; setp.ne.s32 p, %14, 0; wgmma.fence.sync.aligned;"            \
                     "wgmma.mma_async" text ";"                                                   \
                     "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;}"         \
                     : "+r"(x[0]), "+r"(x[1]), "+r"(x[2]), "+r"(x[3]), "+r"(x[4]), "+r"(x[5]),    \
                       "+r"(x[6]), "+r"(x[7])                                                     \
                     : "l"(a), "l"(b), "r"(x[8]), "r"(x[9]), "r"(x[10]), "r"(x[11]), "r"(steps)); \
    }
#define DENSE ".sync.aligned."
#define SPARSE ".sp.sync.aligned."
#define SUM4 " {%0,%1,%2,%3},"
#define SUM8 " {%0,%1,%2,%3,%4,%5,%6,%7},"
#define FROM_SHARED "%8,%9,"
#define FROM_REGISTERS "{%10,%11,%12,%13},%9,"

WGMMA(group_f16, DENSE "m64n16k16.f16.f16.f16" SUM4 FROM_SHARED "p,1,-1,1,0")
WGMMA(group_bf16, DENSE "m64n16k16.f32.bf16.bf16" SUM8 FROM_REGISTERS "1,-1,1,1")
WGMMA(group_tf32, DENSE "m64n8k8.f32.tf32.tf32" SUM4 FROM_SHARED "0,1,1")
WGMMA(group_fp8, DENSE "m64n16k32.f32.e4m3.e5m2" SUM8 FROM_SHARED "p,1,1")
WGMMA(group_fp8_registers, DENSE "m64n16k32.f16.e5m2.e4m3" SUM4 FROM_REGISTERS "p,1,1")
WGMMA(group_s8, DENSE "m64n16k32.satfinite.s32.s8.u8" SUM8 FROM_SHARED "p")
WGMMA(group_u8_registers, DENSE "m64n8k32.s32.u8.s8" SUM4 FROM_REGISTERS "p")
WGMMA(group_bits, DENSE "m64n16k256.s32.b1.b1.and.popc" SUM8 FROM_SHARED "p")
WGMMA(sparse_f16, SPARSE "m64n16k32.f32.f16.f16" SUM8 FROM_SHARED "%13,1,p,1,1,0,1")
WGMMA(sparse_tf32, SPARSE "m64n16k16.f32.tf32.tf32" SUM8 FROM_REGISTERS "%13,0,p,1,1")
WGMMA(sparse_fp8, SPARSE "m64n16k64.f32.e4m3.e4m3" SUM8 FROM_SHARED "%13,0,p,1,1")
WGMMA(sparse_s8, SPARSE "m64n16k64.s32.s8.s8" SUM8 FROM_REGISTERS "%13,0,p")

KERNEL __launch_bounds__(384, 1) hand_over_registers(float *data)
{
    if (threadIdx.x < 128) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
        data[threadIdx.x] = 0;
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
        data[threadIdx.x] *= 2;
    }
}
