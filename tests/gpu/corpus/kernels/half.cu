// Half precision, bfloat16, TF32 and 8-bit floats.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include "common.cuh"

#define FOR_EACH_FORMAT(name, expression)      \
    EXPRESSION(name##_f16, __half, expression) \
    EXPRESSION(name##_bf16, __nv_bfloat16, expression)

FOR_EACH_FORMAT(scalar, __hfma(a, -b, __habs(c)) + a * b - c)
FOR_EACH_FORMAT(scalar_order, a < b || __hisnan(c) ? __hmax(a, c) : __hmin_nan(b, c))
FOR_EACH_FORMAT(scalar_functions, hexp2(a) + hsqrt(b) + hfloor(c) + a / b + htanh_approx(a))

#define PACKED(name, instruction) EXPRESSION(name, uint32_t, instruction)
#define FOR_EACH_PAIR(name, operands, instruction)                      \
    PACKED(name##_f16x2, operands(uint32_t, "r", instruction ".f16x2")) \
    PACKED(name##_bf16x2, operands(uint32_t, "r", instruction ".bf16x2"))

FOR_EACH_PAIR(fused, PTX3, "fma.rn")
FOR_EACH_PAIR(rectified, PTX3, "fma.rn.relu")
FOR_EACH_PAIR(least, PTX2, "min.NaN")
PACKED(saturated, PTX2(uint32_t, "r", "add.ftz.sat.f16x2") ^ PTX2(uint32_t, "r", "mul.sat.f16x2"))
PACKED(compared,
       PTX2(uint32_t, "r", "set.gt.f16x2.f16x2") ^ PTX2(uint32_t, "r", "set.neu.u32.f16x2"))
PACKED(approximate,
       PTX1(uint32_t, "r", "ex2.approx.f16x2") ^ PTX1(uint32_t, "r", "tanh.approx.f16x2"))

template <typename Pair> __global__ void swizzled(Pair *data, Pair scale)
{
    Pair *x = data + 8 * thread_index();
    x[0] = __hfma2(__lowhigh2highlow(x[1]), __hneg2(x[2]), Pair(x[3].y, x[3].y)) * scale;
    x[4] = __hadd2(Pair(x[5].x, x[5].x), Pair(1.5f, -2.0f)) * Pair(scale.y, scale.y);
    if (__hbgt2(x[6], x[7]) || __hbequ2(x[1], scale))
        x[6] = __hle2(__habs2(x[6]), x[7]) + __hcmadd(x[1], x[2], x[3]);
}
template __global__ void swizzled(__half2 *, __half2);
template __global__ void swizzled(__nv_bfloat162 *, __nv_bfloat162);

KERNEL convert(float *f, __half2 *h, __nv_bfloat162 *b, int *n, double *d, float scale, __half bias)
{
    const unsigned i = 8 * threadIdx.x;
    h[i] = __floats2half2_rn(f[i], scale);
    h[i + 1] = __half2(__float2half_rz(f[i + 1]), __float2half_ru(f[i + 2]));
    h[i + 2] = __half2(__int2half_rn(n[i]), __double2half(d[i]));
    h[i + 3] = __half2(__ushort2half_rd(n[i + 1]), __ll2half_rn(n[i + 2]));
    b[i] = __floats2bfloat162_rn(f[i], f[i + 3]);
    b[i + 1] = __nv_bfloat162(__float2bfloat16_rz(f[i + 1]), __int2bfloat16_rn(n[i]));
    b[i + 2].x = __double2bfloat16(d[i + 1]);
    f[i] = __low2float(h[i + 4]) + __high2float(h[i + 5]) + __high2float(b[i + 4]) + float(bias);
    n[i] = __half2int_rn(h[i + 6].y) + __half2ushort_rz(h[i + 6].x) + __bfloat162int_rd(b[i + 5].y);
    asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(n[i + 1]) : "f"(f[i + 4]));
    asm("cvt.rn.relu.f16x2.f32 %0, %1, %2;" : "=r"(n[i + 2]) : "f"(f[i + 4]), "f"(f[i + 5]));
    asm("cvt.rz.relu.bf16x2.f32 %0, %1, %2;" : "=r"(n[i + 3]) : "f"(f[i + 4]), "f"(f[i + 5]));
}

KERNEL eight_bit(float2 *f, __half2 *h, __nv_fp8x2_e4m3 *narrow, __nv_fp8x2_e5m2 *wide)
{
    const unsigned i = 4 * threadIdx.x;
    narrow[i] = __nv_fp8x2_e4m3(f[i]);
    narrow[i + 1] = __nv_fp8x2_e4m3(h[i]);
    wide[i] = __nv_fp8x2_e5m2(f[i + 1]);
    f[i] = float2(narrow[i + 2]);
    h[i] = __half2(wide[i + 2]);
}
