#include "gpu/flow/program.h"

#include <stdio.h>

#include "gpu/binary/cubin.h"
#include "report/registers.h"

enum {
    GUARD_BIT = 12,
    /* In the high word. */
    WRITE_SCOREBOARD_BIT = 110 - 64,
    READ_SCOREBOARD_BIT = 113 - 64,
    WAIT_BIT = 116 - 64,
};

static struct rtfit_cubin cubin = {.info.sm = 87};
static struct rtfit_cubin_function function;
static struct rtfit_flow *flow;
static struct rtfit_liveness *liveness;

static struct word plain(uint64_t low, uint64_t high)
{
    return (struct word){low | 7U << GUARD_BIT, high | UINT64_C(077) << WRITE_SCOREBOARD_BIT};
}

static struct word relative(uint64_t low, uint64_t high, int distance)
{
    int64_t bytes = (int64_t)(distance - 1) * RTFIT_SASS_INSTRUCTION_BYTES;

    return plain(low | (uint64_t)bytes << 32, high | (bytes < 0 ? 0x3ffff : 0));
}

struct word op_mov(unsigned to, unsigned from)
{
    return plain(0x202 | to << 16 | (uint64_t)from << 32, 0xf00);
}

struct word op_load(unsigned to, unsigned address)
{
    return plain(0x984 | to << 16 | address << 24, 0x800);
}

struct word op_store(unsigned address, unsigned from)
{
    return plain(0x388 | address << 24 | (uint64_t)from << 32, 0x800);
}

struct word op_set_uniform(unsigned to)
{
    return plain(0x882 | to << 16, 0);
}

struct word op_get_uniform(unsigned to, unsigned from)
{
    return plain(0xc02 | to << 16 | (uint64_t)from << 32, 0x8000f00);
}

struct word op_depbar(unsigned scoreboard, unsigned still_open)
{
    return plain(0x91a | (uint64_t)(0x200 | scoreboard << 6 | still_open) << 38, 0);
}

struct word op_branch(int distance)
{
    return relative(0x947, 0x3800000, distance);
}

struct word op_branch_through(unsigned pair)
{
    return relative(0x949 | pair << 24, 0x3800000, 0);
}

struct word op_call(int distance)
{
    return relative(0x944, 0x3c00000, distance);
}

struct word op_call_through(unsigned pair)
{
    return plain(0x343 | pair << 24, 0x3c00000);
}

struct word op_return(unsigned pair)
{
    return relative(0x950 | pair << 24, 0x3c00000, 0);
}

struct word op_exit(void)
{
    return plain(0x94d, 0x3800000);
}

struct word op_unknown(void)
{
    return plain(0xfff, 0);
}

struct word if_p0(struct word word)
{
    word.low &= ~(UINT64_C(0xf) << GUARD_BIT);
    return word;
}

struct word writes_under(unsigned scoreboard, struct word word)
{
    word.high ^= (uint64_t)(7 ^ scoreboard) << WRITE_SCOREBOARD_BIT;
    return word;
}

struct word reads_under(unsigned scoreboard, struct word word)
{
    word.high ^= (uint64_t)(7 ^ scoreboard) << READ_SCOREBOARD_BIT;
    return word;
}

struct word waits_for(unsigned scoreboard, struct word word)
{
    word.high |= UINT64_C(1) << (WAIT_BIT + scoreboard);
    return word;
}

const struct rtfit_flow *analyse_words(const struct word *words, size_t count,
                                       struct rtfit_cubin_function shape)
{
    struct rtfit_error error;

    rtfit_liveness_close(liveness);
    rtfit_flow_close(flow);
    function = shape;
    function.name = "kernel";
    function.cubin = &cubin;
    function.code = (const uint8_t *)words;
    function.code_bytes = (uint32_t)(count * sizeof(*words));
    function.registers = 16;
    assert_ok(rtfit_flow_open(&function, &flow, &error), error);
    assert_ok(rtfit_liveness_open(flow, &liveness, &error), error);
    for (size_t i = 0; i < count; i++)
        assert_true(rtfit_flow_info(flow)->instructions[i].form ||
                    words[i].low == op_unknown().low);
    return flow;
}

static const char *spell(const struct rtfit_sass_registers *set)
{
    static char text[1024];
    FILE *stream = fmemopen(text, sizeof(text), "w");

    text[0] = '\0';
    print_registers("", set, stream);
    fclose(stream);
    return text;
}

static const struct rtfit_liveness_point *point_at(unsigned index)
{
    return rtfit_liveness_find(liveness, index * RTFIT_SASS_INSTRUCTION_BYTES);
}

const char *live_before(unsigned index)
{
    return spell(&point_at(index)->live_before);
}

const char *pending_reads(unsigned index)
{
    return spell(&point_at(index)->pending_reads);
}

const char *pending_writes(unsigned index)
{
    return spell(&point_at(index)->pending_writes);
}

const char *in_use(unsigned index)
{
    struct rtfit_sass_registers set;

    rtfit_liveness_in_use(liveness, index * RTFIT_SASS_INSTRUCTION_BYTES, &set);
    return spell(&set);
}
