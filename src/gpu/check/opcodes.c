#include "gpu/check/opcodes.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

/* Sorted by name. One that is not here is of the plainest kind that its properties allow. */
static const struct opcode opcodes[] = {
    {"ARRIVES", UNIT_MEMORY, QUEUE_SHARED, .barred = BARS_WRITE},
    {"ATOM", UNIT_MEMORY, QUEUE_GLOBAL},
    {"ATOMG", UNIT_MEMORY, QUEUE_GLOBAL},
    {"ATOMS", UNIT_MEMORY, QUEUE_SHARED},
    {"B2R", UNIT_MEMORY, QUEUE_SHARED},
    {"BAR", UNIT_MEMORY, QUEUE_SHARED, ROLE_BLOCK_BARRIER, .barred = BARS_WRITE},
    {"BGMMA", UNIT_QUEUED, QUEUE_WARPGROUP, .barred = BARS_BOTH},
    {"BMMA", UNIT_MATRIX, QUEUE_MATRIX},
    {"BMOV", UNIT_QUEUED, QUEUE_BRANCH, ROLE_MOVE},
    {"BPT", UNIT_ALU, .barred = BARS_BOTH},
    {"BRA", UNIT_QUEUED, QUEUE_BRANCH, ROLE_NONE, 5, .barred = BARS_BOTH},
    {"BREAK", UNIT_QUEUED, QUEUE_BRANCH, .barred = BARS_BOTH},
    {"BREV", UNIT_QUEUED, QUEUE_SPECIAL},
    {"BRX", UNIT_QUEUED, QUEUE_BRANCH, ROLE_NONE, 5, .barred = BARS_BOTH},
    {"BRXU", UNIT_QUEUED, QUEUE_BRANCH, .barred = BARS_BOTH},
    {"BSSY", UNIT_QUEUED, QUEUE_BRANCH, .barred = BARS_BOTH},
    {"BSYNC", UNIT_QUEUED, QUEUE_BRANCH, ROLE_NONE, 5, .barred = BARS_BOTH},
    {"CALL", UNIT_QUEUED, QUEUE_BRANCH, .barred = BARS_BOTH},
    {"CCTL", UNIT_MEMORY, QUEUE_GLOBAL, .barred = BARS_WRITE},
    {"CCTLL", UNIT_MEMORY, QUEUE_GLOBAL, .barred = BARS_WRITE},
    {"CS2R", UNIT_PAIR},
    {"DADD", UNIT_DOUBLE, QUEUE_DOUBLE},
    {"DEPBAR", UNIT_QUEUED, QUEUE_NONE, ROLE_COUNTED_WAIT, .barred = BARS_BOTH},
    {"DFMA", UNIT_DOUBLE, QUEUE_DOUBLE},
    {"DMMA", UNIT_MATRIX, QUEUE_MATRIX},
    {"DMUL", UNIT_DOUBLE, QUEUE_DOUBLE},
    {"DSETP", UNIT_DOUBLE, QUEUE_DOUBLE},
    {"ENDCOLLECTIVE", UNIT_QUEUED, QUEUE_NONE, ROLE_END_COLLECTIVE},
    {"EXIT", UNIT_QUEUED, QUEUE_BRANCH, ROLE_NONE, 5, .barred = BARS_BOTH},
    {"F2F", UNIT_QUEUED, QUEUE_SPECIAL},
    {"F2I", UNIT_QUEUED, QUEUE_SPECIAL},
    {"FADD", UNIT_FMA},
    {"FCHK", UNIT_QUEUED, QUEUE_SPECIAL},
    {"FENCE", UNIT_QUEUED, .barred = BARS_READ},
    {"FFMA", UNIT_FMA},
    {"FLO", UNIT_QUEUED, QUEUE_SPECIAL},
    {"FMUL", UNIT_FMA},
    {"FRND", UNIT_QUEUED, QUEUE_SPECIAL},
    {"FSWZADD", UNIT_FMA},
    {"HADD2", UNIT_HALF},
    {"HFMA2", UNIT_HALF},
    {"HGMMA", UNIT_QUEUED, QUEUE_WARPGROUP, .barred = BARS_BOTH},
    {"HMMA", UNIT_MATRIX, QUEUE_MATRIX},
    {"HMNMX2", UNIT_HALF_ALU},
    {"HMUL2", UNIT_HALF},
    {"HSET2", UNIT_HALF_ALU},
    {"HSETP2", UNIT_HALF_ALU},
    {"I2F", UNIT_QUEUED, QUEUE_SPECIAL},
    {"IADD3", UNIT_ALU, QUEUE_NONE, ROLE_ADD},
    {"IDP", UNIT_FMA},
    {"IGMMA", UNIT_QUEUED, QUEUE_WARPGROUP, .barred = BARS_BOTH},
    {"IMAD", UNIT_FMA, QUEUE_NONE, ROLE_MULTIPLY_ADD},
    {"IMMA", UNIT_MATRIX, QUEUE_MATRIX},
    {"LD", UNIT_MEMORY, QUEUE_GLOBAL},
    {"LDC", UNIT_QUEUED, QUEUE_CONSTANT, ROLE_LOAD_CONSTANT},
    {"LDG", UNIT_MEMORY, QUEUE_GLOBAL},
    {"LDGMC", UNIT_MEMORY, QUEUE_GLOBAL},
    {"LDGSTS", UNIT_MEMORY, QUEUE_GLOBAL},
    {"LDL", UNIT_MEMORY, QUEUE_GLOBAL, ROLE_LOAD_LOCAL},
    {"LDS", UNIT_MEMORY, QUEUE_SHARED},
    {"LDSM", UNIT_MEMORY, QUEUE_SHARED},
    {"LEPC", UNIT_PAIR, QUEUE_NONE, ROLE_LOAD_PC, .barred = BARS_BOTH},
    {"MEMBAR", UNIT_QUEUED, .barred = BARS_WRITE},
    {"MOV", UNIT_ALU, QUEUE_NONE, ROLE_MOVE},
    {"MOVM", UNIT_MEMORY, QUEUE_SHARED},
    {"MUFU", UNIT_QUEUED, QUEUE_SPECIAL},
    {"NANOSLEEP", UNIT_QUEUED, QUEUE_NONE, ROLE_SLEEP, .barred = BARS_BOTH},
    {"NOP", UNIT_ALU, QUEUE_NONE, ROLE_IDLE},
    {"P2R", UNIT_ALU, QUEUE_NONE, ROLE_PACK_PREDICATES},
    {"POPC", UNIT_QUEUED, QUEUE_SPECIAL},
    {"QGMMA", UNIT_QUEUED, QUEUE_WARPGROUP, .barred = BARS_BOTH},
    {"QMMA", UNIT_MATRIX, QUEUE_MATRIX},
    {"QSPC", UNIT_MEMORY, QUEUE_GLOBAL},
    {"R2P", UNIT_ALU, QUEUE_NONE, ROLE_UNPACK_PREDICATES},
    {"R2UR", UNIT_QUEUED, QUEUE_NONE, ROLE_MOVE},
    {"RED", UNIT_MEMORY, QUEUE_GLOBAL, .barred = BARS_WRITE},
    {"REDAS", UNIT_MEMORY, QUEUE_GLOBAL},
    {"REDG", UNIT_MEMORY, QUEUE_GLOBAL, .barred = BARS_WRITE},
    {"REDUX", UNIT_QUEUED, QUEUE_REDUCTION},
    {"RET", UNIT_QUEUED, QUEUE_BRANCH, ROLE_NONE, 5, .barred = BARS_BOTH},
    {"S2UR", UNIT_QUEUED, QUEUE_SYSTEM},
    {"SHFL", UNIT_MEMORY, QUEUE_SHARED},
    {"ST", UNIT_MEMORY, QUEUE_GLOBAL, .barred = BARS_WRITE},
    {"STAS", UNIT_MEMORY, QUEUE_GLOBAL},
    {"STG", UNIT_MEMORY, QUEUE_GLOBAL, .barred = BARS_WRITE},
    {"STL", UNIT_MEMORY, QUEUE_GLOBAL, ROLE_STORE_LOCAL, .barred = BARS_WRITE},
    {"STS", UNIT_MEMORY, QUEUE_SHARED, .barred = BARS_WRITE},
    {"STSM", UNIT_MEMORY, QUEUE_SHARED, .barred = BARS_WRITE},
    {"SULD", UNIT_QUEUED, QUEUE_TEXTURE},
    {"SURED", UNIT_QUEUED, QUEUE_TEXTURE, .barred = BARS_WRITE},
    {"SUST", UNIT_QUEUED, QUEUE_TEXTURE, .barred = BARS_WRITE},
    {"SYNCS", UNIT_QUEUED, QUEUE_SHARED},
    {"TEX", UNIT_QUEUED, QUEUE_TEXTURE},
    {"TLD", UNIT_QUEUED, QUEUE_TEXTURE},
    {"TLD4", UNIT_QUEUED, QUEUE_TEXTURE},
    {"TXD", UNIT_QUEUED, QUEUE_TEXTURE},
    {"TXQ", UNIT_QUEUED, QUEUE_TEXTURE},
    {"UBLKCP", UNIT_QUEUED, QUEUE_BULK},
    {"UBLKPF", UNIT_QUEUED, QUEUE_BULK},
    {"UBLKRED", UNIT_QUEUED, QUEUE_BULK},
    {"ULDC", UNIT_UNIFORM_LOAD, QUEUE_NONE, ROLE_LOAD_CONSTANT},
    {"UMOV", UNIT_UNIFORM_MOVE, QUEUE_NONE, ROLE_MOVE},
    {"UP2UR", UNIT_UNIFORM, QUEUE_NONE, ROLE_PACK_PREDICATES},
    {"UR2UP", UNIT_UNIFORM, QUEUE_NONE, ROLE_UNPACK_PREDICATES},
    {"USETMAXREG", UNIT_QUEUED, QUEUE_NONE, ROLE_SET_REGISTER_LIMIT},
    {"UTMACCTL", UNIT_QUEUED, QUEUE_BULK},
    {"UTMALDG", UNIT_QUEUED, QUEUE_BULK},
    {"UTMAPF", UNIT_QUEUED, QUEUE_BULK},
    {"UTMAREDG", UNIT_QUEUED, QUEUE_BULK},
    {"UTMASTG", UNIT_QUEUED, QUEUE_BULK},
    {"VIADD", UNIT_FMA, QUEUE_NONE, ROLE_ADD},
    {"VOTE", UNIT_ALU, QUEUE_NONE, ROLE_VOTE},
    {"VOTEU", UNIT_UNIFORM_MOVE, QUEUE_NONE, ROLE_VOTE},
    {"WARPGROUP", UNIT_QUEUED, QUEUE_NONE, ROLE_WARPGROUP_WAIT, .barred = BARS_BOTH},
    {"WARPSYNC", UNIT_QUEUED, QUEUE_BRANCH, .barred = BARS_BOTH},
    {"YIELD", UNIT_ALU, .barred = BARS_BOTH},
};

static int compare_with_name(const void *name, const void *opcode)
{
    return strcmp(name, ((const struct opcode *)opcode)->name);
}

unsigned opcode_barred_scoreboards(const struct opcode *opcode,
                                   const struct rtfit_sass_instruction *instruction)
{
    if (opcode->queue == QUEUE_BRANCH && opcode->role == ROLE_MOVE)
        return instruction->operands[0].kind == RTFIT_SASS_REGISTER ? BARS_READ : BARS_WRITE;
    /* CCTL.IVALL. */
    if (opcode->queue == QUEUE_GLOBAL && instruction->operand_count == 0)
        return BARS_BOTH;
    return opcode->barred;
}

const struct opcode *opcode_find(const struct rtfit_sass_instruction *instruction)
{
    static const struct opcode plain = {"", UNIT_ALU};
    static const struct opcode uniform = {"", UNIT_UNIFORM};
    static const struct opcode queued = {"", UNIT_QUEUED};
    const struct opcode *found = bsearch(rtfit_sass_opcode(instruction), opcodes, COUNT_OF(opcodes),
                                         sizeof(*opcodes), compare_with_name);

    if (found)
        return found;
    if (instruction->properties & RTFIT_SASS_ASYNCHRONOUS)
        return &queued;
    return instruction->properties & RTFIT_SASS_UNIFORM ? &uniform : &plain;
}
