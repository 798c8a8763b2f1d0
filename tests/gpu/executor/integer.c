/* Integer arithmetic. Sums are wider than their terms, so that the carry is their next bit. */
#include "step.h"

static uint64_t term_of_width(const struct step *step, size_t operand, uint64_t value,
                              uint64_t mask)
{
    if (operand_has(step, operand, RTFIT_SASS_NEGATED | RTFIT_SASS_INVERTED))
        value = ~value;
    return value & mask;
}

static uint64_t term(const struct step *step, size_t operand, uint64_t value)
{
    return term_of_width(step, operand, value, UINT32_MAX) +
           operand_has(step, operand, RTFIT_SASS_NEGATED);
}

static int64_t extended(const struct step *step, uint64_t value)
{
    return step->has[MOD_U32] ? (int64_t)(uint32_t)value : (int64_t)(int32_t)value;
}

static uint64_t carry_in(const struct step *step, const uint64_t *v)
{
    return step->has[MOD_X] ? v[step->instruction.operand_count - 1] : 0;
}

static uint64_t wide_term(const struct step *step, size_t operand, uint64_t value)
{
    if (step->instruction.operands[operand].kind == RTFIT_SASS_INTEGER)
        value = (uint64_t)(int32_t)value;
    return operand_has(step, operand, RTFIT_SASS_NEGATED) ? -value : value;
}

static void add_three(const struct step *step, uint64_t *v)
{
    if (step->instruction.operands[0].count == 2) {
        v[0] = wide_term(step, 3, v[3]) + wide_term(step, 4, v[4]) + wide_term(step, 5, v[5]);
        return;
    }
    uint64_t sum = term(step, 3, v[3]) + term(step, 4, v[4]) + term(step, 5, v[5]);

    v[0] = sum + (step->has[MOD_X] ? v[6] + v[7] : 0);
    v[1] = v[0] >> 32 >= 1;
    v[2] = v[0] >> 32 >= 2;
}

static void add_two(const struct step *step, uint64_t *v)
{
    v[0] = v[1] + term(step, 2, v[2]);
}

static void shift_and_add(const struct step *step, uint64_t *v)
{
    bool has_high = step->has[MOD_HI] && !step->has[MOD_SX32];
    uint64_t wide = has_high ? v[4] << 32 | v[2] : (uint64_t)(int64_t)(int32_t)v[2];
    uint64_t shifted = wide << v[has_high ? 5 : 4] >> (step->has[MOD_HI] ? 32 : 0);

    v[0] = term(step, 2, shifted) + term(step, 3, v[3]) + carry_in(step, v);
    v[1] = v[0] >> 32 != 0;
}

static void multiply_wide(const struct step *step, uint64_t *v)
{
    uint64_t product = (uint64_t)extended(step, v[2]) * (uint64_t)extended(step, v[3]);
    uint64_t ones = carry_in(step, v) + operand_has(step, 4, RTFIT_SASS_NEGATED);
    uint64_t sum;
    bool carry = __builtin_add_overflow(product, term_of_width(step, 4, v[4], UINT64_MAX), &sum);

    carry |= __builtin_add_overflow(sum, ones, &sum);
    v[0] = step->has[MOD_HI] ? sum >> 32 : sum;
    v[1] = carry;
}

static void multiply_add(const struct step *step, uint64_t *v)
{
    if (step->has[MOD_WIDE] || step->has[MOD_HI])
        multiply_wide(step, v);
    else
        v[0] = v[1] * v[2] + term(step, 3, v[3]) + carry_in(step, v);
}

static void absolute(const struct step *step, uint64_t *v)
{
    v[0] = extended(step, v[1]) < 0 ? -v[1] : v[1];
}

static uint64_t extreme(const struct step *step, uint64_t a, uint64_t b, bool least)
{
    return (extended(step, a) < extended(step, b)) == least ? a : b;
}

static void least_or_most(const struct step *step, uint64_t *v)
{
    v[0] = extreme(step, v[1], v[2], v[3]);
}

static void least_or_most_of_three(const struct step *step, uint64_t *v)
{
    v[0] = extreme(step, extreme(step, v[1], v[2], v[4]), v[3], v[4]);
}

static void add_then_least_or_most(const struct step *step, uint64_t *v)
{
    v[0] = extreme(step, v[1] + term(step, 2, v[2]), v[3], v[4]);
}

/* With .EX these are the upper halves, and the last operand is the verdict on the lower. */
static void compare(const struct step *step, uint64_t *v)
{
    int64_t a = extended(step, v[2]), b = extended(step, v[3]);
    unsigned outcome = a < b ? LESS : a > b ? GREATER : EQUAL;
    bool holds = step->has[MOD_EX] && a == b ? v[5] : step->comparison & outcome;

    set_predicates(step, v, holds, v[4]);
}

const struct operation integer_operations[] = {
    {"IADD3", "X 64", add_three},
    {"VIADD", "", add_two},
    {"LEA", "HI X SX32", shift_and_add},
    {"IMAD", "MOV IADD SHL U32 X WIDE HI", multiply_add},
    {"IABS", "", absolute},
    {"IMNMX", "U32", least_or_most},
    {"VIMNMX", "U32", least_or_most},
    {"VIMNMX3", "U32", least_or_most_of_three},
    {"VIADDMNMX", "U32", add_then_least_or_most},
    {"ISETP", "compare U32 AND OR XOR EX", compare},
    {0},
};
