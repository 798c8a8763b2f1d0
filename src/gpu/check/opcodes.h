/* What the checker has to know about an opcode beyond its operands: how the chip runs it. */
#ifndef GPU_CHECK_OPCODES_H
#define GPU_CHECK_OPCODES_H

#include <rtfit/sass.h>

/* Decides after how many cycles a result can be read, and how early the sources are. */
enum unit {
    UNIT_ALU,
    UNIT_FMA,
    /* IMAD.WIDE and IMAD.HI. */
    UNIT_WIDE,
    UNIT_HALF,
    UNIT_HALF_ALU,
    /* CS2R to a pair of registers. */
    UNIT_PAIR,
    /* Double precision, and HFMA2.MMA. */
    UNIT_DOUBLE,
    UNIT_MATRIX,
    UNIT_UNIFORM,
    UNIT_UNIFORM_MOVE,
    UNIT_UNIFORM_LOAD,
    /* R2UR on Hopper. */
    UNIT_TO_UNIFORM,
    /* The results of the rest take no fixed time. */
    UNIT_QUEUED,
    UNIT_MEMORY,
    UNIT_COUNT,
};

/* Instructions of one queue read their sources in order. */
enum queue {
    QUEUE_NONE,
    /* The next two share a queue for their sources, and only the first finishes in order. */
    QUEUE_SHARED,
    QUEUE_GLOBAL,
    QUEUE_TEXTURE,
    QUEUE_SPECIAL,
    QUEUE_DOUBLE,
    QUEUE_MATRIX,
    QUEUE_CONSTANT,
    QUEUE_BRANCH,
    QUEUE_WARPGROUP,
    QUEUE_BULK,
    QUEUE_REDUCTION,
    QUEUE_SYSTEM,
    /* No instruction's: the predicates that those of QUEUE_GLOBAL write. */
    QUEUE_VERDICT,
};

/* The opcodes that some rule treats apart. */
enum role {
    ROLE_NONE,
    ROLE_IDLE,
    ROLE_SLEEP,
    ROLE_MOVE,
    ROLE_MULTIPLY_ADD,
    ROLE_ADD,
    ROLE_PACK_PREDICATES,
    ROLE_UNPACK_PREDICATES,
    ROLE_STORE_LOCAL,
    ROLE_LOAD_LOCAL,
    ROLE_LOAD_CONSTANT,
    ROLE_LOAD_PC,
    ROLE_VOTE,
    ROLE_COUNTED_WAIT,
    ROLE_WARPGROUP_WAIT,
    ROLE_SET_REGISTER_LIMIT,
    ROLE_BLOCK_BARRIER,
    ROLE_END_COLLECTIVE,
};

/* The scoreboards that an instruction may not name. */
enum {
    BARS_WRITE = 1,
    BARS_READ = 2,
    BARS_BOTH = BARS_WRITE | BARS_READ,
};

struct opcode {
    const char *name;
    uint8_t unit;
    uint8_t queue;
    uint8_t role;
    /* The least stall count that it may have. */
    uint8_t least_stall;
    uint8_t barred;
};

const struct opcode *opcode_find(const struct rtfit_sass_instruction *instruction);
/* Its `barred`, for this form of it. */
unsigned opcode_barred_scoreboards(const struct opcode *opcode,
                                   const struct rtfit_sass_instruction *instruction);

#endif
