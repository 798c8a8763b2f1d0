/* Conversions between integers of 32 or 64 bits, singles and doubles. */
#include <math.h>

#include "real.h"

static bool has_double_result(const struct step *step)
{
    return step->instruction.operands[0].count == 2;
}

static void store_real(const struct step *step, uint64_t *v, long double value)
{
    rounding_begin(step);
    volatile long double exact = value;
    volatile double wide = (double)exact;
    volatile float narrow = (float)exact;

    rounding_end(step);
    v[0] = has_double_result(step) ? double_result(wide) : single_result(step, narrow);
}

static void integer_to_real(const struct step *step, uint64_t *v)
{
    if (step->has[MOD_U32] || step->has[MOD_U64])
        store_real(step, v, (long double)v[1]);
    else
        store_real(step, v, (long double)(step->has[MOD_S64] ? (int64_t)v[1] : (int32_t)v[1]));
}

static void real_to_real(const struct step *step, uint64_t *v)
{
    store_real(step, v,
               has_double_result(step) ? single_source(step, v, 1) : double_source(step, v, 1));
}

static double whole_source(const struct step *step, const uint64_t *v)
{
    double value = step->has[MOD_F64] ? double_source(step, v, 1) : single_source(step, v, 1);

    if (step->has[MOD_TRUNC])
        return trunc(value);
    if (step->has[MOD_FLOOR])
        return floor(value);
    return step->has[MOD_CEIL] ? ceil(value) : nearbyint(value);
}

static void round_real(const struct step *step, uint64_t *v)
{
    store_real(step, v, whole_source(step, v));
}

static void real_to_integer(const struct step *step, uint64_t *v)
{
    bool is_signed = !step->has[MOD_U32] && !step->has[MOD_U64];
    long double limit = ldexpl(1, (has_double_result(step) ? 64 : 32) - is_signed);
    long double value = whole_source(step, v);

    value = isnan(value) ? 0 : fminl(fmaxl(value, is_signed ? -limit : 0), limit - 1);
    v[0] = is_signed ? (uint64_t)(int64_t)value : (uint64_t)value;
}

const struct operation conversion_operations[] = {
    {"I2F", "F64 U32 U64 S64 RM RP RZ", integer_to_real, .queue = QUEUE_MATH},
    {"I2FP", "F32 U32 S32 RZ", integer_to_real},
    {"F2F", "F32 F64 FTZ RM RP RZ", real_to_real, .queue = QUEUE_MATH},
    {"FRND", "F64 FTZ FLOOR CEIL TRUNC", round_real, .queue = QUEUE_MATH},
    {"F2I", "F64 U32 U64 S64 FTZ FLOOR CEIL TRUNC NTZ", real_to_integer, .queue = QUEUE_MATH},
    {0},
};
