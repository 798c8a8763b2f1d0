// Single and double precision, with their rounding modes, conversions and library functions.
#include "common.cuh"

#define FOR_EACH_PRECISION(name, expression)  \
    EXPRESSION(name##_f32, float, expression) \
    EXPRESSION(name##_f64, double, expression)

FOR_EACH_PRECISION(sum, fabs(a) - b + -fabs(c))
FOR_EACH_PRECISION(product, -a *fabs(b) * c)
FOR_EACH_PRECISION(fused, fma(-a, fabs(b), -c))
FOR_EACH_PRECISION(quotient, a / b + sqrt(c))
FOR_EACH_PRECISION(clamp, fmin(fmax(a, -b), fabs(c)))
FOR_EACH_PRECISION(choose, (a < b && !(b >= c)) || isnan(a) || c == a ? a : -c)
FOR_EACH_PRECISION(indicator, (a > b) * c + (b <= c))
FOR_EACH_PRECISION(whole, floor(a) + ceil(b) + trunc(c) + rint(a))
EXPRESSION(rounded_f32, float,
           __fadd_rz(a, b) + __fmul_ru(b, c) + __fmaf_rd(a, b, c) + __saturatef(a * b) +
               __saturatef(a + c) + __saturatef(a * b + c) + a * 0.5f * c + b * 4.0f * c)
EXPRESSION(rounded_f64, double, __dadd_rz(a, b) + __dmul_ru(b, c) + __fma_rd(a, b, c))
EXPRESSION(fast, float,
           __sinf(a) + __cosf(b) + __expf(c) + __log2f(a) + rsqrtf(b) + __fdividef(a, c) +
               PTX1(float, "f", "tanh.approx.f32") + PTX1(float, "f", "sqrt.approx.ftz.f32"))
EXPRESSION(flushed, float,
           PTX2(float, "f", "add.ftz.f32") + PTX2(float, "f", "min.ftz.NaN.f32") +
               PTX2(float, "f", "set.ltu.ftz.f32.f32") + PTX3(float, "f", "fma.rn.ftz.sat.f32"))
EXPRESSION(from_f32, float,
           float(__float2int_rd(a) + __float2uint_ru(b)) + float(__float2ll_rn(c)) +
               __ull2float_rz(__float2ull_rz(a)) + __int2float_ru(int(b)) + float(double(c) * 1.1))
EXPRESSION(from_f64, double,
           double(__double2int_rd(a) + __double2uint_ru(b)) + double(__double2ll_rn(c)) +
               __ull2double_rz(__double2ull_rz(a)) + double(int(b)) + __double2float_rd(c))

KERNEL small_integers(char4 *bytes, ushort2 *shorts, float *out, double *wide, char4 bias,
                      short2 gain)
{
    const char4 b = bytes[threadIdx.x];
    const ushort2 s = shorts[threadIdx.x];
    const float total = float(b.x) * b.y + float(uint8_t(b.z)) * b.w + float(s.x) * short(s.y);
    out[threadIdx.x] = total * bias.y + gain.y;
    wide[threadIdx.x] = double(b.y) + double(s.y) + double(gain.x);
    shorts[threadIdx.x] = make_ushort2(uint16_t(total), int16_t(total * 2));
    bytes[threadIdx.x].x = int8_t(wide[0]);
}

template <typename T> __global__ void transcendental(T *data)
{
    T *x = data + 16 * thread_index();
    x[0] = sin(x[0]) + atan2(x[1], x[2]) + pow(x[3], x[4]) + erf(x[5]) + log1p(x[6]);
    x[1] = cbrt(x[7]) + fmod(x[8], x[9]) + tanh(x[10]) + hypot(x[11], x[12]) + lgamma(x[13]);
}
template __global__ void transcendental(float *);
template __global__ void transcendental(double *);

// Literals whose printed forms differ: tiny, huge, negative zero, infinite and not a number.
KERNEL literals(float *f, double *d)
{
    f += 16 * threadIdx.x;
    d += 16 * threadIdx.x;
    f[0] = f[1] * 1e-40f + f[2] * 3e38f + f[3] * 123456792.0f + f[4] * 4294967296.0f;
    f[5] = f[6] > 1e9f ? -0.0f : f[7] < -INFINITY ? NAN : f[8] + 1e-5f;
    d[0] = d[1] * 0x1p-1040 + d[2] * 0x1p1000 + d[3] * 0.375 + (d[4] == INFINITY);
}
