/* Moves, logic, shifts and bit counts. */
#include "machine.h"

static void move(struct warp *warp)
{
    const struct rtfit_sass_instruction *instruction = &warp->step->instruction;

    if (instruction->operand_count > 2 && instruction->operands[2].value != 0xf)
        fault(warp, "the executor does not know a move to part of a quad");
    EACH_LANE (lane, warp->enabled)
        warp->values[lane][0] = warp->values[lane][1];
}

static void choose(const struct step *step, uint64_t *v)
{
    (void)step;
    v[0] = v[3] ? v[1] : v[2];
}

static uint32_t look_up(uint64_t table, uint64_t a, uint64_t b, uint64_t c)
{
    uint64_t result = 0;

    for (unsigned row = 0; row < 8; row++) {
        if (table >> row & 1)
            result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    }
    return (uint32_t)result;
}

static void logic(const struct step *step, uint64_t *v)
{
    v[1] = look_up(v[5], v[2], v[3], v[4]);
    v[0] = step->has[MOD_PAND] ? v[1] && v[6] : v[1] || v[6];
}

/* Its sources are predicates, or the signs of registers. */
static void predicate_logic(const struct step *step, uint64_t *v)
{
    unsigned bit = step->instruction.operands[2].kind == RTFIT_SASS_REGISTER ? 31 : 0;

    v[0] = look_up(v[5], v[2], v[3], v[4]) >> bit & 1;
    v[1] = look_up(v[6], v[2], v[3], v[4]) >> bit & 1;
}

static void predicates_to_register(const struct step *step, uint64_t *v)
{
    unsigned shift = 8U * step->has[MOD_B1] + 16U * step->has[MOD_B2] + 24U * step->has[MOD_B3];
    uint64_t mask = v[3] & 0xff;

    v[0] = (v[2] & ~(mask << shift)) | (v[1] & mask) << shift;
}

static void register_to_predicates(const struct step *step, uint64_t *v)
{
    v[0] = (v[0] & ~v[2]) | (v[1] >> 8 * step->instruction.operands[1].selector & v[2]);
}

/* .W wraps a count of bits, where it is otherwise clamped. */
static unsigned bit_count(const struct step *step, uint64_t count, unsigned width)
{
    return (unsigned)(step->has[MOD_W] ? count % width : count < width ? count : width);
}

static void funnel_shift(const struct step *step, uint64_t *v)
{
    unsigned count = bit_count(step, v[2], step->has[MOD_U64] || step->has[MOD_S64] ? 64 : 32);
    uint64_t wide = v[3] << 32 | v[1];
    uint64_t fill = (step->has[MOD_S32] || step->has[MOD_S64]) && wide >> 63 ? UINT64_MAX : 0;

    if (step->has[MOD_L])
        wide = count == 64 ? 0 : wide << count;
    else
        wide = count == 64 ? fill : ((wide ^ fill) >> count) ^ fill;
    v[0] = step->has[MOD_HI] ? wide >> 32 : wide;
}

static void permute(const struct step *step, uint64_t *v)
{
    uint64_t bytes = v[3] << 32 | v[1];

    (void)step;
    v[0] = 0;
    for (unsigned i = 0; i < 4; i++) {
        uint64_t choice = v[2] >> 4 * i, byte = bytes >> 8 * (choice & 7) & 0xff;

        v[0] |= (choice & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
    }
}

static void extend(const struct step *step, uint64_t *v)
{
    uint64_t top = UINT64_C(1) << bit_count(step, v[2], 32);

    v[0] = v[1] & (top - 1);
    if (!step->has[MOD_U32] && (v[0] & top / 2))
        v[0] -= top;
}

static void make_mask(const struct step *step, uint64_t *v)
{
    v[0] = ((UINT64_C(1) << bit_count(step, v[2], 32)) - 1) << bit_count(step, v[1], 32);
}

static uint32_t counted_bits(const struct step *step, const uint64_t *v, size_t operand)
{
    return (uint32_t)(operand_has(step, operand, RTFIT_SASS_INVERTED) ? ~v[operand] : v[operand]);
}

static void find_leading_one(const struct step *step, uint64_t *v)
{
    uint32_t bits = counted_bits(step, v, 2);

    if (!step->has[MOD_U32] && bits >> 31)
        bits = ~bits;
    v[1] = bits != 0;
    v[0] = bits ? (unsigned)__builtin_clz(bits) ^ (step->has[MOD_SH] ? 0 : 31) : UINT32_MAX;
}

static void count_ones(const struct step *step, uint64_t *v)
{
    v[0] = (unsigned)__builtin_popcount(counted_bits(step, v, 1));
}

static void reverse(const struct step *step, uint64_t *v)
{
    (void)step;
    v[0] = 0;
    for (unsigned i = 0; i < 32; i++)
        v[0] |= (v[1] >> i & 1) << (31 - i);
}

const struct operation logic_operations[] = {
    {"MOV", "", .run = move},
    {"SEL", "", choose},
    {"LOP3", "LUT PAND", logic},
    {"PLOP3", "LUT", predicate_logic},
    {"P2R", "B1 B2 B3", predicates_to_register},
    {"UP2UR", "B1 B2 B3", predicates_to_register},
    {"R2P", "", register_to_predicates},
    {"UR2UP", "", register_to_predicates},
    {"SHF", "L R W U32 S32 U64 S64 HI", funnel_shift},
    {"PRMT", "", permute},
    {"SGXT", "W U32", extend},
    {"BMSK", "W", make_mask},
    {"FLO", "U32 SH", find_leading_one, .queue = QUEUE_MATH},
    {"POPC", "", count_ones, .queue = QUEUE_MATH},
    {"BREV", "", reverse, .queue = QUEUE_MATH},
    {0},
};
