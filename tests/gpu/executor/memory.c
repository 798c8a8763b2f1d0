/* Loads, stores and copies. */
#include <stdatomic.h>
#include <string.h>

#include "machine.h"

#define CACHING "E EF EL LU EU NA LTC64B LTC128B LTC256B CONSTANT STRONG MMIO SM GPU SYS "
#define SIZES "U8 S8 U16 S16 64 128"

static uint64_t sign_extended(const struct step *step, uint64_t value)
{
    if (step->has[MOD_S8])
        return (value ^ 0x80) - 0x80;
    return step->has[MOD_S16] ? (value ^ 0x8000) - 0x8000 : value;
}

static void load(struct warp *warp)
{
    const struct rtfit_sass_instruction *instruction = &warp->step->instruction;
    size_t from = instruction->operand_count - 1U;
    const struct rtfit_sass_operand *to = &instruction->operands[from - 1];

    if (from == 2 && instruction->operands[0].number != RTFIT_SASS_PT)
        fault(warp, "the executor does not know a load that sets a predicate");
    count_access(warp, from, warp->enabled);
    EACH_LANE (lane, warp->enabled) {
        uint32_t words[4] = {0};

        memcpy(words, locate(warp, from, lane, instruction->access_bytes),
               instruction->access_bytes);
        warp->values[lane][from - 1] =
            sign_extended(warp->step, (uint64_t)words[1] << 32 | words[0]);
        for (unsigned i = 0; to->count == 4 && to->number != RTFIT_SASS_RZ && i < 4; i++)
            warp->registers[to->number + i][lane] = words[i];
    }
    atomic_thread_fence(memory_order_acquire);
}

static void store(struct warp *warp)
{
    const struct rtfit_sass_instruction *instruction = &warp->step->instruction;
    const struct rtfit_sass_operand *from = &instruction->operands[1];

    count_access(warp, 0, warp->enabled);
    atomic_thread_fence(memory_order_release);
    EACH_LANE (lane, warp->enabled) {
        uint32_t words[4] = {0};

        for (unsigned i = 0; from->number != RTFIT_SASS_RZ && i < from->count; i++)
            words[i] = warp->registers[from->number + i][lane];
        memcpy(locate(warp, 0, lane, instruction->access_bytes), words, instruction->access_bytes);
    }
}

static void load_constant(const struct step *step, uint64_t *v)
{
    v[0] = sign_extended(step, v[1]);
}

/* The data lands when its group is waited for. A thread whose predicate is false copies zeros. */
static void copy_to_shared(struct warp *warp)
{
    unsigned bytes = warp->step->instruction.access_bytes;
    uint32_t reading = lanes_where(warp, 2);
    struct rtfit_error error;

    count_access(warp, 1, reading);
    EACH_LANE (lane, warp->enabled) {
        struct copy copy = {locate(warp, 0, lane, bytes), {0}, bytes};

        if (reading >> lane & 1)
            memcpy(copy.bytes, locate(warp, 1, lane, bytes), bytes);
        memset(copy.to, (uint8_t)POISON, bytes);
        if (!ARRAY_PUSH(&warp->copies, copy, &error))
            fault(warp, "%s", error.message);
    }
}

static void query_space(const struct step *step, uint64_t *v)
{
    enum rtfit_sass_space asked = step->has[MOD_S]   ? RTFIT_SASS_SPACE_SHARED
                                  : step->has[MOD_L] ? RTFIT_SASS_SPACE_LOCAL
                                                     : RTFIT_SASS_SPACE_GLOBAL;

    v[0] = generic_space(v[2]) == asked;
    v[1] = POISON;
}

static void fence(struct warp *warp)
{
    (void)warp;
    atomic_thread_fence(memory_order_seq_cst);
}

const struct operation memory_operations[] = {
    {"LDG", CACHING SIZES, .run = load, QUEUE_GLOBAL},
    {"LD", CACHING SIZES, .run = load, QUEUE_GLOBAL},
    {"LDL", CACHING SIZES, .run = load, QUEUE_GLOBAL},
    {"LDS", SIZES, .run = load, QUEUE_SHARED},
    {"STG", CACHING SIZES, .run = store, QUEUE_GLOBAL},
    {"ST", CACHING SIZES, .run = store, QUEUE_GLOBAL},
    {"STL", CACHING SIZES, .run = store, QUEUE_GLOBAL},
    {"STS", SIZES, .run = store, QUEUE_SHARED},
    {"LDC", SIZES, load_constant, .queue = QUEUE_CONSTANT},
    {"LDGSTS", CACHING "BYPASS 64 128", .run = copy_to_shared, QUEUE_GLOBAL},
    {"LDGDEPBAR", "", .queue = QUEUE_GLOBAL},
    {"QSPC", "E G L S", query_space, .queue = QUEUE_SHARED},
    {"MEMBAR", "SC ALL CTA SM GPU SYS VC", .run = fence, QUEUE_GLOBAL},
    {"CCTL", "E IVALL PF1 PF2", .queue = QUEUE_GLOBAL},
    /* These take their operands, and move no data. */
    {"UBLKCP", "S G", .queue = QUEUE_OTHER},
    {"UBLKRED", "S G ADD", .queue = QUEUE_OTHER},
    {"UBLKPF", "L2", .queue = QUEUE_OTHER},
    {"UTMAPF", "L2 1D", .queue = QUEUE_OTHER},
    {"ERRBAR", ""},
    {"CGAERRBAR", ""},
    {0},
};
