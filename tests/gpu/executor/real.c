/* Floating-point arithmetic. MUFU is correctly rounded here, and only close to that on a GPU. */
#include "real.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

#include "machine.h"

#define CANONICAL_NAN 0x7fffffff

float single_from_bits(uint64_t bits)
{
    uint32_t low = (uint32_t)bits;
    float value;

    memcpy(&value, &low, sizeof(value));
    return value;
}

double double_from_bits(uint64_t bits)
{
    double value;

    memcpy(&value, &bits, sizeof(value));
    return value;
}

static uint64_t with_signs(const struct step *step, const uint64_t *v, size_t operand, unsigned bit)
{
    uint64_t bits = v[operand], sign = UINT64_C(1) << bit;

    if (operand_has(step, operand, RTFIT_SASS_ABSOLUTE))
        bits &= ~sign;
    return operand_has(step, operand, RTFIT_SASS_NEGATED) ? bits ^ sign : bits;
}

static float flushed(const struct step *step, float value)
{
    return step->has[MOD_FTZ] && fpclassify(value) == FP_SUBNORMAL ? copysignf(0, value) : value;
}

float single_source(const struct step *step, const uint64_t *v, size_t operand)
{
    return flushed(step, single_from_bits(with_signs(step, v, operand, 31)));
}

double double_source(const struct step *step, const uint64_t *v, size_t operand)
{
    return double_from_bits(with_signs(step, v, operand, 63));
}

uint64_t single_result(const struct step *step, float value)
{
    uint32_t bits;

    value = step->has[MOD_SAT] ? fminf(fmaxf(value, 0), 1) : flushed(step, value);
    memcpy(&bits, &value, sizeof(bits));
    return isnan(value) ? CANONICAL_NAN : bits;
}

uint64_t double_result(double value)
{
    uint64_t bits;

    memcpy(&bits, &value, sizeof(bits));
    return bits;
}

void rounding_begin(const struct step *step)
{
    if (step->has[MOD_RM])
        fesetround(FE_DOWNWARD);
    else if (step->has[MOD_RP])
        fesetround(FE_UPWARD);
    else if (step->has[MOD_RZ])
        fesetround(FE_TOWARDZERO);
}

void rounding_end(const struct step *step)
{
    if (step->has[MOD_RM] || step->has[MOD_RP] || step->has[MOD_RZ])
        fesetround(FE_TONEAREST);
}

/* The opcode's second letter tells ADD, MUL and FMA apart. */
static void single_arithmetic(const struct step *step, uint64_t *v)
{
    char kind = step->mnemonic[1];

    rounding_begin(step);
    float a = single_source(step, v, 1), b = single_source(step, v, 2);
    volatile float result = kind == 'A'   ? a + b
                            : kind == 'M' ? a * b
                                          : fmaf(a, b, single_source(step, v, 3));

    rounding_end(step);
    v[0] = single_result(step, result);
}

static void double_arithmetic(const struct step *step, uint64_t *v)
{
    char kind = step->mnemonic[1];

    rounding_begin(step);
    double a = double_source(step, v, 1), b = double_source(step, v, 2);
    volatile double result = kind == 'A'   ? a + b
                             : kind == 'M' ? a * b
                                           : fma(a, b, double_source(step, v, 3));

    rounding_end(step);
    v[0] = double_result(result);
}

static bool holds(const struct step *step, double a, double b)
{
    return step->comparison & (a < b ? LESS : a > b ? GREATER : a == b ? EQUAL : UNORDERED);
}

static void compare_singles(const struct step *step, uint64_t *v)
{
    set_predicates(step, v, holds(step, single_source(step, v, 2), single_source(step, v, 3)),
                   v[4]);
}

static void compare_doubles(const struct step *step, uint64_t *v)
{
    set_predicates(step, v, holds(step, double_source(step, v, 2), double_source(step, v, 3)),
                   v[4]);
}

static void choose(const struct step *step, uint64_t *v)
{
    v[0] = with_signs(step, v, v[3] ? 1 : 2, 31);
}

static void least_or_most(const struct step *step, uint64_t *v)
{
    float a = single_source(step, v, 1), b = single_source(step, v, 2);

    v[0] = single_result(step, v[3] ? fminf(a, b) : fmaxf(a, b));
}

/* Whether a division needs the slow path, which is right for any numbers. */
static void check_division(const struct step *step, uint64_t *v)
{
    float a = fabsf(single_source(step, v, 1)), b = fabsf(single_source(step, v, 2));

    v[0] = !(a > 0x1p-60F && a < 0x1p60F && b > 0x1p-60F && b < 0x1p60F);
}

static void special_function(const struct step *step, uint64_t *v)
{
    double x = single_source(step, v, 1);

    if (step->has[MOD_RCP])
        x = 1 / x;
    else if (step->has[MOD_RSQ])
        x = 1 / sqrt(x);
    else if (step->has[MOD_SQRT])
        x = sqrt(x);
    else
        x = step->has[MOD_EX2] ? exp2(x) : log2(x);
    v[0] = single_result(step, (float)x);
}

/* The compiler loads constants as -0 * 0 + a pair of halves. */
static void load_halves(struct warp *warp)
{
    const struct rtfit_sass_operand *operands = warp->step->instruction.operands;

    if (operands[1].number != RTFIT_SASS_RZ || operands[2].kind != RTFIT_SASS_REGISTER ||
        operands[2].number != RTFIT_SASS_RZ || operands[3].kind != RTFIT_SASS_FLOAT16)
        fault(warp, "the executor does not know arithmetic in half precision");
    EACH_LANE (lane, warp->enabled)
        warp->values[lane][0] = warp->values[lane][3] << 16 | warp->values[lane][4];
}

const struct operation real_operations[] = {
    {"FADD", "FTZ RM RP RZ SAT", single_arithmetic},
    {"FMUL", "FTZ RM RP RZ SAT", single_arithmetic},
    {"FFMA", "FTZ RM RP RZ SAT", single_arithmetic},
    {"FSETP", "compare FTZ AND OR XOR", compare_singles},
    {"FSEL", "", choose},
    {"FMNMX", "FTZ", least_or_most},
    {"FCHK", "", check_division, .queue = QUEUE_MATH},
    {"MUFU", "RCP RSQ SQRT EX2 LG2", special_function, .queue = QUEUE_MATH},
    {"HFMA2", "MMA", .run = load_halves},
    {"DADD", "RM RP RZ", double_arithmetic, .queue = QUEUE_DOUBLE},
    {"DMUL", "RM RP RZ", double_arithmetic, .queue = QUEUE_DOUBLE},
    {"DFMA", "RM RP RZ", double_arithmetic, .queue = QUEUE_DOUBLE},
    {"DSETP", "compare AND OR XOR", compare_doubles, .queue = QUEUE_DOUBLE},
    {0},
};
