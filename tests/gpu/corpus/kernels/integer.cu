// Integer arithmetic, logic and comparison, on the vector and the uniform data paths.
#include "common.cuh"

#define FOR_EACH_WIDTH(name, expression)         \
    EXPRESSION(name##_s16, int16_t, expression)  \
    EXPRESSION(name##_u8, uint8_t, expression)   \
    EXPRESSION(name##_s32, int32_t, expression)  \
    EXPRESSION(name##_u32, uint32_t, expression) \
    EXPRESSION(name##_s64, int64_t, expression)  \
    EXPRESSION(name##_u64, uint64_t, expression)

FOR_EACH_WIDTH(sum, a + b - c)
FOR_EACH_WIDTH(multiply_add, (a * b) - c)
FOR_EACH_WIDTH(logic, (a & ~b) ^ (c | a))
FOR_EACH_WIDTH(shift, (a << (b & 63)) + (c >> (b & 63)))
FOR_EACH_WIDTH(scaled, (a << 3) + b + (c >> 5))
FOR_EACH_WIDTH(choose, (a < b && b != c) || a >= c ? a : c - 1)
FOR_EACH_WIDTH(clamp, min(max(a, b), c))
EXPRESSION(divide_s32, int32_t, a / b + a % c)
EXPRESSION(divide_u64, uint64_t, a / b + c)
EXPRESSION(high_s32, int32_t, __mulhi(a, b) + c)
EXPRESSION(high_u32, uint32_t, __umulhi(a, b) + c)
EXPRESSION(high_s64, int64_t, __mul64hi(a, b) + c)
EXPRESSION(high_u64, uint64_t, __umul64hi(a, b) + c)
EXPRESSION(widening, int64_t, int64_t(int32_t(a)) * int32_t(b) + c)
EXPRESSION(narrow_product, int32_t, __mul24(a, b) + __umul24(b, c))
EXPRESSION(magnitude, int32_t, abs(a) + __sad(a, b, c) + __usad(b, c, a))
EXPRESSION(bit_counts, uint32_t, __popc(a) + __clz(b) + __ffs(c) + __brev(a) + __popc(~c))
EXPRESSION(bit_counts_64, uint64_t, __popcll(a) + __clzll(b) + __ffsll(c) + __brevll(a))
EXPRESSION(permute, uint32_t, __byte_perm(a, b, c))
EXPRESSION(permute_modes, uint32_t,
           PTX3(uint32_t, "r", "prmt.b32.f4e") + PTX3(uint32_t, "r", "prmt.b32.b4e") +
               PTX3(uint32_t, "r", "prmt.b32.rc8") + PTX3(uint32_t, "r", "prmt.b32.ecl") +
               PTX3(uint32_t, "r", "prmt.b32.ecr") + PTX3(uint32_t, "r", "prmt.b32.rc16"))
EXPRESSION(funnel, uint32_t,
           __funnelshift_l(a, b, c) + __funnelshift_rc(a, b, c) + __funnelshift_r(b, a, c))
EXPRESSION(fields, uint32_t,
           PTX3(uint32_t, "r", "bfe.u32") + PTX3(uint32_t, "r", "bfe.s32") +
               PTX2(uint32_t, "r", "bmsk.clamp.b32") + PTX2(uint32_t, "r", "bmsk.wrap.b32") +
               PTX2(uint32_t, "r", "szext.wrap.s32") + PTX2(uint32_t, "r", "szext.clamp.u32"))
EXPRESSION(find_bit, uint32_t,
           PTX1(uint32_t, "r", "bfind.s32") + PTX1(uint32_t, "r", "bfind.shiftamt.u32") +
               __fns(a, b, c))
EXPRESSION(saturate, int32_t,
           PTX2(int32_t, "r", "add.sat.s32") + PTX3(int32_t, "r", "mad.hi.sat.s32"))
EXPRESSION(dot, uint32_t,
           PTX3(uint32_t, "r", "dp4a.u32.s32") ^ PTX3(uint32_t, "r", "dp4a.s32.u32") ^
               PTX3(uint32_t, "r", "dp2a.lo.s32.s32") ^ PTX3(uint32_t, "r", "dp2a.hi.u32.u32"))
EXPRESSION(packed_bytes, uint32_t,
           __vabsdiffu4(a, b) + __vsadu4(b, c) + __vaddss4(a, c) + __vsads4(a, b))
EXPRESSION(packed_halves, uint32_t,
           __vmaxs2(a, b) + __vadd2(b, c) + __vminu2(a, c) + __vsub2(a, b) + __vcmpgts2(a, b))
EXPRESSION(dynamic_programming, uint32_t,
           __vimax3_s32(a, b, c) + __viaddmin_u32(a, b, c) + __vimin3_s16x2_relu(a, b, c) +
               __viaddmax_s16x2_relu(a, b, c) + __vimax_s32_relu(a, b))
EXPRESSION(pack_saturated, uint32_t,
           PTX3(uint32_t, "r", "cvt.pack.sat.u8.s32.b32") +
               PTX3(uint32_t, "r", "cvt.pack.sat.s4.s32.b32") +
               PTX2(uint32_t, "r", "cvt.pack.sat.s16.s32") + PTX1(uint32_t, "r", "cvt.sat.u8.s32") +
               PTX1(uint32_t, "r", "cvt.sat.s16.s32"))

KERNEL wide_product(unsigned __int128 *data, unsigned __int128 factor)
{
    unsigned __int128 *mine = data + 2 * thread_index();
    mine[0] = mine[0] * factor - (mine[1] >> 7) + (mine[0] < mine[1]);
}

// Loop-carried values that are the same in every thread live in uniform registers.
KERNEL uniform_loop(uint32_t *out, uint32_t seed, int32_t step, uint64_t wide, int count)
{
    uint32_t x = seed + blockIdx.x;
    int32_t y = step;
#pragma unroll 1
    for (int i = 0; i < count; i++) {
        x = __byte_perm(x, y, 0x2103) + __popc(x) + __clz(y) + __brev(x) + (x >> (i & 7));
        y = (x > seed && y < step) || i == 3 ? y * step + int16_t(x) : (y ^ x) - __umulhi(x, seed);
        wide = wide * x + (wide >> 9) + (uint64_t(y) << 4) + (wide > x ? 1 : int64_t(y) * step);
        out[wide + threadIdx.x] += x & y;
    }
}

// More live predicates than predicate registers.
KERNEL many_flags(int *data, int count)
{
    bool flags[20];
    for (int i = 0; i < 20; i++)
        flags[i] = data[threadIdx.x + 64 * i] > i;
#pragma unroll 1
    for (int round = 0; round < count; round++) {
        for (int i = 0; i < 20; i++) {
            if (flags[i])
                data[round * i + threadIdx.x] = round;
            flags[i] = flags[i] != (flags[(i + 1) % 20] && round > i);
        }
    }
}
