/* Writes small sm_87 kernels an instruction at a time, so that a test can set every field. */
#ifndef TESTS_GPU_FLOW_PROGRAM_H
#define TESTS_GPU_FLOW_PROGRAM_H

#include <rtfit/liveness.h>

#include "support/test.h"

struct word {
    uint64_t low;
    uint64_t high;
};

/* Targets count instructions from the one that branches, so 1 is the next. */
struct word op_mov(unsigned to, unsigned from);
struct word op_load(unsigned to, unsigned address);
struct word op_store(unsigned address, unsigned from);
struct word op_set_uniform(unsigned to);
struct word op_get_uniform(unsigned to, unsigned from);
struct word op_depbar(unsigned scoreboard, unsigned still_open);
struct word op_branch(int distance);
struct word op_branch_through(unsigned pair);
struct word op_call(int distance);
struct word op_call_through(unsigned pair);
struct word op_return(unsigned pair);
struct word op_exit(void);
struct word op_unknown(void);

struct word if_p0(struct word word);
struct word writes_under(unsigned scoreboard, struct word word);
struct word reads_under(unsigned scoreboard, struct word word);
struct word waits_for(unsigned scoreboard, struct word word);

/* `shape` gives the function's subroutines and jump tables. The result lasts until the next call.
 */
const struct rtfit_flow *analyse_words(const struct word *words, size_t count,
                                       struct rtfit_cubin_function shape);

#define ANALYSE(words, ...)                                   \
    analyse_words(words, sizeof(words) / sizeof(struct word), \
                  (struct rtfit_cubin_function){__VA_ARGS__})

/* Of the kernel last analysed, by the instruction's index, as " R1 R4-R5". */
const char *live_before(unsigned index);
const char *pending_reads(unsigned index);
const char *pending_writes(unsigned index);
const char *in_use(unsigned index);

#endif
