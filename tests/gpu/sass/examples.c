#include "examples.h"

#include "base/text.h"
#include "support/test.h"

static const struct {
    unsigned sm;
    uint64_t offset;
    struct word word;
    const char *text;
} examples[] = {
    {90,
     0x0360,
     {{0x00010008020ae981, 0x000ee2000c1e1b00}},
     "@!P6 LDG.E.64 R10, desc[UR8][R2.64+0x100]"},
    {87, 0x05d0, {{0x000040001c0a7984, 0x0000680000008a00}}, "LDS.64 R10, [R28.X8+0x40]"},
    {90,
     0x1000,
     {{0x00200000140d7fae, 0x0005e2000b121b52}},
     "LDGSTS.E.LTC128B.64 [R13+0x200], desc[UR18][R20.64], P6"},
    {90,
     0x00b0,
     {{0x000008040c0673a9, 0x000ea800001ee506}},
     "ATOMG.E.CAS.64.STRONG.GPU PT, R6, [R12+0x8], R4, R6"},
    {90, 0x0030, {{0x00008200000a7ab9, 0x000fe20000000a00}}, "ULDC.64 UR10, c[0x0][0x208]"},
    {90, 0x0210, {{0x0000000400007387, 0x004fe80000100c00}}, "STL.128 [R0], R4"},
    {90,
     0x0540,
     {{0xfffffc040a117980, 0x000ea2000c101500}},
     "LD.E.U16 R17, desc[UR4][R10.64+-0x4]"},
    {90, 0x04f0, {{0x000000000200798f, 0x000fe80000800100}}, "CCTL.E.PF2 [R2]"},
    {90, 0x03a0, {{0x00000620040075b4, 0x000fe20008009000}}, "UTMALDG.2D [UR32], [UR4], desc[UR6]"},
    {90, 0x0060, {{0x0000000000208947, 0x000fea0003800000}}, "@!P0 BRA 0xf0"},
    {87, 0x0390, {{0xfffffc600a007949, 0x000fea000383ffff}}, "BRX R10 -0x3a0"},
    {87, 0x01a0, {{0x000001b000067945, 0x000fe20003800000}}, "BSSY B6, 0x360"},
    {87, 0x0450, {{0xfffffba014007950, 0x000fec0003c3ffff}}, "RET.REL.NODEC R20 0x0"},
    {87, 0x0290, {{0x0000000006007343, 0x002fea0003c00000}}, "CALL.ABS.NOINC R6"},
    {87, 0x0540, {{0xffffff1000007944, 0x001fea0003c3ffff}}, "CALL.REL.NOINC 0x460"},
    {87, 0x04c0, {{0x0000000006107355, 0x001e220000100000}}, "BMOV.32.CLEAR R16, B6"},
    {87, 0x0240, {{0x000015c204008947, 0x004fea000b800000}}, "@!P0 BRA.DIV UR4, 0x1810"},
    {87, 0x1f30, {{0x00001d8000008947, 0x000fea0001000000}}, "@!P0 BRA P2, 0x3cc0"},
    {87, 0x03d0, {{0x00000004ff217803, 0x000fc40000000000}}, "P2R R33, PR, RZ, 0x4"},
    {87, 0x1f30, {{0x0000007f20007804, 0x000fda0000000000}}, "R2P PR, R32, 0x7f"},
    {87,
     0x0210,
     {{0x300058110c147b60, 0x000fc800019e0f16}},
     "TEX.SCR.LL R22, R20, R12, R17, 0x0, 0x58, 2D"},
    {87,
     0x0270,
     {{0x80005a00000b7623, 0x0c0fe20000000505}},
     "FFMA R11, -R0.reuse, |R5|.reuse, -c[0x0][0x168]"},
    {90, 0x0010, {{0x0000000000057919, 0x000e2e0000002100}}, "S2R R5, SR_TID.X"},
    {87, 0x0250, {{0x008002001e047a2b, 0x001e0c000000010a}}, "DFMA R4, -R30, c[0x2][0x8], R10"},
    {90, 0x00e0, {{0x000000000000794d, 0x000fea0003800000}}, "EXIT"},
    {87, 0x0480, {{0x000000040000795c, 0x000fea0000300000}}, "BPT.TRAP 0x1"},
    {87, 0x0220, {{0x000000000008734e, 0x000fe20000000000}}, "LEPC R8"},
    {87, 0x01d0, {{0x000000000006783b, 0x004fe80000004100}}, "LDSM.16.MT88.2 R6, [R0]"},
    {90,
     0x0460,
     {{0x00100002ff0075a7, 0x000ee40008000148}},
     "SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [UR8+0x1000], R2"},
    {87,
     0x02f0,
     {{0x000000020a00798e, 0x0021e4000c10ed84}},
     "RED.E.ADD.F64.RN.STRONG.GPU [R10.64], R2"},
};

const char *text_of(const struct rtfit_sass_instruction *instruction)
{
    static char text[RTFIT_SASS_TEXT_BYTES];

    rtfit_sass_print(instruction, text);
    return text;
}

struct rtfit_sass_instruction example(const char *start)
{
    struct rtfit_sass_instruction instruction;

    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        if (!text_starts_with(examples[i].text, start))
            continue;
        assert_true(rtfit_sass_decode(isa_of(examples[i].sm), &examples[i].word, examples[i].offset,
                                      &instruction));
        assert_string_equal(text_of(&instruction), examples[i].text);
        return instruction;
    }
    test_fail("no example starts with %s", start);
}

struct rtfit_sass_instruction unknown_example(void)
{
    const struct word word = {{0x0123456789ab2000, 0x000fea0000000000}};
    struct rtfit_sass_instruction instruction;

    assert_false(rtfit_sass_decode(isa_of(87), &word, 0x20, &instruction));
    return instruction;
}
