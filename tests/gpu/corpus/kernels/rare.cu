// Instructions that applications seldom use, each from a line of PTX.
#include "common.cuh"

// %0 to %3 are words, %4 and %5 long words, %6 a half word, and %7 and %8 the same in all threads.
#define PTX(name, text)                                                                        \
    KERNEL name(uint32_t *words, uint64_t *longs, uint16_t *halves, uint32_t word,             \
                uint64_t handle)                                                               \
    {                                                                                          \
        uint32_t *w = words + 4 * threadIdx.x;                                                 \
        uint64_t *l = longs + 2 * threadIdx.x;                                                 \
        asm volatile("{.reg .pred p, q;" text "}"                                              \
                     : "+r"(w[0]), "+r"(w[1]), "+r"(w[2]), "+r"(w[3]), "+l"(l[0]), "+l"(l[1]), \
                       "+h"(halves[threadIdx.x])                                               \
                     : "r"(word), "l"(handle)                                                  \
                     : "memory");                                                              \
    }
#define ALL "{%0,%1,%2,%3}"

PTX(carries, "add.cc.u32 %0,%0,%7; addc.cc.u32 %1,%1,%2; madc.hi.cc.u32 %2,%0,%1,%3; "
             "madc.lo.cc.u32 %3,%2,%7,5;"
             "subc.u32 %0,%0,9; mad.lo.cc.u64 %4,%4,%5,%8; madc.hi.u64 %5,%5,%8,77; mad.wide.s32 "
             "%4,%0,%1,1234;")
PTX(video, "vadd.s32.u32.s32.sat %0,%1.b1,%2.h1; vmad.s32.s32.u32.shr7 %1,%0.h0,%2.b2,%3; "
           "vshl.u32.u32.u32.clamp %2,%1,%3;"
           "vset4.u32.u32.lt %3,%0,%1,%2; vavrg2.u32.u32.u32 %0,%1,%2,%3; "
           "vabsdiff4.s32.s32.s32.add %1,%0,%7,%3;")
PTX(bits, "bfi.b64 %4,%4,%5,%0,%1; lop3.b32 %0,%0,%7,%2,0x1e; slct.b32.f32 %1,%0,%2,%3; cnot.b32 "
          "%2,%2; abs.s64 %5,%5;")
PTX(classes,
    "testp.subnormal.f32 p,%0; testp.finite.f64 q,%4; xor.pred p,p,q; selp.b32 %0,%1,%2,p; "
    "copysign.f64 %4,%4,%5;"
    "rcp.approx.ftz.f64 %5,%5; rsqrt.approx.ftz.f64 %4,%4; div.rz.f32 %1,%1,%2; sqrt.rp.f64 %5,%5;")
PTX(narrow, "cvt.rni.f16.f16 %6,%6; cvt.f64.f16 %4,%6; cvt.rzi.s64.f16 %5,%6; cvt.rni.sat.u8.f32 "
            "%0,%0; cvt.rmi.s16.f64 %6,%4;"
            "cvt.ftz.sat.f32.f32 %1,%1; cvt.ftz.f64.f32 %4,%2; cvt.rn.sat.f16.f32 %6,%3; "
            "cvt.sat.f32.f16 %3,%6;")
PTX(saturated, "cvt.rn.satfinite.f16x2.f32 %0,%1,%7; cvt.rn.relu.satfinite.bf16.f32 %6,%2; "
               "cvt.pack.sat.u2.s32.b32 %1,%0,%2,%3;")
PTX(half_tests, "setp.lt.f16x2 p|q,%0,%7; selp.b32 %0,%1,%2,p; selp.b32 %1,%1,%3,q; set.eq.f16.f32 "
                "%6,%2,%3; neg.f16x2 %2,%2;"
                "abs.bf16x2 %3,%3; fma.rn.ftz.relu.f16 %6,%6,%6,%6;")
PTX(texture_offsets,
    "tex.2d.v4.f32.f32 " ALL ",[%8,{%0,%1}],{1,2}; tex.level.2d.v4.f32.f32 " ALL
    ",[%8,{%0,%1}],%2,%3;"
    "tld4.g.a2d.v4.f32.f32 " ALL ",[%8,{%0,%1,%2,%3}]; tex.2d.v2.f16x2.f32 {%0,%1},[%8,{%2,%3}];")
PTX(texture_fetches,
    "tex.2d.v4.s32.s32 " ALL ",[%8,{%0,%1}]; tex.level.3d.v4.u32.s32 " ALL ",[%4,{%0,%1,%2,%3}],%3;"
    "tex.grad.a2d.v4.f32.f32 " ALL ",[%8,{%0,%1,%2,%3}],{%0,%1},{%2,%3};")
PTX(texture_sizes,
    "txq.height.b32 %0,[%8]; txq.num_mipmap_levels.b32 %1,[%8]; suq.width.b32 %2,[%8];")
PTX(surface_updates,
    "sured.b.add.2d.u32.trap [%8,{%0,%1}],%2; sured.b.max.1d.s32.zero [%4,{%0}],%3;")
PTX(caches, "createpolicy.range.L2::evict_last.L2::evict_first.b64 %5,[%4],%0,%1; "
            "ld.global.L2::cache_hint.u32 %0,[%4],%5;"
            "ldu.global.v2.u32 {%1,%2},[%8]; prefetch.global.L2::evict_last [%4]; "
            "prefetch.local.L1 [%4]; prefetchu.L1 [%8];"
            "cp.async.ca.shared.global.L2::cache_hint [%7],[%4],16,%5; ld.local.lu.u32 %3,[%4];")
PTX(orders, "atom.acq_rel.sys.exch.b32 %0,[%4],%1; red.relaxed.cta.global.max.s64 [%4],%5; "
            "red.release.gpu.add.f32 [%5],%2;"
            "fence.sc.cta; fence.proxy.alias; ld.relaxed.sys.v2.u64 {%4,%5},[%8]; "
            "red.shared.inc.u32 [%7],%3;")
PTX(counted_barriers,
    "setp.ne.u32 p,%0,0; bar.red.popc.u32 %0,2,96,p; barrier.red.and.pred q,%1,%2,!p; selp.b32 "
    "%1,%2,%3,q;"
    "mbarrier.pending_count.b64 %2,%4; shfl.sync.up.b32 %3|p,%3,%7,0,-1; @p exit;")
#if __CUDA_ARCH__ >= 860
PTX(magnitudes, "min.xorsign.abs.f32 %0,%0,%1; max.NaN.xorsign.abs.f16x2 %1,%1,%2;")
#endif
#if __CUDA_ARCH__ >= 900
PTX(brain_floats, "cvt.rn.tf32.f32 %0,%0; cvt.rz.relu.tf32.f32 %1,%1; cvt.rn.f16.bf16 %6,%6; "
                  "cvt.rni.bf16.bf16 %6,%6;"
                  "cvt.f64.bf16 %4,%6; ex2.approx.ftz.bf16x2 %2,%2; set.gt.bf16x2.bf16x2 %3,%2,%7; "
                  "cvt.rn.bf16.s64 %6,%5;")
PTX(vector_updates,
    "red.global.add.noftz.v4.f16x2 [%4]," ALL "; red.global.max.noftz.v2.bf16x2 [%5],{%0,%1};"
    "atom.shared.exch.b64 %4,[%7],%5;")
PTX(many_gpus,
    "multimem.ld_reduce.add.v4.f32 " ALL
    ",[%4]; multimem.ld_reduce.min.u32 %0,[%4]; multimem.st.v4.f32 [%5]," ALL ";"
    "multimem.red.add.u32 [%5],%1; multimem.ld_reduce.add.acc::f32.v2.bf16x2 {%2,%3},[%5];")
PTX(other_blocks,
    "red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32 [%0],%1,[%2];"
    "mbarrier.try_wait.shared.b64 p,[%0],%4,%1; selp.b32 %1,%2,%3,p; mov.u32 %2,%%aggr_smem_size;"
    "mov.u32 %3,%%cluster_nctarank; barrier.cluster.arrive.relaxed; barrier.cluster.wait; "
    "fence.acq_rel.cluster;"
    "mbarrier.complete_tx.relaxed.cta.shared.b64 [%0],%1; mbarrier.arrive_drop.shared.b64 "
    "%5,[%7],%1;")
#endif
