/* The modifiers that change what an instruction computes. */
#ifndef EXECUTOR_MODIFIERS_H
#define EXECUTOR_MODIFIERS_H

/* clang-format off */
#define EACH_MODIFIER(F) \
    F(ABS) F(ADD) F(ALL) F(AND) F(ANY) F(ARV) F(B1) F(B2) F(B3) F(BFLY) \
    F(CAS) F(CAST) F(CEIL) F(CLEAR) F(CONV) F(COS) F(DEC) F(DIV) F(DOWN) F(EX) \
    F(EX2) F(EXCH) F(F32) F(F64) F(FLOOR) F(FTZ) F(HI) F(INC) F(L) F(LG2) \
    F(MAX) F(MIN) F(OR) F(PAND) F(POPC) F(RCP) F(RCP64H) F(RED) F(RM) F(RP) \
    F(RSQ) F(RSQ64H) F(RZ) F(S) F(S16) F(S32) F(S64) F(S8) F(SAT) F(SH) \
    F(SIN) F(SQRT) F(SUM) F(SX32) F(TRUNC) F(U16) F(U32) F(U64) F(U8) F(UP) \
    F(W) F(WIDE) F(X) F(XOR)
/* clang-format on */

#define MODIFIER_CONSTANT(name) MOD_##name,

enum modifier {
    EACH_MODIFIER(MODIFIER_CONSTANT) MODIFIER_COUNT
};

#endif
